//! Estimates all the pieces of a window, on every core.

use rayon::prelude::*;

use crate::piece::{Cause, Piece};
use crate::spec::{ESTIMATES, Kind};
use crate::tokens::{self, Family, Tokens};
use crate::transcript::Event;

/// Fewer events than this are not worth another thread.
const MIN_SHARED_EVENTS: usize = 16;

/// How much of a window's text is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Counting {
    #[default]
    Whole,
    /// Only samples of the long results and replies that lie between two measured requests. The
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

    /// The estimate of each event's piece, or 0. `family_at` gives the tokenizer at an event.
    pub(super) fn estimates(
        self,
        events: &[Event],
        family_at: impl Fn(usize) -> Family + Sync,
    ) -> Vec<Tokens> {
        let is_measured = |event: &Event| event.usage().is_some();
        let first = events.iter().position(is_measured).unwrap_or(0);
        let last = events.iter().rposition(is_measured).unwrap_or(0);
        let pieces: Vec<Option<&Piece>> = events
            .iter()
            .map(|event| event.piece().map(|piece| &**piece))
            .collect();
        let estimate = |(index, piece): (usize, Option<&Piece>)| match piece {
            Some(piece)
                if self == Self::Sampled && (first..last).contains(&index) && is_work(piece) =>
            {
                tokens::count_sampled(piece.text(), family_at(index)) + piece.overhead
            }
            Some(piece) => piece.estimate(family_at(index)),
            None => 0,
        };
        pieces
            .into_par_iter()
            .enumerate()
            .with_min_len(MIN_SHARED_EVENTS)
            .map(estimate)
            .collect()
    }
}

/// Whether the model wrote it, or a tool answered with it.
fn is_work(piece: &Piece) -> bool {
    piece.cause == Cause::Model || matches!(piece.kind, Kind::ToolResult | Kind::File | Kind::Edit)
}
