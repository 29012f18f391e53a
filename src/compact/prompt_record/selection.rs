//! Chooses which prompts to repeat where not all of them fit. No order is kept without what may
//! have taken it back.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::prose::standing::{Gist, gists, instructions};

/// The ranks of a wording.
const DIRECTS: u8 = 1;
pub(crate) const RULE: u8 = 2;
const WITHDRAWS: u8 = 3;

/// A word in more prompts than this is too common to show that two are on one subject.
const MAX_RARE_USES: usize = 6;
const FIRST_NON_LATIN: char = '\u{370}';

/// How likely a text is to hold an instruction or take one back, by its wording alone. `gists` are
/// its sentences'.
pub(crate) fn wording_rank(text: &str, gists: &[Gist]) -> u8 {
    if gists.iter().any(|gist| gist.withdraws) {
        WITHDRAWS
    } else if !gists.iter().any(|gist| gist.directs || gist.changes) {
        0
    } else if instructions(text).is_empty() {
        DIRECTS
    } else {
        RULE
    }
}

/// The prompts of a session, oldest first, as far as their wording relates them.
pub(crate) struct Candidates {
    gists: Vec<Vec<Gist>>,
    pub ranks: Vec<u8>,
    /// The prompts in a script for which there is no word list, any of which may be an order or a
    /// withdrawal.
    unreadable: Vec<usize>,
    /// The prompts that use each stem, in order.
    uses: FxHashMap<String, Vec<usize>>,
}

impl Candidates {
    pub(crate) fn new<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut all = Self {
            gists: Vec::new(),
            ranks: Vec::new(),
            unreadable: Vec::new(),
            uses: FxHashMap::default(),
        };
        for (index, text) in texts.into_iter().enumerate() {
            let gists = gists(text);
            for stem in stems(&gists) {
                all.uses.entry(stem.to_owned()).or_default().push(index);
            }
            if text
                .chars()
                .filter(|ch| ch.is_alphabetic() && *ch >= FIRST_NON_LATIN)
                .count()
                * 4
                > text.chars().count()
            {
                all.unreadable.push(index);
            }
            all.ranks.push(wording_rank(text, &gists));
            all.gists.push(gists);
        }
        all
    }

    /// How unlike the other prompts one is, from 0 to 1. It needs no word list, so it holds in any
    /// language.
    pub(crate) fn novelty(&self, index: usize) -> f64 {
        let stems = stems(&self.gists[index]);
        // One word more is counted, so that "yes" is not novel.
        stems
            .iter()
            .map(|stem| 1.0 / self.uses[*stem].len() as f64)
            .sum::<f64>()
            / (stems.len() + 1) as f64
    }

    /// The prompts to keep within `budget`, in order. Those with the highest `scores` get the room
    /// first.
    pub(crate) fn select(&self, scores: &[f64], costs: &[usize], mut budget: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..scores.len()).rev().collect();
        order.sort_by(|&one, &other| scores[other].total_cmp(&scores[one]));
        let withdrawals: Vec<_> = (0..scores.len())
            .filter(|&index| self.ranks[index] == WITHDRAWS)
            .collect();
        let mut kept = FxHashSet::default();
        for index in order {
            let mut added = FxHashSet::default();
            // What follows an order at once may retract it in any words.
            let mut waiting = vec![index];
            waiting.extend(
                Some(index + 1).filter(|&next| next < scores.len() && self.ranks[index] > 0),
            );
            let mut cost = 0;
            while cost <= budget
                && let Some(next) = waiting.pop()
            {
                if kept.contains(&next) || !added.insert(next) {
                    continue;
                }
                cost += costs[next];
                if cost <= budget {
                    // A withdrawal need not say what it withdraws, so it follows every earlier
                    // prompt.
                    waiting.extend(withdrawals.get(withdrawals.partition_point(|&at| at <= next)));
                    waiting.extend(self.revisions_of(next));
                }
            }
            if cost <= budget {
                budget -= cost;
                kept.extend(added);
            }
        }
        let mut kept = Vec::from_iter(kept);
        kept.sort_unstable();
        kept
    }

    /// The later prompts that may change what this one asks.
    fn revisions_of(&self, index: usize) -> Vec<usize> {
        let gists = &self.gists[index];
        let is_rule = self.ranks[index] == RULE;
        let overrides = |later: usize| {
            self.gists[later]
                .iter()
                .any(|it| gists.iter().any(|own| it.overrides(own)))
        };
        let mut found = Vec::new();
        for stem in stems(gists) {
            let uses = &self.uses[stem];
            let later = uses[uses.partition_point(|&at| at <= index)..]
                .iter()
                .copied();
            let is_rare = uses.len() <= MAX_RARE_USES;
            found.extend(later.filter(|&at| {
                is_rule && is_rare || (is_rule || self.ranks[at] > 0) && overrides(at)
            }));
        }
        if is_rule {
            // "Always use pnpm" shares no subject with "always use yarn".
            found.extend(
                (index + 1..self.ranks.len()).filter(|&at| self.ranks[at] > 0 && overrides(at)),
            );
        }
        if let Ok(place) = self.unreadable.binary_search(&index) {
            found.extend(self.unreadable.get(place + 1));
        }
        found
    }
}

fn stems(gists: &[Gist]) -> FxHashSet<&str> {
    gists.iter().flat_map(Gist::stems).collect()
}
