//! The report of `ctxplan sessions`.
