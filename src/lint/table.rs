//! The lints' thresholds and word lists. `rules/lint.yaml` explains each field.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::tokens::Tokens;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("../../rules/lint.yaml")).expect("an embedded table has the shape of its type")
});

#[derive(Debug, Deserialize)]
pub struct Table {
    pub heavy_import_tokens: Tokens,
    pub startup_tokens: Tokens,
    pub duplicate_chars: usize,
    pub pointer_lines: usize,
    pub section: Section,
    pub names: Names,
    pub agents_md: AgentsMd,
    pub scope_keys: ScopeKeys,
    pub project_wide: ProjectWide,
}

#[derive(Debug, Deserialize)]
pub struct Section {
    pub least_tokens: Tokens,
    pub least_mentions: usize,
    pub mention_share: f64,
    pub largest_share: f64,
}

#[derive(Debug, Deserialize)]
pub struct Names {
    pub instructions: Words,
    pub personal: Words,
    pub markdown_extensions: Words,
    pub misspelt_files: BTreeMap<String, String>,
    pub misspelt_folders: BTreeMap<String, String>,
    pub foreign_folders: Words,
    pub sample_folders: Words,
    pub page_folders: Words,
}

#[derive(Debug, Deserialize)]
pub struct AgentsMd {
    pub pointing: Words,
    pub following: Words,
    pub refusing: Words,
    pub shipped_folders: Words,
}

#[derive(Debug, Deserialize)]
pub struct ScopeKeys {
    pub patterns: Words,
    pub sometimes: BTreeMap<String, Words>,
    pub always: BTreeMap<String, Words>,
    pub everything: Words,
}

#[derive(Debug, Deserialize)]
pub struct ProjectWide {
    pub absolute: Words,
    pub topics: Vec<Words>,
    pub local: Words,
}

#[derive(Debug, Deserialize)]
pub struct Words(pub Vec<String>);

impl Words {
    pub fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.0.iter().any(|own| word.as_ref() == &**own)
    }

    /// Whether one of these phrases stands in a text that [`super::text::spaced_words`] has spelt out.
    pub fn occur_in(&self, spaced_words: &str) -> bool {
        self.0.iter().any(|phrase| spaced_words.contains(&format!(" {phrase} ")))
    }

    /// Whether a path ends in one of these names.
    pub fn name(&self, path: &Path) -> bool {
        path.file_name().is_some_and(|name| self.has(name))
    }

    /// Whether a path passes through a folder with one of these names.
    pub fn lead_to(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| folder.iter().any(|step| self.has(step)))
    }
}

impl Names {
    pub fn is_markdown(&self, path: &Path) -> bool {
        let extension = path.as_os_str().as_encoded_bytes().rsplit(|byte| *byte == b'.').next().unwrap_or_default();
        self.markdown_extensions.0.iter().any(|own| own.as_bytes().eq_ignore_ascii_case(extension))
    }
}

/// The names of files that belong to one person.
pub fn personal_names() -> &'static [String] {
    &TABLE.names.personal.0
}
