//! From transcripts to a tally: each response once, through the window that its request held.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::AuditOptions;
use super::carry::{self, Charge, Share};
use super::owner::Owner;
use super::replay::{AfterCompaction, Policy, Trace, TraceStep};
use super::tally::{Listable, Listing, Owned, ProjectTally, Tally};
use crate::compact::Source;
use crate::files::{Disk, Reader};
use crate::piece::Cause;
use crate::session::{Options, Session};
use crate::spec::models::name_of;
use crate::spec::{ESTIMATES, Kind, NAMES};
use crate::tokens::Tokens;
use crate::transcript::{
    self, Id, Step, Transcript, TranscriptAt, TranscriptFile, Usage, requests, subagents,
};
use crate::window::Item;
use crate::window::misses::{self, CacheMiss};

/// This many files are read side by side, and so this many tallies are held at once.
const BATCH_FILES: usize = 128;
/// Each branch that a rewind left takes a replay of its whole window. Past this many times the
/// transcript's records, the rest of them go unattributed.
const MAX_REPLAYS: usize = 20;

/// What tells one response from all others. Some relays give them all one id.
type ResponseKey = (Id, Tokens);

/// The tally of all `files`. Of a response that several hold, the file that changed first counts.
pub(super) fn all(
    options: &Options,
    asked: &AuditOptions,
    mut files: Vec<TranscriptFile>,
    on_done: impl Fn() + Sync,
) -> Tally {
    files.sort_by(|one, other| (one.modified, &one.path).cmp(&(other.modified, &other.path)));
    let mut tally = Tally::default();
    let mut counted = FxHashSet::default();
    for batch in files.chunks(BATCH_FILES) {
        let mut largest_first: Vec<_> = batch.iter().enumerate().collect();
        largest_first.sort_by_key(|(_, file)| Reverse(file.bytes));
        let read = largest_first
            .into_iter()
            .par_bridge()
            .map(|(place, file)| (place, one(options, asked, file, &counted)));
        let mut read: Vec<_> = read.inspect(|_| on_done()).collect();
        read.sort_by_key(|(place, _)| *place);
        for (place, mut own) in read {
            // Forks are rare, so one that repeats a file of its own batch is simply read again.
            if !own.1.is_disjoint(&counted) {
                own = one(options, asked, &batch[place], &counted);
            }
            tally.add(own.0);
            counted.extend(own.1);
        }
    }
    tally.misses.sort_by_key(|(_, miss)| miss.at);
    tally
}

/// The tally of one file, and the responses that it counts.
fn one(
    options: &Options,
    asked: &AuditOptions,
    file: &TranscriptFile,
    elsewhere: &FxHashSet<ResponseKey>,
) -> (Tally, FxHashSet<ResponseKey>) {
    let mut counter = Counter::new(asked, Some(elsewhere));
    counter.add_file(options, &file.path);
    let counted = std::mem::take(&mut counter.counted);
    (counter.finish(), counted)
}

/// One file's tally in the making.
pub(super) struct Counter<'r> {
    asked: &'r AuditOptions,
    /// The responses that other files have counted.
    elsewhere: Option<&'r FxHashSet<ResponseKey>>,
    counted: FxHashSet<ResponseKey>,
    /// The responses that a window has shown, whether they count or not.
    seen: FxHashSet<Id>,
    project: (PathBuf, ProjectTally),
    tally: Tally,
}

impl<'r> Counter<'r> {
    pub(super) fn new(
        asked: &'r AuditOptions,
        elsewhere: Option<&'r FxHashSet<ResponseKey>>,
    ) -> Self {
        Self {
            asked,
            elsewhere,
            counted: FxHashSet::default(),
            seen: FxHashSet::default(),
            project: Default::default(),
            tally: Tally::default(),
        }
    }

    pub(super) fn finish(mut self) -> Tally {
        let (dir, mut project) = self.project;
        if self.tally.requests > 0 {
            project.share = self.tally.total;
            self.tally.projects.insert(dir, project);
        }
        self.tally
    }

    /// One that can't be read gives a warning.
    pub(super) fn add_file(&mut self, options: &Options, path: &Path) {
        if let Err(err) = self.try_file(options, path) {
            self.tally.warnings.push(err.warning());
        }
    }

    fn try_file(&mut self, options: &Options, path: &Path) -> Result<(), transcript::Error> {
        let reader = Rc::new(Reader::new(Disk));
        let transcript = subagents::open_any(path, &reader)?;
        if let Some(inline) = transcript.inline_subagents()? {
            self.add_thread(options, &reader, &Rc::new(inline));
        }
        let transcript = Rc::new(transcript);
        self.add_thread(options, &reader, &transcript);
        self.tally.warnings.extend(transcript.warnings());
        Ok(())
    }

    fn add_thread(&mut self, options: &Options, reader: &Rc<Reader>, transcript: &Rc<Transcript>) {
        let open = |at| Session::at(options, Rc::clone(reader), at, Source::Transcript);
        let mut start = 0;
        for window in TranscriptAt::whole(Rc::clone(transcript)).windows() {
            let at = window.transcript();
            if at
                .metadata
                .last_active
                .is_some_and(|last| last < self.asked.since)
            {
                start = at.end;
            } else {
                self.add_window(&open(at));
            }
        }

        // The turns that a rewind left were paid for too, and each had a window of its own.
        let mut budget = MAX_REPLAYS * transcript.end();
        for dead in requests::others(transcript, start, &self.seen)
            .into_iter()
            .rev()
        {
            let is_seen = |seen: &FxHashSet<Id>| dead.id.is_some_and(|id| seen.contains(&id));
            if !is_seen(&self.seen) && budget > 0 {
                let session = open(TranscriptAt::new(Rc::clone(transcript), dead.end));
                budget = budget.saturating_sub(session.replayed().events.len());
                self.add_window(&session);
            }
            if self.count(dead.id, dead.at, &dead.model, dead.usage) {
                let share = Share::of(dead.usage, self.asked.spec.price(&dead.model));
                self.add_rest(transcript, share);
                for policy in Policy::all() {
                    self.tally.policies.entry(policy).or_default().cost += share.cost;
                }
            }
        }
    }

    pub(super) fn add_window(&mut self, session: &Session) {
        let Some(transcript) = session.transcript() else {
            return;
        };
        self.note_uses(session);
        let charges = self.charges(session);
        if !charges.iter().any(|charge| charge.counts) {
            return;
        }
        self.project.0 = session.workspace().project.identity().to_owned();
        if transcript.file.subagent.is_none() {
            self.project
                .1
                .sessions
                .insert(transcript.metadata.id.clone());
        }

        let shares = carry::shares(session.window(), &charges);
        self.add_listings(session, &shares);
        let mut rest = charges
            .iter()
            .filter(|charge| charge.counts)
            .map(Charge::share)
            .sum();
        if transcript.file.subagent.is_none() {
            for &(item, share) in shares
                .iter()
                .filter(|(_, share)| *share != Share::default())
            {
                self.add_item(item, share);
                rest = rest - share;
            }
        }
        self.add_rest(&transcript.file, rest);

        let misses = misses::find(session.replayed(), &self.asked.spec);
        let counted = charges
            .iter()
            .zip(&misses)
            .filter(|(charge, _)| charge.counts);
        self.tally.misses.extend(
            counted.filter_map(|(_, miss)| Some((transcript.metadata.id.clone(), (*miss)?))),
        );
        let trace = trace(session, &charges, &misses, self.asked);
        for (policy, outcome) in trace.replay_all() {
            *self.tally.policies.entry(policy).or_default() += outcome;
        }
    }

    /// The window's requests, of which those that count are added to the sums.
    pub(super) fn charges<'s>(&mut self, session: &'s Session) -> Vec<Charge<'s>>
    where
        'r: 's,
    {
        let mut charges = Vec::new();
        for (place, event) in session.replayed().events.iter().enumerate() {
            if let Some((response, usage)) = event.response().zip(event.usage()) {
                let model = response.model.as_deref().unwrap_or_default();
                self.seen.extend(response.id);
                let counts = self.count(response.id, event.at, model, usage);
                let charge = Charge {
                    event: place,
                    model,
                    usage,
                    price: self.asked.spec.price(model),
                    counts,
                };
                if counts {
                    self.tally.output_cost += charge.output_cost();
                }
                charges.push(charge);
            }
        }
        charges
    }

    /// Adds a response to the sums, and tells whether it did: once, and only in the period.
    fn count(&mut self, id: Option<Id>, at: Option<Timestamp>, model: &str, usage: Usage) -> bool {
        let key = id.map(|id| (id, usage.request()));
        let is_elsewhere = key
            .zip(self.elsewhere)
            .is_some_and(|(key, others)| others.contains(&key));
        if at.is_some_and(|at| at < self.asked.since)
            || is_elsewhere
            || key.is_some_and(|key| !self.counted.insert(key))
        {
            return false;
        }
        let share = Share::of(usage, self.asked.spec.price(model));
        let tally = &mut self.tally;
        tally.requests += 1;
        tally.usage.add(usage);
        tally.total += share;
        *tally.models.entry(name_of(model).to_owned()).or_default() += share;
        if let Some(at) = at {
            *tally
                .days
                .entry(self.asked.zone.to_datetime(at).date())
                .or_default() += share.cost;
            self.project.1.first = Some(self.project.1.first.map_or(at, |first| first.min(at)));
        }
        true
    }

    fn add_item(&mut self, item: &Item, share: Share) {
        let beyond_quiet =
            (item.tokens - ESTIMATES.audit.quiet_run).max(0) as f64 / item.tokens.max(1) as f64;
        let owned = Owned {
            share,
            items: 1,
            tokens: item.tokens,
            excess: share.cost * beyond_quiet,
        };
        self.tally
            .owners
            .entry(Owner::of_piece(item))
            .or_default()
            .add(owned);
    }

    /// Adds what no item of the main thread owns.
    fn add_rest(&mut self, transcript: &Transcript, share: Share) {
        let owner = transcript
            .subagent
            .as_ref()
            .map_or_else(Owner::nobody, |agent| {
                Owner::subagent(agent.kind.as_deref())
            });
        self.tally.owners.entry(owner).or_default().share += share;
    }

    fn add_listings(&mut self, session: &Session, shares: &[(&Item, Share)]) {
        let mut listed = FxHashMap::<Listable, Listing>::default();
        for (item, share) in shares {
            let kind = match item.kind {
                // An entry with no text stands for a listing that was not logged.
                Kind::SkillEntry | Kind::AgentEntry if item.text.is_some() => item.kind,
                Kind::McpListing | Kind::McpTools => Kind::McpListing,
                _ => continue,
            };
            let listing = listed.entry((kind, item.name.clone())).or_default();
            listing.share += *share;
            listing.tokens += item.tokens;
            listing.is_bare |= item.kind == Kind::SkillEntry && !item.text().contains(": ");
            listing.is_built_in |= item.cause == Cause::BuiltIn && kind != Kind::McpListing;
        }
        // A transcript doesn't say whose hook ran, but what one prints often names its plugin.
        let hooks = session
            .replayed()
            .pieces()
            .filter(|piece| piece.kind == Kind::Hook);
        let printed: FxHashSet<_> = hooks.map(|piece| piece.text().to_lowercase()).collect();
        let namespaces: FxHashSet<_> = listed
            .keys()
            .filter_map(|(_, name)| Some(name.split_once(':')?.0))
            .collect();
        for name in namespaces
            .into_iter()
            .filter(|name| printed.iter().any(|text| text.contains(name)))
        {
            self.tally.used.insert((Kind::Hook, format!("{name}:")));
        }
        if !session.workspace().is_subagent() && !listed.is_empty() {
            let (at, entries) = &mut self.project.1.latest;
            *at = (*at).max(session.replayed().events.first().and_then(|event| event.at));
            entries.extend(listed.keys().cloned());
        }
        for (entry, listing) in listed {
            self.tally.listed.entry(entry).or_default().add(listing);
        }
    }

    fn note_uses(&mut self, session: &Session) {
        for event in &session.replayed().events {
            let used = match &event.step {
                Step::Used { kind, name } => (*kind, name.clone()),
                Step::Skill(run) => (Kind::SkillEntry, run.name.clone()),
                // A skill whose file Claude opens is in use, although nothing called it.
                Step::Accessed(access) if access.path.ends_with(&NAMES.skill_md) => {
                    let dir = access
                        .path
                        .parent()
                        .and_then(Path::file_name)
                        .unwrap_or_default();
                    (Kind::File, dir.display().to_string())
                }
                Step::Sent(piece) if piece.kind == Kind::PathRule => {
                    self.project.1.loaded_rules.extend(piece.path.clone());
                    continue;
                }
                _ => continue,
            };
            self.tally.used.insert(used);
        }
    }
}

/// A window's requests, ready to be replayed.
pub(super) fn trace<'t>(
    session: &Session,
    charges: &[Charge<'t>],
    misses: &[Option<CacheMiss>],
    asked: &AuditOptions,
) -> Trace<'t> {
    let steps: Vec<_> = charges
        .iter()
        .zip(misses)
        .map(|(charge, miss)| TraceStep::new(charge, *miss))
        .collect();
    let may_compact = steps
        .iter()
        .any(|step| step.size >= ESTIMATES.audit.thresholds[0]);
    Trace {
        after: if may_compact {
            AfterCompaction::new(session)
        } else {
            AfterCompaction::default()
        },
        steps,
        cache: asked.spec.planning().cache,
        is_subagent: session.workspace().is_subagent(),
    }
}
