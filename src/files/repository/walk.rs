//! Lists a working tree: what git tracks, and what `git add` would take.
//!
//! The walker of the `ignore` crate would miss tracked files that are ignored, and opens a
//! `.gitignore` even if it is a pipe or a link to a file outside.

use std::fs::FileType;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::sync::{Arc, mpsc};
use std::{fs, io};

use gix::index::entry::Mode;
use rayon::prelude::*;

use super::git::Tracked;
use super::tree::{FileContent, MAX_DEPTH, Node};
use crate::files::gitignore::{IgnoreFile, Ignores};
use crate::files::{ROOT, Warning, WarningKind, gitignore};
use crate::spec::NAMES;

struct Walk<'w> {
    checkout: &'w Path,
    tracked: &'w Tracked,
    personal: &'w [String],
    warnings: Sender<Warning>,
}

/// The checkout's top folder, and a warning for each part that can't be listed.
pub(crate) fn list(
    checkout: &Path,
    tracked: &Tracked,
    exclude_file: Option<&Path>,
    personal: &[String],
) -> io::Result<(Node, Vec<Warning>)> {
    let (warnings, given) = mpsc::channel();
    let excluded = exclude_file.and_then(|file| ignore_file(file, Path::new("")));
    let ignores = Ignores::default().with(excluded);
    let walk = Walk {
        checkout,
        tracked,
        personal,
        warnings,
    };
    let mut top = walk.dir(Path::new(""), ignores, false)?;
    for path in tracked.left_out() {
        if fs::symlink_metadata(checkout.join(path)).is_err() {
            top.insert(path, Node::Unseen);
        }
    }
    // Folders are listed side by side, so the warnings come in any order.
    let mut warnings: Vec<_> = given.try_iter().collect();
    warnings.sort();
    Ok((top, warnings))
}

impl Walk<'_> {
    /// Of a folder that `is_ignored`, only what git tracks is listed.
    fn dir(&self, dir: &Path, mut ignores: Ignores, is_ignored: bool) -> io::Result<Node> {
        let depth = dir.iter().count();
        if depth >= MAX_DEPTH {
            let cause = format!("it is over {MAX_DEPTH} folders deep");
            return Err(io::Error::other(cause));
        }
        let on_disk = self.checkout.join(dir);
        let entries = fs::read_dir(&on_disk)?
            .map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?))));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        // `git add` takes no file of another repository that lies within this one.
        if depth > 0 && holds(".git") && !self.tracked.has_dir(dir) {
            return Ok(Node::Unseen);
        }
        if holds(gitignore::FILE_NAME) {
            ignores = ignores.with(ignore_file(&on_disk.join(gitignore::FILE_NAME), dir));
        }
        entries.retain(|(name, _)| name != ".git");

        // A file is too little work to hand to another core.
        let (dirs, files): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| it.1.is_dir());
        let dirs = dirs.into_par_iter().filter_map(|(name, _)| {
            let node = self.subdir(&dir.join(&name), &ignores, is_ignored)?;
            Some((name, node))
        });
        let files = files.into_iter().filter_map(|(name, kind)| {
            let path = dir.join(&name);
            let mode = self.tracked.mode(&path);
            let is_personal = || self.personal.iter().any(|personal| name == **personal);
            // A tracked file is shared, whatever its name and whatever ignores it.
            if mode.is_none() && (is_ignored || is_personal() || ignores.is_ignored(&path, false)) {
                return None;
            }
            Some((name, self.file(&path, kind, mode)))
        });
        Ok(Node::Dir(files.chain(dirs.collect::<Vec<_>>()).collect()))
    }

    fn subdir(&self, path: &Path, ignores: &Ignores, is_in_ignored: bool) -> Option<Node> {
        // A submodule may or may not be checked out, and the findings must not depend on that.
        if self.tracked.mode(path) == Some(Mode::COMMIT) {
            return Some(Node::Unseen);
        }
        let is_ignored = is_in_ignored || ignores.is_ignored(path, true);
        if is_ignored && !self.tracked.has_dir(path) {
            return None;
        }
        let listed = self.dir(path, ignores.clone(), is_ignored);
        Some(listed.unwrap_or_else(|err| self.skip(path, &err)))
    }

    fn file(&self, path: &Path, kind: FileType, mode: Option<Mode>) -> Node {
        if kind.is_symlink() {
            let target = fs::read_link(self.checkout.join(path));
            return target.map_or_else(|err| self.skip(path, &err), Node::Link);
        }
        if !kind.is_file() {
            return Node::Special;
        }
        // Where links are not allowed, as on Windows, git writes a link's target as a file.
        if mode == Some(Mode::SYMLINK)
            && let Ok(target) = fs::read_to_string(self.checkout.join(path))
            && !target.contains('\n')
        {
            // The findings are the repository's, so this checkout's own fault is a warning.
            let is_in_config = path.iter().any(|step| step == NAMES.config_dir.as_str());
            if is_in_config || NAMES.is_instructions(path) {
                self.warn(path, WarningKind::LinkAsText);
            }
            return Node::Link(target.into());
        }
        Node::File(FileContent::OnDisk)
    }

    fn skip(&self, path: &Path, err: &io::Error) -> Node {
        self.warn(path, WarningKind::Unreadable(err.to_string()));
        Node::Unseen
    }

    fn warn(&self, path: &Path, kind: WarningKind) {
        let warning = Warning::new(&Path::new(ROOT).join(path), kind);
        _ = self.warnings.send(warning);
    }
}

/// Like git, this reads only a regular file.
fn ignore_file(on_disk: &Path, dir: &Path) -> Option<Arc<IgnoreFile>> {
    let found = fs::symlink_metadata(on_disk).ok()?;
    let is_read = found.is_file() && found.len() <= gitignore::MAX_BYTES;
    is_read.then(|| Some(IgnoreFile::new(dir, &fs::read(on_disk).ok()?)))?
}
