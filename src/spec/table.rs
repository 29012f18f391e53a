//! What every table is made of: rows that hold from a client version on, lists of words, and the
//! kinds of item with their categories and fates.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use strum::{Display, EnumIter};

use crate::text::json::parse_table;

/// A table whose rows hold from a client version on.
#[derive(Debug)]
pub struct Rows {
    /// Each version at which something changes, oldest first, with the whole table from then on.
    tables: Vec<(ClientVersion, &'static str)>,
    first: BTreeMap<&'static str, &'static RawValue>,
}

impl Rows {
    /// `lines` are as `build.rs` writes them.
    pub(super) fn new(lines: &'static str) -> Self {
        let rows = lines.lines().filter_map(|line| line.split_once(' '));
        let tables = Vec::from_iter(rows.map(|(since, table)| (parse_table(since), table)));
        let first = parse_table(tables[0].1);
        Self { tables, first }
    }

    /// The versions at which something changes.
    pub fn versions(&self) -> impl Iterator<Item = ClientVersion> {
        self.tables.iter().map(|(since, _)| *since)
    }

    /// The table as it stands for `version`.
    pub fn resolve<T: DeserializeOwned>(&self, version: ClientVersion) -> T {
        let reached = self.tables.partition_point(|(since, _)| *since <= version);
        parse_table(self.tables[reached - 1].1)
    }

    /// A value of the first row.
    pub(crate) fn first<T: DeserializeOwned>(&self, key: &str) -> T {
        parse_table(self.first[key].get())
    }
}

/// A release of Claude Code, such as 2.1.304.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ClientVersion(u64, u64, u64);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a Claude Code version, which has three numbers like 2.1.304")]
pub struct NotAVersion(String);

impl FromStr for ClientVersion {
    type Err = NotAVersion;

    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        let version = semver::Version::parse(text).map_err(|_| NotAVersion(text.to_owned()))?;
        Ok(Self(version.major, version.minor, version.patch))
    }
}

impl TryFrom<String> for ClientVersion {
    type Error = NotAVersion;

    fn try_from(text: String) -> Result<Self, NotAVersion> {
        text.parse()
    }
}

impl From<ClientVersion> for String {
    fn from(version: ClientVersion) -> Self {
        version.to_string()
    }
}

impl fmt::Display for ClientVersion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// A list of words or names.
#[derive(Debug, Deserialize)]
pub(crate) struct Words(pub Vec<String>);

impl Words {
    pub(crate) fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.0.iter().any(|own| word.as_ref() == &**own)
    }

    /// Whether one of these phrases stands in a text that `phrase::spaced_words` has spelt out.
    pub(crate) fn occur_in(&self, spaced_words: &str) -> bool {
        let mut phrases = self.0.iter();
        phrases.any(|phrase| spaced_words.contains(&format!(" {phrase} ")))
    }

    /// Whether a path passes through a folder with one of these names.
    pub(crate) fn lead_to(&self, path: &Path) -> bool {
        path.parent()
            .is_some_and(|dir| dir.iter().any(|step| self.has(step)))
    }
}

/// What an item is, finely enough to decide its fate.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    EnumIter,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    SystemPrompt,
    OutputStyle,
    /// Definitions of built-in tools.
    Tools,
    /// Names of built-in tools whose definitions load on demand.
    ToolNames,
    /// A definition that a tool search loaded.
    LoadedSchema,
    /// Whole definitions of a server's tools.
    McpTools,
    /// A server's tool names or instructions.
    McpListing,
    SkillEntry,
    AgentEntry,
    /// A CLAUDE.md or AGENTS.md that loads at the start, or one of its imports.
    Instructions,
    /// A rule that loads at the start.
    Rule,
    Memory,
    /// A CLAUDE.md that loads on demand, or one of its imports.
    NestedInstructions,
    /// A rule that loads on demand.
    PathRule,
    NestedAgents,
    /// The body of an invoked skill or command.
    Skill,
    /// A file's text, read or attached.
    File,
    /// A change to a file: the call, its result, or the notice of an outside change.
    Edit,
    ToolCall,
    ToolResult,
    Hook,
    Prompt,
    Reply,
    /// A command that the client ran by itself, or its output.
    Command,
    Thinking,
    Plan,
    PlanMode,
    Summary,
    /// The platform, date, git status and the like.
    Environment,
    /// The note on a background command or agent.
    Task,
    Reminder,
    Unattributed,
}

/// The row of `ctxplan context` that an item is counted in.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Category {
    System,
    Tools,
    Mcp,
    Listings,
    Instructions,
    Rules,
    Memory,
    Skills,
    Files,
    ToolOutput,
    Hooks,
    Conversation,
    Thinking,
    Plan,
    Summary,
    Reminders,
    Unattributed,
}

/// What a compaction does to an item.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fate {
    /// It is left as it is.
    Stays,
    /// It is sent again, from disk as it is then.
    Reloaded,
    /// The file is read again.
    Reread,
    /// Only the file's path comes back.
    Reference,
    /// The skill's text is put back.
    Reinjected,
    /// The start of the skill's text is put back.
    Truncated,
    /// ctxplan's briefing quotes all of it.
    Briefed,
    /// The background work goes on, and a note says so.
    Running,
    /// It is gone until a matching file is touched again.
    OnDemand,
    /// It is not restored.
    Dropped,
    /// The summary replaces it.
    Summarized,
}

impl Fate {
    /// Whether all of the item's text is in the next window.
    pub fn lasts(self) -> bool {
        matches!(
            self,
            Self::Stays | Self::Reloaded | Self::Reread | Self::Reinjected | Self::Briefed
        )
    }
}

impl Kind {
    pub fn category(self) -> Category {
        match self {
            Self::SystemPrompt | Self::OutputStyle => Category::System,
            Self::Tools | Self::ToolNames | Self::LoadedSchema => Category::Tools,
            Self::McpTools | Self::McpListing => Category::Mcp,
            Self::SkillEntry | Self::AgentEntry => Category::Listings,
            Self::Instructions | Self::NestedInstructions | Self::NestedAgents => {
                Category::Instructions
            }
            Self::Rule | Self::PathRule => Category::Rules,
            Self::Memory => Category::Memory,
            Self::Skill => Category::Skills,
            Self::File | Self::Edit => Category::Files,
            Self::ToolResult => Category::ToolOutput,
            Self::Hook => Category::Hooks,
            Self::Prompt | Self::Reply | Self::ToolCall | Self::Command => Category::Conversation,
            Self::Thinking => Category::Thinking,
            Self::Plan | Self::PlanMode => Category::Plan,
            Self::Summary => Category::Summary,
            Self::Environment | Self::Task | Self::Reminder => Category::Reminders,
            Self::Unattributed => Category::Unattributed,
        }
    }

    /// Whether it is an instruction file, whenever it loads.
    pub fn is_instructions(self) -> bool {
        self.is_start_file() || self.is_on_demand()
    }

    /// Whether it is an instruction file that loads at the start.
    pub fn is_start_file(self) -> bool {
        matches!(self, Self::Instructions | Self::Rule | Self::Memory)
    }

    /// Whether it is an instruction file that loads when a file is touched.
    pub fn is_on_demand(self) -> bool {
        matches!(
            self,
            Self::NestedInstructions | Self::PathRule | Self::NestedAgents
        )
    }
}
