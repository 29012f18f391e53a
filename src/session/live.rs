//! Builds the session of a transcript, one stage after another.

use std::cell::OnceCell;
use std::rc::Rc;

use super::base::Base;
use super::{Note, Options, Session, note, what_if};
use crate::compact::{Inputs, Source, evidence, listings, unlogged};
use crate::files::Reader;
use crate::spec::transcript::TRANSCRIPT;
use crate::transcript::TranscriptAt;
use crate::window;
use crate::workspace::{Observed, Workspace};

/// `later` is the workspace of a later window of the same session.
pub(crate) fn build(
    options: &Options,
    reader: Rc<Reader>,
    transcript: TranscriptAt,
    mut source: Source,
    mut notes: Vec<Note>,
    later: Option<&Workspace>,
) -> Session {
    // The project, as the transcript's client and model would load it.
    let metadata = &transcript.metadata;
    let cwd = metadata.cwd.as_ref().unwrap_or(&options.cwd);
    if source == Source::Disk && !(cwd.is_absolute() && reader.is_dir(cwd)) {
        notes.push(Note::DirMissing(cwd.clone()));
        source = Source::Transcript;
    }
    let logged = transcript.logged_base();
    let subagent = transcript.file.subagent.as_ref();
    let observed = Observed {
        version: metadata.version,
        model: metadata.model.clone(),
        earlier_model: None,
        agent: metadata.agent.clone(),
        tools: logged.tools,
        subagent: subagent.map(|agent| {
            agent
                .kind
                .as_ref()
                .unwrap_or(&TRANSCRIPT.default_agent)
                .clone()
        }),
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
    let missing = unlogged::missing_events(Inputs::new(&workspace, &transcript, &replayed, source));
    replayed.events.splice(0..0, missing);
    if !options.steps.is_empty() {
        let revealed = listings::revealed(Inputs::new(&workspace, &transcript, &replayed, source));
        what_if::play(&workspace, revealed, &options.steps, &mut replayed.events);
    }

    // The ledger.
    let inputs = Inputs::new(&workspace, &transcript, &replayed, source);
    let base = Base::new(options, inputs, &transcript, logged.pieces);
    let window = window::reconcile(
        &base.pieces,
        &replayed.events,
        base.origin,
        &workspace.spec.model,
        options.counting,
    );
    if window.family != workspace.spec.model.family {
        notes.push(Note::TokenizerFitted(window.family));
    }
    let workspace = workspace.with_family(window.family);
    if base.margin.is_some() {
        notes.push(Note::StartUnknown {
            session: base.precedent,
        });
    }
    if workspace.project.main_checkout.is_some()
        && !options.cwd.starts_with(workspace.project.root())
    {
        notes.push(Note::InWorktree(workspace.project.root().to_owned()));
    }
    notes.extend(note::on_tables(&workspace.spec));
    Session {
        options: options.clone(),
        workspace,
        transcript: Some(transcript),
        start_margin: base.margin,
        usual_summary: OnceCell::new(),
        material: OnceCell::new(),
        prices: OnceCell::new(),
        source,
        replayed,
        window,
        notes,
    }
}
