//! The engine of `ctxplan`: what is in a Claude Code context window, and what will be there after a compaction.

pub mod tokens;
