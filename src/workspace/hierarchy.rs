//! Which folders give instruction files, in what order: at the start, and when a file is touched.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::loader::{Loader, Wanted};
use super::{Instructions, Level, Loaded, Reason, Rejection, Workspace};
use crate::chars;
use crate::rules::Kind;
use crate::rules::loading::NAMES;
use crate::rules::loading::{InstructionFiles, SETTINGS};

const TURNED_OFF: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
const AGENTS_PLUGIN: &str = "agents-md@builtin";
const AGENTS_OPTION: &str = "instructionFiles";

/// The files of the start, and what they mean for AGENTS.md.
#[derive(Debug, Default)]
pub struct Start {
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
    /// Whether any instruction file loads at all.
    pub fn instructions_turned_off(&self) -> Option<Reason> {
        self.settings.is_on(TURNED_OFF).then_some(Reason::TurnedOff { by: TURNED_OFF })
    }

    /// The instruction files that load before the user types.
    pub fn at_start(&self) -> &Loaded {
        &self.start().loaded
    }

    /// All that touching `path` loads in a session that has loaded only the start.
    pub fn on_touch(&self, path: &Path, trigger: Trigger) -> Loaded {
        let cwd = self.project.cwd.as_path();
        if !path.starts_with(cwd) || self.leads_outside(path) || self.instructions_turned_off().is_some() {
            return Loaded::default();
        }
        let worktree = self.worktree_holding(path);
        let matching = |base| Wanted { unscoped: false, base, touched: Some(path) };
        let mut loader = Loader::new(self, true);
        for (folder, level) in self.personal_places("rules") {
            loader.rules(&folder, level, matching(worktree.as_deref().unwrap_or(cwd)));
        }
        for folder in self.project.folders_down_to(path) {
            if worktree.as_ref().is_none_or(|worktree| !worktree.starts_with(folder)) {
                self.load_nested(&mut loader, folder, Some(path), trigger);
            }
        }
        for folder in self.start_folders().into_iter().filter(|folder| self.has_own_dot_claude(folder)) {
            let base = worktree.as_deref().filter(|_| folder == cwd).unwrap_or(folder);
            loader.rules(&folder.join(&NAMES.rules), Level::Project, matching(base));
        }
        self.settle(loader.loaded)
    }

    /// What reading any file in a folder below the working folder loads from that folder.
    pub fn in_folder(&self, folder: &Path) -> Loaded {
        let mut loader = Loader::new(self, true);
        self.load_nested(&mut loader, folder, None, Trigger::Read);
        self.settle(loader.loaded)
    }

    fn start(&self) -> &Start {
        self.start
            .get_or_init(|| if self.instructions_turned_off().is_some() { Start::default() } else { self.load_start() })
    }

    fn load_start(&self) -> Start {
        let mut loader = Loader::new(self, false);
        let unscoped = |base| Wanted { unscoped: true, base, touched: None };
        let personal = [(self.machine.managed.clone(), Level::Managed), (self.machine.config(), Level::User)];
        let personal = personal.into_iter().filter_map(|(folder, level)| Some((folder?, level)));
        for ((folder, level), (rules, _)) in personal.zip(self.personal_places("rules")) {
            loader.file(&folder.join(&NAMES.shared), level, Kind::Instructions);
            loader.rules(&rules, level, unscoped(&self.project.cwd));
        }
        let folders = self.start_folders();
        let found: Vec<_> = folders.iter().map(|folder| self.load_folder(&mut loader, unscoped(folder))).collect();
        let claude_md = found.into_iter().flatten().next_back();
        for folder in folders.iter().filter(|folder| !self.is_around_worktree(folder)) {
            self.load_agents(&mut loader, folder, claude_md.as_deref(), Kind::Instructions);
        }
        if self.settings.is_on("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD") {
            for folder in &self.project.added {
                self.load_folder(&mut loader, unscoped(folder));
            }
        }
        let mut loaded = loader.loaded;
        if self.instruction_files() == InstructionFiles::Managed {
            let reason = Reason::TurnedOff { by: AGENTS_OPTION };
            let others = loaded.files.extract_if(.., |file| file.level != Level::Managed);
            let rejection =
                |file: Instructions| Rejection { path: file.path, reason: reason.clone(), import: file.import };
            loaded.rejected.extend(others.map(rejection));
        }
        Start { loaded, claude_md }
    }

    /// Loads a folder's files but for AGENTS.md, and returns the first CLAUDE.md among them.
    fn load_folder(&self, loader: &mut Loader, wanted: Wanted) -> Option<PathBuf> {
        let folder = wanted.base;
        let kind = if loader.on_demand { Kind::NestedInstructions } else { Kind::Instructions };
        let file =
            |loader: &mut Loader, name, level| Some(folder.join(name)).filter(|path| loader.file(path, level, kind));
        let mut found = None;
        if !self.is_around_worktree(folder) {
            found = file(loader, &NAMES.shared, Level::Project);
        }
        if self.has_own_dot_claude(folder) {
            found = found.or(file(loader, &NAMES.dotted, Level::Project));
            loader.rules(&folder.join(&NAMES.rules), Level::Project, wanted);
        }
        found.or(file(loader, &NAMES.local, Level::Local))
    }

    fn load_nested(&self, loader: &mut Loader, folder: &Path, touched: Option<&Path>, trigger: Trigger) {
        let own = self.load_folder(loader, Wanted { unscoped: true, base: folder, touched });
        if trigger == Trigger::Read {
            self.load_agents(loader, folder, self.start().claude_md.as_deref().or(own.as_deref()), Kind::NestedAgents);
        }
    }

    fn load_agents(&self, loader: &mut Loader, folder: &Path, claude_md: Option<&Path>, kind: Kind) {
        let refusal = match self.instruction_files() {
            _ if !self.rules.loading.agents_md => Some(Reason::TooOld),
            InstructionFiles::Either => claude_md.map(|by| Reason::Shadowed { by: by.to_owned() }),
            InstructionFiles::Both => None,
            InstructionFiles::ClaudeMd | InstructionFiles::Managed => Some(Reason::TurnedOff { by: AGENTS_OPTION }),
        };
        for path in NAMES.agents.iter().map(|name| folder.join(name)) {
            match &refusal {
                Some(reason) => loader.turn_down(&path, reason.clone()),
                None => _ = loader.file(&path, Level::Project, kind),
            }
        }
    }

    /// Leaves out what the start has loaded, and cuts the rest.
    fn settle(&self, mut loaded: Loaded) -> Loaded {
        let rules = &self.rules.loading;
        if !rules.start_imports_load_again {
            let from_start: HashSet<_> = self.at_start().files.iter().map(Instructions::sent_as).collect();
            loaded.files.retain(|file| !from_start.contains(file.sent_as()));
        }
        for file in &mut loaded.files {
            let text = &file.document.text;
            let most = match file.kind {
                Kind::NestedAgents => {
                    Some(rules.agents_preview.chars).filter(|_| chars::len(text) > rules.agents_preview.over_chars)
                }
                _ => rules.on_demand_chars(self.limits.model_window),
            };
            file.cut = most.map(|most| chars::whole_lines(text, most).len()).filter(|cut| *cut < text.len());
        }
        loaded
    }

    /// Whether a link on the way leads out of the working folder and the added ones. The file need not exist.
    fn leads_outside(&self, path: &Path) -> bool {
        let mut steps = path.ancestors().take_while(|step| step.starts_with(&self.project.cwd));
        let Some(real) = steps.find_map(|step| self.reader.real(step)) else { return false };
        let mut added = self.project.added.iter().filter_map(|folder| self.reader.real(folder));
        !self.is_inside(&real) && !added.any(|folder| real.starts_with(folder))
    }

    /// The user's choice between CLAUDE.md and AGENTS.md, which a project's settings can't make.
    fn instruction_files(&self) -> InstructionFiles {
        let mut set = self.settings.all(&["pluginConfigs", AGENTS_PLUGIN, "options", AGENTS_OPTION]);
        let chosen = set.find(|(layer, _)| matches!(layer.level, Level::User | Level::Managed));
        let chosen = chosen.and_then(|(_, value)| SETTINGS.instruction_files.get(value.as_str()?).copied());
        let is_off = self.settings.get(&["enabledPlugins", AGENTS_PLUGIN]).is_some_and(|enabled| enabled == false);
        if is_off || !self.rules.loading.agents_md { InstructionFiles::ClaudeMd } else { chosen.unwrap_or_default() }
    }

    /// Each folder from the top down to the working folder.
    fn start_folders(&self) -> Vec<&Path> {
        let mut folders: Vec<_> = self.project.cwd.ancestors().collect();
        folders.reverse();
        folders
    }

    /// Whether a folder belongs to the main checkout that this session's worktree lies in.
    fn is_around_worktree(&self, folder: &Path) -> bool {
        let (root, main) = (self.project.root(), self.project.main_checkout.as_ref());
        main.is_some_and(|main| folder.starts_with(main) && root.starts_with(folder) && folder != root)
    }

    fn has_own_dot_claude(&self, folder: &Path) -> bool {
        let is_replaced = self.machine.moved_config.is_some()
            && self.machine.home.as_deref() == Some(folder)
            && !self.rules.loading.home_folder_loads_beside_config_dir;
        !is_replaced && !self.is_around_worktree(folder)
    }

    fn worktree_holding(&self, path: &Path) -> Option<PathBuf> {
        let worktrees = self.project.cwd.join(".claude/worktrees");
        let name =
            path.strip_prefix(&worktrees).ok().filter(|_| self.rules.loading.worktrees_are_bases)?.iter().next()?;
        Some(worktrees.join(name))
    }
}
