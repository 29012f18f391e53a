//! Puts the stages together: from flags to a workspace, a session, their window and its forecast.
//!
//! The stages after the disk and the transcript take values, so this is where they are fetched.

mod evidence;
mod forecast;
mod fresh;
mod live;
mod planning;
mod what_if;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use live::Sources;
pub use what_if::WhatIf;

use crate::config::{BadConfig, Config};
use crate::rules::{self, ClientVersion, Rules};
use crate::session::history::Deed;
use crate::session::{self, About, Archive, Compaction, Prompt, Saved, Stretch, Transcript};
use crate::tokens::Tokens;
use crate::window::Window;
use crate::words;
use crate::workspace::{Disk, Machine, Project, Reader, Workspace};
use crate::{paths, prose};

/// The flags and surroundings that a scene is built from.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub machine: Machine,
    pub cwd: PathBuf,
    /// Whether the user named `cwd`. It then stands in for a session's missing folder of the same name.
    pub cwd_was_named: bool,
    pub added: Vec<PathBuf>,
    pub appended_prompt: Option<String>,
    pub model: Option<String>,
    pub version: Option<ClientVersion>,
    pub window: Option<Tokens>,
    pub steps: Vec<WhatIf>,
}

/// Which session to look at.
#[derive(Clone, Debug)]
pub enum Pick {
    /// None: a window as a new session would have it.
    Fresh,
    /// A file, an id, the start of one, or a name.
    Named(PathBuf),
    /// The session with this id if there is one, else the project's newest, else none.
    Current(Option<String>),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Session(#[from] session::Error),
    #[error(transparent)]
    Config(#[from] BadConfig),
}

/// A transcript, up to some point.
#[derive(Clone, Debug)]
pub struct Session {
    pub transcript: Rc<Transcript>,
    pub end: usize,
    pub about: About,
    /// The earlier windows that have been replayed, by their end.
    earlier: Rc<RefCell<BTreeMap<usize, Rc<Stretch>>>>,
    prompts: Rc<OnceCell<Vec<Prompt>>>,
    deeds: Rc<OnceCell<Vec<Deed>>>,
}

impl Session {
    /// The window that a compaction summarized.
    fn before(&self, past: &Compaction, rules: &Rules) -> Rc<Stretch> {
        let replay = || Rc::new(self.transcript.stretch(past.position, rules));
        Rc::clone(self.earlier.borrow_mut().entry(past.position).or_insert_with(replay))
    }
}

/// A window, and all that it was built from.
pub struct Scene {
    pub workspace: Workspace,
    pub config: Config,
    pub session: Option<Session>,
    pub sources: Sources,
    pub stretch: Stretch,
    pub window: Window,
    /// The assumptions that a reader of the figures should know.
    pub notes: Vec<String>,
}

impl Setup {
    /// Runs `search` over the transcripts of this machine.
    pub fn with_archive<T>(&self, reader: &Reader, search: impl FnOnce(&Archive) -> T) -> T {
        search(&Archive { reader, machine: &self.machine, project: &Project::around(reader, &self.cwd) })
    }

    /// Opens the transcript that `pick` stands for, and lists the project's other active ones.
    pub fn find(&self, reader: &Reader, pick: &Pick) -> Result<Option<(Transcript, Vec<Saved>)>, session::Error> {
        let mut found = self.with_archive(reader, |archive| match pick {
            Pick::Fresh => Ok(None),
            Pick::Named(name) => archive.named(name).map(|named| Some((named, Vec::new()))),
            Pick::Current(id) => match id.as_ref().and_then(|id| archive.with_id(id)) {
                Some(path) => Transcript::open(&path).map(|own| Some((own, Vec::new()))),
                None => Ok(archive.newest()),
            },
        })?;
        if let Some((transcript, _)) = found.as_mut().filter(|_| self.cwd_was_named) {
            let is_moved = |folder: &PathBuf| !reader.is_folder(folder) && folder.file_name() == self.cwd.file_name();
            if let Some(folder) = transcript.about(transcript.end()).cwd.filter(is_moved) {
                transcript.relocate(folder, self.cwd.clone());
            }
        }
        Ok(found)
    }

    fn project(&self, reader: &Reader, cwd: &Path) -> Project {
        Project {
            added: self.added.clone(),
            appended_prompt: self.appended_prompt.clone(),
            ..Project::around(reader, cwd)
        }
    }
}

impl Scene {
    pub fn open(setup: &Setup, pick: &Pick) -> Result<Self, Error> {
        rules::prepare();
        prose::prepare();
        let reader = Rc::new(Reader::new(Disk));
        let Some((transcript, others)) = setup.find(&reader, pick)? else { return Self::fresh(setup, reader) };
        let end = transcript.end();
        let mut scene = Self::of(setup, reader, Rc::new(transcript), end, Sources::Disk)?;
        if !others.is_empty() {
            let ids: Vec<_> = others.iter().map(|other| words::short_id(&other.id())).collect();
            scene.notes.insert(0, format!("Also active here: {}. Choose one with --session.", ids.join(", ")));
        }
        Ok(scene)
    }

    pub fn rules(&self) -> &Rules {
        &self.workspace.rules
    }

    /// A path as a person in this project would write it.
    pub fn short(&self, path: &Path) -> String {
        paths::short(path, &self.workspace.project.cwd, self.workspace.machine.home.as_deref())
    }

    /// A warning for each file or line that could not be used so far.
    pub fn warnings(&self) -> Vec<String> {
        let lines = self.session.iter().flat_map(|session| session.transcript.warnings());
        lines.chain(self.workspace.reader.warnings()).collect()
    }

    /// Says where the tables don't reach.
    fn note_assumptions(&mut self) {
        let (rules, newest) = (&self.workspace.rules, Rules::newest_client());
        if rules.version > newest {
            self.notes.push(format!(
                "Claude Code {} is newer than the tables, so the rules of {newest} apply.",
                rules.version
            ));
        }
        if !rules.model.known {
            let (id, family) = (&rules.model.id, rules.model.family);
            let window = self.workspace.limits.model_window / 1000;
            self.notes
                .push(format!("{id} is an unknown model: a {window}k window and the {family} tokenizer are assumed."));
        }
    }
}
