//! What Claude Code finds on disk: settings, instruction files, imports, path rules, skills, agents
//! and memory.
//!
//! A [`Workspace`] reads lazily, and remembers what it has parsed. Its own methods are here, in
//! `instructions` and in `skills`. Each other file answers one kind of question about it.

pub(crate) mod agents;
mod dirs;
pub(crate) mod hooks;
pub(crate) mod instructions;
mod inventory;
mod limits;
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
pub(crate) use self::limits::reserve;
pub use self::limits::{Limits, ObservedSizes};
pub(crate) use self::model::Observed;
pub use self::model::Overrides;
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
use crate::spec::{Spec, Survival};
use crate::text::paths;
use crate::tokens::{Family, Tokens};

/// A project on a machine, as one client version and model would load it.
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
    canonical_cwd: OnceCell<PathBuf>,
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
        let version = overrides
            .version
            .or(observed.version)
            .unwrap_or_else(Spec::newest_client);
        let model = model::choose(version, &settings, &overrides, observed);
        for path in settings.ignored_windows(&model) {
            reader.warn(
                path,
                WarningKind::WindowIgnored {
                    min: model.threshold.min_window,
                },
            );
        }
        let limits = Limits::new(&model, &settings, &overrides, ObservedSizes::default());
        let spec = Spec::for_model(version, model);
        let workspace = Self {
            reader,
            machine,
            project,
            settings,
            spec,
            limits,
            overrides,
            observed: observed.clone(),
            parsed: Rc::default(),
        };
        workspace.with_model_of_agent()
    }

    /// An agent's own model outranks the settings, and not a flag or a transcript.
    fn with_model_of_agent(mut self) -> Self {
        let is_open = self.overrides.model.is_none() && self.observed.model.is_none();
        if is_open && let Some(name) = self.agent().and_then(|agent| agent.model.clone()) {
            (self.spec.model, self.limits) = self.other_model(&name);
        }
        self
    }

    /// The agent whose window this is: a subagent, or the one that the main thread runs as.
    pub(crate) fn agent(&self) -> Option<&Agent> {
        let find = || {
            let name = self
                .observed
                .subagent
                .as_ref()
                .or(self.observed.agent.as_ref());
            agents::named(self, name.map(String::as_str).or(self.settings.agent())?)
        };
        self.parsed.own_agent.get_or_init(find).as_ref()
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
        Self::open(
            reader,
            machine.clone(),
            project,
            overrides,
            &Observed::default(),
        )
    }

    /// This workspace, where a session has shown its window's size.
    pub fn with_sizes(mut self, sizes: ObservedSizes) -> Self {
        self.limits = Limits::new(&self.spec.model, &self.settings, &self.overrides, sizes);
        self
    }

    /// This workspace with what `other` has parsed, if the two would load alike. Each window of a
    /// session has a workspace, and most have the same files.
    pub(crate) fn sharing_with(mut self, other: &Self) -> Self {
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
        let overrides = Overrides {
            window: Some(window),
            ..self.overrides.clone()
        };
        let limits = Limits::new(
            &self.spec.model,
            &self.settings,
            &overrides,
            ObservedSizes::default(),
        );
        Self {
            limits,
            overrides,
            ..self.unread()
        }
    }

    /// The same project as it would be with `text` at `path`.
    pub fn with_file(&self, path: &Path, text: String) -> Self {
        Self {
            reader: Rc::new(self.reader.with_file(path, text)),
            ..self.unread()
        }
    }

    /// The model that an alias stands for here, with its limits.
    pub fn other_model(&self, alias: &str) -> (Model, Limits) {
        let model = model::named(self.spec.version, &self.settings, alias);
        let limits = Limits::new(
            &model,
            &self.settings,
            &Overrides::default(),
            ObservedSizes::default(),
        );
        (model, limits)
    }

    /// The days for which the client keeps a session and its checkpoints.
    pub(crate) fn kept_days(&self) -> i64 {
        let usual = self.spec.planning().checkpoints.days;
        self.settings.cleanup_days().unwrap_or(usual)
    }

    fn unread(&self) -> Self {
        Self {
            reader: Rc::clone(&self.reader),
            machine: self.machine.clone(),
            project: self.project.clone(),
            settings: self.settings.clone(),
            spec: self.spec.clone(),
            limits: self.limits,
            overrides: self.overrides.clone(),
            observed: self.observed.clone(),
            parsed: Rc::default(),
        }
    }

    /// An instruction file, parsed once.
    pub fn document(&self, canonical: &Path) -> Option<Rc<Document>> {
        let parse = || warnings::read_document(self, canonical).map(Rc::new);
        self.parsed
            .documents
            .borrow_mut()
            .entry(canonical.to_owned())
            .or_insert_with(parse)
            .clone()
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
        canonical.starts_with(
            self.parsed
                .canonical_cwd
                .get_or_init(|| self.reader.canonicalize(cwd).unwrap_or_else(|| cwd.clone())),
        )
    }

    /// The approvals and counts that the client keeps for the user.
    fn state(&self) -> &Value {
        self.parsed.state.get_or_init(|| {
            self.machine
                .state_file()
                .and_then(|path| self.reader.json(&path))
                .unwrap_or_default()
        })
    }

    fn project_state(&self) -> &Value {
        let projects = &self.state()["projects"];
        let dir = self.project.identity();
        projects
            .get(paths::native(dir))
            .unwrap_or(&projects[paths::with_slashes(dir)])
    }

    fn outside_imports_approved(&self) -> bool {
        self.project_state()["hasClaudeMdExternalIncludesApproved"] == true
    }
}
