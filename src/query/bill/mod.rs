//! What some sessions cost, request by request. `audit`, `sessions` and `plan` all take their
//! dollars from here.

pub(crate) mod groups;
pub(crate) mod unlogged;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::unlogged::Logged;
use crate::files::{Disk, Project, Reader, Warning};
use crate::spec::Spec;
use crate::spec::models::name_of;
use crate::spec::prices::{Prices, Usd};
use crate::tokens::Tokens;
use crate::transcript::requests::Billed;
use crate::transcript::spending::{self, Spender, Spending};
use crate::transcript::{Closed, Metadata, PullRequest, TranscriptFile, Usage, subagents};

/// The period that leaves nothing out.
pub(crate) const ALL_TIME: Range<Timestamp> = Timestamp::MIN..Timestamp::MAX;

/// The indexes of so much transcript are kept for an audit. They take about a twentieth of its size.
const MAX_INDEXED_BYTES: u64 = 256 << 20;

pub(crate) struct Bill {
    /// Those that have a line in the period.
    pub threads: Vec<ThreadBill>,
    /// By id.
    pub sessions: BTreeMap<String, Payer>,
    pub period: Range<Timestamp>,
    pub prices: Prices,
    pub cost: Usd,
    /// What the client itself logged, where it did.
    pub logged: Logged,
    /// How many subagents ran whose transcripts are not at hand.
    pub missing_subagents: usize,
    /// The days for which the client keeps a session, if the period reaches back further.
    pub cleaned_after_days: Option<i64>,
    pub warnings: Vec<Warning>,
}

/// The lines of a main thread or a subagent.
pub(crate) struct ThreadBill {
    pub transcript: Closed,
    /// The size of its file.
    pub bytes: u64,
    pub session: String,
    pub spender: Spender,
    pub lines: Vec<BillLine>,
}

/// A session, as far as the bill is split by it.
pub(crate) struct Payer {
    pub metadata: Metadata,
    /// The folder of the project's main checkout.
    pub project: Option<PathBuf>,
    pub is_scripted: bool,
    pull_requests: Vec<(Option<Timestamp>, PullRequest)>,
}

pub(crate) struct BillLine {
    pub at: Option<Timestamp>,
    /// The model's name.
    pub model: String,
    /// 0 for a model with no price.
    pub cost: Usd,
    pub purpose: Purpose,
}

/// What a line pays for.
pub(crate) enum Purpose {
    Request(Box<Billed>),
    Advisor,
    /// What the client's own total has beyond the requests that it logged.
    Unlogged,
}

impl Bill {
    /// Reads `files` on every core. `will_replay` says that an audit will open them again.
    pub(crate) fn read(
        files: &[TranscriptFile],
        prices: Prices,
        period: Range<Timestamp>,
        will_replay: bool,
    ) -> Self {
        let bytes: u64 = files.iter().map(|file| file.bytes).sum();
        let keeps_indexes = will_replay && bytes <= MAX_INDEXED_BYTES;
        // Of two files that are alike in all else, the one that changed first pays.
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|file| (file.modified, &file.path));
        let read = files.par_iter().with_max_len(1).map(|file| {
            let transcript = subagents::open_any(&file.path, &Reader::new(Disk));
            transcript.map_or_else(
                |err| (Vec::new(), vec![err.warning()]),
                |transcript| {
                    (
                        spending::read(&transcript, keeps_indexes),
                        transcript.warnings(),
                    )
                },
            )
        });
        let (threads, warnings): (Vec<_>, Vec<_>) = read.unzip();
        Self {
            warnings: warnings.concat(),
            ..Self::new(threads.into_iter().flatten().collect(), prices, period)
        }
    }

    pub(crate) fn new(
        mut threads: Vec<Spending>,
        prices: Prices,
        period: Range<Timestamp>,
    ) -> Self {
        let copied_until = drop_copies(&mut threads);
        let (unlogged, logged) = unlogged::find(&threads, &copied_until, &prices, &period);
        let sessions = payers(&threads);
        let at_hand: BTreeSet<_> = threads.iter().filter_map(subagent_id).collect();
        let mut missing = BTreeSet::new();
        let mut billed = Vec::new();
        for (thread, unlogged) in threads.into_iter().zip(unlogged) {
            let mut requests = thread.requests;
            requests.retain(|request| request.at.is_none_or(|at| period.contains(&at)));
            let lines = requests.into_iter().flat_map(|it| lines_of(it, &prices));
            let lines: Vec<_> = lines.chain(unlogged).collect();
            if !lines.is_empty() {
                let launched = thread.launched.into_iter();
                missing.extend(launched.filter(|id| !at_hand.contains(id)));
                billed.push(ThreadBill {
                    transcript: thread.transcript,
                    bytes: thread.bytes,
                    session: thread.metadata.id,
                    spender: thread.spender,
                    lines,
                });
            }
        }
        Self {
            cost: total(billed.iter().flat_map(|thread| &thread.lines)),
            threads: billed,
            sessions,
            period,
            prices,
            logged,
            missing_subagents: missing.len(),
            cleaned_after_days: None,
            warnings: Vec::new(),
        }
    }

    /// Every line, with the session that pays it.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (&Payer, &BillLine)> + Clone {
        self.threads.iter().flat_map(|thread| {
            let payer = &self.sessions[&thread.session];
            thread.lines.iter().map(move |line| (payer, line))
        })
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &Billed> {
        self.lines().filter_map(|(_, line)| line.request())
    }

    /// The tokens of all requests together.
    pub(crate) fn usage(&self) -> Usage {
        let mut sum = Usage::default();
        self.requests().for_each(|request| sum.add(request.usage));
        sum
    }

    /// The sessions whose main thread has a line.
    pub(crate) fn active_sessions(&self) -> impl Iterator<Item = &Payer> {
        let main = self.threads.iter().filter(|thread| thread.is_main());
        let ids: BTreeSet<_> = main.map(|thread| &thread.session).collect();
        ids.into_iter().map(|id| &self.sessions[id])
    }

    /// Whether a line is that of a model with no price.
    pub(crate) fn is_unpriced(&self, line: &BillLine) -> bool {
        self.prices.source(&line.model).is_none()
    }
}

impl ThreadBill {
    pub(crate) fn is_main(&self) -> bool {
        matches!(self.spender, Spender::Main)
    }
}

impl Payer {
    /// The pull request that the work at some time led up to, or else the session's last.
    fn pull_request_at(&self, at: Option<Timestamp>) -> Option<&PullRequest> {
        let next = self.pull_requests.iter().find(|(linked, _)| *linked >= at);
        next.or(self.pull_requests.last()).map(|(_, link)| link)
    }
}

impl BillLine {
    pub(crate) fn request(&self) -> Option<&Billed> {
        match &self.purpose {
            Purpose::Request(request) => Some(request),
            Purpose::Advisor | Purpose::Unlogged => None,
        }
    }

    /// The tokens that its request sent.
    pub(crate) fn sent(&self) -> Tokens {
        self.request().map_or(0, |it| it.usage.billed_input())
    }
}

pub(crate) fn total<'l>(lines: impl IntoIterator<Item = &'l BillLine>) -> Usd {
    // The sum of no floats is -0, which would be printed so.
    lines.into_iter().fold(0.0, |sum, line| sum + line.cost)
}

/// The line of a request, and those of its advisors.
pub(crate) fn lines_of(request: Billed, prices: &Prices) -> Vec<BillLine> {
    let at = request.at;
    let line = |model: &str, usage: Usage| BillLine {
        at,
        model: name_of(model).to_owned(),
        cost: usage.cost_on(model, prices).unwrap_or_default(),
        purpose: Purpose::Advisor,
    };
    let advisors = request.advisors.iter();
    let mut lines = Vec::from_iter(advisors.map(|(model, usage)| line(model, *usage)));
    let own = line(&request.model, request.usage);
    let purpose = Purpose::Request(Box::new(request));
    lines.push(BillLine { purpose, ..own });
    lines
}

/// Leaves each response with the thread that asked for it, or else with the oldest that has a copy.
/// Gives the time of each thread's last copied response.
fn drop_copies(threads: &mut [Spending]) -> Vec<Option<Timestamp>> {
    // A subagent's own file has more of each response than a `progress` record does.
    threads.sort_by_key(|thread| (matches!(thread.spender, Spender::Progress), thread.started));
    let all = threads.iter().flat_map(|thread| &thread.requests);
    let originals: FxHashSet<_> = all.filter(|it| !it.is_copied).map(Billed::key).collect();
    let mut counted = FxHashSet::default();
    let copied_until = threads.iter_mut().map(|thread| {
        let mut last_copy = None;
        thread.requests.retain(|request| {
            let has_original = request.is_copied && originals.contains(&request.key());
            let counts = request.id.is_none() || (!has_original && counted.insert(request.key()));
            if request.is_copied || !counts {
                last_copy = last_copy.max(request.at);
            }
            counts
        });
        last_copy
    });
    copied_until.collect()
}

/// A subagent stands in for a session whose own transcript is gone.
fn payers(threads: &[Spending]) -> BTreeMap<String, Payer> {
    let reader = Reader::new(Disk);
    let spec = Spec::new(Spec::newest_client(), None);
    let limits = &spec.planning().limits;
    let mut by_id = BTreeMap::new();
    for thread in threads {
        let known = by_id.entry(&thread.metadata.id).or_insert(thread);
        if matches!(thread.spender, Spender::Main) {
            *known = thread;
        }
    }
    let payers = by_id.into_iter().map(|(id, thread)| {
        let metadata = thread.metadata.clone();
        let around = metadata
            .cwd
            .as_ref()
            .map(|cwd| Project::around(&reader, cwd));
        let payer = Payer {
            project: around.map(|project| project.identity().to_owned()),
            is_scripted: limits.is_unattended(metadata.entrypoint.as_deref()),
            pull_requests: thread.pull_requests.clone(),
            metadata,
        };
        (id.clone(), payer)
    });
    payers.collect()
}

fn subagent_id(thread: &Spending) -> Option<String> {
    match &thread.spender {
        Spender::Subagent(agent) => Some(agent.id.clone()),
        _ => None,
    }
}
