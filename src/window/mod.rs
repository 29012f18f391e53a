//! A window is a list of items that add up to its total.

mod ledger;
mod thoughts;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use jiff::Timestamp;
pub use ledger::{Origin, reconcile};
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Budgeted;
use crate::piece::{Cause, Piece};
use crate::rules::{Category, Fate, Kind};
use crate::tokens::{Family, Tokens};

/// A piece with its size.
#[derive(Clone, Debug)]
pub struct Item {
    pub piece: Rc<Piece>,
    pub tokens: Tokens,
    pub basis: Basis,
    /// The event that added it, unless it was there before the first.
    pub event: Option<usize>,
    /// The number of the prompt in whose turn it came.
    pub prompt: usize,
    /// In a forecast: what becomes of it, or, in the next window, the way that it got there.
    pub fate: Option<Fate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Measured,
    Estimated,
}

impl Item {
    pub fn estimated(piece: Rc<Piece>, family: Family) -> Self {
        Self { tokens: piece.estimate(family), piece, basis: Basis::Estimated, event: None, prompt: 0, fate: None }
    }

    pub fn category(&self) -> Category {
        self.kind.category()
    }
}

impl Deref for Item {
    type Target = Piece;

    fn deref(&self) -> &Piece {
        &self.piece
    }
}

/// One measured request.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub tokens: Tokens,
    pub prompt: usize,
    pub at: Option<Timestamp>,
}

/// All that the next request would hold.
#[derive(Clone, Debug)]
pub struct Window {
    pub items: Vec<Item>,
    /// The measured requests that led here.
    pub requests: Vec<Request>,
    /// The tokenizer that the figures are in, which measurements can show to be other than the model's name says.
    pub family: Family,
}

/// The items of one category or one owner.
#[derive(Clone, Debug)]
pub struct Group<'w, K> {
    pub key: K,
    pub tokens: Tokens,
    pub items: Vec<&'w Item>,
}

impl Window {
    pub fn tokens(&self) -> Tokens {
        total(&self.items)
    }

    /// The categories, largest first.
    pub fn categories(&self) -> Vec<Group<'_, Category>> {
        grouped(&self.items, Item::category)
    }

    /// What counts against a budget. `startup` is the text on disk that loads in every session.
    pub fn spent(&self, budgeted: Budgeted) -> Tokens {
        total(self.items.iter().filter(|item| match budgeted {
            Budgeted::Category(category) => item.category() == category,
            Budgeted::Startup => {
                item.kind.is_start_file() || (item.cause == Cause::Startup && item.kind != Kind::McpListing)
            }
        }))
    }

    /// How much a prompt with all its work has added on average, once there are some to judge by.
    pub fn growth_per_prompt(&self) -> Option<Tokens> {
        let (first, last) = (self.requests.first()?, self.requests.last()?);
        let prompts = (last.prompt + 1).checked_sub(first.prompt).filter(|prompts| *prompts > 1)?;
        Some((self.tokens() - first.tokens) / prompts as Tokens).filter(|growth| *growth > 0)
    }
}

pub fn total<'i>(items: impl IntoIterator<Item = &'i Item>) -> Tokens {
    items.into_iter().map(|item| item.tokens).sum()
}

/// Groups items by a key, largest first.
pub fn grouped<'w, K: Ord>(
    items: impl IntoIterator<Item = &'w Item>,
    key: impl Fn(&'w Item) -> K,
) -> Vec<Group<'w, K>> {
    let mut groups = BTreeMap::<K, Vec<_>>::new();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    let mut groups: Vec<_> =
        groups.into_iter().map(|(key, items)| Group { key, tokens: total(items.iter().copied()), items }).collect();
    groups.sort_by_key(|group| Reverse(group.tokens));
    groups
}
