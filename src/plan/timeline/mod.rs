//! A session prompt by prompt: its growth, its checkpoints, and what its compactions did.

mod past;
mod traces;

use jiff::{SignedDuration, Timestamp};
pub use past::Past;
pub use traces::{Trace, Way, traces_of};

use super::turns::turns;
use crate::piece::Piece;
use crate::rules::planning::Checkpoints;
use crate::session::{Prompt, Step, Stretch};
use crate::tokens::Tokens;
use crate::window::{Window, grouped};

#[derive(Clone, Debug)]
pub struct Timeline {
    pub entries: Vec<Entry>,
    pub compactions: Vec<Past>,
    /// What no rewind undoes, in the order of its prompts.
    pub traces: Vec<Trace>,
    /// When the checkpoints go, with the session, unless it is used again.
    pub expires_at: Option<Timestamp>,
}

/// One prompt with all its work.
#[derive(Clone, Debug)]
pub struct Entry {
    pub prompt: Prompt,
    /// What it added, not counting what a compaction in mid-turn took away.
    pub growth: Tokens,
    /// The window at its end.
    pub tokens: Tokens,
    pub cause: Option<Cause>,
    pub is_checkpoint: bool,
}

/// The owner that added the most in a turn.
#[derive(Clone, Debug)]
pub struct Cause {
    /// It has no text, so that no earlier window stays in memory.
    pub piece: Piece,
    pub tokens: Tokens,
}

impl Timeline {
    /// A timeline of these prompts, to which each window is then added in order.
    pub fn new(prompts: &[Prompt]) -> Self {
        let entry =
            |prompt: &Prompt| Entry { prompt: prompt.clone(), growth: 0, tokens: 0, cause: None, is_checkpoint: false };
        let entries = prompts.iter().filter(|prompt| prompt.opens_turn()).map(entry).collect();
        Self { entries, compactions: Vec::new(), traces: Vec::new(), expires_at: None }
    }

    pub fn add_window(&mut self, stretch: &Stretch, window: &Window, prompts: &[Prompt]) {
        let last_before = self.entries.iter().rfind(|entry| entry.tokens > 0).map(|entry| entry.tokens);
        self.compactions.extend(Past::of(stretch, window, prompts, last_before, &self.compactions));
        let mut items: Vec<_> = window.items.iter().collect();
        items.sort_by_key(|item| item.event);
        let place = |event| items.partition_point(|item| item.event < Some(event));
        for turn in turns(stretch, window) {
            let Ok(index) = self.entries.binary_search_by_key(&turn.prompt, |entry| entry.prompt.number) else {
                continue;
            };
            let entry = &mut self.entries[index];
            (entry.growth, entry.tokens) = (entry.growth + turn.growth(), turn.after);
            let added = items[place(turn.events.start)..place(turn.events.end)].iter().copied();
            let owners = grouped(added, |item| (item.category(), item.owner()));
            let largest = owners.first().map(|owner| {
                let like = owner.items[0];
                let piece = Piece::new(like.kind, &like.name, like.cause.clone()).at(like.path.clone());
                Cause { piece, tokens: owner.tokens }
            });
            entry.cause = entry.cause.take().into_iter().chain(largest).max_by_key(|cause| cause.tokens);
        }
        for event in stretch.events.iter().filter(|event| !event.kept) {
            if let Step::Touched(touch) = &event.step
                && touch.way == crate::session::Way::Changed
            {
                self.add_traces([Trace { prompt: event.prompt, way: Way::Outside(touch.path.clone()) }]);
            }
        }
    }

    pub fn add_traces(&mut self, traces: impl IntoIterator<Item = Trace>) {
        self.traces.extend(traces);
        self.traces.sort_by_key(|trace| trace.prompt);
    }

    /// A session keeps its last checkpoints, for as long as it is kept itself.
    pub fn mark_checkpoints(&mut self, kept: Checkpoints, last_active: Option<Timestamp>, now: Timestamp) {
        let lifetime = SignedDuration::from_hours(kept.days.clamp(0, i32::MAX.into()) * 24);
        self.expires_at = last_active.and_then(|then| then.checked_add(lifetime).ok());
        let is_kept = self.expires_at.is_none_or(|expiry| now < expiry);
        self.entries.iter_mut().rev().take(kept.most).for_each(|entry| entry.is_checkpoint = is_kept);
    }

    /// The prompt that added the most.
    pub fn largest(&self) -> Option<&Entry> {
        self.entries.iter().max_by_key(|entry| entry.growth)
    }

    /// What a rewind to this prompt would leave as it is.
    pub fn left_by_rewind(&self, prompt: usize) -> &[Trace] {
        &self.traces[self.traces.partition_point(|trace| trace.prompt < prompt)..]
    }
}
