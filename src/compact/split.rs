//! Which part of a window the summary replaces.

use std::ops::Range;

use crate::piece::Cause;
use crate::rules::Survival;
use crate::session::{Event, Step};

/// What the user asks to have summarized.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Span {
    /// `/compact`
    #[default]
    All,
    /// This prompt and all after it.
    From(usize),
    /// All before this prompt.
    UpTo(usize),
}

impl Span {
    /// The events that the summary replaces. The others are kept as they are.
    pub fn summarized(self, events: &[Event], rules: &Survival) -> Range<usize> {
        let start_of = |prompt| events.iter().position(|event| event.prompt >= prompt).unwrap_or(events.len());
        match self {
            Self::All => 0..kept_from(events).filter(|_| rules.keeps_last_response).unwrap_or(events.len()),
            Self::From(prompt) => start_of(prompt)..events.len(),
            Self::UpTo(prompt) => 0..start_of(prompt),
        }
    }
}

/// The kept part starts at the last response, unless that is the only one. With no response since the last
/// compaction, it starts after the one that was kept then.
fn kept_from(events: &[Event]) -> Option<usize> {
    let mut responses = (0..events.len()).rev().filter(|&index| matches!(events[index].step, Step::Response(_)));
    let last = responses.next()?;
    if events[last].kept {
        let is_reply = |event: &Event| event.piece().is_some_and(|piece| piece.cause == Cause::Model);
        return events.iter().rposition(is_reply).map(|reply| reply + 1);
    }
    responses.next().map(|_| last)
}
