//! Finding a transcript, walking it, reconciling it with its usage, and surviving a damaged one.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't read its report should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod crowded;
mod damaged;
mod finding;
mod ledger;
mod models;
mod namesakes;
mod owners;
mod plugins;
mod precedent;
mod properties;
mod subagents;
mod terminal;
mod walk;

const NEWEST: &str = "2.1.358";
const OPUS: &str = "claude-opus-5-6";
