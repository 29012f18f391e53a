//! The figures that are guesses and not facts. `rules/estimates.yaml` says what each rests on.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::text::json::{embedded, parse_table};
use crate::tokens::Tokens;

pub static ESTIMATES: LazyLock<Estimates> = LazyLock::new(|| parse_table(embedded!("estimates")));

#[derive(Debug, Deserialize)]
pub struct Estimates {
    pub summary: SummarySize,
    pub margin: ErrorMargin,
    pub surely_small_factor: f64,
    pub unlogged_windows: usize,
    pub plugin_windows: usize,
    pub max_base: Tokens,
    pub start: StartSize,
    pub rebound: ReboundShares,
    pub long_turn: LongTurn,
    pub unlogged_schema: Tokens,
    pub unlogged_document: Tokens,
    pub ledger: Tolerances,
    pub audit: AuditLimits,
}

#[derive(Debug, Deserialize)]
pub struct SummarySize {
    pub by_model: BTreeMap<String, Tokens>,
    pub by_generation: BTreeMap<String, Tokens>,
    pub min_sample_window: Tokens,
    pub max_share: f64,
    pub min_tokens: Tokens,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Deserialize)]
pub struct ErrorMargin {
    pub from_disk: f64,
    pub from_transcript: f64,
}

#[derive(Debug, Deserialize)]
pub struct Tolerances {
    pub error_share: f64,
    pub sampled_error_share: f64,
    pub error_per_item: Tokens,
    pub min_logged_thinking: f64,
    pub output_factor: Tokens,
    pub cleared_thinking_share: f64,
    pub min_evidence_tokens: Tokens,
    pub min_evidence_requests: usize,
    pub other_tokenizer_factor: f64,
}

#[derive(Debug, Deserialize)]
pub struct StartSize {
    pub usual: Tokens,
    pub by_entrypoint: BTreeMap<String, Tokens>,
    pub low: Tokens,
    pub high: Tokens,
    pub margin: f64,
}

#[derive(Debug, Deserialize)]
pub struct ReboundShares {
    pub path: f64,
    pub whole: f64,
    pub lost: f64,
    pub max_lost: Tokens,
    pub unread: Tokens,
}

#[derive(Debug, Deserialize)]
pub struct LongTurn {
    pub requests: usize,
    pub max_pause_minutes: i64,
}

#[derive(Debug, Deserialize)]
pub struct AuditLimits {
    pub thresholds: Vec<Tokens>,
    pub clear_gain: f64,
    pub near_equal: f64,
    pub min_large_change: f64,
    pub max_start: Tokens,
    pub min_gain: f64,
    pub large_gain: f64,
    pub break_over: Tokens,
    pub min_miss: Tokens,
    pub quiet_run: Tokens,
    pub min_runs: usize,
}
