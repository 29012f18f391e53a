//! `unread-agents-md`

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::finding::Edit;
use super::table::TABLE;
use super::{About, Finding, Lint, Severity, Survey, text};
use crate::repository::shown;
use crate::rules::loading::NAMES;
use crate::words::figure;
use crate::workspace::{Document, Reason, Rejection};

pub static LINT: Lint = Lint {
    name: "unread-agents-md",
    severity: Severity::Warning,
    summary: "an AGENTS.md that never loads",
    explanation: "\
Claude Code reads AGENTS.md only where there is no CLAUDE.md. One CLAUDE.md in or above the start folder turns off \
every AGENTS.md in the repository, nested ones too. A Markdown link to the file loads nothing.

Put a CLAUDE.md beside it that holds the line `@AGENTS.md`. `--fix` writes that file beside the code that the \
AGENTS.md is about, or adds the line to a CLAUDE.md that only points to it. It does neither where an instruction says \
not to read AGENTS.md, or in a folder that is published or is another tool's. A copy of text that loads anyway, a pointer to CLAUDE.md and a file that belongs to a \
skill are not reported.",
    about: About::File,
    check,
};

const IMPORT: &str = "@AGENTS.md";

fn check(survey: &Survey) -> Vec<Finding> {
    let everywhere = LazyCell::new(|| {
        let scoped = survey.scoped.iter().map(|rule| &*rule.document);
        prose_of(survey.at_start().iter().map(|file| &*file.document).chain(scoped))
    });
    let is_unwanted = LazyCell::new(|| survey.unscoped().any(|file| warns_off(&file.document)));
    let is_excluded = |rejection: &&Rejection| matches!(rejection.reason, Reason::Excluded { .. });
    let excluded: HashSet<_> = survey.rejections().filter(is_excluded).map(|rejection| &rejection.path).collect();
    let unread = |rejection: &Rejection| {
        let cause = match &rejection.reason {
            Reason::Shadowed { by } => format!("{} turns off the reading of AGENTS.md", shown(by)),
            Reason::TooOld => format!("Claude Code {} doesn't read that name", survey.workspace.rules.version),
            _ => return None,
        };
        let (real, document) = survey.open(&rejection.path)?;
        let is_meant = !survey.reaches(&real) && !excluded.contains(&rejection.path) && !is_in_skill(survey, &real);
        if !is_meant || !says_more(survey, &rejection.path, &document, &everywhere) {
            return None;
        }
        let (tokens, beside) = (survey.count(&document.text), rejection.path.with_file_name(&NAMES.shared));
        let message = format!("this file of {} tokens never loads, because {cause}", figure(tokens));
        let next_step = match survey.reader().real(&beside) {
            _ if !beside.starts_with(survey.cwd()) => "make a CLAUDE.md beside it that is a symlink to it".to_owned(),
            Some(real) if real != beside => {
                format!("replace the link {} with a file that imports both {} and this", shown(&beside), shown(&real))
            }
            Some(_) => {
                format!("add the line `{IMPORT}` to {}, and keep in that file only what differs", shown(&beside))
            }
            None => format!("create {} with the line `{IMPORT}`", shown(&beside)),
        };
        let fix = bridge(survey, &beside, &document).filter(|_| !*is_unwanted);
        Some(Finding::new(&real, message, next_step).costing(tokens).fixed_by(fix))
    };
    survey.rejections().filter_map(unread).collect()
}

fn prose_of<'d>(documents: impl Iterator<Item = &'d Document>) -> HashSet<&'d str> {
    documents.flat_map(text::prose).map(|line| line.text).collect()
}

/// Skills that are made for several tools bring an AGENTS.md along, which is no guide to their folder.
fn is_in_skill(survey: &Survey, real: &Path) -> bool {
    let folders = survey.workspace.project.folders_down_to(real);
    folders.iter().any(|folder| survey.reader().real(&folder.join(&NAMES.skill)).is_some())
}

/// Whether Claude misses anything: a copy of what loads anyway loses nothing, nor does a pointer to CLAUDE.md.
fn says_more(survey: &Survey, path: &Path, document: &Document, everywhere: &HashSet<&str>) -> bool {
    let beside = survey.open(&path.with_file_name(&NAMES.shared));
    if document.text.trim().is_empty() || beside.as_ref().is_some_and(|(_, it)| it.text.trim() == document.text.trim())
    {
        return false;
    }
    let beside = prose_of(beside.iter().map(|(_, document)| &**document));
    let lines: Vec<_> = text::prose(document).map(|line| line.text).collect();
    let is_new = |line: &&&str| !everywhere.contains(**line) && !beside.contains(**line);
    let new: Vec<_> = lines.iter().filter(is_new).collect();
    let is_pointer = new.len() <= TABLE.pointer_lines && new.iter().any(|line| line.contains(&NAMES.shared));
    lines.is_empty() || !(new.is_empty() || is_pointer)
}

/// A CLAUDE.md that imports the file. One with text of its own may overlap, which a person has to sort out.
fn bridge(survey: &Survey, beside: &Path, agents: &Document) -> Option<Edit> {
    let folder = beside.parent().filter(|folder| folder.starts_with(survey.cwd()))?;
    if !survey.reader().children(folder).iter().any(|child| child == beside) {
        let is_free = !survey.repository.may_hide(beside) && survey.reader().real(folder)? == folder;
        return (is_free && guides_its_folder(survey, folder))
            .then(|| Edit::new(beside, 0..0, [IMPORT, text::line_end(&agents.raw)].concat()));
    }
    let (_, pointer) = survey.open(beside).filter(|(real, _)| real == beside && survey.reaches(real))?;
    let imports = |document: &Document| document.imports.iter().any(|import| import.target == IMPORT[1..]);
    let (raw, end) = (&pointer.raw, text::line_end(&pointer.raw));
    let gap = end.repeat(if raw.ends_with('\n') { 1 } else { 2 });
    let edit = Edit::new(beside, raw.len()..raw.len(), [&gap, IMPORT, end].concat());
    let only_points =
        text::prose(&pointer).any(|line| points(line.text)) && text::prose(&pointer).count() <= TABLE.pointer_lines;
    let works = || imports(&Document::parse(edit.applied_to(raw), &survey.workspace.rules.loading));
    (only_points && !imports(&pointer) && works()).then_some(edit)
}

/// Whether a line sends its reader to AGENTS.md: it is the name or a link alone, or words such as "see" lead up to it.
fn points(line: &str) -> bool {
    let Some((before, after)) = line.split_once(&IMPORT[1..]) else { return false };
    let [before, after] = [before, &after.replace(&IMPORT[1..], "")].map(text::spaced_words);
    let words = &TABLE.agents_md;
    let leads = before.trim().is_empty() && after.trim().is_empty() || words.pointing.occur_in(&before);
    // "Read AGENTS.md on request" has a condition, which an import would not keep.
    leads && after.split_whitespace().next().is_none_or(|next| words.following.has(next))
}

/// Whether a file names AGENTS.md without pointing to it, or near words such as "not" or "another tool", which may
/// stand in the heading above.
fn warns_off(document: &Document) -> bool {
    let lines: Vec<_> = document.text.lines().filter(|line| !line.trim().is_empty()).collect();
    let naming = (0..lines.len()).filter(|&at| lines[at].to_lowercase().contains(&IMPORT[1..].to_lowercase()));
    let mut passages =
        naming.clone().map(|at| lines[at.saturating_sub(TABLE.pointer_lines)..lines.len().min(at + 2)].join(" "));
    naming.clone().any(|at| !points(lines[at]) && !lines[at].contains(IMPORT))
        || passages.any(|passage| TABLE.agents_md.refusing.occur_in(&text::spaced_words(&passage)))
}

/// An AGENTS.md with no code beside it, or in a folder such as `public`, is something that the project ships.
fn guides_its_folder(survey: &Survey, folder: &Path) -> bool {
    let Some(below) = folder.strip_prefix(survey.cwd()).ok().filter(|below| below.file_name().is_some()) else {
        return true;
    };
    let is_shipped = |name: &str| name.starts_with('.') || TABLE.agents_md.shipped_folders.has(name.to_lowercase());
    let is_code = |path: &PathBuf| path.starts_with(folder) && !TABLE.names.is_markdown(path);
    !below.iter().any(|name| is_shipped(&name.to_string_lossy())) && survey.repository.paths().iter().any(is_code)
}
