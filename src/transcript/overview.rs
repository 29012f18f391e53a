//! One line's worth of each session, and which was forked from which.

use std::path::PathBuf;

use jiff::Timestamp;
use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::event::Event;
use super::file::Transcript;
use super::id::Id;
use super::index::RecordKind;
use super::metadata::Metadata;
use super::replay;
use super::skim::{from_text, member};
use super::store::{Store, TranscriptFile};
use super::user_text::own_words;
use crate::files::Warning;
use crate::spec::Spec;
use crate::text::json;
use crate::tokens::Tokens;

#[derive(Clone, Debug)]
pub(crate) struct Overview {
    pub path: PathBuf,
    pub metadata: Metadata,
    /// What the user first asked, if the session has no name to go by.
    pub first_prompt: Option<String>,
    pub pull_request: Option<PullRequest>,
    /// The last request and its reply, with an estimate of any later ones that report no usage,
    /// unless a compaction came after them.
    pub tokens: Option<Tokens>,
    pub compactions: usize,
    /// The id of the session that it was forked from, where that is known.
    pub parent: Option<String>,
    /// The first record of each of its windows. A fork starts with a copy of one of its parent's.
    openings: Vec<Id>,
    /// When its first line was written.
    started: Option<Timestamp>,
    /// The time of its first record, which a fork has copied.
    opened: Option<Timestamp>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct PullRequest {
    #[serde(rename = "prNumber")]
    pub number: u64,
    #[serde(rename = "prUrl")]
    pub url: Option<String>,
    #[serde(rename = "prRepository")]
    repository: Option<String>,
}

impl PullRequest {
    /// Such as `dev/shop#45`.
    pub(crate) fn name(&self) -> String {
        let repository = self.repository.as_deref().unwrap_or_default();
        format!("{repository}#{}", self.number)
    }
}

/// The links before `end`, latest first, each with its position.
pub(super) fn pull_requests(
    transcript: &Transcript,
    end: usize,
) -> impl Iterator<Item = (usize, PullRequest)> {
    let links = transcript.index.latest(RecordKind::PullRequest, end);
    links.filter_map(|position| {
        let link = PullRequest::deserialize(transcript.value(position)?).ok()?;
        Some((position, link))
    })
}

/// The last `limit` of `files` that hold a conversation, last active first, and a warning for each
/// file that could not be read.
pub(crate) fn overviews(
    store: &Store,
    files: Vec<TranscriptFile>,
    limit: usize,
) -> (Vec<Overview>, Vec<Warning>) {
    let mut latest = files;
    let mut others = Vec::new();
    if limit < latest.len() {
        let newest = store.newest_first(latest.clone()).take(limit);
        let newest: FxHashSet<_> = newest.map(|(file, _)| file.path).collect();
        others.extend(latest.extract_if(.., |file| !newest.contains(&file.path)));
    }
    let (mut sessions, warnings) = read_all(&latest);
    let shown = sessions.len();

    // A fork's parent lies beside it, and was written to no earlier than the first copied record.
    others.retain(|file| {
        sessions.iter().any(|session| {
            session.parent.is_none()
                && session.path.parent() == file.path.parent()
                && session.opened.is_some_and(|opened| file.may_reach(opened))
        })
    });
    sessions.extend(read_all(&others).0);
    find_parents(&mut sessions);
    sessions.truncate(shown);
    sessions.sort_by_key(|session| std::cmp::Reverse(session.metadata.last_active));
    (sessions, warnings)
}

/// Reads them on every core.
fn read_all(files: &[TranscriptFile]) -> (Vec<Overview>, Vec<Warning>) {
    let read = files
        .par_iter()
        .filter_map(|file| match Transcript::open(&file.path) {
            Ok(transcript) if !transcript.has_messages() => None,
            Ok(transcript) => Some(Either::Left(overview(&transcript, file))),
            Err(err) => Some(Either::Right(err.warning())),
        });
    read.collect()
}

/// An older client's fork doesn't name its parent, which is then the first session to have held its
/// opening record.
fn find_parents(sessions: &mut [Overview]) {
    let mut first_holders = FxHashMap::default();
    for session in sessions.iter() {
        for (window, &opening) in session.openings.iter().enumerate() {
            // Only the session that made a compaction also holds the window before it.
            let holder = ((window == 0, session.started), session.metadata.id.clone());
            let first = first_holders.entry(opening).or_insert(holder.clone());
            *first = holder.min(first.clone());
        }
    }
    for session in sessions.iter_mut().filter(|it| it.parent.is_none()) {
        let first = session.openings.first().map(|it| &first_holders[it]);
        // A session that made the compaction comes before any that opens with it.
        let earlier =
            first.filter(|(age, id)| *age < (true, session.started) && *id != session.metadata.id);
        session.parent = earlier.map(|(_, id)| id.clone());
    }
}

fn overview(transcript: &Transcript, file: &TranscriptFile) -> Overview {
    let end = transcript.end();
    let entries = &transcript.index.entries;
    let mut metadata = Metadata::read(transcript, end);
    // The client resumes a session by its file's name, whatever id the copied records bear.
    metadata.id = file.id();
    metadata.last_active = metadata.last_active.or(Some(file.modified));
    let first_prompt = transcript.all(RecordKind::Prompt, 0..end).next();
    let first_prompt = first_prompt.filter(|_| metadata.name.is_none());
    let first = entries.iter().position(|entry| entry.id.is_some());
    let boundaries = transcript.all(RecordKind::Boundary, first.map_or(end, |it| it + 1)..end);
    let openings = first.into_iter().chain(boundaries);
    Overview {
        path: transcript.path.clone(),
        first_prompt: first_prompt.and_then(|it| Some(own_words(&transcript.text(it)?))),
        pull_request: pull_requests(transcript, end).next().map(|(_, link)| link),
        tokens: last_size(transcript, &metadata),
        compactions: transcript.latest_compactions(end).count(),
        parent: named_parent(transcript),
        openings: openings.filter_map(|it| entries[it].id).collect(),
        started: started(transcript),
        opened: first.and_then(|first| transcript.at(first)),
        metadata,
    }
}

fn last_size(transcript: &Transcript, metadata: &Metadata) -> Option<Tokens> {
    let end = transcript.end();
    let live = transcript.chain(end).unkept().into_iter().rev();
    let mut responses = transcript.all(RecordKind::Assistant, live);
    let last = responses.find_map(|position| {
        transcript.read(position, |record| {
            (record.is_api_error_message != Some(true)).then(|| record.usage())
        })?
    })?;
    if let Some(usage) = last {
        return Some(usage.window());
    }
    // Some gateways report no usage. What came after the last figure is then estimated, as
    // `context` does.
    let version = metadata.version.unwrap_or_else(Spec::newest_client);
    let spec = Spec::new(version, metadata.model.as_deref());
    let window = replay::window(transcript, end, &spec, None);
    let measured = window.events.iter().rposition(|it| it.usage().is_some())?;
    let usage = window.events[measured].usage()?;
    let later = window.events[measured..].iter().filter_map(Event::piece);
    let later: Tokens = later.map(|piece| piece.estimate(spec.model.family)).sum();
    Some(usage.request() + later)
}

/// Copied responses come first and name the session that asked for them, so the last of them names
/// the parent.
fn named_parent(transcript: &Transcript) -> Option<String> {
    let responses = transcript.all(RecordKind::Assistant, 0..transcript.end());
    let copied = responses.take_while(|&it| transcript.index.entries[it].is_inherited);
    json::owned(&transcript.value(copied.last()?)?["requestSessionId"])
}

/// When its first line was written. A fork's own first lines precede its copies, and are not all in
/// the index.
pub(super) fn started(transcript: &Transcript) -> Option<Timestamp> {
    let first = transcript.index.entries.iter().find(|it| it.id.is_some())?;
    let lead = transcript.bytes(0..first.span().end).ok()?;
    let mut lines = lead.split(|&byte| byte == b'\n');
    lines.find_map(|line| from_text(member(line, "timestamp")?))
}
