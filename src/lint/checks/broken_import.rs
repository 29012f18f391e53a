//! `broken-import`

use std::path::Path;

use path_clean::PathClean;

use crate::files::{ROOT, display_path};
use crate::lint::finding::{Edit, Finding};
use crate::lint::input::LintInput;
use crate::lint::{Granularity, Lint, Severity};
use crate::spec::LINT_TABLE;
use crate::text::lines;
use crate::workspace::instructions::imports;
use crate::workspace::{Document, Import, ImportSite, ImportSlip, MeantImport, Reason, Rejection};

pub(crate) static LINT: Lint = Lint {
    name: "broken-import",
    severity: Severity::Error,
    summary: "an import that is missing or too deep",
    explanation: "\
Claude Code skips an `@path` import in silence if the file is missing, is too many imports away, \
is of a type that it doesn't import, or lies outside the folder in which the session started. A \
path counts from the file that holds it, not from the root, and runs to the next white space. \
It must start in ASCII, so `@規約.md` is written `@./規約.md`, and a space as `\\ `.

Correct the path, or put it in backticks if it is not meant as an import. `--fix` rewrites a path \
that was written from the root, which is only a note if the file loads anyway. Handles, package \
names, and files that are git-ignored or outside the repository are not reported.",
    granularity: Granularity::Line,
    check,
};

/// An import that loads nothing.
struct Broken<'b> {
    input: &'b LintInput<'b>,
    /// The real path of the file that holds it.
    holder: &'b Path,
    document: &'b Document,
    import: &'b Import,
    target: &'b Path,
}

fn check(input: &LintInput) -> Vec<Finding> {
    let misread: Vec<_> = input
        .misread_imports()
        .map(|(site, meant)| misread(&site, &meant))
        .collect();
    // Up to its space, a misread path is also a missing one.
    let is_other = |finding: &Finding| {
        misread
            .iter()
            .all(|own| (&own.path, own.span.start) != (&finding.path, finding.span.start))
    };
    let rejected = input
        .rejections()
        .filter_map(|rejection| broken(input, rejection));
    let mut findings: Vec<_> = rejected.filter(is_other).collect();
    findings.extend(misread);
    findings
}

fn misread(ImportSite { file, import }: &ImportSite, meant: &MeantImport) -> Finding {
    let right = imports::spelling(file, &meant.path);
    Finding::new(
        file,
        format!("`@{}` loads nothing, because {}", import.target, meant.slip),
        format!("write `{right}`"),
    )
    .at(import.span.clone())
    .about(&import.target)
    .fixed_by([Edit::new(file, import.span.clone(), right)])
}

fn broken(input: &LintInput, rejection: &Rejection) -> Option<Finding> {
    let ImportSite { file, import } = rejection.import.as_ref()?;
    let (holder, document) = input.open(file)?;
    // A list item is searched twice, and the longer reading of one `@` has Markdown's marks in it.
    let first = document
        .imports
        .partition_point(|other| other.span.start < import.span.start);
    // The client searches the code spans and comments of a list item too, where nobody means an
    // import.
    if document.imports.get(first) != Some(import)
        || document.outline().is_quoted(import.span.start)
    {
        return None;
    }
    let broken = Broken {
        input,
        holder: &holder,
        document: &document,
        import,
        target: &rejection.path,
    };
    let finding = if rejection.reason == Reason::Missing {
        broken.missing()
    } else {
        broken.refused(&rejection.reason)
    };
    Some(finding?.at(import.span.clone()).about(&import.target))
}

impl Broken<'_> {
    fn refused(&self, reason: &Reason) -> Option<Finding> {
        let input = self.input;
        let loading = &self.input.workspace.spec.loading;
        let (cause, next_step) = match reason {
            _ if input.reaches(&input.reader().canonicalize(self.target)?) => return None,
            Reason::TooDeep if self.is_importable() => (
                format!(
                    "Claude Code follows only {} imports in a row",
                    loading.imports.hops
                ),
                "import it from a file nearer to the top",
            ),
            Reason::Outside if self.is_importable() => (
                format!(
                    "it lies outside {}, unless each person approves such imports",
                    display_path(input.cwd())
                ),
                "make the importing CLAUDE.md a symlink to it, or move its text into a rule",
            ),
            Reason::Extension
                if self.stands_alone() || LINT_TABLE.names.is_markdown(self.target) =>
            {
                (
                    "Claude Code doesn't import this type of file".to_owned(),
                    "import a .md file, or a symlink of that name",
                )
            }
            Reason::TooLarge => (
                format!("it is over {} MiB", loading.max_file_bytes >> 20),
                "import a part of it",
            ),
            _ => return None,
        };
        Some(self.finding(&cause, next_step))
    }

    fn missing(&self) -> Option<Finding> {
        let input = self.input;
        let written = &self.import.target;
        if written.contains(['*', '<', '{', '$'])
            || input.reader().is_dir(self.target)
            || !self.target.starts_with(ROOT)
        {
            return None;
        }
        let meant = MeantImport::find(input.reader(), self.holder, written);
        if let Some(MeantImport {
            path,
            slip: slip @ ImportSlip::Tail(_),
        }) = &meant
        {
            let cause = slip.to_string();
            let is_meant =
                self.stands_alone() || path.extension().is_some_and(|extension| extension == "md");
            let is_lost = !input.reaches(&input.reader().canonicalize(path)?);
            return (is_meant && is_lost)
                .then(|| self.finding(&cause, "put a space after the file's name"));
        }
        let is_personal = written.contains(".local.") || input.repository.may_hide(self.target);
        if is_personal || !self.is_importable() {
            return None;
        }
        let cause = format!("{} doesn't exist", display_path(self.target));
        match meant {
            Some(meant) => self.written_from_above(&cause, &meant.path),
            None if self.names_a_file() => Some(self.finding(
                &cause,
                "correct the path, or put it in backticks if it is no import",
            )),
            None => None,
        }
    }

    /// The finding for a path that would lead to `meant` if it counted from a folder above.
    fn written_from_above(&self, cause: &str, meant: &Path) -> Option<Finding> {
        let input = self.input;
        let written = &self.import.target;
        let right = imports::spelling(self.holder, meant);
        let finding = self.finding(
            cause,
            &format!("a path counts from the file that holds it, so write `{right}`"),
        );
        if input.reaches(&input.reader().canonicalize(meant)?) {
            return Some(finding.note_if(true));
        }
        let span = self.import.span.start..self.import.span.start + 1 + written.len();
        let is_as_read = self.document.raw.get(span.start + 1..span.end) == Some(written);
        let is_safe = is_as_read && self.stands_alone() && meant.starts_with(input.cwd());
        Some(finding.fixed_by(is_safe.then(|| Edit::new(self.holder, span, right))))
    }

    /// Tells a path from a handle, a package or a decorator, in which `@` is as common.
    fn names_a_file(&self) -> bool {
        let written = &self.import.target;
        let has_dir = |(first, _): (&str, &str)| {
            self.input
                .reader()
                .is_dir(&self.holder.with_file_name(first).clean())
        };
        let is_path = written.split_once('/').is_some_and(has_dir)
            || (self.stands_alone()
                && !self
                    .target
                    .extension()
                    .is_some_and(|ending| LINT_TABLE.names.site_endings.has(ending)));
        LINT_TABLE.names.is_markdown(self.target) || (self.target.extension().is_some() && is_path)
    }

    fn is_importable(&self) -> bool {
        let extensions = &self.input.workspace.spec.loading.imports.extensions;
        self.target
            .extension()
            .is_none_or(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
    }

    fn stands_alone(&self) -> bool {
        let raw = &self.document.raw;
        lines::unmarked(&raw[lines::line_around(raw, self.import.span.start)]).trim_end()
            == &raw[self.import.span.clone()]
    }

    fn finding(&self, cause: &str, next_step: &str) -> Finding {
        Finding::new(
            self.holder,
            format!("`@{}` loads nothing, because {cause}", self.import.target),
            next_step,
        )
    }
}
