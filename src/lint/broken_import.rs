//! `broken-import`

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::finding::Edit;
use super::table::TABLE;
use super::{About, Finding, Lint, Severity, Survey, text};
use crate::repository::{ROOT, shown};
use crate::workspace::{Document, Entry, Import, Reason, Rejection};

pub static LINT: Lint = Lint {
    name: "broken-import",
    severity: Severity::Error,
    summary: "an import that is missing or too deep",
    explanation: "\
Claude Code skips an `@path` import in silence if the file is missing, is too many imports away, is of a type that it \
doesn't import, or lies outside the folder in which the session started. A path counts from the file that holds it, \
not from the root, and runs to the next white space.

Correct the path, or put it in backticks if it is not meant as an import. `--fix` rewrites a path that was written \
from the root, which is only a note if the file loads anyway. \
Handles, package names, and files that are git-ignored or outside the repository are not reported.",
    about: About::Line,
    check,
};

/// The longest name that a file can have, which bounds the search for where a path was meant to end.
const LONGEST_PATH_BYTES: usize = 255;

/// An import that loads nothing.
struct Broken<'b> {
    survey: &'b Survey<'b>,
    /// The real path of the file that holds it.
    holder: &'b Path,
    document: &'b Document,
    import: &'b Import,
    target: &'b Path,
}

fn check(survey: &Survey) -> Vec<Finding> {
    let broken = |rejection: &Rejection| {
        let site = rejection.import.as_ref()?;
        let (holder, document) = survey.open(&site.file)?;
        // A list item is searched twice, and the longer reading of one `@` has Markdown's marks in it.
        let first = document.imports.partition_point(|import| import.span.start < site.span.start);
        let import = document.imports.get(first).filter(|import| import.span == site.span)?;
        let broken = Broken { survey, holder: &holder, document: &document, import, target: &rejection.path };
        let finding =
            if rejection.reason == Reason::Missing { broken.missing() } else { broken.refused(&rejection.reason) };
        Some(finding.filter(|_| !broken.is_in_code())?.at(site.span.clone()).about(&import.target))
    };
    survey.rejections().filter_map(broken).collect()
}

impl Broken<'_> {
    fn refused(&self, reason: &Reason) -> Option<Finding> {
        let (survey, rules) = (self.survey, &self.survey.workspace.rules.loading);
        let (cause, next_step) = match reason {
            _ if survey.reaches(&survey.reader().real(self.target)?) => return None,
            Reason::TooDeep if self.is_importable() => (
                format!("Claude Code follows only {} imports in a row", rules.imports.hops),
                "import it from a file nearer to the top",
            ),
            Reason::Outside if self.is_importable() => (
                format!("it lies outside {}, unless each person approves such imports", shown(survey.cwd())),
                "make the importing CLAUDE.md a symlink to it, or move its text into a rule",
            ),
            Reason::Extension if self.stands_alone() || TABLE.names.is_markdown(self.target) => (
                "Claude Code doesn't import this type of file".to_owned(),
                "import a .md file, or a symlink of that name",
            ),
            Reason::TooLarge => (format!("it is over {} MiB", rules.largest_file_bytes >> 20), "import a part of it"),
            _ => return None,
        };
        Some(self.finding(&cause, next_step))
    }

    fn missing(&self) -> Option<Finding> {
        let (survey, written) = (self.survey, &self.import.target);
        let is_personal = written.contains(".local.") || survey.repository.may_hide(self.target);
        if written.contains(['*', '<', '{', '$'])
            || survey.reader().is_folder(self.target)
            || !self.target.starts_with(ROOT)
        {
            return None;
        }
        if let Some(meant) = self.without_tail() {
            let cause = format!("Claude Code takes `{}` for part of the path", &written[meant.len()..]);
            let is_meant = self.stands_alone() || meant.ends_with(".md");
            let is_lost = !survey.reaches(&survey.reader().real(&self.holder.with_file_name(meant).clean())?);
            return (is_meant && is_lost).then(|| self.finding(&cause, "put a space after the file's name"));
        }
        if is_personal || !self.is_importable() {
            return None;
        }
        let cause = format!("{} doesn't exist", shown(self.target));
        match self.meant_from_above() {
            Some(meant) => {
                let right = format!("@{}", path_between(self.holder, &meant).replace(' ', r"\ "));
                let span = self.import.span.start..self.import.span.start + 1 + written.len();
                let is_as_read = self.document.raw.get(span.start + 1..span.end) == Some(written);
                let is_safe = is_as_read && self.stands_alone() && meant.starts_with(survey.cwd());
                let finding =
                    self.finding(&cause, &format!("a path counts from the file that holds it, so write `{right}`"));
                let loads_anyway = survey.reaches(&survey.reader().real(&meant)?);
                let fix = (is_safe && !loads_anyway).then(|| Edit::new(self.holder, span, right));
                Some(finding.note_if(loads_anyway).fixed_by(fix))
            }
            None if !self.names_a_file() => None,
            None => Some(self.finding(&cause, "correct the path, or put it in backticks if it is no import")),
        }
    }

    /// Tells a path from a handle, a package or a decorator, in which `@` is as common.
    fn names_a_file(&self) -> bool {
        let written = &self.import.target;
        let has_folder =
            |(first, _): (&str, &str)| self.survey.reader().is_folder(&self.holder.with_file_name(first).clean());
        let is_path =
            written.split_once('/').is_some_and(has_folder) || (self.stands_alone() && !written.ends_with(".org"));
        TABLE.names.is_markdown(self.target) || (self.target.extension().is_some() && is_path)
    }

    /// The file that the path names if it counts from a folder above.
    fn meant_from_above(&self) -> Option<PathBuf> {
        self.target.extension()?;
        let candidates = self.holder.ancestors().skip(2).map(|folder| folder.join(&self.import.target).clean());
        candidates.into_iter().find(|path| self.is_file(path) && path != self.holder)
    }

    /// The start of the path that names a file, if punctuation follows it.
    fn without_tail(&self) -> Option<&str> {
        let written = self.import.target.as_str();
        let is_mark = |letter: char| !letter.is_ascii_alphanumeric() && !"/-_".contains(letter);
        let ends = written.match_indices(is_mark).map(|(at, _)| at).take_while(|at| *at <= LONGEST_PATH_BYTES);
        let ends = ends
            .filter(|&at| !written[at..].strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric)));
        ends.map(|end| &written[..end]).find(|start| self.is_file(&self.holder.with_file_name(start).clean()))
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.survey.reader().entry(path), Some(Entry::File { .. }))
    }

    fn is_importable(&self) -> bool {
        let extensions = &self.survey.workspace.rules.loading.imports.extensions;
        self.target.extension().is_none_or(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
    }

    fn stands_alone(&self) -> bool {
        let raw = &self.document.raw;
        text::unmarked(&raw[text::line_around(raw, self.import.span.start)]).trim_end()
            == &raw[self.import.span.clone()]
    }

    /// The client searches the code spans of a list item too, where nobody means an import.
    fn is_in_code(&self) -> bool {
        let (raw, start) = (&self.document.raw, self.import.span.start);
        let before = &raw[text::line_around(raw, start).start..start];
        before.matches('`').count() % 2 == 1 || before.rfind("<!--") > before.rfind("-->")
    }

    fn finding(&self, cause: &str, next_step: &str) -> Finding {
        Finding::new(self.holder, format!("`@{}` loads nothing, because {cause}", self.import.target), next_step)
    }
}

/// The relative path from the file `from` to the file `to`.
fn path_between(from: &Path, to: &Path) -> String {
    let climb = from.ancestors().skip(1).enumerate().find_map(|(up, folder)| Some((up, to.strip_prefix(folder).ok()?)));
    let (up, rest) = climb.unwrap_or((0, to));
    "../".repeat(up) + &shown(rest)
}
