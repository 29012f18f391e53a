//! Whether git once had a path that is gone, and where it went.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::objs::FindExt;
use rustc_hash::FxHashMap;

use super::git::Git;
use super::tree::MAX_DEPTH;
use crate::spec::LINT_TABLE;

/// Each commit that is looked at lies this much further back than the one before.
const STRIDE: f64 = 1.15;

/// The entries of one of git's folders, by name.
type Tree = FxHashMap<BString, Entry>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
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
        let mut next = git.inner().head_id().ok().map(gix::Id::detach);
        let mut next_sample = 0;
        let mut buffer = Vec::new();
        while let Some(id) = next.filter(|_| history.tops.len() < depth.max_commits)
            && let Ok(mut commit) = git.inner().objects.find_commit_iter(&id, &mut buffer)
            && let Ok(top) = commit.tree_id()
        {
            next = commit.parent_ids().next();
            let place = history.tops.len();
            history.tops.push(top);
            if place == next_sample {
                history.samples.push(place);
                next_sample = (place as f64 * STRIDE) as usize + 1;
                let has = |name: &PathBuf| history.content(top, name).is_some();
                if place >= depth.min_commits && !depth.while_any_of.iter().any(has) {
                    break;
                }
            }
        }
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
        let top = Entry {
            id: top,
            is_dir: true,
        };
        let found = path.iter().try_fold(top, |dir, name| {
            let name = name.as_encoded_bytes().as_bstr();
            dir.is_dir.then(|| self.tree(dir.id).get(name).copied())?
        });
        found.map(|entry| entry.id)
    }

    /// One that this clone lacks is empty.
    fn tree(&self, id: ObjectId) -> Rc<Tree> {
        let read = || {
            let mut buffer = Vec::new();
            let entries = self.git.inner().objects.find_tree_iter(&id, &mut buffer);
            let entries = entries.into_iter().flatten().map_while(Result::ok);
            let named = entries.map(|entry| {
                let (id, is_dir) = (entry.oid.to_owned(), entry.mode.is_tree());
                (entry.filename.to_owned(), Entry { id, is_dir })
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
        let came: Vec<_> = new
            .filter_map(|path| match self.after {
                Some(after) => Some((path, history.content(after, path)? == self.content)),
                None => Some((path, false)),
            })
            .collect();
        let same = came.iter().find(|(_, is_same)| *is_same);
        let only = came
            .first()
            .filter(|(path, _)| came.len() == 1 && is_alike(path));
        same.or(only).map(|(path, _)| *path)
    }

    /// The path to which the same commit gave the very same content, whatever its name.
    pub(crate) fn renamed(&self) -> Option<PathBuf> {
        let after = self.after.filter(|_| !self.content.is_empty_blob())?;
        self.holder(after, Some(self.before), 0)
    }

    /// Searches only the folders that differ from those of `before`.
    fn holder(&self, tree: ObjectId, before: Option<ObjectId>, depth: usize) -> Option<PathBuf> {
        let before = before.map(|id| self.history.tree(id)).unwrap_or_default();
        let tree = self.history.tree(tree);
        let mut changed: Vec<_> = tree.iter().collect();
        changed.retain(|(name, entry)| before.get(*name) != Some(entry));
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
