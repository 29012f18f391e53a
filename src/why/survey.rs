//! Every instruction file and skill that a session could come upon, with those that the client turns down.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Obstacle;
use crate::chars;
use crate::repository::unignored;
use crate::rules::loading::NAMES;
use crate::scene::{Scene, Sources};
use crate::workspace::{Instructions, Loaded, Rejection, Skill, Workspace};

/// The search for nested folders stops after this many entries, which matters only in a folder such as `/`.
const MOST_ENTRIES: usize = 500_000;

#[derive(Debug, Default)]
pub struct Survey {
    /// The files that load, each with the folder that must be touched first, if any.
    pub files: Vec<(Instructions, Option<PathBuf>)>,
    pub rejected: Vec<Rejection>,
    /// The skills, each with the folder that must be read first, if any.
    pub skills: Vec<(Rc<Skill>, Option<PathBuf>)>,
}

impl Survey {
    pub fn of(scene: &Scene) -> Self {
        let (workspace, mut survey) = (&scene.workspace, Self::default());
        if scene.sources == Sources::Transcript {
            return survey;
        }
        survey.add(workspace.at_start().clone(), None);
        survey.files.extend(workspace.memory().map(|memory| (memory, None)));
        survey.skills.extend(workspace.skills().all.iter().map(|skill| (Rc::clone(skill), None)));
        survey.rejected.extend(workspace.skills().rejected.iter().cloned());
        for folder in nested_folders(&workspace.project.cwd) {
            survey.add(workspace.in_folder(&folder), Some(&folder));
            survey.skills.extend(
                workspace.nested_skills(&folder).into_iter().map(|skill| (Rc::new(skill), Some(folder.clone()))),
            );
        }
        survey
    }

    fn add(&mut self, loaded: Loaded, folder: Option<&Path>) {
        self.files.extend(loaded.files.into_iter().map(|file| (file, folder.map(Path::to_owned))));
        self.rejected.extend(loaded.rejected);
    }
}

/// A rejection, with the line of the import that it happened at.
pub fn obstacle(workspace: &Workspace, rejection: &Rejection) -> Obstacle {
    let import = rejection.import.as_ref().and_then(|site| {
        let line = chars::line_at(&workspace.reader.text(&site.file)?, site.span.start);
        Some((site.file.clone(), line))
    });
    Obstacle::Rejected { reason: rejection.reason.clone(), import }
}

/// The folders below `cwd` that have instructions of their own.
fn nested_folders(cwd: &Path) -> BTreeSet<PathBuf> {
    let folders =
        unignored(cwd).flatten().take(MOST_ENTRIES).filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()));
    let has_own = |folder: &PathBuf| {
        NAMES.of_instructions().map(String::as_str).chain([".claude"]).any(|name| folder.join(name).exists())
    };
    folders
        .map(ignore::DirEntry::into_path)
        .filter(|folder| folder != cwd && !folder.ends_with(".claude"))
        .filter(has_own)
        .collect()
}
