//! `heavy-import`

use super::table::TABLE;
use super::{About, Finding, Lint, Severity, Survey};
use crate::repository::shown;
use crate::words::figure;
use crate::workspace::Instructions;

pub static LINT: Lint = Lint {
    name: "heavy-import",
    severity: Severity::Warning,
    summary: "an import of over 5,000 tokens in every session",
    explanation: "\
An `@path` import is not a link. The whole file is sent with every request of every session, whether the task needs \
it or not.

Name the file without `@` and say when to read it, or make it a skill or a rule with `paths`. An imported AGENTS.md \
or CLAUDE.md is the project's main text, and is left to `startup-over-budget`.",
    about: About::Line,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let heavy = |file: &Instructions| {
        let site = file.import.as_ref().filter(|_| !TABLE.names.instructions.name(&file.path))?;
        let tokens = Some(survey.count(file.text())).filter(|tokens| *tokens > TABLE.heavy_import_tokens)?;
        let message =
            format!("this import adds the {} tokens of {} to every session", figure(tokens), shown(&file.real));
        let finding =
            Finding::new(&survey.importer(site), message, "name the file without `@`, and say when to read it");
        Some(finding.at(site.span.clone()).about(shown(&file.real)).costing(tokens))
    };
    survey.at_start().iter().filter_map(heavy).collect()
}
