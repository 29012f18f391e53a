//! What one tool call sets out to do. The replay of a window and the pass over a whole session both
//! read calls here.

use std::path::PathBuf;

use serde::Deserialize;
use strum::Display;

use super::record::Parameters;
use crate::spec::Kind;
use crate::spec::transcript::{TRANSCRIPT, ToolRole};

/// One call, whether or not it succeeded.
#[derive(Clone, Debug, Default)]
pub struct ToolCall {
    pub id: Option<String>,
    pub tool: String,
    pub action: ToolAction,
    /// The number of the prompt in whose turn it was made.
    pub prompt: usize,
    /// The position of its record.
    pub(super) position: usize,
}

#[derive(Clone, Debug, Default)]
pub enum ToolAction {
    Read(PathBuf),
    Edit(PathBuf),
    Shell {
        command: String,
        description: String,
        /// The folder that the shell was in.
        dir: PathBuf,
    },
    /// No call of the model's: the user ran this with `!`.
    UserShell {
        command: String,
    },
    Delegate {
        description: String,
        /// The subagent's type, if the call names one.
        kind: Option<String>,
    },
    InvokeSkill {
        name: String,
    },
    /// It calls a tool of this MCP server.
    CallServer {
        server: String,
    },
    EndPlanning,
    /// It fetches the output of a command or an agent that runs in the background.
    ReadTask {
        id: String,
    },
    /// It stops a command or an agent that runs in the background.
    StopTask {
        id: String,
    },
    /// It replaces the whole task list.
    SetTodos(Vec<Todo>),
    /// The new entry's id is only in the result.
    AddTodo(Todo),
    UpdateTodo {
        id: String,
        status: TodoStatus,
    },
    #[default]
    Other,
}

/// An entry of the task list.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Todo {
    pub id: String,
    #[serde(alias = "content")]
    pub subject: String,
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TodoStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
    Deleted,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStatus {
    Succeeded,
    Failed,
    /// The user didn't let it run.
    Refused,
    /// The client didn't: a setting forbids it, or a call beside it had failed.
    NotRun,
    /// No result was logged, as after a crash.
    Unanswered,
    /// It goes on in the background, so its result says nothing of how it ended.
    Started,
}

impl CallStatus {
    /// That of a call which has ended with this `output`.
    pub(super) fn new(output: &str, failed: bool) -> Self {
        let mut unrun = TRANSCRIPT.unrun_leads.iter();
        match failed {
            true if unrun.any(|lead| output.starts_with(lead)) => Self::NotRun,
            true if output.starts_with(&TRANSCRIPT.refusal.lead) => Self::Refused,
            true => Self::Failed,
            false => Self::Succeeded,
        }
    }

    /// Whether the call ran, and has ended.
    pub(crate) fn has_run(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }
}

impl ToolCall {
    /// A command that the user ran with `!`.
    pub(super) fn by_user(command: &str) -> Self {
        let command = command.to_owned();
        Self {
            action: ToolAction::UserShell { command },
            ..Self::default()
        }
    }
}

impl ToolAction {
    /// `resolve` makes a path absolute.
    pub(super) fn parse(
        tool: &str,
        parameters: &Parameters,
        resolve: impl Fn(&str) -> PathBuf,
    ) -> Self {
        if let Some(role) = ToolRole::of_tool(tool) {
            return Self::with_role(role, parameters, resolve).unwrap_or_default();
        }
        let server = server_of(tool).map(str::to_owned);
        server.map_or(Self::Other, |server| Self::CallServer { server })
    }

    /// The command that it runs in a shell, whether the model's or the user's.
    pub(crate) fn command(&self) -> Option<&str> {
        match self {
            Self::Shell { command, .. } | Self::UserShell { command } => Some(command),
            _ => None,
        }
    }

    /// The skill, agent or server that it calls on, with the kind of its listing.
    pub(crate) fn uses(&self) -> Option<(Kind, &str)> {
        match self {
            Self::InvokeSkill { name } => Some((Kind::SkillEntry, name.trim_start_matches('/'))),
            Self::Delegate {
                kind: Some(kind), ..
            } => Some((Kind::AgentEntry, kind)),
            Self::Delegate { .. } => Some((Kind::AgentEntry, &TRANSCRIPT.default_agent)),
            Self::CallServer { server } => Some((Kind::McpListing, server)),
            _ => None,
        }
    }

    /// None if a parameter that the role needs is missing.
    fn with_role(
        role: ToolRole,
        parameters: &Parameters,
        resolve: impl Fn(&str) -> PathBuf,
    ) -> Option<Self> {
        let get = |key: &str| parameters.0.get(key).cloned();
        let path = || Some(resolve(&get("file_path").or_else(|| get("notebook_path"))?));
        let description = || get("description").unwrap_or_default();
        Some(match role {
            ToolRole::Read => Self::Read(path()?),
            ToolRole::Edit => Self::Edit(path()?),
            ToolRole::Search | ToolRole::Fetch => Self::Other,
            ToolRole::Bash | ToolRole::OtherShell => Self::Shell {
                command: get("command")?,
                description: description(),
                dir: resolve("."),
            },
            ToolRole::Delegate => Self::Delegate {
                description: description(),
                kind: get("subagent_type"),
            },
            ToolRole::ReadTask => Self::ReadTask {
                id: get("task_id").or_else(|| get("bash_id"))?,
            },
            ToolRole::Skill => Self::InvokeSkill {
                name: get("skill").or_else(|| get("command"))?,
            },
            ToolRole::EndPlanning => Self::EndPlanning,
            ToolRole::StopTask => Self::StopTask {
                id: get("task_id").or_else(|| get("shell_id"))?,
            },
            ToolRole::SetTodos => Self::SetTodos(serde_json::from_str(&get("todos")?).ok()?),
            ToolRole::AddTodo => Self::AddTodo(Todo::default()),
            ToolRole::UpdateTodo => Self::UpdateTodo {
                id: get("taskId")?,
                status: serde_json::from_value(get("status")?.into()).ok()?,
            },
        })
    }
}

/// The server and its own name for the tool, in a name such as `mcp__tracker__search`.
pub(crate) fn mcp_tool(tool: &str) -> Option<(&str, &str)> {
    tool.strip_prefix("mcp__")?.split_once("__")
}

pub(crate) fn server_of(tool: &str) -> Option<&str> {
    mcp_tool(tool).map(|(server, _)| server)
}
