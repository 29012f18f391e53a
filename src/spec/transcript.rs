//! How to read a transcript. `rules/transcript.yaml` explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{ClientVersion, Kind, Words};
use crate::text::json::{embedded, parse_table};
use crate::tokens::Tokens;

/// The transcript format, which holds for every client version.
pub(crate) static TRANSCRIPT: LazyLock<TranscriptFormat> =
    LazyLock::new(|| parse_table(embedded!("transcript")));

#[derive(Debug, Deserialize)]
pub(crate) struct TranscriptFormat {
    pub rendered_since: ClientVersion,
    pub restored_logged_since: ClientVersion,
    pub printed_remembered_since: ClientVersion,
    pub exit_logged_since: ClientVersion,
    pub context_grid_unsent_since: ClientVersion,
    pub context_grid_leads: Vec<String>,
    pub notification_warning: Tokens,
    pub project_dir_chars: usize,
    pub max_usage: Tokens,
    pub dearer_geos: Words,
    pub emptied_result: Tokens,
    pub not_prompts: Vec<(String, Kind)>,
    pub task_commands: Words,
    pub not_prompt_origins: Words,
    pub plan_prompt_lead: String,
    pub refusal: RefusalText,
    pub paste_tag: String,
    pub max_hook_chars: usize,
    pub modules_since: ClientVersion,
    pub display_only_since: ClientVersion,
    pub instant_since: ClientVersion,
    pub reminder_tag: String,
    pub number_separators: Vec<char>,
    pub subject_parameters: Vec<String>,
    pub unrun_leads: Vec<String>,
    pub saved_result_dirs: Words,
    pub task_output_file: TaskOutputFile,
    pub ended_statuses: Words,
    pub completed_status: String,
    pub added_tags: Vec<String>,
    pub skill_dir_lead: String,
    pub nested_agents_lead: String,
    pub cut_marks: Vec<String>,
    pub speaking_hooks: Words,
    pub compaction_hooks: Words,
    pub remembered_contents: Words,
    pub agents_hooks: Words,
    pub interrupted: String,
    pub user_shell_tag: String,
    pub user_shell_output_tag: String,
    pub user_shell_error_tag: String,
    pub model_set_lead: String,
    pub idle_compaction_tag: String,
    pub selection: SelectionText,
    pub subagents_dir: String,
    pub default_agent: String,
    pub built_in_agents: Words,
    pub bundled_last_since: ClientVersion,
    pub early_bundled_skills: Words,
    pub account_server_lead: String,
    pub plugin_server_lead: String,
    pub account_server_name: String,
    pub plugin_server_name: String,
    pub account_namespaces: Words,
    pub added_parameters: BTreeMap<String, Vec<String>>,
    pub unsent_records: Words,
    pub unsent_attachments: Words,
    pub tools: BTreeMap<String, ToolRole>,
    pub attachments: BTreeMap<String, PlainAttachment>,
    pub listing_wrappers: ListingWrappers,
}

impl TranscriptFormat {
    /// The size of the client's wording around a hook's context.
    pub(crate) fn hook_context_tokens(&self) -> Tokens {
        let row = self.attachments.get("hook_additional_context");
        row.map_or(0, |row| row.wrapper_tokens)
    }
}

#[derive(Debug, Deserialize)]
pub(crate) struct TaskOutputFile {
    pub dir: String,
    pub ending: String,
}

#[derive(Debug, Deserialize)]
pub(crate) struct RefusalText {
    pub lead: String,
    pub words_after: String,
    pub note: String,
}

#[derive(Debug, Deserialize)]
pub(crate) struct SelectionText {
    pub tag: String,
    pub path_after: String,
}

/// What a tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ToolRole {
    Read,
    Edit,
    Search,
    /// It brings text from the web or from a server.
    Fetch,
    Bash,
    OtherShell,
    Delegate,
    Skill,
    EndPlanning,
    ReadTask,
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

/// A server's name as it stands in the names of its tools.
pub(crate) fn server_name(configured: &str) -> String {
    configured.replace(|ch: char| !ch.is_ascii_alphanumeric() && ch != '-', "_")
}
