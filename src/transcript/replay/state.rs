//! What a replay knows while it goes from record to record.

use std::path::PathBuf;
use std::rc::Rc;

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use crate::piece::Cause;
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{Kind, NAMES, Spec};
use crate::transcript::event::{
    AccessKind, Event, FileAccess, SkillOrigin, SkillRun, Step, WindowEvents,
};
use crate::transcript::file::Transcript;
use crate::transcript::hook_print::HookPrint;
use crate::transcript::id::Id;
use crate::transcript::index::IndexEntry;
use crate::transcript::tool_call::{ToolCall, server_of};
use crate::transcript::user_text;
use crate::transcript::user_text::Notification;

/// A window that is being replayed.
pub(crate) struct Replay<'r> {
    pub transcript: &'r Transcript,
    pub spec: &'r Spec,
    pub window: WindowEvents,
    pub current: CurrentRecord,
    pub state: State,
}

/// What later records need to know of earlier ones.
#[derive(Debug, Default)]
pub(crate) struct State {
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
    /// Whether the records beside the chain are those of a turn that a rewind has left.
    pub is_dead: bool,
    /// Whether the events rest on there being no later response.
    pub is_provisional: bool,
    /// Each answer of `is_on_chain`, if the replay is to go on later.
    pub chain_answers: Option<Vec<(usize, bool)>>,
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
#[derive(Debug, Default)]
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

impl Replay<'_> {
    /// What the index has of the record at hand.
    pub(crate) fn entry(&self) -> IndexEntry {
        self.transcript.index.entries[self.current.position]
    }

    /// Whether the record at hand is on the chain of parents. Ask this last: the next result of a
    /// parallel call moves the last one off the chain, and a watch starts over if that mattered.
    pub(crate) fn is_on_chain(&mut self) -> bool {
        if let Some(answers) = &mut self.state.chain_answers {
            answers.push((self.current.position, self.current.on_chain));
        }
        self.current.on_chain
    }

    pub(crate) fn push(&mut self, step: impl Into<Step>) {
        self.window.events.push(Event {
            step: step.into(),
            at: self.current.at,
            prompt: self.current.prompt,
            kept: self.current.kept,
            record: Some(self.transcript.index.original(self.current.position)),
        });
    }

    pub(crate) fn note_access(&mut self, path: PathBuf, kind: AccessKind) {
        // A copy has lost the file's text.
        let record = Some(self.transcript.index.original(self.current.position));
        self.push(Step::Accessed(FileAccess { path, kind, record }));
    }

    pub(crate) fn note_skill(&mut self, name: &str, text: Option<&str>, origin: SkillOrigin) {
        self.push(Step::Skill(SkillRun {
            name: name.to_owned(),
            path: text.and_then(|text| self.skill_path(text)),
            text: text.map(str::to_owned),
            origin,
        }));
    }

    /// Notes the command that `text` invokes, if it is one.
    pub(crate) fn note_command(&mut self, text: &str) {
        if let Some(name) = user_text::command(text) {
            // A server's prompt is a command such as `/mcp__git__review`.
            let (kind, name) = match server_of(name) {
                Some(server) => (Kind::McpListing, server.to_owned()),
                None => (Kind::SkillEntry, name.to_owned()),
            };
            self.push(Step::Used { kind, name });
        }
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
        self.state.restoring && !self.current.kept
    }

    /// Notes a restart that only showed after the event at `index`.
    pub(crate) fn restart_before(&mut self, index: usize) {
        let mut restart = self.window.events[index].clone();
        restart.step = Step::Restart;
        self.window.events.insert(index, restart);
        for opened in self.state.responses.values_mut() {
            *opened += usize::from(*opened >= index);
        }
    }

    /// The SKILL.md that the text of a skill names in its first line.
    pub(crate) fn skill_path(&self, text: &str) -> Option<PathBuf> {
        let rest = text.strip_prefix(&TRANSCRIPT.skill_dir_lead)?;
        Some(self.path(rest.lines().next()?).join(&NAMES.skill_md))
    }

    /// Ends each background task that a notice in `text` reports on.
    pub(crate) fn note_ended_tasks(&mut self, text: &str) {
        for notice in Notification::all(text) {
            let id = notice.task.to_owned();
            self.push(Step::TaskEnded { id });
        }
    }
}
