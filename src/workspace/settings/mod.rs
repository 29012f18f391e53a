//! Claude Code's settings files, in their order of precedence, over the environment.
//!
//! Each key and variable that ctxplan reads is a typed question here, but for the few variables
//! that say where the client's folders are and which session runs.

mod validation;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::{Machine, Project, Reader, WarningKind};
use crate::spec::NAMES;
use crate::spec::loading::{InstructionFiles, SETTINGS};
use crate::spec::models::{Extension, Model, PINS, PROVIDERS, Provider};
use crate::text::{format, json};
use crate::tokens::Tokens;

pub(crate) const WINDOW_KEY: &str = "autoCompactWindow";
pub(crate) const WINDOW_VARIABLE: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
pub(crate) const CLEANUP_KEY: &str = "cleanupPeriodDays";
pub(crate) const AUTO_CONTINUE_KEY: &str = "autoContinueAtUsageLimit";
pub(crate) const SKILL_OVERRIDES_KEY: &str = "skillOverrides";
pub(crate) const INSTRUCTION_FILES_KEY: &str = "instructionFiles";
pub(crate) const WORKFLOWS_KEY: &str = "disableWorkflows";
const BARE_VARIABLE: &str = "CLAUDE_CODE_SIMPLE";
const LISTING_SHARE_KEY: &str = "skillListingBudgetFraction";
const LISTING_CHARS_VARIABLE: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";
const AGENTS_PLUGIN: &str = "agents-md@builtin";
const MODEL_VARIABLE: &str = "ANTHROPIC_MODEL";
const PERCENT_VARIABLE: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";

/// Who a file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Managed,
    /// The user's own file in a project.
    Local,
    Project,
    User,
}

/// One settings file.
#[derive(Clone, Debug)]
pub struct Layer {
    pub level: Level,
    pub path: PathBuf,
    pub values: Value,
}

/// The merged view of every settings file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Highest first.
    pub layers: Vec<Layer>,
    variables: BTreeMap<String, String>,
}

/// Whose cache a lifetime is set for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CacheSetting {
    Main,
    Subagents,
}

impl CacheSetting {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Main => "promptCacheTtl",
            Self::Subagents => "subagentPromptCacheTtl",
        }
    }

    /// It outranks the key.
    pub(crate) fn variable(self) -> &'static str {
        match self {
            Self::Main => "CLAUDE_CODE_PROMPT_CACHE_TTL",
            Self::Subagents => "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL",
        }
    }
}

impl Settings {
    pub fn load(reader: &Reader, machine: &Machine, project: &Project) -> Self {
        let user = machine.config().map(|dir| dir.join(&NAMES.settings));
        let managed = machine.managed.iter();
        let managed = managed.flat_map(|dir| managed_files(reader, dir));
        let mut files: Vec<_> = managed.map(|path| (Level::Managed, path)).collect();
        // In the home folder, the project's file is the user's.
        let own = Self::of_project(project).into_iter();
        files.extend(own.filter(|(_, path)| Some(path) != user.as_ref()));
        files.extend(user.map(|path| (Level::User, path)));

        let mut layers = Vec::new();
        for (level, path) in files {
            let Some(values) = reader.json(&path) else {
                continue;
            };
            match Self::shape_error(&values) {
                // One bad value costs a user's file all of its keys, but never a company's.
                Some(cause) if level != Level::Managed => {
                    reader.warn(&path, WarningKind::SettingsIgnored(cause))
                }
                _ => layers.push(Layer {
                    level,
                    path,
                    values,
                }),
            }
        }
        let variables = machine.variables.clone();
        Self { layers, variables }
    }

    /// Where a project's own settings may be, highest first.
    pub fn of_project(project: &Project) -> Vec<(Level, PathBuf)> {
        let file = |dir: &Path, name| dir.join(&NAMES.config_dir).join(name);
        let mut files = vec![
            (Level::Local, file(&project.cwd, &NAMES.local_settings)),
            (
                Level::Local,
                file(project.identity(), &NAMES.local_settings),
            ),
            (Level::Project, file(&project.cwd, &NAMES.settings)),
        ];
        // At the root of a main checkout, the first two are one file.
        files.dedup();
        files
    }

    /// Why the client refuses a file with these values, if it does.
    pub fn shape_error(values: &Value) -> Option<String> {
        validation::error(values)
    }

    /// The value at a path of keys in each file that has it, highest first.
    fn all<'s>(&'s self, keys: &[&str]) -> impl Iterator<Item = (&'s Layer, &'s Value)> {
        self.layers
            .iter()
            .filter_map(|layer| Some((layer, keys.iter().try_fold(&layer.values, Value::get)?)))
    }

    /// The value that wins.
    fn get(&self, keys: &[&str]) -> Option<&Value> {
        self.all(keys).next().map(|(_, value)| value)
    }

    /// The value in the highest of a company's files that has it.
    fn managed(&self, keys: &[&str]) -> Option<(&Layer, &Value)> {
        self.all(keys).find(|(it, _)| it.level == Level::Managed)
    }

    /// The options that are set for each plugin, by its id. A project's settings can't set any.
    fn plugin_options(&self) -> impl Iterator<Item = (&String, &Value)> {
        let all = self.all(&["pluginConfigs"]);
        let own = all.filter(|(layer, _)| matches!(layer.level, Level::User | Level::Managed));
        let configs = own.filter_map(|(_, configs)| configs.as_object()).flatten();
        configs.map(|(id, config)| (id, &config["options"]))
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.get(&[key])?.as_bool()
    }

    /// The strings of a list, which merges across files.
    fn list<'s>(&'s self, keys: &[&str]) -> impl Iterator<Item = (&'s Layer, &'s str)> {
        self.all(keys)
            .flat_map(|(layer, list)| json::strings(list).map(move |entry| (layer, entry)))
    }

    /// A variable, from an `env` block or else the environment.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let value = match self.get(&["env", name]) {
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
            None => self.variables.get(name)?.clone(),
        };
        // An empty one is unset, by which a file can take back the environment's.
        Some(value).filter(|value| !value.is_empty())
    }

    /// A variable that is on or off.
    fn switch(&self, name: &str) -> Option<bool> {
        match self.variable(name)?.trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// The first of these variables that is on.
    fn first_on(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.is_on(name))
    }

    /// A variable that holds a positive number, which may end in `k` or `m`.
    fn number(&self, name: &str) -> Option<f64> {
        let number = format::parse_number(&self.variable(name)?).filter(|number| *number > 0.0)?;
        // The cap keeps sums and products of tokens from overflowing.
        Some(number.min(u32::MAX.into()))
    }

    // The model.

    /// The id or alias that a new session starts with, if one is chosen.
    pub fn model(&self) -> Option<String> {
        let saved = self.text(&["model"]).map(str::to_owned);
        self.variable(MODEL_VARIABLE).or(saved)
    }

    /// The variable by which a new session ignores what `/model` has saved, if it is set.
    pub(crate) fn model_overridden_by(&self) -> Option<&'static str> {
        self.variable(MODEL_VARIABLE).map(|_| MODEL_VARIABLE)
    }

    /// The model that a variable puts in the place of an alias.
    pub fn pinned(&self, alias: &str) -> Option<String> {
        let mut pins = PINS.get(&alias.to_lowercase())?.iter();
        let (id, pin) = pins.find_map(|pin| Some((self.variable(&pin.variable)?, pin)))?;
        let gains_1m = match pin.extension {
            Some(Extension::Asked) => true,
            Some(Extension::Direct) => self.provider().is_none(),
            None => false,
        };
        let lacks_1m = gains_1m && !id.ends_with("[1m]");
        Some(if lacks_1m { id + "[1m]" } else { id })
    }

    /// The cloud provider that requests go to, if any.
    pub(crate) fn provider(&self) -> Option<&'static Provider> {
        PROVIDERS.iter().find(|it| self.is_on(&it.variable))
    }

    /// The model that `modelOverrides` gives this id of a provider's, such as an ARN.
    pub fn model_behind(&self, provider_id: &str) -> Option<&str> {
        let maps = self.all(&["modelOverrides"]);
        let mut pairs = maps.filter_map(|(_, map)| map.as_object()).flatten();
        Some(pairs.find(|(_, id)| *id == provider_id)?.0)
    }

    /// The ids and aliases that the user may choose from. With none, any is allowed.
    pub fn available_models(&self) -> impl Iterator<Item = &str> {
        // Unlike other lists, this one doesn't merge across files.
        json::strings(self.get(&["availableModels"]).unwrap_or(&Value::Null))
    }

    /// Whether requests go to an address other than Anthropic's.
    pub fn behind_gateway(&self) -> bool {
        self.variable("ANTHROPIC_BASE_URL")
            .is_some_and(|address| !address.contains("api.anthropic.com"))
    }

    // Permissions, plugins and hooks.

    /// What each `permissions.deny` entry for `tool` names, as in `Agent(name)`.
    pub fn denied<'s>(&'s self, tool: &'s str) -> impl Iterator<Item = (&'s Layer, &'s str)> {
        let entries = self.list(&["permissions", "deny"]);
        entries.filter_map(move |(layer, entry)| {
            let rest = entry.strip_prefix(tool)?.strip_prefix('(')?;
            Some((layer, rest.strip_suffix(')')?))
        })
    }

    /// The tools that `permissions.deny` names whole, which are then not offered at all.
    pub fn denied_tools(&self) -> impl Iterator<Item = &str> {
        let entries = self.list(&["permissions", "deny"]).map(|(_, entry)| entry);
        entries.filter(|entry| !entry.contains('('))
    }

    pub fn workflows_disabled(&self) -> bool {
        self.flag(WORKFLOWS_KEY) == Some(true)
    }

    /// The agent that the main thread runs as.
    pub fn agent(&self) -> Option<&str> {
        self.text(&["agent"])
    }

    /// Whether the client runs as with `--bare`, with almost no prompt or tools.
    pub fn is_bare(&self) -> bool {
        self.is_on(BARE_VARIABLE)
    }

    /// The variable by which nothing of the user's loads, if one is set.
    pub fn all_turned_off_by(&self) -> Option<&'static str> {
        self.first_on(&["CLAUDE_CODE_SAFE_MODE", BARE_VARIABLE])
    }

    /// The key or variable that turns off the `skills`, `agents` or `hooks` of a level. Plugins are
    /// not meant.
    pub fn turned_off_by(&self, what: &str, level: Level) -> Option<&'static str> {
        const KEY: &str = "strictPluginOnlyCustomization";
        let is_locked = self.managed(&[KEY]).is_some_and(|(_, value)| {
            value == true || json::strings(value).any(|locked| locked == what)
        });
        let by = (is_locked && level != Level::Managed).then_some(KEY);
        self.all_turned_off_by().or(by)
    }

    /// The folder of the installed plugins, where it is not the usual one.
    pub fn plugins_dir(&self) -> Option<String> {
        self.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    }

    /// Whether a plugin is enabled, with the file that decides it. None if no file speaks of it.
    pub fn plugin_enabled(&self, id: &str) -> Option<(bool, &Path)> {
        let (layer, value) = self.all(&["enabledPlugins", id]).next()?;
        Some((value == true, &layer.path))
    }

    /// The option `budget` of ctxplan's plugin.
    pub(crate) fn briefing_budget(&self) -> Option<Tokens> {
        let number = match self.own_option("budget")? {
            Value::String(text) => format::parse_number(text),
            other => other.as_f64(),
        };
        Some(number? as Tokens)
    }

    /// Its option `instant`.
    pub(crate) fn compacts_instantly(&self) -> bool {
        let instant = self.own_option("instant");
        // An option may have been saved as text.
        instant.is_some_and(|on| on == true || on == "true")
    }

    /// The plugin's id ends in where it came from, which may be any marketplace.
    fn own_option(&self, name: &str) -> Option<&Value> {
        let all = self.plugin_options();
        let mut own = all.filter(|(id, _)| id.split('@').next() == Some("ctxplan"));
        own.find_map(|(_, options)| options.get(name))
    }

    pub fn hooks_disabled(&self) -> bool {
        self.flag("disableAllHooks") == Some(true)
    }

    pub fn disabled_servers(&self) -> impl Iterator<Item = &str> {
        self.list(&["disabledMcpjsonServers"]).map(|(_, name)| name)
    }

    pub fn output_style(&self) -> Option<&str> {
        self.text(&["outputStyle"])
    }

    /// Whether the definitions of tools load on demand. `behind_gateway` is the default behind
    /// another address.
    pub fn searches_tools(&self, behind_gateway: bool) -> bool {
        const VARIABLE: &str = "ENABLE_TOOL_SEARCH";
        let by_default = behind_gateway || !self.behind_gateway();
        // A value that is neither on nor off, such as `auto`, counts as on.
        let otherwise = self.variable(VARIABLE).is_some() || by_default;
        let is_wanted = self.switch(VARIABLE).unwrap_or(otherwise);
        is_wanted && !self.is_on("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS")
    }

    // Instructions and memory.

    /// The variable that turns off every instruction file, if it is set.
    pub fn instructions_turned_off_by(&self) -> Option<&'static str> {
        let by = self.first_on(&["CLAUDE_CODE_DISABLE_CLAUDE_MDS"]);
        self.all_turned_off_by().or(by)
    }

    /// The user's choice between CLAUDE.md and AGENTS.md, which a project's settings can't make.
    pub fn instruction_files(&self) -> InstructionFiles {
        // A built-in plugin is what reads AGENTS.md.
        if self.get(&["enabledPlugins", AGENTS_PLUGIN]) == Some(&Value::Bool(false)) {
            return InstructionFiles::ClaudeMd;
        }
        let mut own = self.plugin_options().filter(|(id, _)| *id == AGENTS_PLUGIN);
        let chosen = own.find_map(|(_, options)| options.get(INSTRUCTION_FILES_KEY));
        let known = chosen.and_then(|value| SETTINGS.instruction_files.get(value.as_str()?));
        known.copied().unwrap_or_default()
    }

    pub fn loads_added_dirs(&self) -> bool {
        self.is_on("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD")
    }

    /// Each pattern of `claudeMdExcludes`, with its file.
    pub fn excludes(&self) -> impl Iterator<Item = (&Layer, &str)> {
        self.list(&["claudeMdExcludes"])
    }

    /// Instructions that stand in the managed settings themselves, with that file.
    pub fn managed_instructions(&self) -> Option<(&Path, &str)> {
        let (layer, text) = self.managed(&["claudeMd"])?;
        Some((&layer.path, text.as_str()?))
    }

    /// The variable or key that turns off auto memory, if one does. The variable decides either
    /// way.
    pub fn memory_turned_off_by(&self) -> Option<&'static str> {
        const VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
        const KEY: &str = "autoMemoryEnabled";
        let by = match self.switch(VARIABLE) {
            Some(is_off) => is_off.then_some(VARIABLE),
            None => (self.flag(KEY) == Some(false)).then_some(KEY),
        };
        self.all_turned_off_by().or(by)
    }

    pub fn memory_dir(&self) -> Option<&str> {
        self.text(&["autoMemoryDirectory"])
    }

    // Skills.

    /// One of `on`, `off`, `name-only` and `user-invocable-only`.
    pub fn skill_override(&self, name: &str) -> Option<&str> {
        self.text(&[SKILL_OVERRIDES_KEY, name])
    }

    pub fn bundled_skills_disabled(&self) -> bool {
        self.flag("disableBundledSkills") == Some(true)
            || self.is_on("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS")
    }

    pub fn listing_share(&self) -> Option<f64> {
        self.get(&[LISTING_SHARE_KEY])?.as_f64()
    }

    pub fn listing_chars(&self) -> Option<f64> {
        self.number(LISTING_CHARS_VARIABLE)
    }

    /// The key or variable that decides the listing's budget.
    pub fn listing_budget_by(&self) -> &'static str {
        let by_chars = self.listing_chars().map(|_| LISTING_CHARS_VARIABLE);
        by_chars.unwrap_or(LISTING_SHARE_KEY)
    }

    pub fn description_chars(&self) -> Option<usize> {
        Some(self.get(&["skillListingMaxDescChars"])?.as_f64()? as usize)
    }

    // The window and compaction.

    /// Whether `/compact` itself is turned off.
    pub fn compaction_disabled(&self) -> bool {
        self.is_on("DISABLE_COMPACT")
    }

    pub(super) fn auto_compaction_turned_off_by(&self) -> Option<&'static str> {
        const KEY: &str = "autoCompactEnabled";
        let by = self.first_on(&["DISABLE_COMPACT", "DISABLE_AUTO_COMPACT"]);
        by.or((self.flag(KEY) == Some(false)).then_some(KEY))
    }

    /// The variable or key by which the auto-compact window doesn't say when the client compacts.
    pub(crate) fn auto_compact_window_overridden_by(&self) -> Option<&'static str> {
        self.auto_compaction_turned_off_by()
            .or(self.auto_compact_percent().map(|_| PERCENT_VARIABLE))
    }

    pub fn auto_compact_percent(&self) -> Option<f64> {
        self.number(PERCENT_VARIABLE)
            .filter(|percent| *percent <= 100.0)
    }

    /// The auto-compact window that the user set. One that is too small is raised in the variable,
    /// and ignored in a file.
    pub fn auto_compact_window(&self, model: &Model) -> Option<Tokens> {
        match self.number(WINDOW_VARIABLE) {
            Some(window) => Some(model.threshold.min_window.max(window as Tokens)),
            None => self.layers.iter().find_map(|layer| window_in(layer, model)),
        }
    }

    /// The files whose auto-compact window the client ignores.
    pub fn ignored_windows(&self, model: &Model) -> impl Iterator<Item = &Path> {
        let set = self.all(&[WINDOW_KEY]);
        let ignored = set.filter(|(_, value)| accepted_window(value, model).is_none());
        ignored.map(|(layer, _)| layer.path.as_path())
    }

    pub fn max_output_tokens(&self) -> Option<Tokens> {
        Some(self.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS")? as Tokens)
    }

    pub fn max_context_tokens(&self) -> Option<Tokens> {
        Some(self.number("CLAUDE_CODE_MAX_CONTEXT_TOKENS")? as Tokens)
    }

    pub fn large_window_disabled(&self) -> bool {
        self.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT")
    }

    pub fn idle_compaction_disabled(&self) -> bool {
        self.flag("idleCompaction") == Some(false)
    }

    // The cache, checkpoints and usage limits.

    pub(crate) fn asks_for_long_cache(&self, setting: CacheSetting) -> bool {
        self.cache_kept_short_by(setting).is_none()
            && self.cache_lifetime(setting).as_deref() == Some("1h")
    }

    /// How long the user has asked a cache to last.
    fn cache_lifetime(&self, setting: CacheSetting) -> Option<String> {
        let for_all = self.is_on("ENABLE_PROMPT_CACHING_1H").then_some("1h");
        let saved = self.text(&[setting.key()]).or(for_all).map(str::to_owned);
        self.variable(setting.variable()).or(saved)
    }

    /// The variable by which a cache doesn't last an hour, whatever its key says.
    pub(crate) fn cache_kept_short_by(&self, setting: CacheSetting) -> Option<&'static str> {
        let is_short = self.variable(setting.variable()).as_deref() == Some("5m");
        let by = self.first_on(&["DISABLE_PROMPT_CACHING", "FORCE_PROMPT_CACHING_5M"]);
        by.or(is_short.then_some(setting.variable()))
    }

    /// The level of the file whose value wins at a path of keys.
    pub(crate) fn level_of(&self, keys: &[&str]) -> Option<Level> {
        self.all(keys).next().map(|(layer, _)| layer.level)
    }

    /// The level of the file that sets the auto-compact window.
    pub fn auto_compact_level(&self, model: &Model) -> Option<Level> {
        let mut layers = self.layers.iter();
        layers.find_map(|layer| window_in(layer, model).map(|_| layer.level))
    }

    pub fn cleanup_days(&self) -> Option<i64> {
        self.get(&[CLEANUP_KEY])?.as_i64()
    }

    /// Each file that says whether to go on after a usage limit, with whether it says no.
    pub fn auto_continue(&self) -> impl Iterator<Item = (&Layer, bool)> {
        self.all(&[AUTO_CONTINUE_KEY])
            .map(|(layer, value)| (layer, value == false))
    }
}

/// The auto-compact window in one file: the model's own under `modelSettings`, or else the general
/// one.
fn window_in(Layer { values, .. }: &Layer, model: &Model) -> Option<Tokens> {
    let by_model = values["modelSettings"].as_object().into_iter().flatten();
    let mut own = by_model.filter(|(id, _)| model.threshold.set_by_model && model.answers_to(id));
    own.find_map(|(_, own)| accepted_window(&own[WINDOW_KEY], model))
        .or_else(|| accepted_window(&values[WINDOW_KEY], model))
}

fn accepted_window(value: &Value, model: &Model) -> Option<Tokens> {
    let window = value.as_f64()? as Tokens;
    (window >= model.threshold.min_window).then_some(window)
}

/// The managed settings, highest first: the drop-in files from the last by name, then the main one.
fn managed_files(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    let mut files = reader.children(&dir.join("managed-settings.d"));
    files.retain(|path| path.extension().is_some_and(|it| it == "json"));
    files.reverse();
    files.push(dir.join("managed-settings.json"));
    files
}
