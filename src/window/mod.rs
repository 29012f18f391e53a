//! A window is a list of items that add up to its total.

pub(crate) mod budget;
mod ledger;
mod thinking;
pub(crate) mod turns;

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::budget::Budget;
pub(crate) use self::ledger::{Origin, reconcile};
use crate::piece::Piece;
use crate::spec::Category;
use crate::tokens::{Family, Tokens};
use crate::transcript::Event;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Measured,
    Estimated,
}

impl Item {
    pub fn estimated(piece: Rc<Piece>, family: Family) -> Self {
        Self {
            tokens: piece.estimate(family),
            piece,
            basis: Basis::Estimated,
            event: None,
            prompt: 0,
        }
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

impl Request {
    /// The request that a response answered, if it was measured.
    pub fn answered_by(response: &Event) -> Option<Self> {
        Some(Self {
            tokens: response.usage()?.request(),
            prompt: response.prompt,
            at: response.at,
        })
    }
}

/// All that the next request would hold.
#[derive(Clone, Debug)]
pub struct Window {
    pub items: Vec<Item>,
    /// The measured requests that led here.
    pub requests: Vec<Request>,
    /// The tokenizer that the figures are in, which measurements can show to be other than the
    /// model's name says.
    pub family: Family,
}

/// The items of one category or one owner.
#[derive(Clone, Debug)]
pub struct Group<'w, K, T = Item> {
    pub key: K,
    pub tokens: Tokens,
    pub items: Vec<&'w T>,
}

impl Window {
    pub fn tokens(&self) -> Tokens {
        total(&self.items)
    }

    /// The categories, largest first.
    pub fn categories(&self) -> Vec<Group<'_, Category>> {
        grouped(&self.items, Item::category)
    }

    /// The prompts that would fill `room` at the pace so far.
    pub fn prompts_to_fill(&self, room: Tokens) -> Option<usize> {
        self.growth_per_prompt()
            .map(|growth| ((room.max(0) + growth / 2) / growth) as usize)
    }

    /// How much a prompt with all its work has added on average, once there are some to judge by.
    fn growth_per_prompt(&self) -> Option<Tokens> {
        let first = self.requests.first()?;
        let last = self.requests.last()?;
        let prompts = (last.prompt + 1)
            .checked_sub(first.prompt)
            .filter(|prompts| *prompts > 1)?;
        Some((self.tokens() - first.tokens) / prompts as Tokens).filter(|growth| *growth > 0)
    }
}

pub(crate) fn total<'i, T: Borrow<Item> + 'i>(items: impl IntoIterator<Item = &'i T>) -> Tokens {
    items.into_iter().map(|item| item.borrow().tokens).sum()
}

/// Groups items by a key, largest first.
pub(crate) fn grouped<'w, K: Ord, T: Borrow<Item>>(
    items: impl IntoIterator<Item = &'w T>,
    key: impl Fn(&'w T) -> K,
) -> Vec<Group<'w, K, T>> {
    let mut groups = BTreeMap::<K, Vec<_>>::new();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    let mut groups: Vec<_> = groups
        .into_iter()
        .map(|(key, items)| Group {
            key,
            tokens: total(items.iter().copied()),
            items,
        })
        .collect();
    groups.sort_by_key(|group| Reverse(group.tokens));
    groups
}
