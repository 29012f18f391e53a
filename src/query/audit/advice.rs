//! The changes that would have saved the most. Each is priced as if those before it had been made,
//! so that no dollar is saved twice.

use super::tally::{Owned, OwnerKind, Switches, Tally};
use super::unused::{Provenance, Switch, Unused, UnusedGroup};
use super::{habits, policies};
use crate::query::bill::Bill;
use crate::spec::prices::Usd;
use crate::spec::{ESTIMATES, Kind};
use crate::tokens::Tokens;
use crate::transcript::hook;
use crate::workspace::{CacheSetting, Workspace};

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
        setting: CacheSetting,
        misses: usize,
        /// The variable that would override the setting's key.
        overridden_by: Option<&'static str>,
    },
    Breaks {
        count: usize,
    },
    Model {
        swap: ModelSwap,
        /// The variable that would override `/model`.
        overridden_by: Option<&'static str>,
    },
    Scripted {
        sessions: usize,
        swap: ModelSwap,
    },
    FastMode {
        requests: usize,
        extra: Usd,
    },
    Scheduled {
        session: String,
        runs: usize,
        cost: Usd,
    },
    Switching {
        /// None where the user or the client switched.
        command: Option<String>,
        switches: Switches,
    },
    Unused(UnusedGroup),
    NoisyHook {
        name: String,
        output: Owned,
    },
}

/// The same requests on two models.
#[derive(Clone, Debug)]
pub(crate) struct ModelSwap {
    pub model: String,
    pub cost: Usd,
    /// What to type for the other, and its name.
    pub alias: String,
    pub other: String,
    pub other_cost: Usd,
}

/// How the auto-compact window is set, for the user's client and model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WindowSetting {
    pub window: Tokens,
    pub place: SettingPlace,
    /// The variable or key that has to go first, since it would override the window.
    pub overridden_by: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SettingPlace {
    /// `/autocompact`
    Command { is_per_model: bool },
    /// The key for all models.
    Settings,
    /// The same in the project's local file, where the project sets it.
    LocalSettings,
    /// The variable, which outranks the others, and is all that an old client has.
    Variable,
}

/// The largest saving first. `present` is what the next session would run with.
pub(super) fn find(
    bill: &Bill,
    tally: &Tally,
    unused: &Unused,
    present: &Workspace,
) -> Vec<Suggestion> {
    let limits = &ESTIMATES.audit;
    let min = (bill.cost * limits.min_gain).max(MIN_SAVING);
    let min_large = (bill.cost * limits.large_gain).max(limits.min_large_change);
    let (mut advice, policy) = policies::find(bill, tally, present, min);
    let replayed = tally.replayed(policy).cost;

    // A habit's saving shrinks with the bill that the changes before it leave.
    let mut left = replayed;
    for mut habit in habits::find(bill, tally, present) {
        if habit.saves >= min_large {
            habit.saves *= left / bill.cost;
            left -= habit.saves;
            advice.push(habit);
        }
    }

    let listings = unused.groups.iter();
    let listings = listings.filter_map(|group| of_unused(tally, group, min_large));
    advice.extend(
        listings
            .chain(of_hooks(bill, tally, replayed))
            .map(|own| Suggestion {
                saves: own.saves * left / replayed,
                ..own
            }),
    );

    advice.retain(|advice| advice.saves >= min);
    advice.sort_by(|one, other| other.saves.total_cmp(&one.saves));
    advice
}

/// A listing is in every request, whatever the policy. Where the skills' one is full, other
/// descriptions take the room that is freed.
fn of_unused(tally: &Tally, group: &UnusedGroup, min_large: Usd) -> Option<Suggestion> {
    let refills = tally.listed.iter().any(|(entry, listing)| {
        listing.is_bare
            && !listing.is_built_in
            && tally
                .projects
                .values()
                .any(|it| it.latest.1.contains(entry))
            && group.entries.iter().all(|(own, _)| own != entry)
    });
    let freed = group
        .entries
        .iter()
        .filter(|((kind, _), _)| !(refills && *kind == Kind::SkillEntry));
    let saves: Usd = freed.map(|(_, listing)| listing.share.cost).sum();
    // Claude would no longer reach for these by itself, which a small saving doesn't make up for.
    let is_a_loss = group.source == Provenance::BuiltIn || group.switch == Switch::DenyAgent;
    let can_go = !matches!(group.switch, Switch::Done | Switch::Missing);
    (can_go && (!is_a_loss || saves >= min_large)).then(|| Suggestion {
        saves,
        change: Saving::Unused(group.clone()),
    })
}

/// The hooks that printed much. In a bill that is `replayed` with earlier compactions their output
/// leaves the window sooner, so it costs as much less as all the conversation does.
///
/// A command's output is never advised away: Claude asked for it, and may have needed it.
fn of_hooks(bill: &Bill, tally: &Tally, replayed: Usd) -> Vec<Suggestion> {
    let start = tally
        .sections()
        .into_iter()
        .filter(|(section, _)| section.is_start());
    let fixed = tally.output_cost + start.map(|(_, owned)| owned.share.cost).sum::<Usd>();
    let left = ((replayed - fixed) / (bill.cost - fixed)).clamp(0.0, 1.0);

    let hooks = tally.grouped(|owner| {
        (owner.kind == OwnerKind::Hook && owner.name != hook::OWNER).then(|| owner.name.clone())
    });
    let habits = hooks
        .into_iter()
        .filter(|(_, output)| output.items >= ESTIMATES.audit.min_runs);
    let advice = habits.map(|(name, output)| Suggestion {
        saves: output.excess * left,
        change: Saving::NoisyHook { name, output },
    });
    advice.collect()
}
