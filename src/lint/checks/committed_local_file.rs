//! `committed-local-file`

use crate::files::display_path;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::text::format::figure;
use crate::workspace::{Instructions, Level};

pub(crate) static LINT: Lint = Lint {
    name: "committed-local-file",
    severity: Severity::Warning,
    summary: "a tracked CLAUDE.local.md",
    explanation: "\
CLAUDE.local.md is for one person's notes. Once git tracks it, it loads for everyone, and nobody \
can keep their own there.

Take it out of git with `git rm --cached` and add its name to `.gitignore`. Move what the team \
needs to CLAUDE.md.",
    granularity: Granularity::File,
    check,
};

/// A `Repository` hides an untracked CLAUDE.local.md, so any that loads here is tracked.
fn check(input: &LintInput) -> Vec<Finding> {
    input
        .unscoped()
        .filter(|file| file.level == Level::Local && file.import.is_none())
        .map(|file| committed(input, file))
        .collect()
}

fn committed(input: &LintInput, file: &Instructions) -> Finding {
    let tokens = input.count(file.text());
    let message = format!(
        "git tracks {}, so one person's {} tokens load for everyone",
        display_path(&file.path),
        figure(tokens)
    );
    Finding::new(
        &file.canonical,
        message,
        "untrack it with `git rm --cached`, and add it to .gitignore",
    )
    .costing(tokens)
}
