//! Estimates all the pieces of a window, on every core.

use std::rc::Rc;

use rayon::prelude::*;

use super::Item;
use crate::piece::{Cause, Piece};
use crate::spec::{ESTIMATES, Kind};
use crate::tokens::{self, Family, Tokens};
use crate::transcript::Event;

/// Fewer events than this are not worth another thread.
const MIN_SHARED_EVENTS: usize = 16;

/// How much of a window's text is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Counting {
    /// All whose estimate has a say in any size.
    #[default]
    Whole,
    /// Only samples of the long results and replies that follow a measured request. The next
    /// measurement sets their size, and a sample only their shares in it. That is enough for sums
    /// over many windows.
    Sampled,
}

impl Counting {
    /// The share by which estimates may differ from a measurement, and still be what it measured.
    pub(super) fn error_share(self) -> f64 {
        match self {
            Self::Whole => ESTIMATES.ledger.error_share,
            Self::Sampled => ESTIMATES.ledger.sampled_error_share,
        }
    }

    /// The estimate of a piece that a compaction would bring.
    pub(crate) fn item(self, piece: Rc<Piece>, family: Family) -> Item {
        let is_sampled = self == Self::Sampled && is_work(&piece);
        let tokens = self.estimate(&piece, is_sampled, family);
        Item::with_estimate(piece, tokens)
    }

    fn estimate(self, piece: &Piece, is_sampled: bool, family: Family) -> Tokens {
        if is_sampled {
            tokens::count_sampled(piece.text(), family) + piece.overhead
        } else if self == Self::Sampled && !is_work(piece) {
            // Listings and the like are much the same in all of a user's sessions.
            tokens::count_recurring(piece.text(), family) + piece.overhead
        } else {
            piece.estimate(family)
        }
    }

    /// The estimate of each event's piece, or 0. `family_at` gives the tokenizer at an event.
    pub(super) fn estimates(
        self,
        events: &[Event],
        family_at: impl Fn(usize) -> Family + Sync,
    ) -> Vec<Tokens> {
        let pieces = events.iter().zip(self.sampled(events));
        let pieces: Vec<_> = pieces
            .map(|(event, is_sampled)| Some((&**event.piece()?, is_sampled)))
            .collect();
        let estimate = |(index, piece): (usize, Option<(&Piece, bool)>)| match piece {
            Some((piece, is_sampled)) => self.estimate(piece, is_sampled, family_at(index)),
            None => 0,
        };
        pieces
            .into_par_iter()
            .enumerate()
            .with_min_len(MIN_SHARED_EVENTS)
            .map(estimate)
            .collect()
    }

    /// For each event, whether a sample of its piece will do.
    fn sampled(self, events: &[Event]) -> Vec<bool> {
        let is_measured = |event: &Event| event.usage().is_some();
        let mut sampled = vec![false; events.len()];
        let mut start = 0;
        for step in events.chunk_by(|_, next| !is_measured(next)) {
            let next = start + step.len();
            if self == Self::Sampled && is_measured(&step[0]) {
                for (sampled, event) in sampled[start..].iter_mut().zip(step) {
                    *sampled = event.piece().is_some_and(|piece| is_work(piece));
                }
            } else if let Some(block) = block_sized_by_output(step) {
                sampled[start + block] = true;
            }
            start = next;
        }
        sampled
    }
}

/// The block of a response that gets all of the measured output that the others leave, whatever its
/// own estimate: its thinking, or else its only block. `step` starts with the response.
fn block_sized_by_output(step: &[Event]) -> Option<usize> {
    step[0]
        .response()
        .filter(|response| response.finished && response.usage.is_some())?;
    let blocks = step
        .iter()
        .enumerate()
        .filter_map(|(place, event)| Some((place, event.piece()?)));
    let (thinking, visible): (Vec<_>, Vec<_>) = blocks
        .filter(|(_, piece)| piece.cause == Cause::Model)
        .partition(|(_, piece)| piece.kind == Kind::Thinking);
    match (thinking.as_slice(), visible.as_slice()) {
        ([(place, _)], _) | ([], [(place, _)]) => Some(*place),
        _ => None,
    }
}

/// Whether the model wrote it, or a tool answered with it.
fn is_work(piece: &Piece) -> bool {
    piece.cause == Cause::Model || matches!(piece.kind, Kind::ToolResult | Kind::File | Kind::Edit)
}
