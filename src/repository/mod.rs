//! A repository seen alone: its files as git would share them, at a path that is the same on every machine.
//!
//! Every path is looked up in a tree that is listed once, so no import, link or parent folder can lead out of it.

mod git;
mod ignores;
mod tree;
mod unignored;
mod walk;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use git::Git;
use ignores::IgnoreFile;
use tree::{Content, DEEPEST, Miss, Node};
pub use unignored::unignored;

use crate::workspace::{Entry, Files};

/// Where the engine finds the repository. Paths count as tokens, so the checkout's own would change the figures.
pub const ROOT: &str = "/repo";

/// The working tree or one revision. Its paths start with [`ROOT`].
pub struct Repository {
    /// Where the checkout really lies.
    pub checkout: PathBuf,
    /// What couldn't be listed.
    pub warnings: Vec<String>,
    top: Node,
    git: Option<Rc<Git>>,
    paths: OnceCell<Vec<PathBuf>>,
    ignore_files: OnceCell<BTreeMap<PathBuf, IgnoreFile>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("can't read {}: {fault}", path.display())]
    Unreadable { path: PathBuf, fault: io::Error },
    #[error("can't compare with `{0}`: this folder is not part of a git repository")]
    NoGit(String),
    #[error("can't read the revision `{revision}`: {fault}. In a shallow clone, fetch it first")]
    Revision { revision: String, fault: String },
}

impl Repository {
    /// The repository around a real folder, and that folder's path in it. Files with a `personal` name count only
    /// where git tracks them. A folder that git doesn't know is a repository by itself.
    pub fn around(folder: &Path, personal: &[String]) -> Result<(Self, PathBuf), Error> {
        let checkout = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder);
        let repository = Self::at(checkout, personal)?;
        let inside: PathBuf = Path::new(ROOT).iter().chain(folder.iter().skip(checkout.iter().count())).collect();
        match repository.top.follow(&inside) {
            Ok((_, Node::Folder(_))) => Ok((repository, inside)),
            _ => Ok((Self::at(folder, personal)?, ROOT.into())),
        }
    }

    fn at(checkout: &Path, personal: &[String]) -> Result<Self, Error> {
        let opened = Git::open(checkout).and_then(|git| git.map(|git| Ok((git.tracked()?, git))).transpose());
        let warning =
            opened.as_ref().err().map(|fault| format!("git's index is left out, as it can't be read: {fault}"));
        let (tracked, git) = opened.ok().flatten().unzip();
        let excluded = git.as_ref().map(Git::exclude_file);
        let (top, warnings) = walk::list(checkout, &tracked.unwrap_or_default(), excluded.as_deref(), personal)
            .map_err(|fault| Error::Unreadable { path: checkout.to_owned(), fault })?;
        Ok(Self {
            checkout: checkout.to_owned(),
            warnings: warning.into_iter().chain(warnings).collect(),
            top,
            git: git.map(Rc::new),
            paths: OnceCell::new(),
            ignore_files: OnceCell::new(),
        })
    }

    /// The repository where the present branch left `revision`.
    pub fn before(&self, revision: &str) -> Result<Self, Error> {
        let git = self.git.as_ref().ok_or_else(|| Error::NoGit(revision.to_owned()))?;
        let unread = |fault: anyhow::Error| Error::Revision { revision: revision.to_owned(), fault: fault.to_string() };
        Ok(self.with_top(git.tree_before(revision).map_err(unread)?))
    }

    /// The repository as it would be with these texts at these real paths.
    pub fn with_texts<'t>(&self, texts: impl IntoIterator<Item = (&'t Path, &'t str)>) -> Self {
        let mut top = self.top.clone();
        for (path, text) in texts {
            top.insert(relative(path), Node::File(Content::Text(text.into())));
        }
        self.with_top(top)
    }

    fn with_top(&self, top: Node) -> Self {
        let (checkout, warnings, git) = (self.checkout.clone(), self.warnings.clone(), self.git.clone());
        Self { checkout, warnings, top, git, paths: OnceCell::new(), ignore_files: OnceCell::new() }
    }

    /// Every path by which a file can be reached, those through a linked folder too.
    pub fn paths(&self) -> &[PathBuf] {
        self.paths.get_or_init(|| self.top.paths())
    }

    /// Whether some machine may have a file here that the repository doesn't show: outside it, in a submodule, or
    /// where git ignores it.
    pub fn may_hide(&self, path: &Path) -> bool {
        match self.top.follow(path) {
            Ok(_) => false,
            Err(Miss::OutOfSight) => true,
            Err(Miss::Absent(real)) if real.iter().count() > DEEPEST => true,
            Err(Miss::Absent(real)) => real.ancestors().any(|step| {
                ignores::cover(step.ancestors().filter_map(|folder| self.ignore_files().get(folder)), step, true)
            }),
        }
    }

    /// The folders that have a `.gitignore`.
    pub fn ignoring_folders(&self) -> impl Iterator<Item = &Path> {
        self.ignore_files().keys().map(PathBuf::as_path)
    }

    /// Whether the content of any folder, such as a submodule, is out of sight.
    pub fn has_unseen_parts(&self) -> bool {
        self.top.has_unseen_parts()
    }

    /// Where a path lies on this machine.
    pub fn on_disk(&self, path: &Path) -> PathBuf {
        self.checkout.join(relative(path))
    }

    fn ignore_files(&self) -> &BTreeMap<PathBuf, IgnoreFile> {
        let read = |path: &PathBuf| {
            let (real, Node::File(content)) = self.top.follow(path).ok()? else { return None };
            self.size(&real, content).filter(|bytes| real == *path && *bytes <= ignores::LARGEST_BYTES)?;
            let folder = path.parent()?;
            Some((folder.to_owned(), IgnoreFile::new(folder, &self.bytes(&real, content).ok()?)))
        };
        let is_one = |path: &&PathBuf| path.ends_with(ignores::FILE_NAME);
        self.ignore_files.get_or_init(|| self.paths().iter().filter(is_one).filter_map(read).collect())
    }

    fn size(&self, real: &Path, content: &Content) -> Option<u64> {
        match content {
            Content::OnDisk => fs::symlink_metadata(self.on_disk(real)).ok().map(|found| found.len()),
            Content::Blob(id) => self.git.as_ref()?.size(*id),
            Content::Text(text) => Some(text.len() as u64),
        }
    }

    fn bytes(&self, real: &Path, content: &Content) -> io::Result<Vec<u8>> {
        match content {
            Content::OnDisk => fs::read(self.on_disk(real)),
            Content::Blob(id) => self.git.as_ref().ok_or(io::ErrorKind::NotFound)?.blob(*id).map_err(io::Error::other),
            Content::Text(text) => Ok(text.as_bytes().to_vec()),
        }
    }
}

impl Files for Rc<Repository> {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Ok(match self.top.follow(path).map_err(|_| io::ErrorKind::NotFound)? {
            (real, Node::File(content)) => {
                Entry::File { bytes: self.size(&real, content).ok_or(io::ErrorKind::NotFound)?, modified: None }
            }
            (_, Node::Folder(_)) => Entry::Folder,
            _ => Entry::Special,
        })
    }

    fn real(&self, path: &Path) -> Option<PathBuf> {
        self.top.follow(path).ok().map(|(real, _)| real)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Ok((real, Node::File(content))) = self.top.follow(path) else { return Err(io::ErrorKind::NotFound.into()) };
        self.bytes(&real, content)
    }

    fn names(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let Ok((_, Node::Folder(children))) = self.top.follow(folder) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        Ok(children.keys().cloned().collect())
    }
}

/// A path from the repository's root.
pub fn relative(path: &Path) -> &Path {
    path.strip_prefix(ROOT).unwrap_or(path)
}

/// A path as a finding spells it: from the root, with `/` on every system.
pub fn shown(path: &Path) -> String {
    let shown = relative(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if shown.is_empty() { ".".to_owned() } else { shown }
}
