//! A transcript that is kept up with as its file grows.

use std::fs::File;
use std::io;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use anyhow::Context;

use super::{Options, Selector};
use crate::files::{Disk, Reader};
use crate::transcript::{Followed, Transcript, TranscriptAt};

/// Enough of a file's end to hold a record's id or time, which no other file has in that place.
const ENDING_BYTES: u64 = 1024;

pub(crate) struct Tail {
    file: Rc<Transcript>,
    followed: Rc<Followed>,
    seen: Seen,
}

/// What tells a file that was appended to from one that was cut, overwritten or replaced.
#[derive(PartialEq)]
struct Seen {
    #[cfg(unix)]
    inode: u64,
    #[cfg(not(unix))]
    created: Option<std::time::SystemTime>,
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
        let metadata = file.metadata()?;
        let length = length.min(metadata.len());
        let mut ending = Vec::new();
        let start = file.seek(SeekFrom::Start(length.saturating_sub(ENDING_BYTES)))?;
        file.take(length - start).read_to_end(&mut ending)?;
        Ok(Self {
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&metadata),
            #[cfg(not(unix))]
            created: metadata.created().ok(),
            length,
            ending,
        })
    }
}
