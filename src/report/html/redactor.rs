//! What a page may say. People share it, so all that comes from a session or the disk passes
//! through here.

use std::path::{Component, Path, PathBuf};

use crate::piece::Piece;
use crate::query::{Header, Note};
use crate::report::{file_name, notes};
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
        let session = match &self.header.session {
            Some(session) => {
                let title = session.name.as_ref().and_then(|title| self.text(title));
                let name = title.unwrap_or_else(|| format::short_id(&session.id));
                format!("Session {name}")
            }
            None => "A new session".to_owned(),
        };
        // The full id of a hosted model can hold an account's number.
        let model = spec.model.name.rsplit('/').next().unwrap_or_default();
        format::sanitize(&format!("{session}, {model}, Claude Code {}", spec.version))
    }

    /// The name of a piece's owner. The model words a task's name and a plan's file name, so
    /// neither is given. A label is made from a command or a task, so it counts as text.
    pub(crate) fn name(&self, piece: &Piece) -> String {
        let label = piece.label.as_ref().and_then(|label| self.text(label));
        format::sanitize(&match (piece.kind, &piece.path) {
            (Kind::Task, _) => "background work".to_owned(),
            (Kind::Plan, _) => "the plan".to_owned(),
            (_, Some(path)) if self.is_plan(path) => "the plan".to_owned(),
            (_, Some(path)) if piece.name.is_empty() => self.path(path),
            _ => label.unwrap_or_else(|| self.without_home(&piece.name)),
        })
    }

    pub(crate) fn text(&self, text: &str) -> Option<String> {
        (self.with_text && !text.is_empty()).then(|| self.without_home(&secrets::mask(text)))
    }

    pub(crate) fn note(&self, note: &Note) -> String {
        let text = match note {
            // These three name a folder, which can name a person or a piece of work.
            Note::DirMissing(_) => notes::dir_missing("The session's folder"),
            Note::InWorktree(_) => "It works in a worktree.".to_owned(),
            Note::Moved(_) => "It has moved to another folder.".to_owned(),
            _ => notes::render(self.header, note, |path| self.path(path)),
        };
        format::sanitize(&self.without_home(&text))
    }

    fn is_plan(&self, path: &Path) -> bool {
        let own = self.header.machine.config_dir(ConfigDir::Plans);
        let holds_plans = |dir| ConfigDir::Plans.matches(dir) || own.as_deref() == Some(dir);
        self.plan == Some(path) || path.parent().is_some_and(holds_plans)
    }

    /// A path from the working folder or the project's root. Of any other, only the file's name and
    /// a dot folder around it.
    fn path(&self, path: &Path) -> String {
        let project = self.header.project;
        for base in [&project.cwd, project.root()] {
            let Ok(inside) = path.strip_prefix(base).map(paths::with_slashes) else {
                continue;
            };
            // From a project above the homes, the way to a file spells out a user's name.
            let passes_home = home_around(path).is_some_and(|home| !base.starts_with(home));
            if !passes_home && self.without_home(&inside) == inside {
                return inside;
            }
        }
        let name = file_name(path);
        self.without_home(&match path.parent().map(file_name) {
            // A folder such as .claude says what the file is, and nothing of its owner.
            Some(dir) if dir.starts_with('.') => format!("…/{dir}/{name}"),
            _ => format!("…/{name}"),
        })
    }

    fn without_home(&self, text: &str) -> String {
        let own = self.header.machine.home.clone();
        let homes = own.into_iter().chain(home_around(&self.header.project.cwd));
        let mut text = text.to_owned();
        // A home such as /root names nobody, and is part of too many other words.
        for home in homes.filter(|home| home.components().count() > 2) {
            // The client also spells a home into the names of its own folders.
            for spell in [paths::native, paths::with_slashes, paths::dir_name] {
                text = text.replace(&spell(&home), "~");
            }
        }
        text
    }
}

/// The home folder that a path lies in, judged by its spelling alone.
fn home_around(path: &Path) -> Option<PathBuf> {
    let holds_homes = |part: Component| ABOVE_HOMES.iter().any(|name| part.as_os_str() == *name);
    // Only near the root, as in /mnt/c/Users: deeper down it is some project's own folder.
    let depth = path.components().take(4).position(holds_homes)?;
    Some(path.components().take(depth + 2).collect())
}
