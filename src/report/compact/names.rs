//! The names that items go by in a forecast: one by one, by kind, or in counts.

use std::collections::HashSet;

use crate::briefing::Contents;
use crate::compact::{Fated, Forecast};
use crate::piece::{Cause, Piece};
use crate::query::Header;
use crate::report::owner;
use crate::spec::{Fate, Kind, NAMES};
use crate::text::format;
use crate::window::grouped;

/// A piece's owner, with what it is wherever the name alone doesn't say.
pub(crate) fn named(header: &Header, piece: &Piece) -> String {
    match piece.kind {
        Kind::Skill => format!("skill {}", piece.name),
        Kind::SkillEntry if piece.cause == Cause::BuiltIn => "bundled skills".to_owned(),
        Kind::SkillEntry => format!("description of {}", piece.name),
        Kind::AgentEntry => "agent listing".to_owned(),
        Kind::Tools => "built-in tools".to_owned(),
        Kind::McpListing | Kind::McpTools => format!("MCP server {}", piece.name),
        _ => owner(header, piece),
    }
}

/// A few words for each kind of item, the user's own first.
pub(crate) fn by_kind(header: &Header, forecast: &Forecast, items: &[&Fated]) -> Vec<String> {
    let count = |kind: Kind| {
        grouped(
            items.iter().copied().filter(|item| item.kind == kind),
            |item| item.owner(),
        )
        .len()
    };
    let kept = if count(Kind::Prompt) == 0 {
        "last response"
    } else {
        "kept messages"
    };
    let rules = format::counted(count(Kind::Rule), "rule");
    let keeps_servers = forecast
        .next
        .iter()
        .any(|item| item.kind == Kind::McpListing);
    // Each phrase with its rank in the list.
    let phrases = items.iter().map(|item| match item.kind {
        Kind::SystemPrompt => (1, "system prompt".to_owned()),
        _ if forecast.keeps(item) => (3, kept.to_owned()),
        Kind::Instructions | Kind::Skill => (0, named(header, item)),
        Kind::Rule => (1, rules.clone()),
        Kind::Memory => (1, NAMES.memory_md.clone()),
        Kind::Unattributed => (2, item.name.clone()),
        Kind::Plan => (1, "the plan".to_owned()),
        Kind::Tools | Kind::McpTools => (1, "tools".to_owned()),
        Kind::OutputStyle => (2, "output style".to_owned()),
        Kind::SkillEntry => (2, "skill listing".to_owned()),
        Kind::Hook => (2, "hook output".to_owned()),
        Kind::McpListing if item.fate == Fate::Dropped && keeps_servers => {
            (3, "some MCP listings".to_owned())
        }
        Kind::McpListing => (3, "MCP listings".to_owned()),
        Kind::Environment => (4, "environment".to_owned()),
        _ => (4, named(header, item)),
    });
    let mut phrases: Vec<_> = phrases.collect();
    phrases.sort_by_key(|(rank, _)| *rank);
    let mut seen = HashSet::new();
    phrases
        .into_iter()
        .map(|(_, phrase)| phrase)
        .filter(|phrase| seen.insert(phrase.clone()))
        .collect()
}

/// What the summary replaces, in counts.
pub(crate) fn tally(items: &[&Fated]) -> Vec<String> {
    let of = |kind: Kind| items.iter().filter(|item| item.kind == kind).count();
    let files = items
        .iter()
        .filter(|item| matches!(item.kind, Kind::File | Kind::Edit))
        .map(|item| &item.path);
    let files = files.collect::<HashSet<_>>().len();
    // As in `timeline`, what was typed in mid-turn is no prompt of its own.
    let prompts = items.iter().filter(|item| item.kind == Kind::Prompt);
    let prompts = prompts.map(|item| item.prompt);
    let counts = [
        (prompts.collect::<HashSet<_>>().len(), "prompt"),
        (files, "file"),
        (of(Kind::ToolResult), "tool result"),
        (of(Kind::Hook), "hook output"),
    ];
    let counts = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| format::counted(count, noun));
    let parts: Vec<_> = counts
        .chain((of(Kind::Summary) > 0).then(|| "the last summary".to_owned()))
        .collect();
    if parts.is_empty() {
        vec!["the conversation".to_owned()]
    } else {
        parts
    }
}

/// What a briefing holds, in counts.
pub(crate) fn contents(contents: &Contents) -> Vec<String> {
    let files = contents.files.len();
    let mut parts = whole_parts(contents);
    parts.extend((files > 0).then(|| format!("passages of {}", format::counted(files, "file"))));
    if parts.is_empty() {
        parts.push("the files that it worked on".to_owned());
    }
    parts
}

/// The same, with the name of each file.
pub(super) fn in_briefing(header: &Header, contents: &Contents) -> Vec<String> {
    let files = contents
        .files
        .iter()
        .map(|file| &file.path)
        .chain(&contents.rules);
    let mut parts = whole_parts(contents);
    parts.extend(files.map(|path| header.short(path)));
    parts.extend((contents.others > 0).then(|| format::counted(contents.others, "other source")));
    parts
}

fn whole_parts(contents: &Contents) -> Vec<String> {
    let all = contents.prompts + contents.prompts_left_out;
    let mut prompts = format::counted(all, "prompt");
    if contents.prompts_left_out > 0 {
        prompts = format!("{} of {prompts}", contents.prompts);
    }
    if contents.prompts_shortened > 0 {
        prompts += &format!(" ({} shortened)", contents.prompts_shortened);
    }
    let parts = [
        (all > 0).then_some(prompts),
        (contents.steps > 0).then(|| format::counted(contents.steps, "step")),
        contents.has_plan.then(|| "the plan".to_owned()),
    ];
    let skills = contents.skills.iter().map(|name| format!("skill {name}"));
    parts.into_iter().flatten().chain(skills).collect()
}
