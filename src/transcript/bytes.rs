//! Reads parts of a transcript's file, each at its own offset, so that threads can share it.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;
use serde::Deserialize;

/// What is read at a time in a search from the end.
pub(super) const CHUNK_BYTES: u64 = 64 << 10;
/// Chunks overlap by this much, which is more than lies before the subtype in a boundary's line.
const OVERLAP_BYTES: u64 = 1024;

pub(super) fn read(file: &File, span: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (span.end - span.start) as usize];
    #[cfg(unix)]
    std::os::unix::fs::FileExt::read_exact_at(file, &mut bytes, span.start)?;
    // Windows reads less of a regular file only at its end. This moves the cursor, which every scan
    // sets before it reads.
    #[cfg(windows)]
    if std::os::windows::fs::FileExt::seek_read(file, &mut bytes, span.start)? < bytes.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}

/// Up to `max` bytes from the start of a file.
pub(super) fn head(path: &Path, max: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read(&file, 0..file.metadata()?.len().min(max))
}

/// Up to `max` bytes from the end of a file.
pub(super) fn tail(path: &Path, max: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read(&file, length.saturating_sub(max)..length)
}

/// The JSON string after the first `key` in a file's first chunk. This is asked of every transcript
/// of a project, so no record is parsed.
pub(super) fn first_string(path: &Path, key: &str) -> Option<String> {
    let head = head(path, CHUNK_BYTES).ok()?;
    let value = &head[memmem::find(&head, key.as_bytes())? + key.len()..];
    String::deserialize(&mut serde_json::Deserializer::from_slice(value)).ok()
}

/// A part of a file that is searched from its end.
pub(super) struct Stretch {
    pub start: u64,
    bytes: Vec<u8>,
}

impl Stretch {
    /// The offset of the last JSON string with this text, quotes included. Inside a string the
    /// quotes are escaped, so no text that a tool printed can match.
    pub(super) fn last(&self, string: &str) -> Option<u64> {
        let found = memmem::find_iter(&self.bytes, string).last()?;
        Some(self.start + found as u64)
    }

    /// An offset just before the line of its last compaction.
    pub(super) fn last_compaction(&self) -> Option<u64> {
        let subtype = self.last("\"compact_boundary\"")?;
        Some(subtype.saturating_sub(OVERLAP_BYTES))
    }
}

/// The first `length` bytes of a file in overlapping stretches, last first.
pub(super) fn backwards(file: &File, length: u64) -> impl Iterator<Item = io::Result<Stretch>> {
    let ends = std::iter::successors(Some(length), |&end| {
        (end > CHUNK_BYTES).then(|| end - CHUNK_BYTES + OVERLAP_BYTES)
    });
    ends.map(|end| {
        let start = end.saturating_sub(CHUNK_BYTES);
        read(file, start..end).map(|bytes| Stretch { start, bytes })
    })
}
