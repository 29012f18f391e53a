//! The engine of `ctxplan`: what is in a Claude Code context window, and what will be there after a compaction.

pub mod chars;
pub mod cli;
pub mod compact;
pub mod config;
pub mod gitignore;
pub mod lint;
pub mod markdown;
pub mod paths;
pub mod piece;
pub mod plan;
pub mod prose;
pub mod report;
pub mod repository;
pub mod rules;
pub mod save;
pub mod scene;
pub mod secrets;
pub mod session;
pub mod tokens;
pub mod verify;
pub mod why;
pub mod window;
pub mod words;
pub mod workspace;
