//! What a cut takes from a file, in the words that the two lints about cuts share.

use std::path::Path;

use super::{Finding, Survey, text};
use crate::words::{figure, listed};
use crate::{chars, markdown};

/// The room that the lost headings may take in a message.
const HEADINGS_WIDTH: usize = 120;

/// A text that is sent only up to an offset.
pub struct Cut<'c> {
    pub real: &'c Path,
    /// The file as it is saved, and where in it the cut falls.
    pub saved: (&'c str, usize),
    /// The text that would be sent, and where in it the cut falls.
    pub sent: (&'c str, usize),
}

impl Cut<'_> {
    /// `lead` says who cuts what, and the rest of the message where and with what loss.
    pub fn finding(&self, survey: &Survey, lead: &str, next_step: &str) -> Finding {
        let ((raw, offset), (sent, cut)) = (self.saved, self.sent);
        let tokens = survey.count(&sent[cut..]);
        let headings: Vec<_> = markdown::headings(sent).into_iter().filter(|heading| heading.offset >= cut).collect();
        let titles: Vec<_> = headings.iter().map(|heading| format!("\"{}\"", heading.title)).collect();
        let with =
            if titles.is_empty() { String::new() } else { format!(", with {}", listed(&titles, HEADINGS_WIDTH)) };
        let offset = raw.len() - raw[offset..].trim_start().len();
        let line = chars::line_at(raw, offset);
        let message = format!("{lead} at line {line}, and loses {} tokens{with}", figure(tokens));
        Finding::new(self.real, message, next_step).at(offset..text::line_around(raw, offset).end).costing(tokens)
    }
}
