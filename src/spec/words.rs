//! A list of words or names in a table.

use std::ffi::OsStr;
use std::path::Path;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub(crate) struct Words(pub Vec<String>);

impl Words {
    pub(crate) fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.0.iter().any(|own| word.as_ref() == &**own)
    }

    /// Whether one of these phrases stands in a text that `phrase::spaced_words` has spelt out.
    pub(crate) fn occur_in(&self, spaced_words: &str) -> bool {
        self.0
            .iter()
            .any(|phrase| spaced_words.contains(&format!(" {phrase} ")))
    }

    /// Whether a path passes through a folder with one of these names.
    pub(crate) fn lead_to(&self, path: &Path) -> bool {
        path.parent()
            .is_some_and(|dir| dir.iter().any(|step| self.has(step)))
    }
}
