//! The report of `ctxplan handoff`.
