//! How large the window is and when the client compacts, from the model, the settings and what a session proves.

use serde_json::Value;

use super::Settings;
use crate::rules::Model;
use crate::rules::models::Size;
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
        let usual = usual.map(|window| if percent.is_some() { model_window } else { window });
        let chosen = chosen_window(model, settings).map(|window| window.max(model.threshold.least_window));
        let window = known.window.or_else(|| {
            let window = chosen.or(usual)?.min(model_window);
            Some(if known.largest_request > window && chosen.is_none() { model_window } else { window })
        });
        let turned_off = settings.is_on("DISABLE_AUTO_COMPACT")
            || settings.is_on("DISABLE_COMPACT")
            || settings.flag("autoCompactEnabled") == Some(false);
        let window = window.filter(|_| !turned_off);
        let threshold = window.map(|window| {
            let output = settings.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS").map_or(Tokens::MAX, |most| most as Tokens);
            let usable = window - output.min(model.threshold.output_reserve);
            let early = percent.map_or(usable, |percent| (usable as f64 * percent / 100.0) as Tokens);
            early.min(usable - model.threshold.buffer).max(0)
        });
        // A session that compacted below the threshold shows that the real one is no higher.
        let proven = known.compacted_at.filter(|_| !turned_off && chosen.is_none() && known.window.is_none());
        Self {
            model_window,
            window: window.unwrap_or(model_window),
            auto_compact_at: [threshold, proven].into_iter().flatten().min(),
        }
    }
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

/// The auto-compact window that the user set. Within one file, the model's own key wins.
fn chosen_window(model: &Model, settings: &Settings) -> Option<Tokens> {
    let in_file = |values: &Value| {
        values["modelSettings"][&model.id]["autoCompactWindow"].as_i64().or(values["autoCompactWindow"].as_i64())
    };
    let variable = settings.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW").map(|window| window as Tokens);
    variable.or_else(|| settings.layers.iter().find_map(|layer| in_file(&layer.values)))
}
