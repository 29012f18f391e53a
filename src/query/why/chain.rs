//! An item that is in the window: the chain back to its first cause, and who goes without it.

use std::path::{Path, PathBuf};

use super::inquiry::Inquiry;
use super::{Place, remedy};
use crate::compact::Fated;
use crate::piece::Cause;
use crate::spec::Kind;
use crate::transcript::{AccessKind, Event};
use crate::window::Item;
use crate::workspace::instructions::ForeignScope;
use crate::workspace::{DefeatedScope, Instructions, Level, Trigger, agents};

const AT_START: &str = "loads at the start of every session";
/// Each link of a chain is about the file that the one before it names.
const BETWEEN_LINKS: &str = ", which ";

pub(super) fn place(inquiry: &Inquiry, item: &Fated) -> Place {
    Place {
        path: item.path.clone(),
        arrival: Some(arrival(inquiry, item)),
        unscoped: unscoped(inquiry, item),
        is_said: item.kind == Kind::Summary
            || (item.kind == Kind::Prompt && item.cause != Cause::Restored),
        tokens: item.tokens,
        fate: Some(item.fate),
        remedy: remedy::for_item(inquiry, item),
        ..Place::default()
    }
}

fn arrival(inquiry: &Inquiry, item: &Item) -> String {
    let at = when(item);
    match (item.kind, &item.cause) {
        (Kind::Summary, _) => "is in the last compaction's summary".to_owned(),
        (Kind::SkillEntry | Kind::AgentEntry, _) => "is in the listing".to_owned(),
        (_, Cause::Restored) => "was brought back by the last compaction".to_owned(),
        (_, Cause::BuiltIn) => "is part of what Claude Code itself sends".to_owned(),
        (kind, _) if kind.is_start_file() => of_start_file(inquiry, item),
        (kind, _) if kind.is_on_demand() => of_on_demand_file(inquiry, item),
        (_, Cause::Startup) => AT_START.to_owned(),
        (Kind::File, _) => {
            let reads = inquiry.items(|other| other.kind == Kind::File && other.path == item.path);
            match reads.len() {
                1 => format!("was read {at}"),
                times => format!("was read {times} times, last {at}"),
            }
        }
        (Kind::Edit, _) => format!("was changed {at}"),
        (Kind::Skill, _) => format!("was invoked {at}"),
        (Kind::Prompt, _) => format!("is in prompt {}", item.prompt),
        _ => format!("came in {at}, with {}", item.owner()),
    }
}

fn when(item: &Item) -> String {
    match item.prompt {
        0 => "at the start".to_owned(),
        prompt => format!("at prompt {prompt}"),
    }
}

fn of_start_file(inquiry: &Inquiry, item: &Item) -> String {
    let (Some(inventory), Some(path)) = (&inquiry.inventory, &item.path) else {
        return AT_START.to_owned();
    };
    let (mut links, first) = imports(inquiry, inventory.at_start(), path);
    // The rule that imports it may itself be waiting for a match.
    if links.is_empty() || first.is_some() {
        links.push(AT_START.to_owned());
    }
    links.join(BETWEEN_LINKS)
}

fn of_on_demand_file(inquiry: &Inquiry, item: &Item) -> String {
    let loaded_by = |touched: Option<&PathBuf>, pattern: Option<&String>| {
        let file = touched.map_or("a file".to_owned(), |path| inquiry.short(path));
        match pattern {
            Some(pattern) => format!("loaded {}, when {file} matched `{pattern}`", when(item)),
            None => format!(
                "loaded {}, when {file} was touched in its folder",
                when(item)
            ),
        }
    };
    // The disk knows the lines of the imports, and the patterns as they were written.
    let touched = touched_before(inquiry, item);
    for path in touched.iter().filter(|_| inquiry.inventory.is_some()) {
        let files = inquiry.workspace.on_touch(path, Trigger::Read).files;
        let mut all = files.iter();
        if let Some(own) = all.find(|it| item.is_from(&it.path) || item.is_from(&it.canonical)) {
            let (mut links, first) = imports(inquiry, &files, &own.path);
            let inherited = first.and_then(|first| first.pattern.as_ref());
            links.push(loaded_by(Some(path), own.pattern.as_ref().or(inherited)));
            return links.join(BETWEEN_LINKS);
        }
    }
    // Without it the transcript's account stands, which doesn't say which of several files it was.
    let only = touched.first().filter(|_| touched.len() == 1).copied();
    match &item.cause {
        Cause::Import { by } => {
            let by = inquiry.short(by);
            format!("is imported by {by}, which {}", loaded_by(only, None))
        }
        Cause::Touch { patterns } if !patterns.is_empty() => {
            loaded_by(only, Some(&patterns.join(", ")))
        }
        _ => loaded_by(only, None),
    }
}

/// The files touched between the response before an item and the item, in order.
fn touched_before<'s>(inquiry: &Inquiry<'s>, item: &Item) -> Vec<&'s PathBuf> {
    let before = &inquiry.session.replayed().events[..item.event.unwrap_or_default()];
    let since_response = before.rsplit(|event| event.response().is_some()).next();
    let accesses = since_response
        .into_iter()
        .flatten()
        .filter_map(Event::access);
    let touches = accesses.filter(|access| !matches!(access.kind, AccessKind::Loaded(_)));
    touches.map(|access| &access.path).collect()
}

/// The imports that lead to `path`, nearest first, and the one of `files` that they start from.
fn imports<'f>(
    inquiry: &Inquiry,
    files: &'f [Instructions],
    path: &Path,
) -> (Vec<String>, Option<&'f Instructions>) {
    let find = |path: &Path| {
        files
            .iter()
            .find(|it| it.path == path || it.canonical == path)
    };
    let mut links = Vec::new();
    let mut file = find(path);
    // Through links, two files can seem to import each other.
    while links.len() < files.len()
        && let Some(site) = file.and_then(|file| file.import.as_ref())
    {
        links.push(format!("is imported by {}", inquiry.site(site)));
        file = find(&site.file);
    }
    (links, file)
}

fn unscoped(inquiry: &Inquiry, item: &Item) -> Option<String> {
    let inventory = inquiry.inventory.as_ref()?;
    let (file, dir) = inventory.unscoped_at(item.path.as_ref()?)?;
    let why = if file.is_rule() {
        let syntax = &inquiry.workspace.spec.loading.frontmatter;
        let key = ForeignScope::find(&file.document.frontmatter, syntax)?.key;
        &format!("Claude Code ignores its `{key}`, and scopes a rule by `paths` alone.")
    } else if inventory.defeated_scope(file).filter(|_| dir.is_none())? == DefeatedScope::Own {
        "An import loads it always, whatever its `paths`."
    } else {
        "It loads in every session, since a rule's `paths` don't hold for its imports."
    };
    Some(why.to_owned())
}

/// Nothing is said of what every subagent gets, or can load by itself.
pub(super) fn withheld(inquiry: &Inquiry, place: &Place) -> Option<String> {
    if inquiry.workspace.is_subagent() || !place.is_in_window() {
        return None;
    }
    let Some(path) = &place.path else {
        let text = "None is given the conversation, only the task that Claude writes.";
        return place.is_said.then(|| text.to_owned());
    };
    let items = inquiry.items(|item| item.kind.is_start_file() && inquiry.is_from(item, path));
    // Memory goes to the same agents as the user's own files.
    let level = match (items.first()?.kind, inquiry.instructions_at(path)) {
        (Kind::Memory, _) | (_, None) => Level::User,
        (_, Some((file, _))) => file.level,
    };
    let types = agents::types(inquiry.workspace).into_iter();
    let without = types.filter(|agent| !agent.gets_start_files(level));
    let names: Vec<_> = without.map(|agent| agent.name).collect();
    (!names.is_empty()).then(|| format!("These start without it: {}.", names.join(", ")))
}
