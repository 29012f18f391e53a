//! `heavy-import`

use crate::files::display_path;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::{LINT_TABLE, NAMES};
use crate::text::format::figure;
use crate::workspace::Instructions;

pub(crate) static LINT: Lint = Lint {
    name: "heavy-import",
    severity: Severity::Warning,
    summary: "an import of over 5,000 tokens in every session",
    explanation: "\
An `@path` import is not a link. The whole file is sent with every request of every session, \
whether the task needs it or not.

Name the file without `@` and say when to read it, or make it a skill or a rule with `paths`. An \
imported AGENTS.md or CLAUDE.md is the project's main text, and is left to `startup-over-budget`.",
    granularity: Granularity::Line,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let others = input
        .at_start()
        .iter()
        .filter(|file| !NAMES.is_instructions(&file.path));
    others.filter_map(|file| heavy(input, file)).collect()
}

fn heavy(input: &LintInput, file: &Instructions) -> Option<Finding> {
    let site = file.import.as_ref()?;
    let tokens = input.count(file.text());
    if tokens <= LINT_TABLE.heavy_import_tokens {
        return None;
    }
    let name = display_path(&file.canonical);
    let message = format!(
        "this import adds the {} tokens of {name} to every session",
        figure(tokens)
    );
    let finding = Finding::new(
        &input.importer(site),
        message,
        "name the file without `@`, and say when to read it",
    );
    Some(
        finding
            .at(site.import.span.clone())
            .about(name)
            .costing(tokens),
    )
}
