//! The names in a repository, and where its links lead.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use gix::ObjectId;

use crate::files::ROOT;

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
