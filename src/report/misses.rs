//! Cache misses in words, for `audit` and `timeline`.

use std::collections::BTreeMap;

use super::page::{Column, Row, Tone};
use crate::spec::prices::Usd;
use crate::text::format;
use crate::window::misses::{CacheMiss, MissCause};

pub(super) const COLUMNS: [Column; 4] =
    [Column::Text, Column::Figure, Column::Figure, Column::Text];
/// The causes that one line has room for.
const MAX_CAUSES: usize = 3;

/// Such as "3 cache misses cost $4.10: idle $3.00, tools changed $1.10."
pub(super) fn summary<'m>(misses: impl Iterator<Item = &'m CacheMiss>) -> Option<String> {
    let mut count = 0;
    let mut by_cause = BTreeMap::<_, Usd>::new();
    for miss in misses {
        count += 1;
        *by_cause.entry(miss.cause).or_default() += miss.cost.unwrap_or_default();
    }
    let mut counted = match count {
        0 => return None,
        1 => "1 cache miss".to_owned(),
        _ => format!("{} cache misses", format::figure(count)),
    };
    let cost: Usd = by_cause.values().sum();
    let mut causes: Vec<_> = by_cause.into_iter().collect();
    causes.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    causes.truncate(MAX_CAUSES);
    // A lone cause's cost would repeat the total.
    let named = causes.iter().map(|&(own, cost)| match causes.len() {
        1 => cause(own).to_owned(),
        _ => format!("{} {}", cause(own), format::money(cost)),
    });
    let named = named.collect::<Vec<_>>().join(", ");
    // A model with no price has misses that cost nothing known.
    if cost > 0.0 {
        counted += &format!(" cost {}: {named}", format::money(cost));
    }
    Some(counted + ".")
}

pub(super) fn row(place: String, miss: &CacheMiss) -> Row {
    let tokens = format::figure(miss.tokens) + " tokens";
    let cost = miss.cost.map_or("?".to_owned(), format::dollars);
    let why = match miss.cause {
        MissCause::Idle => format!("idle for {}", format::duration(miss.minutes)),
        other => cause(other).to_owned(),
    };
    (Tone::Plain, vec![place, tokens, cost, why])
}

fn cause(cause: MissCause) -> &'static str {
    match cause {
        MissCause::Idle => "idle",
        MissCause::SystemChanged => "system changed",
        MissCause::ToolsChanged => "tools changed",
        MissCause::MessagesChanged => "messages changed",
        MissCause::ModelChanged => "model changed",
        MissCause::Unknown => "unknown",
    }
}
