//! Parses many records on every core, a little ahead of the one thread that takes them in order.

use std::fs::File;
use std::{io, mem};

use rayon::prelude::*;

use super::bytes;
use super::index::IndexEntry;

/// The records that start within one block of the file are one job, and are read with one call.
const BLOCK_BYTES: u64 = 32 << 10;
/// So many jobs are done ahead. More would only touch more memory.
const JOBS_AHEAD: usize = 8;

/// A record is large, and would otherwise be copied at every step.
type ParsedLine<T> = (usize, io::Result<Box<T>>);

/// Hands `take` what `parse` makes of the line at each of `positions`, or the reason why it can't
/// be had.
pub(super) fn each<T: Send>(
    file: &File,
    entries: &[IndexEntry],
    positions: &[usize],
    parse: impl Fn(&IndexEntry, &[u8]) -> io::Result<T> + Sync,
    mut take: impl FnMut(usize, io::Result<Box<T>>),
) {
    let block = |position: usize| entries[position].offset / BLOCK_BYTES;
    let jobs: Vec<_> = positions
        .chunk_by(|&one, &next| one < next && block(one) == block(next))
        .collect();
    let mut ready: Vec<Vec<ParsedLine<T>>> = Vec::new();
    // The empty batch at the end takes what the last one has parsed.
    for batch in jobs.chunks(JOBS_AHEAD).chain([&[][..]]) {
        let earlier = mem::take(&mut ready);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                ready = batch
                    .par_iter()
                    .map(|job| parse_block(file, entries, job, &parse))
                    .collect()
            });
            for (position, parsed) in earlier.into_iter().flatten() {
                take(position, parsed);
            }
        });
    }
}

/// `positions` rise, and there is at least one.
fn parse_block<T>(
    file: &File,
    entries: &[IndexEntry],
    positions: &[usize],
    parse: impl Fn(&IndexEntry, &[u8]) -> io::Result<T>,
) -> Vec<ParsedLine<T>> {
    let start = entries[positions[0]].offset;
    let lines = bytes::read(
        file,
        start..entries[positions[positions.len() - 1]].span().end,
    );
    let parse = |entry: &IndexEntry| {
        let lines = lines.as_ref().map_err(io::Error::kind)?;
        let line = &lines[(entry.offset - start) as usize..][..entry.bytes as usize];
        parse(entry, line).map(Box::new)
    };
    positions
        .iter()
        .map(|&position| (position, parse(&entries[position])))
        .collect()
}
