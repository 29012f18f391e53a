//! The folders that hold rules, skills, commands, agents and output styles, each with whose it is.

use std::path::PathBuf;

use super::{Level, Workspace};
use crate::spec::ConfigDir;

/// The managed folder, then the user's.
pub(crate) fn personal(workspace: &Workspace, kind: ConfigDir) -> Vec<(PathBuf, Level)> {
    let machine = &workspace.machine;
    let managed = machine
        .managed
        .as_ref()
        .map(|dir| (kind.of_project(dir), Level::Managed));
    let user = machine.config_dir(kind).map(|dir| (dir, Level::User));
    managed.into_iter().chain(user).collect()
}

/// The project's folders, nearest first. The one in the home folder is never a project's, and a
/// worktree that lacks one may have its main checkout's.
pub(crate) fn project(workspace: &Workspace, kind: ConfigDir) -> Vec<(PathBuf, Level)> {
    let project = &workspace.project;
    let home = workspace.machine.home.as_deref();
    let mut dirs: Vec<_> = project
        .up_to_git_root()
        .take_while(|dir| home != Some(dir))
        .collect();
    if let Some(main) = &project.main_checkout
        && workspace.spec.loading.worktrees_borrow.contains(&kind)
        && !workspace.reader.is_dir(&kind.of_project(project.root()))
    {
        dirs.push(main);
    }
    dirs.into_iter()
        .map(|dir| (kind.of_project(dir), Level::Project))
        .collect()
}

/// Those above the git root, which the client doesn't reach.
pub(crate) fn above_repository(workspace: &Workspace, kind: ConfigDir) -> Vec<PathBuf> {
    let home = workspace.machine.home.as_deref();
    let root = workspace.project.git_root.iter();
    let above = root.flat_map(|root| root.ancestors().take_while(|dir| home != Some(dir)).skip(1));
    let mut dirs: Vec<_> = above.map(|dir| kind.of_project(dir)).collect();
    let reached = [project(workspace, kind), added(workspace, kind)].concat();
    dirs.retain(|dir| reached.iter().all(|(own, _)| own != dir));
    dirs
}

/// The folders of `--add-dir`.
pub(crate) fn added(workspace: &Workspace, kind: ConfigDir) -> Vec<(PathBuf, Level)> {
    workspace
        .project
        .added
        .iter()
        .map(|dir| (kind.of_project(dir), Level::Project))
        .collect()
}
