//! Lists a working tree: what git tracks, and what `git add` would take.
//!
//! The walker of the `ignore` crate would miss tracked files that are ignored, and opens a
//! `.gitignore` even if it is a pipe or a link to a file outside.

use std::ffi::OsStr;
use std::fs::FileType;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::sync::{Arc, mpsc};
use std::{fs, io};

use gix::index::entry::Mode;
use rayon::prelude::*;

use super::git::Tracked;
use super::tree::{Children, FileContent, MAX_DEPTH, Node};
use crate::files::gitignore::{IgnoreFile, Ignores};
use crate::files::{ROOT, Warning, WarningKind, gitignore};
use crate::spec::NAMES;

struct Walk<'w> {
    checkout: &'w Path,
    tracked: &'w Tracked,
    personal: &'w [String],
    warnings: Sender<Warning>,
}

/// What a folder takes over from those above it.
#[derive(Clone, Default)]
struct Above {
    ignores: Ignores,
    is_ignored: bool,
    depth: usize,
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
    let above = Above {
        ignores: Ignores::default().with(excluded),
        ..Above::default()
    };
    let mut top = Walk {
        checkout,
        tracked,
        personal,
        warnings,
    }
    .dir(Path::new(""), above)?;
    for path in tracked
        .left_out()
        .filter(|path| fs::symlink_metadata(checkout.join(path)).is_err())
    {
        top.insert(path, Node::Unseen);
    }
    let mut warnings: Vec<_> = given.into_iter().collect();
    warnings.sort();
    Ok((top, warnings))
}

impl Walk<'_> {
    fn dir(&self, dir: &Path, above: Above) -> io::Result<Node> {
        if above.depth >= MAX_DEPTH {
            return Err(io::Error::other(format!(
                "it is over {MAX_DEPTH} folders deep"
            )));
        }
        let on_disk = self.checkout.join(dir);
        let entries = fs::read_dir(&on_disk)?
            .map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?))));
        let entries = entries.collect::<io::Result<Vec<_>>>()?;
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if above.depth > 0 && holds(".git") && !self.tracked.has_dir(dir) {
            return Ok(Node::Unseen);
        }
        let mut here = Above {
            depth: above.depth + 1,
            ..above
        };
        if holds(gitignore::FILE_NAME) {
            here.ignores = here
                .ignores
                .with(ignore_file(&on_disk.join(gitignore::FILE_NAME), dir));
        }
        let (dirs, files): (Vec<_>, Vec<_>) = entries
            .into_iter()
            .filter(|(name, _)| name != ".git")
            .partition(|(_, kind)| kind.is_dir());
        let dirs = dirs.into_par_iter().filter_map(|(name, _)| {
            let node = self.subdir(&dir.join(&name), &here)?;
            Some((name, node))
        });
        let files = files.into_iter().filter_map(|(name, kind)| {
            let node = self.file(dir, &name, kind, &here)?;
            Some((name, node))
        });
        Ok(Node::Dir(
            files.chain(dirs.collect::<Vec<_>>()).collect::<Children>(),
        ))
    }

    fn subdir(&self, path: &Path, above: &Above) -> Option<Node> {
        if self.tracked.mode(path) == Some(Mode::COMMIT) {
            return Some(Node::Unseen);
        }
        let is_ignored = above.ignores(path, true);
        if is_ignored && !self.tracked.has_dir(path) {
            return None;
        }
        Some(
            self.dir(
                path,
                Above {
                    is_ignored,
                    ..above.clone()
                },
            )
            .unwrap_or_else(|err| self.skip(path, &err)),
        )
    }

    fn file(&self, dir: &Path, name: &OsStr, kind: FileType, above: &Above) -> Option<Node> {
        let path = dir.join(name);
        let mode = self.tracked.mode(&path);
        if mode.is_none()
            && (self.personal.iter().any(|personal| name == &**personal)
                || above.ignores(&path, false))
        {
            return None;
        }
        let target = match mode {
            _ if kind.is_symlink() => fs::read_link(self.checkout.join(&path)),
            _ if !kind.is_file() => return Some(Node::Special),
            // Where links are not allowed, as on Windows, git writes a link's target as a file.
            Some(Mode::SYMLINK) => match fs::read_to_string(self.checkout.join(&path)) {
                Ok(target) if !target.contains('\n') => {
                    // The findings are the repository's, so this checkout's own fault is a warning.
                    let is_in_config = path.iter().any(|step| step == NAMES.config_dir.as_str());
                    if is_in_config || NAMES.is_instructions(&path) {
                        let path = Path::new(ROOT).join(&path);
                        _ = self
                            .warnings
                            .send(Warning::new(&path, WarningKind::LinkAsText));
                    }
                    Ok(target.into())
                }
                _ => return Some(Node::File(FileContent::OnDisk)),
            },
            _ => return Some(Node::File(FileContent::OnDisk)),
        };
        Some(target.map_or_else(|err| self.skip(&path, &err), Node::Link))
    }

    fn skip(&self, path: &Path, err: &io::Error) -> Node {
        _ = self.warnings.send(Warning::new(
            &Path::new(ROOT).join(path),
            WarningKind::Unreadable(err.to_string()),
        ));
        Node::Unseen
    }
}

impl Above {
    fn ignores(&self, path: &Path, is_dir: bool) -> bool {
        self.is_ignored || self.ignores.is_ignored(path, is_dir)
    }
}

/// Like git, this reads only a regular file.
fn ignore_file(on_disk: &Path, dir: &Path) -> Option<Arc<IgnoreFile>> {
    fs::symlink_metadata(on_disk)
        .ok()
        .filter(|found| found.is_file() && found.len() <= gitignore::MAX_BYTES)?;
    Some(IgnoreFile::new(dir, &fs::read(on_disk).ok()?))
}
