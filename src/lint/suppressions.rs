//! `<!-- ctxplan: allow LINT -->`, the comment that silences one place.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::location::SourceFile;
use super::{Granularity, Lint, UnknownLint};
use crate::text::{lines, markdown};
use crate::workspace::Workspace;

const OPENING: &str = "ctxplan:";

/// What the comments of one file allow.
#[derive(Debug, Default)]
pub(crate) struct Suppressions {
    /// For each lint, the lines that its comments speak of.
    allowed: HashMap<&'static str, HashSet<usize>>,
    pub unknown: Vec<UnknownLint>,
}

impl Suppressions {
    /// A comment speaks of the text before it on its line, or else of the next text.
    pub(crate) fn read(source: &SourceFile, path: &Path, workspace: &Workspace) -> Self {
        let mut found = Self::default();
        let raw = &source.raw;
        // Most files have no such comment, and are not parsed for one.
        let document = raw.contains(OPENING).then(|| workspace.document(path));
        let Some(document) = document.flatten() else {
            return found;
        };
        let comments = &document.outline().comments;
        for comment in comments {
            let Some(names) = raw.get(comment.clone()).and_then(allowed_names) else {
                continue;
            };
            let before = &raw[lines::line_around(raw, comment.start).start..comment.start];
            // Another comment on the same line is no text.
            let before = before.rsplit("-->").next().unwrap_or_default();
            let follows_text = !lines::unmarked(before.trim_start_matches(is_margin)).is_empty();
            let subject = if follows_text {
                comment.end - 1
            } else {
                next_text(raw, comments, comment.end)
            };
            let line = source.line_at(subject);
            for name in names {
                match Lint::named(name) {
                    Ok(lint) => _ = found.allowed.entry(lint.name).or_default().insert(line),
                    Err(unknown) => found.unknown.push(unknown),
                }
            }
        }
        found
    }

    pub(crate) fn allow(&self, lint: &Lint, line: usize) -> bool {
        let lines = self.allowed.get(lint.name);
        // For a finding about a whole file, a comment anywhere in the file will do.
        lines.is_some_and(|lines| lint.granularity != Granularity::Line || lines.contains(&line))
    }
}

/// The names in a comment, which may end with a colon and a reason.
pub(super) fn allowed_names(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let inside = comment.strip_prefix("<!--")?.strip_suffix("-->")?;
    let order = inside.trim_start().strip_prefix(OPENING)?.trim_start();
    let names = order.strip_prefix("allow")?.split(':').next()?;
    Some(names.split(',').flat_map(str::split_whitespace))
}

/// Where the first text from `offset` on starts that is no comment.
fn next_text(raw: &str, comments: &[Range<usize>], mut offset: usize) -> usize {
    loop {
        offset = raw.len() - raw[offset..].trim_start_matches(is_margin).len();
        match markdown::range_at(comments, offset) {
            Some(comment) => offset = comment.end,
            None => return offset,
        }
    }
}

/// White space, or the mark of a quotation.
fn is_margin(ch: char) -> bool {
    ch.is_whitespace() || ch == '>' || ch == '\u{feff}'
}
