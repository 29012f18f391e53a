//! A [`Session`] is a workspace, a transcript and the window that the two come to.
//!
//! `open` builds one from a transcript, and `fresh` from the disk alone. Once built, a session
//! never changes.

mod base;
mod follow;
pub(crate) mod fresh;
mod open;
mod options;
mod precedent;
mod what_if;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

pub(crate) use self::follow::Follower;
pub(crate) use self::open::Running;
pub use self::options::Options;
pub(crate) use self::options::Selector;
pub(crate) use self::what_if::WhatIf;
use crate::briefing::{self, Briefing, Held, Material};
use crate::compact::evidence::Deviation;
use crate::compact::{
    Calibration, CompactRequest, Delivery, Forecast, Inputs, PromptRange, Source, briefed, listings,
};
use crate::config;
use crate::files::{Project, Warning, WarningKind};
use crate::piece::Piece;
use crate::spec::models::Model;
use crate::spec::prices::{LIST, Premiums, Price, Prices};
use crate::spec::{Kind, NAMES, Spec};
use crate::tokens::{Family, Tokens};
use crate::transcript::{
    Compaction, LoggedWindow, Prompt, ToolCall, TranscriptAt, WindowEvents, hook,
};
use crate::window::Window;
use crate::workspace::{Revealed, Workspace, startup};

/// What a reader of a session's figures should know. `report::notes` has the words for each.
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
        windows.filter_map(|window| window.closed_by.clone().map(|past| (window, past)))
    }

    /// All that the user has typed, in every window.
    pub fn prompts(&self) -> &[Prompt] {
        self.inputs().prompts()
    }

    /// All that was done, in every window.
    pub fn calls(&self) -> &[ToolCall] {
        self.inputs().calls()
    }

    /// The skills that it has come upon since its start.
    pub fn revealed(&self) -> Revealed {
        listings::revealed(self.inputs())
    }

    /// The start files as a new session would load them, or without the disk as this one did.
    pub fn start_files(&self) -> Vec<Piece> {
        if let Some(disk) = self.inputs().disk() {
            return startup::start_files(disk);
        }
        let sent = self.window.items.iter().map(|item| &*item.piece);
        sent.filter(|it| it.kind.is_start_file()).cloned().collect()
    }

    /// The file for what must always hold in its project.
    pub fn main_instructions(&self) -> PathBuf {
        let mut names = vec![&NAMES.claude_md, &NAMES.dot_claude_md];
        names.extend(&NAMES.agents_md);
        // Without the disk, only the window shows which of these the project has.
        for item in &self.window.items {
            if let Some(path) = &item.path
                && item.kind == Kind::Instructions
                && !self.has_disk()
                && names.iter().any(|name| *path == self.cwd().join(name))
            {
                return path.clone();
            }
        }
        self.workspace.main_instructions()
    }

    /// The root of its project, or of the project at hand where its own is on another machine.
    pub fn local_root(&self) -> PathBuf {
        let cwd = self.inputs().disk().map(|disk| &disk.project.cwd);
        let project = Project::around(&self.workspace.reader, cwd.unwrap_or(&self.options.cwd));
        project.root().to_owned()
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
        let lines = self.transcript.iter().flat_map(|it| it.file.warnings());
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

    /// What a compaction now would do.
    pub fn forecast(&self, request: &CompactRequest) -> Forecast {
        let delivery = request.delivery.or_else(|| self.delivery());
        let mut fallback = None;
        // The plugin tries an instant compaction first, and else lets the model summarize.
        let is_plain = !request.is_instant && request.range == PromptRange::All;
        if is_plain && delivery.is_some_and(|delivery| delivery.is_always_instant) {
            let instant = CompactRequest {
                is_instant: true,
                ..request.clone()
            };
            let forecast = self.forecast_with(&instant, delivery);
            if forecast.fallback.is_none() {
                return forecast;
            }
            fallback = forecast.fallback;
        }
        let mut forecast = self.forecast_with(request, delivery);
        forecast.fallback = forecast.fallback.or(fallback);
        forecast
    }

    fn forecast_with(&self, request: &CompactRequest, delivery: Option<Delivery>) -> Forecast {
        let calibration = Calibration {
            summary: *self.usual_summary.get_or_init(|| self.find_usual_summary()),
            start_margin: self.start_margin,
        };
        let inputs = self.inputs();
        let mut forecast = Forecast::new(inputs, &self.window, request, calibration);
        if let Some((delivery, transcript)) = delivery.zip(self.transcript()) {
            let gather = || Material::new(transcript, &self.workspace, inputs.disk());
            let material = || self.material.get_or_init(gather);
            forecast.add_briefing(inputs, &self.window, material, request, delivery);
        }
        forecast
    }

    /// What `/compact` would do by this session's evidence alone, less any briefing.
    pub(crate) fn forecast_alone(&self) -> Forecast {
        let request = CompactRequest {
            is_instant: self.delivery().is_some_and(|it| it.is_always_instant),
            ..CompactRequest::default()
        };
        let calibration = Calibration::default();
        Forecast::new(self.inputs(), &self.window, &request, calibration)
    }

    /// How it is briefed after a compaction, if it is.
    pub(crate) fn delivery(&self) -> Option<Delivery> {
        Delivery::of_session(self.inputs())
    }

    /// The user's prompts that the window after `forecast` won't hold word for word.
    pub(crate) fn at_risk(&self, forecast: &Forecast) -> Vec<&Prompt> {
        let held = forecast.held(self.inputs());
        let by_user = self.prompts().iter().filter(|prompt| prompt.is_by_user());
        by_user.filter(|prompt| !held.has_prompt(prompt)).collect()
    }

    /// The briefing that the compaction which opened this window still lacks. It is made from the
    /// transcript as that stood then, as the preview was.
    pub(crate) fn late_briefing(&self, delivery: Delivery) -> Option<Briefing> {
        let inputs = self.inputs();
        let (transcript, compaction) = inputs.last_compaction()?;
        let before = TranscriptAt::new(transcript.file.clone(), compaction.position);
        Briefing::new(&briefing::Inputs {
            material: &Material::new(&before, &self.workspace, inputs.disk()),
            prompts: before.prompts(),
            held: &Held::new(&self.window.items, &self.replayed.events),
            focus: hook::focus(&transcript.file, transcript.end).as_deref(),
            budget: delivery.within(self.workspace.limits.ceiling() - self.window.tokens()),
            family: self.window.family,
            ongoing: compaction.is_by_plugin.then(|| briefed::ongoing(inputs)),
        })
    }

    /// An earlier moment of a session learns from no other, since that may be of later date.
    fn find_usual_summary(&self) -> Option<(Tokens, usize)> {
        let live = self.transcript().filter(|it| it.end == it.file.end())?;
        let others = self.options.beside(&self.workspace.reader, live);
        precedent::summary(self.spec(), &others)
    }
}
