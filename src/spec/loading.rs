//! What loads, when, and where it is cut. `rules/loading.yaml` explains each field.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use super::{LOADING, Words};
use crate::tokens::Tokens;

/// How settings are read. It has no versions, since the settings are read before the version is
/// known.
pub(crate) static SETTINGS: LazyLock<SettingsFormat> = LazyLock::new(|| LOADING.first("settings"));

/// How one client version loads files.
#[derive(Clone, Debug, Deserialize)]
pub struct Loading {
    pub max_file_bytes: u64,
    pub home_folder_loads_beside_config_dir: bool,
    pub start_imports_load_again: bool,
    pub worktrees_are_bases: bool,
    pub linked_dir_loads_once: bool,
    pub worktrees_borrow: Vec<ConfigDir>,
    pub unsearched_dirs: Vec<String>,
    pub writes_load: bool,
    pub agents_md: bool,
    pub agents_preview: Preview,
    pub on_demand_cuts: Vec<OnDemandCut>,
    pub imports: ImportSyntax,
    pub frontmatter: FrontmatterSyntax,
    pub memory: MemoryCaps,
    pub read: ReadTool,
    pub listing: ListingCaps,
    pub built_in_styles: BTreeMap<String, Tokens>,
    pub wrapper_tokens: LoadingWrappers,
}

impl Loading {
    /// The most characters of an on-demand file that load in a model's window of this size.
    pub fn on_demand_chars(&self, window: Tokens) -> Option<usize> {
        let mut cuts = self.on_demand_cuts.iter();
        Some(cuts.rfind(|cut| cut.window <= window)?.chars)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Preview {
    pub over_chars: usize,
    pub chars: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct OnDemandCut {
    pub window: Tokens,
    pub chars: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct ImportSyntax {
    pub hops: usize,
    pub trailing_punctuation: String,
    pub extensions: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct FrontmatterSyntax {
    pub retried: Vec<String>,
    pub retries_crlf: bool,
    pub comma_before_unindented_bracket: bool,
    pub nested_braces: bool,
    pub brace_patterns: usize,
    pub brace_bytes: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct MemoryCaps {
    pub lines: usize,
    pub chars: usize,
    pub quotes_lost_chars: usize,
    pub line_prefix: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct ReadTool {
    pub max_bytes: u64,
    pub page_tokens: Tokens,
    pub page_share: f64,
    pub mention_lines: usize,
    pub binary_extensions: Vec<String>,
    pub repeat_is_a_note: bool,
    pub number_width: usize,
    pub number_separator: String,
}

impl ReadTool {
    /// A file's text as the Read tool shows it.
    pub fn numbered(&self, text: &str) -> String {
        let mut shown = String::with_capacity(text.len() + text.len() / 4);
        let width = self.number_width;
        let separator = &self.number_separator;
        for (number, line) in (1..).zip(text.split('\n')) {
            let line = line.trim_end_matches('\r');
            _ = writeln!(shown, "{number:>width$}{separator}{line}");
        }
        shown.pop();
        shown
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct ListingCaps {
    pub skill_bytes: u64,
    pub command_bytes: u64,
    pub agent_bytes: u64,
    pub stand_in_chars: usize,
    pub description_chars: usize,
    pub budget_share: f64,
    pub shows_other_name: bool,
    pub usage_half_life_days: f64,
    pub usage_floor: f64,
    pub leading_bundled: usize,
    pub bundled: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct LoadingWrappers {
    pub preamble: Tokens,
    pub heading: Tokens,
    pub on_demand: Tokens,
    pub cut: Tokens,
    pub memory_block: Tokens,
    pub memory_cut: Tokens,
    pub note: Tokens,
    pub skill_launch: Tokens,
    pub nested_skill: Tokens,
    pub output_style: Tokens,
}

#[derive(Debug, Deserialize)]
pub(crate) struct SettingsFormat {
    pub shapes: Shapes,
    pub hooks: HookFormat,
    pub skill_overrides: Vec<String>,
    pub instruction_files: BTreeMap<String, InstructionFiles>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct HookFormat {
    pub guards: Words,
    pub other_events: Words,
    pub unsearched: Words,
    pub search_depth: usize,
    pub shapes: Shapes,
    pub types: BTreeMap<String, HookType>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct HookType {
    pub required: Vec<String>,
    pub shapes: Shapes,
    #[serde(default)]
    pub choices: BTreeMap<String, Words>,
}

/// The keys that must have each shape.
pub(crate) type Shapes = BTreeMap<Shape, Vec<String>>;

/// What a setting's value must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shape {
    #[strum(to_string = "true or false")]
    Flag,
    #[strum(to_string = "a string")]
    Text,
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a number above 0")]
    Positive,
    #[strum(to_string = "a URL")]
    Url,
    #[strum(to_string = "a whole number above 0")]
    Count,
    #[strum(to_string = "a number above 0 and at most 1")]
    Share,
    #[strum(to_string = "a list")]
    List,
    #[strum(to_string = "a list of strings")]
    Texts,
    #[strum(to_string = "an object")]
    Object,
    #[strum(to_string = "an object whose values are strings")]
    NamedTexts,
    #[strum(to_string = "an object whose values are true or false")]
    Switches,
    #[strum(to_string = "an object whose values are known choices, such as \"off\"")]
    Overrides,
}

/// Which of CLAUDE.md and AGENTS.md load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InstructionFiles {
    /// AGENTS.md where there is no CLAUDE.md.
    #[default]
    Either,
    Both,
    ClaudeMd,
    /// At the start, only the managed files.
    Managed,
}

/// What Claude Code calls its files and folders, in every version.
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
        let config = dir.parent().unwrap_or(dir);
        dir.ends_with(self.name()) && config.ends_with(&NAMES.config_dir)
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
