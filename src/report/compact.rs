//! `ctxplan compact` for a person: one row for each fate, with what it puts in the next window.

use std::collections::HashSet;

use strum::IntoEnumIterator;

use super::page::{Column, Page, Row, Tone};
use super::{View, owner, words};
use crate::compact::Forecast;
use crate::compact::skills::Invoked;
use crate::markdown;
use crate::piece::Cause;
use crate::rules::{ClientVersion, Fate, Kind, SURVIVAL};
use crate::scene::Scene;
use crate::tokens::Tokens;
use crate::window::{Item, grouped, total};

/// The columns beside the one that names the items.
const FIXED_WIDTH: usize = 28;

pub fn label(fate: Fate) -> &'static str {
    match fate {
        Fate::Stays => "Stays",
        Fate::Reloaded => "Reloaded",
        Fate::Reread => "Read again",
        Fate::Reference => "Path only",
        Fate::Reinjected => "Put back",
        Fate::Truncated => "Cut short",
        Fate::Running => "Keeps running",
        Fate::OnDemand => "Gone until needed",
        Fate::Dropped => "Dropped",
        Fate::Summarized => "Summarized",
    }
}

pub fn render(scene: &Scene, forecast: &Forecast, view: View) -> Page {
    let mut page = Page::new(view.width);
    let (before, after) = (words::figure(forecast.window.tokens()), words::rough(forecast.next.tokens()));
    let (low, high) = (words::rough(forecast.range.0), words::rough(forecast.range.1));
    page.say(Tone::Strong, &format!("{before} → about {after} tokens ({low} to {high}). Nothing was changed."));
    page.say(Tone::Quiet, &super::session_line(scene));
    page.gap();
    let rows: Vec<_> = Fate::iter().flat_map(|fate| rows(scene, forecast, fate, view)).collect();
    page.table(&[Column::Text, Column::Text, Column::Figure], &rows);
    page.gap();
    super::notes(&mut page, scene);
    let more = if view.all { "" } else { " --all shows every item." };
    page.say(Tone::Quiet, &format!("Rules applied: {}.{more}", era(scene.rules().version)));
    page
}

/// The client versions that share a row of the survival table.
pub fn era(version: ClientVersion) -> String {
    let since = SURVIVAL.versions().filter(|since| *since <= version && *since != ClientVersion::default()).last();
    match (since, SURVIVAL.versions().find(|next| *next > version)) {
        (Some(since), Some(next)) => format!("{since} up to {next}"),
        (None, Some(next)) => format!("before {next}"),
        (since, None) => format!("{} and later", since.unwrap_or_default()),
    }
}

fn rows(scene: &Scene, forecast: &Forecast, fate: Fate, view: View) -> Vec<Row> {
    let has_fate = |item: &&Item| item.fate == Some(fate) && item.kind != Kind::Unattributed;
    let now: Vec<_> = forecast.window.items.iter().filter(has_fate).collect();
    let next: Vec<_> = forecast.next.items.iter().filter(has_fate).collect();
    if now.is_empty() && next.is_empty() {
        return Vec::new();
    }
    let width = view.width.saturating_sub(FIXED_WIDTH).max(20);
    let is_loss = matches!(fate, Fate::OnDemand | Fate::Dropped | Fate::Summarized);
    let items = if is_loss { &now } else { &next };
    let owners = grouped(items.iter().copied(), |item| named(scene, item));
    let text = match (fate, owners.as_slice()) {
        (Fate::Summarized, _) => words::listed(&tally(&now), width),
        (_, [only]) => explained(scene, forecast, only.items[0], width),
        (Fate::Stays | Fate::Reloaded | Fate::Dropped, _) => words::listed(&by_kind(scene, forecast, items), width),
        _ => words::listed(&owners.iter().map(|owner| owner.key.clone()).collect::<Vec<_>>(), width),
    };
    let tokens = match fate {
        _ if next.is_empty() => String::new(),
        Fate::Summarized => format!("~{}", words::rough(total(next.iter().copied()))),
        _ => words::figure(total(next.iter().copied())),
    };
    let tone =
        if matches!(fate, Fate::Truncated | Fate::OnDemand | Fate::Dropped) { Tone::Warning } else { Tone::Plain };
    let mut rows = vec![(tone, vec![label(fate).to_owned(), text, tokens])];
    if view.all && (owners.len() > 1 || fate == Fate::Summarized) {
        rows.extend(owners.iter().map(|owner| {
            let text = format!("  {}", explained(scene, forecast, owner.items[0], width - 2));
            (Tone::Quiet, vec![String::new(), text, words::figure(if is_loss { -owner.tokens } else { owner.tokens })])
        }));
    }
    rows
}

fn named(scene: &Scene, item: &Item) -> String {
    match item.kind {
        Kind::Skill => format!("skill {}", item.name),
        Kind::SkillEntry if item.cause == Cause::BuiltIn => "bundled skills".to_owned(),
        Kind::SkillEntry => format!("description of {}", item.name),
        Kind::AgentEntry => "agent listing".to_owned(),
        Kind::Tools => "built-in tools".to_owned(),
        Kind::McpListing | Kind::McpTools => format!("MCP server {}", item.name),
        _ => owner(scene, item),
    }
}

/// An item's name with the reason for its fate, where there is one to give.
fn explained(scene: &Scene, forecast: &Forecast, item: &Item, width: usize) -> String {
    let (files, skills) = (&forecast.restoration.files, &forecast.restoration.skills);
    let reason = match (item.fate, &item.cause) {
        (Some(Fate::Reference), _) if files.iter().any(|slot| item.is_from(&slot.path) && slot.too_large) => {
            format!(" is over {} tokens", words::figure(scene.rules().survival.files.large_tokens))
        }
        (Some(Fate::Truncated), _) => {
            skills.iter().filter(|skill| skill.name == item.name).map(|skill| format!(" {}", loss(skill))).collect()
        }
        (Some(Fate::OnDemand), Cause::Touch { patterns }) if !patterns.is_empty() => {
            format!(", when {} is touched", words::listed(patterns, width / 3))
        }
        (Some(Fate::OnDemand), Cause::Touch { .. }) => ", when its folder is read".to_owned(),
        (Some(Fate::OnDemand), Cause::Import { by }) => {
            format!(", with {}", by.file_name().unwrap_or_default().display())
        }
        _ => String::new(),
    };
    words::fitted(&named(scene, item), width.saturating_sub(reason.chars().count()).max(width / 2)) + &reason
}

/// Where a skill is cut, and the first heading that it loses.
pub fn loss(skill: &Invoked) -> String {
    let (cut, length) = (skill.cut.unwrap_or_default(), skill.text.len());
    let place = match skill.cut_line {
        Some(line) => format!("line {line} on"),
        None => format!("its last {}", words::percent((length - cut) as Tokens, length as Tokens)),
    };
    match markdown::headings(&skill.text).iter().find(|heading| heading.offset >= cut) {
        Some(heading) => format!("loses {place} (\"{}\")", heading.title),
        None => format!("loses {place}"),
    }
}

/// A few words for each kind of item, the user's own first.
fn by_kind(scene: &Scene, forecast: &Forecast, items: &[&Item]) -> Vec<String> {
    let count = |kind: Kind| grouped(items.iter().copied().filter(|item| item.kind == kind), |item| item.owner()).len();
    let kept = if count(Kind::Prompt) == 0 { "last response" } else { "kept messages" };
    let is_kept =
        |item: &Item| item.fate == Some(Fate::Stays) && item.event.is_some_and(|at| !forecast.summarized.contains(&at));
    let rules = words::counted(count(Kind::Rule), "rule");
    let phrase = |item: &&Item| match item.kind {
        Kind::SystemPrompt => (1, "system prompt".to_owned()),
        _ if is_kept(item) => (3, kept.to_owned()),
        Kind::Instructions | Kind::Skill => (0, named(scene, item)),
        Kind::Rule => (1, rules.clone()),
        Kind::Memory => (1, "MEMORY.md".to_owned()),
        Kind::Plan => (1, "the plan".to_owned()),
        Kind::Tools | Kind::McpTools => (1, "tools".to_owned()),
        Kind::OutputStyle => (2, "output style".to_owned()),
        Kind::SkillEntry => (2, "skill listing".to_owned()),
        Kind::Hook => (2, "hook output".to_owned()),
        Kind::McpListing => (3, "MCP listings".to_owned()),
        Kind::Environment => (4, "environment".to_owned()),
        _ => (4, named(scene, item)),
    };
    let mut phrases: Vec<_> = items.iter().map(phrase).collect();
    phrases.sort_by_key(|(rank, _)| *rank);
    let mut seen = HashSet::new();
    phrases.into_iter().map(|(_, phrase)| phrase).filter(|phrase| seen.insert(phrase.clone())).collect()
}

/// What the summary replaces, in counts.
fn tally(items: &[&Item]) -> Vec<String> {
    let of = |kind: Kind| items.iter().filter(|item| item.kind == kind).count();
    let files = items.iter().filter(|item| matches!(item.kind, Kind::File | Kind::Edit)).map(|item| &item.path);
    let files = files.collect::<HashSet<_>>().len();
    let counts = [
        (of(Kind::Prompt), "prompt"),
        (files, "file"),
        (of(Kind::ToolResult), "tool result"),
        (of(Kind::Hook), "hook output"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| words::counted(count, noun));
    let parts: Vec<_> = counts.chain((of(Kind::Summary) > 0).then(|| "the last summary".to_owned())).collect();
    if parts.is_empty() { vec!["the conversation".to_owned()] } else { parts }
}
