//! Where a session runs: the machine's folders and variables, and the project around the working folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use path_clean::PathClean;

use super::{Entry, Reader};
use crate::paths;
use crate::rules::TRANSCRIPT;

/// What the client takes from its surroundings. The default has nothing: a repository seen alone.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub home: Option<PathBuf>,
    /// `CLAUDE_CONFIG_DIR`, where it is set.
    pub moved_config: Option<PathBuf>,
    pub managed: Option<PathBuf>,
    pub variables: BTreeMap<String, String>,
    pub now: Timestamp,
}

impl Machine {
    /// The user's configuration folder.
    pub fn config(&self) -> Option<PathBuf> {
        self.moved_config.clone().or_else(|| Some(self.home.as_ref()?.join(".claude")))
    }

    /// The file in which the client keeps approvals and counts.
    pub fn state_file(&self) -> Option<PathBuf> {
        Some(self.moved_config.as_ref().or(self.home.as_ref())?.join(".claude.json"))
    }

    /// Resolves a path that may be absolute, start with `~/`, or be relative to `base`.
    pub fn resolve(&self, written: &str, base: &Path) -> Option<PathBuf> {
        match written.strip_prefix("~/") {
            Some(rest) => Some(self.home.as_ref()?.join(rest).clean()),
            None => Some(base.join(written).clean()),
        }
    }

    /// The folder in which the client keeps the transcripts or memory of `project`. A long name is cut and given a
    /// hash. The name follows from the path alone, so nothing is read.
    pub fn project_folder(&self, project: &Path) -> Option<PathBuf> {
        let (mut name, most_chars) = (paths::folder_name(project), TRANSCRIPT.project_folder_chars);
        if name.len() > most_chars {
            name = format!("{}-{}", &name[..most_chars], hash(&project.to_string_lossy()));
        }
        Some(self.config()?.join("projects").join(name))
    }
}

/// The string hash that Java made common, without its sign and in base 36.
fn hash(text: &str) -> String {
    let hash = text.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let rests = std::iter::successors(Some(hash.unsigned_abs()), |rest| Some(rest / 36).filter(|rest| *rest > 0));
    let digits: Vec<_> = rests.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    digits.into_iter().rev().collect()
}

/// The folder that a session starts in, and the flags that it starts with.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub cwd: PathBuf,
    pub git_root: Option<PathBuf>,
    /// The main checkout, if the git root is a linked worktree.
    pub main_checkout: Option<PathBuf>,
    /// `--add-dir`
    pub added: Vec<PathBuf>,
    /// `--append-system-prompt`
    pub appended_prompt: Option<String>,
}

impl Project {
    pub fn around(reader: &Reader, cwd: &Path) -> Self {
        let git_root = cwd.ancestors().find(|folder| reader.entry(&folder.join(".git")).is_some());
        Self {
            cwd: cwd.to_owned(),
            git_root: git_root.map(Path::to_owned),
            main_checkout: git_root.and_then(|root| main_checkout(reader, root)),
            ..Self::default()
        }
    }

    /// The git root, or else the working folder.
    pub fn root(&self) -> &Path {
        self.git_root.as_deref().unwrap_or(&self.cwd)
    }

    /// The folder that the client files this project's memory and approvals under.
    pub fn identity(&self) -> &Path {
        self.main_checkout.as_deref().unwrap_or(self.root())
    }

    /// The working folder and each above it, as far as the git root.
    pub fn up_to_git_root(&self) -> impl Iterator<Item = &Path> {
        self.cwd.ancestors().take_while(|folder| self.git_root.as_ref().is_none_or(|root| folder.starts_with(root)))
    }

    /// The folders below the working folder on the way to `path`, from the top.
    pub fn folders_down_to<'p>(&self, path: &'p Path) -> Vec<&'p Path> {
        let below = |folder: &&Path| folder.starts_with(&self.cwd) && *folder != self.cwd;
        let mut folders: Vec<_> = path.ancestors().skip(1).take_while(below).collect();
        folders.reverse();
        folders
    }
}

/// A worktree's `.git` is a file that points at `MAIN/.git/worktrees/NAME`.
fn main_checkout(reader: &Reader, root: &Path) -> Option<PathBuf> {
    let link = root.join(".git");
    let Entry::File { .. } = reader.entry(&link)? else { return None };
    let own = root.join(reader.text(&link)?.strip_prefix("gitdir:")?.trim()).clean();
    let worktrees = own.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
    Some(worktrees.parent()?.parent()?.to_owned())
}
