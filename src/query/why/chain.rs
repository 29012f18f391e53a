//! Follows an item back to its first cause.

use std::path::{Path, PathBuf};

use super::inquiry::Inquiry;
use super::{Link, Occurrence, ScopeSlip, remedy};
use crate::compact::Fated;
use crate::piece::Cause;
use crate::session::Session;
use crate::spec::Kind;
use crate::transcript::{AccessKind, Event};
use crate::window::Item;
use crate::workspace::instructions::ForeignScope;
use crate::workspace::{Instructions, Trigger};

/// An item of the window: how it came there, its fate and its remedy.
pub(crate) fn occurrence(inquiry: &Inquiry, item: &Fated) -> Occurrence {
    Occurrence {
        path: item.path.clone(),
        chain: chain(inquiry, item),
        scope_slip: scope_slip(inquiry, item),
        tokens: item.tokens,
        fate: Some(item.fate),
        remedy: remedy::for_item(inquiry, item),
        ..Occurrence::default()
    }
}

fn chain(inquiry: &Inquiry, item: &Item) -> Vec<Link> {
    let prompt = item.prompt;
    let link = match (item.kind, &item.cause) {
        (Kind::Summary, _) => Link::Summary,
        (Kind::SkillEntry | Kind::AgentEntry, _) => Link::Listed,
        (_, Cause::Restored) => Link::Restored,
        (_, Cause::BuiltIn) => Link::BuiltIn,
        (kind, _) if kind.is_start_file() => return of_start_file(inquiry, item),
        (kind, _) if kind.is_on_demand() => return of_on_demand_file(inquiry, item),
        (_, Cause::Startup) => Link::Start,
        (Kind::File, _) => {
            let reads = inquiry
                .forecast
                .present
                .iter()
                .filter(|other| other.kind == Kind::File && other.path == item.path);
            Link::Read {
                times: reads.count(),
                prompt,
            }
        }
        (Kind::Edit, _) => Link::Written { prompt },
        (Kind::Skill, _) => Link::Invoked { prompt },
        (Kind::Prompt, _) => Link::Typed { prompt },
        _ => Link::Said {
            by: item.owner().into_owned(),
            prompt,
        },
    };
    vec![link]
}

fn of_start_file(inquiry: &Inquiry, item: &Item) -> Vec<Link> {
    let (Some(inventory), Some(path)) = (&inquiry.inventory, &item.path) else {
        return vec![Link::Start];
    };
    let (mut links, first) = imports(inquiry, inventory.at_start(), path);
    // The rule that imports it may itself be waiting for a match.
    if links.is_empty() || first.is_some() {
        links.push(Link::Start);
    }
    links
}

/// The disk knows the lines and the patterns as written. Without it, the transcript's account
/// stands.
fn of_on_demand_file(inquiry: &Inquiry, item: &Item) -> Vec<Link> {
    let touched = touched_before(inquiry.session, item);
    if inquiry.session.has_disk()
        && let Some(links) = touched
            .iter()
            .find_map(|touched| as_loaded_by(inquiry, item, touched))
    {
        return links;
    }
    let touched = if let [only] = touched.as_slice() {
        Some(only.clone())
    } else {
        None
    };
    let touch = |pattern| Link::Touch {
        pattern,
        touched,
        prompt: item.prompt,
    };
    match &item.cause {
        Cause::Import { by } => vec![
            Link::Import {
                by: by.clone(),
                line: None,
            },
            touch(None),
        ],
        Cause::Touch { patterns } if !patterns.is_empty() => vec![touch(Some(patterns.join(", ")))],
        _ => vec![touch(None)],
    }
}

/// The links from an item to the file `touched`, if touching that loads it.
fn as_loaded_by(inquiry: &Inquiry, item: &Item, touched: &Path) -> Option<Vec<Link>> {
    let files = inquiry.workspace.on_touch(touched, Trigger::Read).files;
    let own = files
        .iter()
        .find(|file| item.is_from(&file.path) || item.is_from(&file.canonical))?;
    let (mut links, first) = imports(inquiry, &files, &own.path);
    let pattern = own
        .pattern
        .clone()
        .or(first.and_then(|first| first.pattern.clone()));
    links.push(Link::Touch {
        pattern,
        touched: Some(touched.to_owned()),
        prompt: item.prompt,
    });
    Some(links)
}

/// The files touched between the response before an item and the item, in order.
fn touched_before(session: &Session, item: &Item) -> Vec<PathBuf> {
    let before = &session.replayed().events[..item.event.unwrap_or_default()];
    let since_response = before
        .rsplit(|event| event.response().is_some())
        .next()
        .unwrap_or_default();
    let accesses = since_response.iter().filter_map(Event::access);
    accesses
        .filter(|access| !matches!(access.kind, AccessKind::Loaded(_)))
        .map(|access| access.path.clone())
        .collect()
}

/// The imports that lead to `path`, nearest first, and the one of `files` that they start from.
fn imports<'f>(
    inquiry: &Inquiry,
    files: &'f [Instructions],
    path: &Path,
) -> (Vec<Link>, Option<&'f Instructions>) {
    let find = |path: &Path| {
        files
            .iter()
            .find(|file| file.path == path || file.canonical == path)
    };
    let mut links = Vec::new();
    let mut file = find(path);
    while links.len() < files.len()
        && let Some(site) = file.and_then(|file| file.import.as_ref())
    {
        links.push(Link::Import {
            by: site.file.clone(),
            line: inquiry.line_of(site),
        });
        file = find(&site.file);
    }
    (links, file)
}

fn scope_slip(inquiry: &Inquiry, item: &Item) -> Option<ScopeSlip> {
    let inventory = inquiry.inventory.as_ref()?;
    let (file, dir) = inventory.unscoped_at(item.path.as_ref()?)?;
    if file.is_rule() {
        let foreign = ForeignScope::find(
            &file.document.frontmatter,
            &inquiry.session.spec().loading.frontmatter,
        )?;
        Some(ScopeSlip::ForeignKey(foreign.key.to_owned()))
    } else if dir.is_none() {
        inventory.defeated_scope(file).map(ScopeSlip::Import)
    } else {
        None
    }
}
