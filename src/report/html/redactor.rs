//! What a page may say. People share it, so all that comes from a session or the disk passes
//! through here.

use std::path::{Component, Path, PathBuf};

use crate::piece::Piece;
use crate::query::{Header, Note};
use crate::report::notes;
use crate::spec::{ConfigDir, Kind};
use crate::text::{format, paths, secrets};

/// The folders that hold people's homes. A session may come from another machine, whose home isn't
/// known.
const ABOVE_HOMES: [&str; 2] = ["home", "Users"];

pub(crate) struct Redactor<'s> {
    pub header: &'s Header<'s>,
    /// The session's plan file, which a setting can put anywhere.
    pub plan: Option<&'s Path>,
    pub with_text: bool,
}

impl Redactor<'_> {
    /// A session's title is made from its prompts, so it counts as text.
    pub(crate) fn session(&self) -> String {
        let spec = self.header.spec;
        let session = self
            .header
            .session
            .as_ref()
            .map_or("A new session".to_owned(), |session| {
                let title = session.name.as_ref().and_then(|title| self.text(title));
                format!(
                    "Session {}",
                    title.unwrap_or_else(|| format::short_id(&session.id))
                )
            });
        // The full id of a hosted model can hold an account's number.
        let model = spec.model.name.rsplit('/').next().unwrap_or_default();
        format::sanitize(&format!("{session}, {model}, Claude Code {}", spec.version))
    }

    /// The name of a piece's owner. The model words a task's name and a plan's file name, so
    /// neither is given. A label is made from a command or a task, so it counts as text.
    pub(crate) fn name(&self, piece: &Piece) -> String {
        let is_plan = |path: &Path| {
            self.plan == Some(path) || path.parent().is_some_and(|dir| self.holds_plans(dir))
        };
        let label = piece.label.as_ref().and_then(|label| self.text(label));
        format::sanitize(&match (piece.kind, &piece.path) {
            (Kind::Task, _) => "background work".to_owned(),
            (Kind::Plan, _) => "the plan".to_owned(),
            (_, Some(path)) if is_plan(path) => "the plan".to_owned(),
            (_, Some(path)) if piece.name.is_empty() => self.path(path),
            _ => label.unwrap_or_else(|| self.without_home(&piece.name)),
        })
    }

    pub(crate) fn text(&self, text: &str) -> Option<String> {
        (self.with_text && !text.is_empty()).then(|| self.without_home(&secrets::mask(text)))
    }

    pub(crate) fn note(&self, note: &Note) -> String {
        let text = match note {
            Note::DirMissing(_) => notes::dir_missing("The session's folder"),
            Note::InWorktree(_) => "It works in a worktree.".to_owned(),
            Note::Moved(_) => "It has moved to another folder.".to_owned(),
            _ => notes::render(self.header, note, |path| self.path(path)),
        };
        format::sanitize(&self.without_home(&text))
    }

    fn holds_plans(&self, dir: &Path) -> bool {
        ConfigDir::Plans.matches(dir)
            || self.header.machine.config_dir(ConfigDir::Plans).as_deref() == Some(dir)
    }

    /// A path from the working folder or the project's root. Of any other, only the file's name and
    /// a dot folder around it.
    fn path(&self, path: &Path) -> String {
        let project = self.header.project;
        let from = |base: &Path| {
            let inside = paths::with_slashes(path.strip_prefix(base).ok()?);
            let passes_home = home_around(path).is_some_and(|home| !base.starts_with(home));
            (!passes_home && self.without_home(&inside) == inside).then_some(inside)
        };
        from(&project.cwd)
            .or_else(|| from(project.root()))
            .unwrap_or_else(|| {
                let dir = path
                    .parent()
                    .and_then(Path::file_name)
                    .map(|dir| dir.to_string_lossy());
                let dir = dir
                    .filter(|dir| dir.starts_with('.'))
                    .map(|dir| format!("{dir}/"));
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                self.without_home(&format!("…/{}{name}", dir.unwrap_or_default()))
            })
    }

    /// The client also spells a home into the names of its own folders.
    fn without_home(&self, text: &str) -> String {
        let Header {
            machine, project, ..
        } = self.header;
        let homes = machine
            .home
            .clone()
            .into_iter()
            .chain(home_around(&project.cwd));
        let personal = homes.filter(|home| home.components().count() > 2);
        let spellings = personal.flat_map(|home| {
            [
                paths::native(&home),
                paths::with_slashes(&home),
                paths::dir_name(&home),
            ]
        });
        spellings.fold(text.to_owned(), |text, home| text.replace(&home, "~"))
    }
}

/// The home folder that a path lies in, judged by its spelling alone.
fn home_around(path: &Path) -> Option<PathBuf> {
    let holds_homes = |part: Component| ABOVE_HOMES.iter().any(|name| part.as_os_str() == *name);
    let depth = path.components().take(4).position(holds_homes)?;
    Some(path.components().take(depth + 2).collect())
}
