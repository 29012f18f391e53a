//! The Markdown files that may have been meant to load, wherever a session could take them from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::Reader;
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
    found
        .into_iter()
        .filter(|path| is_markdown(path))
        .map(|path| as_opened(reader, path))
        .collect()
}

/// The name under which the client opens a file. On a disk that ignores case, `claude.md` is its
/// `CLAUDE.md`.
pub(crate) fn as_opened(reader: &Reader, path: PathBuf) -> PathBuf {
    let known = [
        &NAMES.claude_md,
        &NAMES.claude_local_md,
        &NAMES.agents_md[0],
        &NAMES.skill_md,
    ];
    let opened = || {
        let (dir, name) = path.parent().zip(path.file_name())?;
        let right = known
            .iter()
            .find(|known| name != known.as_str() && name.eq_ignore_ascii_case(known))?;
        let right = dir.join(right);
        // Where case matters, that name opens nothing, or a second file that the folder lists.
        (reader.is_file(&right) && !reader.children(dir).contains(&right)).then_some(right)
    };
    opened().unwrap_or(path)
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
