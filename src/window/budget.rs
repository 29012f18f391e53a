//! A window held against a budget.

use super::{Window, total};
use crate::config::{Budgeted, Budgets};
use crate::piece::Cause;
use crate::spec::Kind;
use crate::tokens::Tokens;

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
