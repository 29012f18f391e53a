//! How large the window is and when Claude Code compacts, from the model, the settings and what a
//! session proves.

use super::{Overrides, Settings};
use crate::spec::models::{Model, WindowSize};
use crate::tokens::Tokens;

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
        let mut size = overrides
            .window
            .map_or_else(|| size(model, settings, observed), WindowSize::whole);
        // Some clients report 200K for a model that has just answered a larger request.
        if let Some(reported) = overrides.model_window
            && reported != size.model
            && reported >= observed.current_request
        {
            let listed = [model.sizes.plain, model.sizes.extended]
                .into_iter()
                .find(|size| size.model == reported);
            size = listed.unwrap_or(WindowSize::whole(reported));
            // The session's figures are from a window of another size.
            observed = ObservedSizes::default();
        }
        if settings.auto_compaction_disabled() {
            return Self {
                model_window: size.model,
                window: size.model,
                auto_compact_at: None,
            };
        }

        let chosen = overrides
            .window
            .or_else(|| Some(settings.auto_compact_window(model)?.min(size.model)));
        let usual = match size
            .auto_compact
            .map(|usual| observed.raised(usual, model).min(size.model))
        {
            // A percentage counts from the model's whole window.
            Some(usual)
                if settings.auto_compact_percent().is_some()
                    || observed.disproves(usual, model) =>
            {
                Some(size.model)
            }
            usual => usual,
        };
        let window = chosen.or(usual);
        let mut auto_compact_at = window.map(|window| threshold(window, model, settings));
        // A session that went on past the threshold has the model's larger window, or none at all.
        if chosen.is_none()
            && settings.auto_compact_percent().is_none()
            && auto_compact_at.is_some_and(|threshold| {
                observed.passed_request > threshold + model.threshold.buffer / 2
            })
        {
            let larger = [size, model.sizes.extended]
                .into_iter()
                .find(|larger| Some(larger.model) > window);
            let whole = larger.unwrap_or(size).model;
            let auto_compact_at = larger
                .and_then(|larger| larger.auto_compact)
                .map(|_| threshold(whole, model, settings));
            return Self {
                model_window: whole,
                window: whole,
                auto_compact_at,
            };
        }
        // A session that compacted below the threshold shows that the real one is no higher.
        if let (None, Some(proven)) = (chosen, observed.compacted_at) {
            auto_compact_at =
                Some(auto_compact_at.map_or(proven, |threshold| threshold.min(proven)));
        }
        Self {
            model_window: size.model,
            window: window.unwrap_or(size.model),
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
        rule.map_or(usual, |rule| {
            usual.max(self.first_request * rule.times + rule.plus)
        })
    }

    /// Whether the session has outgrown an auto-compact window. A turn that ran over it and was
    /// compacted has not.
    fn disproves(self, window: Tokens, model: &Model) -> bool {
        let ran_over = self
            .compacted_at
            .is_some_and(|size| size <= window + model.threshold.overrun);
        self.largest_request > window + if ran_over { model.threshold.overrun } else { 0 }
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
    early.min(usable - model.threshold.buffer).max(0)
}

/// The size that the tables and the settings give, or a larger one if the session has outgrown
/// that.
fn size(model: &Model, settings: &Settings, observed: ObservedSizes) -> WindowSize {
    let assumed = assumed_size(model, settings);
    let fitting = [assumed, model.sizes.extended]
        .into_iter()
        .find(|size| size.model >= observed.largest_request);
    fitting.unwrap_or(WindowSize {
        model: observed.largest_request,
        auto_compact: None,
    })
}

fn assumed_size(model: &Model, settings: &Settings) -> WindowSize {
    let sizes = model.sizes;
    let small = model.threshold.without_1m;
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
