//! The project around a working folder.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::{Entry, Reader};

/// The folder that a session starts in, and the flags that it starts with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    pub cwd: PathBuf,
    pub git_root: Option<PathBuf>,
    /// The main checkout, if the git root is a linked worktree.
    pub main_checkout: Option<PathBuf>,
    /// Git's own folder, which all of a repository's worktrees share. It is the repository itself,
    /// if that is bare.
    pub git_dir: Option<PathBuf>,
    /// `--add-dir`
    pub added: Vec<PathBuf>,
    /// `--append-system-prompt`
    pub appended_prompt: Option<String>,
}

impl Project {
    pub fn around(reader: &Reader, cwd: &Path) -> Self {
        let git_root = cwd
            .ancestors()
            .find(|dir| reader.entry(&dir.join(".git")).is_some());
        let linked_to = git_root.and_then(|root| linked_git_dir(reader, root));
        let main = linked_to.as_ref().filter(|dir| dir.ends_with(".git"));
        Self {
            cwd: cwd.to_owned(),
            git_root: git_root.map(Path::to_owned),
            main_checkout: main.and_then(|dir| Some(dir.parent()?.to_owned())),
            git_dir: linked_to.or_else(|| Some(git_root?.join(".git"))),
            ..Self::default()
        }
    }

    /// The worktrees that are linked to this checkout. A linked one has none of its own.
    pub fn worktrees(&self, reader: &Reader) -> Vec<PathBuf> {
        let own = reader.children(&self.root().join(".git/worktrees"));
        let links = own
            .iter()
            .filter_map(|dir| Some(dir.join(reader.text(&dir.join("gitdir"))?.trim()).clean()));
        links
            .filter_map(|link| Some(link.parent()?.to_owned()))
            .collect()
    }

    /// The git root, or else the working folder.
    pub fn root(&self) -> &Path {
        self.git_root.as_deref().unwrap_or(&self.cwd)
    }

    /// The folder that the client files this project's memory and approvals under.
    pub fn identity(&self) -> &Path {
        match self.git_dir.as_deref() {
            Some(bare) if !bare.ends_with(".git") => bare,
            _ => self.main_checkout.as_deref().unwrap_or(self.root()),
        }
    }

    /// The working folder and each above it, as far as the git root.
    pub fn up_to_git_root(&self) -> impl Iterator<Item = &Path> {
        self.cwd.ancestors().take_while(|dir| {
            self.git_root
                .as_ref()
                .is_none_or(|root| dir.starts_with(root))
        })
    }

    /// The folders below the working folder on the way to `path`, from the top.
    pub fn dirs_down_to<'p>(&self, path: &'p Path) -> Vec<&'p Path> {
        let below = |dir: &&Path| dir.starts_with(&self.cwd) && *dir != self.cwd;
        let mut dirs: Vec<_> = path.ancestors().skip(1).take_while(below).collect();
        dirs.reverse();
        dirs
    }
}

/// A worktree's `.git` is a file that points at `GIT_DIR/worktrees/NAME`.
fn linked_git_dir(reader: &Reader, root: &Path) -> Option<PathBuf> {
    let link = root.join(".git");
    let Entry::File { .. } = reader.entry(&link)? else {
        return None;
    };
    let own = root
        .join(reader.text(&link)?.strip_prefix("gitdir:")?.trim())
        .clean();
    let worktrees = own.parent().filter(|dir| dir.ends_with("worktrees"))?;
    Some(worktrees.parent()?.to_owned())
}
