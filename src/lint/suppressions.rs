//! `<!-- ctxplan: allow LINT -->`, the comment that silences one place.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::location::SourceFile;
use super::{Granularity, Lint, UnknownLint};
use crate::text::lines;
use crate::workspace::Workspace;

const OPENING: &str = "ctxplan:";

/// What the comments of one file allow.
#[derive(Debug, Default)]
pub(crate) struct Suppressions {
    /// For each lint, the lines that its comments speak of.
    allowed: HashMap<&'static str, HashSet<usize>>,
    pub mistakes: Vec<UnknownLint>,
}

impl Suppressions {
    /// A comment speaks of the text before it on its line, or else of the next text.
    pub(crate) fn read(source: &SourceFile, path: &Path, workspace: &Workspace) -> Self {
        let mut found = Self::default();
        let raw = &source.raw;
        if !raw.contains(OPENING) {
            return found;
        }
        let Some(document) = workspace.document(path) else {
            return found;
        };
        for comment in &document.outline().comments {
            let Some(names) = raw.get(comment.clone()).and_then(allowed_names) else {
                continue;
            };
            let before = &raw[lines::line_around(raw, comment.start).start..comment.start];
            let before = before.rsplit("-->").next().unwrap_or_default();
            let follows_text = !before.trim_matches([' ', '\t', '\u{feff}']).is_empty();
            let line = source.line_at(if follows_text {
                comment.end - 1
            } else {
                lines::skip_blank(raw, comment.end)
            });
            for name in names {
                match Lint::named(name) {
                    Ok(lint) => _ = found.allowed.entry(lint.name).or_default().insert(line),
                    Err(mistake) => found.mistakes.push(mistake),
                }
            }
        }
        found
    }

    pub(crate) fn allow(&self, lint: &Lint, line: usize) -> bool {
        self.allowed
            .get(lint.name)
            .is_some_and(|lines| lint.granularity != Granularity::Line || lines.contains(&line))
    }
}

/// The names in a comment, which may end with a colon and a reason.
fn allowed_names(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let inside = comment.strip_prefix("<!--")?.strip_suffix("-->")?;
    let rest = inside
        .trim_start()
        .strip_prefix(OPENING)?
        .trim_start()
        .strip_prefix("allow")?;
    Some(
        rest.split(':')
            .next()?
            .split(',')
            .flat_map(str::split_whitespace),
    )
}
