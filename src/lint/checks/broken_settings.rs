//! `broken-settings`

use std::path::Path;

use serde_json::Value;

use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::NAMES;
use crate::text::lines;
use crate::workspace::Settings;

pub(crate) static LINT: Lint = Lint {
    name: "broken-settings",
    severity: Severity::Error,
    summary: "a settings file that Claude Code ignores",
    explanation: "\
Claude Code ignores all of a `.claude/settings.json` that is not JSON, or that gives a known key \
a value of the wrong type. Its permissions, hooks and exclusions then don't apply. A `.mcp.json` \
that is not JSON starts no server.

The file is also ignored for a `PreToolUse` or `PermissionRequest` hook that is malformed or stands \
outside `hooks`, and for hooks under no event. An event holds a list such as \
`[{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"./check\"}]}]`.

Correct the file. JSON allows no comment, and no comma before a closing bracket.",
    granularity: Granularity::File,
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let project = &input.workspace.project;
    let settings = Settings::of_project(project)
        .into_iter()
        .filter_map(|(_, path)| broken(input, &path, Settings::shape_error));
    let servers = project
        .up_to_git_root()
        .filter_map(|dir| broken(input, &dir.join(&NAMES.servers), |_| None));
    settings.chain(servers).collect()
}

/// `shape_error` says what is wrong with values that did parse.
fn broken(
    input: &LintInput,
    path: &Path,
    shape_error: fn(&Value) -> Option<String>,
) -> Option<Finding> {
    let canonical = input.reader().canonicalize(path)?;
    let raw = input.reader().text(&canonical)?;
    let json = Some(raw.trim_start_matches('\u{feff}')).filter(|json| !json.trim().is_empty())?;
    let (cause, span) = match serde_json::from_str(json) {
        Ok(values) => (shape_error(&values)?, 0..0),
        Err(_) if raw.contains('\0') => ("it has NUL bytes, like UTF-16".to_owned(), 0..0),
        Err(err) => {
            let line = lines::lines(&raw, 0..raw.len()).take(err.line()).last();
            (
                format!("it is not JSON: {err}"),
                line.map(|line| line.span()).unwrap_or_default(),
            )
        }
    };
    let message = format!("Claude Code ignores this whole file, as {cause}");
    Some(Finding::new(&canonical, message, "correct it, and save it as UTF-8").at(span))
}
