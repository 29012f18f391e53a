//! What a report needs to know of a session, beside its answer.

use std::path::Path;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::files::{Machine, Project};
pub(crate) use crate::session::Note;
use crate::session::Session;
use crate::spec::Spec;
use crate::text::paths;
use crate::transcript::Subagent;
use crate::workspace::Limits;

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

// What tells a session from the others. JSON gives it as it is.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Session")]
pub(crate) struct SessionLabel {
    pub id: String,
    pub name: Option<String>,
    pub path: String,
    #[schemars(with = "Option<String>")]
    pub last_active: Option<Timestamp>,
}

impl<'s> Header<'s> {
    pub(crate) fn new(session: &'s Session) -> Self {
        let workspace = session.workspace();
        Self {
            session: session.transcript().map(|transcript| SessionLabel {
                id: transcript.metadata.id.clone(),
                name: transcript.metadata.name.clone(),
                path: paths::native(&transcript.file.path),
                last_active: transcript.metadata.last_active,
            }),
            subagent: match session.transcript() {
                Some(transcript) => transcript.file.subagent.clone(),
                None => workspace.subagent().map(|agent| Subagent {
                    kind: Some(agent.name.clone()),
                    ..Subagent::default()
                }),
            },
            spec: &workspace.spec,
            machine: &workspace.machine,
            project: &workspace.project,
            limits: workspace.limits,
            has_disk: session.has_disk(),
            notes: session.notes().to_vec(),
        }
    }

    /// A path as a person in this project would write it.
    pub(crate) fn short(&self, path: &Path) -> String {
        paths::short(path, &self.project.cwd, self.machine.home.as_deref())
    }
}
