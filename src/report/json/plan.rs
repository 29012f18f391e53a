//! The report of `ctxplan plan`.
