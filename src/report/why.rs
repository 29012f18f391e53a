//! The report of `ctxplan why`.
