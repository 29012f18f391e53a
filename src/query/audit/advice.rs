//! The changes that an audit can advise.

use super::tally::{Owned, Switches};
use super::unused::UnusedGroup;
use crate::spec::prices::Usd;
use crate::tokens::Tokens;
use crate::workspace::{CacheSetting, Level};

#[derive(Clone, Debug)]
pub(crate) struct Suggestion {
    pub saves: Usd,
    pub change: Saving,
    /// Whether the project's settings have what is to change, and so outrank the user's.
    pub is_local: bool,
}

impl Suggestion {
    pub(super) fn new(saves: Usd, change: Saving) -> Self {
        Self {
            saves,
            change,
            is_local: false,
        }
    }

    /// This for a setting that a file of some level has. None if a company has set it.
    pub(super) fn set_at(mut self, level: Option<Level>) -> Option<Self> {
        self.is_local = matches!(level, Some(Level::Local | Level::Project));
        (level != Some(Level::Managed)).then_some(self)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Saving {
    Threshold {
        at: Tokens,
        /// Where a new session would compact, if it would.
        now: Option<Tokens>,
        compactions: usize,
        setting: WindowSetting,
    },
    LongCache {
        setting: CacheSetting,
        misses: usize,
        /// The variable that would override the setting's key.
        overridden_by: Option<&'static str>,
    },
    Breaks {
        count: usize,
    },
    Model {
        swap: ModelSwap,
        /// The variable that would override `/model`.
        overridden_by: Option<&'static str>,
    },
    Scripted {
        sessions: usize,
        swap: ModelSwap,
    },
    FastMode {
        requests: usize,
        extra: Usd,
    },
    Scheduled {
        session: String,
        runs: usize,
        cost: Usd,
    },
    Switching {
        /// None where the user or the client switched.
        command: Option<String>,
        switches: Switches,
    },
    Unused(UnusedGroup),
    NoisyHook {
        name: String,
        output: Owned,
    },
}

/// The same requests on two models.
#[derive(Clone, Debug)]
pub(crate) struct ModelSwap {
    pub model: String,
    pub cost: Usd,
    /// What to type for the other, and its name.
    pub alias: String,
    pub other: String,
    pub other_cost: Usd,
}

/// How the auto-compact window is set, for the user's client and model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WindowSetting {
    pub window: Tokens,
    pub place: SettingPlace,
    /// The variable or key that has to go first, since it would override the window.
    pub overridden_by: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SettingPlace {
    /// `/autocompact`
    Command { is_per_model: bool },
    /// The key for all models.
    Settings,
    /// The variable, which outranks the others, and is all that an old client has.
    Variable,
}
