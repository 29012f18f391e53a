//! A window is a list of items that add up to its total.

mod counting;
mod ledger;
pub(crate) mod misses;
mod sizing;
pub(crate) mod turns;

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::counting::Counting;
pub(crate) use self::ledger::{Origin, reconcile};
use crate::config::{Budgeted, Budgets};
use crate::piece::{Cause, Piece};
use crate::spec::{Category, Kind};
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
    pub(crate) fn estimated(piece: Rc<Piece>, family: Family) -> Self {
        let tokens = piece.estimate(family);
        Self::with_estimate(piece, tokens)
    }

    pub(crate) fn with_estimate(piece: Rc<Piece>, tokens: Tokens) -> Self {
        Self {
            piece,
            tokens,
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
    /// The items that have left it, each with the number of requests that there had been by then.
    pub gone: Vec<(Item, usize)>,
    /// The measured requests that led here.
    pub requests: Vec<Request>,
    /// What the first of them held beyond its items.
    pub unattributed_at_first: Tokens,
    /// The tokenizer that the figures are in, which measurements can show to be other than the
    /// model's name says.
    pub family: Family,
    /// How much of its text was counted.
    pub counting: Counting,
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
}

pub(crate) fn total<'i, T: Borrow<Item> + 'i>(items: impl IntoIterator<Item = &'i T>) -> Tokens {
    items.into_iter().map(|item| item.borrow().tokens).sum()
}

/// Makes the system prompt and the built-in tools among `items` larger by `change`, in proportion.
pub(crate) fn resize_base<'i>(items: impl Iterator<Item = &'i mut Item>, change: Tokens) {
    let is_base = |item: &&mut Item| {
        matches!(item.kind, Kind::SystemPrompt | Kind::Tools) && item.cause == Cause::BuiltIn
    };
    let mut base: Vec<_> = items.filter(is_base).collect();
    let tokens = sizing::sum(&base) + change;
    sizing::share(&mut base, tokens.max(0));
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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub budgeted: Budgeted,
    pub limit: Tokens,
    pub spent: Tokens,
}

impl Budget {
    pub(crate) fn new(window: &Window, budgeted: Budgeted, limit: Tokens) -> Self {
        Self {
            budgeted,
            limit,
            spent: spent(window, budgeted),
        }
    }

    pub(crate) fn all(window: &Window, budgets: &Budgets) -> Vec<Self> {
        budgets
            .iter()
            .map(|(&budgeted, &limit)| Self::new(window, budgeted, limit.into()))
            .collect()
    }

    pub(crate) fn is_over(self) -> bool {
        self.spent > self.limit
    }
}

/// What counts against a budget. `startup` is the text on disk that loads in every session.
pub(crate) fn spent(window: &Window, budgeted: Budgeted) -> Tokens {
    total(window.items.iter().filter(|item| match budgeted {
        Budgeted::Category(category) => item.category() == category,
        Budgeted::Startup => {
            item.kind.is_start_file()
                || (item.cause == Cause::Startup && item.kind != Kind::McpListing)
        }
    }))
}
