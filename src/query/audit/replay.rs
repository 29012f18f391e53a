//! Runs a window's requests again under another policy, with the same work in each.
//!
//! A replayed window is the real one less what its compactions have removed. With no compaction and
//! the same cache, it costs exactly what it did.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::Path;
use std::rc::Rc;

use super::carry::{self, Charge};
use crate::compact::Source;
use crate::files::{Disk, Reader};
use crate::query::plan::cost::{Cost, PricedRequest};
use crate::session::{Options, Session};
use crate::spec::planning::CacheFacts;
use crate::spec::prices::{Price, Prices, Usd};
use crate::spec::{ESTIMATES, Fate, Kind};
use crate::tokens::Tokens;
use crate::transcript::{self, Occasion, Transcript, TranscriptAt, Usage};
use crate::window::misses::{self, CacheMiss, MissCause};
use crate::window::total;
use crate::workspace::CacheSetting;

/// What the user could have set or done. The default is what they did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Policy {
    /// The size at which the client compacts.
    pub threshold: Option<Tokens>,
    /// Whether the cache lasts an hour, where it lasted five minutes.
    pub long_cache: bool,
    /// The same for subagents, whose cache has a setting of its own.
    pub long_subagent_cache: bool,
    /// Whether a large window is compacted before a pause that outlasts even the long cache.
    pub compacts_before_breaks: bool,
}

/// What a policy comes to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Replayed {
    pub cost: Usd,
    /// Those that the threshold adds to the real ones.
    pub compactions: usize,
    /// The compactions before a break.
    pub breaks: usize,
    /// The misses that the long cache avoids.
    pub saved_misses: usize,
}

/// The measured requests of one window.
pub(super) struct Trace {
    pub steps: Vec<TraceStep>,
    after: AfterCompaction,
    cache: CacheFacts,
    is_subagent: bool,
}

#[derive(Clone, Copy)]
pub(super) struct TraceStep {
    pub usage: Usage,
    price: Option<Price>,
    counts: bool,
    miss: Option<CacheMiss>,
    /// The request's size.
    pub size: Tokens,
    /// The part of it that was not read from the cache.
    pub fresh: Tokens,
}

/// What a compaction of a window would leave, by its forecast.
#[derive(Clone, Copy, Debug, Default)]
struct AfterCompaction {
    /// The system prompt and the tools, which stay in the cache.
    base: Tokens,
    summary: Tokens,
    /// Those two with all that is restored, and the files that are soon read again.
    size: Tokens,
}

impl Policy {
    /// Every policy that is replayed.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let thresholds = ESTIMATES
            .audit
            .thresholds
            .iter()
            .copied()
            .map(Some)
            .chain([None]);
        thresholds.flat_map(|threshold| {
            // One bit for each of the three choices.
            (0..8).map(move |bits| Self {
                threshold,
                long_cache: bits & 1 != 0,
                long_subagent_cache: bits & 2 != 0,
                compacts_before_breaks: bits & 4 != 0,
            })
        })
    }

    pub(super) fn with_long_cache(mut self, setting: CacheSetting) -> Self {
        match setting {
            CacheSetting::Main => self.long_cache = true,
            CacheSetting::Subagents => self.long_subagent_cache = true,
        }
        self
    }

    pub(crate) fn at(threshold: Tokens) -> Self {
        Self {
            threshold: Some(threshold),
            ..Self::default()
        }
    }
}

impl AfterCompaction {
    /// The ledger takes a very large start for earlier conversation, which a summary would replace.
    /// To advise a threshold on that guess could make the client compact at every request.
    fn new(session: &Session) -> Self {
        let forecast = session.forecast_alone();
        let is_first = session.replayed().is_whole && session.replayed().compaction.is_none();
        let unexplained = session.window().unattributed_at_first;
        let start = if is_first
            && (ESTIMATES.max_base..=ESTIMATES.audit.max_start).contains(&unexplained)
        {
            unexplained
        } else {
            0
        };
        let left = || forecast.next.iter().filter(|item| !forecast.keeps(item));
        let size = start + total(left());
        // To write a briefing for each session would take longer than all the rest of an audit.
        let briefing = session.delivery().map_or(0, |delivery| {
            let lost = total(forecast.present.iter().filter(|item| !item.fate.lasts()));
            delivery
                .full_size(session.workspace().limits.ceiling() - size)
                .min(lost)
        });
        Self {
            base: start
                + total(
                    left()
                        .filter(|item| item.fate == Fate::Stays && item.kind != Kind::Unattributed),
                ),
            summary: forecast.summary_tokens(),
            size: size + briefing + forecast.rebound,
        }
    }
}

impl TraceStep {
    fn new(charge: &Charge, miss: Option<CacheMiss>) -> Self {
        let Charge {
            usage,
            price,
            counts,
            ..
        } = *charge;
        Self {
            usage,
            price,
            counts,
            miss,
            size: usage.request(),
            fresh: usage.request() - usage.read(),
        }
    }

    /// What it would have cost as a request of `size` tokens, of which `fresh` are written.
    fn cost(&self, price: &Price, size: Tokens, fresh: Tokens, long_cache: bool) -> Usd {
        let input =
            |size, fresh, rate| price.charge(size, &[(size - fresh, price.read), (fresh, rate)]);
        let usage = self.usage;
        let rate = usage.fresh_rate(price);
        let real = input(usage.request(), usage.request() - usage.read(), rate);
        usage.cost(price) - real
            + input(size, fresh, if long_cache { price.write_1h } else { rate })
    }
}

impl Trace {
    pub(super) fn new(session: &Session, charges: &[Charge], misses: &[Option<CacheMiss>]) -> Self {
        let steps = charges.iter().zip(misses);
        let steps: Vec<_> = steps.map(|(it, miss)| TraceStep::new(it, *miss)).collect();
        let lowest = ESTIMATES.audit.thresholds[0];
        Self {
            after: if steps.iter().any(|step| step.size >= lowest) {
                AfterCompaction::new(session)
            } else {
                AfterCompaction::default()
            },
            steps,
            cache: session.spec().planning().cache,
            is_subagent: session.workspace().is_subagent(),
        }
    }

    /// Every policy with its outcome. Those that differ only in what this window never meets are
    /// replayed once.
    pub(super) fn replay_all(&self) -> impl Iterator<Item = (Policy, Replayed)> {
        let largest = self.steps.iter().map(|step| step.size).max().unwrap_or(0);
        let has_pause = self
            .steps
            .iter()
            .any(|step| step.miss.is_some_and(|miss| miss.cause == MissCause::Idle));
        let has_short_cache = self.steps.iter().any(|step| step.usage.cache_write_5m > 0);
        let mut known = BTreeMap::new();
        Policy::all().map(move |policy| {
            let compacts_before_breaks = policy.compacts_before_breaks && has_pause;
            let felt = Policy {
                // A compaction before a break can leave a window larger than the real one.
                threshold: policy
                    .threshold
                    .filter(|&at| at <= largest || compacts_before_breaks),
                long_cache: policy.long_cache && has_short_cache && !self.is_subagent,
                long_subagent_cache: policy.long_subagent_cache
                    && has_short_cache
                    && self.is_subagent,
                compacts_before_breaks,
            };
            (
                policy,
                *known.entry(felt).or_insert_with(|| self.replay(felt)),
            )
        })
    }

    pub(super) fn replay(&self, policy: Policy) -> Replayed {
        let mut outcome = Replayed::default();
        let asks_for_long = if self.is_subagent {
            policy.long_subagent_cache
        } else {
            policy.long_cache
        };
        let mut removed = 0;
        // The last request, as it really was and as it is replayed.
        let mut last: Option<(Tokens, Tokens)> = None;
        for step in &self.steps {
            let mut own = Replayed::default();
            let long_cache = asks_for_long && step.usage.cache_write_5m > 0;
            let mut idle = step.miss.filter(|miss| miss.cause == MissCause::Idle);
            let mut fresh = step.fresh;
            if let Some(saved) = idle.take_if(|miss| {
                long_cache && !miss.has_other_cause && miss.minutes < self.cache.long_minutes
            }) {
                fresh -= saved.tokens;
                own.saved_misses = 1;
            }
            // The real window may have shrunk, by what a replayed compaction has taken already.
            let mut size = (step.size - removed).max(step.size.min(self.after.size));

            if let Some((real, replayed)) = last {
                let is_break = policy.compacts_before_breaks
                    && !self.is_subagent
                    && replayed >= ESTIMATES.audit.break_over
                    && idle.is_some_and(|miss| miss.minutes >= self.cache.long_minutes);
                if is_break || policy.threshold.is_some_and(|threshold| size >= threshold) {
                    own.cost += self.summary_cost(step, replayed, is_break || idle.is_none());
                    own.breaks = is_break.into();
                    own.compactions = (!is_break).into();
                    // The last response and what answered it are kept.
                    size = self.after.size + (step.size - real).max(0);
                    fresh = size;
                }
            }
            // What the real request found in the cache of the system prompt and tools, this one
            // does too.
            if size != step.size || own.compactions + own.breaks > 0 {
                let found = if own.saved_misses > 0 {
                    self.after.base
                } else {
                    (step.size - step.fresh).min(self.after.base)
                };
                fresh = fresh.min(size - found).max(0);
            }
            removed = step.size - size;
            last = Some((step.size, size));

            own.cost += step
                .price
                .map_or(0.0, |price| step.cost(&price, size, fresh, long_cache));
            if step.counts {
                outcome += own;
            }
        }
        outcome
    }

    /// The request for a summary of `size` tokens, just before `step`.
    pub(super) fn summary_cost(&self, step: &TraceStep, size: Tokens, is_warm: bool) -> Usd {
        let request = PricedRequest {
            summary: Some(self.after.summary),
            ..PricedRequest::new(size + self.cache.summary_request_tokens, size)
        };
        step.price.map_or(0.0, |price| {
            Cost::new(&[request], &price, false).when(is_warm)
        })
    }
}

impl AddAssign for Replayed {
    fn add_assign(&mut self, other: Self) {
        self.cost += other.cost;
        self.compactions += other.compactions;
        self.breaks += other.breaks;
        self.saved_misses += other.saved_misses;
    }
}

/// Holds the replay against a session that really compacted: its windows are joined into one that
/// never did, and that is replayed at the session's own threshold.
///
/// Gives what happened, and what the replay says. None unless the session compacted, and always because
/// it was full. No record has the request for a summary, so both sides have the same estimate of
/// it.
pub fn backtest(path: &Path) -> Result<Option<[Replayed; 2]>, transcript::Error> {
    let prices = Prices::default();
    let reader = Rc::new(Reader::new(Disk));
    let windows = TranscriptAt::whole(Transcript::open(path)?)
        .windows()
        .collect::<Vec<_>>();
    let open = |at| {
        Session::at(
            &Options::default(),
            Rc::clone(&reader),
            at,
            Source::Transcript,
        )
    };
    let sessions: Vec<_> = windows
        .iter()
        .map(|window| open(window.transcript()))
        .collect();

    let mut real = Replayed::default();
    let mut joined: Option<Trace> = None;
    for session in sessions
        .iter()
        .filter(|session| session.replayed().has_request())
    {
        let charges = carry::charges(session.replayed(), &prices, |_, logged| Some(logged));
        let misses = misses::find(session.replayed(), session.spec(), &prices);
        let mut trace = Trace::new(session, &charges, &misses);
        real += trace.replay(Policy::default());
        let Some(joined) = &mut joined else {
            joined = Some(trace);
            continue;
        };
        let compaction = session
            .replayed()
            .compaction
            .as_ref()
            .filter(|past| past.occasion == Occasion::Threshold);
        let Some(before) = compaction.and_then(|past| past.tokens_before) else {
            return Ok(None);
        };
        real.compactions += 1;
        real.cost += joined.summary_cost(&trace.steps[0], before, true);

        // The first request after it becomes the one that had filled the window.
        let last = joined.steps[joined.steps.len() - 1];
        let growth = (before - last.usage.request()).max(0);
        let shift = last.size + growth - trace.steps[0].size;
        trace.steps[0].fresh = growth;
        for mut step in trace.steps {
            step.size += shift;
            joined.steps.push(step);
        }
    }
    let threshold = sessions
        .last()
        .map(|session| session.workspace().limits.ceiling());
    let replayed = joined.map(|joined| {
        joined.replay(Policy {
            threshold,
            ..Policy::default()
        })
    });
    Ok(replayed
        .filter(|_| real.compactions > 0)
        .map(|replayed| [real, replayed]))
}
