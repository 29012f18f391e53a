//! The live window and the compaction forecast, one test for each behaviour of the client.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

#[path = "../support/mod.rs"]
pub mod support;

mod attachments;
mod caps;
mod evidence;
mod fates;
mod forms;
mod hooks;
mod kept;
mod listings;
mod manual;
mod old_clients;
mod ongoing;
mod records;
mod restarts;
mod skills;
mod slots;
