//! Builds the session that has not started.

use std::collections::HashSet;
use std::rc::Rc;

use super::base::Base;
use super::{Note, Options, Session, precedent, what_if};
use crate::files::Reader;
use crate::piece::Piece;
use crate::spec::Kind;
use crate::spec::transcript::server_name;
use crate::tokens::{Family, Tokens};
use crate::transcript::{Metadata, TranscriptAt, WindowEvents};
use crate::workspace::{Observed, ObservedSizes, Revealed, Workspace, servers, startup};

impl Session {
    /// A session that has not started.
    pub fn fresh(options: &Options, reader: Rc<Reader>) -> Self {
        let workspace = workspace(options, reader);
        let family = workspace.spec.model.family;
        let earlier = options.with_store(&workspace.reader, |store| {
            let files = store.newest_first(store.each_of_project());
            precedent::start(&workspace, files.map(|(file, _)| file))
        });
        let (servers, uncounted) = server_pieces(options, &workspace, earlier.is_some());
        let mut pieces = [startup::pieces(&workspace), servers].concat();
        let mut notes = Vec::new();
        if let Some(earlier) = earlier {
            let session = earlier.id;
            notes.push(Note::Calibrated { session });
            calibrate(&mut pieces, earlier.built_in, family);
            pieces.extend(earlier.from_elsewhere);
        }
        if !uncounted.is_empty() {
            notes.push(Note::UncountedServers(uncounted));
        }
        // No request has measured anything, so the estimate stands in for the first.
        let workspace = workspace.with_sizes(ObservedSizes {
            first_request: pieces.iter().map(|piece| piece.estimate(family)).sum(),
            ..ObservedSizes::default()
        });

        let mut replayed = WindowEvents {
            is_whole: true,
            ..WindowEvents::default()
        };
        if !options.steps.is_empty() {
            let revealed = Revealed::default();
            what_if::play(&workspace, revealed, &options.steps, &mut replayed.events);
        }
        let base = Base::from_start(pieces.into_iter().map(Rc::new).collect());
        Self::new(options, workspace, None, replayed, base, notes)
    }
}

/// Gives the client's own part the size that it had in an earlier session. More than the tables say
/// is most likely a longer system prompt, and less may be missing from any part.
fn calibrate(pieces: &mut [Piece], measured: Tokens, family: Family) {
    let mut built_in = Vec::from_iter(pieces);
    built_in.retain(|piece| precedent::is_built_in(piece));
    let usual: Tokens = built_in.iter().map(|piece| piece.estimate(family)).sum();
    if measured >= usual {
        built_in[0].overhead += measured - usual;
    } else {
        for piece in built_in {
            piece.overhead = piece.overhead * measured / usual;
        }
    }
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
    let names = servers::names(workspace);
    let mut configured: Vec<_> = names.iter().map(|name| server_name(name)).collect();
    if configured.is_empty() && !has_precedent {
        return Default::default();
    }
    let mut pieces = Vec::new();
    if let Some((last, _)) = options.with_store(&workspace.reader, |store| store.newest()) {
        let last = TranscriptAt::whole(last);
        let replayed = last.replay(&workspace.spec);
        pieces.extend(replayed.pieces().map(|piece| Piece::clone(piece)));
        pieces.extend(last.logged_base().pieces);
    }
    // A server's listing may have been sent more than once.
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
