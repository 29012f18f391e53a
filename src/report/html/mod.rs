//! One page to share: the window now and next, and its growth. It has no script and makes no
//! request.

pub(crate) mod audit;
mod growth;
mod ledger;
mod redactor;

use askama::Template;

use self::growth::GrowthChart;
use self::ledger::LedgerTable;
use self::redactor::Redactor;
use crate::compact::Forecast;
use crate::query::context::Fill;
use crate::query::{Growth, Header};
use crate::text::format;

#[derive(Template)]
#[template(path = "page.html")]
struct HtmlPage {
    now: String,
    next: String,
    range: String,
    headline: String,
    session: String,
    ledger: LedgerTable,
    growth: Option<GrowthChart>,
    notes: Vec<String>,
    with_text: bool,
}

pub(crate) fn render(
    header: &Header,
    fill: Fill,
    forecast: &Forecast,
    growth: &Growth,
    with_text: bool,
) -> askama::Result<String> {
    let redactor = Redactor {
        header,
        plan: forecast.restoration.plan.path.as_deref(),
        with_text,
    };
    let page = HtmlPage {
        now: format::figure(forecast.tokens_before()),
        next: format::rough(forecast.tokens_after()),
        range: format!(
            "{} to {}",
            format::rough(forecast.range.0),
            format::rough(forecast.range.1)
        ),
        headline: super::context::headline(fill),
        session: redactor.session(),
        ledger: LedgerTable::new(forecast, &redactor),
        growth: GrowthChart::new(header, growth),
        notes: header
            .notes
            .iter()
            .map(|note| redactor.note(note))
            .collect(),
        with_text,
    };
    page.render()
}

/// Whether `text` is a page that this module wrote. Text from a session is escaped, so it can't
/// supply these parts.
pub(crate) fn is_ours(text: &str) -> bool {
    let titles = ["<title>Context window: ", "<title>Context audit: "];
    titles.iter().any(|title| text.contains(title)) && text.contains("<p>Made by ctxplan.")
}

/// `part` of `whole` as a CSS or SVG length.
fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", (100.0 * part / whole.max(1.0)).clamp(0.0, 100.0))
}
