//! Feeds a transcript's lines to its index. A long file is scanned in parts, one for each core.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;

use super::index::{Index, LONGEST_LINE_BYTES};

const BUFFER_BYTES: usize = 128 << 10;
/// Less than this is not worth starting threads for.
const LEAST_SHARED_BYTES: u64 = 8 << 20;
/// This much is scanned at a time, since the parts' entries are held twice while they are joined.
const MOST_SHARED_BYTES: u64 = 128 << 20;

/// Indexes `file` from where the last scan stopped.
pub fn scan(index: &mut Index, file: &File, path: &Path) -> io::Result<()> {
    let length = file.metadata()?.len();
    while length.saturating_sub(index.scanned_bytes) > LEAST_SHARED_BYTES && scan_parts(index, file, path, length)? {}
    index.extend(lines_from(file, index.scanned_bytes)?)
}

/// Scans the next few parts side by side, and tells whether all joined up. One that doesn't, such as one that ends
/// in a half-written line, is left for the plain scan, which knows the line numbers to report.
fn scan_parts(index: &mut Index, file: &File, path: &Path, length: u64) -> io::Result<bool> {
    let cores = rayon::current_num_threads();
    let share = (length - index.scanned_bytes).min(MOST_SHARED_BYTES) / cores as u64;
    let mut bounds = vec![index.scanned_bytes];
    for part in 0..cores {
        let guess = length.min(bounds[part] + share);
        bounds.push(guess + lines_from(file, guess)?.take(LONGEST_LINE_BYTES).skip_until(b'\n')? as u64);
    }
    let scan_part = |bounds: &[u64]| {
        let (file, mut part) = (File::open(path).ok()?, Index::starting_at(bounds[0]));
        part.extend(lines_from(&file, bounds[0]).ok()?.take(bounds[1] - bounds[0])).ok()?;
        Some(part).filter(|part| part.scanned_bytes == bounds[1])
    };
    let parts: Vec<_> = bounds.par_windows(2).map(scan_part).collect();
    Ok(parts.into_iter().all(|part| part.map(|part| index.append(part)).is_some()))
}

fn lines_from(mut file: &File, offset: u64) -> io::Result<impl BufRead> {
    file.seek(SeekFrom::Start(offset))?;
    Ok(BufReader::with_capacity(BUFFER_BYTES, file))
}
