//! `context`, `count`, `why` and `verify`, as a person and a program see them.

#[path = "../support/mod.rs"]
pub mod support;

mod context;
mod count;
mod verify;
mod why;
