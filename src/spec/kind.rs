//! The kinds of item, with their categories and fates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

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
