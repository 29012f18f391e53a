//! Builds the session of a transcript, one stage after another, also for a client that is
//! running and ahead of its transcript.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::Deserialize;

use super::base::Base;
use super::{Note, Options, Selector, Session, what_if};
use crate::compact::{Inputs, Source, evidence, listings, unlogged};
use crate::files::{Disk, Reader};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ClientVersion, Spec};
use crate::tokens::Tokens;
use crate::transcript::{
    Error, LoggedWindow, Prompt, Transcript, TranscriptAt, WindowEvents, hook,
};
use crate::window;
use crate::workspace::{Observed, Workspace, agents};

impl Session {
    /// The session that `selector` stands for, or a fresh one where there is none.
    pub fn open(options: &Options, selector: &Selector) -> Result<Self, Error> {
        let reader = Rc::new(Reader::new(Disk));
        let Some((file, others)) = options.find(&reader, selector)? else {
            let session = Self::fresh(options, reader);
            if let Some(asked) = options.agent.clone()
                && session.workspace.agent().is_none()
            {
                let types = agents::types(&session.workspace);
                let types = Vec::from_iter(types.iter().map(|it| &*it.name)).join(", ");
                return Err(Error::NoAgent { asked, types });
            }
            return Ok(session);
        };
        let mut session = Self::at(options, reader, TranscriptAt::whole(file), Source::Disk);
        if !others.is_empty() {
            session.notes.insert(0, Note::OthersActive(others));
        }
        let project = &session.workspace.project;
        let is_elsewhere = session.has_disk()
            && project.main_checkout.is_none()
            && !options.cwd.starts_with(project.root());
        // One who names a session expects it to be anywhere.
        if is_elsewhere && matches!(selector, Selector::Current(_)) {
            session.notes.push(Note::Moved(project.cwd.clone()));
        }
        Ok(session)
    }

    /// The session at the end of `transcript`. The disk is used if `source` asks for it and the
    /// folder is here.
    pub fn at(
        options: &Options,
        reader: Rc<Reader>,
        transcript: TranscriptAt,
        source: Source,
    ) -> Self {
        Self::logged(options, reader, transcript, source, None)
    }

    /// This session as it stood at the end of one of its windows, without any what-if.
    pub fn at_end_of(&self, window: &LoggedWindow) -> Self {
        let mut options = self.options.clone();
        options.steps.clear();
        let reader = Rc::clone(&self.workspace.reader);
        let later = Some(&self.workspace);
        Self::logged(&options, reader, window.transcript(), self.source, later)
    }

    /// This session as a rewind to just before a prompt leaves it.
    pub(crate) fn rewound_to(&self, prompt: &Prompt) -> Option<Self> {
        let transcript = TranscriptAt::new(Rc::clone(&self.transcript()?.file), prompt.position);
        let reader = Rc::clone(&self.workspace.reader);
        Some(Self::at(&self.options, reader, transcript, self.source))
    }

    /// `later` is the workspace of a later window of the same session.
    fn logged(
        options: &Options,
        reader: Rc<Reader>,
        transcript: TranscriptAt,
        mut source: Source,
        later: Option<&Workspace>,
    ) -> Self {
        // The project, as the transcript's client and model would load it.
        let mut notes = Vec::new();
        let metadata = &transcript.metadata;
        let cwd = metadata.cwd.as_ref().unwrap_or(&options.cwd);
        // A path from another kind of system is not absolute here, and must not be sought below
        // `.`.
        if source == Source::Disk && !(cwd.is_absolute() && reader.is_dir(cwd)) {
            notes.push(Note::DirMissing(cwd.clone()));
            source = Source::Transcript;
        }
        let logged = transcript.logged_base();
        let subagent = transcript.file.subagent.as_ref();
        let subagent =
            subagent.map(|agent| agent.kind.as_ref().unwrap_or(&TRANSCRIPT.default_agent));
        let observed = Observed {
            version: metadata.version,
            model: metadata.model.clone(),
            earlier_model: None,
            agent: metadata.agent.clone(),
            tools: logged.tools,
            subagent: subagent.cloned(),
        };
        let workspace = options.workspace(reader, cwd, &metadata.added, &observed);

        // The live window's events, and what they prove about the client.
        let mut replayed = transcript.replay(&workspace.spec);
        let sizes = evidence::sizes(&transcript, &replayed, &workspace.spec);
        let (survival, deviations) =
            evidence::survival(Inputs::new(&workspace, &transcript, &replayed, source));
        if !deviations.is_empty() {
            notes.push(Note::UnlikeTable(deviations));
        }
        let mut workspace = workspace.with_sizes(sizes).with_survival(survival);
        if let Some(later) = later {
            workspace = workspace.sharing_with(later);
        }

        // The events that no record gives: what the last compaction didn't log, and the what-ifs.
        let inputs = Inputs::new(&workspace, &transcript, &replayed, source);
        let missing = unlogged::missing_events(inputs);
        replayed.events.splice(0..0, missing);
        if !options.steps.is_empty() {
            let inputs = Inputs::new(&workspace, &transcript, &replayed, source);
            let revealed = listings::revealed(inputs);
            what_if::play(&workspace, revealed, &options.steps, &mut replayed.events);
        }

        let inputs = Inputs::new(&workspace, &transcript, &replayed, source);
        let base = Base::new(options, inputs, &transcript, logged.pieces);
        let logged = Some((transcript, source));
        Self::new(options, workspace, logged, replayed, base, notes)
    }

    /// The last stage of every session: the ledger, and the notes on how far to trust it.
    pub(super) fn new(
        options: &Options,
        workspace: Workspace,
        logged: Option<(TranscriptAt, Source)>,
        replayed: WindowEvents,
        base: Base,
        mut notes: Vec<Note>,
    ) -> Self {
        let Workspace { spec, project, .. } = &workspace;
        let (events, model) = (&replayed.events, &spec.model);
        let window = window::reconcile(&base.pieces, events, base.origin, model, options.counting);
        if window.family != model.family {
            notes.push(Note::TokenizerFitted(window.family));
        }
        let session = base.precedent;
        notes.extend(base.margin.map(|_| Note::StartUnknown { session }));
        if logged.is_some()
            && project.main_checkout.is_some()
            && !options.cwd.starts_with(project.root())
        {
            notes.push(Note::InWorktree(project.root().to_owned()));
        }
        notes.extend((spec.version > Spec::newest_client()).then_some(Note::NewerClient));
        notes.extend((!model.known).then_some(Note::UnknownModel));
        let (transcript, source) = logged.unzip();
        Self {
            options: options.clone(),
            workspace: workspace.with_family(window.family),
            transcript,
            source: source.unwrap_or(Source::Disk),
            replayed,
            window,
            notes,
            start_margin: base.margin,
            usual_summary: OnceCell::new(),
            material: OnceCell::new(),
            prices: OnceCell::new(),
        }
    }
}

/// A session as the client that runs it knows it. That is ahead of its transcript, which shows a
/// `/clear`, a new model or a rewind only at the next prompt.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Running {
    id: String,
    pub version: Option<ClientVersion>,
    model: Option<String>,
    /// The most tokens that the model accepts.
    window: Option<Tokens>,
    /// After a turn, the size of its last request, which the transcript gets a moment later.
    last_request: Option<Tokens>,
    /// After a rewind, the id of the last message that is left, or an empty text if none is.
    last_row: Option<String>,
}

impl Running {
    /// What `options` say outranks the client.
    pub(crate) fn open(&self, options: &Options) -> Result<Session, Error> {
        let mut options = options.clone();
        let overrides = &mut options.overrides;
        overrides.version = overrides.version.or(self.version);
        if overrides.model.is_none() {
            // The client's window goes with its model, and would be wrong for another.
            overrides.model = self.model.clone();
            overrides.model_window = self.window;
        }
        let reader = Rc::new(Reader::new(Disk));
        let path = options.with_store(&reader, |store| store.with_id(&self.id));
        // A rewind to before the first prompt leaves a session that has not started.
        let path = path.filter(|_| self.last_row.as_deref() != Some(""));
        let file = path.map(|path| Transcript::open(&path)).transpose()?;
        let Some(mut file) = file.filter(Transcript::has_messages) else {
            return Ok(Session::fresh(&options, reader));
        };
        if let Some(tokens) = self.last_request {
            hook::wait_for(&mut file, |file| hook::ends_with_request(file, tokens))?;
        }
        let end = match &self.last_row {
            Some(last) => hook::end_at(&mut file, last)?,
            None => None,
        };
        let end = end.unwrap_or(file.end());
        let transcript = TranscriptAt::new(Rc::new(file), end);
        Ok(Session::at(&options, reader, transcript, Source::Disk))
    }
}
