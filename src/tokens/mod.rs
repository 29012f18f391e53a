//! Text to a Claude token estimate.
//!
//! Claude's tokenizers are not public, so nothing here tokenizes. Text is cut into [`chunks`] that
//! a token rarely crosses, and each chunk has a fitted cost: from the [`table`] if it is listed
//! there, else from its [`spelling`]. The modules are public for `examples/fit_tokens`, which
//! writes the table.

pub mod chunks;
pub mod spelling;
pub mod table;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::table::CostTable;

/// A text gets a sample for each so many bytes, within these bounds.
const BYTES_TO_A_SAMPLE: usize = 512;
const MIN_SAMPLES: usize = 2;
const MAX_SAMPLES: usize = 4;
const SAMPLE_BYTES: usize = 64;
/// With more text than this, a thread forgets all and starts again.
const MAX_REMEMBERED_BYTES: usize = 4 << 20;

/// A number of tokens. It is signed because a difference from a measured total can be negative.
pub type Tokens = i64;

/// A group of models that share a tokenizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Family {
    /// Models up to 4.6.
    #[serde(rename = "claude-3")]
    Claude3,
    /// Models from Opus 4.7 on.
    #[serde(rename = "claude-4.7")]
    #[default]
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

/// Like [`count`], at a cost that doesn't grow with the text. It is usually within a tenth.
pub(crate) fn count_sampled(text: &str, family: Family) -> Tokens {
    let samples = (text.len() / BYTES_TO_A_SAMPLE).clamp(MIN_SAMPLES, MAX_SAMPLES);
    let step = text.len() / samples;
    if step <= SAMPLE_BYTES {
        return count(text, family);
    }
    // A word that is cut in two costs more than it should, so a sample runs from space to space.
    let edge = |at: usize| {
        let at = text.ceil_char_boundary(at);
        let mut near = text[at..].bytes().take(SAMPLE_BYTES / 4);
        at + near
            .position(|byte| byte.is_ascii_whitespace())
            .unwrap_or(0)
    };
    let mut bytes = 0;
    let mut tokens = 0;
    for part in 0..samples {
        let start = part * step + (step - SAMPLE_BYTES) / 2;
        let sample = &text[edge(start)..edge(start + SAMPLE_BYTES)];
        bytes += sample.len();
        tokens += count(sample.strip_prefix(' ').unwrap_or(sample), family);
    }
    tokens * text.len() as Tokens / bytes as Tokens
}

#[derive(Default)]
struct Counted {
    by_text: FxHashMap<String, (Family, Tokens)>,
    bytes: usize,
}

thread_local! {
    static COUNTED: RefCell<Counted> = RefCell::default();
}

/// The same as [`count`], for a text that stands in every window, such as a CLAUDE.md.
pub(crate) fn count_recurring(text: &str, family: Family) -> Tokens {
    COUNTED.with_borrow_mut(|counted| match counted.by_text.get(text) {
        Some(&(known, tokens)) if known == family => tokens,
        _ => {
            if counted.bytes > MAX_REMEMBERED_BYTES {
                *counted = Counted::default();
            }
            let tokens = count(text, family);
            counted.by_text.insert(text.to_owned(), (family, tokens));
            counted.bytes += text.len();
            tokens
        }
    })
}
