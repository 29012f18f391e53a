//! The rows that a plugin's compaction carries into the next window.
//!
//! The client's own compaction lists what it keeps. A plugin hands back rows instead, and the client
//! writes each again behind the boundary: under a new id, and with its old time.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::index::{Index, RecordKind};

/// The position of each copy, with that of the record which it repeats.
pub(super) fn originals(index: &Index) -> FxHashMap<usize, usize> {
    let entries = &index.entries;
    // Older clients don't name the original, so it is the first record of that kind and time.
    let by_time = LazyCell::new(|| {
        let places = entries.iter().enumerate().rev();
        places
            .map(|(position, entry)| ((entry.time, entry.kind), position))
            .collect::<FxHashMap<_, _>>()
    });
    let mut originals = FxHashMap::default();
    let mut boundary = None;
    let mut has_copies = false;
    for (position, entry) in entries.iter().enumerate() {
        if entry.kind == RecordKind::Boundary {
            boundary = Some(position);
            has_copies = false;
        }
        let Some(boundary) = boundary else { continue };
        let is_older = (1..entries[boundary].time).contains(&entry.time) && entry.id.is_some();
        // A summary and the echo of `/compact` are older than their boundary too.
        has_copies |= is_older && matches!(entry.kind, RecordKind::Prompt | RecordKind::Assistant);
        let original = match index.named_original(position) {
            None if has_copies && is_older => by_time.get(&(entry.time, entry.kind)).copied(),
            named => named,
        };
        if let Some(original) = original.filter(|&original| original < boundary) {
            originals.insert(position, original);
        }
    }
    originals
}
