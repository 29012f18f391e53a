//! Chooses the model, and works out how large its window is and when Claude Code compacts. Nothing
//! else resolves an alias, a pin or `[1m]`.

use super::Settings;
use crate::spec::ClientVersion;
use crate::spec::models::{Model, WindowSize, name_of};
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

pub(super) fn choose(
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
    // A reply is evidence, and outranks the settings.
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
pub(super) fn named(version: ClientVersion, settings: &Settings, name: &str) -> Model {
    let pinned = settings.pinned(name);
    let allowed = || allowed_for(settings, version, name);
    let id = pinned.as_deref().or_else(allowed).unwrap_or(name);
    Model::new(version, Some(settings.model_behind(id).unwrap_or(id)))
}

/// The allowed model that takes the place of an alias's own, such as `claude-opus-4-6` for `opus`.
fn allowed_for<'s>(settings: &'s Settings, version: ClientVersion, alias: &str) -> Option<&'s str> {
    let allowed = settings.available_models();
    let of_line = allowed.filter(|id| name_of(id).split('-').next() == Some(alias));
    let newest = of_line.max_by_key(|id| name_of(id))?;
    let usual = Model::new(version, Some(alias));
    let is_allowed = settings.available_models().any(|id| usual.answers_to(id));
    (!is_allowed).then_some(newest)
}

/// The sizes that bound a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most that the model accepts.
    pub model_window: Tokens,
    /// The total that the client shows, which is at most the model's.
    pub window: Tokens,
    /// The size at which the client compacts by itself, if it does.
    pub auto_compact_at: Option<Tokens>,
}

/// What a session's own figures prove about its window.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObservedSizes {
    /// The largest request that the model has answered.
    pub largest_request: Tokens,
    /// The largest of those in the live window since the last `/model`.
    pub current_request: Tokens,
    /// The largest that the next followed with no compaction between.
    pub passed_request: Tokens,
    /// The size at which this session last compacted by itself.
    pub compacted_at: Option<Tokens>,
    /// The request that the session began with.
    pub first_request: Tokens,
}

impl Limits {
    pub fn new(
        model: &Model,
        settings: &Settings,
        overrides: &Overrides,
        mut observed: ObservedSizes,
    ) -> Self {
        let mut size = match overrides.window {
            Some(window) => WindowSize::whole(window),
            None => size(model, settings, observed),
        };
        // Some clients report 200K for a model that has just answered a larger request.
        if let Some(reported) = overrides.model_window
            && reported != size.model
            && reported >= observed.current_request
        {
            let mut listed = [model.sizes.plain, model.sizes.extended].into_iter();
            let listed = listed.find(|size| size.model == reported);
            size = listed.unwrap_or(WindowSize::whole(reported));
            // The session's figures are from a window of another size.
            observed = ObservedSizes::default();
        }
        if settings.auto_compaction_turned_off_by().is_some() {
            return Self::whole(size.model, None);
        }

        let set = settings.auto_compact_window(model);
        // The settings can narrow the model's window, but never widen it.
        let chosen = overrides.window.or(set.map(|set| set.min(size.model)));
        let has_percent = settings.auto_compact_percent().is_some();
        let usual = size.auto_compact.map(|usual| {
            let usual = observed.raised(usual, model).min(size.model);
            // A percentage counts from the model's whole window.
            let is_whole = has_percent || observed.disproves(usual, model);
            if is_whole { size.model } else { usual }
        });
        let window = chosen.or(usual);
        let mut auto_compact_at = window.map(|window| threshold(window, model, settings));
        // A session that went on past the threshold has the model's larger window, or none at all.
        let margin = model.threshold.buffer / 2;
        let went_past = auto_compact_at.is_some_and(|at| observed.passed_request > at + margin);
        if went_past && chosen.is_none() && !has_percent {
            let mut sizes = [size, model.sizes.extended].into_iter();
            let larger = sizes.find(|larger| Some(larger.model) > window);
            let whole = larger.unwrap_or(size).model;
            let compacts = larger.is_some_and(|larger| larger.auto_compact.is_some());
            return Self::whole(whole, compacts.then(|| threshold(whole, model, settings)));
        }
        // A session that compacted below the threshold shows that the real one is no higher.
        if let (None, Some(proven)) = (chosen, observed.compacted_at) {
            auto_compact_at = Some(auto_compact_at.unwrap_or(proven).min(proven));
        }
        Self {
            window: window.unwrap_or(size.model),
            ..Self::whole(size.model, auto_compact_at)
        }
    }

    /// The client shows all of the model's window.
    fn whole(window: Tokens, auto_compact_at: Option<Tokens>) -> Self {
        Self {
            model_window: window,
            window,
            auto_compact_at,
        }
    }

    /// The size at which the client compacts, or else refuses.
    pub fn ceiling(self) -> Tokens {
        self.auto_compact_at.unwrap_or(self.window)
    }
}

impl ObservedSizes {
    /// The default auto-compact window, which a heavy start raises so that there is room to work.
    fn raised(self, usual: Tokens, model: &Model) -> Tokens {
        let rule = model.threshold.heavy_start;
        let needed = rule.map_or(usual, |rule| self.first_request * rule.times + rule.plus);
        usual.max(needed)
    }

    /// Whether the session has outgrown an auto-compact window. A turn that ran over it and was
    /// compacted has not.
    fn disproves(self, window: Tokens, model: &Model) -> bool {
        let overrun = window + model.threshold.overrun;
        let ran_over = self.compacted_at.is_some_and(|size| size <= overrun);
        self.largest_request > if ran_over { overrun } else { window }
    }
}

/// How far below its auto-compact window the client compacts.
pub(crate) fn reserve(model: &Model, settings: &Settings) -> Tokens {
    let output = settings.max_output_tokens().unwrap_or(Tokens::MAX);
    output.min(model.threshold.output_reserve) + model.threshold.buffer
}

fn threshold(window: Tokens, model: &Model, settings: &Settings) -> Tokens {
    let usable = window - reserve(model, settings) + model.threshold.buffer;
    let early = settings.auto_compact_percent().map_or(usable, |percent| {
        (usable as f64 * percent / 100.0) as Tokens
    });
    // A percentage can only make the client compact sooner.
    early.min(usable - model.threshold.buffer).max(0)
}

/// The size that the tables and the settings give, or a larger one if the session has outgrown
/// that.
fn size(model: &Model, settings: &Settings, observed: ObservedSizes) -> WindowSize {
    let assumed = assumed_size(model, settings);
    let mut sizes = [assumed, model.sizes.extended].into_iter();
    let fitting = sizes.find(|size| size.model >= observed.largest_request);
    fitting.unwrap_or(WindowSize {
        model: observed.largest_request,
        auto_compact: None,
    })
}

fn assumed_size(model: &Model, settings: &Settings) -> WindowSize {
    let sizes = model.sizes;
    let small = model.threshold.without_1m;
    // For a model that it knows, the client heeds this variable only with compaction off.
    if let Some(window) = settings.max_context_tokens()
        && (!model.known || settings.compaction_disabled())
    {
        WindowSize::whole(window)
    } else if settings.large_window_disabled() && sizes.plain.model > small {
        WindowSize::whole(small)
    } else if model.extended && !settings.large_window_disabled() {
        sizes.extended
    } else if settings.behind_gateway() {
        sizes.gateway.unwrap_or(sizes.plain)
    } else {
        sizes.plain
    }
}
