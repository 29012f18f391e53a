//! A session prompt by prompt: its growth, its checkpoints, and what its compactions did.

use std::ops::Range;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashSet;

use crate::briefing::Held;
use crate::compact::unlogged;
use crate::files::Reader;
use crate::piece::{Cause, Piece};
use crate::session::Session;
use crate::spec::{ESTIMATES, Kind};
use crate::tokens::Tokens;
use crate::transcript::{AccessKind, Compaction, Event, Prompt, ToolAction, ToolCall, hook, shell};
use crate::window::misses::{self, CacheMiss};
use crate::window::turns::{Turn, live_prompts, turns};
use crate::window::{Item, Request, grouped, total};

#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub entries: Vec<PromptGrowth>,
    pub compactions: Vec<PastCompaction>,
    pub misses: Vec<CacheMiss>,
    /// What no rewind undoes, each with the number of its prompt, and in their order.
    side_effects: Vec<(usize, SideEffect)>,
    /// When the checkpoints go, with the session, unless it is used again.
    pub expires_at: Option<Timestamp>,
}

/// One prompt with all its work.
#[derive(Clone, Debug)]
pub(crate) struct PromptGrowth {
    pub prompt: Prompt,
    /// Of its whole turn, not counting what a compaction in mid-turn took away.
    pub growth: Growth,
    /// Of each request, with its response and the results of its calls.
    pub steps: Vec<Growth>,
    pub is_checkpoint: bool,
}

/// What a stretch of a session added to the window.
#[derive(Clone, Debug, Default)]
pub(crate) struct Growth {
    /// When its request was answered, if it is one step.
    pub at: Option<Timestamp>,
    pub added: Tokens,
    /// The window at its end.
    pub tokens: Tokens,
    /// The owner that added the most, and how much. It has no text, so that no earlier window stays
    /// in memory.
    pub cause: Option<(Piece, Tokens)>,
}

#[derive(Clone, Debug)]
pub(crate) struct PastCompaction {
    pub compaction: Compaction,
    /// The last prompt before it.
    pub after_prompt: usize,
    pub tokens_before: Option<Tokens>,
    pub tokens_after: Tokens,
    pub summary_tokens: Tokens,
    /// The files, skills and plan that came back, without their text. None if this client didn't
    /// log them.
    pub restored: Option<Vec<Piece>>,
    /// The prompts that its window doesn't hold word for word, less those that an earlier one had
    /// dropped.
    pub dropped: Vec<Prompt>,
}

/// A change that a rewind does not undo. It restores only what the edit tools wrote, and no link.
#[derive(Clone, Debug)]
pub(crate) enum SideEffect {
    /// A shell command that may have changed something.
    Command(String),
    Subagent(String),
    /// The client noticed that another program had changed this file.
    Outside(PathBuf),
    /// An edit to a symbolic or hard link.
    Link(PathBuf),
}

pub(crate) fn run(session: &Session) -> Timeline {
    let mut timeline = Timeline::default();
    let (prompts, workspace) = (session.prompts(), session.workspace());
    for prompt in prompts.iter().filter(|prompt| prompt.opens_turn()) {
        timeline.entries.push(PromptGrowth {
            prompt: prompt.clone(),
            growth: Growth::default(),
            steps: Vec::new(),
            is_checkpoint: false,
        });
    }
    let Some(transcript) = session.transcript() else {
        return timeline;
    };
    // Each window is built in turn, so that only one earlier window is ever in memory.
    for (window, _) in session.past_windows() {
        timeline.add_window(&session.at_end_of(&window), prompts);
    }
    timeline.add_window(session, prompts);
    for call in session.calls() {
        if let Some(effect) = SideEffect::of_call(call, &workspace.reader) {
            timeline.side_effects.push((call.prompt, effect));
        }
    }
    timeline.side_effects.sort_by_key(|(prompt, _)| *prompt);

    // A session keeps its last checkpoints, for as long as it is kept itself.
    let lifetime = SignedDuration::from_hours(workspace.kept_days().clamp(0, i32::MAX.into()) * 24);
    let last_active = transcript.metadata.last_active;
    timeline.expires_at = last_active.and_then(|then| then.checked_add(lifetime).ok());
    let is_kept = timeline
        .expires_at
        .is_none_or(|at| workspace.machine.now < at);
    let max = workspace.spec.planning().checkpoints.max;
    for entry in timeline.entries.iter_mut().rev().take(max) {
        entry.is_checkpoint = is_kept;
    }
    timeline
}

/// Every measured request of a session, and each compaction with the number of requests before it.
/// This builds no earlier window, and so is much quicker than [`run`].
pub(crate) fn requests(session: &Session) -> (Vec<Request>, Vec<(usize, Compaction)>) {
    let (mut requests, mut compactions) = (Vec::new(), Vec::new());
    for (window, compaction) in session.past_windows() {
        let replayed = window.replay(session.spec());
        requests.extend(replayed.events.iter().filter_map(Request::answered_by));
        compactions.push((requests.len(), compaction));
    }
    requests.extend(&session.window().requests);
    (requests, compactions)
}

impl Timeline {
    fn add_window(&mut self, session: &Session, prompts: &[Prompt]) {
        let (replayed, window) = (session.replayed(), session.window());
        let turns = turns(replayed, window);
        let misses = misses::find(replayed, session.spec(), session.prices());
        self.misses.extend(misses.into_iter().flatten());
        if let Some(compaction) = &replayed.compaction {
            // Where the client logged no size, the window before it has one.
            let sizes = self.entries.iter().map(|entry| entry.growth.tokens);
            let last_size = sizes.rev().find(|tokens| *tokens > 0);
            let summaries = window.items.iter().filter(|it| it.kind == Kind::Summary);
            let is_logged = !unlogged::hides_what_it_restored(compaction);
            self.compactions.push(PastCompaction {
                compaction: compaction.clone(),
                after_prompt: live_prompts(replayed).start() - 1,
                tokens_before: compaction.tokens_before.or(last_size),
                tokens_after: turns.first().map_or(window.tokens(), |turn| turn.before),
                summary_tokens: total(summaries),
                restored: is_logged.then(|| window.items.iter().filter_map(restored).collect()),
                dropped: self.dropped(session, compaction, prompts),
            });
        }
        // In this order, the items of a turn or a step are found by bisection.
        let mut items: Vec<_> = window.items.iter().collect();
        items.sort_by_key(|item| item.event);
        for turn in &turns {
            let entries = &mut self.entries;
            if let Ok(index) = entries.binary_search_by_key(&turn.prompt, |it| it.prompt.number) {
                entries[index].add_turn(turn, &replayed.events, &items);
            }
        }
        let changes = replayed.own_events().filter_map(SideEffect::of_event);
        self.side_effects.extend(changes);
    }

    /// The prompts that are gone from `session`'s window, and that no earlier compaction dropped.
    fn dropped(&self, session: &Session, by: &Compaction, prompts: &[Prompt]) -> Vec<Prompt> {
        let items = &session.window().items;
        let held = Held::new(items, &session.replayed().events);
        // A summary or a briefing can quote a prompt whole.
        let may_quote = |item: &&Item| item.kind == Kind::Summary || hook::is_briefing(item);
        let quoting: Vec<_> = items.iter().filter(may_quote).collect();
        let known = self.compactions.iter().flat_map(|past| &past.dropped);
        let known: FxHashSet<_> = known.map(|prompt| prompt.position).collect();
        let before = prompts.iter().take_while(|it| it.position < by.position);
        let dropped = before.filter(|prompt| {
            prompt.is_by_user()
                && !known.contains(&prompt.position)
                && !held.has_prompt(prompt)
                && !quoting.iter().any(|it| it.text().contains(&prompt.words))
        });
        dropped.cloned().collect()
    }

    /// The prompt that added the most.
    pub(crate) fn largest(&self) -> Option<&PromptGrowth> {
        self.entries.iter().max_by_key(|entry| entry.growth.added)
    }

    /// The turn that added the most, if it was too long for one row to say how.
    pub(crate) fn long_turn(&self) -> Option<&PromptGrowth> {
        self.largest()
            .filter(|entry| entry.steps.len() >= ESTIMATES.long_turn.requests)
    }

    /// What a rewind to this prompt would leave as it is.
    pub(crate) fn left_by_rewind(&self, prompt: usize) -> &[(usize, SideEffect)] {
        let first = self.side_effects.partition_point(|(own, _)| *own < prompt);
        &self.side_effects[first..]
    }
}

impl PromptGrowth {
    /// A compaction in mid-turn gives a prompt a turn in each window. `items` are in the order of
    /// their events.
    fn add_turn(&mut self, turn: &Turn, events: &[Event], items: &[&Item]) {
        let growth = &mut self.growth;
        growth.added += turn.growth();
        growth.tokens = turn.after;
        let largest = largest_owner(items, turn.events.clone());
        let causes = growth.cause.take().into_iter().chain(largest);
        growth.cause = causes.max_by_key(|(_, tokens)| *tokens);

        // Each step runs from one measured request to the next, and the last to the turn's end.
        let places = turn.events.clone();
        let requests = places.filter_map(|place| Some((place, events[place].usage()?.request())));
        let bounds: Vec<_> = requests.chain([(turn.events.end, turn.after)]).collect();
        for &[(start, before), (end, after)] in bounds.array_windows() {
            self.steps.push(Growth {
                at: events[start].at,
                added: after - before,
                tokens: after,
                cause: largest_owner(items, start..end),
            });
        }
    }
}

fn largest_owner(items: &[&Item], events: Range<usize>) -> Option<(Piece, Tokens)> {
    let place = |event| items.partition_point(|item| item.event < Some(event));
    let added = &items[place(events.start)..place(events.end)];
    let owners = grouped(added.iter().copied(), |it| (it.category(), it.owner()));
    let largest = owners.first()?;
    Some((largest.items[0].outline(), largest.tokens))
}

fn restored(item: &Item) -> Option<Piece> {
    let is_content =
        matches!(item.kind, Kind::File | Kind::Skill | Kind::Plan) || item.kind.is_on_demand();
    (is_content && item.cause == Cause::Restored).then(|| item.outline())
}

impl SideEffect {
    fn of_call(call: &ToolCall, reader: &Reader) -> Option<Self> {
        match &call.action {
            ToolAction::Shell { command, .. } | ToolAction::UserShell { command } => {
                (!shell::only_reads(command)).then(|| Self::Command(command.clone()))
            }
            ToolAction::Delegate { description, .. } => Some(Self::Subagent(description.clone())),
            ToolAction::Edit(path) if reader.is_link(path) => Some(Self::Link(path.clone())),
            _ => None,
        }
    }

    fn of_event(event: &Event) -> Option<(usize, Self)> {
        let change = event.access().filter(|it| it.kind == AccessKind::Changed)?;
        Some((event.prompt, Self::Outside(change.path.clone())))
    }
}
