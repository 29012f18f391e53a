//! Finds and indexes transcripts, and yields the events of any stretch.
//!
//! A position is a record's place in the index. Whatever takes an `end` sees only the records before it, so the
//! same code serves the live window, an earlier one and a replay that must not look ahead.

mod about;
mod attachments;
mod copies;
mod dialogs;
mod event;
mod find;
pub mod history;
pub mod hook;
mod index;
mod listings;
mod messages;
pub mod pause;
mod prompts;
mod record;
mod replay;
mod scan;
mod shell;
mod skim;
mod tools;
mod walk;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use about::About;
pub use copies::FileCopy;
pub use event::{Compaction, Event, Response, Run, SkillRun, Step, Stretch, Task, Touch, Usage, Way};
pub use find::{Archive, Saved};
use index::{Index, Mark};
pub use listings::{server_name, server_of};
pub use prompts::{Channel, Prompt, is_plan_prompt, own_words};
use record::Record;
use serde_json::Value;

use crate::paths;

/// The end of a transcript that is enough to show its client and model.
const TAIL_BYTES: u64 = 512 << 10;
/// Past this many warnings for one file, the rest are only counted.
const MOST_WARNINGS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {fault}", path.display())]
    Unreadable { path: PathBuf, fault: io::Error },
    #[error("{} is not a Claude Code transcript: {reason}", path.display())]
    NotATranscript { path: PathBuf, reason: &'static str },
    #[error("no session has the file, id or name `{asked}`; `ctxplan sessions` lists them")]
    NotFound { asked: String },
    #[error("`{asked}` starts the ids of several sessions: {}", ids.join(", "))]
    Ambiguous { asked: String, ids: Vec<String> },
}

/// An open transcript and its index.
#[derive(Debug)]
pub struct Transcript {
    pub path: PathBuf,
    file: File,
    index: Index,
    /// The session's folder, and the folder that stands for it on this machine.
    moved: Option<(PathBuf, PathBuf)>,
    faults: RefCell<BTreeMap<u32, String>>,
    /// The windows found so far, by their end.
    walked: RefCell<BTreeMap<usize, walk::Walk>>,
}

impl Transcript {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut transcript = Self::unread(path)?;
        transcript.refresh()?;
        let index = &transcript.index;
        let reason = match (index.records, index.bad_lines.len() + usize::from(index.unfinished_line.is_some())) {
            (0, 0) => "it is empty",
            (0, _) if transcript.bytes(0, 64).is_ok_and(|start| start.contains(&0)) => {
                "it is binary, compressed or UTF-16"
            }
            (0, _) => "none of its lines is a JSON record with a `type`",
            _ if index.entries.is_empty() && !index.has_session => "none of its records belongs to a session",
            _ => return Ok(transcript),
        };
        Err(Error::NotATranscript { path: path.to_owned(), reason })
    }

    /// The client and model of a transcript, from its last lines alone.
    pub fn glance(path: &Path) -> Option<About> {
        let start = path.metadata().ok()?.len().saturating_sub(TAIL_BYTES);
        let transcript = Self::open_from(path, start).ok()?;
        Some(transcript.about(transcript.end()))
    }

    /// The records from the byte at `offset` on. A line that starts before it is skipped.
    pub fn open_from(path: &Path, offset: u64) -> Result<Self, Error> {
        let mut transcript = Self::unread(path)?;
        transcript.index = Index::starting_at(offset);
        transcript.refresh()?;
        Ok(transcript)
    }

    /// Indexes what has been appended since the last scan, and tells whether there is a new record.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        let before = self.end();
        self.walked.get_mut().remove(&before);
        let scanned = scan::scan(&mut self.index, &self.file, &self.path);
        scanned.map_err(|fault| Error::Unreadable { path: self.path.clone(), fault })?;
        Ok(self.end() > before)
    }

    /// The position after the last record.
    pub fn end(&self) -> usize {
        self.index.entries.len()
    }

    pub fn has_messages(&self) -> bool {
        self.index.entries.iter().any(|entry| matches!(entry.mark, Mark::Prompt | Mark::User | Mark::Assistant))
    }

    /// Takes every path below `from` to lie below `to`.
    pub fn relocate(&mut self, from: PathBuf, to: PathBuf) {
        self.moved = Some((from, to));
    }

    pub fn is_relocated(&self) -> bool {
        self.moved.is_some()
    }

    /// A warning for each line that could not be used.
    pub fn warnings(&self) -> Vec<String> {
        let (file, faults) = (self.path.display(), self.faults.borrow());
        let bad = self.index.bad_lines.iter().map(|&line| (line, "it is not a JSON record, so it is skipped"));
        let unfinished = self.index.unfinished_line.map(|line| (line, "it is half-written, so it is skipped"));
        let mut all = bad.chain(faults.iter().map(|(&line, fault)| (line, fault.as_str()))).chain(unfinished);
        let first = all.by_ref().take(MOST_WARNINGS);
        let mut warnings: Vec<_> = first.map(|(line, fault)| format!("{file}, line {line}: {fault}")).collect();
        warnings.extend(
            Some(all.count()).filter(|more| *more > 0).map(|more| format!("{file}: {more} more lines have faults")),
        );
        warnings
    }

    fn unread(path: &Path) -> Result<Self, Error> {
        let unreadable = |fault| Error::Unreadable { path: path.to_owned(), fault };
        // Opening a pipe would wait for a writer.
        if !fs::metadata(path).map_err(unreadable)?.is_file() {
            return Err(Error::NotATranscript { path: path.to_owned(), reason: "it is not a regular file" });
        }
        let file = File::open(path).map_err(unreadable)?;
        Ok(Self {
            path: path.to_owned(),
            file,
            index: Index::default(),
            moved: None,
            faults: RefCell::default(),
            walked: RefCell::default(),
        })
    }

    /// Parses the record at `position` and hands it to `take`. One that doesn't parse gives a warning.
    fn read<T>(&self, position: usize, take: impl FnOnce(Record) -> T) -> Option<T> {
        let (start, end) = self.index.entries[position].result;
        self.with_line(position, start as usize..end as usize, |line| serde_json::from_str(line).map(take))
    }

    /// All of the record at `position`.
    fn value(&self, position: usize) -> Option<Value> {
        self.with_line(position, 0..0, |line| serde_json::from_str(line))
    }

    /// Parses a line, with the value at `abridged` cut down to its short fields.
    fn with_line<T>(
        &self,
        position: usize,
        abridged: Range<usize>,
        parse: impl FnOnce(&str) -> serde_json::Result<T>,
    ) -> Option<T> {
        let entry = self.index.entries[position];
        let parsed = self.bytes(entry.offset, entry.bytes.into()).and_then(|mut line| {
            record::abridge(&mut line, abridged);
            Ok(parse(&record::mended(&line))?)
        });
        parsed.inspect_err(|fault| self.warn(position, format_args!("it is skipped: {fault}"))).ok()
    }

    fn bytes(&self, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (&self.file, Vec::with_capacity(most as usize));
        file.seek(SeekFrom::Start(offset))?;
        file.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn warn(&self, position: usize, fault: impl Display) {
        self.faults.borrow_mut().insert(self.index.entries[position].line, fault.to_string());
    }

    fn path_of(&self, written: &str, cwd: &Path) -> PathBuf {
        let path = paths::from_transcript(written, cwd);
        let moved = self
            .moved
            .as_ref()
            .and_then(|(from, to)| Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect()));
        moved.unwrap_or(path)
    }
}
