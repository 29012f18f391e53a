//! Builds the session that has not started.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

use super::precedent::{self, EarlierStart};
use super::{Note, Options, Session, note, what_if};
use crate::compact::Source;
use crate::files::Reader;
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::spec::transcript::server_name;
use crate::tokens::{Family, Tokens};
use crate::transcript::{Metadata, TranscriptAt, WindowEvents};
use crate::window;
use crate::window::Origin;
use crate::workspace::{Observed, ObservedSizes, Revealed, Workspace, servers, startup};

pub(crate) fn build(options: &Options, reader: Rc<Reader>) -> Session {
    let workspace = workspace(options, reader);
    let earlier = options.with_store(&workspace.reader, |store| {
        precedent::start(
            &workspace,
            store
                .newest_first(store.each_of_project())
                .map(|(file, _)| file),
        )
    });
    let (servers, uncounted) = server_pieces(options, &workspace, earlier.is_some());
    let mut base = [startup::pieces(&workspace), servers].concat();
    let mut notes = Vec::new();
    if let Some(earlier) = earlier {
        notes.push(Note::Calibrated {
            session: earlier.id.clone(),
        });
        calibrate(&mut base, earlier, workspace.spec.model.family);
    }

    let base: Vec<_> = base.into_iter().map(Rc::new).collect();
    let first_request = base
        .iter()
        .map(|piece| piece.estimate(workspace.spec.model.family))
        .sum();
    let workspace = workspace.with_sizes(ObservedSizes {
        first_request,
        ..ObservedSizes::default()
    });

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
    let window = window::reconcile(
        &base,
        &replayed.events,
        Origin::Start,
        &workspace.spec.model,
        options.counting,
    );

    if !uncounted.is_empty() {
        notes.push(Note::UncountedServers(uncounted));
    }
    notes.extend(note::on_tables(&workspace.spec));
    Session {
        options: options.clone(),
        workspace,
        transcript: None,
        source: Source::Disk,
        start_margin: None,
        usual_summary: OnceCell::new(),
        material: OnceCell::new(),
        prices: OnceCell::new(),
        replayed,
        window,
        notes,
    }
}

/// Gives the client's own part the size that it had in an earlier session. More than the tables say
/// is most likely a longer system prompt, and less may be missing from any part.
fn calibrate(pieces: &mut Vec<Piece>, earlier: EarlierStart, family: Family) {
    let is_built_in =
        |piece: &&mut Piece| piece.cause == Cause::BuiltIn && piece.kind != Kind::McpTools;
    let mut built_in: Vec<_> = pieces.iter_mut().filter(is_built_in).collect();
    let usual: Tokens = built_in.iter().map(|piece| piece.estimate(family)).sum();
    if earlier.built_in >= usual {
        built_in[0].overhead += earlier.built_in - usual;
    } else {
        built_in
            .iter_mut()
            .for_each(|piece| piece.overhead = piece.overhead * earlier.built_in / usual);
    }
    pieces.extend(earlier.from_elsewhere);
}

/// Where neither a flag nor a setting names them, the client and model are those of the user's
/// newest transcript.
pub(crate) fn workspace(options: &Options, reader: Rc<Reader>) -> Workspace {
    let last = last_used(options, &reader).unwrap_or_default();
    let observed = Observed {
        version: last.version,
        earlier_model: last.model,
        subagent: options.agent.clone(),
        ..Observed::default()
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
/// names are those of the servers that it didn't list. `has_precedent` says that sessions here can
/// be learnt from, and then those of the user's account and plugins count too.
fn server_pieces(
    options: &Options,
    workspace: &Workspace,
    has_precedent: bool,
) -> (Vec<Piece>, Vec<String>) {
    let mut configured: Vec<_> = servers::names(workspace)
        .iter()
        .map(|name| server_name(name))
        .collect();
    if configured.is_empty() && !has_precedent {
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
        pieces.extend(last.logged_base().pieces);
    }
    let mut seen = HashSet::new();
    pieces.retain(|piece| {
        matches!(piece.kind, Kind::McpListing | Kind::McpTools)
            && (configured.contains(&piece.name)
                || servers::is_from_elsewhere(workspace, &piece.name))
            && seen.insert(piece.text.clone())
    });
    configured.retain(|name| pieces.iter().all(|piece| piece.name != *name));
    (pieces, configured)
}
