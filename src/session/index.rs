//! One streaming scan that notes each record's id, parent, kind and place. Bodies stay on disk.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, Read};
use std::num::NonZeroU64;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::prompts;
use super::record::{Record, mended};

/// A longer line is refused.
pub const LONGEST_LINE_BYTES: u64 = 256 << 20;
/// A file with this many lines and no record among them is not a transcript.
const LINES_TO_GIVE_UP_AFTER: u32 = 1000;

/// The hash of a uuid or message id, which keeps the index small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(NonZeroU64);

impl Id {
    pub fn of(text: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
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
    pub line: u32,
    pub offset: u64,
    pub bytes: u32,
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
    /// Adds the lines of `source`, which stands at `scanned_bytes`.
    pub fn extend(&mut self, mut source: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        self.unfinished_line = None;
        while self.records > 0 || self.ended_lines < LINES_TO_GIVE_UP_AFTER {
            line.clear();
            let (bytes, number) =
                (source.by_ref().take(LONGEST_LINE_BYTES).read_until(b'\n', &mut line)?, self.ended_lines + 1);
            if bytes as u64 == LONGEST_LINE_BYTES {
                return Err(io::Error::other(format!("line {number} is over {} MiB", LONGEST_LINE_BYTES >> 20)));
            }
            let is_whole = line.trim_ascii().is_empty() || self.add(&line, number);
            match (is_whole, line.ends_with(b"\n")) {
                (true, true) => {}
                (false, true) => self.bad_lines.push(number),
                (true, false) => {
                    self.scanned_bytes += bytes as u64;
                    break;
                }
                (false, false) => {
                    self.unfinished_line = Some(number);
                    break;
                }
            }
            self.scanned_bytes += bytes as u64;
            self.ended_lines = number;
        }
        Ok(())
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
        let text = mended(line);
        let Ok(head) = serde_json::from_str::<Head>(&text) else { return false };
        self.records += 1;
        self.has_session |= head.session_id.is_some();
        let (id, mark) = (head.uuid.map(Id::of), head.mark(&text));
        let is_repeat = id.is_some_and(|id| self.positions.contains_key(&id));
        if head.is_sidechain == Some(true) || is_repeat || (id.is_none() && mark == Mark::Other) {
            return true;
        }
        self.positions.extend(id.map(|id| (id, self.entries.len() as u32)));
        self.entries.push(Entry {
            mark,
            id,
            parent: head.parent_uuid.map(Id::of),
            response: head.message.and_then(|message| message.id).map(Id::of),
            line: number,
            offset: self.scanned_bytes,
            bytes: line.len() as u32,
        });
        true
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head<'l> {
    #[serde(rename = "type")]
    kind: &'l str,
    subtype: Option<&'l str>,
    uuid: Option<&'l str>,
    parent_uuid: Option<&'l str>,
    is_sidechain: Option<bool>,
    message: Option<Inner<'l>>,
    attachment: Option<Inner<'l>>,
    tool_use_result: Option<IgnoredAny>,
    session_id: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Inner<'l> {
    id: Option<&'l str>,
    #[serde(rename = "type")]
    kind: Option<&'l str>,
}

impl Head<'_> {
    fn mark(&self, line: &str) -> Mark {
        let opens_turn = || serde_json::from_str::<Record>(line).is_ok_and(|record| prompts::opens_turn(&record));
        match self.kind {
            "user" if self.tool_use_result.is_none() && opens_turn() => Mark::Prompt,
            "user" => Mark::User,
            "assistant" => Mark::Assistant,
            "attachment" => Mark::Attachment(match self.attachment.as_ref().and_then(|attachment| attachment.kind) {
                Some("prompt_snapshot") => Attached::Snapshot,
                Some("model") => Attached::Model,
                Some("environment") => Attached::Environment,
                Some("queued_command") => Attached::Queued,
                Some("nested_memory") => Attached::Nested,
                Some("dynamic_skill") => Attached::SkillFolder,
                _ => Attached::Other,
            }),
            "system" if self.subtype == Some("compact_boundary") => Mark::Boundary,
            "system" => Mark::System,
            "cost-state" => Mark::Exit,
            "custom-title" => Mark::CustomTitle,
            "ai-title" => Mark::GeneratedTitle,
            "pr-link" => Mark::PullRequest,
            "file-history-snapshot" => Mark::FileHistory,
            _ => Mark::Other,
        }
    }
}
