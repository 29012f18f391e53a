//! A transcript as it stood at some point, with every question that the layers above ask of one.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::attachment_type::AttachmentType;
use super::calls::Outcome;
use super::copies::FileCopy;
use super::event::{Compaction, WindowEvents};
use super::file::Transcript;
use super::hook_print::HookPrint;
use super::index::RecordKind;
use super::limit::LimitHit;
use super::metadata::Metadata;
use super::overview::{self, PullRequest};
use super::prompts::Prompt;
use super::snapshot::LoggedBase;
use super::tool_call::ToolCall;
use super::{calls, copies, prompts, replay, snapshot, task_reminder};
use crate::spec::models::name_of;
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{Spec, Survival};
use crate::text::utf16;
use crate::tokens::Tokens;

#[derive(Clone, Debug)]
pub struct TranscriptAt {
    pub file: Rc<Transcript>,
    /// The position before which it ends.
    pub end: usize,
    pub metadata: Metadata,
    prompts: OnceCell<Vec<Prompt>>,
    calls: OnceCell<Vec<ToolCall>>,
}

/// One window of a session. Nothing of it is read until it is asked for.
#[derive(Clone, Debug)]
pub struct LoggedWindow {
    file: Rc<Transcript>,
    end: usize,
    /// None for the live window.
    pub closed_by: Option<Compaction>,
}

impl LoggedWindow {
    pub fn replay(&self, spec: &Spec) -> WindowEvents {
        replay::window(&self.file, self.end, spec)
    }

    /// The transcript as it stood at the end of this window.
    pub fn transcript(&self) -> TranscriptAt {
        TranscriptAt::new(Rc::clone(&self.file), self.end)
    }

    /// The window up to its first measured request.
    pub(crate) fn opening(&self, spec: &Spec) -> WindowEvents {
        replay::opening(&self.file, &self.file.chains(self.end), spec)
    }
}

impl TranscriptAt {
    pub fn new(file: Rc<Transcript>, end: usize) -> Self {
        Self {
            metadata: Metadata::read(&file, end),
            file,
            end,

            prompts: OnceCell::new(),
            calls: OnceCell::new(),
        }
    }

    /// The transcript as far as it has been written.
    pub fn whole(file: impl Into<Rc<Transcript>>) -> Self {
        let file = file.into();
        let end = file.end();
        Self::new(file, end)
    }

    /// Every window, oldest first. The last is the live one.
    pub fn windows(&self) -> impl DoubleEndedIterator<Item = LoggedWindow> {
        let compactions: Vec<_> = self.latest_compactions().collect();
        compactions
            .into_iter()
            .rev()
            .map(Some)
            .chain([None])
            .map(|closed_by| LoggedWindow {
                file: Rc::clone(&self.file),
                end: closed_by.as_ref().map_or(self.end, |past| past.position),
                closed_by,
            })
    }

    /// The events of the live window.
    pub fn replay(&self, spec: &Spec) -> WindowEvents {
        replay::window(&self.file, self.end, spec)
    }

    /// The events of the window that a compaction summarized.
    pub(crate) fn before(&self, past: &Compaction, spec: &Spec) -> Rc<WindowEvents> {
        let replay = || replay::window(&self.file, past.position, spec);
        self.file.recent.get_or_replay(past.position, spec, replay)
    }

    /// The session's first window up to its first measured request, which shows the size of what is
    /// never logged.
    pub fn opening(&self, spec: &Spec) -> WindowEvents {
        replay::opening(&self.file, &self.file.chains(self.end)[..1], spec)
    }

    pub fn latest_compactions(&self) -> impl Iterator<Item = Compaction> {
        self.file.latest_compactions(self.end)
    }

    /// All that the user has typed, in every window.
    pub fn prompts(&self) -> &[Prompt] {
        self.prompts
            .get_or_init(|| prompts::read(&self.file, self.end))
    }

    /// All that was done, in every window. `live` is the replay of the last.
    pub(crate) fn calls(&self, live: &WindowEvents) -> &[ToolCall] {
        self.calls
            .get_or_init(|| calls::read(&self.file, self.end, live))
    }

    pub fn outcome(&self, call: &ToolCall) -> Option<Outcome> {
        calls::outcome(&self.file, call)
    }

    /// The pull requests that the client linked to the session, oldest first.
    pub(crate) fn pull_requests(&self) -> Vec<PullRequest> {
        let mut links: Vec<_> = overview::pull_requests(&self.file, self.end)
            .map(|(_, link)| link)
            .collect();
        links.reverse();
        links
    }

    pub fn logged_base(&self) -> LoggedBase {
        snapshot::logged_base(&self.file, self.end)
    }

    pub fn copy_in(&self, positions: &[usize]) -> Option<FileCopy> {
        copies::copy_in(&self.file, positions)
    }

    pub fn limit_hit(&self, spec: &Spec) -> Option<LimitHit> {
        LimitHit::find(&self.file, self.end, &spec.planning().limits)
    }

    pub fn records_since_tasks(&self, max: usize) -> usize {
        task_reminder::records_since_tasks(&self.file, self.end, max)
    }

    /// What hooks printed, in any window, that was too long to be sent.
    pub(crate) fn cut_hook_outputs(&self) -> Vec<HookPrint> {
        let chains = self.file.chains(self.end);
        let records = chains
            .iter()
            .flat_map(|chain| chain.with_neighbours(&self.file.index))
            .map(|(position, _)| position);
        let successes = records.filter(|&position| {
            self.file.kind(position) == RecordKind::Attachment(AttachmentType::HookSuccess)
        });
        let prints = successes.filter_map(|position| {
            HookPrint::new(&self.file.read(position, |record| record.attachment)??)
        });
        prints
            .filter(|print| utf16::len(&print.context) > TRANSCRIPT.max_hook_chars)
            .collect()
    }

    /// The folders below the working folder whose skills the session has found.
    pub fn skill_dirs(&self) -> Vec<PathBuf> {
        self.skill_dirs_in(0..self.end)
    }

    /// The same since the client last started. A new process may find those of its window again.
    pub fn skill_dirs_since_restart(&self, survival: &Survival) -> Vec<PathBuf> {
        let last = |kind, end| self.file.index.latest(kind, end).next().unwrap_or(0);
        let exit = last(RecordKind::Exit, self.end);
        let start = if survival.restart_reveals_skills {
            last(RecordKind::Boundary, exit)
        } else {
            exit
        };
        self.skill_dirs_in(start..self.end)
    }

    /// Whether an on-demand file of over this many bytes loaded before a compaction.
    pub fn loaded_a_file_over(&self, bytes: usize, past: &Compaction) -> bool {
        let index = &self.file.index;
        let mut loads = index.latest(
            RecordKind::Attachment(AttachmentType::NestedMemory),
            past.position,
        );
        loads.any(|position| index.entries[position].bytes as usize > bytes)
    }

    /// The size of the request that the session began with, if the transcript starts there.
    pub fn first_request(&self) -> Option<Tokens> {
        let first = self
            .file
            .index
            .entries
            .iter()
            .find(|entry| entry.id.is_some())?;
        if first.parent.is_some() || first.kind == RecordKind::Boundary {
            return None;
        }
        let mut responses = (0..self.end).filter(|&it| self.file.kind(it) == RecordKind::Assistant);
        let usage = responses.find_map(|it| self.file.read(it, |record| record.usage())?)?;
        Some(usage.request())
    }

    /// How many responses the window before a compaction held.
    pub fn responses_before(&self, past: &Compaction) -> usize {
        let records = self.file.chain(past.position).records;
        let ids = records
            .iter()
            .filter_map(|&position| self.file.index.entries[position].response);
        ids.collect::<FxHashSet<_>>().len()
    }

    /// The size of the last request before a compaction, if it went to the model of this name.
    pub fn last_request_before(&self, past: &Compaction, model: &str) -> Option<Tokens> {
        let mut responses = self.file.index.latest(RecordKind::Assistant, past.position);
        let (usage, id) = responses.find_map(|position| {
            self.file
                .read(position, |record| record.usage().zip(record.message?.model))?
        })?;
        (name_of(&id) == model).then_some(usage.request())
    }

    fn skill_dirs_in(&self, positions: Range<usize>) -> Vec<PathBuf> {
        let found = positions.filter(|&position| {
            self.file.kind(position) == RecordKind::Attachment(AttachmentType::DynamicSkill)
        });
        let dirs = found.filter_map(|position| {
            let attachment = self.file.read(position, |record| record.attachment)??;
            // It names the `.claude/skills` of the folder.
            let skills = self
                .file
                .path_of(attachment["skillDir"].as_str()?, Path::new(""));
            Some(skills.ancestors().nth(2)?.to_owned())
        });
        dirs.collect()
    }
}
