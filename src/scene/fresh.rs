//! The window of a session that has not started.

use std::rc::Rc;

use super::{Error, Scene, Setup, Sources, what_if};
use crate::config::Config;
use crate::piece::Piece;
use crate::rules::{Kind, Rules};
use crate::session::{Stretch, Transcript, server_name};
use crate::window::{self, Origin};
use crate::workspace::{Known, Reader, Revealed, Settings, Workspace};

impl Scene {
    /// Where neither a flag nor a setting names them, the client and model are those of the user's newest transcript.
    pub fn fresh(setup: &Setup, reader: Rc<Reader>) -> Result<Self, Error> {
        let project = setup.project(&reader, &setup.cwd);
        let settings = Settings::load(&reader, &setup.machine, &project);
        let config = Config::load(&reader, project.root())?;
        let asked = setup.model.as_ref().map(|asked| settings.pinned(asked).unwrap_or_else(|| asked.clone()));
        let model = asked.or_else(|| settings.model());
        let newest = || setup.with_archive(&reader, |archive| Transcript::glance(&archive.all().first()?.path));
        let last = if setup.version.is_some() && model.is_some() { None } else { newest() }.unwrap_or_default();
        let version = setup.version.or(last.version).unwrap_or_else(Rules::newest_client);
        let rules = Rules::new(version, model.or(last.model).as_deref());
        let known = Known { window: setup.window, ..Known::default() };
        let workspace = Workspace::new(reader, setup.machine.clone(), project, settings, rules, known);

        let (servers, notes) = servers(setup, &workspace);
        let base: Vec<_> = workspace.startup().into_iter().chain(servers).map(Rc::new).collect();
        let mut stretch = Stretch { is_whole: true, ..Stretch::default() };
        what_if::play(&workspace, Revealed::default(), &setup.steps, &mut stretch.events);
        let window = window::reconcile(&base, &stretch.events, Origin::Start, &workspace.rules);
        let mut scene = Self { workspace, config, session: None, sources: Sources::Disk, stretch, window, notes };
        scene.note_assumptions();
        Ok(scene)
    }
}

/// Only a running server knows its tools, so they are taken from the project's last session.
fn servers(setup: &Setup, workspace: &Workspace) -> (Vec<Piece>, Vec<String>) {
    let configured: Vec<_> = workspace.mcp_servers().iter().map(|name| server_name(name)).collect();
    if configured.is_empty() {
        return Default::default();
    }
    let last = setup.with_archive(&workspace.reader, |archive| archive.newest());
    let logged = last.iter().flat_map(|(last, _)| {
        let listed: Vec<_> =
            last.stretch(last.end(), &workspace.rules).pieces().map(|piece| Piece::clone(piece)).collect();
        listed.into_iter().chain(last.logged_base(last.end()))
    });
    let mut seen = std::collections::HashSet::new();
    let is_wanted =
        |piece: &Piece| matches!(piece.kind, Kind::McpListing | Kind::McpTools) && configured.contains(&piece.name);
    let pieces: Vec<_> = logged.filter(|piece| is_wanted(piece) && seen.insert(piece.text.clone())).collect();
    let unknown: Vec<_> =
        configured.iter().filter(|name| pieces.iter().all(|piece| piece.name != **name)).cloned().collect();
    let note = format!(
        "The tools of these MCP servers aren't counted, as no session here has listed them: {}.",
        unknown.join(", ")
    );
    (pieces, Vec::from_iter((!unknown.is_empty()).then_some(note)))
}
