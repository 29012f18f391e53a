//! What a lint is given: the inventory of a session that starts in one folder, and the repository
//! around it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::mentions::PathIndex;
use crate::config::Config;
use crate::files::repository::Repository;
use crate::files::{gitignore, repository};
use crate::spec::{LINT_TABLE, NAMES};
use crate::window;
use crate::window::{Counting, Origin, Window};
use crate::workspace::{Inventory, Scope, Workspace, startup};

pub(crate) struct LintInput<'s> {
    pub repository: &'s Repository,
    pub config: &'s Config,
    pub inventory: Inventory<'s>,
    /// The same session in the smaller window that some people have, if the assumed one is larger.
    pub small: Option<Workspace>,
    /// The first request.
    pub window: Window,
    pub(super) paths: PathIndex<'s>,
}

/// Nearly every question of a lint is one for the inventory.
impl<'s> Deref for LintInput<'s> {
    type Target = Inventory<'s>;

    fn deref(&self) -> &Inventory<'s> {
        &self.inventory
    }
}

impl<'s> LintInput<'s> {
    pub(crate) fn new(
        repository: &'s Repository,
        config: &'s Config,
        workspace: &'s Workspace,
    ) -> Self {
        let names = &LINT_TABLE.names;
        let is_ours = |path: &Path| {
            path.strip_prefix(&workspace.project.cwd)
                .is_ok_and(|below| !names.foreign_dirs.lead_to(below))
        };
        let markdown = repository
            .paths()
            .iter()
            .filter(|path| names.is_markdown(path) && is_ours(path));
        let small = workspace.spec.model.threshold.without_1m;
        let startup: Vec<_> = startup::pieces(workspace)
            .into_iter()
            .map(Rc::new)
            .collect();
        Self {
            repository,
            config,
            paths: PathIndex::new(
                &workspace.reader,
                repository.paths(),
                &workspace.project.cwd,
            ),
            inventory: Inventory::new(workspace, markdown.cloned().collect()),
            small: (small < workspace.limits.model_window).then(|| workspace.with_window(small)),
            window: window::reconcile(
                &startup,
                &[],
                Origin::Start,
                &workspace.spec.model,
                Counting::Whole,
            ),
        }
    }

    /// The real path of a file to write. None where a link leads out of the repository.
    pub(super) fn writable(&self, path: &Path) -> Option<PathBuf> {
        let (known, real) = path
            .ancestors()
            .find_map(|known| Some((known, self.reader().canonicalize(known)?)))?;
        let is_place = known == path || self.reader().is_dir(&real);
        let rest = path.iter().skip(known.iter().count());
        let is_writable = is_place && !self.repository.is_out_of_sight(path);
        is_writable.then(|| real.iter().chain(rest).collect())
    }

    /// What the client makes of a rule's `paths`. None if the rule would load at the start.
    pub(super) fn scope_of(&self, patterns: &[String]) -> Option<Scope> {
        let syntax = &self.workspace.spec.loading.frontmatter;
        Scope::new(patterns.iter().map(String::as_str), syntax)
    }

    /// Whether a new CLAUDE.md in a folder would take the place of an AGENTS.md.
    pub(super) fn reads_agents_md_in(&self, dir: &Path) -> bool {
        let has = |name| self.reader().is_file(&dir.join(name));
        !has(&NAMES.claude_md) && NAMES.agents_md.iter().any(has)
    }

    /// Whether a file lies among templates or examples, and not in a tool's own folder of that
    /// name.
    pub(crate) fn is_sample(&self, canonical: &Path) -> bool {
        let dirs = canonical
            .parent()
            .and_then(|dir| dir.strip_prefix(self.cwd()).ok())
            .into_iter()
            .flatten();
        dirs.take_while(|name| !name.as_encoded_bytes().starts_with(b"."))
            .any(|name| LINT_TABLE.names.sample_dirs.has(name))
    }
}

/// Tells whether `lint.ignore` names a path.
pub(super) fn ignored_by(config: &Config) -> impl Fn(&Path) -> bool {
    let ignored = gitignore::compile(config.lint.ignore.iter().map(String::as_str));
    move |path| gitignore::ignoring(&ignored, repository::relative(path)).is_some()
}
