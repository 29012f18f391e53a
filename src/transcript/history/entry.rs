//! One text of a conversation, and where it is from.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

use crate::transcript::tool_call::{CallStatus, ToolAction};

/// One text that the model was sent, or wrote.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub origin: Origin,
    pub text: String,
    /// The position of its record.
    pub position: usize,
    /// The number of the prompt in whose turn it came.
    pub prompt: usize,
    /// How many responses have come since. Unlike a time, this doesn't change while a session rests.
    pub age: usize,
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    User {
        /// Whether it is a password, as only the question before it shows.
        is_secret: bool,
    },
    /// The user pressed Esc.
    Interruption,
    /// The plan with which the client opened the session.
    Plan,
    Reply,
    Summary,
    /// The text of a skill or a command.
    Skill,
    /// The text is the command, a subagent's task, a file's path, or else the parameters' values.
    Call(Arc<Call>),
    Output {
        call: Arc<Call>,
        status: CallStatus,
    },
    /// A subagent's answer.
    Report {
        task: String,
    },
    /// Lines of a file, without their numbers.
    Lines {
        path: PathBuf,
        first: Option<usize>,
    },
    /// The text is all of the file.
    Written {
        path: PathBuf,
    },
    /// The text took the place of `old`.
    Edited {
        path: PathBuf,
        old: String,
        everywhere: bool,
    },
    /// An instruction file that loaded on demand.
    Rule {
        path: PathBuf,
        /// Empty for one that governs its folder.
        patterns: Vec<String>,
        imported_by: Option<PathBuf>,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Call {
    pub id: Option<String>,
    pub tool: String,
    pub action: ToolAction,
    /// Its command, address, pattern or task.
    pub subject: String,
    /// Whether its result comes from the web or an MCP server.
    pub is_remote: bool,
    /// The file or folder that it searches, as written.
    pub searched: Option<String>,
    /// Set once its result has come.
    pub answered: OnceLock<()>,
}

impl Origin {
    /// The file that the text is from.
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Rule { path, .. } => Some(path),
            _ => self.file(),
        }
    }

    /// The file that the model read the text in, or wrote it to.
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::Lines { path, .. } | Self::Written { path } | Self::Edited { path, .. } => {
                Some(path)
            }
            _ => None,
        }
    }
}

/// What one record says.
pub(super) type Texts = Vec<(Origin, String)>;
