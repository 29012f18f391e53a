//! Chooses the model. Nothing else resolves an alias, a pin or `[1m]`.

use super::Settings;
use crate::spec::ClientVersion;
use crate::spec::models::Model;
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
#[derive(Clone, Debug, Default)]
pub struct Observed {
    pub version: Option<ClientVersion>,
    /// The model of the session at hand, which outranks the settings.
    pub model: Option<String>,
    /// The model of some earlier session, which the settings outrank.
    pub earlier_model: Option<String>,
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
    let set = match settings.model() {
        Some(set) => Some(named(version, settings, &set)),
        None => settings
            .pinned("default")
            .map(|id| Model::new(version, Some(&id))),
    };
    let Some(replied) = &observed.model else {
        return set.unwrap_or_else(|| Model::new(version, observed.earlier_model.as_deref()));
    };
    let mut model = Model::new(version, Some(replied));
    // A reply names its model without `[1m]`, so the settings are asked whether it was chosen so.
    model.extended |= set.is_some_and(|set| set.extended && set.name == model.name);
    model
}

/// The model that an id or an alias stands for, where a variable may pin the alias to another.
pub(crate) fn named(version: ClientVersion, settings: &Settings, name: &str) -> Model {
    Model::new(
        version,
        Some(settings.pinned(name).as_deref().unwrap_or(name)),
    )
}
