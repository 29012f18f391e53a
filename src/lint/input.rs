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
use crate::window::{self, Counting, Item, Origin, Window};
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
        let (names, cwd) = (&LINT_TABLE.names, &workspace.project.cwd);
        let markdown = repository.paths().iter().filter(|path| {
            // What lies in a folder such as `node_modules` is not the project's to mend.
            names.is_markdown(path)
                && path
                    .strip_prefix(cwd)
                    .is_ok_and(|below| !names.foreign_dirs.lead_to(below))
        });
        let model = &workspace.spec.model;
        let small = model.threshold.without_1m;
        let startup = Vec::from_iter(startup::pieces(workspace).into_iter().map(Rc::new));
        Self {
            repository,
            config,
            paths: PathIndex::new(&workspace.reader, repository.paths(), cwd),
            inventory: Inventory::new(workspace, markdown.cloned().collect()),
            small: (small < workspace.limits.model_window).then(|| workspace.with_window(small)),
            window: window::reconcile(&startup, &[], Origin::Start, model, Counting::Whole),
        }
    }

    /// The items of the first request that come from a file, each with its real path.
    pub(super) fn start_items(&self) -> impl Iterator<Item = (PathBuf, &Item)> {
        let items = self.window.items.iter();
        items.filter_map(|item| Some((self.reader().canonicalize(item.path.as_ref()?)?, item)))
    }

    /// The real path of a file to write. None where a link leads out of the repository.
    pub(super) fn writable(&self, path: &Path) -> Option<PathBuf> {
        let mut above = path.ancestors();
        let (known, real) = above.find_map(|it| Some((it, self.reader().canonicalize(it)?)))?;
        // The nearest step that exists must be the file itself or a folder to make it in.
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
        let dirs = canonical.parent().map(|dir| dir.strip_prefix(self.cwd()));
        let dirs = dirs.into_iter().flatten().flatten();
        dirs.take_while(|name| !name.as_encoded_bytes().starts_with(b"."))
            .any(|name| LINT_TABLE.names.sample_dirs.has(name))
    }
}

/// Tells whether `lint.ignore` names a path.
pub(super) fn ignored_by(config: &Config) -> impl Fn(&Path) -> bool {
    let ignored = gitignore::compile(config.lint.ignore.iter().map(String::as_str));
    move |path| gitignore::ignoring(&ignored, repository::relative(path)).is_some()
}
