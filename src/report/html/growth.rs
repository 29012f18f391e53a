//! The chart of a whole session: the size of each measured request, with the compactions marked.

use jiff::Timestamp;

use super::percent;
use crate::query::{Growth, Header};
use crate::text::format;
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
    pub(crate) fn new(
        header: &Header,
        Growth {
            requests,
            compactions,
        }: &Growth,
    ) -> Option<Self> {
        let ends = [requests.first()?, requests.last()?].map(moment);
        let peak = requests.iter().map(|request| request.tokens).max()?;
        let threshold = header
            .limits
            .auto_compact_at
            .filter(|threshold| *threshold <= peak * 2);
        let highest = peak.max(threshold.unwrap_or_default());
        let step = round_step(highest);
        let top = (highest / step + 1) * step;
        let level = |tokens, label| ChartLine {
            at: percent((top - tokens) as f64, top as f64),
            label,
        };
        let steps: String = requests
            .iter()
            .map(|request| format!("V{}h1", top - request.tokens))
            .collect();
        let mark = |(before, past): &(usize, Compaction)| ChartLine {
            at: percent(*before as f64, requests.len() as f64),
            label: described(past, &requests[..*before], requests.get(*before)),
        };
        Some(Self {
            outline: format!("M0 {top}{steps}V{top}"),
            requests: requests.len(),
            top,
            levels: (0..=top / step)
                .map(|nth| level(nth * step, format::thousands(nth * step)))
                .collect(),
            threshold: threshold.map(|tokens| {
                level(
                    tokens,
                    format!("auto-compaction at {}", format::thousands(tokens)),
                )
            }),
            compactions: compactions.iter().map(mark).collect(),
            ends,
        })
    }
}

/// A round figure that divides `highest` into a handful of levels.
pub(super) fn round_step(highest: Tokens) -> Tokens {
    let mut round = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * Tokens::pow(10, power)));
    round.find(|step| highest / step < 5).unwrap_or(highest)
}

fn moment(request: &Request) -> String {
    let turn = if request.prompt == 0 {
        "the start".to_owned()
    } else {
        format!("prompt {}", request.prompt)
    };
    turn + &dated(request.at)
}

fn dated(at: Option<Timestamp>) -> String {
    at.map(|at| at.strftime(", %b %-d %H:%M UTC").to_string())
        .unwrap_or_default()
}

fn described(past: &Compaction, before: &[Request], after: Option<&Request>) -> String {
    let how = if past.occasion.is_automatic() {
        "Automatic"
    } else {
        "Manual"
    };
    let size = past.tokens_before.or(before.last().map(|last| last.tokens));
    let sizes = [("from", size), ("to", after.map(|next| next.tokens))];
    let sizes = sizes
        .iter()
        .filter_map(|(word, tokens)| Some(format!(" {word} {}", format::figure((*tokens)?))));
    format!(
        "{how} compaction{}{}",
        sizes.collect::<String>(),
        dated(past.at)
    )
}
