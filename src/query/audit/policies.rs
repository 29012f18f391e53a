//! The advice that the replay gives: when to compact, and how long to keep the cache.

use jiff::tz::TimeZone;

use super::advice::{Saving, SettingPlace, Suggestion, WindowSetting};
use super::replay::Policy;
use super::tally::Tally;
use crate::query::bill::Bill;
use crate::query::bill::groups::{CostGroup, GroupBy};
use crate::spec::ESTIMATES;
use crate::spec::prices::Usd;
use crate::tokens::Tokens;
use crate::workspace::{
    CacheSetting, Level, Limits, ObservedSizes, Overrides, WINDOW_VARIABLE, Workspace, reserve,
};

/// With this share of the bill on one model, a setting for that model is enough.
const MAIN_MODEL_SHARE: f64 = 0.9;

/// The changes that save `min` or more, and the policy that they come to.
pub(super) fn find(
    bill: &Bill,
    tally: &Tally,
    present: &Workspace,
    min: Usd,
) -> (Vec<Suggestion>, Policy) {
    let mut advice = Vec::new();
    let models = bill.groups(GroupBy::Model, &TimeZone::UTC);
    // The user may have lowered the threshold since, and what that saves is saved already.
    let limits = widest_limits(bill, &models, present);
    let mut thresholds = ESTIMATES.audit.thresholds.iter().copied();
    let mut policy = Policy {
        threshold: thresholds.find(|&at| at >= limits.ceiling()),
        ..Policy::default()
    };
    let saved = |from, to| tally.replayed(from).cost - tally.replayed(to).cost;
    let now = cost_at(tally, limits.ceiling());
    if let Some(at) = best_threshold(tally, limits.ceiling(), now) {
        let next = Policy::at(at);
        let [before, after] = [policy, next].map(|it| tally.replayed(it).compactions);
        let (setting, level) = window_setting(bill, &models, present, at);
        let change = Saving::Threshold {
            at,
            now: limits.auto_compact_at,
            compactions: after.saturating_sub(before),
            setting,
        };
        if let Some(own) = Suggestion::new(now - tally.replayed(next).cost, change).set_at(level) {
            advice.push(own);
            policy = next;
        }
    }

    let cache = present.spec.planning().cache;
    for (setting, can_be_long) in [
        (CacheSetting::Main, cache.can_be_long),
        (CacheSetting::Subagents, cache.can_be_long_in_subagents),
    ] {
        let next = policy.with_long_cache(setting);
        let change = Saving::LongCache {
            setting,
            misses: tally.replayed(next).saved_misses - tally.replayed(policy).saved_misses,
            overridden_by: present.settings.cache_kept_short_by(setting),
        };
        let level = present.settings.level_of(&[setting.key()]);
        if can_be_long
            && !present.settings.asks_for_long_cache(setting)
            && let Some(own) = Suggestion::new(saved(policy, next), change).set_at(level)
            && own.saves >= min
        {
            advice.push(own);
            policy = next;
        }
    }

    let next = Policy {
        compacts_before_breaks: true,
        ..policy
    };
    if saved(policy, next) >= min && !present.settings.compaction_disabled() {
        advice.push(Suggestion::new(
            saved(policy, next),
            Saving::Breaks {
                count: tally.replayed(next).breaks,
            },
        ));
        policy = next;
    }
    (advice, policy)
}

/// The limits that the next session would have on whichever of the bill's main models goes
/// furthest. A response doesn't say that its model had a window of 1M, but a large request does.
fn widest_limits(bill: &Bill, models: &[CostGroup], present: &Workspace) -> Limits {
    let main = models
        .iter()
        .filter(|model| model.cost >= bill.cost * ESTIMATES.audit.large_gain)
        .filter(|_| !present.settings.large_window_disabled());
    let limits = main.filter_map(|group| {
        let (mut model, _) = present.other_model(group.key.as_ref()?);
        let mut proven = ObservedSizes::default();
        for (payer, line) in bill.lines().filter(|(_, line)| line.model == model.name) {
            let size = line.request().map_or(0, |request| request.usage.request());
            model.extended |= size > model.sizes.plain.model;
            // Where the client compacts by default has changed between its versions.
            if payer.metadata.version == Some(present.spec.version) {
                proven.largest_request = proven.largest_request.max(size);
            }
        }
        let unset = Overrides::default();
        Some(Limits::new(&model, &present.settings, &unset, proven))
    });
    let widest = limits.chain([present.limits]).max_by_key(|it| it.ceiling());
    widest.unwrap_or(present.limits)
}

/// The bill at any threshold. Between two that are replayed, it is taken to rise evenly.
fn cost_at(tally: &Tally, threshold: Tokens) -> Usd {
    let below = tally.thresholds().rfind(|(at, _)| *at < threshold);
    match (below, tally.thresholds().find(|(at, _)| *at >= threshold)) {
        (Some((low, least)), Some((high, most))) => {
            let short = (high - threshold) as f64 / (high - low) as f64;
            most.cost - (most.cost - least.cost) * short
        }
        (_, above) => {
            above
                .map_or(tally.replayed(Policy::default()), |(_, it)| it)
                .cost
        }
    }
}

/// The highest of the thresholds below `now` that are nearly the cheapest, if its gain over the
/// `bill` at `now` is clear.
fn best_threshold(tally: &Tally, now: Tokens, bill: Usd) -> Option<Tokens> {
    let limits = &ESTIMATES.audit;
    let lower = || tally.thresholds().filter(|(at, _)| *at < now);
    let cheapest = lower().map(|(_, outcome)| outcome.cost).reduce(f64::min)?;
    let enough = (cheapest + bill * limits.near_equal)
        .min(bill - limits.min_large_change.max(bill * limits.clear_gain));
    let (at, _) = lower().rfind(|(_, outcome)| outcome.cost < enough)?;
    Some(at)
}

/// How to set the window, and the level of the file that sets it now.
fn window_setting(
    bill: &Bill,
    models: &[CostGroup],
    Workspace { spec, settings, .. }: &Workspace,
    at: Tokens,
) -> (WindowSetting, Option<Level>) {
    let command = spec.planning().autocompact;
    let is_per_model = command.is_per_model;
    let is_on_one_model = models.first().is_some_and(|main| {
        main.key.as_ref() == Some(&spec.model.name) && main.cost >= bill.cost * MAIN_MODEL_SHARE
    });
    let level = settings.auto_compact_level(&spec.model);
    let (place, level) = match level {
        _ if !command.is_known || settings.variable(WINDOW_VARIABLE).is_some() => (
            SettingPlace::Variable,
            settings.level_of(&["env", WINDOW_VARIABLE]),
        ),
        Some(Level::User) => (SettingPlace::Command { is_per_model }, level),
        None if is_on_one_model || !is_per_model => (SettingPlace::Command { is_per_model }, level),
        _ => (SettingPlace::Settings, level),
    };
    let setting = WindowSetting {
        window: at + reserve(&spec.model, settings),
        place,
        overridden_by: settings.auto_compact_window_overridden_by(),
    };
    (setting, level)
}
