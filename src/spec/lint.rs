//! The lints' thresholds and word lists. `rules/lint.yaml` explains each field.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use super::Words;
use super::placement::Phrases;
use crate::text::json::{embedded, parse_table};
use crate::tokens::Tokens;

pub(crate) static LINT_TABLE: LazyLock<LintTable> =
    LazyLock::new(|| parse_table(embedded!("lint")));

#[derive(Debug, Deserialize)]
pub(crate) struct LintTable {
    pub heavy_import_tokens: Tokens,
    pub startup_tokens: Tokens,
    pub duplicate_chars: usize,
    pub pointer_lines: usize,
    pub pack_rules: usize,
    pub stale: StaleSearch,
    pub names: LintNames,
    pub agents_md: AgentsMd,
    pub scope_keys: ScopeKeys,
    pub project_wide: ProjectWide,
}

#[derive(Debug, Deserialize)]
pub(crate) struct StaleSearch {
    pub depth: HistoryDepth,
    pub near_words: usize,
    pub before: Phrases,
    pub just_before: Phrases,
    pub after: Phrases,
    pub just_after: Phrases,
    pub labels: Phrases,
    pub labelled: Phrases,
    pub old_columns: Phrases,
    pub new_columns: Phrases,
    pub archives: Words,
    pub code_dirs: Words,
    pub common_names: Words,
    pub runners: BTreeMap<String, ScriptRunner>,
    pub runner_commands: Words,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ScriptRunner {
    pub runs_only_scripts: bool,
    pub valued: Words,
}

#[derive(Debug, Deserialize)]
pub(crate) struct HistoryDepth {
    pub min_commits: usize,
    pub max_commits: usize,
    pub while_any_of: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct LintNames {
    pub markdown_extensions: Words,
    pub misspelt_files: BTreeMap<String, String>,
    pub misspelt_dirs: BTreeMap<String, String>,
    pub foreign_dirs: Words,
    pub sample_dirs: Words,
    pub page_dirs: Words,
    pub page_names: Words,
    pub site_endings: Words,
}

#[derive(Debug, Deserialize)]
pub(crate) struct AgentsMd {
    pub pointing: Words,
    pub following: Words,
    pub refusing: Words,
    pub shipped_dirs: Words,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ScopeKeys {
    pub patterns: Words,
    pub sometimes: BTreeMap<String, Words>,
    pub always: BTreeMap<String, Words>,
    pub everything: Words,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ProjectWide {
    pub absolute: Words,
    pub topics: Vec<Words>,
    pub local: Words,
}

impl LintNames {
    pub(crate) fn is_markdown(&self, path: &Path) -> bool {
        let bytes = path.as_os_str().as_encoded_bytes();
        let extension = bytes.rsplit(|byte| *byte == b'.').next().unwrap_or(bytes);
        let mut known = self.markdown_extensions.0.iter();
        known.any(|known| known.as_bytes().eq_ignore_ascii_case(extension))
    }
}
