//! A repository seen alone: its files as git would share them, at a path that is the same on every
//! machine.
//!
//! Every path is looked up in a tree that is listed once, so no import, link or parent folder can
//! lead out of it.

mod git;
mod tree;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Result, anyhow, bail, ensure};

pub(crate) use self::git::HEAD;
use self::git::{Git, History};
use self::tree::{FileContent, MAX_DEPTH, Miss, Node, Tracked};
use super::gitignore::{IgnoreFile, Ignores};
use super::{Child, Entry, Files, Warning, WarningKind, gitignore};
use crate::text::paths;

/// Where the engine finds the repository. Paths count as tokens, so the checkout's own would change
/// the figures.
pub(crate) const ROOT: &str = "/repo";

/// The working tree, the index or one revision. Its paths start with [`ROOT`].
#[derive(Default)]
pub struct Repository {
    /// Where the checkout really lies.
    pub checkout: PathBuf,
    /// What couldn't be listed.
    pub warnings: Vec<Warning>,
    top: Node,
    git: Option<Rc<Git>>,
    history: Rc<OnceCell<History>>,
    /// What each file on disk held when it was first read. An edit is worked out from these bytes
    /// and replaces only these, whatever is saved meanwhile.
    read: Rc<RefCell<HashMap<PathBuf, Vec<u8>>>>,
    paths: OnceCell<Vec<PathBuf>>,
    ignore_files: OnceCell<BTreeMap<PathBuf, Arc<IgnoreFile>>>,
    /// Whether a file was asked for whose content this clone lacks.
    lacks_content: Cell<bool>,
}

impl Repository {
    /// The repository around a real folder, and that folder's path in it. Files with a `personal`
    /// name count only where git tracks them. A folder that git doesn't know is a repository by
    /// itself.
    pub fn around(dir: &Path, personal: &[String]) -> io::Result<(Self, PathBuf)> {
        let checkout = dir.ancestors().find(|above| above.join(".git").exists());
        let checkout = checkout.unwrap_or(dir);
        let repository = Self::at(checkout, personal)?;
        let mut inside = PathBuf::from(ROOT);
        inside.extend(dir.iter().skip(checkout.iter().count()));
        match repository.top.follow(&inside) {
            Ok((_, Node::Dir(_))) => Ok((repository, inside)),
            // Git ignores the folder, or it lies in a submodule.
            _ => Ok((Self::at(dir, personal)?, ROOT.into())),
        }
    }

    fn at(checkout: &Path, personal: &[String]) -> io::Result<Self> {
        let mut found = Self::default();
        // A repository that the library can't read is still a folder of files.
        let tracked = found.open_git(checkout).unwrap_or_else(|err| {
            let kind = WarningKind::GitIndexUnread(err.to_string());
            found.warnings.push(Warning::without_path(kind));
            Tracked::default()
        });
        let excluded = found.git.as_deref().map(Git::exclude_file);

        let (top, warnings) = tree::walk(checkout, &tracked, excluded.as_deref(), personal)
            .map_err(|err| io::Error::other(format!("can't read {}: {err}", checkout.display())))?;
        found.checkout = checkout.to_owned();
        found.warnings.extend(warnings);
        Ok(Self { top, ..found })
    }

    fn open_git(&mut self, checkout: &Path) -> Result<Tracked> {
        let Some(git) = Git::open(checkout)? else {
            return Ok(Tracked::default());
        };
        let tracked = git.tracked()?;
        self.git = Some(Rc::new(git));
        Ok(tracked)
    }

    /// The repository where the present branch left `revision`.
    pub fn before(&self, revision: &str) -> Result<Self> {
        let git = self.git_for(revision)?;
        ensure!(
            !git.has_reftable(),
            "can't compare with `{revision}`: this repository keeps its refs in the reftable \
             format. Clone it with `--ref-format=files`"
        );
        match git.tree_before(revision) {
            Ok(top) => Ok(self.with_top(top)),
            Err(_) if git.is_partial(revision) => bail!(partial_clone(revision)),
            Err(err) => bail!(
                "can't read the revision `{revision}`: {err}. In a shallow clone, fetch it first"
            ),
        }
    }

    /// The repository as the next commit would record it. `other_index` is the one that git names
    /// to a hook, as for `git commit --all`.
    pub fn staged(&self, other_index: Option<&Path>) -> Result<Self> {
        // Git names it from the top of the checkout.
        let other_index = other_index.map(|path| self.checkout.join(path));
        let top = self.git_for(HEAD)?.staged_tree(other_index.as_deref());
        Ok(self.with_top(top.map_err(|err| anyhow!("can't read git's index: {err}"))?))
    }

    fn git_for(&self, revision: &str) -> Result<&Git> {
        self.git.as_deref().ok_or_else(|| {
            anyhow!("can't compare with `{revision}`: this folder is not part of a git repository")
        })
    }

    /// Fails if a file of `revision`, which this is, was needed and is not in this clone.
    pub(crate) fn ensure_whole(&self, revision: &str) -> Result<()> {
        ensure!(!self.lacks_content.get(), partial_clone(revision));
        Ok(())
    }

    /// The commits that lead to the checkout's HEAD, if it has git. They are read once, for all
    /// states of the repository.
    pub(crate) fn history(&self) -> Option<&History> {
        let git = self.git.as_ref()?;
        Some(self.history.get_or_init(|| History::new(git)))
    }

    /// The repository as it would be with these texts at these real paths.
    pub fn with_texts<'t>(&self, texts: impl IntoIterator<Item = (&'t Path, &'t str)>) -> Self {
        let mut top = self.top.clone();
        for (path, text) in texts {
            top.insert(relative(path), Node::File(FileContent::Text(text.into())));
        }
        self.with_top(top)
    }

    /// Another state of this checkout. What depends on its tree is worked out anew.
    fn with_top(&self, top: Node) -> Self {
        Self {
            checkout: self.checkout.clone(),
            warnings: self.warnings.clone(),
            top,
            git: self.git.clone(),
            history: Rc::clone(&self.history),
            read: Rc::clone(&self.read),
            ..Self::default()
        }
    }

    /// Every path by which a file can be reached, those through a linked folder too.
    pub fn paths(&self) -> &[PathBuf] {
        self.paths.get_or_init(|| self.top.paths())
    }

    /// Whether some machine may have a file here that the repository doesn't show: outside it, in a
    /// submodule, or where git ignores it.
    pub fn may_hide(&self, path: &Path) -> bool {
        match self.top.follow(path) {
            Ok(_) => false,
            Err(Miss::OutOfSight) => true,
            Err(Miss::Absent(canonical)) => {
                // Nothing that deep was listed, so it may well be there.
                canonical.iter().count() > MAX_DEPTH || self.ignores(&canonical)
            }
        }
    }

    /// Whether a path lies outside the repository, or in a submodule.
    pub fn is_out_of_sight(&self, path: &Path) -> bool {
        matches!(self.top.follow(path), Err(Miss::OutOfSight))
    }

    /// Whether a `.gitignore` takes in a real path, be it tracked or not.
    pub fn ignores(&self, canonical: &Path) -> bool {
        // The last step is taken for a folder, so a pattern that ends in `/` matches it too.
        let file_in = |dir: &Path| self.ignore_files().get(dir).cloned();
        let (_, is_ignored) = Ignores::default().descend(Path::new(ROOT), canonical, file_in);
        is_ignored
    }

    /// Whether a path is kept out of git on this machine alone, as by the user's own ignore file.
    pub fn is_private_here(&self, canonical: &Path) -> bool {
        let root = Path::new(ROOT);
        let own = self.git.iter().flat_map(|git| git.own_ignore_files());
        // Git follows a link to one of these.
        let own = own.filter_map(|path| tree::ignore_file(&path.canonicalize().ok()?, root));
        let outermost = own.map(Some).fold(Ignores::default(), Ignores::with);
        // A `.gitignore` may itself be ignored, and so be on this machine alone.
        let file_in = |dir: &Path| {
            let on_disk = self.on_disk(dir).join(gitignore::FILE_NAME);
            let shared = self.ignore_files().get(dir).cloned();
            shared.or_else(|| tree::ignore_file(&on_disk, dir))
        };
        let (_, is_ignored) = outermost.descend(root, canonical, file_in);
        let mut tracked = self.git.iter().flat_map(|git| git.tracked());
        is_ignored
            && !self.ignores(canonical)
            && tracked.all(|tracked| tracked.mode(relative(canonical)).is_none())
    }

    /// The text of the checkout's own file of attributes, which no commit holds.
    pub fn own_attributes(&self) -> Option<String> {
        let path = self.git.as_ref()?.attributes_file();
        path.is_file().then(|| fs::read_to_string(path).ok())?
    }

    /// The folders that have a `.gitignore`.
    pub fn ignoring_dirs(&self) -> impl Iterator<Item = &Path> {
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

    fn ignore_files(&self) -> &BTreeMap<PathBuf, Arc<IgnoreFile>> {
        self.ignore_files.get_or_init(|| {
            let paths = self.paths().iter();
            let named = paths.filter(|path| path.ends_with(gitignore::FILE_NAME));
            named.filter_map(|path| self.read_ignores(path)).collect()
        })
    }

    /// A `.gitignore` with its folder. Git reads none through a link.
    fn read_ignores(&self, path: &Path) -> Option<(PathBuf, Arc<IgnoreFile>)> {
        let (canonical, Node::File(content)) = self.top.follow(path).ok()? else {
            return None;
        };
        if canonical != path || self.size(path, content)? > gitignore::MAX_BYTES {
            return None;
        }
        let dir = path.parent()?;
        let file = IgnoreFile::new(dir, &self.bytes(path, content).ok()?);
        Some((dir.to_owned(), file))
    }

    fn size(&self, canonical: &Path, content: &FileContent) -> Option<u64> {
        match content {
            FileContent::OnDisk => match self.read.borrow().get(canonical) {
                // The size must be that of the bytes that a read gives.
                Some(bytes) => Some(bytes.len() as u64),
                None => Some(fs::symlink_metadata(self.on_disk(canonical)).ok()?.len()),
            },
            FileContent::Blob(id) => {
                // A partial clone may lack the blob. That would pass for a missing file, so it is
                // noted.
                let size = self.git.as_ref()?.size(*id);
                self.lacks_content.update(|lacks| lacks || size.is_none());
                size
            }
            FileContent::Text(text) => Some(text.len() as u64),
        }
    }

    fn bytes(&self, canonical: &Path, content: &FileContent) -> io::Result<Vec<u8>> {
        match content {
            FileContent::OnDisk => {
                let mut read = self.read.borrow_mut();
                if !read.contains_key(canonical) {
                    read.insert(canonical.to_owned(), fs::read(self.on_disk(canonical))?);
                }
                Ok(read[canonical].clone())
            }
            FileContent::Blob(id) => {
                let git = self.git.as_ref().ok_or(NotFound)?;
                git.blob(*id).map_err(io::Error::other)
            }
            FileContent::Text(text) => Ok(text.as_bytes().to_vec()),
        }
    }
}

impl Files for Rc<Repository> {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Ok(match self.top.follow(path).map_err(|_| NotFound)? {
            (canonical, Node::File(content)) => Entry::File {
                bytes: self.size(&canonical, content).ok_or(NotFound)?,
                // Times differ between checkouts, and the findings must not.
                modified: None,
            },
            (_, Node::Dir(_)) => Entry::Dir,
            _ => Entry::Special,
        })
    }

    fn canonicalize(&self, path: &Path) -> Option<PathBuf> {
        self.top.follow(path).ok().map(|(canonical, _)| canonical)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Ok((canonical, Node::File(content))) = self.top.follow(path) else {
            return Err(NotFound.into());
        };
        self.bytes(&canonical, content)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<Child>> {
        let Ok((_, Node::Dir(children))) = self.top.follow(dir) else {
            return Err(NotFound.into());
        };
        let child = |(name, node): (&OsString, &Node)| Child {
            name: name.clone(),
            is_dir: matches!(node, Node::Dir(_)),
        };
        Ok(children.iter().map(child).collect())
    }
}

/// A path from the repository's root.
pub(crate) fn relative(path: &Path) -> &Path {
    path.strip_prefix(ROOT).unwrap_or(path)
}

/// A path as a finding spells it: from the root, with `/` on every system.
pub(crate) fn display_path(path: &Path) -> String {
    match paths::with_slashes(relative(path)) {
        root if root.is_empty() => ".".to_owned(),
        below => below,
    }
}

fn partial_clone(revision: &str) -> String {
    format!(
        "can't compare with `{revision}`: this partial clone lacks some of its files. Run \
         `git diff {revision}... >/dev/null` first, which fetches them"
    )
}
