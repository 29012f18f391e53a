//! The path rules and nested instruction files that the model was sent, and the files that each
//! governs. The client loads them when a file is read, and a quoted passage is no read.

use std::path::{Path, PathBuf};

use super::files::Current;
use crate::spec::NAMES;
use crate::transcript::history::{Entry, Origin};
use crate::workspace::{Scope, Workspace};

pub(super) struct Rule {
    pub path: PathBuf,
    /// None if its file has changed since it was sent.
    pub text: Option<String>,
    /// It governs the files below this folder that its scope, if any, takes in.
    dir: PathBuf,
    scope: Option<Scope>,
}

impl Rule {
    pub(super) fn governs(&self, file: &Path) -> bool {
        file.strip_prefix(&self.dir).is_ok_and(|relative| {
            self.scope
                .as_ref()
                .is_none_or(|scope| scope.matching(relative).is_some())
        })
    }
}

/// Each rule once, as it was last sent.
pub(super) fn sent(entries: &[Entry], workspace: &Workspace, has_disk: bool) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    for Entry { origin, text, .. } in entries {
        let Origin::Rule {
            path,
            patterns,
            imported_by,
        } = origin
        else {
            continue;
        };
        let importer = rules
            .iter()
            .find(|rule| Some(&rule.path) == imported_by.as_ref());
        let (dir, scope) = match importer {
            Some(importer) if patterns.is_empty() => (importer.dir.clone(), importer.scope.clone()),
            _ => (
                governed_dir(path, workspace),
                Scope::new(
                    patterns.iter().map(String::as_str),
                    &workspace.spec.loading.frontmatter,
                ),
            ),
        };
        rules.retain(|rule| rule.path != *path);
        rules.push(Rule {
            path: path.clone(),
            text: Some(text.clone()),
            dir,
            scope,
        });
    }
    if has_disk {
        rules.retain(|rule| workspace.reader.is_file(&rule.path));
        for Rule { path, text, .. } in &mut rules {
            text.take_if(|sent| !Current::read(workspace, path).has_each_line_of(sent));
        }
    }
    rules
}

/// The folder that a file stands in, or its `.claude` does. The patterns of the user's own rules
/// count from the working folder.
fn governed_dir(path: &Path, workspace: &Workspace) -> PathBuf {
    let cwd = &workspace.project.cwd;
    let is_users = workspace
        .machine
        .config()
        .is_some_and(|own| path.starts_with(own));
    let mut dirs = path.ancestors().skip(1);
    // A worktree lies within a `.claude` that is not its own.
    let config = dirs.find(|dir| dir.ends_with(&NAMES.config_dir) && !cwd.starts_with(dir));
    let dir = if is_users {
        None
    } else {
        config.unwrap_or(path).parent()
    };
    dir.unwrap_or(cwd).to_owned()
}
