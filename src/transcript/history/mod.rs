//! The texts of a conversation, across its windows and in order, each with where it is from.
//!
//! A replay tells what one window costs. This tells what was said, and holds only a few records in
//! memory at a time. What a rewind undid, thinking and the client's own reminders are left out.

mod entry;
mod numbered;
mod reader;
mod tools;

pub(crate) use self::entry::{Call, CallStatus, Entry, Origin};
use self::reader::Reader;
use super::file::Transcript;
use super::index::RecordKind;

/// Hands `take` each text on the way to `end`. Of earlier windows, it reads only as much as lies
/// within `reach` responses.
pub(crate) fn read(transcript: &Transcript, end: usize, reach: usize, mut take: impl FnMut(Entry)) {
    let records = transcript.live_records(end);
    let places = places(transcript, &records);
    let responses = places.last().map_or(0, |last| last.responses);
    let window_start = transcript.chain(end).boundary.unwrap_or(0);
    let skipped = records
        .iter()
        .zip(&places)
        .position(|(&position, place)| {
            position >= window_start || responses - place.responses < reach
        })
        .unwrap_or(records.len());
    let (wanted, places): (Vec<usize>, Vec<Place>) = records
        .into_iter()
        .zip(places)
        .skip(skipped)
        .filter(|(position, _)| reader::may_hold_text(transcript.kind(*position)))
        .unzip();

    let mut reader = Reader::new(transcript);
    let mut places = wanted.iter().zip(places);
    transcript.read_each(&wanted, |position, record| {
        // A record that doesn't parse is passed over.
        let Some((_, place)) = places.find(|(wanted, _)| **wanted == position) else {
            return;
        };
        let at = record.at;
        for (origin, text) in reader.texts(position, record) {
            take(Entry {
                origin,
                text,
                position,
                prompt: place.prompts,
                age: responses - place.responses,
                at,
            });
        }
    });
}

/// How many prompts and responses there have been at a record, itself included.
#[derive(Clone, Copy, Default)]
struct Place {
    prompts: usize,
    responses: usize,
}

fn places(transcript: &Transcript, records: &[usize]) -> Vec<Place> {
    let mut place = Place::default();
    let mut last_response = None;
    let mut places = Vec::with_capacity(records.len());
    for &position in records {
        let entry = transcript.index.entries[position];
        if entry.kind == RecordKind::Prompt {
            place.prompts += 1;
        } else if entry.kind == RecordKind::Assistant && entry.response_id() != last_response {
            place.responses += 1;
            last_response = entry.response_id();
        }
        places.push(place);
    }
    places
}
