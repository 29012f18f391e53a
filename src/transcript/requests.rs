//! The measured requests of a whole transcript, without their content. Those of dead branches
//! count, since they were paid for.

use rustc_hash::FxHashMap;

use super::file::Transcript;
use super::index::{Id, RecordKind};
use super::usage::Usage;

/// What one record of a response says of it.
#[derive(Clone, Debug)]
pub(crate) struct Billed {
    response: Option<Id>,
    pub model: String,
    pub usage: Usage,
}

/// One for each record before `end` that has a usage. Every record of a response repeats it.
pub(crate) fn read(transcript: &Transcript, end: usize) -> impl Iterator<Item = Billed> {
    let responses = (0..end).filter(|&position| transcript.kind(position) == RecordKind::Assistant);
    responses.filter_map(|position| {
        transcript.read(position, |record| {
            Some(Billed {
                response: transcript.index.entries[position].response,
                usage: record.usage()?,
                model: record.message?.model.unwrap_or_default(),
            })
        })?
    })
}

/// Each request once and in order, as its fullest record has it.
pub(crate) fn all(transcript: &Transcript) -> Vec<Billed> {
    let mut requests: Vec<Billed> = Vec::new();
    let mut places = FxHashMap::default();
    for record in read(transcript, transcript.end()) {
        // Some relays give every response one id, so the size has to tell them apart.
        let place = *places
            .entry((record.response, record.usage.request()))
            .or_insert(requests.len());
        match requests.get_mut(place) {
            Some(known) if known.usage.output <= record.usage.output => *known = record,
            Some(_) => {}
            None => requests.push(record),
        }
    }
    requests
}
