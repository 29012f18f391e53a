//! Where a session runs: the machine with its folders, variables and clock, and the project on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use path_clean::PathClean;

use super::Reader;
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ConfigDir, NAMES};
use crate::text::paths;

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
        let usual = || Some(self.home.as_ref()?.join(&NAMES.config_dir));
        self.moved_config.clone().or_else(usual)
    }

    /// A folder in the user's configuration folder.
    pub fn config_dir(&self, dir: ConfigDir) -> Option<PathBuf> {
        Some(self.config()?.join(dir.name()))
    }

    /// The file in which the client keeps approvals and counts.
    pub fn state_file(&self) -> Option<PathBuf> {
        // It lies beside `~/.claude`, but inside a folder that replaces that.
        let dir = self.moved_config.as_ref().or(self.home.as_ref())?;
        Some(dir.join(&NAMES.state))
    }

    /// Resolves a path that may be absolute, start with `~/`, or be relative to `base`.
    pub fn resolve(&self, written: &str, base: &Path) -> Option<PathBuf> {
        match written.strip_prefix("~/") {
            Some(rest) => Some(self.home.as_ref()?.join(rest).clean()),
            None => Some(base.join(written).clean()),
        }
    }

    /// The folder in which the client keeps the transcripts or memory of `project`. A long name is
    /// cut and given a hash. The name follows from the path alone, so nothing is read.
    pub fn project_dir(&self, project: &Path) -> Option<PathBuf> {
        let projects = self.config_dir(ConfigDir::Projects)?;
        if let Some(name) = self.variables.get("CLAUDE_CODE_PROJECT_DIR_NAME")
            && !name.is_empty()
            && self.moved_config.is_some()
        {
            return Some(projects.join(name));
        }
        let mut name = paths::dir_name(project);
        let max_chars = TRANSCRIPT.project_dir_chars;
        if name.len() > max_chars {
            // `dir_name` gives only ASCII, so the cut can't fall within a character.
            name = format!("{}-{}", &name[..max_chars], hash(&paths::native(project)));
        }
        Some(projects.join(name))
    }
}

/// The string hash that Java made common, without its sign and in base 36.
fn hash(text: &str) -> String {
    // The client is JavaScript, so a character is a UTF-16 unit.
    let hash = text.encode_utf16().fold(0_i32, |hash, unit| {
        hash.wrapping_mul(31).wrapping_add(unit.into())
    });
    let hash = hash.unsigned_abs();
    let places = (0..=hash.max(1).ilog(36)).rev();
    let digits = places.map(|place| char::from_digit(hash / 36_u32.pow(place) % 36, 36));
    digits.flatten().collect()
}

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
        // A path of another system has no root here, and would lead to our own working folder.
        let mut above = cwd.ancestors().filter(|dir| dir.has_root());
        let git_root = above.find(|dir| reader.entry(&dir.join(".git")).is_some());
        let linked_to = git_root.and_then(|root| linked_git_dir(reader, root));
        // The worktrees of a bare repository have no main checkout.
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
        let worktrees = own.iter().filter_map(|dir| {
            // `gitdir` names the worktree's `.git` file, perhaps by a relative path.
            let link = dir.join(reader.text(&dir.join("gitdir"))?.trim()).clean();
            Some(link.parent()?.to_owned())
        });
        worktrees.collect()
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
        // Every path starts with the empty one, so without git this goes to the top.
        let root = self.git_root.as_deref().unwrap_or(Path::new(""));
        let upwards = self.cwd.ancestors();
        upwards.take_while(move |dir| dir.starts_with(root))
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
    let link = Some(root.join(".git")).filter(|link| reader.is_file(link))?;
    let text = reader.text(&link)?;
    let own = root.join(text.strip_prefix("gitdir:")?.trim()).clean();
    // A submodule's `.git` is such a file too, but points into `modules`.
    let worktrees = own.parent().filter(|dir| dir.ends_with("worktrees"))?;
    Some(worktrees.parent()?.to_owned())
}
