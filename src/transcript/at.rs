//! A transcript as it stood at some point, with every question that the layers above ask of one.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use super::attachment_type::AttachmentType;
use super::event::{Compaction, WindowEvents};
use super::file::Transcript;
use super::file_copy::{self, FileCopy};
use super::hook_print::HookPrint;
use super::index::RecordKind;
use super::limit::LimitHit;
use super::metadata::Metadata;
use super::overview::PullRequest;
use super::prompts::Prompt;
use super::record::Record;
use super::replay::Bookmark;
use super::tool_call::{CallStatus, ToolCall, server_of};
use super::{calls, chain, overview, prompts, replay};
use crate::piece::{Cause, Piece};
use crate::spec::models::name_of;
use crate::spec::transcript::{TRANSCRIPT, ToolRole};
use crate::spec::{Kind, Spec, Survival};
use crate::text::json::text;
use crate::text::{flattened, utf16};
use crate::tokens::Tokens;
use crate::workspace::tools::{AGENT_TOOL, SKILL_TOOL};

#[derive(Clone, Debug)]
pub struct TranscriptAt {
    pub file: Rc<Transcript>,
    /// The position before which it ends.
    pub end: usize,
    pub metadata: Metadata,
    prompts: OnceCell<Vec<Prompt>>,
    calls: OnceCell<Vec<ToolCall>>,
    followed: Option<Rc<Followed>>,
}

/// What a watch keeps between its looks at a growing transcript, so as not to read it again.
#[derive(Debug, Default)]
pub(crate) struct Followed {
    window: Bookmark,
    opening: Bookmark,
    base: RefCell<Option<(BaseRecords, LoggedBase)>>,
}

/// The positions of the records that a `LoggedBase` rests on.
type BaseRecords = [Option<usize>; 3];

/// One window of a session. Nothing of it is read until it is asked for.
#[derive(Clone, Debug)]
pub struct LoggedWindow {
    file: Rc<Transcript>,
    end: usize,
    /// None for the live window.
    pub closed_by: Option<Compaction>,
}

impl LoggedWindow {
    /// Every window that leads up to `end`, oldest first.
    pub(crate) fn all(file: &Rc<Transcript>, end: usize) -> impl DoubleEndedIterator<Item = Self> {
        let compactions: Vec<_> = file.latest_compactions(end).collect();
        let closers = compactions.into_iter().rev().map(Some).chain([None]);
        closers.map(move |closed_by| Self {
            file: Rc::clone(file),
            end: closed_by.as_ref().map_or(end, |past| past.position),
            closed_by,
        })
    }

    pub fn replay(&self, spec: &Spec) -> WindowEvents {
        replay::window(&self.file, self.end, spec, None)
    }

    /// The transcript as it stood at the end of this window.
    pub fn transcript(&self) -> TranscriptAt {
        TranscriptAt::new(Rc::clone(&self.file), self.end)
    }

    /// The window up to its first measured request.
    pub(crate) fn opening(&self, spec: &Spec) -> WindowEvents {
        replay::opening(&self.file, &self.file.chains(self.end), spec, None)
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
            followed: None,
        }
    }

    /// The transcript as far as it has been written.
    pub fn whole(file: impl Into<Rc<Transcript>>) -> Self {
        let file = file.into();
        let end = file.end();
        Self::new(file, end)
    }

    /// The same for a file that is looked at again and again. Its replays go on where they stopped.
    pub(crate) fn resumed(file: Rc<Transcript>, followed: Rc<Followed>) -> Self {
        Self {
            followed: Some(followed),
            ..Self::whole(file)
        }
    }

    /// Every window, oldest first. The last is the live one.
    pub fn windows(&self) -> impl DoubleEndedIterator<Item = LoggedWindow> {
        LoggedWindow::all(&self.file, self.end)
    }

    /// The events of the live window.
    pub fn replay(&self, spec: &Spec) -> WindowEvents {
        let pause = self.followed.as_ref().map(|it| &it.window);
        replay::window(&self.file, self.end, spec, pause)
    }

    /// The events of the window that a compaction summarized.
    pub(crate) fn before(&self, past: &Compaction, spec: &Spec) -> Rc<WindowEvents> {
        let replay = || replay::window(&self.file, past.position, spec, None);
        self.file.recent.get_or_replay(past.position, spec, replay)
    }

    /// The session's first window up to its first measured request, which shows the size of what is
    /// never logged.
    pub fn opening(&self, spec: &Spec) -> WindowEvents {
        let first = &self.file.chains(self.end)[..1];
        let pause = self.followed.as_ref().map(|it| &it.opening);
        replay::opening(&self.file, first, spec, pause)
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

    pub fn outcome(&self, call: &ToolCall) -> Option<(CallStatus, String)> {
        calls::outcome(&self.file, call)
    }

    /// The pull requests that the client linked to the session, oldest first.
    pub(crate) fn pull_requests(&self) -> Vec<PullRequest> {
        let links = overview::pull_requests(&self.file, self.end);
        let mut links: Vec<_> = links.map(|(_, link)| link).collect();
        links.reverse();
        links
    }

    /// The system prompt and the loaded tools as last logged. Older clients log neither.
    pub fn logged_base(&self) -> LoggedBase {
        use AttachmentType::{AgentListingDelta, PromptSnapshot, SkillListing};
        let Some(followed) = &self.followed else {
            return self.read_base();
        };
        // A snapshot is among the largest records, so a watch reads it again only after a new one.
        let sources = [PromptSnapshot, SkillListing, AgentListingDelta]
            .map(|it| self.file.last(RecordKind::Attachment(it), self.end));
        let mut known = followed.base.borrow_mut();
        known.take_if(|(read_from, _)| *read_from != sources);
        known
            .get_or_insert_with(|| (sources, self.read_base()))
            .1
            .clone()
    }

    fn read_base(&self) -> LoggedBase {
        let file = &self.file;
        let mut pieces = Vec::new();
        // A snapshot may have the prompt alone, and the tools are then in an earlier one.
        for snapshot in file.attachments(AttachmentType::PromptSnapshot, self.end) {
            if pieces.is_empty() {
                let prompt = Piece::new(Kind::SystemPrompt, "system prompt", Cause::BuiltIn);
                pieces.push(prompt.with_text(flattened(&snapshot["systemPrompt"])));
            }
            let Some(tools) = snapshot["tools"].as_array() else {
                continue;
            };
            let mut names = Vec::new();
            for tool in tools {
                let name = text(&tool["name"]);
                names.push(name.to_owned());
                let piece = match server_of(name) {
                    _ if tool["schema"]["defer_loading"] == true => continue,
                    Some(server) => Piece::new(Kind::McpTools, server, Cause::BuiltIn),
                    None => Piece::new(Kind::Tools, name, Cause::BuiltIn),
                };
                pieces.push(piece.with_text(tool["schema"].to_string()));
            }
            // A tool that loads on demand is not among them, and its listing shows that it is there.
            for (listing, tool) in [
                (AttachmentType::SkillListing, SKILL_TOOL),
                (AttachmentType::AgentListingDelta, AGENT_TOOL),
            ] {
                let logged = file.last(RecordKind::Attachment(listing), self.end);
                names.extend(logged.map(|_| tool.to_owned()));
            }
            let tools = Some(names);
            return LoggedBase { pieces, tools };
        }
        LoggedBase {
            pieces,
            tools: None,
        }
    }

    /// The fullest copy of a file that these records hold.
    pub fn copy_in(&self, positions: &[usize]) -> Option<FileCopy> {
        file_copy::fullest(&self.file, positions)
    }

    pub fn limit_hit(&self, spec: &Spec) -> Option<LimitHit> {
        LimitHit::find(&self.file, self.end, &spec.planning().limits)
    }

    /// How many records the model has written since the task list was last changed or shown, counted
    /// up to `max`. That says how near the next reminder of the list is.
    pub fn records_since_tasks(&self, max: usize) -> usize {
        let mut count = 0;
        let mut has_restarted = false;
        for position in (0..self.end).rev() {
            match self.file.kind(position) {
                _ if count >= max => break,
                RecordKind::Exit => has_restarted = true,
                // After a restart the client knows only the live window.
                RecordKind::Boundary if has_restarted => return count + 1,
                RecordKind::Attachment(AttachmentType::TaskReminder) => break,
                RecordKind::Assistant if self.file.has(position, changes_tasks) => break,
                // A compaction adds one, since the client holds the response that it kept twice.
                RecordKind::Assistant | RecordKind::Boundary => count += 1,
                _ => {}
            }
        }
        count
    }

    /// What hooks printed, in any window, that was too long to be sent.
    pub(crate) fn cut_hook_outputs(&self) -> Vec<HookPrint> {
        let file = &self.file;
        let mut prints = Vec::new();
        for chain in file.chains(self.end) {
            let records = chain.with_neighbours(&file.index).into_iter();
            let success = RecordKind::Attachment(AttachmentType::HookSuccess);
            let successes = file.all(success, records.map(|(position, _)| position));
            prints.extend(successes.filter_map(|it| HookPrint::new(&file.attachment(it)?)));
        }
        prints.retain(|print| utf16::len(&print.context) > TRANSCRIPT.max_hook_chars);
        prints
    }

    /// The folders below the working folder whose skills the session has found.
    pub fn skill_dirs(&self) -> Vec<PathBuf> {
        self.skill_dirs_in(0..self.end)
    }

    /// The same since the client last started. A new process may find those of its window again.
    pub fn skill_dirs_since_restart(&self, survival: &Survival) -> Vec<PathBuf> {
        let mut start = self.file.last(RecordKind::Exit, self.end).unwrap_or(0);
        if survival.restart_reveals_skills {
            start = self.file.last(RecordKind::Boundary, start).unwrap_or(0);
        }
        self.skill_dirs_in(start..self.end)
    }

    /// Whether an on-demand file of over this many bytes loaded before a compaction.
    pub fn loaded_a_file_over(&self, bytes: usize, past: &Compaction) -> bool {
        let index = &self.file.index;
        let nested = RecordKind::Attachment(AttachmentType::NestedMemory);
        let mut loads = index.latest(nested, past.position);
        loads.any(|position| index.entries[position].bytes as usize > bytes)
    }

    /// The size of the request that the session began with, if the transcript starts there.
    pub fn first_request(&self) -> Option<Tokens> {
        let first = self.file.index.entries.iter().find(|it| it.id.is_some())?;
        if first.parent.is_some() || first.kind == RecordKind::Boundary {
            return None;
        }
        let mut responses = self.file.all(RecordKind::Assistant, 0..self.end);
        let usage = responses.find_map(|it| self.file.read(it, |record| record.usage())?)?;
        Some(usage.request())
    }

    /// How many responses the window before a compaction held.
    pub fn responses_before(&self, past: &Compaction) -> usize {
        chain::responses(&self.file.index, &[self.file.chain(past.position)]).len()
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
        let kind = RecordKind::Attachment(AttachmentType::DynamicSkill);
        let dirs = self.file.all(kind, positions).filter_map(|position| {
            let attachment = self.file.attachment(position)?;
            // It names the `.claude/skills` of the folder.
            let skills = self.file.dir_of(attachment["skillDir"].as_str()?);
            Some(skills.ancestors().nth(2)?.to_owned())
        });
        dirs.collect()
    }
}

/// What precedes the messages.
#[derive(Clone, Debug, Default)]
pub struct LoggedBase {
    pub pieces: Vec<Piece>,
    /// The names of the built-in tools that the session had, once it has logged them.
    pub tools: Option<Vec<String>>,
}

fn changes_tasks(response: Record) -> bool {
    let blocks = response.message.unwrap_or_default().content.blocks;
    let mut roles = blocks
        .iter()
        .filter_map(|block| ToolRole::of_tool(block.name.as_ref()?));
    roles.any(|role| matches!(role, ToolRole::AddTodo | ToolRole::UpdateTodo))
}
