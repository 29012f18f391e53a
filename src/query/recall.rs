//! Finds passages in every window of a session, and in what its subagents reported.
//!
//! The transcript streams past in batches and only the best matches are kept, so memory doesn't
//! grow with the session.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::path::Path;

use jiff::Timestamp;
use regex::Regex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::briefing::sources;
use crate::files::Reader;
use crate::prose::rank::{Counts, Ranking, Searchable};
use crate::text::{passages, paths, phrase, secrets};
use crate::transcript::history::{self, Entry, Origin};
use crate::transcript::{Metadata, ToolAction, Transcript, hook, subagents};

pub(crate) const PAGE_PASSAGES: usize = 6;
/// The matches that can be paged through.
const MAX_PASSAGES: usize = 100 * PAGE_PASSAGES;
/// Until the end, rarities are only known roughly, so several times as many are kept.
const MAX_KEPT: usize = 4 * MAX_PASSAGES;
const BATCH_BYTES: usize = 1 << 20;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Recall {
    /// How many passages match.
    pub matches: usize,
    pub page: usize,
    pub pages: usize,
    /// Those of this page, best first.
    pub passages: Vec<Passage>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Passage {
    /// Where it is from, in words.
    pub source: String,
    /// Null unless it is from a file.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// The prompt in whose turn it came.
    pub prompt: usize,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub text: String,
    #[serde(skip)]
    pub age: usize,
    #[serde(skip)]
    is_secret: bool,
}

impl Recall {
    /// Each passage is masked by itself, since a key that one cuts short would mask all that
    /// follow.
    pub(crate) fn mask(&mut self) {
        for passage in &mut self.passages {
            if passage.is_secret {
                secrets::MASK.clone_into(&mut passage.text);
            }
            passage.text = secrets::mask(&passage.text).into_owned();
            passage.source = secrets::mask(&passage.source).into_owned();
        }
    }
}

/// `page` counts from 1.
pub(crate) fn run(transcript: &Transcript, reader: &Reader, query: &str, page: usize) -> Recall {
    let cwd = Metadata::read(transcript, transcript.end()).cwd;
    let cwd = cwd.unwrap_or_default();
    let mut search = Search::new(query, &cwd);
    let mut unreported = FxHashMap::default();
    history::read(transcript, transcript.end(), usize::MAX, |entry| {
        match &entry.origin {
            Origin::Call(call) if let ToolAction::Delegate { description, .. } = &call.action => {
                unreported.insert(description.clone(), entry.clone());
            }
            Origin::Report { task } => _ = unreported.remove(task),
            _ => {}
        }
        search.add(entry);
    });
    // What a subagent never reported is still in its own transcript.
    if !unreported.is_empty() {
        for run in subagents::runs(transcript, reader) {
            if let Some(task) = run.agent.description
                && let Some(call) = unreported.get(&task)
                && let Some(text) = run.path.and_then(|path| closing_reply(&path))
            {
                let origin = Origin::Report { task };
                search.add(Entry {
                    origin,
                    text,
                    ..call.clone()
                });
            }
        }
    }
    search.into_page(page)
}

/// The reply in which a transcript ends, if it ends in one.
fn closing_reply(path: &Path) -> Option<String> {
    let transcript = Transcript::open(path).ok()?;
    let mut last = None;
    history::read(&transcript, transcript.end(), 0, |entry| last = Some(entry));
    Some(last.filter(|it| matches!(it.origin, Origin::Reply))?.text)
}

struct Search<'s> {
    cwd: &'s Path,
    ranking: Ranking,
    phrase: Option<Regex>,
    waiting: Vec<Entry>,
    waiting_bytes: usize,
    /// By the hash of their text.
    kept: FxHashMap<u64, Match>,
    matched: FxHashSet<u64>,
    entries: usize,
}

struct Match {
    passage: Passage,
    counts: Counts,
    /// Whether it has the query word for word.
    is_exact: bool,
    /// The number of its entry, and its offset in that.
    place: (usize, usize),
}

impl<'s> Search<'s> {
    fn new(query: &str, cwd: &'s Path) -> Self {
        Self {
            cwd,
            ranking: Ranking::new(query),
            phrase: phrase::pattern(query),
            waiting: Vec::new(),
            waiting_bytes: 0,
            kept: FxHashMap::default(),
            matched: FxHashSet::default(),
            entries: 0,
        }
    }

    fn add(&mut self, entry: Entry) {
        // The call of a Read or an Edit holds only a path, which its file's passages have too.
        let is_bare_path = matches!(&entry.origin, Origin::Call(call) if matches!(call.action, ToolAction::Read(_) | ToolAction::Edit(_)));
        if is_bare_path || hook::is_recall(&entry) {
            return;
        }
        self.waiting_bytes += entry.text.len();
        self.waiting.push(entry);
        if self.waiting_bytes >= BATCH_BYTES {
            self.search_waiting();
        }
    }

    fn search_waiting(&mut self) {
        let entries = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let titles: Vec<_> = entries.iter().map(|entry| title(entry, self.cwd)).collect();
        let mut places = Vec::new();
        let mut documents = Vec::new();
        for (index, (entry, title)) in entries.iter().zip(&titles).enumerate() {
            let mut lines_before = 0;
            for part in passages::split(&entry.text) {
                let body = &entry.text[part.clone()];
                places.push((index, part.start, lines_before));
                documents.push(Searchable { title, body });
                lines_before += body.matches('\n').count();
            }
        }
        let counted = self.ranking.add(&documents).into_iter().zip(documents);
        for ((counts, document), (index, offset, lines_before)) in counted.zip(places) {
            // A query of nothing but stop words has no terms, and can still match word for word.
            let is_exact = counts.has_all()
                && (self.has_phrase(document.title) || self.has_phrase(document.body));
            if !is_exact && counts.share() == 0.0 || document.body.trim().is_empty() {
                continue;
            }
            // Of one text that came twice, the later stands, unless its source was asked for.
            let is_asked = is_exact && self.has_phrase(document.title);
            let key =
                FxBuildHasher.hash_one((is_asked.then_some(document.title), document.body.trim()));
            self.matched.insert(key);
            let found = Match {
                passage: Passage::new(&entries[index], document.body, lines_before, self.cwd),
                counts,
                is_exact,
                place: (self.entries + index, offset),
            };
            self.kept.insert(key, found);
            // To let twice as many gather makes the sorting rare.
            if self.kept.len() >= 2 * MAX_KEPT {
                self.kept = self.take_best(MAX_KEPT).collect();
            }
        }
        self.entries += entries.len();
    }

    fn has_phrase(&self, text: &str) -> bool {
        let phrase = self.phrase.as_ref();
        phrase.is_some_and(|phrase| phrase::has_whole(text, phrase))
    }

    /// Of equal matches the newer text comes first, and its passages stay in order.
    fn take_best(&mut self, count: usize) -> impl Iterator<Item = (u64, Match)> + use<> {
        let mut all = Vec::from_iter(self.kept.drain());
        all.sort_by_cached_key(|(_, found)| {
            let (entry, offset) = found.place;
            // The bits of a positive float sort as it does.
            let score = self.ranking.score(&found.counts).to_bits();
            (Reverse((found.is_exact, score, entry)), offset)
        });
        all.into_iter().take(count)
    }

    fn into_page(mut self, page: usize) -> Recall {
        self.search_waiting();
        let best = self.take_best(MAX_PASSAGES).map(|(_, found)| found.passage);
        let skipped = (page - 1).saturating_mul(PAGE_PASSAGES);
        Recall {
            passages: best.skip(skipped).take(PAGE_PASSAGES).collect(),
            matches: self.matched.len(),
            page,
            pages: self.matched.len().min(MAX_PASSAGES).div_ceil(PAGE_PASSAGES),
        }
    }
}

/// What a query can name to get all of a text: its file, its command, or `prompt 3`.
fn title(entry: &Entry, cwd: &Path) -> String {
    match &entry.origin {
        Origin::User { .. } | Origin::Plan => format!("prompt {}", entry.prompt),
        Origin::Output { call, .. } => sources::subject(&call.subject),
        Origin::Report { task } => task.clone(),
        origin if let Some(path) = origin.path() => paths::short(path, cwd, None),
        _ => String::new(),
    }
}

impl Passage {
    fn new(entry: &Entry, text: &str, lines_before: usize, cwd: &Path) -> Self {
        let first_line = match entry.origin {
            Origin::Lines { first, .. } => first,
            Origin::Written { .. } => Some(1),
            _ => None,
        };
        let line = first_line.map(|first| first + lines_before);
        Self {
            source: sources::label(entry, line, cwd),
            path: entry.origin.path().map(paths::native),
            line,
            prompt: entry.prompt,
            age: entry.age,
            at: entry.at,
            text: text.to_owned(),
            is_secret: matches!(entry.origin, Origin::User { is_secret: true }),
        }
    }
}
