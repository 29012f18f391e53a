//! Git's index and objects, read through a library. No filter, hook or other program that a
//! configuration names runs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::Flags;
pub(crate) use gix::index::entry::Mode;
use gix::object::tree::EntryKind;
use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use super::HEAD;
use super::tree::{Children, FileContent, MAX_DEPTH, Node};

/// A few objects can name each other so as to unfold into billions of paths.
const MAX_PATHS: usize = 2_000_000;
/// No system allows a link a longer target.
const LONGEST_LINK_BYTES: u64 = 4096;
const PACK_CACHE_BYTES: usize = 16 << 20;

pub(crate) struct Git(gix::Repository);

/// The paths in git's index. Without git there are none.
#[derive(Default)]
pub(crate) struct Tracked(Option<gix::index::File>);

impl Git {
    /// Opens a checkout's repository, if it has one, without the user's or the system's
    /// configuration.
    pub(crate) fn open(checkout: &Path) -> Result<Option<Self>> {
        let own = checkout.join(".git");
        if !own.is_file() && !own.join("HEAD").exists() {
            return Ok(None);
        }
        // The library would wait on a pipe, and read a device without end.
        for name in ["HEAD", "config", "commondir", "index", "packed-refs"] {
            ensure!(
                own.join(name).metadata().ok().is_none_or(|it| it.is_file()),
                ".git/{name} is not a regular file"
            );
        }
        let mut git = gix::open_opts(checkout, gix::open::Options::isolated())?;
        // A folder is stored as a chain of changes, which its other versions share.
        git.objects
            .set_pack_cache(|| Box::new(MemoryCappedHashmap::new(PACK_CACHE_BYTES)));
        Ok(Some(Self(git)))
    }

    pub(crate) fn tracked(&self) -> Result<Tracked> {
        Ok(Tracked(
            self.0
                .index_path()
                .exists()
                .then(|| self.0.open_index())
                .transpose()?,
        ))
    }

    pub(super) fn inner(&self) -> &gix::Repository {
        &self.0
    }

    /// Whether its refs are in the reftable format, which the library doesn't read.
    pub(super) fn has_reftable(&self) -> bool {
        self.0.common_dir().join("reftable").is_dir()
    }

    /// Whether it was cloned with a filter, and so fetches objects only when git needs them.
    pub(super) fn is_partial(&self) -> bool {
        let mut packs = std::fs::read_dir(self.0.common_dir().join("objects/pack"))
            .into_iter()
            .flatten()
            .flatten();
        packs.any(|file| {
            file.path()
                .extension()
                .is_some_and(|extension| extension == "promisor")
        })
    }

    /// The patterns by which this checkout's owner keeps files to themselves.
    pub(crate) fn exclude_file(&self) -> PathBuf {
        self.0.common_dir().join("info/exclude")
    }

    /// The tree where HEAD left `revision`, so that what others have done there since is not taken
    /// for our change. Without shared history, as in a shallow clone, it is the revision's own.
    pub(crate) fn tree_before(&self, revision: &str) -> Result<Node> {
        // Before the first commit, everything is new.
        if revision == HEAD && self.0.head()?.is_unborn() {
            return Ok(Node::Dir(Children::new()));
        }
        let commit = self
            .0
            .rev_parse_single(revision)?
            .object()?
            .peel_to_commit()?
            .id;
        let fork = self
            .0
            .head_id()
            .ok()
            .and_then(|head| self.0.merge_base(commit, head).ok()?);
        let tree = self
            .0
            .find_commit(fork.map_or(commit, |fork| fork.detach()))?
            .tree_id()?;
        self.dir(tree.detach(), 0, &mut 0)
    }

    /// The tree that a commit would record now, from the repository's index or from `other_index`.
    pub(crate) fn staged_tree(&self, other_index: Option<&Path>) -> Result<Node> {
        let path = other_index.map_or_else(|| self.0.index_path(), Path::to_owned);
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
            children.insert(
                entry
                    .filename
                    .to_os_str()
                    .map_or_else(|_| entry.filename.to_string().into(), Into::into),
                node,
            );
        }
        Ok(Node::Dir(children))
    }

    fn node(&self, kind: EntryKind, id: ObjectId, depth: usize, paths: &mut usize) -> Result<Node> {
        Ok(match kind {
            EntryKind::Blob | EntryKind::BlobExecutable => Node::File(FileContent::Blob(id)),
            EntryKind::Tree if depth < MAX_DEPTH => self.dir(id, depth, paths)?,
            EntryKind::Link
                if self
                    .size(id)
                    .is_some_and(|bytes| bytes <= LONGEST_LINK_BYTES) =>
            {
                Node::Link(self.blob(id)?.to_path_lossy().into_owned())
            }
            _ => Node::Unseen,
        })
    }
}

impl Tracked {
    pub(crate) fn mode(&self, path: &Path) -> Option<Mode> {
        let index = self.0.as_ref()?;
        with_git_spelling(path, |path| index.entry_range(path))
            .map(|found| index.entries()[found.start].mode)
    }

    pub(crate) fn has_dir(&self, path: &Path) -> bool {
        let holds = |index: &gix::index::File| {
            with_git_spelling(&path.join(""), |prefix| {
                index.prefixed_entries_range(prefix)
            })
            .is_some()
        };
        self.0.as_ref().is_some_and(holds)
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

fn with_git_spelling<T>(path: &Path, look_up: impl FnOnce(&BStr) -> T) -> T {
    look_up(&gix::path::to_unix_separators_on_windows(
        path.as_os_str().as_encoded_bytes().as_bstr(),
    ))
}
