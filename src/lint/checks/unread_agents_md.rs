//! `unread-agents-md`

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;

use super::{startup, unread};
use crate::config::Budgeted;
use crate::files::display_path;
use crate::lint::{Edit, Finding, Granularity, Lint, LintInput, Severity};
use crate::spec::{Kind, LINT_TABLE, NAMES};
use crate::text::format::figure;
use crate::text::lines;
use crate::text::phrase::spaced_words;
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

const NAME: &str = "AGENTS.md";

fn check(input: &LintInput) -> Vec<Finding> {
    // Most repositories have no such file, and never need these two.
    let everywhere = LazyCell::new(|| {
        let at_start = input.at_start().iter().map(|file| &*file.document);
        prose_of(at_start.chain(input.scoped.iter().map(|rule| &*rule.document)))
    });
    let is_unwanted = LazyCell::new(|| input.unscoped().any(|file| warns_off(&file.document)));
    // An excluded file is off on purpose, and is turned down a second time for that.
    let excluded = input
        .rejections()
        .filter(|it| matches!(it.reason, Reason::Excluded { .. }));
    let excluded: HashSet<_> = excluded.map(|rejection| &rejection.path).collect();
    let findings = input.rejections().filter_map(|rejection| {
        let Rejection { path, reason, .. } = rejection;
        let cause = match reason {
            Reason::Shadowed { by } => {
                format!("{} turns off the reading of {NAME}", display_path(by))
            }
            Reason::TooOld => format!("it {}", reason.cause(&input.workspace.spec, display_path)),
            _ => return None,
        };
        let (canonical, document) = input.open(path)?;
        let beside = path.with_file_name(&NAMES.claude_md);
        if input.reaches(&canonical)
            || excluded.contains(path)
            || is_in_skill(input, &canonical)
            || !says_more(input, &beside, &document, &everywhere)
        {
            return None;
        }
        let mut finding = unread::never_loads(input, path, &cause, &next_step(input, &beside))?;
        // Each has a CLAUDE.md of its own to write, so they are not folded by their cause.
        finding.cause = None;
        if let Some(budget) = budget_broken_by(input, path, finding.tokens?) {
            finding.next_step = format!(
                "copy what Claude needs to CLAUDE.md, rules and skills, as all of it would take \
                 the start over its budget of {}",
                figure(budget)
            );
        } else if !*is_unwanted {
            finding = finding.fixed_by(bridge(input, &beside, &document));
        }
        Some(finding)
    });
    findings.collect()
}

/// The budget that the start would be over with a file, if that would load at the start.
fn budget_broken_by(input: &LintInput, path: &Path, tokens: Tokens) -> Option<Tokens> {
    let mut dirs = input.cwd().ancestors();
    dirs.find(|dir| NAMES.agents_md.iter().any(|name| dir.join(name) == path))?;
    // It would count against the start, and against the budget of its category.
    let category = Budgeted::Category(Kind::Instructions.category());
    let budgets = startup::budgets(input).into_iter();
    let mut counting = budgets.filter(|it| [Budgeted::Startup, category].contains(&it.budgeted));
    Some(counting.find(|it| it.spent + tokens > it.limit)?.limit)
}

/// `beside` is the CLAUDE.md next to the unread file, whether or not it exists.
fn next_step(input: &LintInput, beside: &Path) -> String {
    // Above the start folder an import is refused, and a link is not.
    if !beside.starts_with(input.cwd()) {
        return "make a CLAUDE.md beside it that is a symlink to it".to_owned();
    }
    let name = display_path(beside);
    match input.reader().canonicalize(beside) {
        Some(target) if target != beside => {
            let target = display_path(&target);
            format!("replace the link {name} with a file that imports both {target} and this")
        }
        Some(_) => {
            format!("add the line `@{NAME}` to {name}, and keep in that file only what differs")
        }
        None => format!("create {name} with the line `@{NAME}`"),
    }
}

fn prose_of<'d>(documents: impl Iterator<Item = &'d Document>) -> HashSet<&'d str> {
    let lines = documents.flat_map(Document::prose);
    lines.map(|line| line.text).collect()
}

/// Skills that are made for several tools bring an AGENTS.md along, which is no guide to their
/// folder.
fn is_in_skill(input: &LintInput, canonical: &Path) -> bool {
    let dirs = input.workspace.project.dirs_down_to(canonical);
    let mut skills = dirs.iter().map(|dir| dir.join(&NAMES.skill_md));
    skills.any(|skill| input.reader().canonicalize(&skill).is_some())
}

/// Whether Claude misses anything: a copy of what loads anyway loses nothing, nor does a pointer to
/// CLAUDE.md.
fn says_more(input: &LintInput, beside: &Path, agents: &Document, known: &HashSet<&str>) -> bool {
    let beside = input.open(beside).map(|(_, document)| document);
    let text = agents.text.trim();
    if text.is_empty() || beside.iter().any(|it| it.text.trim() == text) {
        return false;
    }
    let beside = prose_of(beside.as_deref().into_iter());
    let mut new: Vec<_> = agents.prose().map(|line| line.text).collect();
    // A file of code and headings alone can't be compared.
    let has_prose = !new.is_empty();
    new.retain(|line| !known.contains(line) && !beside.contains(line));
    // Further down, the name may stand in an order that is about that file.
    let sends_there = |(place, line): (usize, &&str)| {
        let before = line
            .split_once(&NAMES.claude_md)
            .map(|(it, _)| spaced_words(it));
        before.is_some_and(|it| {
            place == 0 || it.trim().is_empty() || LINT_TABLE.agents_md.pointing.occur_in(&it)
        })
    };
    let is_pointer =
        new.len() <= LINT_TABLE.pointer_lines && new.iter().enumerate().any(sends_there);
    !has_prose || !(new.is_empty() || is_pointer)
}

/// A CLAUDE.md that imports the file. One with text of its own may overlap, which a person has to
/// sort out.
fn bridge(input: &LintInput, beside: &Path, agents: &Document) -> Option<Edit> {
    let reader = input.reader();
    let dir = beside.parent().filter(|dir| dir.starts_with(input.cwd()))?;
    // The folder is listed, since a link that leads nowhere is in the way too.
    if !reader.children(dir).iter().any(|child| child == beside) {
        let is_free = !input.repository.may_hide(beside) && reader.canonicalize(dir)? == dir;
        let text = format!("@{NAME}{}", lines::line_end(&agents.raw));
        return (is_free && guides_its_dir(input, dir)).then(|| Edit::new(beside, 0..0, text));
    }
    let (canonical, pointer) = input.open(beside)?;
    let only_points = pointer.prose().any(|line| points(line.text))
        && pointer.prose().count() <= LINT_TABLE.pointer_lines;
    if canonical != beside || !input.reaches(beside) || !only_points || has_import(&pointer) {
        return None;
    }
    let raw = &pointer.raw;
    let end = lines::line_end(raw);
    let gap = end.repeat(if raw.ends_with('\n') { 1 } else { 2 });
    let edit = Edit::new(beside, raw.len()..raw.len(), format!("{gap}@{NAME}{end}"));
    // The file may end in a block of code that was never closed.
    let fixed = Document::parse(edit.applied_to(raw), &input.workspace.spec.loading);
    has_import(&fixed).then_some(edit)
}

fn has_import(document: &Document) -> bool {
    document.imports.iter().any(|import| import.target == NAME)
}

/// Whether a line sends its reader to AGENTS.md: it is the name or a link alone, or words such as
/// "see" lead up to it.
fn points(line: &str) -> bool {
    let Some((before, after)) = line.split_once(NAME) else {
        return false;
    };
    // A link has the name twice.
    let [before, after] = [before, &after.replace(NAME, "")].map(spaced_words);
    let words = &LINT_TABLE.agents_md;
    let leads = words.pointing.occur_in(&before);
    match after.split_whitespace().next() {
        None => leads || before.trim().is_empty(),
        // "Read AGENTS.md on request" has a condition, which an import would not keep.
        Some(next) => leads && words.following.has(next),
    }
}

/// Whether a file names AGENTS.md without pointing to it, or near words such as "not" or "another
/// tool", which may stand in the heading above.
fn warns_off(document: &Document) -> bool {
    let mut lines: Vec<_> = document.text.lines().collect();
    lines.retain(|line| !line.trim().is_empty());
    lines.iter().enumerate().any(|(at, line)| {
        if !line.to_lowercase().contains(&NAME.to_lowercase()) {
            return false;
        }
        let around = at.saturating_sub(LINT_TABLE.pointer_lines)..lines.len().min(at + 2);
        let passage = spaced_words(&lines[around].join(" "));
        let is_invited = points(line) || line.contains(&format!("@{NAME}"));
        !is_invited || LINT_TABLE.agents_md.refusing.occur_in(&passage)
    })
}

/// An AGENTS.md with no code beside it, or in a folder such as `public`, is something that the
/// project ships.
fn guides_its_dir(input: &LintInput, dir: &Path) -> bool {
    let below = dir.strip_prefix(input.cwd()).into_iter().flatten();
    let mut names = below.map(|name| name.to_string_lossy().to_lowercase());
    let is_shipped =
        names.any(|it| it.starts_with('.') || LINT_TABLE.agents_md.shipped_dirs.has(it));
    let mut files = input
        .repository
        .paths()
        .iter()
        .filter(|it| it.starts_with(dir));
    dir == input.cwd() || (!is_shipped && files.any(|path| !LINT_TABLE.names.is_markdown(path)))
}
