//! Which part of a window the summary replaces.

use std::ops::Range;

use crate::piece::Cause;
use crate::spec::Survival;
use crate::text::format;
use crate::transcript::{Event, WindowEvents};

/// What the user asks to have summarized.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PromptRange {
    /// `/compact`
    #[default]
    All,
    /// This prompt and all after it.
    From(usize),
    /// All before this prompt.
    UpTo(usize),
}

impl PromptRange {
    /// The events that the summary replaces. The others are kept as they are.
    pub fn summarized(self, replayed: &WindowEvents, survival: &Survival) -> Range<usize> {
        let events = &replayed.events;
        let start_of = |prompt| {
            let found = replayed
                .held_prompts()
                .find(|(number, _)| *number >= prompt);
            found.map_or(events.len(), |(_, place)| place)
        };
        match self {
            Self::All if survival.keeps_last_response => {
                0..kept_from(events).unwrap_or(events.len())
            }
            Self::All => 0..events.len(),
            Self::From(prompt) => start_of(prompt)..events.len(),
            Self::UpTo(prompt) => 0..start_of(prompt),
        }
    }
}

/// The kept part starts at the last response, unless that is the only one. With no response since
/// the last compaction, it starts after the one that was kept then.
fn kept_from(events: &[Event]) -> Option<usize> {
    let mut responses = (0..events.len())
        .rev()
        .filter(|&index| events[index].response().is_some());
    let last = responses.next()?;
    if events[last].kept {
        let is_reply = |event: &Event| {
            event
                .piece()
                .is_some_and(|piece| piece.cause == Cause::Model)
        };
        return events.iter().rposition(is_reply).map(|reply| reply + 1);
    }
    responses.next().map(|_| last)
}

/// The event at which the prompts start that have no response yet.
pub(super) fn unanswered_from(replayed: &WindowEvents) -> Option<usize> {
    let last_response = replayed
        .events
        .iter()
        .rposition(|event| event.response().is_some());
    let mut starts = replayed.held_prompts().map(|(_, place)| place);
    starts.find(|place| Some(*place) > last_response)
}

/// A prompt that a partial summary can't start or end at.
#[derive(Debug, thiserror::Error)]
pub enum BadRange {
    #[error("the window holds no prompt to summarize from or up to")]
    NoPrompts,
    #[error(
        "prompt {asked} is not in the window, which holds {held}; `ctxplan timeline` lists them"
    )]
    NotInWindow { asked: usize, held: String },
    #[error("there is nothing to summarize before prompt {0}, which opens the session")]
    NothingBefore(usize),
}

impl PromptRange {
    /// Whether the rewind menu would offer this range.
    pub fn check(self, replayed: &WindowEvents) -> Result<(), BadRange> {
        let (Self::From(asked) | Self::UpTo(asked)) = self else {
            return Ok(());
        };
        let held: Vec<_> = replayed.held_prompts().map(|(number, _)| number).collect();
        if held.is_empty() {
            Err(BadRange::NoPrompts)
        } else if !held.contains(&asked) {
            Err(BadRange::NotInWindow {
                asked,
                held: format::runs(&held),
            })
        } else if self == Self::UpTo(1) {
            Err(BadRange::NothingBefore(asked))
        } else {
            Ok(())
        }
    }
}
