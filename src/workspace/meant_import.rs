//! Imports that load nothing, and the files that they were meant for.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::{Document, Import};
use crate::files::Reader;
use crate::text::lines;

/// The longest name that a file can have, which bounds the search for where a path was meant to
/// end.
const MAX_NAME_BYTES: usize = 255;

/// The file that an import which finds nothing was meant for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MeantImport {
    pub path: PathBuf,
    pub slip: ImportSlip,
}

/// What is off. Each reads as the end of "It finds nothing, because".
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum ImportSlip {
    /// Punctuation after the path, as in `@a.md,`.
    #[strum(to_string = "Claude Code takes `{0}` for part of the path")]
    Tail(String),
    /// It was written from a folder above, most often the root.
    #[strum(to_string = "a path counts from the file that holds it")]
    FromAbove,
    #[strum(to_string = "the path ends at its first space")]
    Space,
    #[strum(to_string = "a path must start with an ASCII letter, a digit or `./`")]
    FirstLetter,
}

impl MeantImport {
    /// `holder` is the canonical path of the file in which `written` follows an `@`.
    pub(crate) fn find(reader: &Reader, holder: &Path, written: &str) -> Option<Self> {
        Self::before_tail(reader, holder, written)
            .or_else(|| Self::from_above(reader, holder, written))
    }

    /// The `@` words of a file that name another, and that the client reads as a shorter path or as
    /// none. Each comes as the import that it was meant to be.
    pub(crate) fn misread(
        reader: &Reader,
        holder: &Path,
        document: &Document,
    ) -> Vec<(Import, Self)> {
        let raw = &document.raw;
        let opens_word =
            |at: &usize| !raw[..*at].ends_with(|ch: char| !ch.is_whitespace() && ch != '\u{feff}');
        let signs = raw.match_indices('@').map(|(at, _)| at).filter(opens_word);
        let in_text = signs
            .filter(|at| *at >= document.frontmatter.end && !document.outline().is_quoted(*at));
        let found = in_text.filter_map(|at| {
            let rest = &raw[at + 1..lines::line_around(raw, at).end];
            let rest = &rest[..rest.floor_char_boundary(MAX_NAME_BYTES)];
            let first_letter = rest.starts_with(|ch: char| ch.is_alphabetic() && !ch.is_ascii());
            let dots = rest.match_indices('.').map(|(dot, _)| dot + 1);
            let extension_end = |from: usize| {
                rest[from..]
                    .find(|ch: char| !ch.is_ascii_alphanumeric())
                    .map_or(rest.len(), |end| from + end)
            };
            let written = dots
                .map(|from| &rest[..extension_end(from)])
                .find(|written| reader.is_file(&holder.with_file_name(written).clean()))
                .filter(|written| first_letter || written.contains(' '))?;
            let slip = if first_letter {
                ImportSlip::FirstLetter
            } else {
                ImportSlip::Space
            };
            let import = Import {
                target: written.to_owned(),
                span: at..at + 1 + written.len(),
            };
            Some((
                import,
                Self {
                    path: holder.with_file_name(written).clean(),
                    slip,
                },
            ))
        });
        found.collect()
    }

    fn before_tail(reader: &Reader, holder: &Path, written: &str) -> Option<Self> {
        let is_mark = |ch: char| !ch.is_ascii_alphanumeric() && !"/-_".contains(ch);
        let ends = written
            .match_indices(is_mark)
            .map(|(end, _)| end)
            .take_while(|end| *end <= MAX_NAME_BYTES);
        ends.map(|end| written.split_at(end))
            .find_map(|(start, tail)| {
                let is_extension = tail
                    .strip_prefix('.')
                    .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
                let path = holder.with_file_name(start).clean();
                (!is_extension && reader.is_file(&path)).then(|| Self {
                    path,
                    slip: ImportSlip::Tail(tail.to_owned()),
                })
            })
    }

    fn from_above(reader: &Reader, holder: &Path, written: &str) -> Option<Self> {
        Path::new(written).extension()?;
        let mut candidates = holder
            .ancestors()
            .skip(2)
            .map(|dir| dir.join(written).clean());
        let path = candidates.find(|path| reader.is_file(path) && path != holder)?;
        Some(Self {
            path,
            slip: ImportSlip::FromAbove,
        })
    }
}
