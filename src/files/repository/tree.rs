//! The names in a repository: listing those of a working tree, and following its links.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::FileType;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, mpsc};
use std::{fs, io};

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode};
use rayon::prelude::*;

use crate::files::gitignore::{IgnoreFile, Ignores};
use crate::files::{ROOT, Warning, WarningKind, gitignore};
use crate::spec::NAMES;

/// No folder deeper than this is listed.
pub(crate) const MAX_DEPTH: usize = 100;
/// As on Linux, a longer chain of links counts as a loop.
const MAX_LINKS: usize = 40;
/// Links to folders multiply paths, so only this many are spelt out.
const MAX_LINKED_PATHS: usize = 200_000;

pub(crate) type Children = BTreeMap<OsString, Node>;

#[derive(Clone, Debug, Default)]
pub(crate) enum Node {
    File(FileContent),
    Dir(Children),
    Link(PathBuf),
    /// A pipe, a socket or a device.
    Special,
    /// A submodule, or anything else whose content differs between checkouts.
    #[default]
    Unseen,
}

/// Where a file's bytes are.
#[derive(Clone, Debug)]
pub(crate) enum FileContent {
    OnDisk,
    Blob(ObjectId),
    Text(Box<str>),
}

/// Why a path leads to nothing.
#[derive(Debug)]
pub(crate) enum Miss {
    /// Nothing is at this real path.
    Absent(PathBuf),
    /// It leaves the repository, or enters an unseen part.
    OutOfSight,
}

impl Node {
    /// The real path and what is there, with every link followed.
    pub(crate) fn follow(&self, path: &Path) -> Result<(PathBuf, &Self), Miss> {
        let below = path.strip_prefix(ROOT).map_err(|_| Miss::OutOfSight)?;
        let mut waiting: Vec<_> = below.components().rev().collect();
        let mut canonical = PathBuf::from(ROOT);
        let mut here = self;
        let mut above = Vec::new();
        let mut links = 0;
        while let Some(step) = waiting.pop() {
            match step {
                Component::CurDir => {}
                Component::ParentDir => {
                    // `..` goes to the real parent, as on a disk, and not back over the link.
                    here = above.pop().ok_or(Miss::OutOfSight)?;
                    canonical.pop();
                }
                Component::Normal(name) => {
                    let child = match here {
                        Self::Dir(children) => children.get(name),
                        _ => None,
                    };
                    match child {
                        Some(Self::Link(target)) if links < MAX_LINKS => {
                            links += 1;
                            waiting.extend(target.components().rev());
                        }
                        Some(Self::Unseen) => return Err(Miss::OutOfSight),
                        Some(Self::Link(_)) | None => {
                            canonical.extend([step].iter().chain(waiting.iter().rev()));
                            return Err(Miss::Absent(canonical));
                        }
                        Some(child) => {
                            above.push(std::mem::replace(&mut here, child));
                            canonical.push(name);
                        }
                    }
                }
                // An absolute link holds for one checkout only, even if it leads back in.
                Component::RootDir | Component::Prefix(_) => return Err(Miss::OutOfSight),
            }
        }
        Ok((canonical, here))
    }

    /// Puts a node at a path from here, with any folders on the way.
    pub(crate) fn insert(&mut self, relative: &Path, node: Self) {
        let mut here = self;
        for name in relative.iter().take(MAX_DEPTH) {
            let Self::Dir(children) = here else { return };
            let child = children.entry(name.into());
            here = child.or_insert_with(|| Self::Dir(Children::new()));
        }
        *here = node;
    }

    /// The paths of all but folders, and then those that pass through one link to a folder.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let mut links = Vec::new();
        self.visit(Path::new(ROOT), &mut |path, node| {
            if matches!(node, Self::Link(_)) {
                links.push(path.clone());
            }
            paths.push(path);
        });
        let max = paths.len() + MAX_LINKED_PATHS;
        for link in links {
            // A link to a folder above itself would only repeat the tree.
            if let Ok((canonical, dir)) = self.follow(&link)
                && !link.starts_with(canonical)
                && paths.len() < max
            {
                dir.visit(&link, &mut |path, _| paths.push(path));
            }
        }
        paths
    }

    pub(crate) fn has_unseen_parts(&self) -> bool {
        match self {
            Self::Dir(children) => children.values().any(Self::has_unseen_parts),
            other => matches!(other, Self::Unseen),
        }
    }

    fn visit(&self, dir: &Path, each: &mut impl FnMut(PathBuf, &Self)) {
        let Self::Dir(children) = self else { return };
        for (name, node) in children {
            // This runs for every file, and `join` would allocate twice.
            let mut path = PathBuf::with_capacity(dir.as_os_str().len() + 1 + name.len());
            path.extend([dir, Path::new(name)]);
            match node {
                Self::Dir(_) => node.visit(&path, each),
                _ => each(path, node),
            }
        }
    }
}

struct Walk<'w> {
    checkout: &'w Path,
    tracked: &'w Tracked,
    personal: &'w [String],
    warnings: Sender<Warning>,
}

/// What git tracks and what `git add` would take, and a warning for each part that can't be listed.
///
/// The walker of the `ignore` crate would miss tracked files that are ignored, and opens a
/// `.gitignore` even if it is a pipe or a link to a file outside.
pub(super) fn walk(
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
    // What this checkout lacks, another may have.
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
pub(super) fn ignore_file(on_disk: &Path, dir: &Path) -> Option<Arc<IgnoreFile>> {
    let found = fs::symlink_metadata(on_disk).ok()?;
    let is_read = found.is_file() && found.len() <= gitignore::MAX_BYTES;
    is_read.then(|| Some(IgnoreFile::new(dir, &fs::read(on_disk).ok()?)))?
}

/// The paths in git's index. Without git there are none.
#[derive(Default)]
pub(crate) struct Tracked(pub Option<gix::index::File>);

impl Tracked {
    pub(crate) fn mode(&self, path: &Path) -> Option<Mode> {
        let index = self.0.as_ref()?;
        // A file in conflict has several entries.
        let entries = index.entry_range(&git_spelling(path))?;
        Some(index.entries()[entries.start].mode)
    }

    pub(crate) fn has_dir(&self, path: &Path) -> bool {
        // With a final `/`, so that `src` is not taken for the start of `src2`.
        let dir = path.join("");
        let prefix = git_spelling(&dir);
        self.0
            .iter()
            .any(|index| index.prefixed_entries_range(&prefix).is_some())
    }

    /// The submodules, and what a sparse checkout may leave out.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().flat_map(|index| {
            let entries = index.entries().iter();
            let entries = entries
                .filter(|it| it.mode == Mode::COMMIT || it.flags.contains(Flags::SKIP_WORKTREE));
            entries.filter_map(|entry| entry.path(index).to_path().ok())
        })
    }
}

fn git_spelling(path: &Path) -> Cow<'_, BStr> {
    gix::path::to_unix_separators_on_windows(path.as_os_str().as_encoded_bytes().as_bstr())
}
