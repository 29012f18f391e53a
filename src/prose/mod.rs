//! Analysis of what people and models write: text in, values out.
//!
//! Nothing here does I/O or knows about transcripts. The words it goes by are data in
//! `rules/phrases.yaml`.

mod authored;
mod cue;
mod decision;
mod language;
mod machine;
pub mod rank;
mod reading;
mod sentence;
pub(crate) mod standing;
mod words;

pub(crate) use self::decision::is_decision;
pub use self::sentence::sentences;

/// Builds the languages ahead of their first use.
pub(crate) fn preload() {
    std::sync::LazyLock::force(&language::LANGUAGES);
}
