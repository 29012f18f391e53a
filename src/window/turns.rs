//! A window as a series of turns: how large it was before and after each prompt, and how long its
//! room will last at that pace.

use std::ops::{Range, RangeInclusive};

use jiff::SignedDuration;

use super::{Request, Window};
use crate::spec::ESTIMATES;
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

/// Some room, counted in the steps of a long turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StepsLeft {
    pub requests: usize,
    /// None where the requests bear no times.
    pub minutes: Option<i64>,
}

impl Window {
    /// The prompts that would fill `room`, once there are some to judge by.
    pub(crate) fn prompts_to_fill(&self, room: Tokens) -> Option<usize> {
        let first = self.requests.first()?;
        let last = self.requests.last()?;
        let prompts = (last.prompt + 1)
            .checked_sub(first.prompt)
            .filter(|prompts| *prompts > 1)?;
        times_to_fill(room, (self.tokens() - first.tokens) / prompts as Tokens)
    }

    /// The requests that would fill `room`, if the last turn is a long one, or one as long as an
    /// earlier turn would fill it. A count of prompts says nothing then.
    pub(crate) fn steps_to_fill(&self, room: Tokens) -> Option<StepsLeft> {
        let growth_of = |turn: &[Request]| turn[turn.len() - 1].tokens - turn[0].tokens;
        let latest_first = self
            .requests
            .chunk_by(|one, next| one.prompt == next.prompt)
            .rev();
        let (_, turn) = latest_first.enumerate().find(|(age, turn)| {
            turn.len() >= ESTIMATES.long_turn.requests && (*age == 0 || growth_of(turn) > room)
        })?;
        let growth = growth_of(turn);
        let requests = times_to_fill(room, growth / (turn.len() - 1) as Tokens)?;

        let max_pause = SignedDuration::from_mins(ESTIMATES.long_turn.max_pause_minutes);
        let pauses = turn
            .array_windows()
            .filter_map(|[one, next]| Some(next.at?.duration_since(one.at?)));
        let seconds: Vec<_> = pauses
            .filter(|pause| *pause <= max_pause)
            .map(|pause| pause.as_secs().max(0))
            .collect();
        let minutes =
            (seconds.iter().sum::<i64>() * requests as i64).checked_div(seconds.len() as i64 * 60);
        Some(StepsLeft { requests, minutes })
    }
}

fn times_to_fill(room: Tokens, growth: Tokens) -> Option<usize> {
    (growth > 0).then(|| ((room.max(0) + growth / 2) / growth) as usize)
}
