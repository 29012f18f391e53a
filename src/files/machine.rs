//! The machine that a session runs on: its folders, its variables and its clock.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use path_clean::PathClean;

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
        self.moved_config
            .clone()
            .or_else(|| Some(self.home.as_ref()?.join(&NAMES.config_dir)))
    }

    /// A folder in the user's configuration folder.
    pub fn config_dir(&self, dir: ConfigDir) -> Option<PathBuf> {
        Some(self.config()?.join(dir.name()))
    }

    /// The file in which the client keeps approvals and counts.
    pub fn state_file(&self) -> Option<PathBuf> {
        Some(
            self.moved_config
                .as_ref()
                .or(self.home.as_ref())?
                .join(&NAMES.state),
        )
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
        if let Some(name) = self.variable("CLAUDE_CODE_PROJECT_DIR_NAME")
            && self.moved_config.is_some()
        {
            return Some(projects.join(name));
        }
        let mut name = paths::dir_name(project);
        let max_chars = TRANSCRIPT.project_dir_chars;
        if name.len() > max_chars {
            name = format!("{}-{}", &name[..max_chars], hash(&paths::native(project)));
        }
        Some(projects.join(name))
    }

    fn variable(&self, name: &str) -> Option<&String> {
        self.variables.get(name).filter(|value| !value.is_empty())
    }
}

/// The string hash that Java made common, without its sign and in base 36.
fn hash(text: &str) -> String {
    let hash = text.encode_utf16().fold(0_i32, |hash, unit| {
        hash.wrapping_mul(31).wrapping_add(unit.into())
    });
    let rests = std::iter::successors(Some(hash.unsigned_abs()), |rest| {
        Some(rest / 36).filter(|rest| *rest > 0)
    });
    let digits: Vec<_> = rests
        .filter_map(|rest| char::from_digit(rest % 36, 36))
        .collect();
    digits.into_iter().rev().collect()
}
