//! Analysis of what people and models write: text in, values out.
//!
//! Nothing here does I/O, knows about transcripts, or judges what a sentence means.

pub mod rank;
mod sentence;

pub use self::sentence::sentences;
