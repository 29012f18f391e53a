//! One line's worth of each session, and which was forked from which.

use std::path::PathBuf;

use jiff::Timestamp;
use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::session::index::{Id, Mark};
use crate::session::messages::{plausible, request_size};
use crate::session::record::Record;
use crate::session::{About, Error, Saved, Transcript, own_words};
use crate::tokens::Tokens;

#[derive(Clone, Debug)]
pub struct Overview {
    pub path: PathBuf,
    pub about: About,
    /// What the user first asked, if the session has no name to go by.
    pub first_prompt: Option<String>,
    pub pull_request: Option<PullRequest>,
    /// The last request and its reply, unless a compaction came after them.
    pub tokens: Option<Tokens>,
    pub compactions: usize,
    /// The id of the session that it was forked from, where that is known.
    pub parent: Option<String>,
    /// The first record of each of its windows. A fork starts with a copy of one of its parent's.
    openings: Vec<Id>,
    /// When its first line was written.
    started: Option<Timestamp>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PullRequest {
    #[serde(rename = "prNumber")]
    pub number: u64,
    #[serde(rename = "prUrl")]
    pub url: Option<String>,
}

/// The sessions that hold a conversation, last active first, and why any file could not be read. It uses every core.
pub fn overviews(saved: &[Saved]) -> (Vec<Overview>, Vec<Error>) {
    let read = |saved: &Saved| match Transcript::open(&saved.path) {
        Ok(transcript) => transcript.has_messages().then(|| Either::Left(transcript.overview(saved))),
        Err(fault) => Some(Either::Right(fault)),
    };
    let (mut sessions, faults): (Vec<_>, Vec<_>) = saved.par_iter().filter_map(read).partition_map(|either| either);
    find_parents(&mut sessions);
    sessions.sort_by_key(|session| std::cmp::Reverse(session.about.last_active));
    (sessions, faults)
}

/// An older client's fork doesn't name its parent, which is then the first session to have held its opening record.
fn find_parents(sessions: &mut [Overview]) {
    let mut first_holders = FxHashMap::default();
    for session in sessions.iter() {
        for (window, &opening) in session.openings.iter().enumerate() {
            // Only the session that made a compaction also holds the window before it.
            let holder = ((window == 0, session.started), session.about.id.clone());
            let first = first_holders.entry(opening).or_insert_with(|| holder.clone());
            *first = holder.min(first.clone());
        }
    }
    for session in sessions.iter_mut().filter(|session| session.parent.is_none()) {
        let first = session.openings.first().and_then(|opening| first_holders.get(opening));
        let earlier = first.filter(|(age, id)| *age < (true, session.started) && *id != session.about.id);
        session.parent = earlier.map(|(_, id)| id.clone());
    }
}

impl Transcript {
    fn overview(&self, saved: &Saved) -> Overview {
        let (end, entries) = (self.end(), &self.index.entries);
        let mut about = self.about(end);
        // The client resumes a session by its file's name, whatever id the copied records bear.
        about.id = saved.id();
        about.last_active = about.last_active.or(Some(saved.modified));
        let first_prompt = entries.iter().position(|entry| entry.mark == Mark::Prompt).filter(|_| about.name.is_none());
        let words = |position| self.read(position, |record| Some(own_words(&record.message?.content.into_text())))?;
        let link = self.index.marked(Mark::PullRequest, end).next().and_then(|position| self.value(position));
        let with_ids = entries.iter().filter_map(|entry| Some((entry.id?, entry.mark))).enumerate();
        let openings = with_ids.filter(|(index, (_, mark))| *index == 0 || *mark == Mark::Boundary);
        Overview {
            path: self.path.clone(),
            first_prompt: first_prompt.and_then(words),
            pull_request: link.and_then(|link| PullRequest::deserialize(link).ok()),
            tokens: self.last_size(),
            compactions: self.compactions(end).len(),
            parent: self.named_parent(),
            openings: openings.map(|(_, (id, _))| id).collect(),
            started: self.started(),
            about,
        }
    }

    fn last_size(&self) -> Option<Tokens> {
        let walk = self.walk(self.end());
        let live = walk.chain.iter().rev().filter(|position| !walk.kept.contains(position));
        live.filter(|&&position| self.index.entries[position].mark == Mark::Assistant).find_map(|&position| {
            let usage = self.read(position, |record| record.message?.usage)??;
            let reply = usage["output_tokens"].as_f64().and_then(plausible).unwrap_or_default();
            Some(request_size(&usage).filter(|size| *size > 0)? + reply)
        })
    }

    /// Copied responses come first and name the session that asked for them, so the last of them names the parent.
    fn named_parent(&self) -> Option<String> {
        let origin = |record: Record| record.request_session_id.filter(|_| record.is_copied()).map(str::to_owned);
        let responses = (0..self.end()).filter(|&position| self.index.entries[position].mark == Mark::Assistant);
        responses.map_while(|position| self.read(position, origin)?).last()
    }

    /// A fork's own first lines precede its copies, and are not in the index.
    fn started(&self) -> Option<Timestamp> {
        let first = self.index.entries.iter().position(|entry| entry.id.is_some())?;
        let lead = self.bytes(0, self.index.entries[first].offset).ok()?;
        let mut lines = lead.split(|&byte| byte == b'\n');
        let own = lines.find_map(|line| serde_json::from_slice::<Record>(line).ok()?.at());
        own.or_else(|| self.read(first, |record| record.at())?)
    }
}
