//! A window as a series of turns: how large it was before and after each prompt.

use std::ops::{Range, RangeInclusive};

use crate::compact::Span;
use crate::rules::planning::Planning;
use crate::session::{Event, Step, Stretch};
use crate::tokens::Tokens;
use crate::window::Window;

/// One prompt with all its work, as far as one window holds it.
#[derive(Clone, Debug)]
pub struct Turn {
    pub prompt: usize,
    pub events: Range<usize>,
    pub before: Tokens,
    pub after: Tokens,
}

impl Turn {
    pub fn growth(&self) -> Tokens {
        self.after - self.before
    }
}

/// A prompt that a partial summary can't start or end at.
#[derive(Debug, thiserror::Error)]
pub enum BadSpan {
    #[error("the window holds no prompt to summarize from or up to")]
    NoPrompts,
    #[error("prompt {asked} is not in the window, which holds {first} to {last}; `ctxplan timeline` lists them")]
    NotInWindow { asked: usize, first: usize, last: usize },
    #[error("there is nothing to summarize before prompt {0}, which opens the session")]
    NothingBefore(usize),
}

/// The turns of a window, in order. What it opened with, such as a summary, belongs to none.
pub fn turns(stretch: &Stretch, window: &Window) -> Vec<Turn> {
    let (events, sizes, live) = (&stretch.events, sizes(&stretch.events, window), live_prompts(stretch));
    let is_work = |event: &Event| live.contains(&event.prompt) || matches!(event.step, Step::Response(_));
    let first = events.iter().position(|event| !event.kept && is_work(event)).unwrap_or(events.len());
    let mut start = first;
    let turn = |same: &[Event]| {
        let events = start..start + same.len();
        start = events.end;
        Turn { prompt: same[0].prompt, before: sizes[events.start], after: sizes[events.end], events }
    };
    events[first..].chunk_by(|one, next| one.prompt == next.prompt).map(turn).collect()
}

/// The numbers of the prompts that were typed in this window.
pub fn live_prompts(stretch: &Stretch) -> RangeInclusive<usize> {
    let inherited = stretch.events.first().filter(|_| stretch.compaction.is_some()).map_or(0, |first| first.prompt);
    inherited + 1..=stretch.events.iter().map(|event| event.prompt).max().unwrap_or_default()
}

/// Whether the rewind menu would offer this span.
pub fn check(span: Span, stretch: &Stretch) -> Result<(), BadSpan> {
    let (Span::From(asked) | Span::UpTo(asked)) = span else { return Ok(()) };
    let live = live_prompts(stretch);
    if live.is_empty() {
        Err(BadSpan::NoPrompts)
    } else if !live.contains(&asked) {
        Err(BadSpan::NotInWindow { asked, first: *live.start(), last: *live.end() })
    } else if span == Span::UpTo(1) && stretch.compaction.is_none() {
        Err(BadSpan::NothingBefore(asked))
    } else {
        Ok(())
    }
}

/// The window's size before each event, and at its end. Each is counted back from the next measured request.
fn sizes(events: &[Event], window: &Window) -> Vec<Tokens> {
    let mut added = vec![0; events.len()];
    for (event, tokens) in window.items.iter().filter_map(|item| Some((item.event?, item.tokens))) {
        added[event] += tokens;
    }
    let mut sizes = vec![window.tokens(); events.len() + 1];
    for (index, event) in events.iter().enumerate().rev() {
        let measured = if let Step::Response(response) = &event.step { response.usage } else { None };
        sizes[index] = measured.map_or(sizes[index + 1] - added[index], |usage| usage.input).max(0);
    }
    sizes
}

/// The partial summary that keeps the most prompts and still frees half of what the turns added, or else frees the
/// most. Between equals it keeps the later prompts, on which the work in hand rests.
pub fn best_part(stretch: &Stretch, window: &Window) -> Option<Span> {
    let turns = turns(stretch, window);
    let (start, end) = (turns.first()?.before, window.tokens());
    let oldest = turns.len().saturating_sub(Planning::latest().checkpoints.most).max(1);
    let parts = turns.iter().enumerate().skip(oldest).flat_map(|(earlier, turn)| {
        let up_to = (Span::UpTo(turn.prompt), turn.before - start, turns.len() - earlier);
        [(Span::From(turn.prompt), end - turn.before, earlier), up_to]
    });
    let best =
        parts.max_by_key(|&(span, freed, kept)| (freed.min((end - start) / 2), kept, matches!(span, Span::UpTo(_))));
    best.map(|(span, ..)| span)
}

/// The prompts that would fill `room` at the window's pace so far.
pub fn prompts_to_fill(room: Tokens, window: &Window) -> Option<usize> {
    window.growth_per_prompt().map(|growth| ((room.max(0) + growth / 2) / growth) as usize)
}
