//! Prints what the engine found: tables for a person, JSON for a program. Nothing is decided here.

pub mod compact;
pub mod context;
pub mod count;
pub mod handoff;
pub mod hook;
pub mod html;
pub mod json;
pub mod lint;
pub mod page;
pub mod plan;
pub mod sessions;
pub mod statusline;
pub mod timeline;
pub mod verify;
pub mod why;

use page::{Page, Tone};

use crate::piece::Piece;
use crate::scene::Scene;
use crate::words;

/// How much room a report has, and how much it should show.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub width: usize,
    /// Every row, rather than one screen.
    pub all: bool,
}

/// The line that says which session, model and client a report is about.
pub fn session_line(scene: &Scene) -> String {
    let rules = scene.rules();
    let mut parts = Vec::new();
    match &scene.session {
        Some(session) => {
            let about = &session.about;
            let name = about.name.as_ref().map_or_else(|| words::short_id(&about.id), |name| words::cut(name, 24));
            parts.push(format!("Session {name}"));
            parts.extend(about.last_active.map(|then| words::ago(then, scene.workspace.machine.now)));
        }
        None => parts.push("A new session".to_owned()),
    }
    let model = if rules.model.known { &rules.model.name } else { &rules.model.id };
    parts.extend([model.clone(), format!("Claude Code {}", rules.version)]);
    parts.join(", ")
}

/// The assumptions behind a report's figures.
pub fn notes(page: &mut Page, scene: &Scene) {
    for note in &scene.notes {
        page.say(Tone::Quiet, note);
    }
}

/// The name by which a person knows a piece's owner.
pub fn owner(scene: &Scene, piece: &Piece) -> String {
    piece.path.as_ref().filter(|_| piece.name.is_empty()).map_or_else(|| piece.name.clone(), |path| scene.short(path))
}
