//! The engine of `ctxplan`: what is in a Claude Code context window, and what will be there after a compaction.

pub mod chars;
pub mod config;
pub mod paths;
pub mod piece;
pub mod rules;
pub mod session;
pub mod tokens;
pub mod workspace;
