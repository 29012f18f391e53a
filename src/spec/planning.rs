//! The cache, usage limits and checkpoints. `rules/planning.yaml` explains each field.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::tokens::Tokens;

/// What the planner knows of one client version.
#[derive(Clone, Debug, Deserialize)]
pub struct Planning {
    pub other_model: BTreeMap<String, String>,
    pub usual_model: BTreeMap<String, String>,
    pub cache: CacheFacts,
    pub autocompact: AutocompactCommand,
    pub checkpoints: Checkpoints,
    pub limits: UsageLimits,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct CacheFacts {
    pub short_minutes: i64,
    pub long_minutes: i64,
    pub summary_request_tokens: Tokens,
    pub idle_compaction_over: Option<Tokens>,
    pub can_be_long: bool,
    pub can_be_long_in_subagents: bool,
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
    unattended_entrypoint: String,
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
        let lifetime = SignedDuration::from_mins(self.minutes(is_long));
        at.checked_add(lifetime).ok()
    }
}

impl UsageLimits {
    /// Whether a session with this `entrypoint` ran in print mode or in the SDK.
    pub(crate) fn is_unattended(&self, entrypoint: Option<&str>) -> bool {
        entrypoint.is_some_and(|name| name.starts_with(&self.unattended_entrypoint))
    }
}

impl Planning {
    /// The alias of the model that is weighed against the one with this name.
    pub fn other_model(&self, name: &str) -> Option<&str> {
        by_family(&self.other_model, name)
    }

    /// The alias that most would use in the place of the model with this name.
    pub fn usual_model(&self, name: &str) -> Option<&str> {
        by_family(&self.usual_model, name)
    }
}

fn by_family<'t>(aliases: &'t BTreeMap<String, String>, name: &str) -> Option<&'t str> {
    let (_, alias) = aliases.iter().find(|(family, _)| name.contains(*family))?;
    Some(alias)
}
