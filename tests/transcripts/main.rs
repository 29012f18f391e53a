//! Finding a transcript, walking it, reconciling it with its usage, and surviving a damaged one.

#[path = "../support/mod.rs"]
pub mod support;

mod crowded;
mod damaged;
mod finding;
mod ledger;
mod properties;
mod walk;
