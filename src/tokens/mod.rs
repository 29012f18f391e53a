//! Text to a Claude token estimate.
//!
//! Claude's tokenizers are not public, so nothing here tokenizes. Text is cut into [`chunks`] that
//! a token rarely crosses, and each chunk has a fitted cost: from the [`table`] if it is listed
//! there, else from its [`spelling`]. The modules are public for `examples/fit_tokens`, which
//! writes the table.

pub mod chunks;
mod recurring;
mod sampled;
pub mod spelling;
pub mod table;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub(crate) use self::recurring::count_recurring;
pub(crate) use self::sampled::count_sampled;
use self::table::CostTable;

/// A number of tokens. It is signed because a difference from a measured total can be negative.
pub type Tokens = i64;

/// A group of models that share a tokenizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Family {
    /// Models up to 4.6.
    #[serde(rename = "claude-3")]
    Claude3,
    /// Models from Opus 4.7 on.
    #[serde(rename = "claude-4.7")]
    Claude47,
}

impl Family {
    /// Every family, in the order of the table's columns.
    pub const ALL: [Family; 2] = [Family::Claude3, Family::Claude47];
}

static FITTED: &[u8] = include_bytes!("../../rules/tokens.bin");

/// Estimates the tokens of bare text, without the framing of a message.
pub fn count(text: &str, family: Family) -> Tokens {
    CostTable::new(FITTED).count(text, family)
}
