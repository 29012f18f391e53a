//! The lints on files that Claude Code passes over, or can't read.

use std::path::Path;

use serde_json::Value;

use crate::files::display_path;
use crate::lint::{Finding, Granularity, Lint, LintInput, Severity};
use crate::spec::{ConfigDir, NAMES};
use crate::text::format::counted;
use crate::text::lines;
use crate::workspace::{Mistake, Reason, Rejection, Settings, agents};

pub(crate) static UNREAD_FILE: Lint = Lint {
    name: "unread-file",
    severity: Severity::Warning,
    summary: "instructions under a name, case, extension or folder that Claude Code doesn't read",
    explanation: "\
Claude Code looks for exact names and says nothing about near misses: `claude.md`, a rule that \
ends in `.mdc`, `.claude/rule/`, `skill.md`, or a skill that is not exactly one folder below \
`.claude/skills`. It also passes over an agent that has no `name` or no `description`. A name in \
the wrong case may work on macOS and Windows, and fails on Linux. A symlink that was committed as \
a file, with its target's path for text, leads nowhere.

Rename or move the file. Pages of documentation, other tools' folders and files that an import \
loads are not reported.",
    granularity: Granularity::File,
    check: unread_file,
};

pub(crate) static WRONG_ENCODING: Lint = Lint {
    name: "wrong-encoding",
    severity: Severity::Error,
    summary: "an instruction file, skill or agent that is not UTF-8",
    explanation: "\
Claude Code reads every file as UTF-8. A file in UTF-16, which Windows PowerShell writes with \
`>`, reaches Claude as noise, and its imports and frontmatter are lost. One in an encoding such \
as Latin-1 loses each letter outside ASCII.

Save the file as UTF-8. A byte-order mark does no harm.",
    granularity: Granularity::File,
    check: wrong_encoding,
};

pub(crate) static BROKEN_SETTINGS: Lint = Lint {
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
    check: broken_settings,
};

fn unread_file(input: &LintInput) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (path, miss) in input.near_misses() {
        // Beside the right file, this one is a spare. And a blank one loses nothing.
        let is_meant = miss.is_likely
            && input.reader().canonicalize(&miss.right).is_none()
            && input
                .open(path)
                .is_some_and(|(_, it)| !it.text.trim().is_empty());
        if is_meant {
            let next_step = format!("move it to {}", display_path(&miss.right));
            findings.extend(never_loads(input, path, &miss.cause, &next_step));
        }
    }
    for link in input.text_links() {
        let message = format!("this file {}", link.cause(display_path));
        let next_step = "make it a symlink, or put a copy in its place";
        findings.push(Finding::new(&link.path, message, next_step));
    }
    // A rule may link only to a file that it could import, which another editor's `.mdc` is not.
    for rule in input.rejections() {
        if rule.import.is_none() && rule.reason == Reason::Extension {
            let name = display_path(&rule.path);
            let cause = format!("the rule {name} can't link to this type of file");
            let next_step = "keep the text in that rule, and make this file the link";
            findings.extend(never_loads(input, &rule.path, &cause, next_step));
        }
    }
    let agents = agents::all(input.workspace).rejected.iter();
    let agents = agents.filter(|agent| matches!(agent.reason, Reason::LacksKey(_)));
    findings.extend(agents.filter_map(|agent| unlisted_agent(input, agent)));
    findings
}

fn unlisted_agent(
    input: &LintInput,
    Rejection { path, reason, .. }: &Rejection,
) -> Option<Finding> {
    let (_, document) = input.open(path)?;
    let frontmatter = &document.frontmatter;
    // A file with neither key may be a page that the agents read.
    let stem = path.file_stem()?.to_str()?;
    let has_keys = frontmatter
        .get("name")
        .or(frontmatter.get("description"))
        .is_some();
    let is_page = stem.starts_with('_')
        || stem.to_uppercase() == stem
        || stem.eq_ignore_ascii_case("readme")
        || !path.parent()?.ends_with(ConfigDir::Agents.name());
    // Broken frontmatter and a wrong encoding have lints of their own.
    let is_readable = frontmatter.problem.is_none() && !document.raw.contains('\0');
    if !(is_readable && (has_keys || !is_page) && input.never_loads(path)) {
        return None;
    }
    let cause = format!("it {}", reason.cause(&input.workspace.spec, display_path));
    never_loads(input, path, &cause, &reason.remedy(display_path))
}

/// The finding for the file at `path`, which stands at its real path.
pub(super) fn never_loads(
    input: &LintInput,
    path: &Path,
    cause: &str,
    next_step: &str,
) -> Option<Finding> {
    let (canonical, document) = input.open(path)?;
    let tokens = input.count(&document.text);
    let size = counted(tokens as usize, "token");
    let message = format!("this file of {size} never loads, because {cause}");
    let finding = Finding::new(&canonical, message, next_step);
    Some(finding.caused_by(cause).costing(tokens))
}

fn wrong_encoding(input: &LintInput) -> Vec<Finding> {
    let placed = [ConfigDir::Agents, ConfigDir::OutputStyles].map(|kind| input.placed_in(kind));
    let mut texts = Vec::from_iter(input.documents().map(|(path, it)| (path, &it.raw)));
    texts.extend(placed.iter().flatten().map(|(path, it)| (&**path, &it.raw)));
    texts.extend(input.skills.iter().map(|it| (&*it.canonical, &it.raw)));
    let findings = texts.into_iter().filter_map(|(path, raw)| {
        let mistake = Mistake::in_encoding(input.reader(), path, raw)?;
        Some(Finding::new(path, mistake.cause, mistake.remedy).at(mistake.span))
    });
    findings.collect()
}

fn broken_settings(input: &LintInput) -> Vec<Finding> {
    let project = &input.workspace.project;
    let mut findings = Vec::new();
    for (_, path) in Settings::of_project(project) {
        findings.extend(broken_json(input, &path, Settings::shape_error));
    }
    for dir in project.up_to_git_root() {
        findings.extend(broken_json(input, &dir.join(&NAMES.servers), |_| None));
    }
    findings
}

/// `shape_error` says what is wrong with values that did parse.
fn broken_json(
    input: &LintInput,
    path: &Path,
    shape_error: fn(&Value) -> Option<String>,
) -> Option<Finding> {
    let canonical = input.reader().canonicalize(path)?;
    let raw = input.reader().text(&canonical)?;
    let json = raw.trim_start_matches('\u{feff}');
    let (cause, span) = match serde_json::from_str(json) {
        Ok(values) => (shape_error(&values)?, 0..0),
        // An empty file is no JSON, but nothing in it is lost.
        Err(_) if json.trim().is_empty() => return None,
        Err(_) if raw.contains('\0') => ("it has NUL bytes, like UTF-16".to_owned(), 0..0),
        Err(err) => {
            let line = lines::lines(&raw, 0..raw.len()).take(err.line()).last();
            // Such a file holds keys, so its line is named and not shown.
            let start = line.map_or(0, |line| line.start);
            (format!("it is not JSON: {err}"), start..start)
        }
    };
    let message = format!("Claude Code ignores this whole file, as {cause}");
    Some(Finding::new(&canonical, message, "correct it, and save it as UTF-8").at(span))
}
