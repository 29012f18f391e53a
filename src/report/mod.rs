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
pub(crate) mod page;
pub(crate) mod plan;
pub(crate) mod recall;
pub(crate) mod sessions;
pub(crate) mod slash;
pub(crate) mod timeline;
pub(crate) mod trim;
pub(crate) mod verify;
pub(crate) mod warnings;
pub(crate) mod why;

use std::borrow::Cow;
use std::path::Path;

use self::page::{Page, Tone};
use crate::piece::Piece;
use crate::query::Header;
use crate::text::format;
use crate::transcript::Subagent;

/// How much room a report has, and how much it should show.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub width: usize,
    /// Every row, rather than one screen.
    pub all: bool,
}

/// The answer in a line, and below it the session that it is about.
fn print_headline(page: &mut Page, header: &Header, headline: &str) {
    page.say(Tone::Strong, headline);
    page.say(Tone::Quiet, &session_line(header));
}

/// The line that says which session, model and client a report is about.
pub(crate) fn session_line(header: &Header) -> String {
    let mut line = match (&header.session, &header.subagent) {
        (None, None) => "A new session".to_owned(),
        (None, Some(agent)) => format!("A new subagent {}", agent_name(agent)),
        (Some(_), Some(agent)) => format!("Subagent {}", format::cut(&agent_name(agent), 28)),
        (Some(session), None) => match &session.name {
            Some(name) => format!("Session {}", format::cut(name, 24)),
            None => format!("Session {}", format::short_id(&session.id)),
        },
    };
    if let Some(then) = header.session.as_ref().and_then(|it| it.last_active) {
        line += &format!(", {}", format::ago(then, header.machine.now));
    }
    let model = &header.spec.model;
    // An unknown id is shown whole, since the user may have mistyped it.
    let model = if model.known { &model.name } else { &model.id };
    format!("{line}, {model}, Claude Code {}", header.spec.version)
}

/// As much of its id as `--agent` needs, its type, and its task.
fn agent_name(agent: &Subagent) -> String {
    let what = agent.kind.iter().chain(&agent.description);
    let what = what.map(String::as_str).collect::<Vec<_>>().join(": ");
    let name = format!("{} {what}", format::short_id(&agent.id));
    name.trim().to_owned()
}

/// The name by which a person knows a piece's owner.
pub(crate) fn owner(header: &Header, piece: &Piece) -> String {
    match &piece.path {
        Some(path) if piece.name.is_empty() => header.short(path),
        _ => piece.owner().into_owned(),
    }
}

fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Such as "2 prompts" and "1 file", for each count that is not 0.
fn counts(counts: &[(usize, &str)]) -> Vec<String> {
    let some = counts.iter().filter(|(count, _)| *count > 0);
    some.map(|&(count, noun)| format::counted(count, noun))
        .collect()
}
