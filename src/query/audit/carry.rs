//! Prices each item of a window for as long as it stayed.
//!
//! What a request did not read from the cache goes first to the items that are new in it. Any more
//! is a miss, which the older ones share. A response's output goes to the items that it wrote.

use std::cmp::Ordering;
use std::iter::Sum;
use std::ops::{AddAssign, Sub};

use crate::piece::Cause;
use crate::query::bill::BillLine;
use crate::query::bill::groups::CostGroup;
use crate::spec::Kind;
use crate::spec::models::family_of;
use crate::spec::prices::{Price, Prices, Usd};
use crate::tokens::Tokens;
use crate::transcript::requests::ResponseKey;
use crate::transcript::{Usage, WindowEvents};
use crate::window::{Item, Window};

/// A part of the bill.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Share {
    /// Tokens, summed over the requests that held them.
    pub carried: f64,
    pub cost: Usd,
}

/// One measured request of a window.
pub(super) struct Charge<'t> {
    /// The place of its response among the events.
    pub event: usize,
    pub model: &'t str,
    pub usage: Usage,
    pub price: Option<Price>,
    /// False for one before the period, or one that another transcript has counted.
    pub counts: bool,
}

/// What one token is charged in one request.
#[derive(Clone, Copy, Default)]
struct Rates {
    new: Share,
    old: Share,
    /// For a token that the response wrote.
    written: Usd,
}

/// The requests that held an item, by their place.
struct Stay<'w> {
    item: &'w Item,
    from: usize,
    until: usize,
}

/// The measured requests of a window. `billed` gives the usage of each that counts, as the bill
/// has it.
pub(super) fn charges<'w>(
    replayed: &'w WindowEvents,
    prices: &Prices,
    mut billed: impl FnMut(ResponseKey, Usage) -> Option<Usage>,
) -> Vec<Charge<'w>> {
    let events = replayed.events.iter().enumerate();
    let charges = events.filter_map(|(place, event)| {
        let (response, logged) = event.response().zip(event.usage())?;
        let model = response.model.as_deref().unwrap_or_default();
        let billed = billed((response.id, logged.request()), logged);
        let usage = billed.unwrap_or(logged);
        Some(Charge {
            event: place,
            model,
            usage,
            price: prices.get(model, usage.premiums),
            counts: billed.is_some(),
        })
    });
    charges.collect()
}

/// The share of each item that the window has or had. What they leave of the bill is unattributed.
pub(super) fn shares<'w>(window: &'w Window, charges: &[Charge]) -> Vec<(&'w Item, Share)> {
    let stays = stays(window, charges);
    let rates = rates(window, &stays, charges);
    // What an old token has been charged before each request.
    let mut so_far = vec![Share::default()];
    for rates in &rates {
        so_far.push([so_far[so_far.len() - 1], rates.old].into_iter().sum());
    }
    let shares = stays.iter().map(|stay| {
        let mut share = Share::default();
        if stay.from < stay.until {
            share += rates[stay.from].new;
            share += so_far[stay.until] - so_far[stay.from + 1];
        }
        share.cost += stay.writer().map_or(0.0, |request| rates[request].written);
        (stay.item, share.times(stay.item.tokens as f64))
    });
    shares.collect()
}

fn stays<'w>(window: &'w Window, charges: &[Charge]) -> Vec<Stay<'w>> {
    let staying = window.items.iter().map(|item| (item, charges.len()));
    let all = staying.chain(window.gone.iter().map(|(item, until)| (item, *until)));
    let owned = all.filter(|(item, _)| item.kind != Kind::Unattributed);
    let stays = owned.map(|(item, until)| Stay {
        item,
        from: charges.partition_point(|charge| Some(charge.event) < item.event),
        until,
    });
    stays.collect()
}

fn rates(window: &Window, stays: &[Stay], charges: &[Charge]) -> Vec<Rates> {
    let [mut arriving, mut leaving, mut written] = [(); 3].map(|()| vec![0; charges.len() + 1]);
    for stay in stays {
        if stay.from < stay.until {
            arriving[stay.from] += stay.item.tokens;
            leaving[stay.until] += stay.item.tokens;
        }
        if let Some(request) = stay.writer() {
            written[request] += stay.item.tokens;
        }
    }
    let mut held = 0;
    let rates = charges.iter().enumerate().map(|(place, charge)| {
        held += arriving[place] - leaving[place];
        // The items are sized in the window's last tokenizer.
        let is_resized = family_of(charge.model).is_some_and(|family| family != window.family);
        let size = if is_resized {
            held
        } else {
            charge.usage.request()
        };
        charge.rates(size, arriving[place], written[place])
    });
    rates.collect()
}

impl Stay<'_> {
    /// The request in answer to which the model wrote the item.
    fn writer(&self) -> Option<usize> {
        self.from
            .checked_sub(1)
            .filter(|_| self.item.cause == Cause::Model)
    }
}

impl Charge<'_> {
    pub(super) fn share(&self) -> Share {
        Share {
            carried: self.usage.billed_input() as f64,
            cost: self.price.map_or(0.0, |price| self.usage.cost(&price)),
        }
    }

    pub(super) fn output_cost(&self) -> Usd {
        self.cost(self.usage.output as f64, |price| price.output)
    }

    fn cost(&self, tokens: f64, rate: impl Fn(&Price) -> f64) -> Usd {
        self.price.map_or(0.0, |price| {
            tokens * price.charge(self.usage.request(), &[(1, rate(&price))])
        })
    }

    /// `size` is the request in the items' tokens, `new` those that it is the first to hold, and
    /// `written` those of its response.
    fn rates(&self, size: Tokens, new: Tokens, written: Tokens) -> Rates {
        if !self.counts {
            return Rates::default();
        }
        let Share {
            carried: billed,
            cost,
        } = self.share();
        // With an advisor, the window is sent more than once.
        let carried = billed / size.max(1) as f64;
        let new = (new as f64 * carried).clamp(0.0, billed);
        let fresh = new.min(billed - self.usage.cache_read as f64);
        let new_cost = self.cost(fresh, |price| self.usage.fresh_rate(price))
            + self.cost(new - fresh, |price| price.read);
        let old_cost = cost - self.output_cost() - new_cost;
        let each = |cost: Usd, tokens: f64| Share {
            carried,
            cost: carried * cost / tokens.max(1.0),
        };
        Rates {
            new: each(new_cost, new),
            old: each(old_cost, billed - new),
            written: self.output_cost() / written.max(1) as f64,
        }
    }
}

impl Share {
    pub(super) fn of_line(line: &BillLine) -> Self {
        Self {
            carried: line.sent() as f64,
            cost: line.cost,
        }
    }

    pub(crate) fn of_group(group: &CostGroup) -> Self {
        Self {
            carried: group.sent as f64,
            cost: group.cost,
        }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self {
            carried: self.carried * factor,
            cost: self.cost * factor,
        }
    }

    pub(crate) fn tokens(self) -> Tokens {
        self.carried.round() as Tokens
    }

    /// Orders the costliest first, and among those with no price the largest.
    pub(crate) fn rank(self, other: Self) -> Ordering {
        other
            .cost
            .total_cmp(&self.cost)
            .then(other.carried.total_cmp(&self.carried))
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        self.carried += other.carried;
        self.cost += other.cost;
    }
}

impl Sub for Share {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        self += other.times(-1.0);
        self
    }
}

impl Sum for Share {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}
