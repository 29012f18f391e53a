//! Text to a Claude token estimate.

use serde::{Deserialize, Serialize};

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

/// Estimates the tokens of bare text, without the framing of a message.
pub fn count(text: &str, family: Family) -> Tokens {
    let factor = match family {
        Family::Claude3 => 1.2,
        Family::Claude47 => 1.58,
    };
    (tiktoken_rs::cl100k_base_singleton().encode_ordinary(text).len() as f64 * factor).round() as Tokens
}
