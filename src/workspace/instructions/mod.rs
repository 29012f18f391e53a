//! Which folders give instruction files, in what order: at the start, and when a file is touched.

mod document;
pub(crate) mod exclusions;
mod frontmatter;
pub(crate) mod globs;
pub(crate) mod imports;
pub(crate) mod loader;
pub(crate) mod memory;
mod mistakes;
pub(crate) mod scope;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use self::document::Document;
pub(crate) use self::frontmatter::Frontmatter;
pub(crate) use self::globs::Wildcard;
pub(crate) use self::imports::Import;
pub(crate) use self::loader::{ImportSite, Instructions, Loaded, Reason, Rejection};
use self::loader::{Loader, Wanted};
pub(crate) use self::mistakes::{FileRole, Mistake};
pub use self::scope::Scope;
pub(crate) use self::scope::{ForeignScope, Pattern};
use super::settings::INSTRUCTION_FILES_KEY;
use super::{Level, Workspace};
use crate::files::Project;
use crate::spec::loading::InstructionFiles;
use crate::spec::{ConfigDir, Kind, NAMES};
use crate::text::utf16;

/// The user has chosen other instruction files.
const NOT_CHOSEN: Reason = Reason::TurnedOff {
    by: INSTRUCTION_FILES_KEY,
};

/// The files of the start, and what they mean for AGENTS.md.
#[derive(Debug, Default)]
pub(crate) struct Start {
    pub loaded: Loaded,
    /// The project's CLAUDE.md, if it has one.
    claude_md: Option<PathBuf>,
}

/// The way that a file was touched. Only a read loads a nested AGENTS.md.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Read,
    Other,
}

impl Workspace {
    /// What keeps every instruction file from loading, if anything does.
    pub fn instructions_turned_off(&self) -> Option<Reason> {
        let by = self.settings.instructions_turned_off_by()?;
        Some(Reason::TurnedOff { by })
    }

    /// Why the start-up files of a level don't reach this window, if it is that of a subagent which
    /// goes without them.
    pub(crate) fn withheld_from_agent(&self, level: Level) -> Option<Reason> {
        let without = self.subagent().filter(|it| !it.gets_start_files(level));
        let agent = without?.name.clone();
        Some(Reason::NotForAgent { agent })
    }

    /// The instruction files that load before the user types.
    pub fn at_start(&self) -> &Loaded {
        &self.start().loaded
    }

    /// The file for what must always hold in this project: a shared one that loads at the start, or
    /// else a CLAUDE.md that is yet to be written. Beside a lone AGENTS.md, a new CLAUDE.md would
    /// turn that off.
    pub fn main_instructions(&self) -> PathBuf {
        let cwd = &self.project.cwd;
        let shared = self.at_start().files.iter().filter(|file| {
            file.level == Level::Project
                && file.kind == Kind::Instructions
                && file.import.is_none()
                && file.path.starts_with(self.project.root())
        });
        // One in the working folder itself, or else the outermost.
        let nearest = shared.min_by_key(|file| file.path.parent() != Some(cwd));
        nearest.map_or_else(|| cwd.join(&NAMES.claude_md), |file| file.path.clone())
    }

    /// All that touching `path` loads in a session that has loaded only the start.
    pub fn on_touch(&self, path: &Path, trigger: Trigger) -> Loaded {
        let cwd = self.project.cwd.as_path();
        let is_outside = !path.starts_with(cwd) || self.leads_outside(path);
        if is_outside || self.instructions_turned_off().is_some() {
            return Loaded::default();
        }
        let worktree = self.worktree_holding(path);
        let own_base = worktree.as_deref().unwrap_or(cwd);
        // The start has loaded the other rules of its folders.
        let matching = |base| Wanted {
            unscoped: false,
            base,
            touched: Some(path),
        };
        let mut loader = Loader::new(self, true);
        for (dir, level) in self.personal_dirs(ConfigDir::Rules) {
            loader.rules(&dir, level, matching(own_base));
        }
        for dir in self.project.dirs_down_to(path) {
            // A worktree's top files are copies of those that the start has loaded.
            if !own_base.starts_with(dir) {
                self.load_nested(&mut loader, Wanted::all(dir, Some(path)), trigger);
            }
        }
        for dir in self.start_dirs().filter(|dir| self.has_own_dot_claude(dir)) {
            let base = if dir == cwd { own_base } else { dir };
            let rules = ConfigDir::Rules.of_project(dir);
            loader.rules(&rules, Level::Project, matching(base));
        }
        self.settle(loader.loaded)
    }

    /// What reading any file in a folder below the working folder loads from that folder.
    pub fn in_dir(&self, dir: &Path) -> Loaded {
        let mut loader = Loader::new(self, true);
        self.load_nested(&mut loader, Wanted::all(dir, None), Trigger::Read);
        self.settle(loader.loaded)
    }

    fn start(&self) -> &Start {
        self.parsed.start.get_or_init(|| self.load_start())
    }

    fn load_start(&self) -> Start {
        if self.instructions_turned_off().is_some() {
            return Start::default();
        }
        let mut loader = Loader::new(self, false);
        for (rules, level) in self.personal_dirs(ConfigDir::Rules) {
            // A company's CLAUDE.md lies beside its `.claude`, and the user's inside.
            let dir = match level {
                Level::Managed => self.machine.managed.clone(),
                _ => self.machine.config(),
            };
            let path = dir.unwrap_or_default().join(&NAMES.claude_md);
            loader.file(&path, level, Kind::Instructions);
            loader.rules(&rules, level, Wanted::all(&self.project.cwd, None));
        }
        let mut claude_md = None;
        for dir in self.start_dirs() {
            let own = self.load_dir(&mut loader, Wanted::all(dir, None));
            claude_md = own.or(claude_md);
        }
        // A CLAUDE.md at any level turns off every AGENTS.md, so those come after all of them.
        for dir in self.start_dirs().filter(|it| !self.is_around_worktree(it)) {
            self.load_agents(&mut loader, dir, claude_md.as_deref(), Kind::Instructions);
        }
        if self.settings.loads_added_dirs() {
            for dir in &self.project.added {
                self.load_dir(&mut loader, Wanted::all(dir, None));
            }
        }
        let mut loaded = loader.loaded;
        // A client that reads no AGENTS.md doesn't know the setting either.
        let chosen = self.settings.instruction_files();
        let is_managed_only = self.spec.loading.agents_md && chosen == InstructionFiles::Managed;
        for file in std::mem::take(&mut loaded.files) {
            let unchosen = (is_managed_only && file.level != Level::Managed).then_some(NOT_CHOSEN);
            if let Some(reason) = unchosen.or_else(|| self.withheld_from_agent(file.level)) {
                let rejection = Rejection::new(&file.path, reason, file.import);
                loaded.rejected.push(rejection);
            } else {
                loaded.files.push(file);
            }
        }
        Start { loaded, claude_md }
    }

    /// Loads a folder's files but for AGENTS.md, and returns the first CLAUDE.md among them.
    fn load_dir(&self, loader: &mut Loader, wanted: Wanted) -> Option<PathBuf> {
        let dir = wanted.base;
        let kind = if loader.on_demand {
            Kind::NestedInstructions
        } else {
            Kind::Instructions
        };
        let file = |loader: &mut Loader, name, level| {
            Some(dir.join(name)).filter(|path| loader.file(path, level, kind))
        };
        // A worktree has its own copy of the main checkout's shared files, but not of the local
        // one.
        let mut found = None;
        if !self.is_around_worktree(dir) {
            found = file(loader, &NAMES.claude_md, Level::Project);
        }
        if self.has_own_dot_claude(dir) {
            found = found.or(file(loader, &NAMES.dot_claude_md, Level::Project));
            loader.rules(&ConfigDir::Rules.of_project(dir), Level::Project, wanted);
        }
        found.or(file(loader, &NAMES.claude_local_md, Level::Local))
    }

    fn load_nested(&self, loader: &mut Loader, wanted: Wanted, trigger: Trigger) {
        let own = self.load_dir(loader, wanted);
        if trigger == Trigger::Read {
            let claude_md = self.start().claude_md.as_deref().or(own.as_deref());
            self.load_agents(loader, wanted.base, claude_md, Kind::NestedAgents);
        }
    }

    fn load_agents(&self, loader: &mut Loader, dir: &Path, claude_md: Option<&Path>, kind: Kind) {
        let refusal = match self.settings.instruction_files() {
            _ if !self.spec.loading.agents_md => Some(Reason::TooOld),
            InstructionFiles::Either => claude_md.map(|by| Reason::Shadowed { by: by.to_owned() }),
            InstructionFiles::Both => None,
            InstructionFiles::ClaudeMd | InstructionFiles::Managed => Some(NOT_CHOSEN),
        };
        for path in NAMES.agents_md.iter().map(|name| dir.join(name)) {
            match &refusal {
                Some(reason) => loader.turn_down(&path, reason.clone()),
                None => _ = loader.file(&path, Level::Project, kind),
            }
        }
    }

    /// Leaves out what the start has loaded, and cuts the rest.
    fn settle(&self, mut loaded: Loaded) -> Loaded {
        let files = &mut loaded.files;
        if !self.spec.loading.start_imports_load_again {
            let sent = self.at_start().files.iter().map(Instructions::sent_as);
            let sent: HashSet<_> = sent.collect();
            files.retain(|file| !sent.contains(file.sent_as()));
        }
        for file in files {
            file.cut = self.on_demand_cut(file.kind, &file.document.text);
        }
        loaded
    }

    /// Where the client cuts the text of a file that loads on demand, if it does.
    pub(crate) fn on_demand_cut(&self, kind: Kind, text: &str) -> Option<usize> {
        let loading = &self.spec.loading;
        let max = match kind {
            // A nested AGENTS.md comes through a hook, which has limits of its own.
            Kind::NestedAgents if utf16::len(text) > loading.agents_preview.over_chars => {
                loading.agents_preview.chars
            }
            Kind::NestedAgents => return None,
            _ => loading.on_demand_chars(self.limits.model_window)?,
        };
        Some(utf16::whole_lines(text, max).len()).filter(|cut| *cut < text.len())
    }

    /// Whether a link on the way leads out of the working folder and the added ones. The file need
    /// not exist.
    fn leads_outside(&self, path: &Path) -> bool {
        let Project { cwd, added, .. } = &self.project;
        let mut steps = path.ancestors().take_while(|step| step.starts_with(cwd));
        let mut added = added.iter().filter_map(|dir| self.reader.canonicalize(dir));
        let nearest = steps.find_map(|step| self.reader.canonicalize(step));
        nearest.is_some_and(|real| !self.is_inside(&real) && !added.any(|it| real.starts_with(it)))
    }

    /// Each folder from the top down to the working folder.
    fn start_dirs(&self) -> impl Iterator<Item = &Path> {
        let upwards: Vec<_> = self.project.cwd.ancestors().collect();
        upwards.into_iter().rev()
    }

    /// Whether a folder belongs to the main checkout that this session's worktree lies in.
    fn is_around_worktree(&self, dir: &Path) -> bool {
        let root = self.project.root();
        let main = self.project.main_checkout.as_ref();
        main.is_some_and(|main| dir.starts_with(main) && root.starts_with(dir) && dir != root)
    }

    /// Whether a folder's `.claude` counts. The home folder's may not, once `CLAUDE_CONFIG_DIR` has
    /// replaced it.
    fn has_own_dot_claude(&self, dir: &Path) -> bool {
        let is_replaced = self.machine.moved_config.is_some()
            && self.machine.home.as_deref() == Some(dir)
            && !self.spec.loading.home_folder_loads_beside_config_dir;
        !is_replaced && !self.is_around_worktree(dir)
    }

    /// The worktree below `.claude` that a file lies in, where the client lets patterns count from
    /// there.
    fn worktree_holding(&self, path: &Path) -> Option<PathBuf> {
        let worktrees = ConfigDir::Worktrees.of_project(&self.project.cwd);
        let name = path.strip_prefix(&worktrees).ok()?.iter().next()?;
        Some(worktrees.join(name)).filter(|_| self.spec.loading.worktrees_are_bases)
    }
}
