//! The summary, which a model writes: the one part of the next window whose size is a guess.

use std::rc::Rc;

use super::{CompactRequest, Fated};
use crate::piece::{Cause, Piece};
use crate::spec::{ESTIMATES, Fate, Kind, Spec};
use crate::tokens::Tokens;
use crate::transcript::hook;
use crate::window::total;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Summary {
    Given(Tokens),
    Guessed(Tokens),
    /// The compaction is instant.
    None,
}

impl Summary {
    /// Its size follows the model, not the window, unless there is little to summarize.
    pub(crate) fn new(present: &[Fated], request: &CompactRequest, usual: Tokens) -> Self {
        if request.is_instant {
            return Self::None;
        } else if let Some(tokens) = request.summary_tokens {
            return Self::Given(tokens);
        }
        let size = &ESTIMATES.summary;
        let replaced = || {
            present
                .iter()
                .filter(|item| !matches!(item.fate, Fate::Stays | Fate::Reloaded))
        };
        // An earlier summary is as dense as the new one, so it doesn't shrink.
        let earlier = total(replaced().filter(|item| item.kind == Kind::Summary));
        let max = earlier + ((total(replaced()) - earlier) as f64 * size.max_share) as Tokens;
        Self::Guessed(usual.min(max.max(size.min_tokens)))
    }

    /// The summary in its wording, and the echo of the command that asked for it.
    pub(crate) fn pieces(self, request: &CompactRequest, spec: &Spec) -> [Rc<Piece>; 2] {
        let wrappers = spec.survival.wrapper_tokens;
        let summary = match self {
            Self::Given(tokens) | Self::Guessed(tokens) => {
                Piece::new(Kind::Summary, "summary", Cause::Restored)
                    .add_overhead(tokens + spec.wrapper_tokens(wrappers.summary))
            }
            Self::None => Piece::new(Kind::Reminder, "note on the compaction", Cause::Restored)
                .with_text(hook::INSTANT_ROW),
        };
        let command = Piece {
            text: request.focus.clone(),
            ..Piece::new(Kind::Command, "commands", Cause::Conversation)
        };
        [
            summary,
            command.add_overhead(spec.wrapper_tokens(wrappers.command)),
        ]
        .map(Rc::new)
    }

    /// The likely bounds of a window of `tokens` that holds this summary. All else may be off by
    /// the share `margin`.
    pub(crate) fn range(self, tokens: Tokens, margin: f64) -> (Tokens, Tokens) {
        let guess = match self {
            Self::Given(_) | Self::None => 0.0,
            Self::Guessed(tokens) => tokens as f64,
        };
        let rest = tokens as f64 - guess;
        let size = &ESTIMATES.summary;
        let low = rest * (1.0 - margin) + guess * size.low;
        let high = rest * (1.0 + margin) + guess * size.high;
        (low as Tokens, high.ceil() as Tokens)
    }
}
