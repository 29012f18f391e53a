//! Which move to recommend.
//!
//! A summary nearly always pays back in money, and always loses detail, so it is recommended only where the window is
//! near its end or is a real burden. A rewind never is: only the user knows which work can go.

use schemars::JsonSchema;
use serde::Serialize;

use super::cache::Cache;
use super::moves::{Action, Move, find};
use super::pause::Pause;
use crate::tokens::Tokens;

/// The window is nearly full at this share of its ceiling, or past half of it with this few prompts left.
const NEARLY_FULL: f64 = 0.9;
const FEW_PROMPTS: usize = 2;
/// A summary is worth its losses if it frees this much, and pays back this soon.
const WORTH_FREEING: Tokens = 100_000;
const WORTH_FREEING_COLD: Tokens = 50_000;
const SOON_PROMPTS: usize = 3;
/// A partial summary wins if it frees this share of what a whole one does.
const NEARLY_AS_MUCH: f64 = 0.75;

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub action: Action,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// There is room, and too little to gain.
    Room,
    /// The window is nearly full, and no move would free much of it.
    NoRelief,
    NearlyFull,
    /// The whole window must be sent again anyway.
    ColdCache,
    /// Every request carries far more than a summary would.
    Burden,
    /// A summary would leave the window nearly full.
    SummaryTooLarge,
    ContinuesByItself,
    OtherModelIsFree,
    LongWait,
}

pub fn choose(moves: &[Move], ceiling: Tokens, cache: &Cache, pause: Option<&Pause>) -> Choice {
    let is_open = |(action, _): &(Action, Reason)| find(moves, *action).is_some();
    let paused = pause.filter(|pause| !pause.is_over).and_then(at_limit).filter(is_open);
    let (action, reason) = paused.unwrap_or_else(|| by_size(moves, ceiling, cache));
    Choice { action, reason }
}

fn at_limit(pause: &Pause) -> Option<(Action, Reason)> {
    if pause.verdict.continues() {
        Some((Action::Continue, Reason::ContinuesByItself))
    } else if pause.is_on_other_family {
        None
    } else if pause.family().is_some() {
        Some((Action::SwitchModel, Reason::OtherModelIsFree))
    } else {
        pause.is_long.then_some((Action::Clear, Reason::LongWait))
    }
}

fn by_size(moves: &[Move], ceiling: Tokens, cache: &Cache) -> (Action, Reason) {
    let now = &moves[0];
    let is_full = |open: &Move| open.tokens as f64 >= ceiling as f64 * NEARLY_FULL;
    let is_pressing = is_full(now) || (now.tokens * 2 > ceiling && now.prompts_left.is_some_and(|n| n <= FEW_PROMPTS));
    let freed = |open: &Move| now.tokens - open.tokens;
    let helps = |action| find(moves, action).filter(|open| !is_full(open) && freed(open) > 0);
    let summary = helps(Action::Compact).map(|whole| {
        let is_as_good = |part: &&Move| freed(part) as f64 >= freed(whole) as f64 * NEARLY_AS_MUCH;
        helps(Action::SummarizePart).filter(is_as_good).unwrap_or(whole)
    });
    let is_worth = |open: &Move, least| {
        freed(open) >= least && (open.cost.is_none() || open.payback.is_some_and(|prompts| prompts <= SOON_PROMPTS))
    };
    match summary {
        Some(summary) if is_pressing => (summary.action, Reason::NearlyFull),
        Some(summary) if !cache.is_warm && is_worth(summary, WORTH_FREEING_COLD) => (summary.action, Reason::ColdCache),
        Some(summary) if is_worth(summary, WORTH_FREEING) => (summary.action, Reason::Burden),
        None if is_pressing && helps(Action::Clear).is_some() => (Action::Clear, Reason::SummaryTooLarge),
        None if is_pressing => (Action::Continue, Reason::NoRelief),
        _ => (Action::Continue, Reason::Room),
    }
}
