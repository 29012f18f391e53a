//! An audit as one page: the advice, the cost by day, and who spent it on what.

use std::collections::BTreeMap;
use std::path::Path;

use askama::Template;
use jiff::ToSpan;
use jiff::civil::Date;

use super::growth::{ChartLine, round_step};
use super::percent;
use crate::query::audit::Audit;
use crate::query::bill::Bill;
use crate::query::bill::groups::{CostGroup, GroupBy};
use crate::report::audit::{self, advice};
use crate::report::bill::{self, Locale};
use crate::report::misses;
use crate::spec::prices::Usd;
use crate::text::format;

/// A stray date in a damaged record must not stretch the chart without end.
const MAX_DAYS: usize = 1000;
/// The days that are named below the chart, as many as a phone has room for.
const MAX_DAY_LABELS: usize = 5;
/// The style sheet has a colour for each of these models, and one for all others.
const MAX_COLOURED: usize = 4;
const MAX_BARS: usize = 10;

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditPage {
    headline: String,
    cost: String,
    misses: Option<String>,
    /// The saving, the message, the command and the small print of each.
    advice: Vec<[String; 4]>,
    chart: Option<DayChart>,
    /// Each with its heading.
    tables: Vec<(&'static str, Vec<CostBar>)>,
    notes: Vec<String>,
}

struct CostBar {
    label: String,
    figure: String,
    length: String,
    remark: String,
    is_marked: bool,
}

/// The cost of every day of the period, with or without a session, stacked by model.
struct DayChart {
    levels: Vec<ChartLine>,
    day_labels: Vec<ChartLine>,
    blocks: Vec<DayBlock>,
    block_width: String,
    /// The name of each colour.
    legend: Vec<String>,
}

struct DayBlock {
    x: String,
    y: String,
    height: String,
    colour: usize,
    title: String,
}

pub(crate) fn render(audit: &Audit, locale: &Locale) -> askama::Result<String> {
    let bill = &audit.bill;
    let advice = audit.advice.iter().map(|own| {
        let words = advice::AdviceText::new(own, audit.is_machine_wide);
        let small_print = words.small_print();
        [
            format::money(own.saves),
            words.message,
            words.command,
            small_print,
        ]
        .map(|text| format::sanitize(&text))
    });
    let groups = |by| bars(bill, by, locale);
    let mut tables = vec![
        ("Models", groups(GroupBy::Model)),
        ("Projects", groups(GroupBy::Project)),
        ("The dearest sessions", groups(GroupBy::Session)),
        ("Cost by category", categories(audit)),
        (
            "The same sessions, compacting at another size",
            thresholds(audit),
        ),
    ];
    tables.retain(|(_, bars)| !bars.is_empty());
    let notes = audit::notes(audit);
    let page = AuditPage {
        headline: audit::headline(audit, locale),
        cost: format::money(bill.cost),
        misses: misses::summary(audit.tally.misses.iter().map(|(_, miss)| miss)),
        advice: advice.collect(),
        chart: DayChart::new(bill, locale),
        tables,
        notes: notes.iter().map(|note| format::sanitize(note)).collect(),
    };
    page.render()
}

fn bars(bill: &Bill, by: GroupBy, locale: &Locale) -> Vec<CostBar> {
    let mut groups = bill.groups(by, locale.zone);
    groups.retain(|group| group.cost > 0.0);
    let bars = groups.iter().take(MAX_BARS).map(|group| CostBar {
        remark: format::share(group.cost, bill.cost),
        ..CostBar::new(
            shareable(bill, by, group, locale),
            group.cost,
            groups[0].cost,
        )
    });
    bars.collect()
}

/// A group's name without a path, and without a session's title, which is made of its prompts.
fn shareable(bill: &Bill, by: GroupBy, group: &CostGroup, locale: &Locale) -> String {
    // The path may be one of another system.
    let project = |dir: &Path| match dir.to_string_lossy().rsplit(['/', '\\']).next() {
        Some(name) if Some(dir) != locale.home => name.to_owned(),
        _ => "~".to_owned(),
    };
    let name = match (by, &group.key) {
        (_, None) => "unknown".to_owned(),
        (GroupBy::Project, Some(dir)) => project(Path::new(dir)),
        (GroupBy::Session, Some(id)) => {
            let day = group.last.map(|at| locale.day(at, "%b %-d"));
            let project = bill.sessions[id].project.as_deref().map(project);
            let parts = [Some(format::short_id(id)), day, project];
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        }
        (_, Some(model)) => bill::model_name(model).to_owned(),
    };
    format::sanitize(&name)
}

fn thresholds(audit: &Audit) -> Vec<CostBar> {
    let bill = audit.bill.cost;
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
        ..CostBar::new(format::thousands(at) + " tokens", outcome.cost, scale)
    });
    bars.chain([CostBar::new("as they ran".to_owned(), bill, scale)])
        .collect()
}

fn categories(audit: &Audit) -> Vec<CostBar> {
    let bill = audit.bill.cost;
    let mut sections = audit.tally.sections();
    sections.retain(|(_, owned)| owned.share.cost > bill / 1000.0);
    let bars = sections.iter().map(|(section, owned)| CostBar {
        remark: format::share(owned.share.cost, bill),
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
        Self {
            label,
            figure: format::money(cost),
            length: percent(cents(cost), cents(scale)),
            remark: String::new(),
            is_marked: false,
        }
    }
}

impl DayChart {
    fn new(bill: &Bill, locale: &Locale) -> Option<Self> {
        let mut models = bill.groups(GroupBy::Model, locale.zone);
        models.retain(|group| group.cost > 0.0);
        let coloured = &models[..models.len().min(MAX_COLOURED)];
        let mut by_day = BTreeMap::<Date, [Usd; MAX_COLOURED + 1]>::new();
        for (_, line) in bill.lines().filter(|(_, line)| line.cost != 0.0) {
            let colour = coloured
                .iter()
                .position(|it| it.key.as_ref() == Some(&line.model));
            if let Some(at) = line.at {
                let day = by_day
                    .entry(locale.zone.to_datetime(at).date())
                    .or_default();
                day[colour.unwrap_or(MAX_COLOURED)] += line.cost;
            }
        }
        let (first, last) = (*by_day.first_key_value()?.0, *by_day.last_key_value()?.0);
        let backwards = last.series(-1.day()).take_while(|day| *day >= first);
        let mut days: Vec<_> = backwards.take(MAX_DAYS).collect();
        days.reverse();

        let names = coloured
            .iter()
            .map(|it| shareable(bill, GroupBy::Model, it, locale));
        let others = (models.len() > coloured.len()).then(|| "others".to_owned());
        let legend: Vec<_> = names.chain(others).collect();
        let sums = by_day.values().map(|costs| cents(costs.iter().sum()));
        let highest = sums.fold(0.0, f64::max) as i64;
        let step = round_step(highest);
        let top = (highest / step + 1) * step;
        let across = |days_in: f64| percent(days_in, days.len() as f64);

        let mut blocks = Vec::new();
        for (place, day) in days.iter().enumerate() {
            let mut below = 0.0;
            let costs = by_day.get(day).into_iter().flatten().enumerate();
            for (colour, &cost) in costs.filter(|(_, cost)| **cost > 0.0) {
                below += cents(cost);
                blocks.push(DayBlock {
                    x: across(place as f64 + 0.1),
                    y: percent(top as f64 - below, top as f64),
                    height: percent(cents(cost), top as f64),
                    colour,
                    title: format!("{day}, {}: {}", legend[colour], format::dollars(cost)),
                });
            }
        }
        let levels = (0..=top / step)
            .map(|nth| nth * step)
            .map(|level| ChartLine {
                at: percent((top - level) as f64, top as f64),
                label: match step {
                    ..100 => format!("${:.2}", level as f64 / 100.0),
                    _ => format!("${}", format::figure(level / 100)),
                },
            });
        let labelled = days
            .iter()
            .enumerate()
            .step_by(days.len().div_ceil(MAX_DAY_LABELS));
        let day_labels = labelled.map(|(place, day)| ChartLine {
            at: across(place as f64 + 0.5),
            label: day.strftime("%b %-d").to_string(),
        });
        Some(Self {
            levels: levels.collect(),
            day_labels: day_labels.collect(),
            blocks,
            block_width: across(0.8),
            legend,
        })
    }
}

/// Lengths are worked out in cents, since a whole under 1 is taken for 1.
fn cents(cost: Usd) -> f64 {
    100.0 * cost
}
