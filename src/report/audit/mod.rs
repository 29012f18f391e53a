//! `ctxplan audit` for a person: the bill, the advice, and the figures behind it.

pub(crate) mod advice;
mod details;

use super::bill::{self, Locale};
use super::page::{Column, Page, Tone};
use super::{View, misses};
use crate::query::audit::Audit;
use crate::query::audit::advice::Saving;
use crate::query::audit::replay::Replayed;
use crate::query::bill::total;
use crate::spec::prices::Usd;
use crate::text::format;
use crate::tokens::Tokens;

const MAX_ADVICE: usize = 5;
/// The width of one point of the curve, with its gap, and of the labels before them.
const POINT_WIDTH: usize = 8;
const LABEL_WIDTH: usize = 13;

pub(crate) fn render(audit: &Audit, locale: &Locale, view: View) -> Page {
    let page = |(max_advice, has_curve)| {
        let mut page = Page::new(view.width);
        page.say(Tone::Strong, &headline(audit, locale));
        page.gap();
        advice::print(&mut page, &audit.advice, max_advice, audit.is_machine_wide);
        page.gap();
        if has_curve {
            curve(&mut page, audit);
        }
        page.gap();
        spent(&mut page, audit);
        if view.all {
            details::print(&mut page, audit, locale);
        }
        page.gap();
        for note in notes(audit) {
            page.say(Tone::Quiet, &note);
        }
        if !view.all {
            let rest = match audit.advice.len().saturating_sub(max_advice) {
                0 => "what cost most".to_owned(),
                more => format!("{more} more to do"),
            };
            let next =
                format!("--every shows {rest}; --by splits it by session, day, model or pr.");
            page.say(Tone::Quiet, &next);
        }
        page
    };
    if view.all {
        return page((usize::MAX, true));
    }
    // The curve gives way to the advice.
    let without_curve = (1..=MAX_ADVICE).rev().map(|max| (max, false));
    Page::fitting([(MAX_ADVICE, true)].into_iter().chain(without_curve), page)
}

fn spent(page: &mut Page, audit: &Audit) {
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
    let scripted = audit.bill.lines().filter(|(payer, _)| payer.is_scripted);
    let scripted = total(scripted.map(|(_, line)| line));
    if scripted > 0.0 {
        let share = format::share(scripted, audit.bill.cost);
        let cost = format::money(scripted);
        page.say(
            Tone::Plain,
            &format!("Scripted sessions (claude -p, the SDK) cost {cost}, {share} of it."),
        );
    }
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

pub(super) fn headline(audit: &Audit, locale: &Locale) -> String {
    let total = bill::headline(&audit.bill, locale);
    match audit.avoidable() {
        _ if audit.bill.cost == 0.0 => total,
        0.0 => format!("{total} Little was avoidable."),
        saved => format!("{total} About {} was avoidable.", format::money(saved)),
    }
}

/// The thresholds up to the first that changes nothing. None if no session came near any.
pub(super) fn thresholds_that_matter(audit: &Audit) -> Vec<(Tokens, Replayed)> {
    let mut points: Vec<_> = audit.tally.thresholds().collect();
    let changing = points.partition_point(|(_, outcome)| outcome.compactions > 0);
    points.truncate(if changing > 0 && audit.bill.cost > 0.0 {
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
            dull.filter(|_| points[0].1.cost < 2.0 * audit.bill.cost)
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
    let has_prices = audit.bill.cost > 0.0;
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
    let overlaps = audit.advice.len() > 1;
    let overlap =
        overlaps.then(|| "Each saving is what the others leave of it, so they add up.".to_owned());
    overlap
        .into_iter()
        .chain(bill::notes(&audit.bill))
        .collect()
}
