//! Which folders give instruction files, in what order: at the start, and when a file is touched.

mod braces;
mod comments;
mod document;
pub(crate) mod exclusions;
mod frontmatter;
pub(crate) mod globs;
pub(crate) mod imports;
mod loaded;
pub(crate) mod loader;
pub(crate) mod memory;
mod mistakes;
pub(crate) mod scope;
mod wildcard;
mod yaml;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use self::document::Document;
pub(crate) use self::frontmatter::Frontmatter;
pub(crate) use self::imports::Import;
pub(crate) use self::loaded::{ImportSite, Instructions, Loaded, Reason, Rejection};
use self::loader::{Loader, Wanted};
pub(crate) use self::mistakes::{FileRole, Mistake};
pub use self::scope::Scope;
pub(crate) use self::scope::{ForeignScope, Pattern};
pub(crate) use self::wildcard::Wildcard;
use super::settings::INSTRUCTION_FILES_KEY;
use super::{Level, Workspace, dirs};
use crate::spec::loading::InstructionFiles;
use crate::spec::{ConfigDir, Kind, NAMES};
use crate::text::utf16;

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
        self.settings
            .instructions_turned_off_by()
            .map(|by| Reason::TurnedOff { by })
    }

    /// Why the start-up files of a level don't reach this window, if it is that of a subagent which
    /// goes without them.
    pub(crate) fn withheld_from_agent(&self, level: Level) -> Option<Reason> {
        let agent = self
            .subagent()
            .filter(|agent| !agent.gets_start_files(level))?;
        Some(Reason::NotForAgent {
            agent: agent.name.clone(),
        })
    }

    /// The instruction files that load before the user types.
    pub fn at_start(&self) -> &Loaded {
        &self.start().loaded
    }

    /// The file for what must always hold in this project: a shared one that loads at the start, or
    /// else a CLAUDE.md that is yet to be written. Beside a lone AGENTS.md, a new CLAUDE.md would
    /// turn that off.
    pub fn main_instructions(&self) -> PathBuf {
        let root = self.project.root();
        let is_shared = |file: &&Instructions| {
            file.level == Level::Project && file.kind == Kind::Instructions && file.import.is_none()
        };
        let in_project = self
            .at_start()
            .files
            .iter()
            .filter(is_shared)
            .filter(|file| file.path.starts_with(root));
        let in_cwd_first =
            in_project.min_by_key(|file| file.path.parent() != Some(&self.project.cwd));
        in_cwd_first.map_or_else(
            || self.project.cwd.join(&NAMES.claude_md),
            |file| file.path.clone(),
        )
    }

    /// All that touching `path` loads in a session that has loaded only the start.
    pub fn on_touch(&self, path: &Path, trigger: Trigger) -> Loaded {
        let cwd = self.project.cwd.as_path();
        if !path.starts_with(cwd)
            || self.leads_outside(path)
            || self.instructions_turned_off().is_some()
        {
            return Loaded::default();
        }
        let worktree = self.worktree_holding(path);
        let matching = |base| Wanted {
            unscoped: false,
            base,
            touched: Some(path),
        };
        let mut loader = Loader::new(self, true);
        for (dir, level) in dirs::personal(self, ConfigDir::Rules) {
            loader.rules(&dir, level, matching(worktree.as_deref().unwrap_or(cwd)));
        }
        for dir in self.project.dirs_down_to(path) {
            if worktree
                .as_ref()
                .is_none_or(|worktree| !worktree.starts_with(dir))
            {
                self.load_nested(&mut loader, dir, Some(path), trigger);
            }
        }
        for dir in self
            .start_dirs()
            .into_iter()
            .filter(|dir| self.has_own_dot_claude(dir))
        {
            let base = if dir == cwd {
                worktree.as_deref().unwrap_or(cwd)
            } else {
                dir
            };
            loader.rules(
                &ConfigDir::Rules.of_project(dir),
                Level::Project,
                matching(base),
            );
        }
        self.settle(loader.loaded)
    }

    /// What reading any file in a folder below the working folder loads from that folder.
    pub fn in_dir(&self, dir: &Path) -> Loaded {
        let mut loader = Loader::new(self, true);
        self.load_nested(&mut loader, dir, None, Trigger::Read);
        self.settle(loader.loaded)
    }

    fn start(&self) -> &Start {
        self.parsed.start.get_or_init(|| {
            if self.instructions_turned_off().is_some() {
                Start::default()
            } else {
                self.load_start()
            }
        })
    }

    fn load_start(&self) -> Start {
        let mut loader = Loader::new(self, false);
        let unscoped = |base| Wanted {
            unscoped: true,
            base,
            touched: None,
        };
        let personal = [
            (self.machine.managed.clone(), Level::Managed),
            (self.machine.config(), Level::User),
        ];
        let personal = personal
            .into_iter()
            .filter_map(|(dir, level)| Some((dir?, level)));
        for ((dir, level), (rules, _)) in personal.zip(dirs::personal(self, ConfigDir::Rules)) {
            loader.file(&dir.join(&NAMES.claude_md), level, Kind::Instructions);
            loader.rules(&rules, level, unscoped(&self.project.cwd));
        }
        let dirs = self.start_dirs();
        let found: Vec<_> = dirs
            .iter()
            .map(|dir| self.load_dir(&mut loader, unscoped(dir)))
            .collect();
        let claude_md = found.into_iter().flatten().next_back();
        for dir in dirs.iter().filter(|dir| !self.is_around_worktree(dir)) {
            self.load_agents(&mut loader, dir, claude_md.as_deref(), Kind::Instructions);
        }
        if self.settings.loads_added_dirs() {
            for dir in &self.project.added {
                self.load_dir(&mut loader, unscoped(dir));
            }
        }
        let mut loaded = loader.loaded;
        let is_managed_only = self.instruction_files() == InstructionFiles::Managed;
        for file in std::mem::take(&mut loaded.files) {
            let turned_off =
                (is_managed_only && file.level != Level::Managed).then_some(Reason::TurnedOff {
                    by: INSTRUCTION_FILES_KEY,
                });
            match turned_off.or_else(|| self.withheld_from_agent(file.level)) {
                Some(reason) => loaded.rejected.push(Rejection {
                    path: file.path,
                    reason,
                    import: file.import,
                }),
                None => loaded.files.push(file),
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

    fn load_nested(
        &self,
        loader: &mut Loader,
        dir: &Path,
        touched: Option<&Path>,
        trigger: Trigger,
    ) {
        let own = self.load_dir(
            loader,
            Wanted {
                unscoped: true,
                base: dir,
                touched,
            },
        );
        if trigger == Trigger::Read {
            self.load_agents(
                loader,
                dir,
                self.start().claude_md.as_deref().or(own.as_deref()),
                Kind::NestedAgents,
            );
        }
    }

    fn load_agents(&self, loader: &mut Loader, dir: &Path, claude_md: Option<&Path>, kind: Kind) {
        let refusal = match self.instruction_files() {
            _ if !self.spec.loading.agents_md => Some(Reason::TooOld),
            InstructionFiles::Either => claude_md.map(|by| Reason::Shadowed { by: by.to_owned() }),
            InstructionFiles::Both => None,
            InstructionFiles::ClaudeMd | InstructionFiles::Managed => Some(Reason::TurnedOff {
                by: INSTRUCTION_FILES_KEY,
            }),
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
        let loading = &self.spec.loading;
        if !loading.start_imports_load_again {
            let from_start: HashSet<_> = self
                .at_start()
                .files
                .iter()
                .map(Instructions::sent_as)
                .collect();
            loaded
                .files
                .retain(|file| !from_start.contains(file.sent_as()));
        }
        for file in &mut loaded.files {
            file.cut = self.on_demand_cut(file.kind, &file.document.text);
        }
        loaded
    }

    /// Where the client cuts the text of a file that loads on demand, if it does.
    pub(crate) fn on_demand_cut(&self, kind: Kind, text: &str) -> Option<usize> {
        let loading = &self.spec.loading;
        let max = match kind {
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
        let mut steps = path
            .ancestors()
            .take_while(|step| step.starts_with(&self.project.cwd));
        let Some(canonical) = steps.find_map(|step| self.reader.canonicalize(step)) else {
            return false;
        };
        let mut added = self
            .project
            .added
            .iter()
            .filter_map(|dir| self.reader.canonicalize(dir));
        !self.is_inside(&canonical) && !added.any(|dir| canonical.starts_with(dir))
    }

    fn instruction_files(&self) -> InstructionFiles {
        if self.spec.loading.agents_md {
            self.settings.instruction_files()
        } else {
            InstructionFiles::ClaudeMd
        }
    }

    /// Each folder from the top down to the working folder.
    fn start_dirs(&self) -> Vec<&Path> {
        let mut dirs: Vec<_> = self.project.cwd.ancestors().collect();
        dirs.reverse();
        dirs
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
        if !self.spec.loading.worktrees_are_bases {
            return None;
        }
        let worktrees = ConfigDir::Worktrees.of_project(&self.project.cwd);
        let name = path.strip_prefix(&worktrees).ok()?.iter().next()?;
        Some(worktrees.join(name))
    }
}
