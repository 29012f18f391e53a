//! Analysis of what people and models write: text in, values out.
//!
//! Nothing here does I/O or knows about transcripts. The words it goes by are data in `rules/phrases.yaml`.

mod authored;
mod cue;
mod decision;
mod language;
mod machine;
pub mod rank;
mod reading;

mod sentence;
pub mod standing;
mod words;

pub use decision::is_decision;
pub use machine::is_machine_line;
pub use sentence::sentences;

/// Starts building the languages on another core, so that they are ready when the prompts have been read.
pub fn prepare() {
    _ = std::thread::Builder::new().spawn(|| _ = std::sync::LazyLock::force(&language::LANGUAGES));
}
