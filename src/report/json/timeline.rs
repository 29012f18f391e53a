//! The report of `ctxplan timeline`.
