//! The changes that would have saved the most. Each is priced as if those before it had been made,
//! so that no dollar is saved twice.

use super::owner::OwnerKind;
use super::replay::Policy;
use super::tally::{Owned, Tally};
use super::unused::{Switch, Unused, UnusedGroup};
use crate::spec::planning::Usd;
use crate::spec::{ESTIMATES, SHELL};
use crate::tokens::Tokens;
use crate::transcript::hook;
use crate::workspace::{WINDOW_VARIABLE, Workspace, reserve};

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
    /// The variable, which outranks the others, and is all that an old client has.
    Variable,
}

/// The largest saving first. `present` is what the next session would run with.
pub(super) fn find(tally: &Tally, unused: &Unused, present: &Workspace) -> Vec<Suggestion> {
    let min = (tally.total.cost * ESTIMATES.audit.min_gain).max(MIN_SAVING);
    let (mut advice, policy) = of_policy(tally, present, min);

    // A listing is in every request, whatever the policy.
    let can_go = |group: &&UnusedGroup| !matches!(group.switch, Switch::Done | Switch::Missing);
    let groups = unused.groups.iter().filter(can_go);
    advice.extend(groups.map(|group| Suggestion {
        saves: group.share().cost,
        change: Saving::Unused(group.clone()),
    }));
    advice.extend(of_output(tally, policy));

    advice.retain(|advice| advice.saves >= min);
    advice.sort_by(|one, other| other.saves.total_cmp(&one.saves));
    advice
}

/// The advice on compacting and caching, and the policy that it comes to.
fn of_policy(tally: &Tally, present: &Workspace, min: Usd) -> (Vec<Suggestion>, Policy) {
    let mut advice = Vec::new();
    let mut policy = Policy::default();
    let saved = |from, to| tally.replayed(from).cost - tally.replayed(to).cost;
    if let Some(at) = best_threshold(tally) {
        let next = Policy::at(at);
        // The user may have made the change already.
        if present.limits.ceiling() > at {
            let compactions = tally.replayed(next).compactions;
            let setting = window_setting(tally, present, at);
            advice.push(Suggestion {
                saves: saved(policy, next),
                change: Saving::Threshold {
                    at,
                    now: present.limits.auto_compact_at,
                    compactions,
                    setting,
                },
            });
        }
        policy = next;
    }

    let next = Policy {
        long_cache: true,
        ..policy
    };
    let is_open =
        present.spec.planning().cache.can_be_long && !present.settings.asks_for_long_cache();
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

/// The highest of the thresholds that are nearly the cheapest, if its gain is clear.
fn best_threshold(tally: &Tally) -> Option<Tokens> {
    let limits = &ESTIMATES.audit;
    let bill = tally.total.cost;
    let cheapest = tally
        .thresholds()
        .map(|(_, outcome)| outcome.cost)
        .reduce(f64::min)?;
    let enough = (cheapest + bill * limits.near_equal).min(bill * (1.0 - limits.clear_gain));
    let (at, _) = tally
        .thresholds()
        .rfind(|(_, outcome)| outcome.cost < enough)?;
    Some(at)
}

fn window_setting(
    tally: &Tally,
    Workspace { spec, settings, .. }: &Workspace,
    at: Tokens,
) -> WindowSetting {
    let command = spec.planning().autocompact;
    let on_own_model = tally
        .models
        .get(&spec.model.name)
        .map_or(0.0, |share| share.cost);
    let place = if !command.is_known || settings.variable(WINDOW_VARIABLE).is_some() {
        SettingPlace::Variable
    } else if command.is_per_model && on_own_model < tally.total.cost * MAIN_MODEL_SHARE {
        SettingPlace::Settings
    } else {
        SettingPlace::Command
    };
    WindowSetting {
        window: at + reserve(&spec.model, settings),
        place,
        is_off: settings.auto_compaction_disabled(),
    }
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
        command
            .trim_start_matches('!')
            .split(' ')
            .any(|word| SHELL.names.noisy.has(word))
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
