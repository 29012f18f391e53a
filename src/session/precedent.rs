//! What the project's other sessions have measured, which outranks the tables: how large a start
//! is, and a summary.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use rayon::prelude::*;

use crate::compact::{Inputs, Source, listings, reloaded};
use crate::piece::{Cause, Piece};
use crate::spec::models::Model;
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ConfigDir, ESTIMATES, Kind, Spec};
use crate::tokens::Tokens;
use crate::transcript::{Transcript, TranscriptAt, TranscriptFile, WindowEvents, summaries};
use crate::workspace::{Workspace, hooks, plugins, startup, tools};

// Nothing is cached, so these bound what a look at other sessions adds to every run.
const MAX_SESSIONS: usize = 6;
/// A session's first request and its reply lie within this much of its file's start.
const HEAD_BYTES: u64 = 512 << 10;
const TAIL_BYTES: u64 = 2 << 20;

/// How an earlier session began.
pub(super) struct EarlierStart {
    pub id: String,
    /// Its first request, without the user's prompt.
    pub tokens: Tokens,
    /// The part of that which the client brought along, with all that no record or file explains.
    pub built_in: Tokens,
    /// What it had that no file here shows, and that a new session will have too.
    pub from_elsewhere: Vec<Piece>,
}

/// The start of the first of `files` that began as a session in `workspace` would.
pub(super) fn start(
    workspace: &Workspace,
    files: impl Iterator<Item = TranscriptFile>,
) -> Option<EarlierStart> {
    if workspace.is_subagent() || workspace.settings.all_turned_off_by().is_some() {
        return None;
    }
    files.take(MAX_SESSIONS).find_map(|file| {
        let transcript =
            TranscriptAt::whole(Transcript::open_part(&file.path, 0..HEAD_BYTES).ok()?);
        let mut opening = transcript.opening(&workspace.spec);
        let first = opening.events.iter().position(|it| it.usage().is_some())?;
        // What follows the first request is no part of the start.
        opening.events.truncate(first + 1);
        is_comparable(workspace, &transcript, &opening)
            .then(|| measure(workspace, &transcript, &opening))?
    })
}

/// The usual size of a summary by this model, and how many of `files` show it. The table's figure
/// counts as one of them, so that a single odd summary moves it only halfway.
pub(super) fn summary(spec: &Spec, files: &[TranscriptFile]) -> Option<(Tokens, usize)> {
    let files = files.par_iter().take(MAX_SESSIONS);
    let found = files.filter_map(|file| summaries::last(file, TAIL_BYTES, spec));
    // A fork repeats its parent's summary, with the same time.
    let by_time: BTreeMap<_, _> = found.collect();
    let mut sizes = vec![spec.model.summary];
    sizes.extend(by_time.values());
    sizes.sort_unstable();
    let median = sizes[sizes.len() / 2].midpoint(sizes[(sizes.len() - 1) / 2]);
    (!by_time.is_empty()).then_some((median, by_time.len()))
}

/// Whether a session was started by a person, in this folder, with a like model and client, and
/// before no change to the settings or files that its transcript would hide.
fn is_comparable(workspace: &Workspace, transcript: &TranscriptAt, opening: &WindowEvents) -> bool {
    let metadata = &transcript.metadata;
    let spec = &workspace.spec;
    let Some((version, id)) = metadata.version.zip(opening.first_model()) else {
        return false;
    };
    let then = Spec::for_model(version, Model::new(version, Some(id)));
    let limits = &spec.planning().limits;
    let is_alike = opening.is_whole
        && opening.compaction.is_none()
        && metadata.cwd.as_ref() == Some(&workspace.project.cwd)
        && !limits.is_unattended(metadata.entrypoint.as_deref())
        && metadata.agent.as_ref() == workspace.agent().map(|agent| &agent.name)
        && then.built_in().sizes(&then.model) == spec.built_in().sizes(&spec.model);
    is_alike && !has_hidden_change(workspace, transcript, opening)
}

/// Calibrating on a session from before such a change would take back what the change saves.
fn has_hidden_change(
    workspace: &Workspace,
    transcript: &TranscriptAt,
    opening: &WindowEvents,
) -> bool {
    let tools = transcript.logged_base().tools.unwrap_or_default();
    let is_bundled =
        |piece: &Rc<Piece>| piece.kind == Kind::SkillEntry && piece.cause == Cause::BuiltIn;
    // An older client may send the start files without a record.
    let logs_files = workspace.spec.version >= TRANSCRIPT.rendered_since
        || opening.pieces().any(|piece| piece.kind.is_start_file());
    let is_changed = |file: &Piece| is_newer(workspace, file.path.as_deref(), opening);
    tools.iter().any(|tool| !tools::has(workspace, tool))
        || (opening.pieces().any(is_bundled) && workspace.settings.bundled_skills_disabled())
        || (!logs_files && startup::start_files(workspace).iter().any(is_changed))
}

/// Whether a file was modified after a session began.
fn is_newer(workspace: &Workspace, path: Option<&Path>, opening: &WindowEvents) -> bool {
    let began_at = opening.events.first().and_then(|event| event.at);
    path.and_then(|path| workspace.reader.modified_at(path)) > began_at
}

fn measure(
    workspace: &Workspace,
    transcript: &TranscriptAt,
    opening: &WindowEvents,
) -> Option<EarlierStart> {
    let family = workspace.spec.model.family;
    let (.., usage) = opening.requests().next()?;
    let logged_base = transcript.logged_base().pieces;
    let sent = || opening.pieces().map(Rc::as_ref).chain(&logged_base);
    let size = |piece: &Piece| piece.estimate(family);

    let own = sent().filter(|piece| !is_built_in(piece) && piece.kind != Kind::Environment);
    let (start, prompt): (Vec<_>, Vec<_>) = own.partition(|piece| is_of_start(piece));
    let tokens = usage.request() - prompt.into_iter().map(size).sum::<Tokens>();
    // What the disk has now stands in for each kind of thing that the client didn't log.
    let mut unlogged = startup::pieces(workspace);
    let logs_all = workspace.spec.version >= TRANSCRIPT.rendered_since;
    unlogged.retain(|piece| {
        piece.cause != Cause::BuiltIn
            && piece.path.is_some()
            && (piece.kind == Kind::SystemPrompt
                || (!logs_all && sent().all(|logged| logged.kind != piece.kind)))
    });
    let built_in = tokens - start.into_iter().chain(&unlogged).map(size).sum::<Tokens>();

    // Beyond that, the request held conversation that the transcript doesn't show.
    let is_plausible = (1..=ESTIMATES.max_base).contains(&built_in);
    is_plausible.then(|| EarlierStart {
        id: transcript.metadata.id.clone(),
        tokens,
        built_in,
        from_elsewhere: from_elsewhere(Inputs::new(workspace, transcript, opening, Source::Disk)),
    })
}

/// Whether the client brings a piece along, whatever the project and its servers.
pub(super) fn is_built_in(piece: &Piece) -> bool {
    piece.cause == Cause::BuiltIn && piece.kind != Kind::McpTools
}

/// Whether a piece would be there whatever the user's first prompt.
pub(super) fn is_of_start(piece: &Piece) -> bool {
    match piece.kind {
        Kind::Hook => matches!(piece.cause, Cause::SessionStart { .. }),
        Kind::SystemPrompt | Kind::OutputStyle | Kind::Environment => true,
        Kind::Tools | Kind::ToolNames => true,
        Kind::McpTools | Kind::McpListing | Kind::SkillEntry | Kind::AgentEntry => true,
        kind => kind.is_start_file(),
    }
}

/// What the hooks that are still set up printed, and the skills and agents of the user's account.
fn from_elsewhere(inputs: Inputs) -> Vec<Piece> {
    let workspace = inputs.workspace;
    let set_up = hooks::at_session_start(workspace, "startup");
    let sent = inputs.replayed.pieces().map(Rc::as_ref);
    let printed = sent.filter(|piece| reloaded::is_printed_by(piece, &set_up));

    // An entry such as `acme:deploy` that has no file may be of a plugin that has been turned off
    // or removed.
    let dir = workspace.machine.config_dir(ConfigDir::Plugins);
    let installed = dir.map(|dir| dir.join(plugins::INSTALLED));
    let may_be_removed = is_newer(workspace, installed.as_deref(), inputs.replayed);
    let turned_off = plugins::turned_off(workspace);
    let mut entries = listings::entries_from_elsewhere(inputs);
    entries.retain(|entry| match entry.name.split_once(':') {
        Some((plugin, _)) => !may_be_removed && turned_off.iter().all(|it| it.0.name != plugin),
        None => true,
    });
    printed.cloned().chain(entries).collect()
}
