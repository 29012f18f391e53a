//! `ctxplan audit` for a person: the bill, the advice, and the figures behind it.

pub(crate) mod advice;
mod details;

use std::path::Path;

use super::page::{Column, Page, Tone};
use super::{View, misses};
use crate::query::audit::Audit;
use crate::query::audit::advice::Saving;
use crate::query::audit::replay::Replayed;
use crate::spec::planning::Usd;
use crate::text::format;
use crate::tokens::Tokens;

const MAX_ADVICE: usize = 5;
/// The width of one point of the curve, with its gap, and of the labels before them.
const POINT_WIDTH: usize = 8;
const LABEL_WIDTH: usize = 13;

/// `cwd` and `home` are what paths are shortened by.
pub(crate) fn render(audit: &Audit, cwd: &Path, home: Option<&Path>, view: View) -> Page {
    if audit.tally.requests == 0 {
        let mut page = Page::new(view.width);
        let wider = if audit.is_machine_wide {
            ""
        } else {
            ", and --all takes every project"
        };
        page.say(Tone::Strong, "No session has a request in this period.");
        page.say(
            Tone::Quiet,
            &format!("--since 90d looks further back{wider}."),
        );
        return page;
    }
    let page = |max_advice| {
        let mut page = Page::new(view.width);
        overview(&mut page, audit, max_advice);
        if view.all {
            details::print(&mut page, audit, cwd, home);
        }
        page.gap();
        for note in notes(audit) {
            page.say(Tone::Quiet, &note);
        }
        if !view.all {
            let more = audit.advice.len().saturating_sub(max_advice);
            let more = if more > 0 {
                format!("{more} more to do, ")
            } else {
                String::new()
            };
            page.say(
                Tone::Quiet,
                &format!("--every shows {more}what cost most, went unused or missed the cache."),
            );
        }
        page
    };
    if view.all {
        page(usize::MAX)
    } else {
        Page::fitting((1..=MAX_ADVICE).rev(), page)
    }
}

fn overview(page: &mut Page, audit: &Audit, max_advice: usize) {
    page.say(Tone::Strong, &headline(audit));
    page.gap();
    advice::print(page, &audit.advice, max_advice, audit.is_machine_wide);
    page.gap();
    curve(page, audit);
    page.gap();
    let shares = spending(audit);
    let whole: f64 = shares.iter().map(|(_, part)| part).sum();
    let mut line = "Spent on".to_owned();
    for (name, part) in shares {
        let next = format!("  {name} {:.0}%", 100.0 * part / whole);
        if line.len() + next.len() > page.width || part < whole / 200.0 {
            break;
        }
        line += &next;
    }
    page.say(Tone::Plain, &line);
    if let Some(line) = misses::summary(audit.tally.misses.iter().map(|(_, miss)| miss)) {
        page.say(Tone::Plain, &line);
    }
    if !audit.unused.rules.is_empty() {
        page.say(
            Tone::Plain,
            &format!(
                "{} never loaded.",
                format::counted(audit.unused.rules.len(), "path rule")
            ),
        );
    }
}

pub(super) fn headline(audit: &Audit) -> String {
    let tally = &audit.tally;
    let ends = [tally.days.first_key_value(), tally.days.last_key_value()]
        .map(|day| day.map(|(day, _)| day));
    let pattern = if ends[0].map(|day| day.year()) == ends[1].map(|day| day.year()) {
        "%b %-d"
    } else {
        "%b %-d, %Y"
    };
    let [first, last] = ends.map(|day| day.map(|day| day.strftime(pattern).to_string()));
    let period = match first.zip(last) {
        Some((first, last)) if tally.days.len() > 1 => format!("{first} to {last}, "),
        Some((only, _)) => format!("{only}, "),
        None => String::new(),
    };
    let sessions = format::counted(tally.sessions(), "session");
    let cost = format::money(tally.total.cost);
    match audit.avoidable() {
        _ if tally.total.cost == 0.0 => format!(
            "{period}{sessions}: {} tokens sent.",
            format::thousands(tally.total.tokens())
        ),
        0.0 => format!("{period}{sessions}: {cost} at list prices. Little was avoidable."),
        saved => format!(
            "{period}{sessions}: {cost} at list prices. About {} was avoidable.",
            format::money(saved)
        ),
    }
}

/// The thresholds up to the first that changes nothing. None if no session came near any.
pub(super) fn thresholds_that_matter(audit: &Audit) -> Vec<(Tokens, Replayed)> {
    let mut points: Vec<_> = audit.tally.thresholds().collect();
    let changing = points.partition_point(|(_, outcome)| outcome.compactions > 0);
    points.truncate(if changing > 0 && audit.tally.total.cost > 0.0 {
        changing + 1
    } else {
        0
    });
    points
}

/// As many of those as fit.
fn curve(page: &mut Page, audit: &Audit) {
    let mut points = thresholds_that_matter(audit);
    if points.is_empty() {
        return;
    }
    let advised = advised_threshold(audit);
    let room = (page.width.saturating_sub(LABEL_WIDTH) / POINT_WIDTH).max(2);
    while points.len() > room {
        // The cheapest stays, and so does the one that is advised.
        let is_spare = |&place: &usize| {
            Some(points[place].0) != advised
                && points[place - 1].1.cost.min(points[place + 1].1.cost) < points[place].1.cost
        };
        // A threshold so low that it doubles the bill goes first, and then the neighbour that
        // differs least.
        let step = |place: usize| (points[place].1.cost - points[place + 1].1.cost).abs();
        let dull = (1..points.len() - 1)
            .filter(is_spare)
            .min_by(|&one, &other| step(one).total_cmp(&step(other)));
        points.remove(
            dull.filter(|_| points[0].1.cost < 2.0 * audit.tally.total.cost)
                .unwrap_or(0),
        );
    }
    let row =
        |tone, label: &str, cells: Vec<String>| (tone, [vec![label.to_owned()], cells].concat());
    let sizes = points.iter().map(|(at, _)| {
        format!(
            "{}{}",
            if Some(*at) == advised { "→" } else { "" },
            format::thousands(*at)
        )
    });
    let rows = [
        row(Tone::Quiet, "Compact at", sizes.collect()),
        row(
            Tone::Plain,
            "Cost",
            points
                .iter()
                .map(|(_, outcome)| format::money(outcome.cost))
                .collect(),
        ),
        row(
            Tone::Plain,
            "Compactions",
            points
                .iter()
                .map(|(_, outcome)| format::signed(outcome.compactions as Tokens))
                .collect(),
        ),
    ];
    page.table(
        &[vec![Column::Text], vec![Column::Figure; points.len()]].concat(),
        &rows,
    );
    let cheapest = points
        .iter()
        .min_by(|(_, one), (_, other)| one.cost.total_cmp(&other.cost));
    if let Some((at, _)) = cheapest
        && advised.is_some_and(|advised| *at < advised)
    {
        page.say(
            Tone::Quiet,
            &format!(
                "{} is a little cheaper, but each compaction forgets something.",
                format::thousands(*at)
            ),
        );
    }
}

pub(super) fn advised_threshold(audit: &Audit) -> Option<Tokens> {
    audit.advice.iter().find_map(|advice| match advice.change {
        Saving::Threshold { at, .. } => Some(at),
        _ => None,
    })
}

/// The cost of each category, largest first, with those of the start as one. Without prices, it is
/// the tokens.
fn spending(audit: &Audit) -> Vec<(String, Usd)> {
    let groups = audit.tally.grouped(|owner| {
        Some(if owner.section.is_start() {
            "start-up".to_owned()
        } else {
            owner.section.to_string()
        })
    });
    let has_prices = audit.tally.total.cost > 0.0;
    groups
        .into_iter()
        .map(|(name, owned)| {
            (
                name,
                if has_prices {
                    owned.share.cost
                } else {
                    owned.share.carried
                },
            )
        })
        .collect()
}

/// What the figures assume.
pub(super) fn notes(audit: &Audit) -> Vec<String> {
    let mut notes = Vec::new();
    if audit.tally.total.cost > 0.0 {
        notes.push(
            "The replay assumes the same work, and can't price what a summary forgets.".to_owned(),
        );
        notes.extend(audit.prices_dated.iter().map(|dated| {
            format!("Prices are of {dated}. On a subscription, dollars are a measure of quota.")
        }));
    }
    // The full id of a hosted model can hold an account's number.
    let unpriced = audit
        .tally
        .models
        .iter()
        .filter(|(_, share)| share.cost == 0.0);
    let unpriced: Vec<_> = unpriced
        .filter_map(|(name, _)| name.rsplit('/').next())
        .collect();
    if !unpriced.is_empty() {
        notes.push(format!(
            "No price is known for {}, whose tokens add no dollars.",
            unpriced.join(", ")
        ));
    }
    notes
}
