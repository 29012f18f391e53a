//! What a cut takes from a file, in the words that the two lints about cuts share.

use std::path::Path;

use crate::lint::finding::Finding;
use crate::text::format::{figure, listed};
use crate::text::lines;
use crate::tokens::Tokens;
use crate::workspace::Document;

/// The room that the lost headings may take in a message.
const HEADINGS_WIDTH: usize = 120;

/// A file that is sent only up to an offset.
pub(crate) struct Cut<'c> {
    pub canonical: &'c Path,
    pub document: &'c Document,
    /// Where in the file the first lost text stands.
    pub offset: usize,
}

impl Cut<'_> {
    /// `lead` says who cuts what, and the rest of the message where and with what loss.
    pub(crate) fn finding(&self, lead: &str, lost_tokens: Tokens, next_step: &str) -> Finding {
        let raw = &self.document.raw;
        let headings = self.document.outline().headings_from(self.offset);
        let titles: Vec<_> = headings
            .iter()
            .map(|heading| format!("\"{}\"", heading.title))
            .collect();
        let with = if titles.is_empty() {
            String::new()
        } else {
            format!(", with {}", listed(&titles, HEADINGS_WIDTH))
        };
        let line = lines::line_at(raw, self.offset);
        let message = format!(
            "{lead} at line {line}, and loses {} tokens{with}",
            figure(lost_tokens)
        );
        let span = self.offset..lines::line_around(raw, self.offset).end;
        Finding::new(self.canonical, message, next_step)
            .at(span)
            .costing(lost_tokens)
    }
}
