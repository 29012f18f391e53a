//! The promises that hold for every command: it runs nothing, reaches no network, writes only where
//! a flag says so, and prints other people's text as text. What `lint` alone promises is in
//! `tests/lint/safety.rs`.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod busy;
// These need `sh` and `strace`.
#[cfg(unix)]
mod running;
// Windows allows no control character in a file's name.
#[cfg(unix)]
mod terminal;
mod writing;
