//! What the client finds on disk: settings, instruction files, imports, path rules, skills, agents and memory.
//!
//! Each file here adds one concern to [`Workspace`], which reads lazily and remembers what it has parsed.

mod agents;
mod braces;
mod comments;
mod document;
mod exclusions;
mod extensions;
mod files;
mod frontmatter;
mod hierarchy;
mod homes;
mod imports;
mod invocation;
mod limits;
mod listing;
mod loaded;
mod loader;
mod memory;
mod misread;
mod place;
mod plugins;
mod reader;
pub mod scope;
mod settings;
mod shape;
mod skill;
mod skills;
mod startup;
mod wildcard;
mod yaml;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use document::Document;
pub use extensions::Hook;
pub use files::{Disk, Entry, Files, extension};
pub use frontmatter::Frontmatter;
pub use hierarchy::Trigger;
pub use imports::Import;
pub use invocation::Mention;
pub use limits::{Known, Limits};
pub use listing::{Listed, Loss};
pub use loaded::{Instructions, Loaded, Reason, Rejection, Site};
pub use place::{Machine, Project};
pub use reader::{LARGEST_FILE_BYTES, Reader};
pub use scope::Scope;
use serde_json::Value;
pub use settings::{Layer, Level, Settings};
pub use skill::{Shown, Skill};
pub use skills::{Revealed, Skills};
pub use startup::base;
pub use wildcard::Wildcard;

use crate::rules::Rules;

/// A project on a machine, as one client version and model would load it.
pub struct Workspace {
    pub reader: Rc<Reader>,
    pub machine: Machine,
    pub project: Project,
    pub settings: Settings,
    pub rules: Rules,
    pub limits: Limits,
    documents: RefCell<HashMap<PathBuf, Option<Rc<Document>>>>,
    located: RefCell<HashMap<PathBuf, Option<(PathBuf, Entry)>>>,
    rule_files: RefCell<HashMap<PathBuf, Rc<[loader::RuleFile]>>>,
    real_cwd: OnceCell<PathBuf>,
    state: OnceCell<Value>,
    excludes: OnceCell<Vec<exclusions::Exclude>>,
    start: OnceCell<hierarchy::Start>,
    plugins: OnceCell<Vec<plugins::Plugin>>,
    skills: OnceCell<Skills>,
}

impl Workspace {
    pub fn new(
        reader: Rc<Reader>,
        machine: Machine,
        project: Project,
        settings: Settings,
        rules: Rules,
        known: Known,
    ) -> Self {
        let workspace = Self {
            limits: Limits::new(&rules.model, &settings, known),
            reader,
            machine,
            project,
            settings,
            rules,
            documents: RefCell::default(),
            located: RefCell::default(),
            rule_files: RefCell::default(),
            real_cwd: OnceCell::new(),
            state: OnceCell::new(),
            excludes: OnceCell::new(),
            start: OnceCell::new(),
            plugins: OnceCell::new(),
            skills: OnceCell::new(),
        };
        workspace.warn_of_ignored_windows();
        workspace
    }

    /// An instruction file, parsed once.
    pub fn document(&self, real: &Path) -> Option<Rc<Document>> {
        let parse = || self.parse_document(real).map(Rc::new);
        self.documents.borrow_mut().entry(real.to_owned()).or_insert_with(parse).clone()
    }

    /// A path's real location and what is there, looked up once.
    fn locate(&self, path: &Path) -> Option<(PathBuf, Entry)> {
        let look = || {
            let entry = self.reader.entry(path)?;
            Some((self.reader.real(path)?, entry))
        };
        self.located.borrow_mut().entry(path.to_owned()).or_insert_with(look).clone()
    }

    /// Whether a real path lies in the working folder.
    fn is_inside(&self, real: &Path) -> bool {
        let cwd = &self.project.cwd;
        real.starts_with(self.real_cwd.get_or_init(|| self.reader.real(cwd).unwrap_or_else(|| cwd.clone())))
    }

    /// The approvals and counts that the client keeps for the user.
    fn state(&self) -> &Value {
        self.state
            .get_or_init(|| self.machine.state_file().and_then(|path| self.reader.json(&path)).unwrap_or_default())
    }

    fn project_state(&self) -> &Value {
        let projects = &self.state()["projects"];
        let key = self.project.identity().to_string_lossy();
        projects.get(&*key).unwrap_or(&projects[key.replace(std::path::MAIN_SEPARATOR, "/")])
    }

    fn outside_imports_approved(&self) -> bool {
        self.project_state()["hasClaudeMdExternalIncludesApproved"] == true
    }
}
