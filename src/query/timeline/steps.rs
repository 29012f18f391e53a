//! What added the most to a window: in a turn, and in each of its steps.

use std::ops::Range;

use jiff::Timestamp;

use crate::piece::Piece;
use crate::tokens::Tokens;
use crate::transcript::Event;
use crate::window::turns::Turn;
use crate::window::{Item, Window, grouped};

/// One request of a turn, with its response and the results of its calls.
#[derive(Clone, Debug)]
pub(crate) struct StepGrowth {
    pub at: Option<Timestamp>,
    pub growth: Tokens,
    /// The window at its end.
    pub tokens: Tokens,
    pub cause: Option<LargestOwner>,
}

/// The owner that added the most.
#[derive(Clone, Debug)]
pub(crate) struct LargestOwner {
    /// It has no text, so that no earlier window stays in memory.
    pub piece: Piece,
    pub tokens: Tokens,
}

/// A window's items in the order of the events that added them.
pub(super) struct Additions<'w>(Vec<&'w Item>);

impl<'w> Additions<'w> {
    pub(super) fn new(window: &'w Window) -> Self {
        let mut items: Vec<_> = window.items.iter().collect();
        items.sort_by_key(|item| item.event);
        Self(items)
    }

    pub(super) fn largest_owner(&self, events: Range<usize>) -> Option<LargestOwner> {
        let place = |event| self.0.partition_point(|item| item.event < Some(event));
        let added = self.0[place(events.start)..place(events.end)]
            .iter()
            .copied();
        let owners = grouped(added, |item| (item.category(), item.owner()));
        owners.first().map(|owner| LargestOwner {
            piece: owner.items[0].outline(),
            tokens: owner.tokens,
        })
    }

    /// Each step runs from one measured request to the next, and the last to the end of the turn.
    pub(super) fn steps(&self, turn: &Turn, events: &[Event]) -> Vec<StepGrowth> {
        let requests = turn
            .events
            .clone()
            .filter_map(|place| Some((place, events[place].usage()?.request())));
        let bounds: Vec<_> = requests.chain([(turn.events.end, turn.after)]).collect();
        let steps = bounds
            .array_windows()
            .map(|&[(start, before), (end, after)]| StepGrowth {
                at: events[start].at,
                growth: after - before,
                tokens: after,
                cause: self.largest_owner(start..end),
            });
        steps.collect()
    }
}
