//! `.ctxplan.yaml`: a project's budgets, the phrases that must last, and its lint settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use strum::IntoEnumIterator;

use crate::rules::Category;
use crate::tokens::Tokens;
use crate::workspace::Reader;

pub const FILE_NAME: &str = ".ctxplan.yaml";

/// The optional file at a repository's root. A key that isn't known is an error, so that a typo can't hide a check.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The most tokens for `startup`, or for a category.
    pub budgets: BTreeMap<Budgeted, u32>,
    /// Phrases that must be in the window after any compaction.
    pub must_survive: Vec<String>,
}

/// What a budget can be set for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Budgeted {
    /// The text on disk that loads in every session.
    Startup,
    Category(Category),
}

impl TryFrom<String> for Budgeted {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        let all = || [Self::Startup].into_iter().chain(Category::iter().map(Self::Category));
        all().find(|budgeted| budgeted.to_string() == key).ok_or_else(|| {
            let names: Vec<_> = all().map(|budgeted| format!("`{budgeted}`")).collect();
            format!("unknown budget `{key}`, expected one of {}", names.join(", "))
        })
    }
}

impl std::fmt::Display for Budgeted {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Startup => out.write_str("startup"),
            Self::Category(category) => category.fmt(out),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct BadConfig {
    path: PathBuf,
    fault: serde_yaml::Error,
}

impl Config {
    /// Reads the file in `root`, if there is one.
    pub fn load(reader: &Reader, root: &Path) -> Result<Self, BadConfig> {
        let path = root.join(FILE_NAME);
        let text = reader.text(&path).unwrap_or_default();
        let parsed = serde_yaml::from_str::<Option<Self>>(text.trim_start_matches('\u{feff}'));
        parsed.map(Option::unwrap_or_default).map_err(|fault| BadConfig { path, fault })
    }

    pub fn budget(&self, budgeted: Budgeted) -> Option<Tokens> {
        self.budgets.get(&budgeted).map(|&tokens| tokens.into())
    }
}
