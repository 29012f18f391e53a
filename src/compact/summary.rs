//! The summary, which a model writes: the one part of the next window whose size is a guess.

use std::rc::Rc;

use super::Ask;
use crate::piece::{Cause, Piece};
use crate::rules::{Fate, Kind, Rules};
use crate::tokens::Tokens;
use crate::window::{Window, total};

#[derive(Clone, Copy, Debug)]
pub enum Summary {
    Given(Tokens),
    Guessed(Tokens),
}

impl Summary {
    /// Its size follows the model, not the window, unless there is little to summarize. The items have their fates.
    pub fn of(window: &Window, ask: &Ask, rules: &Rules) -> Self {
        if let Some(tokens) = ask.summary_tokens {
            return Self::Given(tokens);
        }
        let size = rules.survival.summary;
        let replaced = || window.items.iter().filter(|item| !matches!(item.fate, Some(Fate::Stays | Fate::Reloaded)));
        // An earlier summary is as dense as the new one, so it doesn't shrink.
        let earlier = total(replaced().filter(|item| item.kind == Kind::Summary));
        let most = earlier + ((total(replaced()) - earlier) as f64 * size.largest_share) as Tokens;
        Self::Guessed(rules.model.summary.min(most.max(size.least_tokens)))
    }

    /// The summary in its wording, and the echo of the command that asked for it.
    pub fn pieces(self, ask: &Ask, rules: &Rules) -> [Rc<Piece>; 2] {
        let (Self::Given(tokens) | Self::Guessed(tokens)) = self;
        let wording = rules.survival.wording;
        let summary = Piece::new(Kind::Summary, "summary", Cause::Restored);
        let command = Piece { text: ask.focus.clone(), ..Piece::new(Kind::Command, "commands", Cause::Conversation) };
        [summary.plus(tokens + rules.wording(wording.summary)), command.plus(rules.wording(wording.command))]
            .map(Rc::new)
    }

    /// The likely bounds of a window of `tokens` that holds this summary. All else may be off by the share `doubt`.
    pub fn range(self, tokens: Tokens, doubt: f64, rules: &Rules) -> (Tokens, Tokens) {
        let guess = match self {
            Self::Given(_) => 0.0,
            Self::Guessed(tokens) => tokens as f64,
        };
        let (rest, size) = (tokens as f64 - guess, rules.survival.summary);
        let (low, high) = (rest * (1.0 - doubt) + guess * size.low, rest * (1.0 + doubt) + guess * size.high);
        (low as Tokens, high.ceil() as Tokens)
    }
}
