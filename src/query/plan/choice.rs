//! Which option to recommend.
//!
//! A summary nearly always pays back in money, and always loses detail, so it is recommended only
//! where the window is near its end or is a real burden. A rewind never is: only the user knows
//! which work can go. Nor is an instant compaction, on which no real model has been tried.

use schemars::JsonSchema;
use serde::Serialize;

use super::cache::Cache;
use super::pause::Pause;
use super::{Action, PlanOption, find};
use crate::tokens::Tokens;

/// The window is nearly full at this share of its ceiling, or past half of it with this few prompts
/// left.
const NEARLY_FULL: f64 = 0.9;
pub(crate) const FEW_PROMPTS: usize = 2;
/// A summary is worth its losses if it frees this much, and pays back this soon.
const WORTH_FREEING: Tokens = 100_000;
const WORTH_FREEING_COLD: Tokens = 50_000;
const SOON_PROMPTS: usize = 3;
/// A partial summary wins if it frees this share of what a whole one does, keeps more prompts, and
/// costs no more.
const NEARLY_AS_MUCH: f64 = 0.75;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub action: Action,
    pub reason: Rationale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Reason")]
pub(crate) enum Rationale {
    /// There is room, and too little to gain.
    Room,
    /// The window is close to where it would compact by itself, and no option would free much of it.
    NoRelief,
    /// The window is close to where it would compact by itself.
    NearlyFull,
    /// The whole window must be sent again anyway.
    ColdCache,
    /// Every request carries far more than a summary would.
    Burden,
    /// A summary would leave the window nearly full.
    SummaryTooLarge,
    /// Claude Code will wait out the usage limit.
    ContinuesByItself,
    /// The usage limit is on this family of models only.
    OtherModelIsFree,
    /// The usage limit ends in over a day.
    LongWait,
}

pub(crate) fn choose(
    options: &[PlanOption],
    ceiling: Tokens,
    cache: &Cache,
    pause: Option<&Pause>,
) -> Choice {
    let is_open = |(action, _): &(Action, Rationale)| find(options, *action).is_some();
    let paused = pause
        .filter(|pause| !pause.is_over)
        .and_then(at_limit)
        .filter(is_open);
    let (action, reason) = paused.unwrap_or_else(|| by_size(options, ceiling, cache));
    Choice { action, reason }
}

fn at_limit(pause: &Pause) -> Option<(Action, Rationale)> {
    if pause.auto_continue.continues() {
        Some((Action::Continue, Rationale::ContinuesByItself))
    } else if pause.is_on_other_family {
        None
    } else if pause.family().is_some() {
        Some((Action::SwitchModel, Rationale::OtherModelIsFree))
    } else {
        pause
            .is_long
            .then_some((Action::Clear, Rationale::LongWait))
    }
}

fn by_size(options: &[PlanOption], ceiling: Tokens, cache: &Cache) -> (Action, Rationale) {
    let now = &options[0];
    let is_full = |option: &PlanOption| option.tokens as f64 >= ceiling as f64 * NEARLY_FULL;
    let is_pressing = is_full(now)
        || (now.tokens * 2 > ceiling && now.prompts_left.is_some_and(|n| n <= FEW_PROMPTS));
    let freed = |option: &PlanOption| now.tokens - option.tokens;
    let helps =
        |action| find(options, action).filter(|option| !is_full(option) && freed(option) > 0);
    let summary = helps(Action::Compact).map(|whole| {
        let cost = |option: &PlanOption| option.cost.map(|cost| cost.when(cache.is_warm));
        let is_as_good = |part: &&PlanOption| {
            freed(part) as f64 >= freed(whole) as f64 * NEARLY_AS_MUCH
                && part.lost_prompts < whole.lost_prompts
                && cost(part) <= cost(whole)
        };
        helps(Action::SummarizePart)
            .filter(is_as_good)
            .unwrap_or(whole)
    });
    let is_worth = |option: &PlanOption, min| {
        freed(option) >= min
            && (option.cost.is_none()
                || option
                    .payback
                    .is_some_and(|prompts| prompts <= SOON_PROMPTS))
    };
    match summary {
        Some(summary) if is_pressing => (summary.action, Rationale::NearlyFull),
        Some(summary) if !cache.is_warm && is_worth(summary, WORTH_FREEING_COLD) => {
            (summary.action, Rationale::ColdCache)
        }
        Some(summary) if is_worth(summary, WORTH_FREEING) => (summary.action, Rationale::Burden),
        None if is_pressing && helps(Action::Clear).is_some() => {
            (Action::Clear, Rationale::SummaryTooLarge)
        }
        None if is_pressing => (Action::Continue, Rationale::NoRelief),
        _ => (Action::Continue, Rationale::Room),
    }
}
