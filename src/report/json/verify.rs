//! The report of `ctxplan verify`.
