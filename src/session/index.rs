//! One streaming scan that notes each record's id, parent, kind and place. Bodies stay on disk.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, Read};
use std::num::NonZeroU64;

use rustc_hash::FxHashMap;

use super::record::{Record, mended};
use super::skim::{Members, unquoted};
use super::{dialogs, prompts};

/// A longer line is refused.
pub const LONGEST_LINE_BYTES: u64 = 256 << 20;
/// A file with this many lines and no record among them is not a transcript.
const LINES_TO_GIVE_UP_AFTER: u32 = 1000;

/// The hash of a uuid or message id, which keeps the index small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(NonZeroU64);

impl Id {
    pub fn of(text: impl AsRef<[u8]>) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_ref());
        Self(NonZeroU64::new(hasher.finish()).unwrap_or(NonZeroU64::MIN))
    }
}

/// What a record is, as far as finding it again requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A user record that opens a turn.
    Prompt,
    User,
    Assistant,
    Attachment(Attached),
    Boundary,
    System,
    /// A client exited here.
    Exit,
    CustomTitle,
    GeneratedTitle,
    PullRequest,
    FileHistory,
    /// A prompt was typed while the client was busy.
    Enqueued,
    /// The client took a prompt off its queue.
    Dequeued,
    /// A link of the chain that holds nothing for the model.
    Other,
}

/// The attachments that matter outside their own window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attached {
    /// The system prompt and tools.
    Snapshot,
    Model,
    Environment,
    /// What arrived in mid-turn, such as the user's words.
    Queued,
    HookOutput,
    Nested,
    SkillFolder,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub mark: Mark,
    pub id: Option<Id>,
    pub parent: Option<Id>,
    /// The response that an assistant record is a part of.
    pub response: Option<Id>,
    /// Whether it is a tool's result that may hold words that the user typed in a dialog.
    pub may_hold_typed: bool,
    pub line: u32,
    pub offset: u64,
    pub bytes: u32,
    /// Where in the line its `toolUseResult` starts and ends.
    pub result: (u32, u32),
}

/// The main conversation's records in file order, each id once.
#[derive(Debug, Default)]
pub struct Index {
    pub entries: Vec<Entry>,
    positions: FxHashMap<Id, u32>,
    /// The lines that are not records.
    pub bad_lines: Vec<u32>,
    /// The last line, if it is cut off. The next scan reads it again.
    pub unfinished_line: Option<u32>,
    /// How many lines held a record of any kind.
    pub records: u32,
    /// Whether any record names a session.
    pub has_session: bool,
    /// Where the next scan starts.
    pub scanned_bytes: u64,
    ended_lines: u32,
}

impl Index {
    /// An index of the lines from this offset on, numbered from 1.
    pub fn starting_at(offset: u64) -> Self {
        Self { scanned_bytes: offset, ..Self::default() }
    }

    /// Adds the index of the lines that follow.
    pub fn append(&mut self, later: Self) {
        let lines = self.ended_lines;
        later.entries.into_iter().for_each(|entry| self.push(Entry { line: lines + entry.line, ..entry }));
        self.bad_lines.extend(later.bad_lines.into_iter().map(|line| lines + line));
        self.records += later.records;
        self.has_session |= later.has_session;
        self.ended_lines += later.ended_lines;
        self.scanned_bytes = later.scanned_bytes;
    }

    /// Adds the lines of `source`, which stands at `scanned_bytes`.
    pub fn extend(&mut self, mut source: impl BufRead) -> io::Result<()> {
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
            if source.by_ref().take(LONGEST_LINE_BYTES).read_until(b'\n', &mut spanning)? as u64 == LONGEST_LINE_BYTES {
                let number = self.ended_lines + 1;
                return Err(io::Error::other(format!("line {number} is over {} MiB", LONGEST_LINE_BYTES >> 20)));
            }
            self.take_line(&spanning);
            if !spanning.ends_with(b"\n") {
                break;
            }
        }
        Ok(())
    }

    fn take_line(&mut self, line: &[u8]) {
        let (number, has_ended) = (self.ended_lines + 1, line.ends_with(b"\n"));
        let is_whole = without_bom(line).trim_ascii().is_empty() || self.add(line, number);
        if !is_whole && !has_ended {
            self.unfinished_line = Some(number);
            return;
        }
        self.bad_lines.extend((!is_whole).then_some(number));
        self.scanned_bytes += line.len() as u64;
        self.ended_lines += u32::from(has_ended);
    }

    pub fn position(&self, id: Id) -> Option<usize> {
        self.positions.get(&id).map(|&position| position as usize)
    }

    /// The positions of the records before `end` that bear a mark, latest first.
    pub fn marked(&self, mark: Mark, end: usize) -> impl Iterator<Item = usize> {
        (0..end).rev().filter(move |&position| self.entries[position].mark == mark)
    }

    /// Notes one line, and tells whether it was a record.
    fn add(&mut self, line: &[u8], number: u32) -> bool {
        let Some(head) = Head::of(without_bom(line)) else { return false };
        self.records += 1;
        self.has_session |= head.has_session;
        let (id, mark) = (head.uuid.map(Id::of), head.mark(line));
        if head.is_sidechain || (id.is_none() && mark == Mark::Other) {
            return true;
        }
        let place = |part: &[u8]| (part.as_ptr().addr() - line.as_ptr().addr()) as u32;
        self.push(Entry {
            mark,
            id,
            parent: head.parent.map(Id::of),
            response: if mark == Mark::Assistant { field(head.message, b"id").map(Id::of) } else { None },
            may_hold_typed: mark == Mark::User && dialogs::may_hold_typed(head.message, head.result),
            line: number,
            offset: self.scanned_bytes,
            bytes: line.len() as u32,
            result: head.result.map_or((0, 0), |result| (place(result), place(result) + result.len() as u32)),
        });
        true
    }

    /// Of an id that is written twice, the first record counts.
    fn push(&mut self, entry: Entry) {
        let position = self.entries.len() as u32;
        if entry.id.is_none_or(|id| *self.positions.entry(id).or_insert(position) == position) {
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
    is_sidechain: bool,
    result: Option<&'l [u8]>,
    has_session: bool,
}

impl<'l> Head<'l> {
    fn of(line: &'l [u8]) -> Option<Self> {
        let (mut head, mut members) = (Self::default(), Members::of(line));
        for (key, value) in members.by_ref() {
            match key {
                b"type" => head.kind = unquoted(value),
                b"subtype" | b"operation" => head.subtype = unquoted(value),
                b"uuid" if value != b"null" => head.uuid = Some(unquoted(value)?),
                b"parentUuid" => head.parent = unquoted(value),
                b"message" => head.message = value,
                b"attachment" => head.attachment = value,
                b"isSidechain" => head.is_sidechain = value == b"true",
                b"toolUseResult" => head.result = Some(value),
                b"sessionId" => head.has_session = true,
                _ => {}
            }
        }
        (members.was_whole() && head.kind.is_some()).then_some(head)
    }

    fn mark(&self, line: &[u8]) -> Mark {
        let opens_turn =
            || serde_json::from_str::<Record>(&mended(line)).is_ok_and(|record| prompts::opens_turn(&record));
        match self.kind.unwrap_or_default() {
            b"user" if self.result.is_none() && opens_turn() => Mark::Prompt,
            b"user" => Mark::User,
            b"assistant" => Mark::Assistant,
            b"attachment" => Mark::Attachment(match field(self.attachment, b"type") {
                Some(b"prompt_snapshot") => Attached::Snapshot,
                Some(b"model") => Attached::Model,
                Some(b"environment") => Attached::Environment,
                Some(b"queued_command") => Attached::Queued,
                Some(b"hook_additional_context" | b"hook_system_message") => Attached::HookOutput,
                Some(b"nested_memory") => Attached::Nested,
                Some(b"dynamic_skill") => Attached::SkillFolder,
                _ => Attached::Other,
            }),
            b"system" if matches!(self.subtype, Some(b"compact_boundary")) => Mark::Boundary,
            b"system" => Mark::System,
            b"queue-operation" if matches!(self.subtype, Some(b"enqueue")) => Mark::Enqueued,
            b"queue-operation" => Mark::Dequeued,
            b"cost-state" => Mark::Exit,
            b"custom-title" => Mark::CustomTitle,
            b"ai-title" => Mark::GeneratedTitle,
            b"pr-link" => Mark::PullRequest,
            b"file-history-snapshot" => Mark::FileHistory,
            _ => Mark::Other,
        }
    }
}

/// A string member of an object.
fn field<'j>(object: &'j [u8], name: &[u8]) -> Option<&'j [u8]> {
    unquoted(Members::of(object).find(|(key, _)| *key == name)?.1)
}

fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}
