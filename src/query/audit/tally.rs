//! The sums of an audit. Each thread has its own, and they are added up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use super::carry::Share;
use super::owner::{Owner, Section};
use super::replay::{Policy, Replayed};
use crate::files::Warning;
use crate::spec::prices::Usd;
use crate::spec::{ESTIMATES, Kind};
use crate::tokens::Tokens;
use crate::window::misses::CacheMiss;

#[derive(Default)]
pub(crate) struct Tally {
    /// The part of the cost that is output.
    pub output_cost: Usd,
    pub owners: FxHashMap<Owner, Owned>,
    /// By the folder of a project's main checkout.
    pub projects: BTreeMap<PathBuf, ProjectTally>,
    /// Each with its session's id.
    pub misses: Vec<(String, CacheMiss)>,
    /// By the command that made them, if one did.
    pub switches: BTreeMap<Option<String>, Switches>,
    pub policies: BTreeMap<Policy, Replayed>,
    pub listed: FxHashMap<Listable, Listing>,
    /// What was called. A plugin whose hook ran stands here under `Hook`, and a skill whose file
    /// was opened under `File`.
    pub used: FxHashSet<Listable>,
    pub warnings: Vec<Warning>,
}

/// One owner's part.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Owned {
    pub share: Share,
    /// How many items it had, and their size together.
    pub items: usize,
    pub tokens: Tokens,
    /// What its items cost beyond the size of a quiet run.
    pub excess: Usd,
}

/// Changes of the model within a window, and what the cache misses after them cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Switches {
    pub count: usize,
    pub cost: Usd,
}

#[derive(Default)]
pub(crate) struct ProjectTally {
    /// The start of its first session in the period.
    pub first: Option<Timestamp>,
    /// What its latest session listed, with the time of that.
    pub latest: (Option<Timestamp>, FxHashSet<Listable>),
    pub loaded_rules: BTreeSet<PathBuf>,
}

/// A skill, an agent or a server, by the kind of its listing and its name.
pub(crate) type Listable = (Kind, String);

/// What it cost to list one of those.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Listing {
    pub share: Share,
    /// The most that it took in one window.
    pub tokens: Tokens,
    pub is_built_in: bool,
    /// Whether a full listing has had no room for its description.
    pub is_bare: bool,
}

impl Tally {
    pub(crate) fn replayed(&self, policy: Policy) -> Replayed {
        self.policies.get(&policy).copied().unwrap_or_default()
    }

    /// What each threshold comes to, lowest first.
    pub(crate) fn thresholds(&self) -> impl DoubleEndedIterator<Item = (Tokens, Replayed)> {
        ESTIMATES
            .audit
            .thresholds
            .iter()
            .map(|&at| (at, self.replayed(Policy::at(at))))
    }

    /// The owners, summed by a key, the costliest first. Those with no key are left out.
    pub(crate) fn grouped<K: Ord>(&self, key: impl Fn(&Owner) -> Option<K>) -> Vec<(K, Owned)> {
        let mut owners: Vec<_> = self
            .owners
            .iter()
            .filter_map(|(owner, owned)| Some((key(owner)?, owner, *owned)))
            .collect();
        // Dollars are added in a fixed order, so that their last digits don't vary.
        owners.sort_by(|one, other| (&one.0, one.1).cmp(&(&other.0, other.1)));
        let mut groups: Vec<(K, Owned)> = Vec::new();
        for (key, _, owned) in owners {
            match groups.last_mut() {
                Some((last, sum)) if *last == key => sum.add(owned),
                _ => groups.push((key, owned)),
            }
        }
        groups.sort_by(|(_, one), (_, other)| one.share.rank(other.share));
        groups
    }

    pub(crate) fn sections(&self) -> Vec<(Section, Owned)> {
        self.grouped(|owner| Some(owner.section))
    }

    pub(super) fn add(&mut self, other: Self) {
        self.output_cost += other.output_cost;
        for (owner, owned) in other.owners {
            self.owners.entry(owner).or_default().add(owned);
        }
        for (command, switches) in other.switches {
            let known = self.switches.entry(command).or_default();
            known.count += switches.count;
            known.cost += switches.cost;
        }
        for (dir, project) in other.projects {
            self.projects.entry(dir).or_default().add(project);
        }
        for (policy, outcome) in other.policies {
            *self.policies.entry(policy).or_default() += outcome;
        }
        for (entry, listing) in other.listed {
            self.listed.entry(entry).or_default().add(listing);
        }
        self.misses.extend(other.misses);
        self.used.extend(other.used);
        self.warnings.extend(other.warnings);
    }
}

impl Owned {
    pub(super) fn add(&mut self, other: Self) {
        self.share += other.share;
        self.items += other.items;
        self.tokens += other.tokens;
        self.excess += other.excess;
    }
}

impl Listing {
    pub(super) fn add(&mut self, other: Self) {
        self.share += other.share;
        self.tokens = self.tokens.max(other.tokens);
        self.is_built_in |= other.is_built_in;
        self.is_bare |= other.is_bare;
    }
}

impl ProjectTally {
    pub(super) fn add(&mut self, other: Self) {
        self.first = self.first.into_iter().chain(other.first).min();
        if other.latest.0 > self.latest.0 {
            self.latest = other.latest;
        }
        self.loaded_rules.extend(other.loaded_rules);
    }
}
