//! How large the window is and when the client compacts, from the model, the settings and what a session proves.

use serde_json::Value;

use super::Settings;
use crate::rules::Model;
use crate::rules::models::Size;
use crate::tokens::Tokens;

pub const WINDOW_KEY: &str = "autoCompactWindow";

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

/// What outranks the tables and the settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    /// `--window`
    pub window: Option<Tokens>,
    /// The largest request that the model has answered.
    pub largest_request: Tokens,
    /// The size at which this session last compacted by itself.
    pub compacted_at: Option<Tokens>,
}

impl Limits {
    pub fn new(model: &Model, settings: &Settings, known: Known) -> Self {
        let percent = settings.number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").filter(|percent| *percent <= 100.0);
        let Size(model_window, usual) = size(model, settings, known);
        let turned_off = settings.is_on("DISABLE_AUTO_COMPACT")
            || settings.is_on("DISABLE_COMPACT")
            || settings.flag("autoCompactEnabled") == Some(false);
        if turned_off {
            return Self { model_window, window: model_window, auto_compact_at: None };
        }
        let chosen = known.window.or_else(|| Some(chosen_window(model, settings)?.min(model_window)));
        let gives_way = |usual| percent.is_some() || known.disproves(usual, model);
        let window = chosen.or(usual.map(|usual| if gives_way(usual) { model_window } else { usual }));
        let threshold = window.map(|window| threshold(window, percent, model, settings));
        // A session that compacted below the threshold shows that the real one is no higher.
        let proven = known.compacted_at.filter(|_| chosen.is_none());
        Self {
            model_window,
            window: window.unwrap_or(model_window),
            auto_compact_at: [threshold, proven].into_iter().flatten().min(),
        }
    }
}

impl Known {
    /// Whether the session has outgrown an auto-compact window. A turn that ran over it and was compacted has not.
    fn disproves(self, window: Tokens, model: &Model) -> bool {
        let ran_over = self.compacted_at.is_some_and(|size| size <= window + model.threshold.overrun);
        self.largest_request > window + if ran_over { model.threshold.overrun } else { 0 }
    }
}

fn threshold(window: Tokens, percent: Option<f64>, model: &Model, settings: &Settings) -> Tokens {
    let output = settings.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS").map_or(Tokens::MAX, |most| most as Tokens);
    let usable = window - output.min(model.threshold.output_reserve);
    let early = percent.map_or(usable, |percent| (usable as f64 * percent / 100.0) as Tokens);
    early.min(usable - model.threshold.buffer).max(0)
}

fn size(model: &Model, settings: &Settings, known: Known) -> Size {
    if let Some(window) = known.window {
        return Size(window, Some(window));
    }
    let sizes = model.sizes;
    let set = settings.number("CLAUDE_CODE_MAX_CONTEXT_TOKENS");
    let set = set.filter(|_| !model.known || settings.is_on("DISABLE_COMPACT")).map(|window| window as Tokens);
    let small = model.threshold.without_1m;
    let assumed = match (set, sizes.gateway) {
        (Some(window), _) => Size(window, Some(window)),
        _ if settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") && sizes.plain.0 > small => Size(small, Some(small)),
        _ if model.extended && !settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") => sizes.extended,
        (_, Some(size)) if settings.behind_gateway() => size,
        _ => sizes.plain,
    };
    let larger = [assumed, sizes.extended].into_iter().find(|size| size.0 >= known.largest_request);
    larger.unwrap_or(Size(known.largest_request, None))
}

/// The auto-compact window that the user set. One that is too small is raised in the variable, and ignored in a file.
fn chosen_window(model: &Model, settings: &Settings) -> Option<Tokens> {
    let least = model.threshold.least_window;
    let window = |values: &Value| set_window(&values[WINDOW_KEY], model);
    let in_file = |values: &Value| {
        let by_model = values["modelSettings"].as_object().into_iter().flatten();
        let mut own = by_model.filter(|(id, _)| model.threshold.set_by_model && model.answers_to(id));
        own.find_map(|(_, values)| window(values)).or(window(values))
    };
    let variable = settings.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW").map(|window| least.max(window as Tokens));
    variable.or_else(|| settings.layers.iter().find_map(|layer| in_file(&layer.values)))
}

/// The window that a setting's value gives, if the client accepts it.
pub fn set_window(value: &Value, model: &Model) -> Option<Tokens> {
    Some(value.as_f64()? as Tokens).filter(|window| *window >= model.threshold.least_window)
}
