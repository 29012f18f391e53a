//! `unread-file`

use std::path::Path;

use crate::files::display_path;
use crate::lint::finding::Finding;
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::ConfigDir;
use crate::text::format::figure;
use crate::workspace::{Document, NearMiss, Reason, Rejection, TextLink, agents};

pub(crate) static LINT: Lint = Lint {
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
    check,
};

fn check(input: &LintInput) -> Vec<Finding> {
    let unread = input
        .markdown
        .iter()
        .filter_map(|path| near_miss(input, path));
    unread
        .chain(TextLink::all(input).iter().map(text_link))
        .chain(
            input
                .rejections()
                .filter_map(|rejection| linked_rule(input, rejection)),
        )
        .chain(
            agents::all(input.workspace)
                .rejected
                .iter()
                .filter_map(|rejection| unlisted_agent(input, rejection)),
        )
        .collect()
}

fn near_miss(input: &LintInput, path: &Path) -> Option<Finding> {
    let NearMiss { slip, right, .. } =
        NearMiss::find(input.workspace, path).filter(|miss| miss.is_likely)?;
    // Beside the right file, this one is a spare. And an import may load it where it is.
    if input.reader().canonicalize(&right).is_some()
        || input.reaches(&input.reader().canonicalize(path)?)
    {
        return None;
    }
    let (canonical, document) = input
        .open(path)
        .filter(|(_, document)| !document.text.trim().is_empty())?;
    Some(never_loads(
        input,
        &canonical,
        &document,
        &slip.to_string(),
        &format!("move it to {}", display_path(&right)),
    ))
}

fn text_link(link: &TextLink) -> Finding {
    let message = format!(
        "this file holds only the path of {}, like a symlink that was saved as text, and Claude \
         Code doesn't follow it",
        display_path(&link.target)
    );
    Finding::new(
        &link.path,
        message,
        "make it a symlink, or put a copy in its place",
    )
}

/// A rule may link only to a file that it could import, which another editor's `.mdc` is not.
fn linked_rule(input: &LintInput, rejection: &Rejection) -> Option<Finding> {
    let is_refused = rejection.import.is_none() && rejection.reason == Reason::Extension;
    let (canonical, document) = is_refused.then(|| input.open(&rejection.path))??;
    let cause = format!(
        "the rule {} can't link to this type of file",
        display_path(&rejection.path)
    );
    Some(never_loads(
        input,
        &canonical,
        &document,
        &cause,
        "keep the text in that rule, and make this file the link",
    ))
}

/// A file with no frontmatter at all may be a page that the agents read.
fn unlisted_agent(input: &LintInput, rejection: &Rejection) -> Option<Finding> {
    let Reason::LacksKey(key) = rejection.reason else {
        return None;
    };
    let (canonical, document) = input.open(&rejection.path)?;
    let stem = rejection.path.file_stem()?.to_str()?;
    let frontmatter = &document.frontmatter;
    let has_keys = ["name", "description"]
        .iter()
        .any(|key| frontmatter.get(key).is_some());
    let is_page = stem.starts_with('_')
        || stem.to_uppercase() == stem
        || stem.eq_ignore_ascii_case("readme")
        || !rejection.path.parent()?.ends_with(ConfigDir::Agents.name());
    let is_meant = (has_keys || !is_page)
        && frontmatter.problem.is_none()
        && !document.raw.contains('\0')
        && !input.reaches(&canonical);
    is_meant.then(|| {
        let cause = format!("an agent needs a valid `{key}` in its frontmatter");
        never_loads(
            input,
            &canonical,
            &document,
            &cause,
            &format!("give it a `{key}`"),
        )
    })
}

fn never_loads(
    input: &LintInput,
    canonical: &Path,
    document: &Document,
    cause: &str,
    next_step: &str,
) -> Finding {
    let tokens = input.count(&document.text);
    let message = format!(
        "this file of {} tokens never loads, because {cause}",
        figure(tokens)
    );
    Finding::new(canonical, message, next_step)
        .caused_by(cause)
        .costing(tokens)
}
