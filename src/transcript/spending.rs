//! All that one transcript says of money: its requests, the client's own totals, and what the work
//! was for.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::file::{Closed, Subagent, Transcript};
use super::index::{RecordKind, Thread};
use super::metadata::{self, Metadata};
use super::overview::{self, PullRequest};
use super::requests::{self, Billed};
use crate::spec::prices::Usd;
use crate::spec::transcript::TRANSCRIPT;

/// A total above this is that of a damaged record.
const MAX_SESSION_COST: Usd = 1e6;

/// One thread's spending.
pub(crate) struct Spending {
    pub transcript: Closed,
    /// The size of its file.
    pub bytes: u64,
    pub spender: Spender,
    /// Its `id` is that of the session that pays.
    pub metadata: Metadata,
    /// When its file's first line was written.
    pub started: Option<Timestamp>,
    /// Whether its file starts at a compaction, as only that of a fork does.
    pub starts_compacted: bool,
    pub requests: Vec<Billed>,
    /// The ids of the subagents that it started.
    pub launched: Vec<String>,
    /// Each pull request once, with the time at which it was first linked.
    pub pull_requests: Vec<(Option<Timestamp>, PullRequest)>,
    pub totals: Vec<ClientTotal>,
}

/// Whose requests a `Spending` holds.
#[derive(Clone, Debug)]
pub(crate) enum Spender {
    Main,
    Subagent(Subagent),
    /// The subagents whose records stand among those of the main thread.
    Inline,
    /// The subagents whose requests stand in the main thread's `progress` records.
    Progress,
}

/// What the client logs when it exits. It counts on through a resume, and into a fork.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClientTotal {
    /// When the count began.
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub start_time: Timestamp,
    /// By a model's id.
    pub model_usage: BTreeMap<String, ModelTotal>,
    /// The time of the last message before it.
    #[serde(skip)]
    pub at: Option<Timestamp>,
    /// The time of the first message after it.
    #[serde(skip)]
    pub resumed: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct ModelTotal {
    #[serde(rename = "costUSD")]
    pub cost: Usd,
}

/// The transcript's own thread, and then any others that its file holds. With `keeps_index`, each
/// can be opened again without a scan.
pub(crate) fn read(transcript: &Transcript, keeps_index: bool) -> Vec<Spending> {
    let mut metadata = Metadata::read(transcript, transcript.end());
    metadata.id = session_id(transcript).unwrap_or(metadata.id);
    let started = overview::started(transcript);
    let thread = |spender, own: &Transcript, requests| Spending {
        transcript: own.closed(keeps_index),
        bytes: transcript.index.scanned_bytes,
        spender,
        metadata: metadata.clone(),
        started,
        starts_compacted: false,
        requests,
        launched: Vec::new(),
        pull_requests: Vec::new(),
        totals: Vec::new(),
    };
    let spender = transcript.subagent.clone();
    let spender = spender.map_or(Spender::Main, Spender::Subagent);
    let first = transcript.index.entries.iter().find(|it| it.id.is_some());
    let mut threads = vec![Spending {
        starts_compacted: first.is_some_and(|first| first.kind == RecordKind::Boundary),
        launched: launched(transcript),
        pull_requests: pull_requests(transcript),
        totals: totals(transcript),
        ..thread(spender, transcript, requests::all(transcript))
    }];
    if let Ok(Some(inline)) = transcript.inline_subagents() {
        threads.push(thread(Spender::Inline, &inline, requests::all(&inline)));
    }
    let repeated = requests::in_progress(transcript);
    if !repeated.is_empty() {
        threads.push(thread(Spender::Progress, transcript, repeated));
    }
    threads
}

/// A session goes by the name of its file, or of the folder of its subagents, whatever id its
/// records bear. An older client's subagent has only those to go by.
fn session_id(transcript: &Transcript) -> Option<String> {
    let mut dirs = transcript.path.ancestors();
    let named = match transcript.index.thread {
        Thread::Main => transcript.path.file_stem(),
        _ => dirs
            .find(|dir| dir.ends_with(&TRANSCRIPT.subagents_dir))
            .and_then(|dir| dir.parent()?.file_name()),
    };
    named.map(|id| id.display().to_string())
}

fn launched(transcript: &Transcript) -> Vec<String> {
    let entries = &transcript.index.entries;
    let results = (0..entries.len()).filter(|&position| entries[position].may_name_agent);
    results
        .filter_map(|position| transcript.read(position, |record| record.result?.agent_id)?)
        .collect()
}

fn pull_requests(transcript: &Transcript) -> Vec<(Option<Timestamp>, PullRequest)> {
    let mut links: Vec<(_, PullRequest)> = Vec::new();
    let mut logged: Vec<_> = overview::pull_requests(transcript, transcript.end()).collect();
    while let Some((position, link)) = logged.pop() {
        if links.iter().all(|(_, known)| known.name() != link.name()) {
            links.push((metadata::last_message_at(transcript, position), link));
        }
    }
    links
}

fn totals(transcript: &Transcript) -> Vec<ClientTotal> {
    let end = transcript.end();
    let exits = (0..end).filter(|&position| transcript.kind(position) == RecordKind::Exit);
    let totals = exits.filter_map(|position| {
        let mut later = metadata::messages(transcript, position..end);
        Some(ClientTotal {
            at: metadata::last_message_at(transcript, position),
            resumed: later.find_map(|next| transcript.at(next)),
            ..ClientTotal::deserialize(transcript.value(position)?).ok()?
        })
    });
    let is_possible = |it: &ModelTotal| (0.0..=MAX_SESSION_COST).contains(&it.cost);
    totals
        .filter(|total| total.model_usage.values().all(is_possible))
        .collect()
}
