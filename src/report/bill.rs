//! A bill for a person: its total, what that rests on, and the table of `audit --by`.

use std::collections::BTreeSet;
use std::path::Path;
use std::slice;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::View;
use super::page::{Column, Page, Row, Tone};
use crate::query::bill::Bill;
use crate::query::bill::groups::{CostGroup, GroupBy};
use crate::spec::models::family_of;
use crate::spec::prices::PriceSource;
use crate::text::{format, one_line, paths};
use crate::workspace::CLEANUP_KEY;

/// The most groups that can fit on one screen.
const MAX_ROWS: usize = 18;

/// How a bill's days and paths are shown.
pub(crate) struct Locale<'l> {
    pub zone: &'l TimeZone,
    pub cwd: &'l Path,
    pub home: Option<&'l Path>,
}

impl Locale<'_> {
    pub(super) fn short(&self, path: impl AsRef<Path>) -> String {
        paths::short(path.as_ref(), self.cwd, self.home)
    }

    pub(super) fn day(&self, at: Timestamp, pattern: &str) -> String {
        self.zone.to_datetime(at).strftime(pattern).to_string()
    }
}

/// `ctxplan audit --by`
pub(crate) fn render(bill: &Bill, by: GroupBy, locale: &Locale, view: View) -> Page {
    let page = |max: usize| {
        let mut page = Page::new(view.width);
        page.say(Tone::Strong, &headline(bill, locale));
        let is_folded = table(&mut page, bill, by, max, locale);
        page.gap();
        for note in notes(bill) {
            page.say(Tone::Quiet, &note);
        }
        if is_folded {
            page.say(Tone::Quiet, &format!("--every shows each {}.", noun(by)));
        }
        page
    };
    if view.all {
        page(usize::MAX)
    } else {
        Page::fitting((3..=MAX_ROWS).rev(), page)
    }
}

/// Prints at most `max` rows, and tells whether it had to fold groups into one: the cheapest, or
/// else the earliest days.
pub(super) fn table(
    page: &mut Page,
    bill: &Bill,
    by: GroupBy,
    max: usize,
    locale: &Locale,
) -> bool {
    let groups = bill.groups(by, locale.zone);
    let mut rows: Vec<_> = groups
        .iter()
        .map(|it| row(bill, slice::from_ref(it), label(bill, by, it, locale)))
        .collect();
    if groups.len() > max {
        let count = groups.len() + 1 - max;
        let (folded, noun) = match by {
            GroupBy::Day => (0..count, "earlier day"),
            _ => (max - 1..groups.len(), "other"),
        };
        let rest = row(bill, &groups[folded.clone()], format::counted(count, noun));
        rows.splice(folded, [rest]);
    }
    let heading = ["Cost", "Share", "Requests", &format::capitalized(noun(by))];
    rows.insert(0, (Tone::Quiet, heading.map(String::from).into()));
    let key = if by == GroupBy::Project {
        Column::Name
    } else {
        Column::Text
    };
    page.gap();
    page.table(
        &[Column::Figure, Column::Figure, Column::Figure, key],
        &rows,
    );
    groups.len() > max
}

fn row(bill: &Bill, groups: &[CostGroup], label: String) -> Row {
    let cost = groups.iter().map(|group| group.cost).sum();
    let requests = groups.iter().map(|group| group.requests as i64).sum();
    let is_partial = groups.iter().any(|group| group.is_partial);
    let cells = [
        cost_cell(cost, is_partial),
        format::share(cost, bill.cost),
        format::figure(requests),
        label,
    ];
    (Tone::Plain, cells.into())
}

/// A cost that lacks the part of a model with no price is only a floor.
pub(super) fn cost_cell(cost: f64, is_partial: bool) -> String {
    match cost {
        0.0 if is_partial => "?".to_owned(),
        _ if is_partial => format::dollars(cost) + "+",
        _ => format::dollars(cost),
    }
}

fn label(bill: &Bill, by: GroupBy, group: &CostGroup, locale: &Locale) -> String {
    let Some(key) = &group.key else {
        return format!("no {}", noun(by));
    };
    let sessions = format::counted(group.sessions.len(), "session");
    match by {
        GroupBy::Session => {
            let metadata = &bill.sessions[key].metadata;
            let name = metadata.name.as_ref().or(metadata.branch.as_ref());
            let day = group.last.map(|at| locale.day(at, "%b %e"));
            let parts = [
                Some(format::short_id(key)),
                day,
                name.map(|it| one_line(it)),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
        }
        GroupBy::Model => model_name(key).to_owned(),
        GroupBy::Project => locale.short(key),
        GroupBy::Day | GroupBy::Pr | GroupBy::Entrypoint => format!("{key}, {sessions}"),
    }
}

fn noun(by: GroupBy) -> &'static str {
    match by {
        GroupBy::Session => "session",
        GroupBy::Day => "day",
        GroupBy::Model => "model",
        GroupBy::Project => "project",
        GroupBy::Pr => "pull request",
        GroupBy::Entrypoint => "entrypoint",
    }
}

/// The full id of a hosted model can hold an account's number.
pub(super) fn model_name(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

/// What is said in the place of a bill with no line.
pub(crate) fn render_empty(bill: &Bill, is_machine_wide: bool, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, "No session has a request in this period.");
    let further = cleanup(bill).unwrap_or("--since 90d looks further back.".to_owned());
    page.say(Tone::Quiet, &further);
    if !is_machine_wide {
        page.say(Tone::Quiet, "--all takes every project.");
    }
    page
}

/// Such as "Jul 10 to Aug 1, 26 sessions: $409 at list prices."
pub(super) fn headline(bill: &Bill, locale: &Locale) -> String {
    let times = bill.lines().filter_map(|(_, line)| line.at);
    let period = times.clone().min().zip(times.max()).map(|(first, last)| {
        let is_one_year = locale.day(first, "%Y") == locale.day(last, "%Y");
        let pattern = if is_one_year { "%b %-d" } else { "%b %-d, %Y" };
        match [first, last].map(|at| locale.day(at, pattern)) {
            [first, last] if first == last => format!("{first}, "),
            [first, last] => format!("{first} to {last}, "),
        }
    });
    let period = period.unwrap_or_default();
    let sessions = format::counted(bill.active_sessions().count(), "session");
    let is_own = price_sources(bill).contains(&PriceSource::Own);
    let prices = if is_own { "your prices" } else { "list prices" };
    if bill.cost == 0.0 && !is_own {
        let sent = format::thousands(bill.usage().billed_input());
        format!("{period}{sessions}: {sent} tokens sent.")
    } else {
        format!(
            "{period}{sessions}: {} at {prices}.",
            format::money(bill.cost)
        )
    }
}

fn models(bill: &Bill) -> BTreeSet<&str> {
    // To collect them would sort every line's.
    let mut models = BTreeSet::new();
    models.extend(bill.lines().map(|(_, line)| line.model.as_str()));
    models
}

fn price_sources(bill: &Bill) -> BTreeSet<PriceSource> {
    let models = models(bill).into_iter();
    models.filter_map(|it| bill.prices.source(it)).collect()
}

/// What the total rests on, and what it may lack.
pub(super) fn notes(bill: &Bill) -> Vec<String> {
    let logged = &bill.logged;
    let logged = (!logged.sessions.is_empty()).then(|| {
        let cost = format::money(logged.cost);
        let sessions = format::counted(logged.sessions.len(), "session");
        let part = match logged.without_usage {
            ..0.005 => String::new(),
            part => format!(
                " Of that, {} left no usage, such as summaries and searches.",
                format::money(part)
            ),
        };
        let is_regional = bill.requests().any(|it| it.usage.premiums.is_at_endpoint);
        let regional = if is_regional {
            " It ignores what Bedrock adds in a region."
        } else {
            ""
        };
        format!("At list prices, Claude Code logged {cost} for the {sessions} that ended in this period.{part}{regional}")
    });
    let missing = (bill.missing_subagents > 0).then(|| {
        let count = format::counted(bill.missing_subagents, "subagent");
        format!("The bill may be too low: {count} left no transcript here.")
    });
    let mut unpriced = models(bill);
    unpriced.retain(|model| bill.prices.source(model).is_none());
    let unpriced = (!unpriced.is_empty()).then(|| {
        let names: Vec<_> = unpriced.into_iter().map(model_name).collect();
        format!(
            "No price is known for {}, whose tokens add no dollars. `prices` in .ctxplan.yaml can give one.",
            names.join(", ")
        )
    });
    let used = models(bill);
    let mut spare = bill.prices.own_models();
    let mistyped = spare.find(|name| {
        family_of(name).is_none() && !used.iter().any(|it| it.eq_ignore_ascii_case(name))
    });
    let mistyped = mistyped.map(|name| format!("Your price for {name} fits no model."));
    let month = price_sources(bill)
        .into_iter()
        .filter_map(PriceSource::month)
        .max();
    let dated = month.map(|month| {
        format!("Prices are of {month}. On a subscription, dollars are a measure of quota.")
    });
    let notes = [logged, missing, cleanup(bill), unpriced, mistyped, dated];
    notes.into_iter().flatten().collect()
}

fn cleanup(bill: &Bill) -> Option<String> {
    let days = format::counted(bill.cleaned_after_days? as usize, "day");
    Some(format!(
        "Claude Code deletes sessions after {days}, unless you raise {CLEANUP_KEY}."
    ))
}
