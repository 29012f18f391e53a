//! How to read a transcript. `rules/transcript.yaml` explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{ClientVersion, Kind};
use crate::tokens::Tokens;

/// The transcript format, which holds for every client version.
pub static TRANSCRIPT: LazyLock<Format> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("../../rules/transcript.yaml")).expect("the embedded table has its type's shape")
});

#[derive(Debug, Deserialize)]
pub struct Format {
    pub rendered_since: ClientVersion,
    pub restored_logged_since: ClientVersion,
    pub unlogged_windows: usize,
    pub printed_remembered_since: ClientVersion,
    pub exit_logged_since: ClientVersion,
    pub project_folder_chars: usize,
    pub largest_base: Tokens,
    pub largest_usage: Tokens,
    pub unlogged_schema: Tokens,
    pub unlogged_document: Tokens,
    pub emptied_result: Tokens,
    pub not_prompts: Vec<(String, Kind)>,
    pub task_commands: Vec<String>,
    pub not_prompt_origins: Vec<String>,
    pub plan_prompt_lead: String,
    pub refusal: Refusal,
    pub paste_tag: String,
    pub max_hook_chars: usize,
    pub added_tags: Vec<String>,
    pub skill_folder_lead: String,
    pub nested_agents_lead: String,
    pub cut_marks: Vec<String>,
    pub speaking_hooks: Vec<String>,
    pub compaction_hook_marks: Vec<String>,
    pub remembered_contents: Vec<String>,
    pub agents_hooks: Vec<String>,
    pub tools: Tools,
    pub attachments: BTreeMap<String, Attachment>,
    pub listing_wording: ListingWording,
}

#[derive(Debug, Deserialize)]
pub struct Refusal {
    pub lead: String,
    pub words_after: String,
    pub note: String,
}

#[derive(Debug, Deserialize)]
pub struct Tools {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    pub skill: String,
    pub shell: String,
    pub ends_planning: String,
    pub stops: Vec<String>,
    pub changes_tasks: Vec<String>,
    pub printers: BTreeMap<String, Vec<String>>,
    pub searchers: BTreeMap<String, Vec<String>>,
    pub bystanders: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Attachment {
    pub kind: Kind,
    /// A JSON pointer into the attachment.
    pub field: Option<String>,
    pub each: Option<String>,
    #[serde(default)]
    pub wording: Tokens,
}

#[derive(Debug, Deserialize)]
pub struct ListingWording {
    pub skills: Tokens,
    pub agents: Tokens,
    pub tool_names: Tokens,
    pub mcp_instructions: Tokens,
}
