//! An audit as one page: the advice, the curve of thresholds, and the cost by day and by category.

use askama::Template;
use jiff::ToSpan;

use super::percent;
use crate::query::audit::Audit;
use crate::report::audit::{self, advice};
use crate::report::misses;
use crate::spec::planning::Usd;
use crate::text::format;

/// A stray date in a damaged record must not stretch the chart without end.
const MAX_DAYS: usize = 1000;

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditPage {
    headline: String,
    cost: String,
    misses: Option<String>,
    /// The saving, the message and the command of each.
    advice: Vec<[String; 3]>,
    thresholds: Vec<CostBar>,
    days: Vec<CostBar>,
    costliest_day: String,
    categories: Vec<CostBar>,
    notes: Vec<String>,
}

struct CostBar {
    label: String,
    figure: String,
    length: String,
    remark: String,
    is_marked: bool,
}

pub(crate) fn render(audit: &Audit) -> askama::Result<String> {
    let tally = &audit.tally;
    let advice = audit.advice.iter().map(|own| {
        [
            format::money(own.saves),
            advice::message(&own.change),
            advice::command(&own.change, audit.is_machine_wide),
        ]
        .map(|text| format::sanitize(&text))
    });
    let costliest_day = tally.days.values().copied().fold(0.0, f64::max);
    let page = AuditPage {
        headline: audit::headline(audit),
        cost: format::money(tally.total.cost),
        misses: misses::summary(tally.misses.iter().map(|(_, miss)| miss)),
        advice: advice.collect(),
        thresholds: thresholds(audit),
        days: days(audit, costliest_day),
        costliest_day: format::money(costliest_day),
        categories: categories(audit),
        notes: audit::notes(audit)
            .iter()
            .map(|note| format::sanitize(note))
            .collect(),
    };
    page.render()
}

fn thresholds(audit: &Audit) -> Vec<CostBar> {
    let bill = audit.tally.total.cost;
    let points = audit::thresholds_that_matter(audit);
    if points.is_empty() {
        return Vec::new();
    }
    let scale = points
        .iter()
        .map(|(_, outcome)| outcome.cost)
        .fold(bill, f64::max);
    let bars = points.into_iter().map(|(at, outcome)| CostBar {
        remark: format::counted(outcome.compactions, "more compaction"),
        is_marked: Some(at) == audit::advised_threshold(audit),
        ..CostBar::new(format::thousands(at), outcome.cost, scale)
    });
    bars.chain([CostBar::new("as they ran".to_owned(), bill, scale)])
        .collect()
}

/// Every day of the period, with or without a session.
fn days(audit: &Audit, scale: Usd) -> Vec<CostBar> {
    let days = &audit.tally.days;
    let Some(((first, _), (last, _))) = days.first_key_value().zip(days.last_key_value()) else {
        return Vec::new();
    };
    let backwards = last
        .series(-1.day())
        .take_while(|day| day >= first)
        .take(MAX_DAYS);
    let bars = backwards.map(|day| {
        CostBar::new(
            day.to_string(),
            days.get(&day).copied().unwrap_or_default(),
            scale,
        )
    });
    bars.collect::<Vec<_>>().into_iter().rev().collect()
}

fn categories(audit: &Audit) -> Vec<CostBar> {
    let bill = audit.tally.total.cost;
    let mut sections = audit.tally.sections();
    sections.retain(|(_, owned)| owned.share.cost > bill / 1000.0);
    let bars = sections.iter().map(|(section, owned)| CostBar {
        remark: format!("{:.0}%", 100.0 * owned.share.cost / bill),
        ..CostBar::new(
            section.to_string(),
            owned.share.cost,
            sections[0].1.share.cost,
        )
    });
    bars.collect()
}

impl CostBar {
    fn new(label: String, cost: Usd, scale: Usd) -> Self {
        // In cents, since a whole under 1 is taken for 1.
        Self {
            label,
            figure: format::money(cost),
            length: percent(100.0 * cost, 100.0 * scale),
            remark: String::new(),
            is_marked: false,
        }
    }
}
