//! Finds the records of one window by following parents back from its end, with the index alone.

use std::cell::LazyCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attachment_type::AttachmentType;
use super::id::Id;
use super::index::{Index, RecordKind};

/// One window's records.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    /// The position before which the window ends.
    pub end: usize,
    /// The compaction that opened it.
    pub boundary: Option<usize>,
    /// The position at which the window before it ends. That is its boundary, unless a rewind has
    /// since undone some of what the compaction kept.
    pub earlier_end: Option<usize>,
    /// The chain from its first record on, with the kept records in their place.
    pub records: Rc<[usize]>,
    /// The records that the compaction kept from the window before.
    pub kept: Rc<FxHashSet<usize>>,
}

/// What a compaction kept of the window before it.
#[derive(Default)]
struct Kept {
    /// The record after which the kept ones are sent.
    anchor: Option<usize>,
    records: Vec<usize>,
}

/// What it means that a record after a compaction names its parent.
enum ParentLink {
    Plain,
    /// The parent is a kept record, and following it would lead past the summary by mistake.
    Bypass,
    /// The user went back into the kept part, and this many of its records are left.
    Rewind(usize),
}

impl Kept {
    fn link(&self, index: &Index, boundary: usize, child: usize, parent: usize) -> ParentLink {
        let is_prompt = |position: usize| index.entries[position].kind == RecordKind::Prompt;
        let holds_prompt = |left: usize| self.records[left..].iter().copied().any(is_prompt);
        if Some(parent) == self.anchor {
            // What a compaction restores follows its summary. A prompt that skips all that went
            // back to the first kept one.
            let first_child =
                (parent + 1..child).find(|&between| index.entries[between].id.is_some());
            let skips = first_child.is_some_and(|first| !is_prompt(first));
            if skips && is_prompt(child) && holds_prompt(0) && parent != boundary {
                return ParentLink::Rewind(0);
            }
            return ParentLink::Plain;
        }
        if parent > boundary {
            return ParentLink::Plain;
        }
        let Some(place) = self.records.iter().position(|&kept| kept == parent) else {
            return ParentLink::Plain;
        };
        // Only a prompt can follow a rewind, and only if it has undone another prompt.
        if !is_prompt(child) || !(holds_prompt(place + 1) || (boundary..child).any(is_prompt)) {
            return ParentLink::Bypass;
        }
        // "Summarize from here" keeps the start of its window, so going back into that undoes the
        // summary.
        let undoes_summary = self.anchor == Some(boundary)
            && index.latest(RecordKind::Boundary, boundary).next() < Some(parent);
        if undoes_summary {
            ParentLink::Plain
        } else {
            ParentLink::Rewind(place + 1)
        }
    }
}

impl Chain {
    /// The window that ends before the position `end`. A branch that a rewind left is no part of
    /// it.
    pub(crate) fn ending_at(index: &Index, end: usize) -> Self {
        let entries = &index.entries;
        let live_end = rewound_to(index, end).map_or(end, |leaf| leaf + 1);
        let last_boundary = index.latest(RecordKind::Boundary, live_end).next();
        let mut kept = kept_by(index, last_boundary, end);
        let before = |position: usize| entries[..position].iter().rposition(|it| it.id.is_some());

        let mut records = Vec::new();
        let mut seen = FxHashSet::default();
        // The earliest record so far, from which the walk goes on if it meets a loop.
        let mut lowest = end;
        let mut first_undone = None;
        let mut next = before(live_end);
        while let Some(position) = next {
            records.push(position);
            seen.insert(position);
            lowest = lowest.min(position);
            let entry = &entries[position];
            let Some(parent) = entry.parent.filter(|_| entry.kind != RecordKind::Boundary) else {
                break;
            };
            // The copy of a tool's result names the old call, so carried rows go by the file's order.
            next = index
                .position(parent)
                .filter(|&parent| parent < end && !index.is_carried(position));
            if let Some((parent, boundary)) = next.zip(last_boundary)
                && boundary < position
            {
                match kept.link(index, boundary, position, parent) {
                    ParentLink::Plain => {}
                    ParentLink::Bypass => next = None,
                    ParentLink::Rewind(left) => {
                        first_undone = kept.records.drain(left..).min();
                        next = kept.anchor;
                    }
                }
            }
            // A parent that is lost, or that closes a loop, gives way to the order of the file.
            next = next.or_else(|| before(position));
            if next.is_some_and(|next| seen.contains(&next)) {
                next = before(lowest);
            }
        }
        records.reverse();

        let first = records.first().copied();
        let boundary = first.filter(|&first| entries[first].kind == RecordKind::Boundary);
        // A rewind can lead past the last compaction, into an earlier window.
        if boundary != last_boundary {
            first_undone = None;
            kept = kept_by(index, boundary, end);
        }
        let mut all_kept = FxHashSet::from_iter(kept.records.iter().copied());
        all_kept.extend(records.iter().filter(|&&it| index.is_carried(it)));
        let first_undone = first_undone.or_else(|| undone_copy(index, boundary?, end, &seen));
        let anchor = records.iter().position(|&it| Some(it) == kept.anchor);
        let after_anchor = anchor.map_or(records.len().min(1), |anchor| anchor + 1);
        kept.records.retain(|&position| seen.insert(position));
        records.splice(after_anchor..after_anchor, kept.records);
        Self {
            end,
            boundary,
            earlier_end: boundary.map(|boundary| first_undone.unwrap_or(boundary).min(boundary)),
            records: records.into(),
            kept: Rc::new(all_kept),
        }
    }

    /// Its records, without those that its compaction kept from the window before.
    pub(crate) fn unkept(&self) -> Vec<usize> {
        let records = self.records.iter().copied();
        records.filter(|it| !self.kept.contains(it)).collect()
    }

    /// The window's records in the order sent, each with whether it is on the chain. Parallel calls
    /// and hooks leave live records beside the chain, among the dead ones.
    pub(crate) fn with_neighbours(&self, index: &Index) -> Vec<(usize, bool)> {
        let on_chain: FxHashSet<_> = self.records.iter().copied().collect();
        let first = self.records.first().copied().unwrap_or(self.end);
        let mut beside = (first..self.end)
            .filter(|position| !on_chain.contains(position) && !index.is_carried(*position))
            .peekable();
        let mut records = Vec::new();
        for &position in self.records.iter() {
            while let Some(other) = beside.next_if(|&other| other < position) {
                records.push((other, false));
            }
            records.push((position, true));
        }
        records.extend(beside.map(|other| (other, false)));
        records
    }
}

/// The records of successive windows, each once and in order, without a plugin's copies. Parallel
/// calls and their results lie beside the chain, and are known by the response that they share with
/// a record on it.
pub(crate) fn live_records(index: &Index, chains: &[Chain]) -> Vec<usize> {
    let responses = responses(index, chains);
    let mut seen = FxHashSet::default();
    let mut live = Vec::new();
    for (position, on_chain) in chains.iter().flat_map(|chain| chain.with_neighbours(index)) {
        let entry = index.entries[position];
        let call = match entry.kind {
            RecordKind::User if !on_chain => entry.parent.and_then(|call| index.position(call)),
            _ => Some(position),
        };
        let response = call.and_then(|call| index.entries[call].response);
        let is_live = on_chain || response.is_some_and(|id| responses.contains(&id));
        if is_live && !index.is_carried(position) && seen.insert(position) {
            live.push(position);
        }
    }
    live
}

/// The ids of the responses on these chains.
pub(crate) fn responses(index: &Index, chains: &[Chain]) -> FxHashSet<Id> {
    let records = chains.iter().flat_map(|chain| chain.records.iter());
    records
        .filter_map(|&position| index.entries[position].response)
        .collect()
}

/// The original of the first prompt that the compaction at `boundary` copied, and that a rewind has
/// since undone. `live` holds the records of its window.
fn undone_copy(
    index: &Index,
    boundary: usize,
    end: usize,
    live: &FxHashSet<usize>,
) -> Option<usize> {
    let kind = |position: usize| index.entries[position].kind;
    (boundary + 1..end)
        .take_while(|&position| kind(position) != RecordKind::Boundary)
        .filter(|&position| kind(position) == RecordKind::Prompt && !live.contains(&position))
        .find_map(|position| index.originals.get(&position).copied())
}

/// The last record that a rewind left, if the compaction at `boundary` came straight after one. No
/// prompt is written between the two, so the boundary alone shows that the records before it are a
/// dead branch.
fn rewound_to(index: &Index, boundary: usize) -> Option<usize> {
    let parent = index.boundary(boundary)?.logical_parent?;
    let kept = kept_by(index, Some(boundary), boundary + 1);
    // "Summarize from here" names the end of the part that it keeps, and the prompts after that
    // were live.
    if kept.anchor == Some(boundary) {
        return None;
    }
    let leaf = kept
        .records
        .into_iter()
        .fold(index.position(parent)?, usize::max);
    let queued = RecordKind::Attachment(AttachmentType::QueuedCommand);
    let mut skipped = index.entries.get(leaf + 1..boundary)?.iter();
    skipped
        .any(|entry| entry.kind == RecordKind::Prompt || entry.kind == queued)
        .then_some(leaf)
}

/// A boundary lists the kept records, or in older clients names the first and the last of them.
fn kept_by(index: &Index, boundary: Option<usize>, end: usize) -> Kept {
    let find = |uuid: &String| index.position(Id::new(uuid)).filter(|&it| it < end);
    let mut kept = Kept::default();
    let Some(links) = boundary.and_then(|boundary| index.boundary(boundary)) else {
        return kept;
    };
    if let Some(list) = &links.metadata.preserved_messages {
        kept.anchor = find(&list.anchor_uuid);
        kept.records = list.uuids.iter().filter_map(find).collect();
    } else if let Some(segment) = &links.metadata.preserved_segment {
        kept.anchor = find(&segment.anchor_uuid);
        let head = find(&segment.head_uuid).unwrap_or(end);
        // Each step goes back in the file, so a loop of parents ends.
        let records = std::iter::successors(find(&segment.tail_uuid), |&child| {
            index
                .position(index.entries[child].parent?)
                .filter(|&parent| parent < child)
        });
        kept.records = records.take_while(|&position| position >= head).collect();
        kept.records.reverse();
    }
    kept
}

/// The position of each copy, with that of the record which it repeats.
///
/// The client's own compaction lists what it keeps. A plugin hands back rows instead, and the client
/// writes each again behind the boundary: under a new id, and with its old time.
pub(super) fn originals(index: &Index) -> FxHashMap<usize, usize> {
    let entries = &index.entries;
    // Older clients don't name the original, so it is the first record of that kind and time.
    let by_time = LazyCell::new(|| {
        let places = entries.iter().enumerate().rev();
        FxHashMap::from_iter(places.map(|(position, entry)| ((entry.at(), entry.kind), position)))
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
        let is_older =
            entry.at().is_some() && entry.at() < entries[boundary].at() && entry.id.is_some();
        // A summary and the echo of `/compact` are older than their boundary too.
        has_copies |= is_older && matches!(entry.kind, RecordKind::Prompt | RecordKind::Assistant);
        let original = match index.named_original(position) {
            None if has_copies && is_older => by_time.get(&(entry.at(), entry.kind)).copied(),
            named => named,
        };
        if let Some(original) = original.filter(|&original| original < boundary) {
            originals.insert(position, original);
        }
    }
    originals
}
