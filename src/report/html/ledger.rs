//! The present and the next window side by side: a row for each category, and in it one for each owner.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::discretion::Discretion;
use super::percent;
use crate::compact::Forecast;
use crate::report::compact;
use crate::rules::{Category, Fate};
use crate::tokens::Tokens;
use crate::window::{Item, total};
use crate::words;

/// A category with more owners than this starts folded.
const MOST_OWNERS_UNFOLDED: usize = 12;

pub struct Ledger {
    pub sections: Vec<Section>,
}

pub struct Section {
    pub category: Category,
    pub sizes: [Size; 2],
    pub is_open: bool,
    pub owners: Vec<Owner>,
}

pub struct Owner {
    pub name: String,
    pub sizes: [Size; 2],
    pub fate: String,
    pub texts: Vec<String>,
}

/// A figure and its bar. All bars share one scale.
pub struct Size {
    pub figure: String,
    pub width: String,
}

/// The items of one category or one owner, now and next.
#[derive(Default)]
struct Sides<'f>([Vec<&'f Item>; 2]);

impl Ledger {
    pub fn of(forecast: &Forecast, discretion: &Discretion) -> Self {
        let all = Sides([&forecast.window, &forecast.next].map(|window| window.items.iter().collect()));
        let categories = all.split(Item::category);
        let scale = categories.iter().flat_map(|(_, sides)| sides.tokens()).max().unwrap_or_default();
        let section = |(category, sides): &(Category, Sides)| {
            // Two files can share a shortened name, and stay apart all the same.
            let owners =
                sides.split(|item| (discretion.name(item), item.path.clone().filter(|_| item.name.is_empty())));
            let owner = |((name, _), sides): ((String, _), Sides)| Owner {
                name,
                sizes: sides.sizes(scale),
                fate: sides.fate(),
                texts: sides.items().iter().filter_map(|item| discretion.text(item.text())).collect(),
            };
            Section {
                category: *category,
                sizes: sides.sizes(scale),
                is_open: owners.len() <= MOST_OWNERS_UNFOLDED,
                owners: owners.into_iter().map(owner).collect(),
            }
        };
        Self { sections: categories.iter().map(section).collect() }
    }
}

impl<'f> Sides<'f> {
    /// Groups both sides by a key, largest first.
    fn split<K: Ord>(&self, key: impl Fn(&Item) -> K) -> Vec<(K, Self)> {
        let mut groups = BTreeMap::<K, Self>::new();
        for (side, items) in self.0.iter().enumerate() {
            items.iter().for_each(|item| groups.entry(key(item)).or_default().0[side].push(item));
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(_, sides)| Reverse(sides.tokens().into_iter().max()));
        groups
    }

    fn tokens(&self) -> [Tokens; 2] {
        self.0.each_ref().map(|items| total(items.iter().copied()))
    }

    fn sizes(&self, scale: Tokens) -> [Size; 2] {
        self.tokens().map(|tokens| Size {
            figure: if tokens == 0 { "–".to_owned() } else { words::figure(tokens) },
            width: percent(tokens as f64, scale as f64),
        })
    }

    /// The present items, or those of an owner that is yet to come.
    fn items(&self) -> &[&'f Item] {
        &self.0[usize::from(self.0[0].is_empty())]
    }

    fn fate(&self) -> String {
        let label = |fate| if fate == Fate::Summarized && self.0[0].is_empty() { "New" } else { compact::label(fate) };
        let fates: BTreeSet<_> = self.items().iter().filter_map(|item| item.fate).collect();
        fates.into_iter().map(label).collect::<Vec<_>>().join(" / ")
    }
}
