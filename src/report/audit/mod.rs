//! `ctxplan audit` for a person: the bill, the advice, and the figures behind it.

pub(crate) mod advice;

use std::cmp::Ordering::Equal;

use super::bill::{self, Locale};
use super::page::{Column, Page, Tone};
use super::{View, misses};
use crate::query::audit::Audit;
use crate::query::audit::advice::Saving;
use crate::query::audit::replay::Replayed;
use crate::query::audit::tally::{Owned, OwnerKind};
use crate::query::audit::unused::Switch;
use crate::query::bill::groups::GroupBy;
use crate::query::bill::total;
use crate::spec::prices::Usd;
use crate::text::format;
use crate::tokens::Tokens;

const MAX_ADVICE: usize = 5;
/// The width of one point of the curve, with its gap, and of the labels before them.
const POINT_WIDTH: usize = 7;
const LABEL_WIDTH: usize = 20;
/// For each kind. `--json` has more.
const MAX_ROWS: usize = 8;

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
            details(&mut page, audit, locale);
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
        let rules = format::counted(audit.unused.rules.len(), "path rule");
        page.say(Tone::Plain, &format!("{rules} never loaded."));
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

/// As many of those as fit, around the one that is advised.
fn curve(page: &mut Page, audit: &Audit) {
    let points = thresholds_that_matter(audit);
    let advised = advised_threshold(audit);
    let room = (page.width.saturating_sub(LABEL_WIDTH) / POINT_WIDTH).min(points.len());
    let middle = points.iter().position(|(at, _)| Some(*at) == advised);
    let start = middle.unwrap_or(0).saturating_sub(room / 2);
    let points = &points[start.min(points.len() - room)..][..room];
    let Some((cheapest, _)) = points
        .iter()
        .min_by(|one, other| one.1.cost.total_cmp(&other.1.cost))
    else {
        return;
    };

    let [mut sizes, mut costs, mut counts] =
        ["Compact at, tokens", "Cost", "Compactions"].map(|label| vec![label.to_owned()]);
    for (at, outcome) in points {
        let mark = if Some(*at) == advised { "→" } else { "" };
        sizes.push(format!("{mark}{}", format::thousands(*at)));
        costs.push(format::money(outcome.cost));
        counts.push(format::signed(outcome.compactions as Tokens));
    }
    let columns = [vec![Column::Text], vec![Column::Figure; room]].concat();
    let rows = [
        (Tone::Quiet, sizes),
        (Tone::Plain, costs),
        (Tone::Plain, counts),
    ];
    page.table(&columns, &rows);
    if Some(*cheapest) < advised {
        let size = format::thousands(*cheapest);
        let why = format!("{size} is a little cheaper, but each compaction forgets something.");
        page.say(Tone::Quiet, &why);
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
    let parts = groups
        .into_iter()
        .map(|(name, owned)| match audit.bill.cost {
            0.0 => (name, owned.share.carried),
            _ => (name, owned.share.cost),
        });
    parts.collect()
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

/// What `--every` adds: the costliest owners of each kind, all that went unused, and the misses.
fn details(page: &mut Page, audit: &Audit, locale: &Locale) {
    let tally = &audit.tally;
    let categories = tally.grouped(|owner| Some(owner.section.to_string()));
    table(page, "Categories", categories, usize::MAX);
    for (heading, kind) in [
        ("Files", OwnerKind::File),
        ("Commands", OwnerKind::Command),
        ("Skills", OwnerKind::Skill),
        ("Servers", OwnerKind::Server),
        ("Hooks", OwnerKind::Hook),
        ("Subagents", OwnerKind::Subagent),
    ] {
        let owners = tally.grouped(|owner| match kind {
            _ if owner.kind != kind => None,
            OwnerKind::File => Some(locale.short(&owner.name)),
            _ => Some(owner.name.clone()),
        });
        table(page, heading, owners, MAX_ROWS);
    }
    let plugins = tally.grouped(|owner| audit.unused.plugin_of_owner(owner).map(str::to_owned));
    table(page, "Plugins", plugins, MAX_ROWS);
    bill::table(page, &audit.bill, GroupBy::Model, MAX_ROWS, locale);
    if tally.projects.len() > 1 {
        bill::table(page, &audit.bill, GroupBy::Project, MAX_ROWS, locale);
    }

    unused(page, audit);
    if !audit.unused.rules.is_empty() {
        page.gap();
        page.say(
            Tone::Strong,
            "Path rules that never loaded; `ctxplan why RULE` says what would load one",
        );
        for rule in &audit.unused.rules {
            page.say(Tone::Plain, &format!("  {}", locale.short(rule)));
        }
    }
    largest_misses(page, audit);
}

/// `owners` have the costliest first.
fn table(page: &mut Page, heading: &str, owners: Vec<(String, Owned)>, max: usize) {
    if owners.is_empty() {
        return;
    }
    let mut owners: Vec<_> = owners
        .into_iter()
        .map(|(name, it)| (name, it.share))
        .collect();
    if owners.len() - 1 > max {
        let rest = owners.split_off(max);
        let sum = rest.iter().map(|(_, share)| *share).sum();
        owners.push((format::counted(rest.len(), "other"), sum));
    }
    let heading = ["Cost", "Tokens carried", heading].map(String::from);
    let mut rows = vec![(Tone::Strong, heading.into())];
    for (name, share) in owners {
        // What the estimates overshoot by is taken off as an owner of its own.
        let sign = if share.cost < 0.0 { "-" } else { "" };
        let cost = format!("{:>7}", sign.to_owned() + &format::money(share.cost.abs()));
        rows.push((
            Tone::Plain,
            vec![cost, format::thousands(share.tokens()), name],
        ));
    }
    page.gap();
    page.table(&[Column::Figure, Column::Figure, Column::Name], &rows);
}

fn unused(page: &mut Page, audit: &Audit) {
    const INDENT: usize = 9;
    if audit.unused.groups.is_empty() {
        return;
    }
    page.gap();
    page.say(Tone::Strong, "Listed, and never called");
    for group in &audit.unused.groups {
        let cost = format!("{:>7}", format::money(group.share().cost));
        page.labelled(&cost, INDENT, &advice::unused(group));
        let names: Vec<_> = group.entries.iter().map(|(it, _)| it.1.clone()).collect();
        let names = format::listed(&names, page.width.saturating_sub(INDENT));
        let indented = |text: &str| " ".repeat(INDENT) + text;
        match advice::switch(group, audit.is_machine_wide) {
            Some(command) => page.unbroken(Tone::Good, &indented(&command)),
            None => {
                let state = if group.switch == Switch::Done {
                    "No longer listed, or off already."
                } else {
                    "In use in another way, or no setting turns off just these."
                };
                page.say(Tone::Quiet, &indented(&names));
                page.say(Tone::Quiet, &indented(state));
            }
        }
    }
}

fn largest_misses(page: &mut Page, audit: &Audit) {
    let mut largest: Vec<_> = audit.tally.misses.iter().collect();
    if largest.is_empty() {
        return;
    }
    largest.sort_by(|(_, one), (_, other)| other.cost.partial_cmp(&one.cost).unwrap_or(Equal));
    let rows = largest.into_iter().take(MAX_ROWS).map(|(session, miss)| {
        let id = format::short_id(session);
        misses::row(format!("  session {id}, prompt {}", miss.prompt), miss)
    });
    page.gap();
    page.say(Tone::Strong, "The costliest cache misses");
    page.table(&misses::COLUMNS, &rows.collect::<Vec<_>>());
}
