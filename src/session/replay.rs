//! Turns the records of one window into events, one record in memory at a time.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attachments::AwaitedHook;
use super::index::{Attached, Id, Mark};
use super::record::Record;
use super::tools::Call;
use super::walk::Walk;
use super::{Compaction, Event, Step, Stretch, Touch, Transcript, Way};
use crate::piece::{Cause, Piece};
use crate::rules::{Kind, Rules};

/// The state of a replay. `messages`, `tools` and `attachments` each handle their records through it.
pub struct Replay<'r> {
    pub transcript: &'r Transcript,
    pub rules: &'r Rules,
    pub events: Vec<Event>,
    pub now: Now,
    pub calls: FxHashMap<String, Call>,
    /// The event that opened each response.
    pub responses: FxHashMap<Id, usize>,
    /// The skill whose body may come next.
    pub awaited_skill: Option<String>,
    /// The hooks whose context comes next.
    pub awaited_hooks: Vec<AwaitedHook>,
    /// Whether the records are still those that a compaction wrote.
    pub restoring: bool,
    /// Whether the last response was copied from the session that this one was forked from.
    pub copied: bool,
    /// The client's id of the last prompt.
    pub prompt_id: Option<String>,
}

/// What holds for the record at hand.
#[derive(Default)]
pub struct Now {
    pub position: usize,
    pub on_chain: bool,
    pub kept: bool,
    pub at: Option<Timestamp>,
    pub prompt: usize,
    pub cwd: PathBuf,
    written_cwd: String,
}

impl Transcript {
    /// The window that ends before the position `end`.
    pub fn stretch(&self, end: usize, rules: &Rules) -> Stretch {
        self.replay(&self.walks(end), rules, |_| true)
    }

    /// The session's first window up to its first measured request, which shows the size of what is never logged.
    pub fn opening(&self, end: usize, rules: &Rules) -> Stretch {
        let is_request = |event: &Event| matches!(&event.step, Step::Response(response) if response.usage.is_some());
        self.replay(&self.walks(end)[..1], rules, |events| !events.iter().any(is_request))
    }

    /// Replays the last of `walks` for as long as `goes_on` says so of a record's events.
    fn replay(&self, walks: &[Walk], rules: &Rules, goes_on: impl Fn(&[Event]) -> bool) -> Stretch {
        let Some(walk) = walks.last() else { return Stretch::default() };
        let entries = &self.index.entries;
        let numbers: FxHashMap<_, _> = self.prompt_positions(walks).zip(1..).collect();
        let live_responses: FxHashSet<_> =
            walk.chain.iter().filter_map(|&position| entries[position].response).collect();
        let mut replay = Replay::new(self, rules, walk.boundary.is_some());
        replay.now.prompt =
            walk.boundary.map_or(0, |boundary| numbers.keys().filter(|&&prompt| prompt < boundary).count());
        for (position, on_chain) in self.in_order(walk) {
            let (entry, before) = (entries[position], replay.events.len());
            let may_be_live = match entry.mark {
                Mark::Prompt | Mark::System => on_chain,
                Mark::Assistant => on_chain || entry.response.is_some_and(|id| live_responses.contains(&id)),
                Mark::Attachment(Attached::Snapshot) => false,
                Mark::User | Mark::Attachment(_) | Mark::Exit => true,
                _ => false,
            };
            if may_be_live {
                replay.now.prompt = numbers.get(&position).copied().unwrap_or(replay.now.prompt);
                (replay.now.position, replay.now.on_chain, replay.now.kept) =
                    (position, on_chain, walk.kept.contains(&position));
                self.read(position, |record| replay.record(entry.mark, record));
            }
            if !goes_on(&replay.events[before..]) {
                break;
            }
        }
        let first = walk.chain.first().map(|&first| entries[first]);
        Stretch {
            compaction: walk.boundary.and_then(|boundary| self.compaction(boundary)),
            is_whole: first.is_none_or(|first| first.mark == Mark::Boundary || first.parent.is_none()),
            events: replay.events,
        }
    }

    /// The compactions that lead up to `end`, oldest first.
    pub fn compactions(&self, end: usize) -> Vec<Compaction> {
        let mut compactions: Vec<_> = self.latest_compactions(end).collect();
        compactions.reverse();
        compactions
    }

    /// The same, latest first, each read only when it is asked for.
    pub fn latest_compactions(&self, end: usize) -> impl Iterator<Item = Compaction> {
        let boundaries = std::iter::successors(self.walk(end).boundary, |&later| self.walk(later).boundary);
        boundaries.filter_map(|boundary| self.compaction(boundary))
    }

    fn compaction(&self, position: usize) -> Option<Compaction> {
        self.read(position, |mut record| {
            let metadata = record.compact_metadata.take().unwrap_or_default();
            Compaction {
                position,
                line: self.index.entries[position].line,
                at: record.at(),
                version: record.client(),
                automatic: metadata.trigger.as_deref() == Some("auto"),
                tokens_before: metadata.pre_tokens.and_then(super::messages::plausible),
                kept_messages: metadata.preserved_messages.or(metadata.preserved_segment).is_some(),
            }
        })
    }
}

impl<'r> Replay<'r> {
    fn new(transcript: &'r Transcript, rules: &'r Rules, restoring: bool) -> Self {
        Self {
            transcript,
            rules,
            events: Vec::new(),
            now: Now::default(),
            calls: FxHashMap::default(),
            responses: FxHashMap::default(),
            awaited_skill: None,
            awaited_hooks: Vec::new(),
            restoring,
            copied: false,
            prompt_id: None,
        }
    }

    fn record(&mut self, mark: Mark, mut record: Record) {
        self.now.at = record.at().or(self.now.at);
        if let Some(written) = record.cwd.take().filter(|written| *written != self.now.written_cwd) {
            self.now.cwd = self.transcript.path_of(&written, Path::new(""));
            self.now.written_cwd = written;
        }
        match mark {
            Mark::Assistant => self.assistant(record),
            Mark::Prompt | Mark::User => self.user(record, mark == Mark::Prompt),
            Mark::Attachment(_) => self.attachment(record),
            Mark::Exit => self.push(Step::Restart),
            _ => self.system(record),
        }
    }

    fn system(&mut self, record: Record) {
        if record.subtype == Some("local_command") {
            self.push(Piece::new(Kind::Command, "commands", Cause::Conversation).with_text(record.content.into_text()));
        } else if let Some(metadata) = record.microcompact_metadata {
            self.push(Step::Emptied { calls: metadata.compacted_tool_ids });
        }
    }

    pub fn push(&mut self, step: impl Into<Step>) {
        self.events.push(Event { step: step.into(), at: self.now.at, prompt: self.now.prompt, kept: self.now.kept });
    }

    pub fn touch(&mut self, path: PathBuf, way: Way) {
        self.push(Step::Touched(Touch { path, way, record: Some(self.now.position) }));
    }

    pub fn path(&self, written: &str) -> PathBuf {
        self.transcript.path_of(written, &self.now.cwd)
    }

    /// The cause of something that a compaction can restore.
    pub fn restored_or(&self, cause: Cause) -> Cause {
        if self.is_restoring() { Cause::Restored } else { cause }
    }

    /// Whether a compaction wrote the record at hand.
    pub fn is_restoring(&self) -> bool {
        self.restoring && !self.now.kept
    }

    /// Notes a restart that only showed after the event at `index`.
    pub fn restart_before(&mut self, index: usize) {
        self.events.insert(index, Event { step: Step::Restart, ..self.events[index].clone() });
        self.responses.values_mut().filter(|opened| **opened >= index).for_each(|opened| *opened += 1);
    }
}
