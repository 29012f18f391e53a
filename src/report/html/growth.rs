//! The chart of a whole session: the size of each measured request, with the compactions marked.

use jiff::Timestamp;

use super::percent;
use crate::text::format::{figure, thousands};
use crate::tokens::Tokens;
use crate::transcript::Compaction;
use crate::window::Request;

/// Requests are spaced evenly, since a night's pause would otherwise take the whole width.
pub(crate) struct GrowthChart {
    /// The outline, in requests across and tokens down from the top.
    pub outline: String,
    pub requests: usize,
    pub top: Tokens,
    pub levels: Vec<ChartLine>,
    /// The auto-compaction threshold, where it is within the chart.
    pub threshold: Option<ChartLine>,
    pub compactions: Vec<ChartLine>,
    pub ends: [String; 2],
}

/// A line across the chart.
pub(crate) struct ChartLine {
    pub at: String,
    pub label: String,
}

impl GrowthChart {
    /// Each compaction comes with the number of requests before it.
    pub(crate) fn new(
        requests: &[Request],
        compactions: &[(usize, Compaction)],
        threshold: Option<Tokens>,
    ) -> Option<Self> {
        let peak = requests.iter().map(|request| request.tokens).max()?;
        // A threshold far above would press the outline flat.
        let threshold = threshold.filter(|threshold| *threshold <= peak * 2);
        let highest = peak.max(threshold.unwrap_or_default());
        let step = round_step(highest);
        let top = (highest / step + 1) * step;
        let level = |tokens, lead: &str| ChartLine {
            at: percent((top - tokens) as f64, top as f64),
            label: format!("{lead}{}", thousands(tokens)),
        };
        // An SVG path: to each request's height, then one unit across. Its y runs downward.
        let steps = requests.iter().map(|it| format!("V{}h1", top - it.tokens));
        let marks = compactions.iter().map(|(before, past)| ChartLine {
            at: percent(*before as f64, requests.len() as f64),
            label: described(past, &requests[..*before], requests.get(*before)),
        });
        Some(Self {
            outline: format!("M0 {top}{}V{top}", steps.collect::<String>()),
            requests: requests.len(),
            top,
            levels: (0..=top / step).map(|nth| level(nth * step, "")).collect(),
            threshold: threshold.map(|tokens| level(tokens, "auto-compaction at ")),
            compactions: marks.collect(),
            ends: [requests.first()?, requests.last()?].map(moment),
        })
    }
}

/// A round figure that divides `highest` into a handful of levels.
pub(super) fn round_step(highest: Tokens) -> Tokens {
    let mut round = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * Tokens::pow(10, power)));
    round.find(|step| highest / step < 5).unwrap_or(highest)
}

fn moment(request: &Request) -> String {
    match request.prompt {
        0 => format!("the start{}", dated(request.at)),
        prompt => format!("prompt {prompt}{}", dated(request.at)),
    }
}

fn dated(at: Option<Timestamp>) -> String {
    // The page's readers may be in any time zone.
    at.map(|at| at.strftime(", %b %-d %H:%M UTC").to_string())
        .unwrap_or_default()
}

fn described(past: &Compaction, before: &[Request], after: Option<&Request>) -> String {
    let is_automatic = past.occasion.is_automatic();
    let how = if is_automatic { "Automatic" } else { "Manual" };
    let mut label = format!("{how} compaction");
    if let Some(tokens) = past.tokens_before.or(before.last().map(|last| last.tokens)) {
        label += &format!(" from {} tokens", figure(tokens));
    }
    if let Some(next) = after {
        label += &format!(" to {}", figure(next.tokens));
    }
    label + &dated(past.at)
}
