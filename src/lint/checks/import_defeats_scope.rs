//! `import-defeats-scope`

use crate::files::display_path;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::NAMES;
use crate::text::format::figure;
use crate::workspace::{DefeatedScope, Instructions};

pub(crate) static LINT: Lint = Lint {
    name: "import-defeats-scope",
    severity: Severity::Warning,
    summary: "a scoped file that an import loads always",
    explanation: "\
`paths` holds for one file, and only while it loads as a rule. A rule that CLAUDE.md imports \
loads in every session whatever its `paths`. So does a file that a scoped rule imports, unless it \
has `paths` of its own.

Remove the import of a rule, since rules load by themselves. Give a file that a rule imports the \
same `paths`, or move its text into the rule.",
    granularity: Granularity::Line,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    input
        .at_start()
        .iter()
        .filter_map(|file| defeating(input, file))
        .collect()
}

fn defeating(input: &LintInput, file: &Instructions) -> Option<Finding> {
    let site = file.import.as_ref()?;
    let (despite, next_step) = match input.defeated_scope(file)? {
        DefeatedScope::Own if NAMES.is_rule(&file.path) => {
            ("its own", "remove the import: the rule loads by itself")
        }
        DefeatedScope::Own => ("its own", "move that file to .claude/rules"),
        DefeatedScope::Importer => (
            "this rule's",
            "give that file the same `paths`, or move its text here",
        ),
    };
    let name = display_path(&file.canonical);
    let tokens = input.count(file.text());
    let message = format!(
        "this loads {name} ({} tokens) in every session, despite {despite} `paths`",
        figure(tokens)
    );
    Some(
        Finding::new(&input.importer(site), message, next_step)
            .at(site.import.span.clone())
            .about(name)
            .costing(tokens),
    )
}
