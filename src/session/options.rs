//! What a command says about the session to open, and the search for its transcript.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::WhatIf;
use crate::files::{Machine, Project, Reader};
use crate::transcript::{
    Error, Metadata, Store, Transcript, TranscriptAt, TranscriptFile, subagents,
};
use crate::window::Counting;
use crate::workspace::{Observed, Overrides, Workspace};

/// The flags and surroundings that a session is built from.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub machine: Machine,
    pub cwd: PathBuf,
    /// Whether the user named `cwd`. It then stands in for a session's missing folder of the same
    /// name.
    pub cwd_was_named: bool,
    /// `--add-dir`
    pub added: Vec<PathBuf>,
    /// `--append-system-prompt`
    pub appended_prompt: Option<String>,
    /// A subagent to look at in place of the main thread: the id or description of a run, or a
    /// type.
    pub agent: Option<String>,
    pub overrides: Overrides,
    pub steps: Vec<WhatIf>,
    pub counting: Counting,
}

/// Which session to look at.
#[derive(Clone, Debug)]
pub enum Selector {
    /// None: a window as a new session would have it.
    Fresh,
    /// A file, an id, the start of one, or a name.
    Named(PathBuf),
    /// The session with this id if there is one, else the project's newest, else none.
    Current(Option<String>),
}

impl Options {
    /// Runs `search` over the transcripts of this machine.
    pub fn with_store<T>(&self, reader: &Reader, search: impl FnOnce(&Store) -> T) -> T {
        search(&Store {
            reader,
            machine: &self.machine,
            project: &Project::around(reader, &self.cwd),
        })
    }

    /// The other transcripts of a session's project.
    pub(super) fn beside(&self, reader: &Reader, own: &TranscriptAt) -> Vec<TranscriptFile> {
        self.with_store(reader, |store| store.beside(&own.file.path))
    }

    /// Opens the transcript that `selector` stands for, and gives the ids of the project's other
    /// active sessions. For a type of subagent that hasn't run there is none.
    pub fn find(
        &self,
        reader: &Reader,
        selector: &Selector,
    ) -> Result<Option<(Transcript, Vec<String>)>, Error> {
        let mut found = self.with_store(reader, |store| match selector {
            Selector::Fresh => Ok(None),
            Selector::Named(name) => store.named(name).map(|named| Some((named, Vec::new()))),
            Selector::Current(id) => match id.as_ref().and_then(|id| store.with_id(id)) {
                Some(path) => Transcript::open(&path).map(|own| Some((own, Vec::new()))),
                None => Ok(store.newest()),
            },
        })?;
        // A subagent's own file may have been named, and then there is nothing more to seek.
        if let Some(asked) = &self.agent
            && let Some((session, _)) =
                found.take_if(|(transcript, _)| transcript.subagent.is_none())
        {
            found = subagents::open(&session, asked, reader)?.map(|own| (own, Vec::new()));
        }
        // The project was moved or copied to the folder that the user named.
        if let Some((transcript, _)) = &mut found
            && self.cwd_was_named
            && let Some(dir) = Metadata::read(transcript, transcript.end()).cwd
            && !reader.is_dir(&dir)
            && dir.file_name() == self.cwd.file_name()
        {
            transcript.relocate(dir, self.cwd.clone());
        }
        Ok(found)
    }

    /// The workspace of a session in `cwd`, which has also added the folders `added`.
    pub fn workspace(
        &self,
        reader: Rc<Reader>,
        cwd: &Path,
        added: &[PathBuf],
        observed: &Observed,
    ) -> Workspace {
        let project = Project {
            added: [&self.added, added].concat(),
            appended_prompt: self.appended_prompt.clone(),
            ..Project::around(&reader, cwd)
        };
        let (machine, overrides) = (self.machine.clone(), self.overrides.clone());
        Workspace::open(reader, machine, project, overrides, observed)
    }
}
