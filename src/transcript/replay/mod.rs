//! Turns the records of one window into events, a few records in memory at a time.
//!
//! `messages`, `tools` and `attachments` each handle their own records, and add to the [`Replay`]
//! in `state`.

mod attachment;
mod attachments;
mod listings;
mod messages;
mod state;
mod tools;

use std::cell::RefCell;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use self::state::{CurrentRecord, Replay, State};
use super::attachment_type::AttachmentType;
use super::chain::Chain;
use super::event::{AccessKind, SkillOrigin, Step, WindowEvents};
use super::file::Transcript;
use super::index::{Index, RecordKind};
use super::record::Record;
use super::{chain, user_text};
use crate::spec::{ClientVersion, Spec};
use crate::text::json;

/// The window that ends before the position `end`.
pub(super) fn window(
    transcript: &Transcript,
    end: usize,
    spec: &Spec,
    pause: Option<&Bookmark>,
) -> WindowEvents {
    let chains = transcript.chains(end);
    let positions = positions_to_read(&transcript.index, &transcript.chain(end));
    run(transcript, &chains, positions, spec, pause)
}

/// The last of `chains`, up to its first measured request.
pub(super) fn opening(
    transcript: &Transcript,
    chains: &[Chain],
    spec: &Spec,
    pause: Option<&Bookmark>,
) -> WindowEvents {
    let chain = &chains[chains.len() - 1];
    let mut positions = positions_to_read(&transcript.index, chain);
    let first_measured = positions.iter().position(|&position| {
        transcript.kind(position) == RecordKind::Assistant
            && !chain.kept.contains(&position)
            && transcript.has(position, |record| record.usage().is_some())
    });
    positions.truncate(first_measured.map_or(usize::MAX, |last| last + 1));
    run(transcript, chains, positions, spec, pause)
}

/// Where a replay of a growing transcript stops, so that the next reads only the new records.
pub(super) type Bookmark = RefCell<Option<Paused>>;

#[derive(Debug)]
pub(super) struct Paused {
    /// The client and the model for which it was replayed.
    spec: (ClientVersion, String),
    chain: Chain,
    /// The records that it has read.
    positions: Vec<usize>,
    window: WindowEvents,
    current: CurrentRecord,
    state: State,
}

impl Paused {
    /// Whether a new replay of these `positions` would begin as this one did. After a rewind or a
    /// compaction it would not.
    fn leads_to(&self, spec: &Spec, chain: &Chain, positions: &[usize]) -> bool {
        let chained = FxHashSet::from_iter(chain.records.iter());
        let mut answers = self.state.chain_answers.iter().flatten();
        (self.spec.0, &self.spec.1) == (spec.version, &spec.model.name)
            && (self.chain.earlier_end, &self.chain.kept) == (chain.earlier_end, &chain.kept)
            && positions.starts_with(&self.positions)
            && !self.state.is_provisional
            && answers.all(|(position, answer)| chained.contains(position) == *answer)
    }
}

/// Replays some `positions` of the last of `chains`. With a `pause`, it goes on from what is there,
/// and stops there again.
fn run(
    transcript: &Transcript,
    chains: &[Chain],
    positions: Vec<usize>,
    spec: &Spec,
    pause: Option<&Bookmark>,
) -> WindowEvents {
    let chain = &chains[chains.len() - 1];

    let paused = pause.and_then(RefCell::take);
    let (done, window, current, state) = match paused {
        Some(it) if it.leads_to(spec, chain, &positions) => {
            (it.positions.len(), it.window, it.current, it.state)
        }
        _ => Default::default(),
    };
    let mut replay = Replay {
        transcript,
        spec,
        window,
        current,
        state,
    };
    let numbers = prompt_numbers(transcript, chains);
    if done == 0 {
        let earlier = numbers.keys().filter(|&&it| Some(it) < chain.boundary);
        replay.window.prompts_before = earlier.count();
        replay.current.prompt = replay.window.prompts_before;
        replay.state.restoring = chain.boundary.is_some();
        replay.state.chain_answers = pause.map(|_| Vec::new());
    }
    add_records(&mut replay, chain, &numbers, &positions[done..]);

    let entries = &transcript.index.entries;
    let first = chain.records.first().map(|&it| entries[it]);
    let mut window = replay.window;
    window.compaction = transcript.compaction(chain);
    window.is_whole = first.is_none_or(|it| it.kind == RecordKind::Boundary || it.parent.is_none());
    if let Some(pause) = pause {
        pause.replace(Some(Paused {
            spec: (spec.version, spec.model.name.clone()),
            chain: chain.clone(),
            positions,
            window: window.clone(),
            current: replay.current,
            state: replay.state,
        }));
    }
    window
}

/// `numbers` are those of the prompts.
fn add_records(
    replay: &mut Replay,
    chain: &Chain,
    numbers: &FxHashMap<usize, usize>,
    positions: &[usize],
) {
    let transcript = replay.transcript;
    let prompts_before = replay.window.prompts_before;

    // A record gives about two events.
    replay.window.events.reserve(2 * positions.len());
    let chained: FxHashSet<_> = chain.records.iter().copied().collect();
    transcript.read_each(positions, |position, record| {
        let kind = transcript.kind(position);
        replay.current.position = position;
        replay.current.on_chain = chained.contains(&position);
        let may_be_dead = replay.state.is_dead || starts_dead_branch(replay, kind);
        replay.state.is_dead = may_be_dead && !replay.is_on_chain();
        // An exit clears the client's memory, whichever branch it was on.
        if replay.state.is_dead && kind != RecordKind::Exit {
            return add_dead(replay, kind, record);
        }
        let current = &mut replay.current;
        if let Some(&number) = numbers.get(&transcript.index.original(position)) {
            current.prompt = number;
        }
        current.kept = chain.kept.contains(&position);
        // What follows the prompts that a partial summary kept comes after all that it summarized.
        if !current.kept {
            current.prompt = current.prompt.max(prompts_before);
        }
        add_record(replay, kind, record);
    });
}

/// The records of a window that may have been sent, or that tell of a rewind, in the order sent.
fn positions_to_read(index: &Index, chain: &Chain) -> Vec<usize> {
    let responses = chain::responses(index, std::slice::from_ref(chain));
    let mut records = chain.with_neighbours(index);
    records.retain(|&(position, on_chain)| {
        let entry = &index.entries[position];
        match entry.kind {
            RecordKind::System => on_chain,
            // The window's own boundary says nothing. Any other was undone.
            RecordKind::Boundary => !on_chain,
            RecordKind::Assistant => {
                on_chain || entry.response.is_some_and(|id| responses.contains(&id))
            }
            // It is large, and `logged_base` reads the one that counts.
            RecordKind::Attachment(kind) => kind != AttachmentType::PromptSnapshot,
            RecordKind::Prompt | RecordKind::User | RecordKind::Exit => true,
            _ => false,
        }
    });
    records.into_iter().map(|(position, _)| position).collect()
}

/// The number of each prompt that opens a turn, by its position. One that a compaction kept counts
/// where it first stood.
fn prompt_numbers(transcript: &Transcript, chains: &[Chain]) -> FxHashMap<usize, usize> {
    let mut numbers = FxHashMap::default();
    let records = chains.iter().flat_map(|chain| chain.records.iter());
    for position in transcript.all(RecordKind::Prompt, records.copied()) {
        let next = numbers.len() + 1;
        let original = transcript.index.original(position);
        numbers.entry(original).or_insert(next);
    }
    numbers
}

fn add_record(replay: &mut Replay, kind: RecordKind, mut record: Record) {
    let entry = replay.entry();
    replay.current.at = entry.at().or(replay.current.at);
    if let Some(written) = record.cwd.take_if(|it| *it != replay.current.written_cwd) {
        replay.current.cwd = replay.transcript.dir_of(&written);
        replay.current.written_cwd = written;
    }
    if !replay.current.kept {
        let is_copy = entry.is_branched;
        if mem::replace(&mut replay.state.branch_copy, is_copy) && !is_copy {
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

/// Whether a record of this kind shows a dead branch, if it lies beside the chain.
fn starts_dead_branch(replay: &Replay, kind: RecordKind) -> bool {
    match kind {
        RecordKind::Prompt
        | RecordKind::Boundary
        | RecordKind::Attachment(
            AttachmentType::InvokedSkills | AttachmentType::CompactFileReference,
        ) => true,
        RecordKind::Attachment(AttachmentType::File) => replay.state.restoring,
        _ => false,
    }
}

/// A record that a rewind has left is not sent. But the client still knows the skills that ran there
/// and the files that a compaction restored there, and puts them back at the next compaction.
fn add_dead(replay: &mut Replay, kind: RecordKind, record: Record) {
    replay.current.kept = false;
    replay.state.restoring &= kind != RecordKind::Prompt;
    match kind {
        RecordKind::Prompt | RecordKind::User => add_dead_message(replay, record),
        RecordKind::Boundary => {
            replay.state.restoring = true;
            replay.push(Step::FilesForgotten);
        }
        RecordKind::Attachment(AttachmentType::InvokedSkills) => {
            attachments::note_restored_skills(replay, &record.attachment.unwrap_or_default())
        }
        RecordKind::Attachment(AttachmentType::File | AttachmentType::CompactFileReference)
            if replay.state.restoring =>
        {
            let fields = record.attachment.unwrap_or_default();
            let path = replay.path(json::text(&fields["filename"]));
            replay.note_access(path, AccessKind::Mentioned);
        }
        _ => {}
    }
}

/// A skill's text follows the command, or the result of the call, that names it.
fn add_dead_message(replay: &mut Replay, record: Record) {
    let called = record.result.and_then(|result| result.command_name);
    let Some(content) = record.message.map(|message| message.content) else {
        return;
    };
    let is_body = content.is_list && record.is_meta == Some(true);
    let text = content.into_text();
    replay.note_command(&text);
    match replay.state.dead_skill.take() {
        Some(name) if is_body => replay.note_skill(&name, Some(&text), SkillOrigin::Invoked),
        _ => replay.state.dead_skill = called.or(user_text::command(&text).map(str::to_owned)),
    }
}
