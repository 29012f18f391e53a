//! One page to share: the window now and next, and its growth. It has no script and makes no request.

mod discretion;
mod growth;
mod ledger;

use askama::Template;
use discretion::Discretion;
use growth::Growth;
use ledger::Ledger;

use crate::compact::Forecast;
use crate::scene::Scene;
use crate::words;

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    now: String,
    next: String,
    range: String,
    headline: String,
    session: String,
    ledger: Ledger,
    growth: Option<Growth>,
    notes: Vec<String>,
    with_text: bool,
}

pub fn render(scene: &Scene, forecast: &Forecast, with_text: bool) -> askama::Result<String> {
    let discretion = Discretion { scene, plan: forecast.restoration.plan.path.as_deref(), with_text };
    let page = Page {
        now: words::figure(forecast.window.tokens()),
        next: words::rough(forecast.next.tokens()),
        range: format!("{} to {}", words::rough(forecast.range.0), words::rough(forecast.range.1)),
        headline: super::context::headline(scene),
        session: discretion.session(),
        ledger: Ledger::of(forecast, &discretion),
        growth: Growth::of(scene),
        notes: scene.notes.iter().map(|note| discretion.note(note)).collect(),
        with_text,
    };
    page.render()
}

/// Whether `text` is a page that [`render`] wrote. Text from a session is escaped, so it can't supply these parts.
pub fn is_ours(text: &str) -> bool {
    text.contains("<title>Context window: ") && text.contains("<p>Made by ctxplan.")
}

/// `part` of `whole` as a CSS or SVG length.
fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", (100.0 * part / whole.max(1.0)).clamp(0.0, 100.0))
}
