//! Symlinks that became ordinary files which hold their target's path. Git checks a link out like
//! that where it may make none, as is usual on Windows, and the client then takes it for text.

use std::path::{Path, PathBuf};

use super::Inventory;
use crate::files::{Entry, Reader};
use crate::spec::{ConfigDir, NAMES};

/// A longer file is not opened to see whether it is a path.
const MAX_BYTES: u64 = 512;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TextLink {
    pub path: PathBuf,
    /// The real path of the file or folder that it names.
    pub target: PathBuf,
}

impl TextLink {
    /// Those that stand where the client looks for instructions, skills or agents.
    pub(crate) fn all(inventory: &Inventory) -> Vec<Self> {
        let reader = inventory.reader();
        let mut paths = Vec::from_iter(inventory.documents().map(|(path, _)| path.to_owned()));
        let nested = inventory.nested.iter().map(|(dir, _)| dir.as_path());
        for dir in inventory.workspace.project.up_to_git_root().chain(nested) {
            paths.push(dir.join(&NAMES.config_dir));
            for kind in [ConfigDir::Rules, ConfigDir::Commands, ConfigDir::Agents] {
                paths.extend(reader.find_below(&kind.of_project(dir), |_| true));
            }
            let skills = ConfigDir::Skills.of_project(dir);
            for own in reader.children(&skills) {
                paths.extend([own.join(&NAMES.skill_md), own]);
            }
            paths.push(skills);
        }
        paths.sort();
        paths.dedup();
        let links = paths.iter().filter_map(|path| Self::at(reader, path));
        links.collect()
    }

    /// Git writes no line end after the target, and an editor would.
    fn at(reader: &Reader, path: &Path) -> Option<Self> {
        let Entry::File {
            bytes: 1..=MAX_BYTES,
            ..
        } = reader.entry(path)?
        else {
            return None;
        };
        let path = reader.canonicalize(path)?;
        let text = reader.text(&path).filter(|text| !text.contains('\n'))?;
        let target = reader.canonicalize(&path.parent()?.join(text))?;
        // A link to a file is a file, and one to a folder has a folder's name.
        let fits = reader.is_file(&target) || path.extension().is_none_or(|it| it != "md");
        (fits && !path.starts_with(&target)).then_some(Self { path, target })
    }
}
