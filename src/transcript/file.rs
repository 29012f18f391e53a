//! An open transcript: its index, its records by position, and its windows.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use super::attachment_type::AttachmentType;
use super::chain::Chain;
use super::event::{Compaction, Occasion, RecentWindows};
use super::index::{Index, IndexEntry, RecordKind, Thread, is_known_type};
use super::record::Record;
use super::{bytes, chain, read_ahead, record, scan, usage};
use crate::files::{Warning, WarningKind};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::paths;
use crate::tokens::Tokens;

/// Past this many warnings for one file, the rest are only counted.
const MAX_WARNINGS: usize = 5;
/// What a compaction writes lies within this many records of its boundary.
const MAX_OPENING_RECORDS: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {err}", path.display())]
    Unreadable { path: PathBuf, err: io::Error },
    #[error("{} is not a Claude Code transcript: {reason}", path.display())]
    NotATranscript { path: PathBuf, reason: &'static str },
    #[error("no session has the file, id or name `{asked}`; `ctxplan sessions` lists them")]
    NotFound { asked: String },
    #[error("`{asked}` starts several ids: {}", ids.join(", "))]
    Ambiguous { asked: String, ids: Vec<String> },
    #[error("no subagent has the id, type or description `{asked}`; the types here are {types}")]
    NoAgent { asked: String, types: String },
    #[error("the transcript of subagent {id} is not beside its session's")]
    AgentNotLogged { id: String },
}

impl Error {
    pub(super) fn unreadable(path: &Path, err: io::Error) -> Self {
        let path = path.to_owned();
        Self::Unreadable { path, err }
    }

    fn not_a_transcript(path: &Path, reason: &'static str) -> Self {
        let path = path.to_owned();
        Self::NotATranscript { path, reason }
    }

    /// For a run over many files, which goes on without this one.
    pub fn warning(&self) -> Warning {
        Warning::without_path(WarningKind::TranscriptSkipped(self.to_string()))
    }
}

/// What tells a subagent from the others of its session.
#[derive(Clone, Debug, Default)]
pub struct Subagent {
    pub id: String,
    /// Such as `Explore`.
    pub kind: Option<String>,
    /// The few words in which its call describes the task.
    pub description: Option<String>,
}

/// One subagent's run.
#[derive(Clone, Debug, Default)]
pub(crate) struct AgentRun {
    pub agent: Subagent,
    /// Its own transcript, if that is at hand.
    pub path: Option<PathBuf>,
    /// What it has returned to the session. One that was resumed returns again.
    pub answers: Vec<String>,
    /// The size of its window at its end, as the session was told.
    pub last_size: Option<Tokens>,
}

/// What the records read so far say of subagents, so that a watch reads each only once.
#[derive(Debug, Default)]
pub(super) struct AgentRecords {
    /// By the position of a call's result.
    pub launches: BTreeMap<usize, Option<AgentRun>>,
    /// The texts that hold a notification, before the position `searched`.
    pub notices: Vec<String>,
    pub searched: usize,
}

/// An open transcript and its index.
#[derive(Debug)]
pub struct Transcript {
    pub path: PathBuf,
    file: File,
    pub(super) index: Index,
    /// What is known of the subagent whose transcript this is.
    pub subagent: Option<Subagent>,
    /// The session's folder, and the folder that stands for it on this machine.
    moved: Option<(PathBuf, PathBuf)>,
    /// What was wrong with the records read so far, by line.
    problems: RefCell<BTreeMap<u32, WarningKind>>,
    /// The windows found so far, by their end.
    chains: RefCell<BTreeMap<usize, Chain>>,
    pub(super) recent: RecentWindows,
    pub(super) agent_records: RefCell<AgentRecords>,
}

/// A transcript that is no longer open, and that any thread can open again without a new scan.
#[derive(Clone, Debug)]
pub(crate) struct Closed {
    pub path: PathBuf,
    index: Index,
    subagent: Option<Subagent>,
}

impl Closed {
    pub(crate) fn open(&self) -> Result<Transcript, Error> {
        let mut transcript = Transcript::unread(&self.path, Thread::Main, 0)?;
        transcript.index = self.index.clone();
        transcript.subagent = self.subagent.clone();
        transcript.refresh()?;
        Ok(transcript)
    }
}

impl Transcript {
    /// Without its index, it takes no memory until it is opened and scanned again.
    pub(crate) fn closed(&self, keeps_index: bool) -> Closed {
        Closed {
            path: self.path.clone(),
            index: if keeps_index {
                self.index.clone()
            } else {
                Index::new(self.index.thread.clone(), 0)
            },
            subagent: self.subagent.clone(),
        }
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        let transcript = Self::open_from(path, 0)?;
        let index = &transcript.index;
        let has_other_lines = !index.bad_lines.is_empty() || index.unfinished_line.is_some();
        let reason = match index.records {
            0 if !has_other_lines => "it is empty",
            0 if transcript.starts_with_binary() => "it is binary, compressed or UTF-16",
            0 => "none of its lines is a JSON record with a `type`",
            _ if index.entries.is_empty() && !index.has_session => {
                "none of its records belongs to a session"
            }
            _ => return Ok(transcript),
        };
        Err(Error::not_a_transcript(path, reason))
    }

    /// The records from the byte at `offset` on. A line that starts before it is skipped.
    pub fn open_from(path: &Path, offset: u64) -> Result<Self, Error> {
        Self::unread(path, Thread::of_file(path), offset)?.scanned()
    }

    /// The records that lie whole within a range of bytes.
    pub fn open_part(path: &Path, bytes: Range<u64>) -> Result<Self, Error> {
        let mut transcript = Self::unread(path, Thread::of_file(path), bytes.start)?;
        let scanned = scan::scan_up_to(&mut transcript.index, &transcript.file, bytes.end);
        scanned.map_err(|err| Error::unreadable(path, err))?;
        Ok(transcript)
    }

    /// This transcript as a subagent's, if it holds nothing else and only its file's name didn't
    /// say so.
    pub(super) fn or_its_subagents(self) -> Result<Self, Error> {
        match self.index.other_thread.clone() {
            Some(thread) if !self.has_messages() => Self::unread(&self.path, thread, 0)?.scanned(),
            _ => Ok(self),
        }
    }

    /// The subagents whose records stand among its own, as one transcript.
    pub(crate) fn inline_subagents(&self) -> Result<Option<Self>, Error> {
        if self.index.thread != Thread::Main || self.index.other_thread.is_none() {
            return Ok(None);
        }
        let mut inline = Self::unread(&self.path, Thread::Inline, 0)?.scanned()?;
        inline.subagent = Some(Subagent::default());
        Ok(Some(inline))
    }

    /// The types of line in it that the tables don't know.
    pub(crate) fn unknown_types(&self) -> BTreeSet<String> {
        let mut types = self.index.other_types.clone();
        types.retain(|name| !is_known_type(name));
        types
    }

    fn scanned(mut self) -> Result<Self, Error> {
        self.refresh()?;
        Ok(self)
    }

    fn starts_with_binary(&self) -> bool {
        bytes::head(&self.path, 64).is_ok_and(|start| start.contains(&0))
    }

    /// Indexes what has been appended since the last scan, and tells whether there is a new record.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        let before = self.end();
        // A watch would otherwise hold a chain for every length that the file has had.
        self.chains.get_mut().remove(&before);
        let scanned = scan::scan(&mut self.index, &self.file, &self.path);
        scanned.map_err(|err| Error::unreadable(&self.path, err))?;
        self.index.originals = chain::originals(&self.index);
        Ok(self.end() > before)
    }

    /// The position after the last record.
    pub fn end(&self) -> usize {
        self.index.entries.len()
    }

    pub fn has_messages(&self) -> bool {
        (0..self.end()).any(|position| self.is_message(position))
    }

    /// Whether the user's side or the model speaks in a record.
    pub(super) fn is_message(&self, position: usize) -> bool {
        use RecordKind::{Assistant, Prompt, User};
        matches!(self.kind(position), Prompt | User | Assistant)
    }

    /// Takes every path below `from` to lie below `to`.
    pub fn relocate(&mut self, from: PathBuf, to: PathBuf) {
        self.moved = Some((from, to));
        // What has been replayed holds the old paths.
        self.recent = RecentWindows::default();
    }

    pub fn is_relocated(&self) -> bool {
        self.moved.is_some()
    }

    /// A warning for each line that could not be used.
    pub fn warnings(&self) -> Vec<Warning> {
        let index = &self.index;
        let bad = index
            .bad_lines
            .iter()
            .map(|&line| (line, WarningKind::NotARecord));
        let unfinished = index
            .unfinished_line
            .map(|line| (line, WarningKind::HalfWritten));
        let mut all = bad.chain(self.problems.borrow().clone()).chain(unfinished);
        let first = all.by_ref().take(MAX_WARNINGS);
        let mut warnings: Vec<_> = first
            .map(|(line, kind)| Warning {
                line: Some(line),
                ..Warning::new(&self.path, kind)
            })
            .collect();
        let more = all.count();
        if more > 0 {
            warnings.push(Warning::new(&self.path, WarningKind::MoreBadLines(more)));
        }
        warnings
    }

    /// The compactions that lead up to `end`, latest first. Each is read only when it is asked for.
    pub fn latest_compactions(&self, end: usize) -> impl Iterator<Item = Compaction> {
        let chains = std::iter::successors(Some(self.chain(end)), |later| {
            Some(self.chain(later.earlier_end?))
        });
        chains.filter_map(|chain| self.compaction(&chain))
    }

    /// The compaction that opened a window.
    pub(super) fn compaction(&self, chain: &Chain) -> Option<Compaction> {
        let (boundary, position) = chain.boundary.zip(chain.earlier_end)?;
        let record = self.read(boundary, |record| record)?;
        let metadata = record.compact_metadata.unwrap_or_default();
        let lists_kept =
            metadata.preserved_messages.is_some() || metadata.preserved_segment.is_some();
        // The client's own summary is the first message that it writes.
        let first_message = (boundary + 1..chain.end).find(|&later| self.is_message(later));
        let lacks_summary = first_message
            .is_some_and(|first| self.has(first, |record| record.is_compact_summary != Some(true)));
        Some(Compaction {
            position,
            line: self.index.entries[boundary].line,
            at: self.at(boundary),
            version: record.version,
            occasion: self.occasion(metadata.trigger.as_deref(), boundary + 1..chain.end),
            is_by_plugin: lacks_summary && !lists_kept,
            tokens_before: metadata.pre_tokens.and_then(usage::plausible),
            kept_messages: lists_kept || !chain.kept.is_empty(),
        })
    }

    /// A boundary's `trigger` only tells automatic from manual. The records `after` it tell the rest.
    fn occasion(&self, trigger: Option<&str>, after: Range<usize>) -> Occasion {
        let mut opening = after
            .take(MAX_OPENING_RECORDS)
            .take_while(|&later| self.kind(later) != RecordKind::Prompt);
        let is_idle_note = |later| {
            let tag = TRANSCRIPT.idle_compaction_tag.as_str();
            self.kind(later) == RecordKind::System
                && self.has(later, |record| record.tag.is_some_and(|it| it == tag))
        };
        let is_partial = |summary| self.has(summary, |it| it.is_partial_summary);
        match trigger {
            Some("auto") if opening.any(is_idle_note) => Occasion::Idle,
            Some("auto") => Occasion::Threshold,
            _ if self.all(RecordKind::User, opening).take(1).any(is_partial) => {
                Occasion::RewindMenu
            }
            _ => Occasion::Command,
        }
    }

    /// The records of the window that ends at `end`.
    pub(super) fn chain(&self, end: usize) -> Chain {
        let mut chains = self.chains.borrow_mut();
        let chain = chains.entry(end);
        chain
            .or_insert_with(|| Chain::ending_at(&self.index, end))
            .clone()
    }

    /// The windows that lead up to `end`, oldest first.
    pub(super) fn chains(&self, end: usize) -> Vec<Chain> {
        let earlier = |later: &Chain| {
            Some(self.chain(later.earlier_end?)).filter(|chain| !chain.records.is_empty())
        };
        let mut chains: Vec<_> = std::iter::successors(Some(self.chain(end)), earlier).collect();
        chains.reverse();
        chains
    }

    /// The records of those windows, each once and in order.
    pub(super) fn live_records(&self, end: usize) -> Vec<usize> {
        chain::live_records(&self.index, &self.chains(end))
    }

    pub(super) fn kind(&self, position: usize) -> RecordKind {
        self.index.entries[position].kind
    }

    /// When the record at `position` was written, if it says.
    pub(super) fn at(&self, position: usize) -> Option<Timestamp> {
        self.index.entries[position].at()
    }

    /// The position of the last record of one kind before `end`.
    pub(super) fn last(&self, kind: RecordKind, end: usize) -> Option<usize> {
        self.index.latest(kind, end).next()
    }

    /// The records of one kind among `positions`.
    pub(super) fn all(
        &self,
        kind: RecordKind,
        positions: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        positions.filter(move |&it| self.kind(it) == kind)
    }

    /// The attachments of one type before `end`, latest first.
    pub(super) fn attachments(
        &self,
        kind: AttachmentType,
        end: usize,
    ) -> impl Iterator<Item = Value> {
        let positions = self.index.latest(RecordKind::Attachment(kind), end);
        positions.filter_map(|position| self.attachment(position))
    }

    fn unread(path: &Path, thread: Thread, offset: u64) -> Result<Self, Error> {
        let unreadable = |err| Error::unreadable(path, err);
        // Opening a pipe would wait for a writer.
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(Error::not_a_transcript(path, "it is not a regular file"));
        }

        Ok(Self {
            path: path.to_owned(),
            file: File::open(path).map_err(unreadable)?,
            index: Index::new(thread, offset),
            subagent: None,
            moved: None,
            problems: RefCell::default(),
            chains: RefCell::default(),
            recent: RecentWindows::default(),
            agent_records: RefCell::default(),
        })
    }

    /// Parses the record at `position` and hands it to `take`. One that doesn't parse gives a
    /// warning.
    pub(super) fn read<T>(&self, position: usize, take: impl FnOnce(Record) -> T) -> Option<T> {
        let entry = self.index.entries[position];
        let line = self.line(position);
        let parsed = line.and_then(|line| Ok(entry.parse(&line)?));
        self.or_warn(position, parsed).map(take)
    }

    /// Whether the record at `position` parses, and passes `test`.
    pub(super) fn has(&self, position: usize, test: impl FnOnce(Record) -> bool) -> bool {
        self.read(position, test) == Some(true)
    }

    /// The text of the message at `position`.
    pub(super) fn text(&self, position: usize) -> Option<String> {
        self.read(position, |record| Some(record.message?.content.into_text()))?
    }

    pub(super) fn attachment(&self, position: usize) -> Option<Value> {
        self.read(position, |record| record.attachment)?
    }

    /// Reads many records in order, which are parsed ahead on the other cores.
    pub(super) fn read_each(&self, positions: &[usize], mut take: impl FnMut(usize, Record)) {
        let entries = &self.index.entries;
        let parse = |entry: &IndexEntry, line: &[u8]| Ok(entry.parse(line)?);
        read_ahead::each(&self.file, entries, positions, parse, |position, parsed| {
            if let Some(record) = self.or_warn(position, parsed) {
                take(position, *record);
            }
        });
    }

    /// All of the record at `position`.
    pub(super) fn value(&self, position: usize) -> Option<Value> {
        let line = self.line(position);
        let parsed = line.and_then(|line| Ok(serde_json::from_str(&record::repaired(&line))?));
        self.or_warn(position, parsed)
    }

    /// Hands `take` what `parse` makes of each line that is `wanted`. One that it can't read is
    /// passed over, since a replay warns of it.
    pub(super) fn skim_each<T: Send>(
        &self,
        wanted: impl Fn(&IndexEntry) -> bool,
        parse: impl Fn(&IndexEntry, &[u8]) -> io::Result<T> + Sync,
        mut take: impl FnMut(usize, T),
    ) {
        let entries = &self.index.entries;
        let positions = Vec::from_iter((0..entries.len()).filter(|&it| wanted(&entries[it])));
        read_ahead::each(
            &self.file,
            entries,
            &positions,
            parse,
            |position, parsed| {
                if let Ok(parsed) = parsed {
                    take(position, *parsed);
                }
            },
        );
    }

    pub(super) fn line(&self, position: usize) -> io::Result<Vec<u8>> {
        self.bytes(self.index.entries[position].span())
    }

    pub(super) fn bytes(&self, span: Range<u64>) -> io::Result<Vec<u8>> {
        bytes::read(&self.file, span)
    }

    fn or_warn<T>(&self, position: usize, parsed: io::Result<T>) -> Option<T> {
        parsed
            .inspect_err(|err| self.warn(position, WarningKind::BadRecord(err.to_string())))
            .ok()
    }

    pub(super) fn warn(&self, position: usize, kind: WarningKind) {
        let line = self.index.entries[position].line;
        self.problems.borrow_mut().insert(line, kind);
    }

    /// A folder that a record names in full.
    pub(super) fn dir_of(&self, written: &str) -> PathBuf {
        self.path_of(written, Path::new(""))
    }

    /// A path that a record names, made absolute from `cwd`, and moved along if the session's
    /// folder has moved.
    pub(super) fn path_of(&self, written: &str, cwd: &Path) -> PathBuf {
        let path = paths::from_transcript(written, cwd);
        match &self.moved {
            Some((from, to)) if let Ok(rest) = path.strip_prefix(from) => {
                to.components().chain(rest.components()).collect()
            }
            _ => path,
        }
    }
}
