//! `ctxplan` alone: how full the window is, its largest owners, and one thing to do.

use unicode_width::UnicodeWidthStr;

use super::page::{Column, Page, Row, Tone};
use super::{View, audit, context, notes, plan};
use crate::query::context::Context;
use crate::query::plan::{Action, Plan};
use crate::text::format;
use crate::tokens::Tokens;

const CATEGORIES: usize = 5;
const MAX_OWNERS: usize = 2;
/// The columns that a category's name and figures take.
const FIGURES_WIDTH: usize = 30;

pub(crate) fn render(context: &Context, plan: &Plan, view: View) -> Page {
    let mut page = Page::new(view.width);
    page.say(Tone::Strong, &context::headline(context.fill));
    page.say(Tone::Quiet, &super::session_line(&context.header));
    page.gap();
    page.table(
        &[Column::Name, Column::Figure, Column::Figure, Column::Text],
        &rows(context, view),
    );
    page.gap();

    let must_act = plan.choice.action != Action::Continue || plan.pause.is_some();
    if must_act {
        page.say(Tone::Strong, &plan::recommendation(plan));
        plan::next_step(&mut page, plan);
    } else if !plan.advice.is_empty() {
        page.say(
            Tone::Strong,
            "Carry on. This would have saved the most so far:",
        );
        audit::advice::print(&mut page, &plan.advice[..1], 1, false);
    } else if context.header.session.is_none() {
        page.say(
            Tone::Strong,
            "No session has run here yet. `ctxplan trim` shows how to start smaller.",
        );
    } else {
        page.say(Tone::Strong, &plan::recommendation(plan));
    }
    page.gap();
    notes::print(&mut page, &context.header);
    page.say(
        Tone::Quiet,
        "`ctxplan context` has every row, `ctxplan plan` every move, and --help the rest.",
    );
    page
}

/// The largest categories, each with its largest owners.
fn rows(context: &Context, view: View) -> Vec<Row> {
    let total = context.window.tokens();
    let categories = context.window.categories();
    let rows = categories.iter().take(CATEGORIES).map(|category| {
        let owners = context::owners(context, category, view);
        let named: Vec<_> = owners
            .iter()
            .take(MAX_OWNERS)
            .map(|owner| (owner.key.as_str(), owner.tokens))
            .collect();
        let cells = vec![
            category.key.to_string(),
            format::figure(category.tokens),
            format::percent(category.tokens, total),
            largest(&named, view.width.saturating_sub(FIGURES_WIDTH)),
        ];
        (Tone::Plain, cells)
    });
    rows.collect()
}

/// The owners with their sizes. Where they don't all fit whole, the first gets all the room.
fn largest(owners: &[(&str, Tokens)], room: usize) -> String {
    let named = |(name, tokens): &(&str, Tokens)| {
        let size = format::thousands(*tokens);
        format!(
            "{} {size}",
            format::fitted(name, room.saturating_sub(size.len() + 1))
        )
    };
    let mut named: Vec<_> = owners.iter().map(named).collect();
    if named.join(", ").width() > room {
        named.truncate(1);
    }
    named.join(", ")
}
