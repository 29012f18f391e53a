//! Feeds a transcript's lines to its index. A long file is scanned in parts, one for each core.

use std::fs::File;
use std::io;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::index::{Index, LONGEST_LINE_BYTES, Thread};

const BUFFER_BYTES: usize = 128 << 10;
/// Less than this is not worth sharing out.
const MIN_SHARED_BYTES: u64 = 1 << 20;
/// This much is scanned at a time, since the parts' entries are held twice while they are joined.
const MAX_SHARED_BYTES: u64 = 128 << 20;

/// Indexes `file` from where the last scan stopped.
pub(crate) fn scan(index: &mut Index, file: &File, path: &Path) -> io::Result<()> {
    let length = file.metadata()?.len();
    while length.saturating_sub(index.scanned_bytes) > MIN_SHARED_BYTES
        && scan_parts(index, file, path, length)?
    {}
    index.extend(lines_from(file, index.scanned_bytes)?)
}

/// The same, as far as the byte at `end`.
pub(crate) fn scan_up_to(index: &mut Index, file: &File, end: u64) -> io::Result<()> {
    let start = index.scanned_bytes;
    index.extend(lines_from(file, start)?.take(end.saturating_sub(start)))
}

/// Scans the next few parts side by side, and tells whether all joined up. One that doesn't, such
/// as one that ends in a half-written line, is left for the plain scan, which knows the line
/// numbers to report.
fn scan_parts(index: &mut Index, file: &File, path: &Path, length: u64) -> io::Result<bool> {
    let cores = rayon::current_num_threads();
    let share = (length - index.scanned_bytes).min(MAX_SHARED_BYTES) / cores as u64;
    let mut bounds = vec![index.scanned_bytes];
    for part in 0..cores {
        let guess = length.min(bounds[part] + share);
        bounds.push(
            guess
                + lines_from(file, guess)?
                    .take(LONGEST_LINE_BYTES)
                    .skip_until(b'\n')? as u64,
        );
    }
    let parts: Vec<_> = bounds
        .par_windows(2)
        .map(|bounds| scan_part(path, &index.thread, bounds[0]..bounds[1]))
        .collect();
    for part in parts {
        let Some(part) = part else { return Ok(false) };
        index.append(part);
    }
    Ok(true)
}

fn scan_part(path: &Path, thread: &Thread, bytes: Range<u64>) -> Option<Index> {
    let file = File::open(path).ok()?;
    let mut part = Index::new(thread.clone(), bytes.start);
    part.extend(
        lines_from(&file, bytes.start)
            .ok()?
            .take(bytes.end - bytes.start),
    )
    .ok()?;
    (part.scanned_bytes == bytes.end).then_some(part)
}

fn lines_from(mut file: &File, offset: u64) -> io::Result<impl BufRead> {
    file.seek(SeekFrom::Start(offset))?;
    Ok(BufReader::with_capacity(BUFFER_BYTES, file))
}
