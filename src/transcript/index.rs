//! One streaming scan that notes each record's id, parent, kind and place. Bodies stay on disk.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Read};
use std::num::NonZeroI64;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::attachment_type::AttachmentType;
use super::id::Id;
use super::record::{self, CompactMetadata, Record};
use super::skim::{Members, from_text, text_member, unquoted, without_bom};
use super::user_text;
use crate::spec::transcript::TRANSCRIPT;

/// A longer line is refused.
pub(crate) const LONGEST_LINE_BYTES: u64 = 256 << 20;
/// A file with this many lines and no record among them is not a transcript.
const LINES_TO_GIVE_UP_AFTER: u32 = 1000;

const ATTACHMENT_LEAD: &str = "attachment ";

static AGENT_KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\"agentId\""));

/// What a record is, as far as finding it again requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RecordKind {
    /// A user record that opens a turn.
    Prompt,
    User,
    Assistant,
    Attachment(AttachmentType),
    Boundary,
    System,
    /// A client exited here.
    Exit,
    CustomTitle,
    GeneratedTitle,
    PullRequest,
    /// The session moved to another folder.
    Relocated,
    /// It names the agent that the main thread runs as.
    AgentSetting,
    /// A prompt was typed while the client was busy.
    Enqueued,
    /// The client took a prompt off its queue.
    Dequeued,
    /// A link of the chain that holds nothing for the model.
    Other,
}

/// Where one record is, and how it links to the others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexEntry {
    pub kind: RecordKind,
    pub id: Option<Id>,
    pub parent: Option<Id>,
    /// The response that an assistant record is a part of.
    pub response: Option<Id>,
    /// Whether it is a tool's result that may hold words that the user typed in a dialog.
    pub may_hold_typed: bool,
    /// Whether it is a tool's result that may tell of a subagent.
    pub may_name_agent: bool,
    /// Whether a plugin wrote it, in place of a row of the window that it compacted.
    pub is_rebuilt: bool,
    /// Whether it says that a scheduled task begins a turn.
    pub is_task_fire: bool,
    /// Whether it is a `progress` record that repeats one of a subagent's.
    pub is_agent_progress: bool,
    /// Whether it is a response that another session asked for, and that a fork copied from there.
    pub is_inherited: bool,
    /// Whether `/branch` copied it.
    pub is_branched: bool,
    /// Its time in milliseconds, which is a third of the size of an optional `Timestamp`.
    millis: Option<NonZeroI64>,
    pub line: u32,
    pub offset: u64,
    pub bytes: u32,
    /// Where in the line its `toolUseResult` starts and ends.
    result: (u32, u32),
    /// The same for its `message`.
    message: (u32, u32),
}

impl IndexEntry {
    /// What tells its response from others. Some relays give a response no id.
    pub(crate) fn response_id(self) -> Option<Id> {
        self.response.or(self.id)
    }

    pub(crate) fn at(self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.millis?.get()).ok()
    }

    /// Where its line lies in the file.
    pub(crate) fn span(self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.bytes)
    }

    /// Where its `toolUseResult` lies in that line.
    pub(crate) fn result(self) -> Range<usize> {
        self.result.0 as usize..self.result.1 as usize
    }

    /// Where its `message` does.
    pub(super) fn message(self) -> Range<usize> {
        self.message.0 as usize..self.message.1 as usize
    }

    /// The record in its `line`.
    pub(super) fn parse(self, line: &[u8]) -> serde_json::Result<Record> {
        record::parse_parts(line, self.message(), self.result())
    }

    /// Whether it has a `toolUseResult`.
    pub(crate) fn is_result(self) -> bool {
        self.result != (0, 0)
    }
}

/// One conversation in a transcript. A subagent's records are marked, and most often have a file of
/// their own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Thread {
    #[default]
    Main,
    /// The subagent with this id, which is empty where its records name none.
    Agent(String),
    /// All the subagents whose records the oldest clients put into the file of their session.
    Inline,
}

impl Thread {
    /// The thread that a file is named after: `agent-ID.jsonl` is a subagent's.
    pub(crate) fn of_file(path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        name.strip_prefix("agent-")
            .map_or(Self::Main, |id| Self::Agent(id.to_owned()))
    }

    fn holds(&self, head: &Head) -> bool {
        match self {
            Self::Main => !head.is_sidechain,
            Self::Inline => head.is_sidechain,
            Self::Agent(id) => head.agent.is_none_or(|agent| agent == id.as_bytes()),
        }
    }
}

/// How a compaction's boundary ties its window to the one before.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoundaryLinks {
    /// The last record before the compaction.
    pub logical_parent: Option<Id>,
    pub metadata: CompactMetadata,
}

/// One thread's records in file order, each id once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub thread: Thread,
    /// By the offset of each boundary's line.
    boundaries: FxHashMap<u64, BoundaryLinks>,
    /// The record that a copy says it repeats, by the offset of the copy's line.
    copied_ids: FxHashMap<u64, Id>,
    /// The position of each copy's original. It is filled in after each scan.
    pub originals: FxHashMap<usize, usize>,
    pub entries: Vec<IndexEntry>,
    positions: FxHashMap<Id, u32>,
    /// The lines that are not records.
    pub bad_lines: Vec<u32>,
    /// The last line, if it is cut off. The next scan reads it again.
    pub unfinished_line: Option<u32>,
    /// How many lines held a record of any kind.
    pub records: u32,
    /// Whether any record names a session.
    pub has_session: bool,
    /// The thread of the first record that belongs to another.
    pub other_thread: Option<Thread>,
    /// The types of line that have no code of their own, such as `attachment brief`.
    pub other_types: BTreeSet<String>,
    /// Where the next scan starts.
    pub scanned_bytes: u64,
    ended_lines: u32,
}

impl Index {
    /// An index of the lines from this offset on, numbered from 1.
    pub(crate) fn new(thread: Thread, offset: u64) -> Self {
        Self {
            thread,
            scanned_bytes: offset,
            ..Self::default()
        }
    }

    /// Adds the index of the lines that follow.
    pub(crate) fn append(&mut self, later: Self) {
        let lines = self.ended_lines;
        later.entries.into_iter().for_each(|entry| {
            self.push(IndexEntry {
                line: lines + entry.line,
                ..entry
            })
        });
        self.bad_lines
            .extend(later.bad_lines.into_iter().map(|line| lines + line));
        self.boundaries.extend(later.boundaries);
        self.copied_ids.extend(later.copied_ids);
        self.other_types.extend(later.other_types);
        self.records += later.records;
        self.has_session |= later.has_session;
        self.other_thread = self.other_thread.take().or(later.other_thread);
        self.ended_lines += later.ended_lines;
        self.scanned_bytes = later.scanned_bytes;
    }

    /// Adds the lines of `source`, which stands at `scanned_bytes`.
    pub(crate) fn extend(&mut self, mut source: impl BufRead) -> io::Result<()> {
        let mut spanning = Vec::new();
        self.unfinished_line = None;
        while self.records > 0 || self.ended_lines < LINES_TO_GIVE_UP_AFTER {
            let buffered = source.fill_buf()?;
            if let Some(end) = memchr::memchr(b'\n', buffered) {
                self.take_line(&buffered[..=end]);
                source.consume(end + 1);
                continue;
            }
            spanning.clear();
            if source
                .by_ref()
                .take(LONGEST_LINE_BYTES)
                .read_until(b'\n', &mut spanning)? as u64
                == LONGEST_LINE_BYTES
            {
                let number = self.ended_lines + 1;
                return Err(io::Error::other(format!(
                    "line {number} is over {} MiB",
                    LONGEST_LINE_BYTES >> 20
                )));
            }
            self.take_line(&spanning);
            if !spanning.ends_with(b"\n") {
                break;
            }
        }
        Ok(())
    }

    fn take_line(&mut self, line: &[u8]) {
        let number = self.ended_lines + 1;
        let has_ended = line.ends_with(b"\n");
        let is_whole = without_bom(line).trim_ascii().is_empty() || self.add(line, number);
        if !is_whole && !has_ended {
            self.unfinished_line = Some(number);
            return;
        }
        if !is_whole {
            self.bad_lines.push(number);
        }
        self.scanned_bytes += line.len() as u64;
        self.ended_lines += u32::from(has_ended);
    }

    pub(crate) fn position(&self, id: Id) -> Option<usize> {
        self.positions.get(&id).map(|&position| position as usize)
    }

    /// The links of the record at `position`, if it is a boundary that parses.
    pub(crate) fn boundary(&self, position: usize) -> Option<&BoundaryLinks> {
        self.boundaries.get(&self.entries.get(position)?.offset)
    }

    /// The record of which the one at `position` says that it is a copy.
    pub(crate) fn named_original(&self, position: usize) -> Option<usize> {
        self.position(*self.copied_ids.get(&self.entries[position].offset)?)
    }

    /// The position of the record that the one at `position` repeats, or else its own.
    pub(crate) fn original(&self, position: usize) -> usize {
        self.originals.get(&position).copied().unwrap_or(position)
    }

    pub(crate) fn is_copy(&self, position: usize) -> bool {
        self.originals.contains_key(&position)
    }

    /// Whether a plugin's compaction put it into its window, changed or not.
    pub(crate) fn is_carried(&self, position: usize) -> bool {
        self.is_copy(position) || self.entries[position].is_rebuilt
    }

    /// The positions of the records of one kind before `end`, latest first.
    pub(crate) fn latest(&self, kind: RecordKind, end: usize) -> impl Iterator<Item = usize> {
        (0..end)
            .rev()
            .filter(move |&position| self.entries[position].kind == kind)
    }

    /// Notes one line, and tells whether it was a record.
    fn add(&mut self, line: &[u8], number: u32) -> bool {
        let Some(head) = Head::parse(line) else {
            return false;
        };
        self.records += 1;
        self.has_session |= head.session.is_some();
        let id = head.uuid.map(Id::new);
        let kind = head.record_kind(line);
        self.other_types.extend(head.other_type(kind));
        if !self.thread.holds(&head) {
            let agent = || {
                Thread::Agent(String::from_utf8_lossy(head.agent.unwrap_or_default()).into_owned())
            };
            self.other_thread.get_or_insert_with(agent);
            return true;
        }
        let is_agent_progress = text_member(head.data, "type") == Some(b"agent_progress");
        if id.is_none() && kind == RecordKind::Other && !is_agent_progress {
            return true;
        }
        if kind == RecordKind::Boundary
            && let Ok(record) = Record::read(line)
        {
            let links = BoundaryLinks {
                logical_parent: record.logical_parent_uuid.map(Id::new),
                metadata: *record.compact_metadata.unwrap_or_default(),
            };
            self.boundaries.insert(self.scanned_bytes, links);
        }
        if let Some(original) = head.copy_of {
            self.copied_ids
                .insert(self.scanned_bytes, Id::new(original));
        }
        let place = |part: &[u8]| match part.first().and_then(|first| line.element_offset(first)) {
            Some(start) => (start as u32, (start + part.len()) as u32),
            None => (0, 0),
        };
        self.push(IndexEntry {
            kind,
            id,
            parent: head.parent.map(Id::new),
            response: if kind == RecordKind::Assistant {
                text_member(head.message, "id").map(Id::new)
            } else {
                None
            },
            may_hold_typed: kind == RecordKind::User
                && user_text::may_hold_typed(head.message, head.result),
            may_name_agent: head
                .result
                .is_some_and(|result| AGENT_KEY.find(result).is_some()),
            is_rebuilt: head.is_rebuilt,
            is_task_fire: head.subtype == Some(b"scheduled_task_fire"),
            is_agent_progress,
            is_inherited: head.asked_by.is_some() && head.asked_by != head.session,
            is_branched: head.is_branched,
            millis: head.at.and_then(|at| NonZeroI64::new(at.as_millisecond())),
            line: number,
            offset: self.scanned_bytes,
            bytes: line.len() as u32,
            result: place(head.result.unwrap_or_default()),
            message: place(head.message),
        });
        true
    }

    /// Of an id that is written twice, the first record counts.
    fn push(&mut self, entry: IndexEntry) {
        let position = self.entries.len() as u32;
        if entry
            .id
            .is_none_or(|id| *self.positions.entry(id).or_insert(position) == position)
        {
            self.entries.push(entry);
        }
    }
}

/// The fields of a line that the index needs.
#[derive(Default)]
struct Head<'l> {
    kind: Option<&'l [u8]>,
    subtype: Option<&'l [u8]>,
    uuid: Option<&'l [u8]>,
    parent: Option<&'l [u8]>,
    message: &'l [u8],
    attachment: &'l [u8],
    data: &'l [u8],
    is_sidechain: bool,
    agent: Option<&'l [u8]>,
    result: Option<&'l [u8]>,
    session: Option<&'l [u8]>,
    /// The session that sent a response's request.
    asked_by: Option<&'l [u8]>,
    is_branched: bool,
    at: Option<Timestamp>,
    copy_of: Option<&'l [u8]>,
    is_rebuilt: bool,
}

impl<'l> Head<'l> {
    fn parse(line: &'l [u8]) -> Option<Self> {
        let mut head = Self::default();
        let mut members = Members::new(line);
        for (key, value) in members.by_ref() {
            match key {
                b"type" => head.kind = unquoted(value),
                b"subtype" | b"operation" => head.subtype = unquoted(value),
                b"uuid" if value != b"null" => head.uuid = Some(unquoted(value)?),
                b"parentUuid" => head.parent = unquoted(value),
                b"message" => head.message = value,
                b"attachment" => head.attachment = value,
                b"data" => head.data = value,
                b"isSidechain" => head.is_sidechain = value == b"true",
                b"agentId" => head.agent = unquoted(value),
                b"toolUseResult" => head.result = Some(value),
                b"sessionId" => head.session = Some(unquoted(value).unwrap_or_default()),
                b"requestSessionId" => head.asked_by = unquoted(value),
                b"forkedFrom" => head.is_branched = value != b"null",
                b"timestamp" => head.at = from_text(value),
                b"copyOf" => head.copy_of = unquoted(value),
                b"rowSource" => head.is_rebuilt = value == b"\"hook\"",
                _ => {}
            }
        }
        (members.was_whole() && head.kind.is_some()).then_some(head)
    }

    fn other_type(&self, kind: RecordKind) -> Option<String> {
        let (lead, name) = match kind {
            RecordKind::Other => ("", self.kind?),
            RecordKind::Attachment(AttachmentType::Other) => {
                (ATTACHMENT_LEAD, text_member(self.attachment, "type")?)
            }
            _ => return None,
        };
        Some([lead, str::from_utf8(name).ok()?].concat())
    }

    fn record_kind(&self, line: &[u8]) -> RecordKind {
        let opens_turn = || Record::read(line).is_ok_and(|record| user_text::opens_turn(&record));
        match self.kind.unwrap_or_default() {
            b"user" if self.result.is_none() && !self.is_rebuilt && opens_turn() => {
                RecordKind::Prompt
            }
            b"user" => RecordKind::User,
            b"assistant" => RecordKind::Assistant,
            b"attachment" => RecordKind::Attachment(AttachmentType::new(
                text_member(self.attachment, "type").unwrap_or_default(),
            )),
            b"system" if matches!(self.subtype, Some(b"compact_boundary")) => RecordKind::Boundary,
            b"system" => RecordKind::System,
            b"queue-operation" if matches!(self.subtype, Some(b"enqueue")) => RecordKind::Enqueued,
            b"queue-operation" => RecordKind::Dequeued,
            b"cost-state" => RecordKind::Exit,
            b"custom-title" => RecordKind::CustomTitle,
            b"ai-title" => RecordKind::GeneratedTitle,
            b"pr-link" => RecordKind::PullRequest,
            b"relocated" => RecordKind::Relocated,
            b"agent-setting" => RecordKind::AgentSetting,
            _ => RecordKind::Other,
        }
    }
}

/// Whether the tables know one of `Index::other_types`: how to count it, or that it is not sent.
pub(crate) fn is_known_type(name: &str) -> bool {
    match name.strip_prefix(ATTACHMENT_LEAD) {
        Some(name) => {
            TRANSCRIPT.attachments.contains_key(name) || TRANSCRIPT.unsent_attachments.has(name)
        }
        None => TRANSCRIPT.unsent_records.has(name),
    }
}
