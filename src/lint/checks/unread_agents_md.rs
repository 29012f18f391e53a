//! `unread-agents-md`

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::startup_over_budget;
use crate::config::Budgeted;
use crate::files::display_path;
use crate::lint::finding::{Edit, Finding};
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::{Kind, LINT_TABLE, NAMES};
use crate::text::format::figure;
use crate::text::{lines, phrase};
use crate::tokens::Tokens;
use crate::workspace::{Document, Reason, Rejection};

pub(crate) static LINT: Lint = Lint {
    name: "unread-agents-md",
    severity: Severity::Warning,
    summary: "an AGENTS.md that never loads",
    explanation: "\
Claude Code reads AGENTS.md only where there is no CLAUDE.md. One CLAUDE.md in or above the start \
folder turns off every AGENTS.md in the repository, nested ones too. A Markdown link to the file \
loads nothing.

Put a CLAUDE.md beside it that holds the line `@AGENTS.md`. `--fix` writes that file beside the \
code that the AGENTS.md is about, or adds the line to a CLAUDE.md that only points to it. It does \
neither where an instruction says not to read AGENTS.md, or in a folder that is published or is \
another tool's. No import is advised that would take the start over its budget. A copy of text that loads anyway, a pointer to CLAUDE.md and a file that belongs \
to a skill are not reported.",
    granularity: Granularity::File,
    check,
};

const IMPORT: &str = "@AGENTS.md";

fn check(input: &LintInput) -> Vec<Finding> {
    let everywhere = LazyCell::new(|| {
        let scoped = input.scoped.iter().map(|rule| &*rule.document);
        prose_of(
            input
                .at_start()
                .iter()
                .map(|file| &*file.document)
                .chain(scoped),
        )
    });
    let is_unwanted = LazyCell::new(|| input.unscoped().any(|file| warns_off(&file.document)));
    let is_excluded = |rejection: &&Rejection| matches!(rejection.reason, Reason::Excluded { .. });
    let excluded: HashSet<_> = input
        .rejections()
        .filter(is_excluded)
        .map(|rejection| &rejection.path)
        .collect();
    let mut findings = Vec::new();
    for rejection in input.rejections() {
        let cause = match &rejection.reason {
            Reason::Shadowed { by } => format!(
                "{} turns off the reading of {}",
                display_path(by),
                NAMES.agents_md[0]
            ),
            Reason::TooOld => format!(
                "Claude Code {} doesn't read that name",
                input.workspace.spec.version
            ),
            _ => continue,
        };
        let Some((canonical, document)) = input.open(&rejection.path) else {
            continue;
        };
        let is_meant = !input.reaches(&canonical)
            && !excluded.contains(&rejection.path)
            && !is_in_skill(input, &canonical);
        if !is_meant || !says_more(input, &rejection.path, &document, &everywhere) {
            continue;
        }

        let tokens = input.count(&document.text);
        let beside = rejection.path.with_file_name(&NAMES.claude_md);
        let message = format!(
            "this file of {} tokens never loads, because {cause}",
            figure(tokens)
        );
        let over = budget_broken_by(input, &rejection.path, tokens);
        let next_step = match over {
            Some(budget) => format!(
                "copy what Claude needs to CLAUDE.md, rules and skills, as all of it would take \
                 the start over its budget of {}",
                figure(budget)
            ),
            None => next_step(input, &beside),
        };
        let fix = if *is_unwanted || over.is_some() {
            None
        } else {
            bridge(input, &beside, &document)
        };
        findings.push(
            Finding::new(&canonical, message, next_step)
                .costing(tokens)
                .fixed_by(fix),
        );
    }
    findings
}

/// The budget that the start would be over with a file, if that would load at the start.
fn budget_broken_by(input: &LintInput, path: &Path, tokens: Tokens) -> Option<Tokens> {
    let mut dirs = input.cwd().ancestors();
    dirs.find(|dir| NAMES.agents_md.iter().any(|name| dir.join(name) == path))?;
    let counting = [
        Budgeted::Startup,
        Budgeted::Category(Kind::Instructions.category()),
    ];
    startup_over_budget::budgets(input)
        .into_iter()
        .filter(|budget| counting.contains(&budget.budgeted))
        .find(|budget| budget.spent + tokens > budget.limit)
        .map(|budget| budget.limit)
}

/// `beside` is the CLAUDE.md next to the unread file, whether or not it exists.
fn next_step(input: &LintInput, beside: &Path) -> String {
    if !beside.starts_with(input.cwd()) {
        return "make a CLAUDE.md beside it that is a symlink to it".to_owned();
    }
    let name = display_path(beside);
    match input.reader().canonicalize(beside) {
        Some(target) if target != beside => format!(
            "replace the link {name} with a file that imports both {} and this",
            display_path(&target)
        ),
        Some(_) => {
            format!("add the line `{IMPORT}` to {name}, and keep in that file only what differs")
        }
        None => format!("create {name} with the line `{IMPORT}`"),
    }
}

fn prose_of<'d>(documents: impl Iterator<Item = &'d Document>) -> HashSet<&'d str> {
    documents
        .flat_map(Document::prose)
        .map(|line| line.text)
        .collect()
}

/// Skills that are made for several tools bring an AGENTS.md along, which is no guide to their
/// folder.
fn is_in_skill(input: &LintInput, canonical: &Path) -> bool {
    let dirs = input.workspace.project.dirs_down_to(canonical);
    dirs.iter().any(|dir| {
        input
            .reader()
            .canonicalize(&dir.join(&NAMES.skill_md))
            .is_some()
    })
}

/// Whether Claude misses anything: a copy of what loads anyway loses nothing, nor does a pointer to
/// CLAUDE.md.
fn says_more(
    input: &LintInput,
    path: &Path,
    document: &Document,
    everywhere: &HashSet<&str>,
) -> bool {
    let beside = input.open(&path.with_file_name(&NAMES.claude_md));
    if document.text.trim().is_empty()
        || beside
            .as_ref()
            .is_some_and(|(_, it)| it.text.trim() == document.text.trim())
    {
        return false;
    }
    let beside = prose_of(beside.iter().map(|(_, document)| &**document));
    let lines: Vec<_> = document.prose().map(|line| line.text).collect();
    let is_new = |line: &&&str| !everywhere.contains(**line) && !beside.contains(**line);
    let new: Vec<_> = lines.iter().filter(is_new).collect();
    let is_pointer = new.len() <= LINT_TABLE.pointer_lines
        && new.iter().any(|line| line.contains(&NAMES.claude_md));
    lines.is_empty() || !(new.is_empty() || is_pointer)
}

/// A CLAUDE.md that imports the file. One with text of its own may overlap, which a person has to
/// sort out.
fn bridge(input: &LintInput, beside: &Path, agents: &Document) -> Option<Edit> {
    let dir = beside.parent().filter(|dir| dir.starts_with(input.cwd()))?;
    if !input
        .reader()
        .children(dir)
        .iter()
        .any(|child| child == beside)
    {
        let is_free =
            !input.repository.may_hide(beside) && input.reader().canonicalize(dir)? == dir;
        return (is_free && guides_its_dir(input, dir)).then(|| {
            Edit::new(
                beside,
                0..0,
                [IMPORT, lines::line_end(&agents.raw)].concat(),
            )
        });
    }
    let (_, pointer) = input
        .open(beside)
        .filter(|(canonical, _)| canonical == beside && input.reaches(canonical))?;
    let imports = |document: &Document| {
        document
            .imports
            .iter()
            .any(|import| import.target == IMPORT[1..])
    };
    let raw = &pointer.raw;
    let end = lines::line_end(&pointer.raw);
    let gap = end.repeat(if raw.ends_with('\n') { 1 } else { 2 });
    let edit = Edit::new(beside, raw.len()..raw.len(), [&gap, IMPORT, end].concat());
    let only_points = pointer.prose().any(|line| points(line.text))
        && pointer.prose().count() <= LINT_TABLE.pointer_lines;
    let works = || {
        imports(&Document::parse(
            edit.applied_to(raw),
            &input.workspace.spec.loading,
        ))
    };
    (only_points && !imports(&pointer) && works()).then_some(edit)
}

/// Whether a line sends its reader to AGENTS.md: it is the name or a link alone, or words such as
/// "see" lead up to it.
fn points(line: &str) -> bool {
    let Some((before, after)) = line.split_once(&IMPORT[1..]) else {
        return false;
    };
    let [before, after] = [before, &after.replace(&IMPORT[1..], "")].map(phrase::spaced_words);
    let words = &LINT_TABLE.agents_md;
    let leads =
        before.trim().is_empty() && after.trim().is_empty() || words.pointing.occur_in(&before);
    // "Read AGENTS.md on request" has a condition, which an import would not keep.
    leads
        && after
            .split_whitespace()
            .next()
            .is_none_or(|next| words.following.has(next))
}

/// Whether a file names AGENTS.md without pointing to it, or near words such as "not" or "another
/// tool", which may stand in the heading above.
fn warns_off(document: &Document) -> bool {
    let lines: Vec<_> = document
        .text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let naming = (0..lines.len()).filter(|&at| {
        lines[at]
            .to_lowercase()
            .contains(&IMPORT[1..].to_lowercase())
    });
    let mut passages = naming.clone().map(|at| {
        lines[at.saturating_sub(LINT_TABLE.pointer_lines)..lines.len().min(at + 2)].join(" ")
    });
    naming
        .clone()
        .any(|at| !points(lines[at]) && !lines[at].contains(IMPORT))
        || passages.any(|passage| {
            LINT_TABLE
                .agents_md
                .refusing
                .occur_in(&phrase::spaced_words(&passage))
        })
}

/// An AGENTS.md with no code beside it, or in a folder such as `public`, is something that the
/// project ships.
fn guides_its_dir(input: &LintInput, dir: &Path) -> bool {
    let Some(below) = dir
        .strip_prefix(input.cwd())
        .ok()
        .filter(|below| below.file_name().is_some())
    else {
        return true;
    };
    let is_shipped = |name: &str| {
        name.starts_with('.') || LINT_TABLE.agents_md.shipped_dirs.has(name.to_lowercase())
    };
    let is_code = |path: &PathBuf| path.starts_with(dir) && !LINT_TABLE.names.is_markdown(path);
    !below.iter().any(|name| is_shipped(&name.to_string_lossy()))
        && input.repository.paths().iter().any(is_code)
}
