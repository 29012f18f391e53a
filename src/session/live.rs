//! Builds the session of a transcript, one stage after another.

use std::rc::Rc;

use super::{Note, Options, Session, note, what_if};
use crate::compact::{Inputs, Source, evidence, listings, unlogged};
use crate::files::Reader;
use crate::piece::Piece;
use crate::spec::Kind;
use crate::transcript::TranscriptAt;
use crate::window;
use crate::window::{Origin, Window};
use crate::workspace::{Observed, startup};

pub(crate) fn build(
    options: &Options,
    reader: Rc<Reader>,
    transcript: TranscriptAt,
    mut source: Source,
    mut notes: Vec<Note>,
) -> Session {
    // The project, as the transcript's client and model would load it.
    let metadata = &transcript.metadata;
    let cwd = metadata.cwd.as_ref().unwrap_or(&options.cwd);
    if source == Source::Disk && !(cwd.is_absolute() && reader.is_dir(cwd)) {
        notes.push(Note::DirMissing(cwd.clone()));
        source = Source::Transcript;
    }
    let observed = Observed {
        version: metadata.version,
        model: metadata.model.clone(),
        earlier_model: None,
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
    let workspace = workspace.with_evidence(sizes, survival);

    // The events that no record gives: what the last compaction didn't log, and the what-ifs.
    let missing = unlogged::missing_events(Inputs::new(&workspace, &transcript, &replayed, source));
    replayed.events.splice(0..0, missing);
    if !options.steps.is_empty() {
        let revealed = listings::revealed(Inputs::new(&workspace, &transcript, &replayed, source));
        what_if::play(&workspace, revealed, &options.steps, &mut replayed.events);
    }

    // The ledger.
    let window = reconcile(
        Inputs::new(&workspace, &transcript, &replayed, source),
        &transcript,
    );
    if window.family != workspace.spec.model.family {
        notes.push(Note::TokenizerFitted(window.family));
    }
    let workspace = workspace.with_family(window.family);
    notes.extend(note::on_tables(&workspace.spec));
    Session {
        options: options.clone(),
        workspace,
        transcript: Some(transcript),
        source,
        replayed,
        window,
        notes,
    }
}

fn reconcile(inputs: Inputs, transcript: &TranscriptAt) -> Window {
    let spec = inputs.spec();
    let replayed = inputs.replayed;
    let mut base = base(inputs, transcript);
    if replayed.compaction.is_none() {
        let origin = if replayed.is_whole {
            Origin::Start
        } else {
            Origin::Later
        };
        return window::reconcile(&base, &replayed.events, origin, spec);
    }
    // Only the session's very first request shows how large the unlogged part is.
    let opening = transcript.opening(spec);
    if opening.is_whole && opening.compaction.is_none() && opening.has_request() {
        let first = window::reconcile(&base, &opening.events, Origin::Start, spec);
        for (piece, measured) in base.iter_mut().zip(&first.items) {
            Rc::make_mut(piece).overhead += measured.tokens - piece.estimate(first.family);
        }
    }
    window::reconcile(&base, &replayed.events, Origin::Later, spec)
}

/// What precedes the messages: as logged, or else from the disk and the tables.
fn base(inputs: Inputs, transcript: &TranscriptAt) -> Vec<Rc<Piece>> {
    let replayed = inputs.replayed;
    let mut pieces = transcript.logged_base();
    let is_logged = !pieces.is_empty();
    let has_begun = replayed.compaction.is_some() || replayed.has_request();
    let mut usual = if inputs.has_disk() && !is_logged {
        startup::pieces(inputs.workspace)
    } else {
        startup::base(inputs.spec()).into()
    };
    usual.retain(|Piece { kind, .. }| {
        // Once a session has begun, a listing that it lacks was never sent. These kinds are sent
        // and not always logged.
        let goes_unlogged = kind.is_start_file()
            || matches!(kind, Kind::SystemPrompt | Kind::Tools | Kind::OutputStyle);
        let is_same = |piece: &Piece| {
            piece.kind == *kind || (piece.kind.is_start_file() && kind.is_start_file())
        };
        (goes_unlogged || !has_begun)
            && !pieces.iter().any(is_same)
            && !replayed.pieces().any(|piece| is_same(piece))
    });
    pieces.extend(usual);
    if !is_logged && has_begun {
        "system prompt and unlogged start-up text".clone_into(&mut pieces[0].name);
    }
    pieces.into_iter().map(Rc::new).collect()
}
