//! The table of a session's subagents.

use super::View;
use super::page::{Column, Page, Row, Tone};
use crate::query::subagents::AgentFigures;
use crate::text::format;
use crate::tokens::Tokens;
use crate::transcript::Subagent;

/// The rows that one screen has for them.
const MAX_ROWS: usize = 3;

/// The costliest first, and one row for those that don't fit.
pub(super) fn print(page: &mut Page, agents: &[AgentFigures], view: View) {
    // Without their transcripts and their answers, the table would hold nothing but names.
    let is_known = |agent: &AgentFigures| agent.peak.or(agent.returned).is_some();
    if agents.is_empty() || !(view.all || agents.iter().any(is_known)) {
        return;
    }
    let mut agents: Vec<_> = agents.iter().collect();
    agents.sort_by(|one, other| {
        let cost = |agent: &AgentFigures| agent.cost.unwrap_or_default();
        cost(other)
            .total_cmp(&cost(one))
            .then(other.peak.cmp(&one.peak))
    });
    let shown = if view.all || agents.len() <= MAX_ROWS {
        agents.len()
    } else {
        MAX_ROWS - 1
    };
    let (named, rest) = agents.split_at(shown);

    let heading = [
        "subagents (--agent ID)",
        "first",
        "peak",
        "returned",
        "cost",
    ];
    let mut rows = vec![(Tone::Plain, heading.map(String::from).into())];
    rows.extend(named.iter().map(|one| row(&name(&one.agent), &[one])));
    if !rest.is_empty() {
        rows.push(row(&format::counted(rest.len(), "other"), rest));
    }
    page.table(
        &[[Column::Text].as_slice(), &[Column::Figure; 4]].concat(),
        &rows,
    );
    page.gap();
}

/// As much of its id as `--agent` needs, its type, and its task.
pub(super) fn name(agent: &Subagent) -> String {
    let what: Vec<_> = agent
        .kind
        .iter()
        .chain(&agent.description)
        .map(String::as_str)
        .collect();
    format!("{} {}", format::short_id(&agent.id), what.join(": "))
        .trim()
        .to_owned()
}

/// Several agents have the largest of their sizes, and the sum of what they returned and cost.
fn row(name: &str, agents: &[&AgentFigures]) -> Row {
    let all = |figure: fn(&AgentFigures) -> Option<Tokens>| {
        agents.iter().filter_map(move |agent| figure(agent))
    };
    let cells = [
        Some(format!("  {name}")),
        all(|agent| agent.first).max().map(format::figure),
        all(|agent| agent.peak).max().map(format::figure),
        all(|agent| agent.returned)
            .reduce(|sum, tokens| sum + tokens)
            .map(format::figure),
        agents
            .iter()
            .filter_map(|agent| agent.cost)
            .reduce(|sum, cost| sum + cost)
            .map(format::dollars),
    ];
    (
        Tone::Quiet,
        cells
            .map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
            .into(),
    )
}
