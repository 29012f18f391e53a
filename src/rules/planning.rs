//! Prices, the cache, usage limits and checkpoints. `rules/planning.yaml` explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{ClientVersion, Rows};
use crate::tokens::Tokens;

static PLANNING: LazyLock<Rows> = LazyLock::new(|| Rows::parse(include_str!("../../rules/planning.yaml")));

/// What the planner knows of one client version.
#[derive(Clone, Debug, Deserialize)]
pub struct Planning {
    /// By `Model::name`.
    pub prices: BTreeMap<String, Price>,
    pub other_model: BTreeMap<String, String>,
    pub cache: CacheFacts,
    pub checkpoints: Checkpoints,
    pub limits: UsageLimits,
    pub tools: Tools,
}

impl Planning {
    pub fn of(version: ClientVersion) -> Self {
        PLANNING.resolve(version)
    }

    /// The table with every row applied, for the names and wordings that hold in all versions.
    pub fn latest() -> &'static Self {
        static LATEST: LazyLock<Planning> =
            LazyLock::new(|| Planning::of(PLANNING.versions().last().unwrap_or_default()));
        &LATEST
    }
}

/// List prices in USD per million tokens.
#[derive(Clone, Debug, Deserialize)]
pub struct Price {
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
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Checkpoints {
    pub most: usize,
    pub days: i64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct UsageLimits {
    pub continues_by_itself: bool,
    pub longest_wait_hours: i64,
    pub most_continuations: usize,
    pub unattended_entrypoint: String,
    pub kinds: Vec<LimitKind>,
    pub wait_began: String,
    pub wait_cancelled: String,
    pub interrupted: String,
    pub commands_that_end_a_wait: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct LimitKind {
    pub id: String,
    pub name: String,
    pub family: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Tools {
    pub shells: Vec<String>,
    pub agents: Vec<String>,
    pub searches: Vec<String>,
    pub writes_task_list: String,
    pub creates_task: String,
    pub updates_task: String,
    pub test_programs: Vec<String>,
    pub task_runners: Vec<String>,
    pub harmless: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    #[test]
    fn every_row_resolves_and_prices_only_known_models() {
        for name in PLANNING.versions().flat_map(|version| Planning::of(version).prices.into_keys()) {
            assert!(Rules::new(Rules::newest_client(), Some(&name)).model.known, "{name}");
        }
    }
}
