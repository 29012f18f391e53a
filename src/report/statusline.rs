//! The report of `ctxplan statusline`.
