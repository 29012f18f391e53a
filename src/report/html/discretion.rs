//! What a page may say. People share it, so all that comes from a session or the disk passes through here.

use std::path::{Component, Path, PathBuf};

use crate::paths;
use crate::piece::Piece;
use crate::rules::Kind;
use crate::scene::Scene;
use crate::secrets;
use crate::words;

/// The folders that hold people's homes. A session may come from another machine, whose home isn't known.
const ABOVE_HOMES: [&str; 2] = ["home", "Users"];

pub struct Discretion<'s> {
    pub scene: &'s Scene,
    /// The session's plan file, which a setting can put anywhere.
    pub plan: Option<&'s Path>,
    pub with_text: bool,
}

impl Discretion<'_> {
    /// A session's title is made from its prompts, so it counts as text.
    pub fn session(&self) -> String {
        let rules = self.scene.rules();
        let session = self.scene.session.as_ref().map_or("A new session".to_owned(), |session| {
            let title = session.about.name.as_ref().and_then(|title| self.text(title));
            format!("Session {}", title.unwrap_or_else(|| words::short_id(&session.about.id)))
        });
        // The full id of a hosted model can hold an account's number.
        let model = rules.model.name.rsplit('/').next().unwrap_or_default();
        words::plain(&format!("{session}, {model}, Claude Code {}", rules.version))
    }

    /// The name of a piece's owner. The model words a task's name and a plan's file name, so neither is given.
    pub fn name(&self, piece: &Piece) -> String {
        let is_plan =
            |path: &Path| self.plan == Some(path) || path.parent().is_some_and(|folder| self.holds_plans(folder));
        words::plain(&match (piece.kind, &piece.path) {
            (Kind::Task, _) => "background work".to_owned(),
            (Kind::Plan, _) => "the plan".to_owned(),
            (_, Some(path)) if is_plan(path) => "the plan".to_owned(),
            (_, Some(path)) if piece.name.is_empty() => self.path(path),
            _ => self.without_home(&piece.name),
        })
    }

    pub fn text(&self, text: &str) -> Option<String> {
        (self.with_text && !text.is_empty()).then(|| self.without_home(&secrets::mask(text)))
    }

    pub fn note(&self, note: &str) -> String {
        let folder = paths::spelt(&self.scene.workspace.project.cwd);
        let note = note.strip_prefix(&folder).map_or(note.to_owned(), |rest| format!("The session's folder{rest}"));
        words::plain(&self.without_home(&note))
    }

    fn holds_plans(&self, folder: &Path) -> bool {
        let own = self.scene.workspace.machine.config().map(|config| config.join("plans"));
        folder.ends_with(".claude/plans") || own.as_deref() == Some(folder)
    }

    /// A path from the working folder or the project's root. Of any other, only the file's name and a dot folder
    /// around it.
    fn path(&self, path: &Path) -> String {
        let project = &self.scene.workspace.project;
        let from = |base: &Path| {
            let inside = with_slashes(path.strip_prefix(base).ok()?);
            let passes_home = home_around(path).is_some_and(|home| !base.starts_with(home));
            (!passes_home && self.without_home(&inside) == inside).then_some(inside)
        };
        from(&project.cwd).or_else(|| from(project.root())).unwrap_or_else(|| {
            let folder = path.parent().and_then(Path::file_name).map(|folder| folder.to_string_lossy());
            let folder = folder.filter(|folder| folder.starts_with('.')).map(|folder| format!("{folder}/"));
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            self.without_home(&format!("…/{}{name}", folder.unwrap_or_default()))
        })
    }

    /// The client also spells a home into the names of its own folders.
    fn without_home(&self, text: &str) -> String {
        let workspace = &self.scene.workspace;
        let homes = workspace.machine.home.clone().into_iter().chain(home_around(&workspace.project.cwd));
        let personal = homes.filter(|home| home.components().count() > 2);
        let spellings = personal.flat_map(|home| [paths::spelt(&home), with_slashes(&home), paths::folder_name(&home)]);
        spellings.fold(text.to_owned(), |text, home| text.replace(&home, "~"))
    }
}

/// The home folder that a path lies in, judged by its spelling alone.
fn home_around(path: &Path) -> Option<PathBuf> {
    let holds_homes = |part: Component| ABOVE_HOMES.iter().any(|name| part.as_os_str() == *name);
    let depth = path.components().take(4).position(holds_homes)?;
    Some(path.components().take(depth + 2).collect())
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
