//! From a bill to a tally: each request through the window that it held.

use std::cmp::Reverse;
use std::path::Path;
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::carry::{self, Charge, Share};
use super::replay::{Policy, Trace};
use super::tally::{Listable, Listing, Owned, Owner, ProjectTally, Tally, add_each};
use crate::compact::Source;
use crate::files::{Disk, Reader};
use crate::piece::Cause;
use crate::query::bill::{Bill, ThreadBill};
use crate::session::{Options, Session};
use crate::spec::models::name_of;
use crate::spec::{ESTIMATES, Kind, NAMES};
use crate::transcript::requests::{Billed, ResponseKey};
use crate::transcript::spending::Spender;
use crate::transcript::{self, LoggedWindow, SkillOrigin, Step, TranscriptAt};
use crate::window::Item;
use crate::window::misses::{self, CacheMiss, MissCause};

/// This many threads are read side by side, and so this many tallies are held at once.
const BATCH_THREADS: usize = 128;
/// Each branch that a rewind left takes a replay of its whole window. Past this many times the
/// transcript's records, the rest of them go unattributed.
const MAX_REPLAYS: usize = 20;

/// The tally of the whole bill. If its main thread is `open` already, that is not read again.
pub(super) fn all(
    options: &Options,
    bill: &Bill,
    open: Option<&Session>,
    on_done: impl Fn() + Sync,
) -> Tally {
    let mut tally = Tally::default();
    let mut unread = Vec::new();
    for thread in &bill.threads {
        let Some(session) = open.filter(|_| thread.is_main()) else {
            unread.push(thread);
            continue;
        };
        let mut counter = Counter::new(bill, thread);
        for (window, _) in session.past_windows() {
            counter.add_window(&session.at_end_of(&window));
        }
        counter.add_window(session);
        tally.add(counter.finish());
    }

    unread.sort_by_key(|thread| Reverse(thread.bytes));
    for batch in unread.chunks(BATCH_THREADS) {
        // A bridge hands out the threads in their order, so the largest start first.
        let read = batch
            .iter()
            .enumerate()
            .par_bridge()
            .map(|(place, thread)| {
                let mut counter = Counter::new(bill, thread);
                if let Err(err) = counter.add_transcript(options) {
                    counter.tally.warnings.push(err.warning());
                }
                on_done();
                (place, counter.finish())
            });
        let mut read: Vec<_> = read.collect();
        // Dollars are added in a fixed order, so that their last digits don't vary.
        read.sort_by_key(|(place, _)| *place);
        read.into_iter().for_each(|(_, own)| tally.add(own));
    }
    tally.misses.sort_by_key(|(_, miss)| miss.at);
    tally
}

/// One thread's tally in the making.
struct Counter<'b> {
    bill: &'b Bill,
    thread: &'b ThreadBill,
    /// The thread's requests that no window has shown yet.
    unseen: FxHashMap<ResponseKey, &'b Billed>,
    /// The part of the thread's bill that items own.
    owned: Share,
    /// The part of it that has been replayed.
    replayed: Share,
    project: ProjectTally,
    tally: Tally,
}

impl<'b> Counter<'b> {
    fn new(bill: &'b Bill, thread: &'b ThreadBill) -> Self {
        let requests = thread.lines.iter().filter_map(|line| line.request());
        Self {
            bill,
            thread,
            unseen: requests.map(|request| (request.key(), request)).collect(),
            owned: Share::default(),
            replayed: Share::default(),
            project: ProjectTally {
                first: thread.lines.iter().filter_map(|line| line.at).min(),
                ..ProjectTally::default()
            },
            tally: Tally::default(),
        }
    }

    /// What no item owns goes to the thread, and what was not replayed costs the same under every
    /// policy.
    fn finish(mut self) -> Tally {
        let spender = &self.thread.spender;
        let mut unreplayed = -self.replayed.cost;
        let owners = &mut self.tally.owners;
        for line in &self.thread.lines {
            let owner = owners.entry(Owner::of_line(line, spender)).or_default();
            owner.share += Share::of_line(line);
            unreplayed += line.cost;
        }
        owners.entry(Owner::of_thread(spender)).or_default().share += self.owned.times(-1.0);
        for policy in Policy::all() {
            self.tally.policies.entry(policy).or_default().cost += unreplayed;
        }
        if let Some(dir) = &self.bill.sessions[&self.thread.session].project {
            self.tally.projects.insert(dir.clone(), self.project);
        }
        self.tally
    }

    fn add_transcript(&mut self, options: &Options) -> Result<(), transcript::Error> {
        // These hold no window.
        if matches!(self.thread.spender, Spender::Progress) {
            return Ok(());
        }
        let reader = Rc::new(Reader::new(Disk));
        let transcript = Rc::new(self.thread.transcript.open()?);
        let open = |at| Session::at(options, Rc::clone(&reader), at, Source::Transcript);
        for window in LoggedWindow::all(&transcript, transcript.end()) {
            let at = window.transcript();
            let last = at.metadata.last_active;
            if last.is_none_or(|last| last >= self.bill.period.start) {
                self.add_window(&open(at));
            }
        }

        // The turns that a rewind left were paid for too, and each had a window of its own.
        let mut budget = MAX_REPLAYS * transcript.end();
        let mut dead: Vec<_> = self.unseen.values().copied().collect();
        dead.sort_by_key(|request| Reverse(request.end));
        for request in dead {
            if budget > 0 && self.unseen.contains_key(&request.key()) {
                let session = open(TranscriptAt::new(Rc::clone(&transcript), request.end));
                budget = budget.saturating_sub(session.replayed().events.len());
                self.add_window(&session);
            }
        }
        self.tally.warnings.extend(transcript.warnings());
        Ok(())
    }

    fn add_window(&mut self, session: &Session) {
        self.note_uses(session);
        let prices = &self.bill.prices;
        let charges = carry::charges(session.replayed(), prices, |key, _| {
            self.unseen.remove(&key).map(|request| request.usage)
        });
        if !charges.iter().any(|charge| charge.counts) {
            return;
        }
        for charge in charges.iter().filter(|charge| charge.counts) {
            self.replayed += charge.share();
            self.tally.output_cost += charge.output_cost();
        }

        let shares = carry::shares(session.window(), &charges);
        self.add_listings(session, &shares);
        if self.thread.is_main() {
            for &(item, share) in shares.iter().filter(|(_, it)| *it != Share::default()) {
                self.add_item(item, share);
            }
        }

        let misses = misses::find(session.replayed(), session.spec(), prices);
        self.add_misses(session, &charges, &misses);
        let trace = Trace::new(session, &charges, &misses);
        add_each(&mut self.tally.policies, trace.replay_all());
    }

    fn add_misses(&mut self, session: &Session, charges: &[Charge], misses: &[Option<CacheMiss>]) {
        let counted = charges.iter().zip(misses);
        let counted = counted.filter_map(|(charge, miss)| miss.filter(|_| charge.counts));
        let session_id = &self.thread.session;
        let counted = counted.map(|miss| (session_id.clone(), miss));
        self.tally.misses.extend(counted);

        // A command with a model of its own switches twice: to that, and back at the next prompt.
        let mut switched_by = None;
        for (place, [before, charge]) in charges.array_windows().enumerate() {
            if name_of(before.model) == name_of(charge.model) {
                continue;
            }
            let between = &session.replayed().events[before.event..charge.event];
            let is_by_user = between
                .iter()
                .any(|it| matches!(it.step, Step::ModelSet(_)));
            let invoked = between.iter().rev().find_map(|event| match &event.step {
                Step::Skill(run) if run.origin == SkillOrigin::Invoked => Some(run.name.clone()),
                _ => None,
            });
            let command = match switched_by.take() {
                _ if is_by_user => None,
                Some(earlier) => Some(earlier),
                None => invoked.inspect(|name| switched_by = Some(name.clone())),
            };
            if charge.counts {
                let miss = misses[place + 1].filter(|miss| miss.cause != MissCause::Idle);
                let switches = self.tally.switches.entry(command).or_default();
                switches.count += 1;
                switches.cost += miss.and_then(|miss| miss.cost).unwrap_or_default();
            }
        }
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
        *self.tally.owners.entry(Owner::of_piece(item)).or_default() += owned;
        self.owned += share;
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
            let (at, entries) = &mut self.project.latest;
            *at = (*at).max(session.replayed().events.first().and_then(|event| event.at));
            entries.extend(listed.keys().cloned());
        }
        add_each(&mut self.tally.listed, listed);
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
                    self.project.loaded_rules.extend(piece.path.clone());
                    continue;
                }
                _ => continue,
            };
            self.tally.used.insert(used);
        }
    }
}
