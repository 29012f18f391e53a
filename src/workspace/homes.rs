//! The places that hold skills, commands, agents and output styles. `name` is the folder's, such as `skills`.

use std::path::{Path, PathBuf};

use super::{Level, Workspace};

impl Workspace {
    /// The managed place, then the user's.
    pub(super) fn personal_places(&self, name: &str) -> impl Iterator<Item = (PathBuf, Level)> + use<> {
        let managed = self.machine.managed.as_ref().map(|folder| (place(folder, name), Level::Managed));
        managed.into_iter().chain(self.machine.config().map(|folder| (folder.join(name), Level::User)))
    }

    /// The project's places, nearest first. The one in the home folder is never a project's, and a worktree that
    /// lacks one may have its main checkout's.
    pub(super) fn project_places(&self, name: &str) -> impl Iterator<Item = (PathBuf, Level)> {
        let folders = self.project.up_to_git_root().take_while(|folder| self.machine.home.as_deref() != Some(folder));
        let main = self.project.main_checkout.as_deref();
        let is_lent = self.rules.loading.worktrees_borrow.iter().any(|lent| lent == name);
        let main = main.filter(|_| is_lent && !self.reader.is_folder(&place(self.project.root(), name)));
        folders.chain(main).map(move |folder| (place(folder, name), Level::Project))
    }

    /// The places of `--add-dir`.
    pub(super) fn added_places(&self, name: &str) -> impl Iterator<Item = (PathBuf, Level)> {
        self.project.added.iter().map(move |folder| (place(folder, name), Level::Project))
    }
}

fn place(folder: &Path, name: &str) -> PathBuf {
    folder.join(".claude").join(name)
}
