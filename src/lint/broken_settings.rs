//! `broken-settings`

use std::path::Path;

use serde_json::Value;

use super::{About, Finding, Lint, Severity, Survey, text};
use crate::workspace::Settings;

pub static LINT: Lint = Lint {
    name: "broken-settings",
    severity: Severity::Error,
    summary: "a settings file that Claude Code ignores",
    explanation: "\
Claude Code ignores all of a `.claude/settings.json` that is not JSON, or that gives a known key a value of the wrong \
type. Its permissions, hooks and exclusions then don't apply. A `.mcp.json` that is not JSON starts no server.

Correct the file. JSON allows no comment, and no comma before a closing bracket.",
    about: About::File,
    check,
};

fn check(survey: &Survey) -> Vec<Finding> {
    let project = &survey.workspace.project;
    let settings =
        Settings::of_project(project).into_iter().filter_map(|(_, path)| broken(survey, &path, Settings::fault));
    let servers = project.up_to_git_root().filter_map(|dir| broken(survey, &dir.join(".mcp.json"), |_| None));
    settings.chain(servers).collect()
}

/// `fault` says what is wrong with values that did parse.
fn broken(survey: &Survey, path: &Path, fault: fn(&Value) -> Option<String>) -> Option<Finding> {
    let real = survey.reader().real(path)?;
    let raw = survey.reader().text(&real)?;
    let json = Some(raw.trim_start_matches('\u{feff}')).filter(|json| !json.trim().is_empty())?;
    let (cause, span) = match serde_json::from_str(json) {
        Ok(values) => (fault(&values)?, 0..0),
        Err(_) if raw.contains('\0') => ("it has NUL bytes, like UTF-16".to_owned(), 0..0),
        Err(err) => {
            let line = text::lines(&raw, 0..raw.len()).take(err.line()).last();
            (format!("it is not JSON: {err}"), line.map(|line| line.span()).unwrap_or_default())
        }
    };
    let message = format!("Claude Code ignores this whole file, as {cause}");
    Some(Finding::new(&real, message, "correct it, and save it as UTF-8").at(span))
}
