//! Avoidable weight, each with what to do about it.

use crate::query::Header;
use crate::query::plan::{AvoidableTokens, Waste};
use crate::report::page::{Column, Page, Row, Tone};
use crate::report::{View, compact};
use crate::text::format;

const MAX_ROWS: usize = 4;
/// The columns beside a file's name in its row.
const BESIDE_NAME: usize = 50;

pub(crate) fn print(page: &mut Page, header: &Header, weight: &[AvoidableTokens], view: View) {
    let (loops, weight) =
        weight.split_at(weight.partition_point(|it| matches!(it.waste, Waste::Loop(_))));
    for found in loops {
        let (what, remedy) = describe(header, found, usize::MAX);
        page.say(Tone::Warning, &format!("Beware: {what}; {remedy}."));
    }
    if weight.is_empty() {
        return;
    }
    let shown = if view.all {
        weight.len()
    } else {
        weight.len().min(MAX_ROWS)
    };
    let more = if shown < weight.len() {
        format!(" (--all shows {} more)", weight.len() - shown)
    } else {
        String::new()
    };
    page.say(Tone::Strong, &format!("Avoidable weight{more}:"));
    page.table(
        &[Column::Figure, Column::Text, Column::Text],
        &weight[..shown]
            .iter()
            .map(|found| row(header, found, view))
            .collect::<Vec<_>>(),
    );
}

/// What it is, with any name in `width` columns, and its remedy.
pub(crate) fn describe(
    header: &Header,
    weight: &AvoidableTokens,
    width: usize,
) -> (String, &'static str) {
    match &weight.waste {
        Waste::Loop(found) => compact::looping(header, found),
        Waste::Reread { path, times } => (
            format!(
                "{} read {times} times",
                format::fitted(&header.short(path), width)
            ),
            "ask for a line range",
        ),
        Waste::Search { prompt, calls } => (
            format!("{calls} reads and searches for prompt {prompt}"),
            "send a subagent next time",
        ),
        Waste::Hook { name, times } => (
            format!(
                "hook {}, {}",
                format::cut(name, width),
                format::counted(*times, "run")
            ),
            "have it print less",
        ),
        Waste::UnusedServer { name } => (
            format!("MCP server {} unused", format::cut(name, width)),
            "turn it off in /mcp",
        ),
    }
}

fn row(header: &Header, found: &AvoidableTokens, view: View) -> Row {
    let (what, remedy) = describe(
        header,
        found,
        view.width.saturating_sub(BESIDE_NAME).max(12),
    );
    (
        Tone::Plain,
        vec![
            format!("  {}", format::figure(found.tokens)),
            what,
            remedy.to_owned(),
        ],
    )
}
