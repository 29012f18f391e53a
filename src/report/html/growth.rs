//! The chart of a whole session: the size of each measured request, with the compactions marked.

use jiff::Timestamp;

use super::percent;
use crate::report::statusline::thousands;
use crate::scene::Scene;
use crate::session::Compaction;
use crate::tokens::Tokens;
use crate::window::Request;
use crate::words;

/// Requests are spaced evenly, since a night's pause would otherwise take the whole width.
pub struct Growth {
    /// The outline, in requests across and tokens down from the top.
    pub outline: String,
    pub requests: usize,
    pub top: Tokens,
    pub levels: Vec<Mark>,
    /// The auto-compaction threshold, where it is within the chart.
    pub threshold: Option<Mark>,
    pub compactions: Vec<Mark>,
    pub ends: [String; 2],
}

/// A line across the chart.
pub struct Mark {
    pub at: String,
    pub label: String,
}

impl Growth {
    pub fn of(scene: &Scene) -> Option<Self> {
        let (requests, compactions) = history(scene)?;
        let ends = [requests.first()?, requests.last()?].map(moment);
        let peak = requests.iter().map(|request| request.tokens).max()?;
        let threshold = scene.workspace.limits.auto_compact_at.filter(|threshold| *threshold <= peak * 2);
        let highest = peak.max(threshold.unwrap_or_default());
        let step = round_step(highest);
        let top = (highest / step + 1) * step;
        let level = |tokens, label| Mark { at: percent((top - tokens) as f64, top as f64), label };
        let steps: String = requests.iter().map(|request| format!("V{}h1", top - request.tokens)).collect();
        let mark = |(before, past): &(usize, Compaction)| Mark {
            at: percent(*before as f64, requests.len() as f64),
            label: described(past, &requests[..*before], requests.get(*before)),
        };
        Some(Self {
            outline: format!("M0 {top}{steps}V{top}"),
            requests: requests.len(),
            top,
            levels: (0..=top / step).map(|nth| level(nth * step, thousands(nth * step))).collect(),
            threshold: threshold.map(|tokens| level(tokens, format!("auto-compaction at {}", thousands(tokens)))),
            compactions: compactions.iter().map(mark).collect(),
            ends,
        })
    }
}

/// Each compaction with the number of requests before it.
type Compactions = Vec<(usize, Compaction)>;

fn history(scene: &Scene) -> Option<(Vec<Request>, Compactions)> {
    let session = scene.session.as_ref()?;
    let (mut requests, mut compactions) = (Vec::new(), Vec::new());
    for past in session.transcript.compactions(session.end) {
        let stretch = session.transcript.stretch(past.position, scene.rules());
        let measured = stretch.requests();
        requests.extend(measured.map(|(event, _, usage)| Request {
            tokens: usage.input,
            prompt: event.prompt,
            at: event.at,
        }));
        compactions.push((requests.len(), past));
    }
    requests.extend(&scene.window.requests);
    Some((requests, compactions))
}

/// A round figure that divides `highest` into a handful of levels.
fn round_step(highest: Tokens) -> Tokens {
    let mut round = (3..10).flat_map(|power| [1, 2, 5].map(|digit| digit * Tokens::pow(10, power)));
    round.find(|step| highest / step < 5).unwrap_or(highest)
}

fn moment(request: &Request) -> String {
    let turn = if request.prompt == 0 { "the start".to_owned() } else { format!("prompt {}", request.prompt) };
    turn + &dated(request.at)
}

fn dated(at: Option<Timestamp>) -> String {
    at.map(|at| at.strftime(", %b %-d %H:%M UTC").to_string()).unwrap_or_default()
}

fn described(past: &Compaction, before: &[Request], after: Option<&Request>) -> String {
    let how = if past.automatic { "Automatic" } else { "Manual" };
    let size = past.tokens_before.or(before.last().map(|last| last.tokens));
    let sizes = [("from", size), ("to", after.map(|next| next.tokens))];
    let sizes = sizes.iter().filter_map(|(word, tokens)| Some(format!(" {word} {}", words::figure((*tokens)?))));
    format!("{how} compaction{}{}", sizes.collect::<String>(), dated(past.at))
}
