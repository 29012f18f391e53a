//! The figures that are guesses and not facts. `rules/estimates.yaml` says what each rests on.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::rows::parse_table;
use crate::tokens::Tokens;

pub static ESTIMATES: LazyLock<Estimates> =
    LazyLock::new(|| parse_table(include_str!("../../rules/estimates.yaml")));

#[derive(Debug, Deserialize)]
pub struct Estimates {
    pub summary: SummarySize,
    pub margin: ErrorMargin,
    pub surely_small_factor: f64,
    pub unlogged_windows: usize,
    pub max_base: Tokens,
    pub unlogged_schema: Tokens,
    pub unlogged_document: Tokens,
    pub ledger: Tolerances,
}

#[derive(Debug, Deserialize)]
pub struct SummarySize {
    pub by_model: BTreeMap<String, Tokens>,
    pub by_generation: BTreeMap<String, Tokens>,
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
    pub error_per_item: Tokens,
    pub min_logged_thinking: f64,
    pub output_factor: Tokens,
    pub cleared_thinking_share: f64,
    pub min_evidence_tokens: Tokens,
    pub min_evidence_requests: usize,
    pub other_tokenizer_factor: f64,
}
