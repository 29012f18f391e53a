//! Chooses the model. Nothing else resolves an alias, a pin or `[1m]`.

use super::Settings;
use crate::spec::ClientVersion;
use crate::spec::models::{Model, name_of};
use crate::tokens::Tokens;

/// What the caller knows better than the settings or a transcript.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// An id or an alias.
    pub model: Option<String>,
    pub version: Option<ClientVersion>,
    /// The whole window, whatever the settings say.
    pub window: Option<Tokens>,
    /// The model's window as Claude Code reports it. The settings still place the threshold within
    /// it.
    pub model_window: Option<Tokens>,
}

/// What a transcript shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    pub version: Option<ClientVersion>,
    /// The model of the session at hand, which outranks the settings.
    pub model: Option<String>,
    /// The model of some earlier session, which the settings outrank.
    pub earlier_model: Option<String>,
    /// The type of the subagent whose window this is.
    pub subagent: Option<String>,
    /// The agent that the main thread ran as.
    pub agent: Option<String>,
    /// The built-in tools that it had, where the transcript logs them.
    pub tools: Option<Vec<String>>,
}

pub(crate) fn choose(
    version: ClientVersion,
    settings: &Settings,
    overrides: &Overrides,
    observed: &Observed,
) -> Model {
    if let Some(asked) = &overrides.model {
        return named(version, settings, asked);
    }
    let set = settings.model().or_else(|| settings.pinned("default"));
    let set = set.or_else(|| settings.provider()?.default.clone());
    let set = set.map(|set| named(version, settings, &set));
    let Some(replied) = &observed.model else {
        return set.unwrap_or_else(|| Model::new(version, observed.earlier_model.as_deref()));
    };
    let mut model = named(version, settings, replied);
    // A reply names its model without `[1m]`, so the settings are asked whether it was chosen so.
    model.extended |= set.is_some_and(|set| set.extended && set.name == model.name);
    model
}

/// The model that an id or an alias stands for. A variable may pin an alias to another model,
/// `availableModels` may move it to one, and `modelOverrides` says what a provider's id is.
pub(crate) fn named(version: ClientVersion, settings: &Settings, name: &str) -> Model {
    let pinned = settings.pinned(name);
    let id = pinned
        .as_deref()
        .or_else(|| allowed_for(settings, version, name))
        .unwrap_or(name);
    Model::new(version, Some(settings.model_behind(id).unwrap_or(id)))
}

/// The allowed model that takes the place of an alias's own, such as `claude-opus-4-6` for `opus`.
fn allowed_for<'s>(settings: &'s Settings, version: ClientVersion, alias: &str) -> Option<&'s str> {
    let of_line = settings
        .available_models()
        .filter(|id| name_of(id).split('-').next() == Some(alias));
    let newest = of_line.max_by_key(|id| name_of(id))?;
    let usual = Model::new(version, Some(alias));
    let is_allowed = settings.available_models().any(|id| usual.answers_to(id));
    (!is_allowed).then_some(newest)
}
