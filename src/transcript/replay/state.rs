//! What a replay knows while it goes from record to record.

use std::path::PathBuf;
use std::rc::Rc;

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use crate::piece::Cause;
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{NAMES, Spec};
use crate::transcript::event::{AccessKind, Event, FileAccess, Step};
use crate::transcript::file::Transcript;
use crate::transcript::hook_print::HookPrint;
use crate::transcript::id::Id;
use crate::transcript::notification::Notification;
use crate::transcript::tool_call::ToolCall;

/// The events so far, and what later records need to know of earlier ones.
pub(crate) struct Replay<'r> {
    pub transcript: &'r Transcript,
    pub spec: &'r Spec,
    pub events: Vec<Event>,
    /// The model's calls, in order.
    pub made: Vec<Rc<ToolCall>>,
    pub current: CurrentRecord,
    pub calls: FxHashMap<String, PendingCall>,
    /// The call that started each background task, by the task's id.
    pub tasks: FxHashMap<String, PendingCall>,
    /// The command that the user ran with `!`, whose output comes next.
    pub user_command: Option<PendingCall>,
    /// The event that opened each response of this turn.
    pub responses: FxHashMap<Id, usize>,
    /// The skill whose body may come next.
    pub awaited_skill: Option<String>,
    /// The same on a branch that a rewind has left.
    pub dead_skill: Option<String>,
    /// The hooks whose context comes next.
    pub awaited_hooks: Vec<HookPrint>,
    /// Whether the records are still those that a compaction wrote.
    pub restoring: bool,
    /// Whether the last response was copied from the session that this one was forked from.
    pub copied: bool,
    /// Whether the last record is one that `/branch` copied.
    pub branch_copy: bool,
    /// The client's id of the last prompt.
    pub prompt_id: Option<Id>,
}

/// A call, as its result needs it.
#[derive(Clone, Debug, Default)]
pub(crate) struct PendingCall {
    pub call: Rc<ToolCall>,
    /// The label of its output.
    pub label: Option<String>,
    /// The files that it reads or changes if it succeeds.
    pub files: Vec<(PathBuf, AccessKind)>,
}

/// The record that is being replayed.
#[derive(Default)]
pub(crate) struct CurrentRecord {
    pub position: usize,
    pub on_chain: bool,
    pub kept: bool,
    pub at: Option<Timestamp>,
    pub prompt: usize,
    pub cwd: PathBuf,
    /// `cwd` as the record spells it, so that it is resolved only when it changes.
    pub written_cwd: String,
}

impl<'r> Replay<'r> {
    pub(crate) fn new(transcript: &'r Transcript, spec: &'r Spec, restoring: bool) -> Self {
        Self {
            transcript,
            spec,
            events: Vec::new(),
            made: Vec::new(),
            current: CurrentRecord::default(),
            calls: FxHashMap::default(),
            responses: FxHashMap::default(),
            awaited_skill: None,
            dead_skill: None,
            tasks: FxHashMap::default(),
            user_command: None,
            awaited_hooks: Vec::new(),
            restoring,
            copied: false,
            branch_copy: false,
            prompt_id: None,
        }
    }

    pub(crate) fn push(&mut self, step: impl Into<Step>) {
        self.events.push(Event {
            step: step.into(),
            at: self.current.at,
            prompt: self.current.prompt,
            kept: self.current.kept,
            record: Some(self.transcript.index.original(self.current.position)),
        });
    }

    pub(crate) fn note_access(&mut self, path: PathBuf, kind: AccessKind) {
        self.push(Step::Accessed(FileAccess {
            path,
            kind,
            // A copy has lost the file's text.
            record: Some(self.transcript.index.original(self.current.position)),
        }));
    }

    pub(crate) fn path(&self, written: &str) -> PathBuf {
        self.transcript.path_of(written, &self.current.cwd)
    }

    /// The cause of something that a compaction can restore.
    pub(crate) fn restored_or(&self, cause: Cause) -> Cause {
        if self.is_restoring() {
            Cause::Restored
        } else {
            cause
        }
    }

    /// Whether a compaction wrote the record at hand.
    pub(crate) fn is_restoring(&self) -> bool {
        self.restoring && !self.current.kept
    }

    /// Notes a restart that only showed after the event at `index`.
    pub(crate) fn restart_before(&mut self, index: usize) {
        self.events.insert(
            index,
            Event {
                step: Step::Restart,
                ..self.events[index].clone()
            },
        );
        self.responses
            .values_mut()
            .filter(|opened| **opened >= index)
            .for_each(|opened| *opened += 1);
    }

    /// The SKILL.md that the text of a skill names in its first line.
    pub(crate) fn skill_path(&self, text: &str) -> Option<PathBuf> {
        let dir = text
            .strip_prefix(&TRANSCRIPT.skill_dir_lead)?
            .lines()
            .next()?;
        Some(self.path(dir).join(&NAMES.skill_md))
    }

    /// Ends each background task that a notice in `text` reports on.
    pub(crate) fn note_ended_tasks(&mut self, text: &str) {
        for notice in Notification::all(text) {
            self.push(Step::TaskEnded {
                id: notice.task.to_owned(),
            });
        }
    }
}
