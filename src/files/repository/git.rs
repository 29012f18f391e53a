//! What git knows: its index, the tree of a revision, and where a path that is gone went. All is
//! read through a library, so no filter, hook or other program that a configuration names runs.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::index::entry::Flags;
use gix::object::tree::EntryKind;
use gix::objs::FindExt;
use gix::odb::pack::cache::lru::MemoryCappedHashmap;
use rustc_hash::FxHashMap;

use super::tree::{Children, FileContent, MAX_DEPTH, Node, Tracked};
use crate::spec::LINT_TABLE;

/// The revision that the next commit follows.
pub(crate) const HEAD: &str = "HEAD";
/// A few objects can name each other so as to unfold into billions of paths.
const MAX_PATHS: usize = 2_000_000;
/// No system allows a link a longer target.
const MAX_LINK_BYTES: u64 = 4096;
const PACK_CACHE_BYTES: usize = 16 << 20;

pub(crate) struct Git(gix::Repository);

impl Git {
    /// Opens a checkout's repository, if it has one, without the user's or the system's
    /// configuration.
    pub(crate) fn open(checkout: &Path) -> Result<Option<Self>> {
        let own = checkout.join(".git");
        // In a worktree or a submodule, `.git` is a file.
        if !own.is_file() && !own.join("HEAD").exists() {
            return Ok(None);
        }
        // The library would wait on a pipe, and read a device without end.
        for name in ["HEAD", "config", "commondir", "index", "packed-refs"] {
            let is_regular = own.join(name).metadata().ok().is_none_or(|it| it.is_file());
            ensure!(is_regular, ".git/{name} is not a regular file");
        }
        let mut git = gix::open_opts(checkout, gix::open::Options::isolated())?;
        // A folder is stored as a chain of changes, which its other versions share.
        git.objects
            .set_pack_cache(|| Box::new(MemoryCappedHashmap::new(PACK_CACHE_BYTES)));
        Ok(Some(Self(git)))
    }

    pub(crate) fn tracked(&self) -> Result<Tracked> {
        // A new repository has no index until something is added.
        let index = self.0.index_path().exists().then(|| self.0.open_index());
        Ok(Tracked(index.transpose()?))
    }

    /// Whether its refs are in the reftable format, which the library doesn't read.
    pub(super) fn has_reftable(&self) -> bool {
        self.0.common_dir().join("reftable").is_dir()
    }

    /// Whether `revision` is known here, but this clone was made with a filter, and so fetches its
    /// objects only when git needs them.
    pub(super) fn is_partial(&self, revision: &str) -> bool {
        let packs = std::fs::read_dir(self.0.common_dir().join("objects/pack"));
        let mut packs = packs.into_iter().flatten().flatten();
        packs.any(|file| file.path().extension().is_some_and(|it| it == "promisor"))
            && self.0.rev_parse_single(revision).is_ok()
    }

    /// The patterns by which this checkout's owner keeps files to themselves.
    pub(crate) fn exclude_file(&self) -> PathBuf {
        self.0.common_dir().join("info/exclude")
    }

    /// That file, after the one that holds for all of the user's checkouts. Only this reads the
    /// user's configuration, for the name of that.
    pub(super) fn own_ignore_files(&self) -> Vec<PathBuf> {
        let configured = gix::open(self.0.git_dir()).ok();
        let named = configured.and_then(|git| {
            git.config_snapshot()
                .trusted_path("core.excludesFile")
                .ok()?
        });
        let global = named.or_else(ignore::gitignore::gitconfig_excludes_path);
        Vec::from_iter(global.into_iter().chain([self.exclude_file()]))
    }

    /// The attributes that this checkout's owner has given to files.
    pub(super) fn attributes_file(&self) -> PathBuf {
        self.0.common_dir().join("info/attributes")
    }

    /// The tree where HEAD left `revision`, so that what others have done there since is not taken
    /// for our change. Without shared history, as in a shallow clone, it is the revision's own.
    pub(crate) fn tree_before(&self, revision: &str) -> Result<Node> {
        // Before the first commit, everything is new.
        if revision == HEAD && self.0.head()?.is_unborn() {
            return Ok(Node::Dir(Children::new()));
        }
        let object = self.0.rev_parse_single(revision)?.object()?;
        let commit = object.peel_to_commit()?.id;
        let head = self.0.head_id().ok();
        let fork = head.and_then(|head| self.0.merge_base(commit, head).ok()?);
        let base = self.0.find_commit(fork.map_or(commit, gix::Id::detach))?;
        self.dir(base.tree_id()?.detach(), 0, &mut 0)
    }

    /// The tree that a commit would record now, from the repository's index or from `other_index`.
    pub(crate) fn staged_tree(&self, other_index: Option<&Path>) -> Result<Node> {
        let path = other_index.map_or_else(|| self.0.index_path(), Path::to_owned);
        // A missing index is an empty one, but a pipe would be waited on.
        ensure!(path.is_file() || !path.exists(), "it is not a regular file");
        let index =
            gix::index::File::at_or_default(path, self.0.object_hash(), false, Default::default())?;
        let mut top = Node::Dir(Children::new());
        let mut paths = 0;
        for entry in index.entries() {
            ensure!(entry.stage_raw() == 0, "it has unresolved conflicts");
            // `git add --intent-to-add` stages nothing.
            if let Some(mode) = entry.mode.to_tree_entry_mode()
                && !entry.flags.contains(Flags::INTENT_TO_ADD)
            {
                let path = entry.path(&index).to_path_lossy();
                let node = self.node(mode.kind(), entry.id, path.iter().count(), &mut paths)?;
                top.insert(&path, node);
            }
        }
        Ok(top)
    }

    pub(crate) fn size(&self, blob: ObjectId) -> Option<u64> {
        self.0.find_header(blob).ok().map(|header| header.size())
    }

    pub(crate) fn blob(&self, blob: ObjectId) -> Result<Vec<u8>> {
        Ok(self.0.find_blob(blob)?.take_data())
    }

    fn dir(&self, tree: ObjectId, depth: usize, paths: &mut usize) -> Result<Node> {
        let mut children = Children::new();
        for entry in self.0.find_tree(tree)?.decode()?.entries {
            *paths += 1;
            ensure!(*paths <= MAX_PATHS, "it has over {MAX_PATHS} paths");
            let node = self.node(entry.mode.kind(), entry.oid.to_owned(), depth + 1, paths)?;
            children.insert(entry.filename.to_os_str_lossy().into_owned(), node);
        }
        Ok(Node::Dir(children))
    }

    fn node(&self, kind: EntryKind, id: ObjectId, depth: usize, paths: &mut usize) -> Result<Node> {
        Ok(match kind {
            EntryKind::Blob | EntryKind::BlobExecutable => Node::File(FileContent::Blob(id)),
            EntryKind::Tree if depth < MAX_DEPTH => self.dir(id, depth, paths)?,
            EntryKind::Link if self.size(id).is_some_and(|it| it <= MAX_LINK_BYTES) => {
                Node::Link(self.blob(id)?.to_path_lossy().into_owned())
            }
            _ => Node::Unseen,
        })
    }
}

/// Each commit that is looked at lies this much further back than the one before.
const STRIDE: f64 = 1.15;

/// The entries of one of git's folders, by name.
type Tree = FxHashMap<BString, TreeEntry>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct TreeEntry {
    id: ObjectId,
    is_dir: bool,
}

/// The commits that lead to HEAD by first parents.
pub(crate) struct History {
    git: Rc<Git>,
    /// The top folder of each, latest first.
    tops: Vec<ObjectId>,
    /// The places of a few of those. A path that an instruction names has most often lived for
    /// long, so these find it.
    samples: Vec<usize>,
    /// Most folders are the same in many commits, and all paths lead through a few.
    trees: RefCell<FxHashMap<ObjectId, Rc<Tree>>>,
}

/// A path that has gone.
pub(crate) struct Removal<'h> {
    history: &'h History,
    /// What it last held.
    content: ObjectId,
    /// The top folder of the last commit that had it, and of the next. None if HEAD still has it.
    before: ObjectId,
    after: Option<ObjectId>,
}

impl History {
    /// It ends sooner where a shallow clone does.
    pub(super) fn new(git: &Rc<Git>) -> Self {
        let depth = &LINT_TABLE.stale.depth;
        let mut history = Self {
            git: Rc::clone(git),
            tops: Vec::new(),
            samples: Vec::new(),
            trees: RefCell::default(),
        };
        let mut next = git.0.head_id().ok().map(gix::Id::detach);
        let mut next_sample = 0;
        let mut buffer = Vec::new();
        while let Some(id) = next.filter(|_| history.tops.len() < depth.max_commits)
            && let Ok(mut commit) = git.0.objects.find_commit_iter(&id, &mut buffer)
            && let Ok(top) = commit.tree_id()
        {
            next = commit.parent_ids().next();
            let place = history.tops.len();
            history.tops.push(top);
            if place == next_sample {
                history.samples.push(place);
                next_sample = (place as f64 * STRIDE) as usize + 1;
                let has = |name: &PathBuf| history.content(top, name).is_some();
                // Commits from before there were any instructions can't have made one stale.
                if place >= depth.min_commits && !depth.while_any_of.iter().any(has) {
                    break;
                }
            }
        }
        // The oldest commit is always a sample.
        history.samples.extend(history.tops.len().checked_sub(1));
        history
    }

    /// How a path from the repository's root went, if a commit has had it.
    pub(crate) fn removal(&self, path: &Path) -> Option<Removal<'_>> {
        let lacks = |top: &ObjectId| self.content(*top, path).is_none();
        let had = self.samples.iter().position(|&at| !lacks(&self.tops[at]))?;
        // It went between that sample and the one after it.
        let from = had.checked_sub(1).map_or(0, |later| self.samples[later]);
        let last = from + self.tops[from..self.samples[had]].partition_point(lacks);
        Some(Removal {
            history: self,
            content: self.content(self.tops[last], path)?,
            before: self.tops[last],
            after: last.checked_sub(1).map(|next| self.tops[next]),
        })
    }

    /// What a file has held at different times, the latest first.
    pub(crate) fn versions(&self, path: &Path) -> impl Iterator<Item = Vec<u8>> {
        let tops = self.samples.iter().map(|&place| self.tops[place]);
        let mut ids: Vec<_> = tops.filter_map(|top| self.content(top, path)).collect();
        ids.dedup();
        ids.into_iter().filter_map(|id| self.git.blob(id).ok())
    }

    fn content(&self, top: ObjectId, path: &Path) -> Option<ObjectId> {
        let (mut id, mut is_dir) = (top, true);
        for name in path {
            let tree = is_dir.then(|| self.tree(id))?;
            TreeEntry { id, is_dir } = *tree.get(name.as_encoded_bytes().as_bstr())?;
        }
        Some(id)
    }

    /// One that this clone lacks is empty.
    fn tree(&self, id: ObjectId) -> Rc<Tree> {
        let read = || {
            let mut buffer = Vec::new();
            let entries = self.git.0.objects.find_tree_iter(&id, &mut buffer);
            let entries = entries.into_iter().flatten().map_while(Result::ok);
            let named = entries.map(|entry| {
                let (id, is_dir) = (entry.oid.to_owned(), entry.mode.is_tree());
                (entry.filename.to_owned(), TreeEntry { id, is_dir })
            });
            Rc::new(named.collect())
        };
        Rc::clone(self.trees.borrow_mut().entry(id).or_insert_with(read))
    }
}

impl Removal<'_> {
    /// The one of `present` that came as this path went: with its content, or else as the only one,
    /// if that is alike.
    pub(crate) fn successor<'p>(
        &self,
        present: impl Iterator<Item = &'p Path>,
        is_alike: impl Fn(&Path) -> bool,
    ) -> Option<&'p Path> {
        let history = self.history;
        let new = present.filter(|path| history.content(self.before, path).is_none());
        let came = Vec::from_iter(new.filter_map(|path| match self.after {
            Some(after) => Some((path, history.content(after, path)? == self.content)),
            // Its removal is not committed yet, so no commit has the content to compare.
            None => Some((path, false)),
        }));
        let same = came.iter().find(|(_, is_same)| *is_same);
        let first = came.first();
        let only = first.filter(|(path, _)| came.len() == 1 && is_alike(path));
        same.or(only).map(|(path, _)| *path)
    }

    /// The path to which the same commit gave the very same content, whatever its name.
    pub(crate) fn renamed(&self) -> Option<PathBuf> {
        // All empty files are alike, so one says nothing of where another went.
        let after = self.after.filter(|_| !self.content.is_empty_blob())?;
        self.holder(after, Some(self.before), 0)
    }

    /// Searches only the folders that differ from those of `before`.
    fn holder(&self, tree: ObjectId, before: Option<ObjectId>, depth: usize) -> Option<PathBuf> {
        let before = before.map(|id| self.history.tree(id)).unwrap_or_default();
        let tree = self.history.tree(tree);
        let mut changed: Vec<_> = tree.iter().collect();
        changed.retain(|(name, entry)| before.get(*name) != Some(entry));
        // The map has no order, and the answer must be the same in every run.
        changed.sort_by_key(|(name, _)| *name);
        changed.into_iter().find_map(|(name, entry)| {
            let path = PathBuf::from(name.to_string());
            if entry.id == self.content {
                return Some(path);
            }
            let old = before.get(name).filter(|old| old.is_dir).map(|old| old.id);
            let goes_on = entry.is_dir && depth < MAX_DEPTH;
            Some(path.join(goes_on.then(|| self.holder(entry.id, old, depth + 1))??))
        })
    }
}
