//! Opens a [`Session`]: a workspace, a transcript and the window that the two come to.
//!
//! `live` builds one from a transcript, and `fresh` from the disk alone. Once built, a session
//! never changes.

mod base;
mod follow;
mod forecast;
pub(crate) mod fresh;
mod live;
mod note;
mod options;
mod precedent;
mod running;
mod tail;
mod what_if;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use self::follow::Follower;
pub(crate) use self::note::Note;
pub use self::options::Options;
pub(crate) use self::options::Selector;
pub(crate) use self::running::Running;
pub(crate) use self::what_if::WhatIf;
use crate::briefing::Material;
use crate::compact::{Inputs, Source, listings};
use crate::config;
use crate::files::{Disk, Project, Reader, Warning, WarningKind};
use crate::piece::Piece;
use crate::spec::models::Model;
use crate::spec::prices::{LIST, Premiums, Price, Prices};
use crate::spec::{Kind, NAMES, Spec};
use crate::tokens::Tokens;
use crate::transcript;
use crate::transcript::{Compaction, LoggedWindow, Prompt, ToolCall, TranscriptAt, WindowEvents};
use crate::window::Window;
use crate::workspace::{Revealed, Workspace, agents, startup};

/// A window, and all that it was built from.
pub struct Session {
    options: Options,
    workspace: Workspace,
    transcript: Option<TranscriptAt>,
    source: Source,
    replayed: WindowEvents,
    window: Window,
    notes: Vec<Note>,
    start_margin: Option<(Tokens, Tokens)>,
    /// Looked up at the first forecast, since it takes reading other transcripts.
    usual_summary: OnceCell<Option<(Tokens, usize)>>,
    /// Gathered for the first briefing.
    material: OnceCell<Material>,
    prices: OnceCell<Prices>,
}

impl Session {
    pub fn open(options: &Options, selector: &Selector) -> Result<Self, transcript::Error> {
        let reader = Rc::new(Reader::new(Disk));
        let Some((transcript, others)) = options.find(&reader, selector)? else {
            let session = Self::fresh(options, reader);
            return match &options.agent {
                Some(asked) if session.workspace.agent().is_none() => {
                    let types = agents::types(&session.workspace);
                    let names: Vec<_> = types.iter().map(|agent| agent.name.as_str()).collect();
                    Err(transcript::Error::NoAgent {
                        asked: asked.clone(),
                        types: names.join(", "),
                    })
                }
                _ => Ok(session),
            };
        };
        let notes = if others.is_empty() {
            Vec::new()
        } else {
            vec![Note::OthersActive(others)]
        };
        let mut session = live::build(
            options,
            reader,
            TranscriptAt::whole(transcript),
            Source::Disk,
            notes,
            None,
        );
        let project = &session.workspace.project;
        let is_elsewhere = session.has_disk()
            && project.main_checkout.is_none()
            && !options.cwd.starts_with(project.root());
        if is_elsewhere && matches!(selector, Selector::Current(_)) {
            session.notes.push(Note::Moved(project.cwd.clone()));
        }
        Ok(session)
    }

    /// A session that has not started.
    pub fn fresh(options: &Options, reader: Rc<Reader>) -> Self {
        fresh::build(options, reader)
    }

    /// The session at the end of `transcript`. The disk is used if `source` asks for it and the
    /// folder is here.
    pub fn at(
        options: &Options,
        reader: Rc<Reader>,
        transcript: TranscriptAt,
        source: Source,
    ) -> Self {
        live::build(options, reader, transcript, source, Vec::new(), None)
    }

    /// This session as it stood at the end of one of its windows, without any what-if.
    pub fn at_end_of(&self, window: &LoggedWindow) -> Self {
        let options = Options {
            steps: Vec::new(),
            ..self.options.clone()
        };
        live::build(
            &options,
            Rc::clone(&self.workspace.reader),
            window.transcript(),
            self.source,
            Vec::new(),
            Some(&self.workspace),
        )
    }

    /// This session as a rewind to just before a prompt leaves it.
    pub(crate) fn rewound_to(&self, prompt: &Prompt) -> Option<Self> {
        let transcript = TranscriptAt::new(Rc::clone(&self.transcript()?.file), prompt.position);
        Some(Self::at(
            &self.options,
            Rc::clone(&self.workspace.reader),
            transcript,
            self.source,
        ))
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn spec(&self) -> &Spec {
        &self.workspace.spec
    }

    pub fn cwd(&self) -> &Path {
        &self.workspace.project.cwd
    }

    /// None for a session that has not started.
    pub fn transcript(&self) -> Option<&TranscriptAt> {
        self.transcript.as_ref()
    }

    /// Whether its project is at hand, to say what the transcript doesn't.
    pub fn has_disk(&self) -> bool {
        self.source == Source::Disk
    }

    /// The events of the live window, with what the transcript leaves out and any what-if.
    pub fn replayed(&self) -> &WindowEvents {
        &self.replayed
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The windows that a compaction has closed, oldest first, each with that compaction.
    pub fn past_windows(&self) -> impl DoubleEndedIterator<Item = (LoggedWindow, Compaction)> {
        let windows = self.transcript.iter().flat_map(TranscriptAt::windows);
        windows.filter_map(|window| {
            window
                .closed_by
                .clone()
                .map(|compaction| (window, compaction))
        })
    }

    /// All that the user has typed, in every window.
    pub fn prompts(&self) -> &[Prompt] {
        self.transcript.as_ref().map_or(&[], TranscriptAt::prompts)
    }

    /// All that was done, in every window.
    pub fn calls(&self) -> &[ToolCall] {
        self.transcript
            .as_ref()
            .map_or(&[], |transcript| transcript.calls(&self.replayed))
    }

    /// The skills that it has come upon since its start.
    pub fn revealed(&self) -> Revealed {
        listings::revealed(self.inputs())
    }

    /// The start files as a new session would load them, or without the disk as this one did.
    pub fn start_files(&self) -> Vec<Piece> {
        if self.has_disk() {
            return startup::start_files(&self.workspace);
        }
        self.window
            .items
            .iter()
            .filter(|item| item.kind.is_start_file())
            .map(|item| Piece::clone(item))
            .collect()
    }

    /// The file for what must always hold in its project.
    pub fn main_instructions(&self) -> PathBuf {
        let mut logged = self
            .window
            .items
            .iter()
            .filter(|item| item.kind == Kind::Instructions)
            .filter_map(|item| item.path.as_ref());
        let is_shared = |path: &&PathBuf| {
            [&NAMES.claude_md, &NAMES.dot_claude_md]
                .into_iter()
                .chain(&NAMES.agents_md)
                .any(|name| **path == self.cwd().join(name))
        };
        match logged.find(is_shared) {
            Some(path) if !self.has_disk() => path.clone(),
            _ => self.workspace.main_instructions(),
        }
    }

    /// The root of its project, or of the project at hand where its own is on another machine.
    pub fn local_root(&self) -> PathBuf {
        let cwd = if self.has_disk() {
            self.cwd()
        } else {
            &self.options.cwd
        };
        Project::around(&self.workspace.reader, cwd)
            .root()
            .to_owned()
    }

    /// The prices of its project. Those of a file that can't be read give way to the list.
    pub(crate) fn prices(&self) -> &Prices {
        self.prices.get_or_init(|| {
            let reader = &self.workspace.reader;
            let path = self.local_root().join(config::FILE_NAME);
            config::load_prices(reader, &path).unwrap_or_else(|bad| {
                reader.warn(&path, WarningKind::PricesIgnored(bad.err.to_string()));
                Prices::default()
            })
        })
    }

    /// What its next request would pay on a model, at the speed and in the region of its last.
    pub(crate) fn price_on(&self, model: &Model) -> Option<Price> {
        let last = self.replayed.requests().next_back();
        let premiums = Premiums {
            is_at_endpoint: LIST.is_endpoint(&self.spec().model.id),
            ..last.map(|(.., usage)| usage.premiums).unwrap_or_default()
        };
        self.prices().get(&model.name, premiums)
    }

    /// A warning for each file or line that could not be used so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let lines = self
            .transcript
            .iter()
            .flat_map(|transcript| transcript.file.warnings());
        lines.chain(self.workspace.reader.warnings()).collect()
    }

    fn inputs(&self) -> Inputs<'_> {
        Inputs {
            workspace: &self.workspace,
            transcript: self.transcript.as_ref(),
            replayed: &self.replayed,
            source: self.source,
        }
    }
}
