//! What `audit --every` adds: the costliest owners of each kind, all that went unused, and the
//! misses.

use super::advice;
use crate::query::audit::Audit;
use crate::query::audit::owner::{Owner, OwnerKind};
use crate::query::audit::tally::{Owned, Share};
use crate::query::audit::unused::Switch;
use crate::query::bill::groups::GroupBy;
use crate::report::bill::Locale;
use crate::report::misses;
use crate::report::page::{Column, Page, Tone};
use crate::text::format;

/// For each kind. `--json` has more.
const MAX_ROWS: usize = 8;

pub(super) fn print(page: &mut Page, audit: &Audit, locale: &Locale) {
    let tally = &audit.tally;
    let shares = |groups: Vec<(String, Owned)>| {
        groups
            .into_iter()
            .map(|(name, owned)| (name, owned.share))
            .collect()
    };
    let of_kind = |kind| {
        tally.grouped(|owner: &Owner| {
            (owner.kind == kind).then(|| match kind {
                OwnerKind::File => locale.short(&owner.name),
                _ => owner.name.clone(),
            })
        })
    };

    table(
        page,
        "Categories",
        shares(tally.grouped(|owner| Some(owner.section.to_string()))),
        usize::MAX,
    );
    let kinds = [
        ("Files", OwnerKind::File),
        ("Commands", OwnerKind::Command),
        ("Skills", OwnerKind::Skill),
        ("Servers", OwnerKind::Server),
        ("Hooks", OwnerKind::Hook),
        ("Subagents", OwnerKind::Subagent),
    ];
    for (heading, kind) in kinds {
        table(page, heading, shares(of_kind(kind)), MAX_ROWS);
    }
    let plugins = tally.grouped(|owner| audit.unused.plugin_of_owner(owner).map(str::to_owned));
    table(page, "Plugins", shares(plugins), MAX_ROWS);
    let groups = |by| {
        let groups = audit.bill.groups(by, locale.zone).into_iter();
        groups.map(|group| (Share::of_group(&group), group.key.unwrap_or_default()))
    };
    let models = groups(GroupBy::Model).map(|(share, name)| (name, share));
    table(page, "Models", models.collect(), MAX_ROWS);
    if tally.projects.len() > 1 {
        let projects = groups(GroupBy::Project).map(|(share, dir)| (locale.short(dir), share));
        table(page, "Projects", projects.collect(), MAX_ROWS);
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

fn table(page: &mut Page, heading: &str, mut owners: Vec<(String, Share)>, max: usize) {
    if owners.is_empty() {
        return;
    }
    owners.sort_by(|(_, one), (_, other)| one.rank(*other));
    if owners.len() - 1 > max {
        let rest = owners.split_off(max);
        owners.push((
            format::counted(rest.len(), "other"),
            rest.into_iter().map(|(_, share)| share).sum(),
        ));
    }
    let mut rows = vec![(
        Tone::Strong,
        ["Cost", "Carried", heading].map(String::from).into(),
    )];
    rows.extend(owners.into_iter().map(|(name, share)| {
        let cost = if share.cost < 0.0 {
            format!("-{}", format::money(-share.cost))
        } else {
            format::money(share.cost)
        };
        (
            Tone::Plain,
            vec![
                format!("{cost:>7}"),
                format::thousands(share.tokens()),
                name,
            ],
        )
    }));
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
        page.labelled(
            &format!("{:>7}", format::money(group.share().cost)),
            INDENT,
            &advice::unused(group),
        );
        let names: Vec<_> = group
            .entries
            .iter()
            .map(|((_, name), _)| name.clone())
            .collect();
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
    largest.sort_by(|(_, one), (_, other)| {
        other
            .cost
            .unwrap_or_default()
            .total_cmp(&one.cost.unwrap_or_default())
    });
    let rows = largest.into_iter().take(MAX_ROWS).map(|(session, miss)| {
        misses::row(
            format!(
                "  session {}, prompt {}",
                format::short_id(session),
                miss.prompt
            ),
            miss,
        )
    });
    page.gap();
    page.say(Tone::Strong, "The costliest cache misses");
    page.table(&misses::COLUMNS, &rows.collect::<Vec<_>>());
}
