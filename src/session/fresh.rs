//! Builds the session that has not started.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Note, Options, Session, note, what_if};
use crate::compact::Source;
use crate::files::Reader;
use crate::piece::Piece;
use crate::spec::Kind;
use crate::transcript::{Metadata, TranscriptAt, WindowEvents, server_name};
use crate::window;
use crate::window::Origin;
use crate::workspace::{Observed, Revealed, Workspace, servers, startup};

pub(crate) fn build(options: &Options, reader: Rc<Reader>) -> Session {
    let workspace = workspace(options, reader);
    let (servers, uncounted) = server_pieces(options, &workspace);
    let base: Vec<_> = startup::pieces(&workspace)
        .into_iter()
        .chain(servers)
        .map(Rc::new)
        .collect();
    let mut replayed = WindowEvents {
        is_whole: true,
        ..WindowEvents::default()
    };
    what_if::play(
        &workspace,
        Revealed::default(),
        &options.steps,
        &mut replayed.events,
    );
    let window = window::reconcile(&base, &replayed.events, Origin::Start, &workspace.spec);

    let mut notes = Vec::new();
    if !uncounted.is_empty() {
        notes.push(Note::UncountedServers(uncounted));
    }
    notes.extend(note::on_tables(&workspace.spec));
    Session {
        options: options.clone(),
        workspace,
        transcript: None,
        source: Source::Disk,
        replayed,
        window,
        notes,
    }
}

/// Where neither a flag nor a setting names them, the client and model are those of the user's
/// newest transcript.
pub(crate) fn workspace(options: &Options, reader: Rc<Reader>) -> Workspace {
    let last = last_used(options, &reader).unwrap_or_default();
    let observed = Observed {
        version: last.version,
        model: None,
        earlier_model: last.model,
    };
    options.workspace(reader, &options.cwd, &[], &observed)
}

fn last_used(options: &Options, reader: &Reader) -> Option<Metadata> {
    if options.overrides.version.is_some() && options.overrides.model.is_some() {
        return None;
    }
    let (newest, _) = options.with_store(reader, |store| store.newest_first(store.all()).next())?;
    Metadata::read_tail(&newest.path)
}

/// Only a running server knows its tools, so they are taken from the project's last session. The
/// names are those of the servers that it didn't list.
fn server_pieces(options: &Options, workspace: &Workspace) -> (Vec<Piece>, Vec<String>) {
    let mut configured: Vec<_> = servers::names(workspace)
        .iter()
        .map(|name| server_name(name))
        .collect();
    if configured.is_empty() {
        return Default::default();
    }
    let mut pieces = Vec::new();
    if let Some((last, _)) = options.with_store(&workspace.reader, |store| store.newest()) {
        let last = TranscriptAt::whole(last);
        pieces.extend(
            last.replay(&workspace.spec)
                .pieces()
                .map(|piece| Piece::clone(piece)),
        );
        pieces.extend(last.logged_base());
    }
    let mut seen = HashSet::new();
    pieces.retain(|piece| {
        matches!(piece.kind, Kind::McpListing | Kind::McpTools)
            && configured.contains(&piece.name)
            && seen.insert(piece.text.clone())
    });
    configured.retain(|name| pieces.iter().all(|piece| piece.name != *name));
    (pieces, configured)
}
