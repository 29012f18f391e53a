//! `import-defeats-scope`

use std::collections::HashSet;

use super::{About, Finding, Lint, Severity, Survey};
use crate::repository::shown;
use crate::rules::loading::NAMES;
use crate::words::figure;
use crate::workspace::Instructions;

pub static LINT: Lint = Lint {
    name: "import-defeats-scope",
    severity: Severity::Warning,
    summary: "a scoped file that an import loads always",
    explanation: "\
`paths` holds for one file, and only while it loads as a rule. A rule that CLAUDE.md imports loads in every session \
whatever its `paths`. So does a file that a scoped rule imports, unless it has `paths` of its own.

Remove the import of a rule, since rules load by themselves. Give a file that a rule imports the same `paths`, or \
move its text into the rule.",
    about: About::Line,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let scoped: HashSet<_> = survey.scoped.iter().map(|rule| &rule.real).collect();
    let defeating = |file: &Instructions| {
        let site = file.import.as_ref()?;
        let holder = survey.importer(site);
        let (despite, next_step) = if file.document.scope.is_some() {
            let is_rule = NAMES.is_rule(&file.path);
            (
                "its own",
                if is_rule { "remove the import: the rule loads by itself" } else { "move that file to .claude/rules" },
            )
        } else {
            scoped
                .contains(&holder)
                .then_some(("this rule's", "give that file the same `paths`, or move its text here"))?
        };
        let (name, tokens) = (shown(&file.real), survey.count(file.text()));
        let message =
            format!("this loads {name} ({} tokens) in every session, despite {despite} `paths`", figure(tokens));
        Some(Finding::new(&holder, message, next_step).at(site.span.clone()).about(name).costing(tokens))
    };
    survey.at_start().iter().filter_map(defeating).collect()
}
