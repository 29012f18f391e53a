//! Keeps up with the transcript that a watch shows, as its file grows and as sessions start and are
//! cleared.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Context;
use same_file::Handle;

use super::{Options, Selector, Session};
use crate::compact::Source;
use crate::files::{Disk, Reader, Warning};
use crate::spec::{ConfigDir, Kind, Spec};
use crate::transcript::{Followed, Metadata, Store, Transcript, TranscriptAt, own_words};

/// Enough of a file's end to hold a record's id or time, which no other file has in that place.
const ENDING_BYTES: u64 = 1024;

pub(crate) struct Follower {
    options: Options,
    /// Each transcript that has been looked at, so that coming back to one costs only its new
    /// lines.
    tails: HashMap<PathBuf, Tail>,
    /// The session that the user chose. Without one, the project's newest is shown.
    chosen: Option<PathBuf>,
    /// The transcripts that can't be the chosen session's continuation.
    older: HashSet<PathBuf>,
}

impl Follower {
    pub(crate) fn new(options: &Options, selector: &Selector) -> anyhow::Result<Self> {
        let mut follower = Self {
            options: options.clone(),
            tails: HashMap::new(),
            chosen: None,
            older: HashSet::new(),
        };
        let reader = Reader::new(Disk);
        if (options.agent.is_some() || !matches!(selector, Selector::Current(None)))
            && let Some((transcript, _)) = options.find(&reader, selector)?
        {
            // Its continuation will be filed under its own folder, wherever this runs.
            let own_dir = Metadata::read(&transcript, transcript.end()).cwd;
            if let Some(dir) = own_dir.filter(|dir| reader.is_dir(dir)) {
                follower.options.cwd = dir;
            }
            follower.older = follower.paths().into_iter().collect();
            let path = transcript.path.clone();
            follower.tails.insert(path.clone(), Tail::new(transcript)?);
            follower.chosen = Some(path);
        }
        Ok(follower)
    }

    /// The session as it stands now, with its warnings. A line that is being written is no cause
    /// for one.
    pub(crate) fn look(&mut self, options: &Options) -> anyhow::Result<(Session, Vec<Warning>)> {
        let reader = Rc::new(Reader::new(Disk));
        let tail = self.current()?;
        let session = match tail {
            Some(tail) => Session::at(options, reader, tail.transcript(), Source::Disk),
            None => Session::fresh(options, reader),
        };
        let mut warnings = session.warnings();
        if tail.is_some_and(Tail::is_in_mid_line) {
            warnings.clear();
        }
        Ok((session, warnings))
    }

    /// The transcript to show now, if there is one yet.
    fn current(&mut self) -> anyhow::Result<Option<&Tail>> {
        let path = if let Some(chosen) = self.chosen.take() {
            let next = self.continuation(&chosen).or_else(|| self.moved(&chosen));
            self.chosen = next.or(Some(chosen));
            self.chosen.clone()
        } else {
            self.search(|store| Some(store.newest_first(store.each_of_project()).next()?.0.path))
        };
        path.map(|path| self.tail(&path)).transpose()
    }

    /// A reader remembers what it has seen, so each search has a new one.
    fn search<T>(&self, search: impl FnOnce(&Store) -> T) -> T {
        self.options.with_store(&Reader::new(Disk), search)
    }

    /// Where a transcript is now, if its session has entered a worktree or another folder.
    fn moved(&self, path: &Path) -> Option<PathBuf> {
        let id = path.file_stem().filter(|_| !path.exists())?;
        self.search(|store| store.with_id(&id.to_string_lossy()))
    }

    /// The folders in which a change can matter, some of which may not be there yet.
    pub(crate) fn dirs(&self) -> BTreeSet<PathBuf> {
        self.search(|store| {
            let places = store.project.up_to_git_root();
            let mut dirs = BTreeSet::from_iter(store.dirs_of_worktrees());
            dirs.extend(places.filter_map(|place| store.machine.project_dir(place)));
            // The folder of a new worktree shows here first.
            dirs.extend(store.machine.config_dir(ConfigDir::Projects));
            dirs.extend(
                self.chosen
                    .iter()
                    .filter_map(|path| Some(path.parent()?.to_owned())),
            );
            dirs
        })
    }

    /// The project's transcripts, last changed first.
    fn paths(&self) -> Vec<PathBuf> {
        self.search(|store| store.each_of_project().map(|file| file.path).collect())
    }

    /// `/clear` starts a file that doesn't name the session it came from. That is taken to be the
    /// last one active.
    fn continuation(&mut self, chosen: &Path) -> Option<PathBuf> {
        let paths = self.paths();
        let (older, new): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| self.older.contains(*path));
        let was_last_active = older.first().is_some_and(|path| *path == chosen);
        for path in new.into_iter().rev() {
            let Ok(transcript) = self.tail(path).map(Tail::transcript) else {
                continue;
            };
            let is_cleared = opens_with_clear(&transcript);
            // A file that shows neither may still come to open with `/clear`.
            if is_cleared || !transcript.prompts().is_empty() {
                self.older.insert(path.clone());
            }
            if is_cleared && was_last_active {
                return Some(path.clone());
            }
        }
        None
    }

    fn tail(&mut self, path: &Path) -> anyhow::Result<&Tail> {
        let tail = match self.tails.remove(path) {
            Some(mut tail) => tail.catch_up(&self.options).map(|()| tail),
            None => Tail::open(path, &self.options),
        };
        Ok(self.tails.entry(path.to_owned()).or_insert(tail?))
    }
}

fn opens_with_clear(transcript: &TranscriptAt) -> bool {
    let opening = transcript.opening(&Spec::new(Spec::newest_client(), None));
    opening
        .pieces()
        .any(|piece| piece.kind == Kind::Command && own_words(piece.text()).starts_with("/clear"))
}

pub(crate) struct Tail {
    file: Rc<Transcript>,
    followed: Rc<Followed>,
    seen: Seen,
}

/// What tells a file that was appended to from one that was cut, overwritten or replaced.
#[derive(PartialEq)]
struct Seen {
    file: Handle,
    length: u64,
    ending: Vec<u8>,
}

impl Tail {
    pub(crate) fn open(path: &Path, options: &Options) -> anyhow::Result<Self> {
        let found = options.find(&Reader::new(Disk), &Selector::Named(path.to_owned()))?;
        Self::new(found.context("no such session")?.0)
    }

    pub(crate) fn new(transcript: Transcript) -> anyhow::Result<Self> {
        Ok(Self {
            seen: Seen::up_to(u64::MAX, &transcript.path)?,
            file: Rc::new(transcript),
            followed: Rc::default(),
        })
    }

    /// Indexes what was appended, or all of a file that is no longer the same.
    pub(crate) fn catch_up(&mut self, options: &Options) -> anyhow::Result<()> {
        let path = self.file.path.clone();
        let is_same = Seen::up_to(self.seen.length, &path).is_ok_and(|now| now == self.seen);
        match Rc::get_mut(&mut self.file) {
            Some(transcript) if is_same => {
                transcript.refresh()?;
                self.seen = Seen::up_to(u64::MAX, &path)?;
            }
            _ => *self = Self::open(&path, options)?,
        }
        Ok(())
    }

    pub(crate) fn transcript(&self) -> TranscriptAt {
        TranscriptAt::resumed(Rc::clone(&self.file), Rc::clone(&self.followed))
    }

    pub(crate) fn is_in_mid_line(&self) -> bool {
        !self.seen.ending.ends_with(b"\n")
    }
}

impl Seen {
    fn up_to(length: u64, path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let length = length.min(file.metadata()?.len());
        let mut ending = Vec::new();
        let start = file.seek(SeekFrom::Start(length.saturating_sub(ENDING_BYTES)))?;
        (&file).take(length - start).read_to_end(&mut ending)?;
        Ok(Self {
            file: Handle::from_file(file)?,
            length,
            ending,
        })
    }
}
