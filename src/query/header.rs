//! What a report needs to know of a session, beside its answer.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::files::{Machine, Project};
pub(crate) use crate::session::Note;
use crate::session::Session;
use crate::spec::Spec;
use crate::text::paths;
use crate::transcript::{Subagent, TranscriptAt};
use crate::workspace::{Limits, Workspace};

#[derive(Clone, Debug)]
pub(crate) struct Header<'s> {
    /// None for a session that has not started.
    pub session: Option<SessionLabel>,
    /// The subagent whose window this is. One that has not started has a type and no id.
    pub subagent: Option<Subagent>,
    pub spec: &'s Spec,
    pub machine: &'s Machine,
    pub project: &'s Project,
    pub limits: Limits,
    /// Whether the session's project is at hand.
    pub has_disk: bool,
    pub notes: Vec<Note>,
}

/// What tells a session from the others.
#[derive(Clone, Debug)]
pub(crate) struct SessionLabel {
    pub id: String,
    pub name: Option<String>,
    /// Its transcript.
    pub path: PathBuf,
    pub last_active: Option<Timestamp>,
}

impl<'s> Header<'s> {
    pub(crate) fn new(session: &'s Session) -> Self {
        let Workspace {
            spec,
            machine,
            project,
            limits,
            ..
        } = session.workspace();
        let label = session
            .transcript()
            .map(|TranscriptAt { file, metadata, .. }| SessionLabel {
                id: metadata.id.clone(),
                name: metadata.name.clone(),
                path: file.path.clone(),
                last_active: metadata.last_active,
            });
        let subagent = match session.transcript() {
            Some(transcript) => transcript.file.subagent.clone(),
            None => session.workspace().subagent().map(|agent| Subagent {
                kind: Some(agent.name.clone()),
                ..Subagent::default()
            }),
        };
        Self {
            session: label,
            subagent,
            spec,
            machine,
            project,
            limits: *limits,
            has_disk: session.has_disk(),
            notes: session.notes().to_vec(),
        }
    }

    /// A path as a person in this project would write it.
    pub(crate) fn short(&self, path: &Path) -> String {
        paths::short(path, &self.project.cwd, self.machine.home.as_deref())
    }
}
