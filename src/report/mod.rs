//! Words an answer: tables for a person, JSON for a program. Nothing is decided here, and no
//! session is at hand.

pub(crate) mod audit;
pub(crate) mod bar;
pub(crate) mod bill;
pub(crate) mod compact;
pub(crate) mod context;
pub(crate) mod count;
pub(crate) mod handoff;
pub(crate) mod hook;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod lint;
mod misses;
mod notes;
pub(crate) mod overview;
pub(crate) mod page;
pub(crate) mod plan;
pub(crate) mod recall;
pub(crate) mod sessions;
pub(crate) mod slash;
pub(crate) mod statusline;
mod subagents;
pub(crate) mod timeline;
pub(crate) mod trim;
pub(crate) mod verify;
pub(crate) mod warnings;
pub(crate) mod why;

use crate::piece::Piece;
use crate::query::Header;
use crate::text::format;

/// How much room a report has, and how much it should show.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub width: usize,
    /// Every row, rather than one screen.
    pub all: bool,
}

/// The line that says which session, model and client a report is about.
pub(crate) fn session_line(header: &Header) -> String {
    let spec = header.spec;
    let mut parts = Vec::new();
    match &header.session {
        Some(session) => {
            let name = session.name.as_ref().map_or_else(
                || format::short_id(&session.id),
                |name| format::cut(name, 24),
            );
            parts.push(match &header.subagent {
                Some(agent) => format!("Subagent {}", format::cut(&subagents::name(agent), 28)),
                None => format!("Session {name}"),
            });
            parts.extend(
                session
                    .last_active
                    .map(|then| format::ago(then, header.machine.now)),
            );
        }
        None => parts.push(match &header.subagent {
            Some(agent) => format!("A new subagent {}", subagents::name(agent)),
            None => "A new session".to_owned(),
        }),
    }
    let model = if spec.model.known {
        &spec.model.name
    } else {
        &spec.model.id
    };
    parts.extend([model.clone(), format!("Claude Code {}", spec.version)]);
    parts.join(", ")
}

/// The name by which a person knows a piece's owner.
pub(crate) fn owner(header: &Header, piece: &Piece) -> String {
    match &piece.path {
        Some(path) if piece.name.is_empty() => header.short(path),
        _ => piece.owner().into_owned(),
    }
}
