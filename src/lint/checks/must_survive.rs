//! `must-survive`

use std::cell::LazyCell;
use std::path::Path;

use regex::Regex;

use crate::config;
use crate::files::{ROOT, display_path};
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::text::phrase;

pub(crate) static LINT: Lint = Lint {
    name: "must-survive",
    severity: Severity::Error,
    summary: "a phrase from `must_survive` that isn't certain to be in the next window",
    explanation: "\
`must_survive` in `.ctxplan.yaml` lists phrases that Claude has to see at all times. Only what \
loads at the start is certain to return after a compaction. Nested files, rules with `paths` and \
skills may not, and comments and frontmatter are never sent.

Put the phrase in the root CLAUDE.md, in one of its imports or in a rule without `paths`. Case, \
line breaks and emphasis don't count, and the phrase has to stand as whole words.",
    granularity: Granularity::Line,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let path = Path::new(ROOT).join(config::FILE_NAME);
    let settings = LazyCell::new(|| input.reader().text(&path).unwrap_or_default());
    let mut findings = Vec::new();
    for phrase in &input.config.must_survive {
        let Some(wanted) = phrase::pattern(phrase) else {
            continue;
        };
        if lasts(input, &wanted) {
            continue;
        }
        let message = format!(
            "\"{phrase}\" may be gone after a compaction: {}",
            whereabouts(input, &wanted)
        );
        let span = settings
            .find(phrase)
            .map(|at| at..at + phrase.len())
            .unwrap_or_default();
        let next_step = "put it in the root CLAUDE.md, or in a rule without `paths`";
        findings.push(
            Finding::new(&path, message, next_step)
                .at(span)
                .about(phrase),
        );
    }
    findings
}

fn lasts(input: &LintInput, phrase: &Regex) -> bool {
    let survival = &input.workspace.spec.survival;
    input
        .window
        .items
        .iter()
        .any(|item| survival.fate(item.kind).lasts() && phrase::has_whole(item.text(), phrase))
}

/// Where a phrase stands that no lasting file has.
fn whereabouts(input: &LintInput, phrase: &Regex) -> String {
    let on_demand = input.on_demand().map(|(canonical, it)| {
        (
            canonical,
            &*it.text,
            "which loads only after a matching read",
        )
    });
    let skills = input.skills.iter().map(|it| {
        (
            &*it.canonical,
            it.body(),
            "which loads only when it is invoked",
        )
    });
    let stripped = input
        .documents()
        .map(|(canonical, it)| (canonical, &*it.raw, "in a part that is never sent"));
    match on_demand
        .chain(skills)
        .chain(stripped)
        .find(|(_, text, _)| phrase::has_whole(text, phrase))
    {
        Some((canonical, _, why)) => format!("it is in {}, {why}", display_path(canonical)),
        None => "no file that loads has it".to_owned(),
    }
}
