//! What a reader of a session's figures should know. `report::notes` has the words for each.

use std::path::PathBuf;

use crate::compact::evidence::Deviation;
use crate::spec::Spec;
use crate::tokens::Family;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// The ids of the project's other active sessions.
    OthersActive(Vec<String>),
    /// The session's folder isn't on this machine.
    DirMissing(PathBuf),
    /// The session works in this worktree, and the command was run outside it.
    InWorktree(PathBuf),
    /// The session began where the command was run, and has moved to this folder.
    Moved(PathBuf),
    /// The client's own part of a new session is sized as in the one with this id.
    Calibrated {
        session: String,
    },
    /// The transcript doesn't show what the session began with, so that is taken from another
    /// session, or else guessed.
    StartUnknown {
        session: Option<String>,
    },
    UnlikeTable(Vec<Deviation>),
    /// Measured usage fits another tokenizer than the model's name says.
    TokenizerFitted(Family),
    NewerClient,
    UnknownModel,
    /// The MCP servers whose tools no session has listed.
    UncountedServers(Vec<String>),
    /// An AGENTS.md that doesn't load, since a CLAUDE.md does.
    Displaced {
        path: PathBuf,
        by: PathBuf,
    },
    /// The skills that are listed without their description.
    NamesOnly(Vec<String>),
}

/// Where the tables don't reach.
pub(crate) fn on_tables(spec: &Spec) -> Vec<Note> {
    let mut notes = Vec::new();
    if spec.version > Spec::newest_client() {
        notes.push(Note::NewerClient);
    }
    if !spec.model.known {
        notes.push(Note::UnknownModel);
    }
    notes
}
