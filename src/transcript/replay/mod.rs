//! Turns the records of one window into events, a few records in memory at a time.
//!
//! `messages`, `tools` and `attachments` each handle their own records, and add to the [`Replay`]
//! in `state`.

mod attachment;
mod attachments;
mod dead;
mod files;
mod hooks;
mod listings;
mod media;
mod messages;
mod owners;
mod state;
mod tools;

use std::mem;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use self::state::Replay;
use super::attachment_type::AttachmentType;
use super::chain::Chain;
use super::event::{Step, WindowEvents};
use super::file::Transcript;
use super::index::{Index, RecordKind};
use super::record::Record;
use crate::spec::Spec;

/// The window that ends before the position `end`.
pub(crate) fn window(transcript: &Transcript, end: usize, spec: &Spec) -> WindowEvents {
    replay(transcript, &transcript.chains(end), spec, |_| false)
}

/// The last of `chains`, up to its first measured request.
pub(crate) fn opening(transcript: &Transcript, chains: &[Chain], spec: &Spec) -> WindowEvents {
    replay(transcript, chains, spec, |position| {
        transcript.kind(position) == RecordKind::Assistant
            && !chains[chains.len() - 1].kept.contains(&position)
            && transcript
                .read(position, |record| record.usage())
                .flatten()
                .is_some()
    })
}

/// Replays the last of `chains`, as far as the first record that `is_last`.
fn replay(
    transcript: &Transcript,
    chains: &[Chain],
    spec: &Spec,
    is_last: impl Fn(usize) -> bool,
) -> WindowEvents {
    let Some(chain) = chains.last() else {
        return WindowEvents::default();
    };
    let entries = &transcript.index.entries;
    let numbers = prompt_numbers(transcript, chains);
    let mut replay = Replay::new(transcript, spec, chain.boundary.is_some());
    let prompts_before = chain.boundary.map_or(0, |boundary| {
        numbers.keys().filter(|&&prompt| prompt < boundary).count()
    });
    replay.current.prompt = prompts_before;

    let mut positions = positions_to_read(&transcript.index, chain);
    if let Some(last) = positions.iter().position(|&position| is_last(position)) {
        positions.truncate(last + 1);
    }
    // A record gives about two events.
    replay.events.reserve(2 * positions.len());
    let chained: FxHashSet<_> = chain.records.iter().copied().collect();
    // Whether the records beside the chain are those of a turn that a rewind has left.
    let mut is_dead = false;
    transcript.read_each(&positions, |position, record| {
        let kind = entries[position].kind;
        let on_chain = chained.contains(&position);
        replay.current.position = position;
        is_dead = !on_chain && (is_dead || dead::starts_with(&replay, kind));
        if is_dead && kind != RecordKind::Exit {
            return dead::add(&mut replay, kind, record);
        }
        replay.current.prompt = numbers
            .get(&transcript.index.original(position))
            .copied()
            .unwrap_or(replay.current.prompt);
        replay.current.on_chain = on_chain;
        replay.current.kept = chain.kept.contains(&position);
        if !replay.current.kept {
            // What follows the prompts that a partial summary kept comes after all that it
            // summarized.
            replay.current.prompt = replay.current.prompt.max(prompts_before);
        }
        add_record(&mut replay, kind, record);
    });

    let first = chain.records.first().map(|&first| entries[first]);
    WindowEvents {
        compaction: transcript.compaction(chain),
        prompts_before,
        is_whole: first
            .is_none_or(|first| first.kind == RecordKind::Boundary || first.parent.is_none()),
        events: replay.events,
        calls: replay.made,
    }
}

/// The records of a window that may have been sent, or that tell of a rewind, in the order sent.
fn positions_to_read(index: &Index, chain: &Chain) -> Vec<usize> {
    let entries = &index.entries;
    let live_responses: FxHashSet<_> = chain
        .records
        .iter()
        .filter_map(|&position| entries[position].response)
        .collect();
    let wanted = chain
        .with_neighbours(index)
        .into_iter()
        .filter(|&(position, on_chain)| {
            let entry = &entries[position];
            match entry.kind {
                RecordKind::System => on_chain,
                RecordKind::Boundary => !on_chain,
                RecordKind::Assistant => {
                    on_chain
                        || entry
                            .response
                            .is_some_and(|id| live_responses.contains(&id))
                }
                RecordKind::Attachment(AttachmentType::PromptSnapshot) => false,
                RecordKind::Prompt
                | RecordKind::User
                | RecordKind::Attachment(_)
                | RecordKind::Exit => true,
                _ => false,
            }
        });
    wanted.map(|(position, _)| position).collect()
}

/// The number of each prompt that opens a turn, by its position. One that a compaction kept counts
/// where it first stood.
fn prompt_numbers(transcript: &Transcript, chains: &[Chain]) -> FxHashMap<usize, usize> {
    let mut numbers = FxHashMap::default();
    for &position in chains.iter().flat_map(|chain| chain.records.iter()) {
        if transcript.kind(position) == RecordKind::Prompt {
            let next = numbers.len() + 1;
            numbers
                .entry(transcript.index.original(position))
                .or_insert(next);
        }
    }
    numbers
}

fn add_record(replay: &mut Replay, kind: RecordKind, mut record: Record) {
    replay.current.at = record.at.or(replay.current.at);
    if let Some(written) = record
        .cwd
        .take()
        .filter(|written| *written != replay.current.written_cwd)
    {
        replay.current.cwd = replay.transcript.path_of(&written, Path::new(""));
        replay.current.written_cwd = written;
    }
    if !replay.current.kept {
        let is_copy = record.forked_from.is_some();
        if mem::replace(&mut replay.branch_copy, is_copy) && !is_copy {
            replay.push(Step::Branched);
        }
    }
    match kind {
        RecordKind::Assistant => messages::assistant(replay, record),
        RecordKind::Prompt | RecordKind::User => {
            messages::user(replay, record, kind == RecordKind::Prompt)
        }
        RecordKind::Attachment(kind) => attachments::add(replay, kind, record),
        RecordKind::Exit => replay.push(Step::Restart),
        _ => messages::system(replay, record),
    }
}
