//! How to read a transcript. `rules/transcript.yaml` explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::rows::parse_table;
use super::{ClientVersion, Kind};
use crate::tokens::Tokens;

/// The transcript format, which holds for every client version.
pub(crate) static TRANSCRIPT: LazyLock<TranscriptFormat> =
    LazyLock::new(|| parse_table(include_str!("../../rules/transcript.yaml")));

#[derive(Debug, Deserialize)]
pub(crate) struct TranscriptFormat {
    pub rendered_since: ClientVersion,
    pub restored_logged_since: ClientVersion,
    pub printed_remembered_since: ClientVersion,
    pub exit_logged_since: ClientVersion,
    pub project_dir_chars: usize,
    pub max_usage: Tokens,
    pub emptied_result: Tokens,
    pub not_prompts: Vec<(String, Kind)>,
    pub task_commands: Vec<String>,
    pub not_prompt_origins: Vec<String>,
    pub plan_prompt_lead: String,
    pub refusal: RefusalText,
    pub paste_tag: String,
    pub max_hook_chars: usize,
    pub added_tags: Vec<String>,
    pub skill_dir_lead: String,
    pub nested_agents_lead: String,
    pub cut_marks: Vec<String>,
    pub speaking_hooks: Vec<String>,
    pub compaction_hook_marks: Vec<String>,
    pub remembered_contents: Vec<String>,
    pub agents_hooks: Vec<String>,
    pub interrupted: String,
    pub user_shell_tag: String,
    pub tools: BTreeMap<String, ToolRole>,
    pub attachments: BTreeMap<String, PlainAttachment>,
    pub listing_wrappers: ListingWrappers,
}

#[derive(Debug, Deserialize)]
pub(crate) struct RefusalText {
    pub lead: String,
    pub words_after: String,
    pub note: String,
}

/// What a tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ToolRole {
    Read,
    Edit,
    Search,
    Bash,
    OtherShell,
    Delegate,
    Skill,
    EndPlanning,
    StopTask,
    SetTodos,
    AddTodo,
    UpdateTodo,
}

impl ToolRole {
    pub(crate) fn of_tool(name: &str) -> Option<Self> {
        TRANSCRIPT.tools.get(name).copied()
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct PlainAttachment {
    pub kind: Kind,
    /// A JSON pointer into the attachment.
    pub field: Option<String>,
    pub each: Option<String>,
    #[serde(default)]
    pub wrapper_tokens: Tokens,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ListingWrappers {
    pub skills: Tokens,
    pub agents: Tokens,
    pub tool_names: Tokens,
    pub mcp_instructions: Tokens,
}
