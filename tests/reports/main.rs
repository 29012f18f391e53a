//! `context`, `count`, `why` and `verify`, as a person and a program see them.

#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod agreement;
mod causes;
mod context;
mod count;
mod guards;
mod reach;
mod verify;
mod why;
