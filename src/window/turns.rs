//! A window as a series of turns: how large it was before and after each prompt.

use std::ops::{Range, RangeInclusive};

use super::Window;
use crate::tokens::Tokens;
use crate::transcript::{Event, Usage, WindowEvents};

/// One prompt with all its work, as far as one window holds it.
#[derive(Clone, Debug)]
pub(crate) struct Turn {
    pub prompt: usize,
    pub events: Range<usize>,
    pub before: Tokens,
    pub after: Tokens,
}

impl Turn {
    pub(crate) fn growth(&self) -> Tokens {
        self.after - self.before
    }
}

/// The turns of a window, in order. What it opened with, such as a summary, belongs to none.
pub(crate) fn turns(replayed: &WindowEvents, window: &Window) -> Vec<Turn> {
    let events = &replayed.events;
    let sizes = sizes(&replayed.events, window);
    let live = live_prompts(replayed);
    let is_work = |event: &Event| live.contains(&event.prompt) || event.response().is_some();
    let first = events
        .iter()
        .position(|event| !event.kept && is_work(event))
        .unwrap_or(events.len());
    let mut turns = Vec::new();
    let mut start = first;
    for same in events[first..].chunk_by(|one, next| one.prompt == next.prompt) {
        let end = start + same.len();
        turns.push(Turn {
            prompt: same[0].prompt,
            events: start..end,
            before: sizes[start],
            after: sizes[end],
        });
        start = end;
    }
    turns
}

/// The numbers of the prompts that were typed in this window.
pub(crate) fn live_prompts(replayed: &WindowEvents) -> RangeInclusive<usize> {
    replayed.prompts_before + 1
        ..=replayed
            .events
            .iter()
            .map(|event| event.prompt)
            .max()
            .unwrap_or_default()
}

/// The window's size before each event, and at its end. Each is counted back from the next measured
/// request.
fn sizes(events: &[Event], window: &Window) -> Vec<Tokens> {
    let mut added = vec![0; events.len()];
    for (event, tokens) in window
        .items
        .iter()
        .filter_map(|item| Some((item.event?, item.tokens)))
    {
        added[event] += tokens;
    }
    let mut sizes = vec![window.tokens(); events.len() + 1];
    for (index, event) in events.iter().enumerate().rev() {
        sizes[index] = event
            .usage()
            .map_or(sizes[index + 1] - added[index], Usage::request)
            .max(0);
    }
    sizes
}
