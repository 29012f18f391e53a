//! The present and the next window side by side: a row for each category, and in it one for each
//! owner.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::percent;
use super::redactor::Redactor;
use crate::compact::{Fated, Forecast};
use crate::report::compact;
use crate::spec::{Category, Fate};
use crate::text::format;
use crate::tokens::Tokens;
use crate::window::{Item, total};

/// A category with more owners than this starts folded.
const MAX_OWNERS_UNFOLDED: usize = 12;

pub(crate) struct LedgerTable {
    pub sections: Vec<CategoryRows>,
}

pub(crate) struct CategoryRows {
    pub category: Category,
    pub sizes: [Bar; 2],
    pub is_open: bool,
    pub owners: Vec<OwnerRow>,
}

pub(crate) struct OwnerRow {
    pub name: String,
    pub sizes: [Bar; 2],
    pub fate: String,
    pub texts: Vec<String>,
}

/// A figure and its bar. All bars share one scale.
pub(crate) struct Bar {
    pub figure: String,
    pub width: String,
}

/// The items of one category or one owner, now and next.
#[derive(Default)]
struct Sides<'f>([Vec<&'f Fated>; 2]);

impl LedgerTable {
    pub(crate) fn new(forecast: &Forecast, redactor: &Redactor) -> Self {
        let all = Sides([&forecast.present, &forecast.next].map(|items| items.iter().collect()));
        let categories = all.split(Item::category);
        let scale = categories
            .iter()
            .flat_map(|(_, sides)| sides.tokens())
            .max()
            .unwrap_or_default();
        Self {
            sections: categories
                .iter()
                .map(|(category, sides)| CategoryRows::new(*category, sides, scale, redactor))
                .collect(),
        }
    }
}

impl CategoryRows {
    fn new(category: Category, sides: &Sides, scale: Tokens, redactor: &Redactor) -> Self {
        // Two files can share a shortened name, and stay apart all the same.
        let owners = sides.split(|item| {
            (
                redactor.name(item),
                if item.name.is_empty() {
                    item.path.clone()
                } else {
                    None
                },
            )
        });
        let owners = owners.into_iter().map(|((name, _), sides)| OwnerRow {
            name,
            sizes: sides.sizes(scale),
            fate: sides.fate(),
            texts: sides
                .items()
                .iter()
                .filter_map(|item| redactor.text(item.text()))
                .collect(),
        });
        Self {
            category,
            sizes: sides.sizes(scale),
            is_open: owners.len() <= MAX_OWNERS_UNFOLDED,
            owners: owners.collect(),
        }
    }
}

impl<'f> Sides<'f> {
    /// Groups both sides by a key, largest first.
    fn split<K: Ord>(&self, key: impl Fn(&Item) -> K) -> Vec<(K, Self)> {
        let mut groups = BTreeMap::<K, Self>::new();
        for (side, items) in self.0.iter().enumerate() {
            items
                .iter()
                .for_each(|item| groups.entry(key(item)).or_default().0[side].push(item));
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(_, sides)| Reverse(sides.tokens().into_iter().max()));
        groups
    }

    fn tokens(&self) -> [Tokens; 2] {
        self.0.each_ref().map(|items| total(items.iter().copied()))
    }

    fn sizes(&self, scale: Tokens) -> [Bar; 2] {
        self.tokens().map(|tokens| Bar {
            figure: if tokens == 0 {
                "–".to_owned()
            } else {
                format::figure(tokens)
            },
            width: percent(tokens as f64, scale as f64),
        })
    }

    /// The present items, or those of an owner that is yet to come.
    fn items(&self) -> &[&'f Fated] {
        &self.0[usize::from(self.0[0].is_empty())]
    }

    fn fate(&self) -> String {
        let label = |fate| {
            if fate == Fate::Summarized && self.0[0].is_empty() {
                "New"
            } else {
                compact::label(fate)
            }
        };
        let fates: BTreeSet<_> = self.items().iter().map(|item| item.fate).collect();
        fates.into_iter().map(label).collect::<Vec<_>>().join(" / ")
    }
}
