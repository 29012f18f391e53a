//! A session prompt by prompt: its growth, its checkpoints, and what its compactions did.

mod past;
mod side_effects;
mod steps;

use jiff::{SignedDuration, Timestamp};

pub(crate) use self::past::PastCompaction;
pub(crate) use self::side_effects::{SideEffect, SideEffectKind};
use self::steps::Additions;
pub(crate) use self::steps::{LargestOwner, StepGrowth};
use crate::session::Session;
use crate::spec::ESTIMATES;
use crate::spec::planning::Checkpoints;
use crate::tokens::Tokens;
use crate::transcript::Prompt;
use crate::window::misses::{self, CacheMiss};
use crate::window::turns::turns;
use crate::workspace::Workspace;

#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    pub entries: Vec<PromptGrowth>,
    pub compactions: Vec<PastCompaction>,
    pub misses: Vec<CacheMiss>,
    /// What no rewind undoes, in the order of its prompts.
    pub side_effects: Vec<SideEffect>,
    /// When the checkpoints go, with the session, unless it is used again.
    pub expires_at: Option<Timestamp>,
}

/// One prompt with all its work.
#[derive(Clone, Debug)]
pub(crate) struct PromptGrowth {
    pub prompt: Prompt,
    /// What it added, not counting what a compaction in mid-turn took away.
    pub growth: Tokens,
    /// The window at its end.
    pub tokens: Tokens,
    pub cause: Option<LargestOwner>,
    pub steps: Vec<StepGrowth>,
    pub is_checkpoint: bool,
}

/// Builds each window of the session in turn, so that only one earlier window is ever in memory.
pub(crate) fn run(session: &Session) -> Timeline {
    let prompts = session.prompts();
    let mut timeline = Timeline::new(prompts);
    let Some(transcript) = session.transcript() else {
        return timeline;
    };
    for (window, _) in session.past_windows() {
        let then = session.at_end_of(&window);
        timeline.add_window(&then, prompts);
    }
    timeline.add_window(session, prompts);

    let Workspace {
        reader,
        machine,
        spec,
        ..
    } = session.workspace();
    timeline.side_effects.extend(
        session
            .calls()
            .iter()
            .filter_map(|call| SideEffect::of_call(call, reader)),
    );
    timeline.side_effects.sort_by_key(|effect| effect.prompt);
    let mut kept = spec.planning().checkpoints;
    kept.days = session.workspace().kept_days();
    timeline.mark_checkpoints(kept, transcript.metadata.last_active, machine.now);
    timeline
}

impl Timeline {
    /// A timeline of these prompts, to which each window is then added in order.
    fn new(prompts: &[Prompt]) -> Self {
        let entry = |prompt: &Prompt| PromptGrowth {
            prompt: prompt.clone(),
            growth: 0,
            tokens: 0,
            cause: None,
            steps: Vec::new(),
            is_checkpoint: false,
        };
        let entries = prompts
            .iter()
            .filter(|prompt| prompt.opens_turn())
            .map(entry)
            .collect();
        Self {
            entries,
            compactions: Vec::new(),
            misses: Vec::new(),
            side_effects: Vec::new(),
            expires_at: None,
        }
    }

    fn add_window(&mut self, session: &Session, prompts: &[Prompt]) {
        let replayed = session.replayed();
        let window = session.window();
        self.misses.extend(
            misses::find(replayed, session.spec(), session.prices())
                .into_iter()
                .flatten(),
        );
        let last_before = self
            .entries
            .iter()
            .rfind(|entry| entry.tokens > 0)
            .map(|entry| entry.tokens);
        self.compactions.extend(PastCompaction::new(
            replayed,
            window,
            prompts,
            last_before,
            &self.compactions,
        ));
        let additions = Additions::new(window);
        for turn in turns(replayed, window) {
            let Ok(index) = self
                .entries
                .binary_search_by_key(&turn.prompt, |entry| entry.prompt.number)
            else {
                continue;
            };
            let entry = &mut self.entries[index];
            entry.growth += turn.growth();
            entry.tokens = turn.after;
            entry.steps.extend(additions.steps(&turn, &replayed.events));
            let largest = additions.largest_owner(turn.events);
            entry.cause = entry
                .cause
                .take()
                .into_iter()
                .chain(largest)
                .max_by_key(|cause| cause.tokens);
        }
        self.side_effects
            .extend(replayed.own_events().filter_map(SideEffect::of_event));
    }

    /// A session keeps its last checkpoints, for as long as it is kept itself.
    fn mark_checkpoints(
        &mut self,
        kept: Checkpoints,
        last_active: Option<Timestamp>,
        now: Timestamp,
    ) {
        let lifetime = SignedDuration::from_hours(kept.days.clamp(0, i32::MAX.into()) * 24);
        self.expires_at = last_active.and_then(|then| then.checked_add(lifetime).ok());
        let is_kept = self.expires_at.is_none_or(|expiry| now < expiry);
        self.entries
            .iter_mut()
            .rev()
            .take(kept.max)
            .for_each(|entry| entry.is_checkpoint = is_kept);
    }

    /// The prompt that added the most.
    pub(crate) fn largest(&self) -> Option<&PromptGrowth> {
        self.entries.iter().max_by_key(|entry| entry.growth)
    }

    /// The turn that added the most, if it was too long for one row to say how.
    pub(crate) fn long_turn(&self) -> Option<&PromptGrowth> {
        self.largest()
            .filter(|entry| entry.steps.len() >= ESTIMATES.long_turn.requests)
    }

    /// What a rewind to this prompt would leave as it is.
    pub(crate) fn left_by_rewind(&self, prompt: usize) -> &[SideEffect] {
        &self.side_effects[self
            .side_effects
            .partition_point(|effect| effect.prompt < prompt)..]
    }
}
