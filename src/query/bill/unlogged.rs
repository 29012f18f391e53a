//! The part of the client's own total that left no usage: summaries, titles, web searches, and
//! subagents whose transcripts are gone.
//!
//! The client logs its total at each exit. What that has grown by since the exit before, less the
//! requests in between, is what no record shows.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::Timestamp;

use super::{BillLine, Purpose};
use crate::spec::models::name_of;
use crate::spec::prices::{LIST, Premiums, Prices, Usd};
use crate::transcript::Usage;
use crate::transcript::requests::Billed;
use crate::transcript::spending::{ClientTotal, Spending};

/// The client's own totals in a period, at its own prices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Logged {
    /// The ids of the sessions that have one.
    pub sessions: BTreeSet<String>,
    pub cost: Usd,
    pub without_usage: Usd,
}

/// Dollars by a model's name.
type ByModel<'m> = BTreeMap<&'m str, Usd>;

/// The lines to add to each thread. `copied_until` has the time of each one's last copied response.
pub(super) fn find(
    threads: &[Spending],
    copied_until: &[Option<Timestamp>],
    prices: &Prices,
    period: &Range<Timestamp>,
) -> (Vec<Vec<BillLine>>, Logged) {
    let mut by_session = BTreeMap::<_, Vec<_>>::new();
    let mut by_start = BTreeMap::<_, Vec<_>>::new();
    for thread in threads {
        let own = thread.requests.iter().filter(|request| !request.is_copied);
        by_session
            .entry(&thread.metadata.id)
            .or_default()
            .extend(own);
        for total in &thread.totals {
            by_start.entry(total.start_time).or_default().push(total);
        }
    }

    let mut logged = Logged::default();
    let lines = threads.iter().zip(copied_until).map(|(thread, copied)| {
        let mut lines = Vec::new();
        for (place, total) in thread.totals.iter().enumerate() {
            let same_count = &by_start[&total.start_time];
            let Some(run) = Run::ending_at(thread, place, *copied, same_count) else {
                continue;
            };
            if total.at.is_none_or(|at| !period.contains(&at)) {
                continue;
            }
            let requests = by_session[&thread.metadata.id].iter().copied();
            let missing = run.missing(requests);
            logged.sessions.insert(thread.metadata.id.clone());
            logged.cost += run.spent.values().sum::<Usd>();
            logged.without_usage += missing.values().sum::<Usd>().max(0.0);
            lines.extend(missing.into_iter().map(|(model, cost)| BillLine {
                at: total.at,
                model: model.to_owned(),
                cost: cost * own_over_list(model, prices),
                purpose: Purpose::Unlogged,
            }));
        }
        lines
    });
    (lines.collect(), logged)
}

/// The time from a client's start to its exit.
struct Run<'t> {
    time: Range<Timestamp>,
    /// What the client's total grew by.
    spent: ByModel<'t>,
}

impl<'t> Run<'t> {
    /// The run that ends at the thread's total at `place`. None for a fork's first, if the total
    /// that it took over from its parent is not among `same_count`.
    fn ending_at(
        thread: &'t Spending,
        place: usize,
        copied_until: Option<Timestamp>,
        same_count: &[&'t ClientTotal],
    ) -> Option<Self> {
        let total = &thread.totals[place];
        let last = thread.totals[..place].last();
        let is_inherited = thread.starts_compacted || copied_until >= Some(total.start_time);
        let before = match last {
            Some(last) => Some(last).filter(|last| last.start_time == total.start_time),
            None if is_inherited => {
                let others = same_count.iter().filter(|it| !std::ptr::eq(**it, total));
                let parents = others.filter(|it| (copied_until..=total.at).contains(&it.at));
                Some(*parents.min_by_key(|parent| parent.at)?)
            }
            None => None,
        };

        let mut spent = ByModel::new();
        for (counted, sign) in [(Some(total), 1.0), (before, -1.0)] {
            for (id, model) in counted.iter().flat_map(|it| &it.model_usage) {
                *spent.entry(name_of(id)).or_default() += sign * model.cost;
            }
        }
        let start = last.map_or(Some(total.start_time), |last| last.resumed);
        Some(Self {
            time: start.unwrap_or(Timestamp::MAX)..total.resumed.unwrap_or(Timestamp::MAX),
            spent,
        })
    }

    /// What was spent beyond the session's `requests`. It is below zero where the estimates for
    /// stubs were too high.
    fn missing(&self, requests: impl Iterator<Item = &'t Billed>) -> ByModel<'t> {
        let mut missing = self.spent.clone();
        let mut estimated = 0.0;
        for request in requests.filter(|it| it.at.is_some_and(|at| self.time.contains(&at))) {
            let advisors = request.advisors.iter().map(|(id, usage)| (id, *usage));
            for (model, usage) in advisors.chain([(&request.model, request.usage)]) {
                *missing.entry(name_of(model)).or_default() -= as_the_client(model, usage);
            }
            let mut as_logged = request.usage;
            as_logged.output -= request.estimated_output;
            estimated += as_the_client(&request.model, request.usage)
                - as_the_client(&request.model, as_logged);
        }
        // The client guesses at the price of a model that it doesn't know.
        missing.retain(|model, _| LIST.get(model).is_some());

        // Any other shortfall is a run that the client never added, because it was killed.
        let net = missing.values().sum::<Usd>().max(-estimated);
        missing.retain(|_, cost| *cost * net > 0.0 && net.abs() > 1e-9);
        let gross: Usd = missing.values().sum();
        missing.values_mut().for_each(|cost| *cost *= net / gross);
        missing
    }
}

fn as_the_client(model: &str, mut usage: Usage) -> Usd {
    usage.premiums.is_at_endpoint = false;
    usage.cost_on(model, &Prices::default()).unwrap_or_default()
}

/// The client's dollars are at list prices, and don't say what kind of token they paid for.
fn own_over_list(model: &str, prices: &Prices) -> f64 {
    let both = prices.get(model, Premiums::default()).zip(LIST.get(model));
    both.map_or(1.0, |(own, listed)| own.input / listed.input)
}
