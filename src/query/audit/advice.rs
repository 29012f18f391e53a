//! The changes that would have saved the most. Each is priced as if those before it had been made,
//! so that no dollar is saved twice.

use super::owner::OwnerKind;
use super::replay::Policy;
use super::tally::{Owned, Tally};
use super::unused::{Provenance, Switch, Unused, UnusedGroup};
use crate::spec::planning::Usd;
use crate::spec::{ESTIMATES, Kind, SHELL};
use crate::tokens::Tokens;
use crate::transcript::hook;
use crate::workspace::{Level, WINDOW_VARIABLE, Workspace, reserve};

/// With this share of the bill on one model, a setting for that model is enough.
const MAIN_MODEL_SHARE: f64 = 0.9;
const MIN_SAVING: Usd = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct Suggestion {
    pub saves: Usd,
    pub change: Saving,
}

#[derive(Clone, Debug)]
pub(crate) enum Saving {
    Threshold {
        at: Tokens,
        /// Where a new session would compact, if it would.
        now: Option<Tokens>,
        compactions: usize,
        setting: WindowSetting,
    },
    LongCache {
        misses: usize,
    },
    Breaks {
        count: usize,
    },
    Unused(UnusedGroup),
    NoisyCommand {
        name: String,
        output: Owned,
    },
    NoisyHook {
        name: String,
        output: Owned,
    },
}

/// How the auto-compact window is set, for the user's client and model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WindowSetting {
    pub window: Tokens,
    pub place: SettingPlace,
    /// Whether auto-compaction has to be turned on first.
    pub is_off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SettingPlace {
    /// `/autocompact`
    Command,
    /// The key for all models.
    Settings,
    /// The same in the project's local file, where the project sets it.
    LocalSettings,
    /// The variable, which outranks the others, and is all that an old client has.
    Variable,
}

/// The largest saving first. `present` is what the next session would run with.
pub(super) fn find(tally: &Tally, unused: &Unused, present: &Workspace) -> Vec<Suggestion> {
    let min = (tally.total.cost * ESTIMATES.audit.min_gain).max(MIN_SAVING);
    let (mut advice, policy) = of_policy(tally, present, min);

    advice.extend(
        unused
            .groups
            .iter()
            .filter_map(|group| of_unused(tally, group)),
    );
    advice.extend(of_output(tally, policy));

    advice.retain(|advice| advice.saves >= min);
    advice.sort_by(|one, other| other.saves.total_cmp(&one.saves));
    advice
}

/// A listing is in every request, whatever the policy. Where the skills' one is full, other
/// descriptions take the room that is freed.
fn of_unused(tally: &Tally, group: &UnusedGroup) -> Option<Suggestion> {
    let is_current = |entry| {
        tally
            .projects
            .values()
            .any(|project| project.latest.1.contains(entry))
    };
    let refills = tally.listed.iter().any(|(entry, listing)| {
        listing.is_bare
            && !listing.is_built_in
            && is_current(entry)
            && group.entries.iter().all(|(own, _)| own != entry)
    });
    let freed = group
        .entries
        .iter()
        .filter(|((kind, _), _)| !(refills && *kind == Kind::SkillEntry));
    let saves: Usd = freed.map(|(_, listing)| listing.share.cost).sum();
    let is_slight = group.source == Provenance::BuiltIn && saves < ESTIMATES.audit.min_large_change;
    let can_go = !matches!(group.switch, Switch::Done | Switch::Missing);
    (can_go && !is_slight).then(|| Suggestion {
        saves,
        change: Saving::Unused(group.clone()),
    })
}

/// The advice on compacting and caching, and the policy that it comes to.
fn of_policy(tally: &Tally, present: &Workspace, min: Usd) -> (Vec<Suggestion>, Policy) {
    let mut advice = Vec::new();
    // The user may have lowered the threshold since, and what that saves is saved already.
    let set = ESTIMATES
        .audit
        .thresholds
        .iter()
        .find(|&&at| at >= present.limits.ceiling());
    let mut policy = Policy {
        threshold: set.copied(),
        ..Policy::default()
    };
    let saved = |from, to| tally.replayed(from).cost - tally.replayed(to).cost;
    if let Some(at) = best_threshold(tally, policy)
        && let Some(setting) = window_setting(tally, present, at)
    {
        let next = Policy::at(at);
        let compactions = tally
            .replayed(next)
            .compactions
            .saturating_sub(tally.replayed(policy).compactions);
        let now = present.limits.auto_compact_at;
        advice.push(Suggestion {
            saves: saved(policy, next),
            change: Saving::Threshold {
                at,
                now,
                compactions,
                setting,
            },
        });
        policy = next;
    }

    let next = Policy {
        long_cache: true,
        ..policy
    };
    let is_open =
        present.spec.planning().cache.can_be_long && present.settings.cache_lifetime().is_none();
    if is_open && saved(policy, next) >= min {
        advice.push(Suggestion {
            saves: saved(policy, next),
            change: Saving::LongCache {
                misses: tally.replayed(next).saved_misses,
            },
        });
        policy = next;
    }

    let next = Policy {
        compacts_before_breaks: true,
        ..policy
    };
    if saved(policy, next) >= min && !present.settings.compaction_disabled() {
        advice.push(Suggestion {
            saves: saved(policy, next),
            change: Saving::Breaks {
                count: tally.replayed(next).breaks,
            },
        });
        policy = next;
    }
    (advice, policy)
}

/// The highest of the thresholds that are nearly the cheapest, if its gain over `now` is clear.
fn best_threshold(tally: &Tally, now: Policy) -> Option<Tokens> {
    let limits = &ESTIMATES.audit;
    let bill = tally.replayed(now).cost;
    let lower = || {
        tally
            .thresholds()
            .filter(|(at, _)| now.threshold.is_none_or(|now| *at < now))
    };
    let cheapest = lower().map(|(_, outcome)| outcome.cost).reduce(f64::min)?;
    let enough = (cheapest + bill * limits.near_equal)
        .min(bill - limits.min_large_change.max(bill * limits.clear_gain));
    let (at, _) = lower().rfind(|(_, outcome)| outcome.cost < enough)?;
    Some(at)
}

/// The place that outranks the one where the window is set now. None if a company has set it.
fn window_setting(
    tally: &Tally,
    Workspace { spec, settings, .. }: &Workspace,
    at: Tokens,
) -> Option<WindowSetting> {
    let command = spec.planning().autocompact;
    let on_own_model = tally
        .models
        .get(&spec.model.name)
        .map_or(0.0, |share| share.cost);
    let place = match settings.auto_compact_level(&spec.model) {
        _ if !command.is_known || settings.variable(WINDOW_VARIABLE).is_some() => {
            SettingPlace::Variable
        }
        Some(Level::Managed) => return None,
        Some(Level::User) => SettingPlace::Command,
        Some(_) => SettingPlace::LocalSettings,
        None if command.is_per_model && on_own_model < tally.total.cost * MAIN_MODEL_SHARE => {
            SettingPlace::Settings
        }
        None => SettingPlace::Command,
    };
    Some(WindowSetting {
        window: at + reserve(&spec.model, settings),
        place,
        is_off: settings.auto_compaction_disabled(),
    })
}

/// The commands and hooks that printed much. Under `policy` their output leaves the window sooner,
/// so it costs as much less as all the conversation does.
fn of_output(tally: &Tally, policy: Policy) -> Vec<Suggestion> {
    let start = tally
        .sections()
        .into_iter()
        .filter(|(section, _)| section.is_start());
    let fixed = tally.output_cost + start.map(|(_, owned)| owned.share.cost).sum::<Usd>();
    let left = ((tally.replayed(policy).cost - fixed) / (tally.total.cost - fixed)).clamp(0.0, 1.0);

    let is_noisy = |command: &str| {
        let mut words = command.trim_start_matches('!').split(' ');
        words.clone().any(|word| SHELL.names.noisy.has(word))
            && !words.any(|word| SHELL.names.asking.has(word))
    };
    let printers = tally.grouped(|owner| match owner.kind {
        OwnerKind::Command if is_noisy(&owner.name) => Some((owner.kind, owner.name.clone())),
        OwnerKind::Hook if owner.name != hook::OWNER => Some((owner.kind, owner.name.clone())),
        _ => None,
    });
    let habits = printers
        .into_iter()
        .filter(|(_, output)| output.items >= ESTIMATES.audit.min_runs);
    let advice = habits.map(|((kind, name), output)| Suggestion {
        saves: output.excess * left,
        change: if kind == OwnerKind::Hook {
            Saving::NoisyHook { name, output }
        } else {
            Saving::NoisyCommand { name, output }
        },
    });
    advice.collect()
}
