//! Prices, the cache, usage limits and checkpoints. `rules/planning.yaml` explains each field.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::models::Model;
use crate::tokens::Tokens;

/// What the planner knows of one client version.
#[derive(Clone, Debug, Deserialize)]
pub struct Planning {
    /// By `Model::name`.
    pub prices: BTreeMap<String, Price>,
    pub other_model: BTreeMap<String, String>,
    pub cache: CacheFacts,
    pub autocompact: AutocompactCommand,
    pub checkpoints: Checkpoints,
    pub limits: UsageLimits,
}

/// List prices in USD per million tokens.
#[derive(Clone, Debug, Deserialize)]
pub struct Price {
    pub input: f64,
    pub write_5m: f64,
    pub write_1h: f64,
    pub read: f64,
    pub output: f64,
    pub dated: String,
    pub long: Option<Surcharge>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Surcharge {
    pub over: Tokens,
    pub times: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct CacheFacts {
    pub short_minutes: i64,
    pub long_minutes: i64,
    pub summary_request_tokens: Tokens,
    pub idle_compaction_over: Option<Tokens>,
    pub can_be_long: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Checkpoints {
    pub max: usize,
    pub days: i64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct UsageLimits {
    pub continues_by_itself: bool,
    pub longest_wait_hours: i64,
    pub max_continuations: usize,
    pub unattended_entrypoint: String,
    pub kinds: Vec<LimitKind>,
    pub wait_began: String,
    pub wait_cancelled: String,
    pub commands_that_end_a_wait: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct LimitKind {
    pub id: String,
    pub name: String,
    pub family: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct AutocompactCommand {
    pub is_known: bool,
    pub is_per_model: bool,
}

impl CacheFacts {
    pub fn minutes(self, is_long: bool) -> i64 {
        if is_long {
            self.long_minutes
        } else {
            self.short_minutes
        }
    }

    /// When the cache that was written or read `at` some time runs out.
    pub(crate) fn expiry(self, at: Timestamp, is_long: bool) -> Option<Timestamp> {
        at.checked_add(SignedDuration::from_mins(self.minutes(is_long)))
            .ok()
    }
}

/// US dollars.
pub(crate) type Usd = f64;

impl Price {
    /// What tokens cost at their rates, in a request of this size.
    pub fn charge(&self, request: Tokens, parts: &[(Tokens, f64)]) -> Usd {
        let surcharge = self.long.filter(|long| request > long.over);
        let plain: f64 = parts
            .iter()
            .map(|(tokens, rate)| *tokens as f64 * rate)
            .sum();
        plain * surcharge.map_or(1.0, |long| long.times) / 1e6
    }
}

impl Planning {
    /// The alias of the model that is weighed against this one.
    pub fn other_model(&self, model: &Model) -> Option<&str> {
        let (_, alias) = self
            .other_model
            .iter()
            .find(|(family, _)| model.name.contains(*family))?;
        Some(alias)
    }
}
