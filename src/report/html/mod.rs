//! The report of `ctxplan html`.
