//! `ctxplan context` for a person: the total, the room left, and who owns the tokens.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::page::{Column, Page, Row, Tone};
use super::{View, bar, notes, subagents};
use crate::config::Budgeted;
use crate::piece::{Cause, Form};
use crate::query::bar::Part;
use crate::query::context::{Context, Fill};
use crate::spec::{Category, Kind};
use crate::text::format;
use crate::tokens::Tokens;
use crate::window::pace::StepsLeft;
use crate::window::{Budget, Group, Item, grouped};

/// What fits on one screen beside the lines above and below the table.
const CATEGORY_ROWS: usize = 8;
const TABLE_ROWS: usize = 17;
const OWNERS_PER_CATEGORY: usize = 4;
const LARGE_CATEGORY_PERCENT: Tokens = 15;
/// A prompt of this size, which is mostly a paste, has a row of its own.
const LARGE_PROMPT: Tokens = 2000;

pub(crate) fn render(context: &Context, view: View) -> Page {
    let categories = ShownCategories::new(context, view);
    let page = |table_rows| laid_out(context, &rows(context, &categories, view, table_rows), view);
    if view.all {
        page(TABLE_ROWS)
    } else {
        Page::fitting((CATEGORY_ROWS..=TABLE_ROWS).rev(), page)
    }
}

fn laid_out(context: &Context, rows: &[Row], view: View) -> Page {
    let header = &context.header;
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, &headline(context.fill));
    page.say(Tone::Quiet, &super::session_line(header));
    page.gap();
    page.table(
        &[Column::Name, Column::Figure, Column::Figure, Column::Text],
        rows,
    );
    page.gap();
    subagents::print(&mut page, &context.agents, view);
    if let Some(budget) = context.broken_budget(Budgeted::Startup) {
        let spent = format::figure(budget.spent);
        let over = over_budget(budget);
        page.say(
            Tone::Warning,
            &format!("What loads at the start takes {spent} tokens, {over}."),
        );
    }
    notes::print(&mut page, header);
    let basis = if context.window.requests.is_empty() {
        "All estimated. "
    } else {
        ""
    };
    let more = if view.all {
        ""
    } else {
        "--all shows every row; "
    };
    page.say(
        Tone::Quiet,
        &format!("{basis}{more}`ctxplan compact` shows what lasts."),
    );
    page
}

pub(crate) fn headline(
    Fill {
        tokens,
        limits,
        prompts_left,
        steps_left,
    }: Fill,
) -> String {
    let room = match limits.auto_compact_at.map(|threshold| threshold - tokens) {
        None => format!(
            "Room for {} more.",
            format::figure((limits.window - tokens).max(0))
        ),
        Some(..=0) => "Auto-compaction at the next prompt.".to_owned(),
        Some(room) => {
            let prompts = match prompts_left {
                _ if let Some(steps) = steps_left => format!(", {}", in_steps(steps)),
                None | Some(100..) => String::new(),
                Some(0) => ", under a prompt".to_owned(),
                Some(prompts) => format!(", about {}", format::counted(prompts, "prompt")),
            };
            format!("Auto-compaction in {}{prompts}.", format::figure(room))
        }
    };
    let share = format::percent(tokens, limits.window);
    format!(
        "{} of {} tokens ({share}). {room}",
        format::figure(tokens),
        format::figure(limits.window)
    )
}

/// Such as "about 40 requests or 12 minutes".
pub(crate) fn in_steps(StepsLeft { requests, minutes }: StepsLeft) -> String {
    let time = minutes
        .filter(|minutes| *minutes > 0)
        .map(|minutes| format!(" or {}", format::duration(minutes)));
    format!(
        "about {}{}",
        format::counted(requests.max(1), "request"),
        time.unwrap_or_default()
    )
}

/// The categories that have rows of their own, each with its owners, and those that share one.
struct ShownCategories<'w> {
    shown: Vec<Group<'w, Category>>,
    owners: Vec<Vec<Group<'w, String>>>,
    folded: Vec<Group<'w, Category>>,
}

impl<'w> ShownCategories<'w> {
    fn new(context: &Context<'w>, view: View) -> Self {
        let mut shown = context.window.categories();
        let folds = !view.all && shown.len() > CATEGORY_ROWS + 1;
        let folded: Vec<_> = if folds {
            shown
                .extract_if(CATEGORY_ROWS.., |category| may_fold(context, category))
                .collect()
        } else {
            Vec::new()
        };
        let owners: Vec<_> = shown
            .iter()
            .map(|category| owners(context, category, view))
            .collect();
        Self {
            shown,
            owners,
            folded,
        }
    }
}

fn rows(
    context: &Context,
    categories: &ShownCategories,
    view: View,
    table_rows: usize,
) -> Vec<Row> {
    let ShownCategories {
        shown,
        owners,
        folded,
    } = categories;
    let total = context.window.tokens();
    let spare = table_rows.saturating_sub(shown.len() + usize::from(!folded.is_empty()));
    let counts = if view.all {
        owners.iter().map(Vec::len).collect()
    } else {
        owners_to_show(owners, total * LARGE_CATEGORY_PERCENT / 100, spare)
    };

    let mut rows = Vec::new();
    for ((category, owners), count) in shown.iter().zip(owners).zip(counts) {
        let (tone, remark) = match context.broken_budget(Budgeted::Category(category.key)) {
            Some(budget) => (Tone::Warning, over_budget(budget)),
            None if category.key == Category::Unattributed && category.tokens > 0 => {
                (Tone::Plain, "sent, but not logged".to_owned())
            }
            None if category.key == Category::Unattributed => {
                (Tone::Plain, "logged, but not sent".to_owned())
            }
            None => (
                Tone::Bar(bar::colour(Part::of(category.key))),
                format::bar(
                    category.tokens as f64 / shown[0].tokens.max(1) as f64,
                    view.width / 4,
                ),
            ),
        };
        let share = format::percent(category.tokens, total);
        rows.push((
            tone,
            vec![
                category.key.to_string(),
                format::figure(category.tokens),
                share,
                remark,
            ],
        ));
        rows.extend(owner_rows(owners, count));
    }
    if !folded.is_empty() {
        let tokens = folded.iter().map(|category| category.tokens).sum();
        let names: Vec<_> = folded
            .iter()
            .map(|category| category.key.to_string())
            .collect();
        let figures = [
            format::counted(folded.len(), "other"),
            format::figure(tokens),
            format::percent(tokens, total),
        ];
        rows.push((
            Tone::Plain,
            figures
                .into_iter()
                .chain([format::listed(&names, view.width / 3)])
                .collect(),
        ));
    }
    rows
}

/// The first `count` owners, and one row for the rest.
fn owner_rows(owners: &[Group<String>], count: usize) -> Vec<Row> {
    let (named, rest) = owners.split_at(if count > 0 && owners.len() == count + 1 {
        count + 1
    } else {
        count
    });
    let others = (count > 0 && !rest.is_empty()).then(|| {
        let built_in: Tokens = rest
            .iter()
            .filter(|owner| is_built_in(owner))
            .map(|owner| owner.tokens)
            .sum();
        let remark = if built_in > 0 {
            format!("{} built in", format::figure(built_in))
        } else {
            String::new()
        };
        owner_row(
            &format::counted(rest.len(), "other"),
            rest.iter().map(|owner| owner.tokens).sum(),
            remark,
        )
    });
    named
        .iter()
        .map(|owner| owner_row(&owner.key, owner.tokens, remark_on(&owner.items)))
        .chain(others)
        .collect()
}

/// Items by owner, under the names that a person knows. A category that is its own only owner has
/// none. Where not all are shown, the user's own come before the client's.
pub(super) fn owners<'w>(
    context: &Context,
    category: &Group<'w, Category>,
    view: View,
) -> Vec<Group<'w, String>> {
    let has_owner = |item: &&Item| {
        !matches!(
            item.kind,
            Kind::Thinking | Kind::Summary | Kind::Unattributed
        )
    };
    let mut owners = grouped(
        category.items.iter().copied().filter(has_owner),
        |item| match context.plugin_of(item) {
            Some(plugin) if !view.all => format!("plugin {plugin}"),
            _ if item.kind == Kind::Prompt && item.tokens >= LARGE_PROMPT => {
                format!("prompt {}", item.prompt)
            }
            _ => super::owner(&context.header, item),
        },
    );
    if matches!(owners.as_slice(), [only] if only.key == category.key.to_string()) {
        return Vec::new();
    }
    if !view.all {
        owners.sort_by_key(is_built_in);
    }
    owners
}

fn is_built_in(owner: &Group<String>) -> bool {
    owner.items[0].cause == Cause::BuiltIn
}

/// Gives the spare rows to the largest owners that the user can do something about. Each category
/// of `large` tokens or more gets one before any gets a second.
fn owners_to_show(owners: &[Vec<Group<String>>], large: Tokens, mut spare: usize) -> Vec<usize> {
    let mut ranked = Vec::new();
    for (category, owners) in owners.iter().enumerate() {
        let is_large = owners.iter().map(|owner| owner.tokens).sum::<Tokens>() >= large;
        let own = owners
            .iter()
            .take(OWNERS_PER_CATEGORY)
            .filter(|owner| !is_built_in(owner));
        for (place, owner) in own.enumerate() {
            ranked.push((is_large && place == 0, owner.tokens, category));
        }
    }
    ranked.sort_by_key(|&(goes_first, tokens, _)| Reverse((goes_first, tokens)));
    let mut counts = vec![0; owners.len()];
    for (.., category) in ranked {
        // A category's first owner brings the row of the others along.
        let cost = if counts[category] == 0 && owners[category].len() > 1 {
            2
        } else {
            1
        };
        if let Some(left) = spare.checked_sub(cost) {
            spare = left;
            counts[category] += 1;
        }
    }
    counts
}

fn remark_on(items: &[&Item]) -> String {
    let any = |holds: fn(&Item) -> bool, remark: &str| {
        items
            .iter()
            .any(|item| holds(item))
            .then(|| remark.to_owned())
    };
    let remarks = [
        times(items, Kind::File, "read", 2),
        times(items, Kind::Edit, "edited", 1),
        times(items, Kind::ToolResult, "called", 2)
            .filter(|_| items.iter().all(|item| item.call.is_some())),
        times(items, Kind::ToolCall, "made", 2),
        times(items, Kind::Hook, "ran", 2),
        listed(items),
        any(|item| item.kind.is_on_demand(), "loaded on demand"),
        any(
            |item| item.form == Form::Truncated && item.kind != Kind::ToolResult,
            "cut short",
        ),
        matches!(items, [only] if only.form == Form::Reference).then(|| "path only".to_owned()),
    ];
    remarks.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn over_budget(budget: Budget) -> String {
    format!("over its budget of {}", format::figure(budget.limit))
}

/// What a plugin has in the listings, such as "lists 59 skills, 3 agents".
fn listed(items: &[&Item]) -> Option<String> {
    let count = |kind| {
        items
            .iter()
            .filter(|item| item.kind == kind)
            .map(|item| &item.name)
            .collect::<HashSet<_>>()
            .len()
    };
    let counts = [
        (count(Kind::SkillEntry), "skill"),
        (count(Kind::AgentEntry), "agent"),
    ];
    let parts = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| format::counted(*count, noun));
    (counts[0].0 + counts[1].0 > 1)
        .then(|| format!("lists {}", parts.collect::<Vec<_>>().join(", ")))
}

/// Such as "read 3 times", if at least `min` of the items are of this kind.
fn times(items: &[&Item], kind: Kind, verb: &str, min: usize) -> Option<String> {
    let count = items
        .iter()
        .filter(|item| item.kind == kind && item.form != Form::Reference)
        .count();
    (count >= min).then(|| {
        if count == 1 {
            verb.to_owned()
        } else {
            format!("{verb} {count} times")
        }
    })
}

fn owner_row(name: &str, tokens: Tokens, remark: String) -> Row {
    (
        Tone::Quiet,
        vec![
            format!("  {name}"),
            format::figure(tokens),
            String::new(),
            remark,
        ],
    )
}

/// Whether a small category may go into the row of others. In a new session the user's own files
/// never do.
fn may_fold(context: &Context, category: &Group<Category>) -> bool {
    match category.key {
        Category::Unattributed => category.tokens.abs() * 100 < context.window.tokens(),
        Category::Instructions | Category::Rules | Category::Memory
            if context.header.session.is_none() =>
        {
            false
        }
        key => context.broken_budget(Budgeted::Category(key)).is_none(),
    }
}
