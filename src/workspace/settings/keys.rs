//! Each key and variable that ctxplan reads, as a typed question. A new setting gets its accessor
//! here.

use std::path::Path;

use serde_json::Value;

use crate::spec::loading::{InstructionFiles, SETTINGS};
use crate::spec::models::{Extension, Model, PINS, PROVIDERS, Provider};
use crate::text::{format, json};
use crate::tokens::Tokens;
use crate::workspace::{Layer, Level, Settings};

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
    // The model.

    /// The id or alias that a new session starts with, if one is chosen.
    pub fn model(&self) -> Option<String> {
        self.variable(MODEL_VARIABLE)
            .or_else(|| self.text(&["model"]).map(str::to_owned))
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
        Some(if gains_1m && !id.ends_with("[1m]") {
            id + "[1m]"
        } else {
            id
        })
    }

    /// The cloud provider that requests go to, if any.
    pub(crate) fn provider(&self) -> Option<&'static Provider> {
        PROVIDERS
            .iter()
            .find(|provider| self.is_on(&provider.variable))
    }

    /// The model that `modelOverrides` gives this id of a provider's, such as an ARN.
    pub fn model_behind(&self, provider_id: &str) -> Option<&str> {
        let maps = self
            .all(&["modelOverrides"])
            .filter_map(|(_, map)| map.as_object());
        let (model, _) = maps.flatten().find(|(_, id)| *id == provider_id)?;
        Some(model)
    }

    /// The ids and aliases that the user may choose from. With none, any is allowed.
    pub fn available_models(&self) -> impl Iterator<Item = &str> {
        self.get(&["availableModels"])
            .into_iter()
            .flat_map(json::strings)
    }

    /// Whether requests go to an address other than Anthropic's.
    pub fn behind_gateway(&self) -> bool {
        self.variable("ANTHROPIC_BASE_URL")
            .is_some_and(|address| !address.contains("api.anthropic.com"))
    }

    // Permissions, plugins and hooks.

    /// What each `permissions.deny` entry for `tool` names, as in `Agent(name)`.
    pub fn denied<'s>(&'s self, tool: &'s str) -> impl Iterator<Item = (&'s Layer, &'s str)> {
        self.list(&["permissions", "deny"])
            .filter_map(move |(layer, entry)| {
                Some((
                    layer,
                    entry
                        .strip_prefix(tool)?
                        .strip_prefix('(')?
                        .strip_suffix(')')?,
                ))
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
        ["CLAUDE_CODE_SAFE_MODE", BARE_VARIABLE]
            .into_iter()
            .find(|variable| self.is_on(variable))
    }

    /// The key or variable that turns off the `skills`, `agents` or `hooks` of a level. Plugins are
    /// not meant.
    pub fn turned_off_by(&self, what: &str, level: Level) -> Option<&'static str> {
        const KEY: &str = "strictPluginOnlyCustomization";
        let managed = self
            .all(&[KEY])
            .find(|(layer, _)| layer.level == Level::Managed);
        let is_locked = managed.is_some_and(|(_, value)| {
            value == true || json::strings(value).any(|locked| locked == what)
        });
        self.all_turned_off_by()
            .or((is_locked && level != Level::Managed).then_some(KEY))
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
        let budget = self.own_option("budget")?;
        let number = budget
            .as_f64()
            .or_else(|| format::parse_number(budget.as_str()?))?;
        Some(number as Tokens)
    }

    /// Its option `instant`.
    pub(crate) fn compacts_instantly(&self) -> bool {
        self.own_option("instant")
            .is_some_and(|on| on == true || on == "true")
    }

    /// A project's settings can't set a plugin's options. Its id ends in where it came from.
    fn own_option(&self, name: &str) -> Option<&Value> {
        let own = self
            .all(&["pluginConfigs"])
            .filter(|(layer, _)| matches!(layer.level, Level::User | Level::Managed));
        own.filter_map(|(_, configs)| configs.as_object())
            .flatten()
            .filter(|(id, _)| id.split('@').next() == Some("ctxplan"))
            .find_map(|(_, config)| config["options"].get(name))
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
        let is_wanted = self
            .switch(VARIABLE)
            .unwrap_or_else(|| self.variable(VARIABLE).is_some() || by_default);
        is_wanted && !self.is_on("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS")
    }

    // Instructions and memory.

    /// The variable that turns off every instruction file, if it is set.
    pub fn instructions_turned_off_by(&self) -> Option<&'static str> {
        const VARIABLE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";
        self.all_turned_off_by()
            .or(self.is_on(VARIABLE).then_some(VARIABLE))
    }

    /// The user's choice between CLAUDE.md and AGENTS.md, which a project's settings can't make.
    pub fn instruction_files(&self) -> InstructionFiles {
        if self
            .get(&["enabledPlugins", AGENTS_PLUGIN])
            .is_some_and(|enabled| enabled == false)
        {
            return InstructionFiles::ClaudeMd;
        }
        let mut set = self.all(&[
            "pluginConfigs",
            AGENTS_PLUGIN,
            "options",
            INSTRUCTION_FILES_KEY,
        ]);
        let chosen = set.find(|(layer, _)| matches!(layer.level, Level::User | Level::Managed));
        chosen
            .and_then(|(_, value)| SETTINGS.instruction_files.get(value.as_str()?).copied())
            .unwrap_or_default()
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
        let (layer, text) = self
            .all(&["claudeMd"])
            .find(|(layer, _)| layer.level == Level::Managed)?;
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
        if self.listing_chars().is_some() {
            LISTING_CHARS_VARIABLE
        } else {
            LISTING_SHARE_KEY
        }
    }

    pub fn description_chars(&self) -> Option<usize> {
        Some(self.get(&["skillListingMaxDescChars"])?.as_f64()? as usize)
    }

    // The window and compaction.

    /// Whether `/compact` itself is turned off.
    pub fn compaction_disabled(&self) -> bool {
        self.is_on("DISABLE_COMPACT")
    }

    pub fn auto_compaction_disabled(&self) -> bool {
        self.auto_compaction_turned_off_by().is_some()
    }

    fn auto_compaction_turned_off_by(&self) -> Option<&'static str> {
        const KEY: &str = "autoCompactEnabled";
        ["DISABLE_COMPACT", "DISABLE_AUTO_COMPACT"]
            .into_iter()
            .find(|variable| self.is_on(variable))
            .or((self.flag(KEY) == Some(false)).then_some(KEY))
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
            None => self
                .layers
                .iter()
                .find_map(|layer| window_in(&layer.values, model)),
        }
    }

    /// The files whose auto-compact window the client ignores.
    pub fn ignored_windows(&self, model: &Model) -> impl Iterator<Item = &Path> {
        let ignored = self
            .all(&[WINDOW_KEY])
            .filter(|(_, value)| accepted_window(value, model).is_none());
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

    pub fn asks_for_long_cache(&self) -> bool {
        self.cache_kept_short_by(CacheSetting::Main).is_none()
            && self.cache_lifetime(CacheSetting::Main).as_deref() == Some("1h")
    }

    /// How long the user has asked a cache to last.
    pub(crate) fn cache_lifetime(&self, setting: CacheSetting) -> Option<String> {
        self.variable(setting.variable())
            .or_else(|| self.text(&[setting.key()]).map(str::to_owned))
            .or_else(|| {
                self.is_on("ENABLE_PROMPT_CACHING_1H")
                    .then(|| "1h".to_owned())
            })
    }

    /// The variable by which a cache doesn't last an hour, whatever its key says.
    pub(crate) fn cache_kept_short_by(&self, setting: CacheSetting) -> Option<&'static str> {
        let is_short = self.variable(setting.variable()).as_deref() == Some("5m");
        ["DISABLE_PROMPT_CACHING", "FORCE_PROMPT_CACHING_5M"]
            .into_iter()
            .find(|variable| self.is_on(variable))
            .or(is_short.then_some(setting.variable()))
    }

    /// Whether a company has set a variable, which the user then can't change.
    pub(crate) fn is_managed_variable(&self, name: &str) -> bool {
        self.all(&["env", name])
            .any(|(layer, _)| layer.level == Level::Managed)
    }

    /// The level of the file that sets the auto-compact window.
    pub fn auto_compact_level(&self, model: &Model) -> Option<Level> {
        let layer = self
            .layers
            .iter()
            .find(|layer| window_in(&layer.values, model).is_some())?;
        Some(layer.level)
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
fn window_in(values: &Value, model: &Model) -> Option<Tokens> {
    let by_model = values["modelSettings"].as_object().into_iter().flatten();
    let mut own = by_model.filter(|(id, _)| model.threshold.set_by_model && model.answers_to(id));
    own.find_map(|(_, own)| accepted_window(&own[WINDOW_KEY], model))
        .or_else(|| accepted_window(&values[WINDOW_KEY], model))
}

fn accepted_window(value: &Value, model: &Model) -> Option<Tokens> {
    let window = value.as_f64()? as Tokens;
    (window >= model.threshold.min_window).then_some(window)
}
