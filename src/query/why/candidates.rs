//! The Markdown files that may have been meant to load, wherever a session could take them from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::spec::{LINT_TABLE, NAMES};
use crate::workspace::{Workspace, plugins};

/// Those among `files`, which lie below the working folder, and those in the folders above it, in
/// the user's own folder and in the plugins.
pub(crate) fn markdown(workspace: &Workspace, files: &[PathBuf]) -> Vec<PathBuf> {
    let reader = &workspace.reader;
    let is_markdown = |path: &Path| LINT_TABLE.names.is_markdown(path);
    let above = workspace
        .project
        .up_to_git_root()
        .skip(1)
        .take_while(|dir| dir.starts_with(workspace.project.root()));
    let mut found: BTreeSet<_> = above.flat_map(|dir| reader.children(dir)).collect();
    found.extend(files.iter().filter(|path| is_markdown(path)).cloned());

    // The walk that gave `files` follows no link, and the client follows those in a `.claude`.
    for child in config_dirs(workspace, files)
        .iter()
        .flat_map(|dir| reader.children(dir))
    {
        let name = child
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        if LINT_TABLE.names.misspelt_dirs.contains_key(&name) {
            found.extend(reader.find_below(&child, is_markdown));
        } else {
            found.insert(child);
        }
    }
    found.into_iter().filter(|path| is_markdown(path)).collect()
}

/// The folders that may hold rules, skills, commands and agents.
fn config_dirs(workspace: &Workspace, files: &[PathBuf]) -> BTreeSet<PathBuf> {
    let cwd = &workspace.project.cwd;
    let mut dirs = BTreeSet::new();
    for file in files {
        let mut below_cwd = file.ancestors().take_while(|dir| dir != cwd);
        dirs.extend(
            below_cwd
                .find(|dir| dir.ends_with(&NAMES.config_dir))
                .map(Path::to_owned),
        );
    }
    dirs.extend(
        workspace
            .project
            .up_to_git_root()
            .map(|dir| dir.join(&NAMES.config_dir)),
    );
    dirs.extend(workspace.machine.config());
    dirs.extend(
        plugins::enabled(workspace)
            .iter()
            .map(|plugin| plugin.dir.clone()),
    );
    dirs
}
