//! `ctxplan` in the user's day: the watch, the status line, the hook, the page and the conventions
//! of a command.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod conventions;
mod hook;
mod html;
mod schema;
mod statusline;
mod watch;

const CLIENT: &str = "2.1.358";
const MODEL: &str = "claude-sonnet-4-6";
