//! Lists a working tree: what git tracks, and what `git add` would take.
//!
//! The walker of the `ignore` crate would miss tracked files that are ignored, and opens a `.gitignore` even if it is
//! a pipe or a link to a file outside.

use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Sender};

use rayon::prelude::*;

use super::git::{Mode, Tracked};
use super::ignores::{self, IgnoreFile};
use super::tree::{Children, Content, DEEPEST, Node};

struct Walk<'w> {
    checkout: &'w Path,
    tracked: &'w Tracked,
    personal: &'w [String],
    warnings: Sender<String>,
}

/// What a folder takes over from those above it.
#[derive(Clone, Default)]
struct Above<'a> {
    ignore_files: Vec<&'a IgnoreFile>,
    is_ignored: bool,
    depth: usize,
}

/// The checkout's top folder, and a warning for each part that can't be listed.
pub fn list(
    checkout: &Path,
    tracked: &Tracked,
    exclude_file: Option<&Path>,
    personal: &[String],
) -> io::Result<(Node, Vec<String>)> {
    let (warnings, given) = mpsc::channel();
    let excluded = exclude_file.and_then(|file| ignore_file(file, Path::new("")));
    let above = Above { ignore_files: excluded.iter().collect(), ..Above::default() };
    let mut top = Walk { checkout, tracked, personal, warnings }.folder(Path::new(""), above)?;
    for path in tracked.left_out().filter(|path| fs::symlink_metadata(checkout.join(path)).is_err()) {
        top.insert(path, Node::Unseen);
    }
    let mut warnings: Vec<_> = given.into_iter().collect();
    warnings.sort();
    Ok((top, warnings))
}

impl Walk<'_> {
    fn folder(&self, folder: &Path, above: Above) -> io::Result<Node> {
        if above.depth >= DEEPEST {
            return Err(io::Error::other(format!("it is over {DEEPEST} folders deep")));
        }
        let on_disk = self.checkout.join(folder);
        let entries = fs::read_dir(&on_disk)?.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?))));
        let entries = entries.collect::<io::Result<Vec<_>>>()?;
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if above.depth > 0 && holds(".git") && !self.tracked.has_folder(folder) {
            return Ok(Node::Unseen);
        }
        let own = holds(ignores::FILE_NAME).then(|| ignore_file(&on_disk.join(ignores::FILE_NAME), folder)).flatten();
        let mut here = Above { depth: above.depth + 1, ..above };
        here.ignore_files.extend(&own);

        let (folders, files): (Vec<_>, Vec<_>) =
            entries.into_iter().filter(|(name, _)| name != ".git").partition(|(_, kind)| kind.is_dir());
        let folders = folders.into_par_iter().filter_map(|(name, _)| {
            let node = self.subfolder(&folder.join(&name), &here)?;
            Some((name, node))
        });
        let files = files.into_iter().filter_map(|(name, kind)| {
            let node = self.file(folder, &name, kind, &here)?;
            Some((name, node))
        });
        Ok(Node::Folder(files.chain(folders.collect::<Vec<_>>()).collect::<Children>()))
    }

    fn subfolder(&self, path: &Path, above: &Above) -> Option<Node> {
        if self.tracked.mode(path) == Some(Mode::COMMIT) {
            return Some(Node::Unseen);
        }
        let is_ignored = above.ignores(path, true);
        if is_ignored && !self.tracked.has_folder(path) {
            return None;
        }
        Some(self.folder(path, Above { is_ignored, ..above.clone() }).unwrap_or_else(|fault| self.skip(path, &fault)))
    }

    fn file(&self, folder: &Path, name: &OsStr, kind: FileType, above: &Above) -> Option<Node> {
        let path = folder.join(name);
        let mode = self.tracked.mode(&path);
        if mode.is_none() && (self.personal.iter().any(|personal| name == &**personal) || above.ignores(&path, false)) {
            return None;
        }
        let target = match mode {
            _ if kind.is_symlink() => fs::read_link(self.checkout.join(&path)),
            _ if !kind.is_file() => return Some(Node::Special),
            // Where links are not allowed, as on Windows, git writes a link's target as a file.
            Some(Mode::SYMLINK) => match fs::read_to_string(self.checkout.join(&path)) {
                Ok(target) if !target.contains('\n') => Ok(target.into()),
                _ => return Some(Node::File(Content::OnDisk)),
            },
            _ => return Some(Node::File(Content::OnDisk)),
        };
        Some(target.map_or_else(|fault| self.skip(&path, &fault), Node::Link))
    }

    fn skip(&self, path: &Path, fault: &io::Error) -> Node {
        _ = self.warnings.send(format!("{}: skipped, as {fault}", path.display()));
        Node::Unseen
    }
}

impl Above<'_> {
    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        self.is_ignored || ignores::cover(self.ignore_files.iter().rev().copied(), path, is_folder)
    }
}

/// Like git, this reads only a regular file.
pub fn ignore_file(on_disk: &Path, folder: &Path) -> Option<IgnoreFile> {
    fs::symlink_metadata(on_disk).ok().filter(|found| found.is_file() && found.len() <= ignores::LARGEST_BYTES)?;
    Some(IgnoreFile::new(folder, &fs::read(on_disk).ok()?))
}
