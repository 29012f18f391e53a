//! The report of `ctxplan lint`.
