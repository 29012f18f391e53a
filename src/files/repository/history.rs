//! Whether git once had a path that is gone, and where it went.

use std::path::{Path, PathBuf};

use gix::ObjectId;

use super::git::Git;

/// Each commit that is looked at lies this much further back than the one before.
const STRIDE: f64 = 1.15;

/// The commits that lead to HEAD by first parents.
pub(crate) struct History<'g> {
    git: &'g gix::Repository,
    /// The tree of each, latest first.
    trees: Vec<ObjectId>,
    /// A few of those, opened, with their places. A path that an instruction names has most often
    /// lived for long, so these find it.
    samples: Vec<(usize, gix::Tree<'g>)>,
}

/// A path that has gone.
pub(crate) struct Removal<'g> {
    /// What it last held.
    content: ObjectId,
    /// The tree of the last commit that had it, and of the next. None if HEAD still has it.
    before: gix::Tree<'g>,
    after: Option<gix::Tree<'g>>,
}

impl<'g> History<'g> {
    /// It ends where a shallow clone does, or after `max_commits`.
    pub(super) fn new(git: &'g Git, max_commits: usize) -> Self {
        let git = git.inner();
        let parent = |commit: &gix::Commit<'g>| git.find_commit(commit.parent_ids().next()?).ok();
        let commits = std::iter::successors(git.head_commit().ok(), parent).take(max_commits);
        let trees: Vec<_> = commits
            .filter_map(|commit| Some(commit.tree_id().ok()?.detach()))
            .collect();
        let places =
            std::iter::successors(Some(0), |&place| Some((place as f64 * STRIDE) as usize + 1));
        let places = places
            .take_while(|&place| place + 1 < trees.len())
            .chain(trees.len().checked_sub(1));
        let samples = places
            .filter_map(|place| Some((place, git.find_tree(trees[place]).ok()?)))
            .collect();
        Self {
            git,
            trees,
            samples,
        }
    }

    /// How a path from the repository's root went, if a commit has had it.
    pub(crate) fn removal(&self, path: &Path) -> Option<Removal<'g>> {
        let (had, _) = self
            .samples
            .iter()
            .find(|(_, tree)| content(tree, path).is_some())?;
        let open = |tree: &ObjectId| self.git.find_tree(*tree).ok();
        let last = self.trees[..*had]
            .partition_point(|tree| open(tree).and_then(|tree| content(&tree, path)).is_none());
        let before = open(&self.trees[last])?;
        Some(Removal {
            content: content(&before, path)?,
            before,
            after: last.checked_sub(1).and_then(|next| open(&self.trees[next])),
        })
    }
}

impl Removal<'_> {
    /// The one of `present` that came as this path went: with its content, or else as the only one.
    pub(crate) fn successor<'p>(
        &self,
        present: impl Iterator<Item = &'p Path>,
    ) -> Option<&'p Path> {
        let new = present.filter(|path| content(&self.before, path).is_none());
        let came: Vec<_> = new
            .filter_map(|path| match &self.after {
                Some(after) => Some((path, content(after, path)? == self.content)),
                None => Some((path, false)),
            })
            .collect();
        let same = came.iter().find(|(_, is_same)| *is_same);
        same.or(came.first().filter(|_| came.len() == 1))
            .map(|(path, _)| *path)
    }

    /// The path to which the same commit gave the very same content, whatever its name.
    pub(crate) fn renamed(&self) -> Option<PathBuf> {
        holder(self.after.as_ref()?, Some(&self.before), self.content, 0)
    }
}

fn content(tree: &gix::Tree, path: &Path) -> Option<ObjectId> {
    Some(tree.lookup_entry_by_path(path).ok()??.object_id())
}

/// Searches only the folders that differ from those of `before`.
fn holder(
    tree: &gix::Tree,
    before: Option<&gix::Tree>,
    wanted: ObjectId,
    depth: usize,
) -> Option<PathBuf> {
    tree.iter().filter_map(Result::ok).find_map(|entry| {
        let name = PathBuf::from(entry.filename().to_string());
        let old = before.and_then(|before| before.find_entry(entry.filename().to_owned()));
        match entry.object_id() {
            id if old.as_ref().is_some_and(|old| old.object_id() == id) => None,
            id if id == wanted => Some(name),
            _ if entry.mode().is_tree() && depth < super::tree::MAX_DEPTH => {
                let old = old.and_then(|old| old.object().ok()?.try_into_tree().ok());
                Some(name.join(holder(
                    &entry.object().ok()?.try_into_tree().ok()?,
                    old.as_ref(),
                    wanted,
                    depth + 1,
                )?))
            }
            _ => None,
        }
    })
}
