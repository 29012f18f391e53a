//! What Claude Code finds on disk: settings, instruction files, imports, path rules, skills, agents
//! and memory.
//!
//! A [`Workspace`] reads lazily, and remembers what it has parsed. Its own methods are here, in
//! `instructions` and in `skills`. Each other file answers one kind of question about it.

pub(crate) mod agents;
pub(crate) mod hooks;
pub(crate) mod instructions;
mod inventory;
mod model;
mod near_miss;
pub(crate) mod output_style;
pub(crate) mod plugins;
mod reasons;
pub(crate) mod servers;
mod settings;
pub(crate) mod skills;
pub(crate) mod startup;
pub(crate) mod tools;
mod warnings;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

pub(crate) use self::agents::Agent;
use self::agents::Agents;
pub(crate) use self::hooks::Hook;
use self::instructions::Start;
use self::instructions::exclusions::Exclude;
use self::instructions::loader::RuleFile;
pub use self::instructions::{Document, Scope};
pub(crate) use self::instructions::{
    FileRole, Frontmatter, Import, ImportSite, Instructions, Loaded, Mistake, Pattern, Reason,
    Rejection, Trigger, Wildcard,
};
pub(crate) use self::inventory::{DefeatedScope, Inventory, ScopedRule, TextLink, first_matches};
pub use self::model::{Limits, ObservedSizes, Overrides};
pub(crate) use self::model::{Observed, reserve};
pub(crate) use self::near_miss::NearMiss;
use self::plugins::Plugin;
pub(crate) use self::settings::{
    AUTO_CONTINUE_KEY, CLEANUP_KEY, CacheSetting, SKILL_OVERRIDES_KEY, WINDOW_KEY, WINDOW_VARIABLE,
};
pub use self::settings::{Layer, Level, Settings};
use self::skills::Skills;
pub(crate) use self::skills::{Listed, Loss, Mention, Revealed, Skill, Visibility};
use crate::files::{Disk, Entry, Machine, Project, Reader, WarningKind};
use crate::spec::models::Model;
use crate::spec::{ConfigDir, Spec, Survival};
use crate::text::paths;
use crate::tokens::{Family, Tokens};

/// A project on a machine, as one client version and model would load it.
#[derive(Clone)]
pub struct Workspace {
    pub reader: Rc<Reader>,
    pub machine: Machine,
    pub project: Project,
    pub settings: Settings,
    pub spec: Spec,
    pub limits: Limits,
    overrides: Overrides,
    observed: Observed,
    parsed: Rc<Parsed>,
}

/// What has been read so far.
#[derive(Default)]
struct Parsed {
    documents: RefCell<HashMap<PathBuf, Option<Rc<Document>>>>,
    located: RefCell<HashMap<PathBuf, Option<(PathBuf, Entry)>>>,
    rule_files: RefCell<HashMap<PathBuf, Rc<[RuleFile]>>>,
    state: OnceCell<Value>,
    excludes: OnceCell<Vec<Exclude>>,
    start: OnceCell<Start>,
    plugins: OnceCell<Vec<Plugin>>,
    skills: OnceCell<Skills>,
    agents: OnceCell<Agents>,
    own_agent: OnceCell<Option<Agent>>,
}

impl Workspace {
    /// Reads the settings, and chooses the client version and the model.
    pub fn open(
        reader: Rc<Reader>,
        machine: Machine,
        project: Project,
        overrides: Overrides,
        observed: &Observed,
    ) -> Self {
        let settings = Settings::load(&reader, &machine, &project);
        let version = overrides.version.or(observed.version);
        let version = version.unwrap_or_else(Spec::newest_client);
        let model = model::choose(version, &settings, &overrides, observed);
        let min = model.threshold.min_window;
        for path in settings.ignored_windows(&model) {
            reader.warn(path, WarningKind::WindowIgnored { min });
        }
        let is_model_open = overrides.model.is_none() && observed.model.is_none();
        let mut workspace = Self {
            limits: Limits::new(&model, &settings, &overrides, ObservedSizes::default()),
            spec: Spec::for_model(version, model),
            reader,
            machine,
            project,
            settings,
            overrides,
            observed: observed.clone(),
            parsed: Rc::default(),
        };
        // An agent's own model outranks the settings, and not a flag or a transcript.
        if is_model_open && let Some(name) = workspace.agent().and_then(|it| it.model.clone()) {
            (workspace.spec.model, workspace.limits) = workspace.other_model(&name);
        }
        workspace
    }

    /// The agent whose window this is: a subagent, or the one that the main thread runs as.
    pub(crate) fn agent(&self) -> Option<&Agent> {
        let own = self.parsed.own_agent.get_or_init(|| {
            let observed = &self.observed;
            let logged = observed.subagent.as_deref().or(observed.agent.as_deref());
            agents::named(self, logged.or(self.settings.agent())?)
        });
        own.as_ref()
    }

    pub(crate) fn subagent(&self) -> Option<&Agent> {
        self.agent().filter(|_| self.is_subagent())
    }

    pub fn is_subagent(&self) -> bool {
        self.observed.subagent.is_some()
    }

    /// The project around `cwd` on this machine's disk, with no session to go by.
    pub fn on_disk(machine: &Machine, cwd: &Path, overrides: Overrides) -> Self {
        let reader = Rc::new(Reader::new(Disk));
        let project = Project::around(&reader, cwd);
        let unseen = Observed::default();
        Self::open(reader, machine.clone(), project, overrides, &unseen)
    }

    /// This workspace, where a session has shown its window's size.
    pub fn with_sizes(mut self, sizes: ObservedSizes) -> Self {
        self.limits = Limits::new(&self.spec.model, &self.settings, &self.overrides, sizes);
        self
    }

    /// This workspace with what `other` has parsed, if the two would load alike. Each window of a
    /// session has a workspace, and most have the same files.
    pub(crate) fn sharing_with(mut self, other: &Self) -> Self {
        // These are all that loading depends on and that may differ between the windows.
        let is_alike = Rc::ptr_eq(&self.reader, &other.reader)
            && self.project == other.project
            && self.observed == other.observed
            && self.spec.version == other.spec.version
            && self.spec.model.id == other.spec.model.id
            && self.limits.model_window == other.limits.model_window;
        if is_alike {
            self.parsed = Rc::clone(&other.parsed);
        }
        self
    }

    /// This workspace, where a session has shown what its compactions do.
    pub fn with_survival(mut self, survival: Survival) -> Self {
        self.spec.survival = survival;
        self
    }

    /// This workspace, where measured usage has shown the tokenizer.
    pub fn with_family(mut self, family: Family) -> Self {
        self.spec.model.family = family;
        self
    }

    /// The same project in a window of another size.
    pub fn with_window(&self, window: Tokens) -> Self {
        let mut other = self.clone();
        other.overrides.window = Some(window);
        // Where a file is cut depends on the window, so nothing that is parsed carries over.
        other.parsed = Rc::default();
        other.with_sizes(ObservedSizes::default())
    }

    /// The same project as it would be with `text` at `path`.
    pub fn with_file(&self, path: &Path, text: String) -> Self {
        Self {
            reader: Rc::new(self.reader.with_file(path, text)),
            parsed: Rc::default(),
            ..self.clone()
        }
    }

    /// The model that an alias stands for here, with its limits.
    pub fn other_model(&self, alias: &str) -> (Model, Limits) {
        let model = model::named(self.spec.version, &self.settings, alias);
        // The flags and the session's figures speak of the present model alone.
        let unset = Overrides::default();
        let limits = Limits::new(&model, &self.settings, &unset, ObservedSizes::default());
        (model, limits)
    }

    /// The days for which the client keeps a session and its checkpoints.
    pub(crate) fn kept_days(&self) -> i64 {
        let usual = self.spec.planning().checkpoints.days;
        self.settings.cleanup_days().unwrap_or(usual)
    }

    /// An instruction file, parsed once.
    pub fn document(&self, canonical: &Path) -> Option<Rc<Document>> {
        let mut documents = self.parsed.documents.borrow_mut();
        let parse = || warnings::read_document(self, canonical).map(Rc::new);
        let known = documents.entry(canonical.to_owned());
        known.or_insert_with(parse).clone()
    }

    /// A path's real location and what is there, looked up once.
    fn locate(&self, path: &Path) -> Option<(PathBuf, Entry)> {
        let mut located = self.parsed.located.borrow_mut();
        let found = located.entry(path.to_owned()).or_insert_with(|| {
            let entry = self.reader.entry(path)?;
            Some((self.reader.canonicalize(path)?, entry))
        });
        found.clone()
    }

    /// Whether a real path lies in the working folder.
    fn is_inside(&self, canonical: &Path) -> bool {
        let cwd = &self.project.cwd;
        let located = self.locate(cwd);
        canonical.starts_with(located.as_ref().map_or(cwd, |(real, _)| real))
    }

    /// The approvals and counts that the client keeps for the user.
    fn state(&self) -> &Value {
        let read = || self.reader.json(&self.machine.state_file()?);
        self.parsed.state.get_or_init(|| read().unwrap_or_default())
    }

    fn project_state(&self) -> &Value {
        let projects = &self.state()["projects"];
        let dir = self.project.identity();
        // On Windows the key may have either kind of slash.
        let native = projects.get(paths::native(dir));
        native.unwrap_or(&projects[paths::with_slashes(dir)])
    }
}

/// The folders that hold rules, skills, commands, agents or output styles, each with whose it is.
impl Workspace {
    /// The managed folder, then the user's.
    fn personal_dirs(&self, kind: ConfigDir) -> Vec<(PathBuf, Level)> {
        let managed = self.machine.managed.as_ref();
        let managed = managed.map(|dir| (kind.of_project(dir), Level::Managed));
        let user = self.machine.config_dir(kind).map(|dir| (dir, Level::User));
        managed.into_iter().chain(user).collect()
    }

    /// The project's folders, nearest first.
    fn project_dirs(&self, kind: ConfigDir) -> Vec<(PathBuf, Level)> {
        let project = &self.project;
        // The one in the home folder is the user's, and never a project's.
        let home = self.machine.home.as_deref();
        let mut dirs = Vec::from_iter(project.up_to_git_root().take_while(|dir| home != Some(dir)));
        // A worktree that lacks the folder may have its main checkout's.
        if let Some(main) = &project.main_checkout
            && self.spec.loading.worktrees_borrow.contains(&kind)
            && !self.reader.is_dir(&kind.of_project(project.root()))
        {
            dirs.push(main);
        }
        let dirs = dirs.into_iter().map(|dir| kind.of_project(dir));
        dirs.map(|dir| (dir, Level::Project)).collect()
    }

    /// The personal folders, then the project's.
    fn own_dirs(&self, kind: ConfigDir) -> Vec<(PathBuf, Level)> {
        [self.personal_dirs(kind), self.project_dirs(kind)].concat()
    }

    /// Those, and then the folders of `--add-dir`.
    fn all_dirs(&self, kind: ConfigDir) -> Vec<(PathBuf, Level)> {
        let added = self.project.added.iter();
        let added = added.map(|dir| (kind.of_project(dir), Level::Project));
        self.own_dirs(kind).into_iter().chain(added).collect()
    }

    /// The Markdown files of a folder of agents or commands, at any depth.
    fn markdown_in(&self, dir: &Path) -> Vec<PathBuf> {
        let skipped = &self.spec.loading.unsearched_dirs;
        self.reader.markdown_outside(dir, skipped)
    }

    /// The folders above the git root, which the client doesn't reach.
    fn dirs_above_repository(&self, kind: ConfigDir) -> Vec<PathBuf> {
        let home = self.machine.home.as_deref();
        let upwards = self.project.git_root.iter().flat_map(|it| it.ancestors());
        let above = upwards.take_while(|dir| home != Some(dir)).skip(1);
        let mut dirs: Vec<_> = above.map(|dir| kind.of_project(dir)).collect();
        let mut reached = self.all_dirs(kind);
        reached.retain(|(_, level)| *level == Level::Project);
        dirs.retain(|dir| reached.iter().all(|(own, _)| own != dir));
        dirs
    }
}
