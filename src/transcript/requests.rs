//! The measured requests of a whole transcript, without their content. Those of dead branches
//! count, since they were paid for.

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::Transcript;
use super::id::Id;
use super::index::RecordKind;
use super::usage::Usage;

/// What one record of a response says of it.
#[derive(Clone, Debug)]
pub(crate) struct Billed {
    pub id: Option<Id>,
    /// The position after its last record.
    pub end: usize,
    pub at: Option<Timestamp>,
    pub model: String,
    pub usage: Usage,
}

/// One for each record before `end` that has a usage. Every record of a response repeats it.
pub(crate) fn read(transcript: &Transcript, end: usize) -> impl Iterator<Item = Billed> {
    let responses = (0..end).filter(|&position| transcript.kind(position) == RecordKind::Assistant);
    responses.filter_map(|position| billed_at(transcript, position))
}

fn billed_at(transcript: &Transcript, position: usize) -> Option<Billed> {
    transcript.read(position, |record| {
        Some(Billed {
            id: transcript.index.entries[position].response_id(),
            end: position + 1,
            at: record.at,
            usage: record.usage()?,
            model: record.message?.model.unwrap_or_default(),
        })
    })?
}

/// Each request once and in order, as its fullest record has it.
pub(crate) fn all(transcript: &Transcript) -> Vec<Billed> {
    merged(read(transcript, transcript.end()))
}

/// The same from the position `start` on, without the responses that are `known`.
pub(crate) fn others(transcript: &Transcript, start: usize, known: &FxHashSet<Id>) -> Vec<Billed> {
    let is_other = |&position: &usize| {
        let entry = transcript.index.entries[position];
        entry.kind == RecordKind::Assistant
            && entry.response_id().is_none_or(|id| !known.contains(&id))
    };
    merged(
        (start..transcript.end())
            .filter(is_other)
            .filter_map(|position| billed_at(transcript, position)),
    )
}

fn merged(records: impl Iterator<Item = Billed>) -> Vec<Billed> {
    let mut requests: Vec<Billed> = Vec::new();
    let mut places = FxHashMap::default();
    for record in records {
        // Some relays give every response one id, so the size has to tell them apart.
        let place = *places
            .entry((record.id, record.usage.request()))
            .or_insert(requests.len());
        match requests.get_mut(place) {
            Some(known) if known.usage.output <= record.usage.output => *known = record,
            Some(known) => known.end = record.end,
            None => requests.push(record),
        }
    }
    requests
}
