//! `ctxplan context` for a person: the total, the room left, and who owns the tokens.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Add;

use super::page::{Column, Page, Row, Tone};
use super::{View, agent_name, bar, notes, print_headline};
use crate::config::Budgeted;
use crate::piece::{Cause, Form};
use crate::query::bar::Part;
use crate::query::context::{AgentFigures, Context, Fill};
use crate::spec::{Category, Kind};
use crate::text::format::{self, counted, figure};
use crate::tokens::Tokens;
use crate::window::{Budget, Group, Item, grouped};

/// What fits on one screen beside the lines above and below the table.
const CATEGORY_ROWS: usize = 8;
const TABLE_ROWS: usize = 17;
const AGENT_ROWS: usize = 3;
const OWNERS_PER_CATEGORY: usize = 4;
const LARGE_CATEGORY_PERCENT: Tokens = 15;
/// A prompt of this size, which is mostly a paste, has a row of its own.
const LARGE_PROMPT: Tokens = 2000;
/// More prompts than this can't be foreseen from the pace so far.
pub(super) const MAX_PROMPTS: usize = 99;

pub(super) const COLUMNS: [(&str, Column); 4] = [
    ("", Column::Name),
    ("Tokens", Column::Figure),
    ("", Column::Figure),
    ("", Column::Text),
];
const AGENT_COLUMNS: [(&str, Column); 5] = [
    ("Subagents (--agent ID)", Column::Text),
    ("Tokens\nat first", Column::Figure),
    ("Tokens\nat peak", Column::Figure),
    ("Tokens\nreturned", Column::Figure),
    ("Cost", Column::Figure),
];

type Owner<'w> = Group<'w, String>;

pub(crate) fn render(context: &Context, view: View) -> Page {
    let total = context.fill.tokens;
    let mut categories = context.window.categories();
    let mut folded = Vec::new();
    // Folding a single category would save no row.
    if !view.all && categories.len() > CATEGORY_ROWS + 1 {
        folded.extend(categories.extract_if(CATEGORY_ROWS.., |it| may_fold(context, it)));
    }
    let others = (!folded.is_empty()).then(|| {
        let names: Vec<_> = folded.iter().map(|it| it.key.to_string()).collect();
        let tokens = folded.iter().map(|category| category.tokens).sum();
        let names = format::listed(&names, view.width / 3);
        share_row(counted(folded.len(), "other"), tokens, total, names)
    });
    // Grouping is the slow part, so it is done once for all the layouts that are tried.
    let owners = Vec::from_iter(categories.iter().map(|it| owners(context, it, view)));
    // With --all there is one layout, however tall.
    let fewest_rows = if view.all { TABLE_ROWS } else { CATEGORY_ROWS };
    Page::fitting((fewest_rows..=TABLE_ROWS).rev(), |max_rows| {
        let spare = max_rows.saturating_sub(categories.len() + others.iter().len());
        let counts = owners_to_show(&owners, total * LARGE_CATEGORY_PERCENT / 100, spare);
        let mut rows = Vec::new();
        for ((category, owners), count) in categories.iter().zip(&owners).zip(counts) {
            rows.push(category_row(context, category, categories[0].tokens, view));
            rows.extend(owner_rows(
                owners,
                if view.all { owners.len() } else { count },
            ));
        }
        rows.extend(others.clone());
        page(context, rows, view)
    })
}

fn page(context: &Context, rows: Vec<Row>, view: View) -> Page {
    let mut page = Page::new(view.width);
    print_headline(&mut page, &context.header, &headline(context.fill));
    page.headed_table(&COLUMNS, rows);
    // Without their transcripts and their answers, the table would hold nothing but names.
    let agents = &context.agents;
    if agents
        .iter()
        .any(|it| view.all || it.peak.or(it.returned).is_some())
    {
        page.headed_table(&AGENT_COLUMNS, agent_rows(agents, view));
    }
    page.gap();
    if let Some(budget) = context.broken_budget(Budgeted::Startup) {
        let (spent, over) = (figure(budget.spent), over_budget(budget));
        let warning = format!("What loads at the start takes {spent} tokens, {over}.");
        page.say(Tone::Warning, &warning);
    }
    notes::print(&mut page, &context.header);
    let mut footer = String::new();
    if context.window.requests.is_empty() {
        footer += "All estimated. ";
    }
    if !view.all {
        footer += "--all shows every row; ";
    }
    footer += "`ctxplan compact` shows what lasts.";
    page.say(Tone::Quiet, &footer);
    page
}

pub(super) fn headline(fill: Fill) -> String {
    let room = fill.limits.ceiling() - fill.tokens;
    let size = format::thousands(room.max(0));
    // "about" would not leave the line within 80 columns.
    let outlook = match (fill.limits.auto_compact_at, room_in_work(fill, "~")) {
        (None, _) => format!("Room for {size} more tokens"),
        _ if room <= 0 => "Auto-compaction at the next prompt".to_owned(),
        (_, Some(work)) => format!("Auto-compaction in {size} tokens, {work}"),
        (_, None) => format!("Auto-compaction in {size} tokens"),
    };
    let (used, window) = (figure(fill.tokens), figure(fill.limits.window));
    let share = format::percent(fill.tokens, fill.limits.window);
    format!("{used} of {window} tokens ({share}). {outlook}.")
}

/// How long the room will last, such as "12 prompts" or "40 requests or 12 minutes", after the
/// word or sign for `about`.
pub(super) fn room_in_work(fill: Fill, about: &str) -> Option<String> {
    // In a long turn the room may not last until the next prompt, so requests say more.
    let Some(steps) = fill.steps_left else {
        return match fill.prompts_left.filter(|left| *left <= MAX_PROMPTS)? {
            0 => Some("under a prompt".to_owned()),
            left => Some(format!("{about}{}", counted(left, "prompt"))),
        };
    };
    let requests = counted(steps.requests.max(1), "request");
    Some(match steps.minutes {
        Some(minutes @ 1..) => format!("{about}{requests} or {}", format::duration(minutes)),
        _ => format!("{about}{requests}"),
    })
}

/// Whether a small category may go into the row of others.
fn may_fold(context: &Context, category: &Group<Category>) -> bool {
    let is_new = context.header.session.is_none();
    match category.key {
        // From 1% on, it is a warning about the other figures.
        Category::Unattributed => category.tokens.abs() * 100 < context.fill.tokens,
        // They are what a look at a new session is for.
        Category::Instructions | Category::Rules | Category::Memory if is_new => false,
        key => context.broken_budget(Budgeted::Category(key)).is_none(),
    }
}

fn category_row(context: &Context, category: &Group<Category>, largest: Tokens, view: View) -> Row {
    let Group { key, tokens, .. } = *category;
    let (tone, remark) = match (context.broken_budget(Budgeted::Category(key)), key) {
        (Some(budget), _) => (Tone::Warning, over_budget(budget)),
        // It can be below zero, so it has words in place of a bar.
        (_, Category::Unattributed) if tokens > 0 => (Tone::Plain, "sent, but not logged".into()),
        (_, Category::Unattributed) => (Tone::Plain, "logged, but not sent".into()),
        _ => {
            let bar = format::bar(tokens as f64 / largest.max(1) as f64, view.width / 4);
            (Tone::Bar(bar::colour(Part::of(key))), bar)
        }
    };
    let (_, cells) = share_row(key.to_string(), tokens, context.fill.tokens, remark);
    (tone, cells)
}

pub(super) fn share_row(name: String, tokens: Tokens, total: Tokens, remark: String) -> Row {
    let share = format::percent(tokens, total);
    (Tone::Plain, vec![name, figure(tokens), share, remark])
}

fn over_budget(budget: &Budget) -> String {
    format!("over its budget of {}", figure(budget.limit))
}

/// Items by owner, under the names that a person knows. A category that is its own only owner has
/// none. Where not all are shown, the user's own come before the client's.
pub(super) fn owners<'w>(
    context: &Context,
    category: &Group<'w, Category>,
    view: View,
) -> Vec<Owner<'w>> {
    let items = category.items.iter().copied();
    let owned =
        items.filter(|it| !matches!(it.kind, Kind::Thinking | Kind::Summary | Kind::Unattributed));
    let mut owners = grouped(owned, |item| match context.plugin_of(item) {
        // A plugin is turned off as a whole, so its entries are one owner.
        Some(plugin) if !view.all => format!("plugin {plugin}"),
        _ if item.kind == Kind::Prompt && item.tokens >= LARGE_PROMPT => {
            format!("prompt {}", item.prompt)
        }
        _ => super::owner(&context.header, item),
    });
    if matches!(owners.as_slice(), [only] if only.key == category.key.to_string()) {
        return Vec::new();
    }
    if !view.all {
        owners.sort_by_key(is_built_in);
    }
    owners
}

fn is_built_in(owner: &Owner) -> bool {
    owner.items[0].cause == Cause::BuiltIn
}

/// Gives the spare rows to the largest owners that the user can do something about. Each category
/// of `large` tokens or more gets one before any gets a second.
fn owners_to_show(owners: &[Vec<Owner>], large: Tokens, mut spare: usize) -> Vec<usize> {
    let mut ranked = Vec::new();
    for (category, owners) in owners.iter().enumerate() {
        let is_large = owners.iter().map(|owner| owner.tokens).sum::<Tokens>() >= large;
        let largest = owners.iter().take(OWNERS_PER_CATEGORY);
        for (place, owner) in largest.filter(|owner| !is_built_in(owner)).enumerate() {
            ranked.push((is_large && place == 0, owner.tokens, category));
        }
    }
    ranked.sort_by_key(|&(goes_first, tokens, _)| Reverse((goes_first, tokens)));
    let mut counts = vec![0; owners.len()];
    for (.., category) in ranked {
        // A category's first owner brings the row of the others along.
        let rows = 1 + usize::from(counts[category] == 0 && owners[category].len() > 1);
        if rows <= spare {
            spare -= rows;
            counts[category] += 1;
        }
    }
    counts
}

/// The first `count` owners, and one row for the rest.
fn owner_rows(owners: &[Owner], count: usize) -> Vec<Row> {
    if count == 0 {
        return Vec::new();
    }
    // "1 other" would take the row that its name can have.
    let (named, rest) = owners.split_at(count + usize::from(owners.len() == count + 1));
    let mut rows = Vec::new();
    for owner in named {
        rows.push(owner_row(&owner.key, owner.tokens, remark_on(&owner.items)));
    }
    if !rest.is_empty() {
        let built_in = rest.iter().filter(|owner| is_built_in(owner));
        let remark = match built_in.map(|owner| owner.tokens).sum() {
            ..=0 => String::new(),
            tokens => format!("{} built in", figure(tokens)),
        };
        let tokens = rest.iter().map(|owner| owner.tokens).sum();
        rows.push(owner_row(&counted(rest.len(), "other"), tokens, remark));
    }
    rows
}

fn owner_row(name: &str, tokens: Tokens, remark: String) -> Row {
    let cells = vec![format!("  {name}"), figure(tokens), String::new(), remark];
    (Tone::Quiet, cells)
}

fn remark_on(items: &[&Item]) -> String {
    let are_calls = items.iter().all(|item| item.call.is_some());
    let is_on_demand = items.iter().any(|item| item.kind.is_on_demand());
    // Long tool output is cut as a matter of course.
    let is_cut = |item: &&Item| item.form == Form::Truncated && item.kind != Kind::ToolResult;
    let remarks = [
        times(items, Kind::File, "read", 2),
        times(items, Kind::Edit, "edited", 1),
        times(items, Kind::ToolResult, "called", 2).filter(|_| are_calls),
        times(items, Kind::ToolCall, "made", 2),
        times(items, Kind::Hook, "ran", 2),
        listed(items),
        is_on_demand.then(|| "loaded on demand".to_owned()),
        items.iter().any(is_cut).then(|| "cut short".to_owned()),
        matches!(items, [only] if only.form == Form::Reference).then(|| "path only".to_owned()),
    ];
    remarks.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Such as "read 3 times", if at least `min` of the items are of this kind.
fn times(items: &[&Item], kind: Kind, verb: &str, min: usize) -> Option<String> {
    let of_kind = items.iter().filter(|item| item.kind == kind);
    match of_kind.filter(|item| item.form != Form::Reference).count() {
        count if count < min => None,
        1 => Some(verb.to_owned()),
        count => Some(format!("{verb} {count} times")),
    }
}

/// What a plugin has in the listings, such as "lists 59 skills, 3 agents".
fn listed(items: &[&Item]) -> Option<String> {
    let [skills, agents] = [Kind::SkillEntry, Kind::AgentEntry].map(|kind| {
        // An entry can be sent more than once.
        let entries = items.iter().filter(|item| item.kind == kind);
        HashSet::<_>::from_iter(entries.map(|entry| &entry.name)).len()
    });
    let counts = super::counts(&[(skills, "skill"), (agents, "agent")]);
    (skills + agents > 1).then(|| format!("lists {}", counts.join(", ")))
}

/// The costliest first, and one row for those that don't fit.
fn agent_rows(agents: &[AgentFigures], view: View) -> Vec<Row> {
    let mut agents: Vec<_> = agents.iter().collect();
    agents.sort_by(|one, other| {
        let costs = (other.cost.unwrap_or(0.0)).total_cmp(&one.cost.unwrap_or(0.0));
        costs.then(other.peak.cmp(&one.peak))
    });
    let fits = view.all || agents.len() <= AGENT_ROWS;
    let (named, rest) = agents.split_at(if fits { agents.len() } else { AGENT_ROWS - 1 });
    let named = named
        .iter()
        .map(|it| agent_row(&agent_name(&it.agent), &[it]));
    let others = (!fits).then(|| agent_row(&counted(rest.len(), "other"), rest));
    named.chain(others).collect()
}

/// Several agents have the largest of their sizes, and the sum of what they returned and cost.
fn agent_row(name: &str, agents: &[&AgentFigures]) -> Row {
    let first = agents.iter().filter_map(|agent| agent.first).max();
    let peak = agents.iter().filter_map(|agent| agent.peak).max();
    let returned = agents.iter().filter_map(|agent| agent.returned);
    let costs = agents.iter().filter_map(|agent| agent.cost);
    let mut cells = vec![Some(format!("  {name}"))];
    cells.extend([first, peak, returned.reduce(Add::add)].map(|it| it.map(figure)));
    cells.push(costs.reduce(Add::add).map(format::dollars));
    let cells = cells.into_iter().map(|cell| cell.unwrap_or("-".to_owned()));
    (Tone::Quiet, cells.collect())
}
