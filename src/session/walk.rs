//! Finds the records of one window by following parents back from its end, with the index alone.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Transcript;
use super::index::{Attached, Entry, Id, Mark};
use super::record::CompactMetadata;

/// One window's records.
#[derive(Clone, Debug)]
pub struct Walk {
    /// The position before which the window ends.
    pub end: usize,
    /// The compaction that opened it.
    pub boundary: Option<usize>,
    /// The chain from its first record on, with the kept records in their place.
    pub chain: Rc<[usize]>,
    /// The records that the compaction kept from the window before.
    pub kept: Rc<FxHashSet<usize>>,
}

impl Transcript {
    /// The windows that lead up to `end`, oldest first. A branch that a rewind left is in none of them.
    pub(super) fn walks(&self, end: usize) -> Vec<Walk> {
        let earlier = |walk: &Walk| Some(self.walk(walk.boundary?)).filter(|walk| !walk.chain.is_empty());
        let mut walks: Vec<_> = std::iter::successors(Some(self.walk(end)), earlier).collect();
        walks.reverse();
        walks
    }

    pub(super) fn walk(&self, end: usize) -> Walk {
        self.walked.borrow_mut().entry(end).or_insert_with(|| self.walk_back(end)).clone()
    }

    fn walk_back(&self, end: usize) -> Walk {
        let entries = &self.index.entries;
        let live_end = self.rewound_to(end).map_or(end, |leaf| leaf + 1);
        let last_boundary = self.index.marked(Mark::Boundary, live_end).next();
        let mut kept = last_boundary.map(|boundary| self.kept_by(boundary, end)).unwrap_or_default();
        let before = |position: usize| (0..position).rev().find(|&earlier| entries[earlier].id.is_some());
        let (mut chain, mut seen, mut lowest) = (Vec::new(), FxHashSet::default(), end);
        let mut next = before(live_end);
        while let Some(position) = next {
            chain.push(position);
            seen.insert(position);
            lowest = lowest.min(position);
            let Some(parent) = entries[position].parent.filter(|_| entries[position].mark != Mark::Boundary) else {
                break;
            };
            let passes_boundary = |parent: usize| {
                last_boundary.is_some_and(|boundary| parent < boundary && boundary < position)
                    && kept.records.contains(&parent)
            };
            next = self.index.position(parent).filter(|&parent| parent < end && !passes_boundary(parent));
            next = next.or_else(|| before(position));
            if next.is_some_and(|next| seen.contains(&next)) {
                next = before(lowest);
            }
        }
        chain.reverse();
        let boundary = chain.first().copied().filter(|&first| entries[first].mark == Mark::Boundary);
        if boundary != last_boundary {
            kept = boundary.map(|boundary| self.kept_by(boundary, end)).unwrap_or_default();
        }
        let anchor =
            chain.iter().position(|&position| Some(position) == kept.anchor).map_or(chain.len().min(1), |at| at + 1);
        chain.splice(anchor..anchor, kept.records.iter().copied().filter(|&position| seen.insert(position)));
        Walk { end, boundary, chain: chain.into(), kept: Rc::new(kept.records.into_iter().collect()) }
    }

    /// The last record that a rewind left, if the compaction at `boundary` came straight after one. No prompt is
    /// written between the two, so the boundary alone shows that the records before it are a dead branch.
    fn rewound_to(&self, boundary: usize) -> Option<usize> {
        let entries = &self.index.entries;
        entries.get(boundary).filter(|entry| entry.mark == Mark::Boundary)?;
        let parent = self.read(boundary, |record| record.logical_parent_uuid.map(Id::of))??;
        let kept = self.kept_by(boundary, boundary + 1);
        // "Summarize from here" names the end of the part that it keeps, and the prompts after that were live.
        if kept.anchor == Some(boundary) {
            return None;
        }
        let leaf = kept.records.into_iter().fold(self.index.position(parent)?, usize::max);
        let is_said = |entry: &Entry| matches!(entry.mark, Mark::Prompt | Mark::Attachment(Attached::Queued));
        entries.get(leaf + 1..boundary)?.iter().any(is_said).then_some(leaf)
    }

    /// The records of successive windows, each once and in order. Parallel calls and their results lie beside the
    /// chain, and are known by the response that they share with a record on it.
    pub(super) fn live_records(&self, walks: &[Walk]) -> Vec<usize> {
        let entries = &self.index.entries;
        let chains = walks.iter().flat_map(|walk| walk.chain.iter());
        let responses: FxHashSet<_> = chains.filter_map(|&position| entries[position].response).collect();
        let is_live_response = |position: usize| entries[position].response.is_some_and(|id| responses.contains(&id));
        let is_live_beside = |position: usize| match entries[position].mark {
            Mark::Assistant => is_live_response(position),
            Mark::User => {
                let call = entries[position].parent.and_then(|parent| self.index.position(parent));
                call.is_some_and(is_live_response)
            }
            _ => false,
        };
        let mut seen = FxHashSet::default();
        let records = walks.iter().flat_map(|walk| self.in_order(walk));
        let live = records.filter(|&(position, on_chain)| on_chain || is_live_beside(position));
        live.map(|(position, _)| position).filter(|&position| seen.insert(position)).collect()
    }

    fn kept_by(&self, boundary: usize, end: usize) -> Kept {
        let metadata = self.read(boundary, |record| record.compact_metadata).flatten().unwrap_or_default();
        let find = |uuid: &String| self.index.position(Id::of(uuid)).filter(|&position| position < end);
        match metadata {
            CompactMetadata { preserved_messages: Some(list), .. } => {
                Kept { anchor: find(&list.anchor_uuid), records: list.uuids.iter().filter_map(find).collect() }
            }
            CompactMetadata { preserved_segment: Some(segment), .. } => {
                let head = find(&segment.head_uuid).unwrap_or(end);
                let parent = |&child: &usize| {
                    self.index.position(self.index.entries[child].parent?).filter(|&parent| parent < child)
                };
                let records = std::iter::successors(find(&segment.tail_uuid), parent);
                let mut records: Vec<_> = records.take_while(|&position| position >= head).collect();
                records.reverse();
                Kept { anchor: find(&segment.anchor_uuid), records }
            }
            _ => Kept::default(),
        }
    }

    /// A window's records in the order sent, each with whether it is on the chain. Parallel calls and hooks leave
    /// live records beside the chain, among the dead ones.
    pub(super) fn in_order(&self, walk: &Walk) -> Vec<(usize, bool)> {
        let on_chain: FxHashSet<_> = walk.chain.iter().copied().collect();
        let first = walk.chain.first().copied().unwrap_or(walk.end);
        let mut beside = (first..walk.end).filter(|position| !on_chain.contains(position)).peekable();
        let mut records = Vec::new();
        for &position in walk.chain.iter() {
            records
                .extend(std::iter::from_fn(|| beside.next_if(|&other| other < position)).map(|other| (other, false)));
            records.push((position, true));
        }
        records.extend(beside.map(|other| (other, false)));
        records
    }
}

#[derive(Default)]
struct Kept {
    anchor: Option<usize>,
    records: Vec<usize>,
}
