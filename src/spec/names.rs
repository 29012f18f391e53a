//! What Claude Code calls its files and folders. `rules/loading.yaml` has the names, which hold in
//! every version.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use super::{LOADING, Words};

pub(crate) static NAMES: LazyLock<Names> = LazyLock::new(|| LOADING.first("names"));

#[derive(Debug, Deserialize)]
pub(crate) struct Names {
    pub claude_md: String,
    pub dot_claude_md: String,
    pub claude_local_md: String,
    /// AGENTS.md itself comes first.
    pub agents_md: Vec<String>,
    pub skill_md: String,
    pub memory_md: String,
    pub settings: String,
    pub local_settings: String,
    pub servers: String,
    pub state: String,
    pub plugin_dir: String,
    pub skills_market: String,
    pub unasked_plugin_parts: PluginParts,
    pub prompt_history: String,
    pub commands: Words,
    pub config_dir: String,
    config_dirs: BTreeMap<ConfigDir, String>,
}

/// A folder in `.claude`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConfigDir {
    Rules,
    Skills,
    Commands,
    Agents,
    OutputStyles,
    Worktrees,
    Plans,
    Tasks,
    Projects,
    Plugins,
    Workflows,
    AgentMemory,
    AgentMemoryLocal,
}

impl ConfigDir {
    pub fn name(self) -> &'static str {
        &NAMES.config_dirs[&self]
    }

    /// This folder of a project: `dir/.claude/skills`, for example.
    pub fn of_project(self, dir: &Path) -> PathBuf {
        dir.join(&NAMES.config_dir).join(self.name())
    }

    /// Whether `dir` is such a folder, of any project.
    pub fn matches(self, dir: &Path) -> bool {
        dir.ends_with(self.name())
            && dir
                .parent()
                .is_some_and(|parent| parent.ends_with(&NAMES.config_dir))
    }
}

impl Names {
    /// Whether a path ends in the name of a CLAUDE.md, a CLAUDE.local.md or an AGENTS.md.
    pub(crate) fn is_instructions(&self, path: &Path) -> bool {
        let names = [&self.claude_md, &self.claude_local_md, &self.agents_md[0]];
        path.file_name()
            .is_some_and(|name| names.iter().any(|known| name == known.as_str()))
    }

    /// Whether a file lies in a folder of rules.
    pub(crate) fn is_rule(&self, path: &Path) -> bool {
        path.ancestors().any(|dir| ConfigDir::Rules.matches(dir))
    }

    /// The files that belong to one person, which are no part of a repository unless git tracks
    /// them.
    pub(crate) fn personal(&self) -> [String; 2] {
        [self.claude_local_md.clone(), self.local_settings.clone()]
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct PluginParts {
    pub keys: Vec<String>,
    pub files: Vec<String>,
}
