//! The skills and agents that a compaction would list: those on disk, and those that the client has
//! from elsewhere.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use jiff::Timestamp;

use super::Inputs;
use super::inputs::{last_response, last_restart};
use crate::piece::{Cause, Piece};
use crate::spec::transcript::{TRANSCRIPT, server_name};
use crate::spec::{ConfigDir, Fate, Kind, NAMES};
use crate::text::utf16;
use crate::transcript::{AccessKind, Event, TranscriptAt, is_plan_prompt};
use crate::workspace::skills::listing;
use crate::workspace::{Listed, Revealed, agents, startup};

/// The skills that this session has come upon since its start.
pub(crate) fn revealed(inputs: Inputs) -> Revealed {
    let events = &inputs.replayed.events;
    let dirs = inputs.transcript.map(TranscriptAt::skill_dirs);
    revealed_by(inputs, dirs, events, events)
}

/// The same since the client last started, which is all that it remembers.
fn revealed_since_restart(inputs: Inputs) -> Revealed {
    let events = &inputs.replayed.events[..];
    let survival = &inputs.spec().survival;
    let restart = last_restart(events);
    let since = &events[restart.unwrap_or(0)..];
    let transcript = inputs.transcript.filter(|_| restart.is_none());
    let dirs = transcript.map(|it| it.skill_dirs_since_restart(survival));
    let touches = if survival.restart_reveals_skills {
        events
    } else {
        since
    };
    revealed_by(inputs, dirs, since, touches)
}

/// The skills of these `dirs`, those in the `listings`, and those that the `touches` reveal.
fn revealed_by(
    inputs: Inputs,
    dirs: Option<Vec<PathBuf>>,
    listings: &[Event],
    touches: &[Event],
) -> Revealed {
    let listed = listings.iter().filter_map(Event::piece);
    let listed = listed.filter(|piece| piece.kind == Kind::SkillEntry);
    let mut revealed = Revealed {
        dirs: dirs.unwrap_or_default(),
        names: listed.map(|piece| piece.name.clone()).collect(),
    };
    for access in touches.iter().filter_map(Event::access) {
        if let AccessKind::Read | AccessKind::Mentioned | AccessKind::Written = access.kind
            && let Some(disk) = inputs.disk()
        {
            disk.reveal(&access.path, &mut revealed);
        }
    }
    revealed
}

/// The names of the skills that have a file, as far as the session has come upon them.
pub(crate) fn skills_on_disk(inputs: Inputs) -> Vec<String> {
    let revealed = inputs.workspace.skills_given(&revealed(inputs));
    let skills = inputs.workspace.skills().all.iter().chain(&revealed);
    skills.map(|skill| skill.name.clone()).collect()
}

/// The entries of the next skill and agent listings, without the client's own.
pub(crate) fn next_entries(inputs: Inputs) -> Vec<Piece> {
    let workspace = &inputs.workspace;
    let mut skills = workspace.skills_given(&revealed_since_restart(inputs));
    // A skill that waited for a match is listed late, so it is also late to get its description.
    let from_start = workspace.skills().all.iter();
    let from_start: HashSet<_> = from_start.map(|skill| &skill.canonical).collect();
    skills.sort_by_key(|skill| skill.scope.is_some() || !from_start.contains(&skill.canonical));
    let bundled =
        logged_bundled_chars(inputs).unwrap_or_else(|| listing::bundled_chars(workspace, &skills));
    let listed = listing::entries(workspace, &skills, bundled);
    let mut entries: Vec<_> = listed.iter().map(Listed::piece).collect();
    // An older client names its agents in a tool's definition, which stays.
    if !inputs.replayed.has_request() || inputs.holds(Kind::AgentEntry) {
        entries.extend(agents::entries(workspace));
    }
    entries.extend(entries_from_elsewhere(inputs));
    entries
}

/// The skill listing that a new process owes its first prompt, where a compaction doesn't send one.
pub(crate) fn due_listing(inputs: Inputs) -> Vec<Piece> {
    let events = &inputs.replayed.events;
    let is_due = inputs.spec().survival.fate(Kind::SkillEntry) == Fate::Dropped
        && inputs.replayed.compaction.is_some()
        && last_restart(events) > last_response(events)
        && !inputs.holds(Kind::SkillEntry);
    let Some(disk) = inputs.disk().filter(|_| is_due) else {
        return Vec::new();
    };
    let mut entries = next_entries(inputs);
    let at_start = startup::pieces(disk).into_iter();
    entries.extend(at_start.filter(|piece| piece.cause == Cause::BuiltIn));
    entries.retain(|piece| piece.kind == Kind::SkillEntry);
    entries
}

/// What a session that was started from a plan has yet to be sent. 2.1.296 gives its first prompt
/// no listing and no environment, and sends them after its first compaction.
pub(crate) fn never_sent(inputs: Inputs) -> Vec<Piece> {
    let is_listing = |kind| matches!(kind, Kind::ToolNames | Kind::SkillEntry | Kind::AgentEntry);
    let first_prompt = inputs.replayed.pieces().find(|it| it.kind == Kind::Prompt);
    let is_due = inputs.spec().version >= TRANSCRIPT.rendered_since
        && inputs.replayed.compaction.is_none()
        && first_prompt.is_some_and(|prompt| is_plan_prompt(prompt.text()))
        && !inputs.replayed.pieces().any(|piece| is_listing(piece.kind));
    if !is_due {
        return Vec::new();
    }
    let mut pieces = startup::pieces(inputs.workspace);
    pieces.retain(|piece| is_listing(piece.kind) || piece.kind == Kind::Environment);
    pieces
}

/// The room that the client's own skills take in this session's listing, which differs from user to
/// user.
fn logged_bundled_chars(inputs: Inputs) -> Option<usize> {
    let table = &inputs.spec().loading.listing.bundled;
    let on_disk = skills_on_disk(inputs);

    let mut entries = BTreeMap::new();
    for entry in inputs.replayed.pieces() {
        if entry.kind == Kind::SkillEntry
            && entry.cause == Cause::BuiltIn
            && !on_disk.contains(&entry.name)
        {
            entries.extend(entry.text.as_ref().map(|it| (&entry.name, it.trim_end())));
        }
    }
    let sizes = entries.into_iter().map(|(name, line)| {
        // Where the table has a bare name, that entry gives up its description like any other.
        let bare = utf16::len(&format!("- {name}"));
        let is_bare = table.contains(&(name.clone(), bare));
        1 + if is_bare { bare } else { utf16::len(line) }
    });
    sizes.reduce(|sum, size| sum + size)
}

/// The listed skills and agents that have no file here, and that will be listed again.
///
/// An entry with no file either comes from elsewhere (`--plugin-dir`, `--agents`, a server, an
/// account) or has lost its file. It is taken for the first unless a folder that could have held
/// the file has changed since.
pub(crate) fn entries_from_elsewhere(inputs: Inputs) -> Vec<Piece> {
    let skills = skills_on_disk(inputs).into_iter();
    let mut known: HashSet<_> = skills.map(|name| (Kind::SkillEntry, name)).collect();
    let agents = agents::entries(inputs.workspace).into_iter();
    known.extend(agents.map(|agent| (Kind::AgentEntry, agent.name)));
    let events = &inputs.replayed.events;
    let revealed = revealed(inputs);
    // The client reports a lost agent with any request, but never a lost skill.
    let asked_at = last_response(events).and_then(|last| events[last].at);
    let mut listed_at = HashMap::new();
    for event in events {
        let entry = event.piece().filter(|piece| piece.kind == Kind::SkillEntry);
        listed_at.extend(entry.map(|entry| (&entry.name, event.at)));
    }
    let mut entries = Vec::new();
    // Of two entries with one name the later counts, so this goes backwards.
    for entry in without_withdrawn(inputs.replayed.pieces()).iter().rev() {
        let vouched_at = match entry.kind {
            Kind::AgentEntry => asked_at,
            Kind::SkillEntry => listed_at.get(&entry.name).copied().flatten(),
            _ => continue,
        };
        if entry.cause != Cause::BuiltIn
            && known.insert((entry.kind, entry.name.clone()))
            && !may_be_deleted(inputs, entry, vouched_at, &revealed)
        {
            entries.push(Piece::clone(entry));
        }
    }
    entries.reverse();
    entries
}

/// Whether a folder that could have held an entry's file has changed since the client last vouched
/// for the entry.
fn may_be_deleted(
    inputs: Inputs,
    entry: &Piece,
    vouched_at: Option<Timestamp>,
    revealed: &Revealed,
) -> bool {
    let name = &entry.name;
    let [agents, commands, skills] =
        [ConfigDir::Agents, ConfigDir::Commands, ConfigDir::Skills].map(ConfigDir::name);
    let places = match (entry.kind, name.rsplit_once(':')) {
        // A name with a colon is a plugin's agent, or a command in a subfolder.
        (Kind::AgentEntry, Some(_plugin)) => Vec::new(),
        (Kind::AgentEntry, None) => vec![agents.to_owned()],
        (_, Some((dir, _))) => vec![format!("{commands}/{}", dir.replace(':', "/"))],
        (_, None) => vec![
            format!("{skills}/{name}"),
            skills.to_owned(),
            commands.to_owned(),
        ],
    };
    let project = &inputs.workspace.project;
    let added = project.added.iter().chain(&revealed.dirs);
    let dirs = project.up_to_git_root().chain(added.map(PathBuf::as_path));
    let homes = dirs.map(|dir| dir.join(&NAMES.config_dir));
    let homes = homes.chain(inputs.workspace.machine.config());
    let mut places = homes.flat_map(|home| places.iter().map(move |place| home.join(place)));
    places.any(|place| inputs.workspace.reader.changed_at(&place) > vouched_at)
}

/// The pieces, less the agents, servers and tools that a later piece withdrew.
pub(crate) fn without_withdrawn<'p>(sent: impl Iterator<Item = &'p Rc<Piece>>) -> Vec<Rc<Piece>> {
    let mut pieces = Vec::new();
    for piece in sent {
        let withdrawn: Vec<_> = piece.withdrawn().collect();
        if withdrawn.is_empty() {
            pieces.push(Rc::clone(piece));
        } else {
            pieces.retain_mut(|piece| withdraw(piece, &withdrawn));
        }
    }
    pieces
}

/// Takes the `withdrawn` names out of a listing, and tells whether any of it is left.
fn withdraw(piece: &mut Rc<Piece>, withdrawn: &[&str]) -> bool {
    let is_withdrawn = |name: &str| withdrawn.contains(&name);
    match piece.kind {
        Kind::AgentEntry => !is_withdrawn(&piece.name),
        Kind::McpListing if withdrawn.iter().any(|it| server_name(it) == piece.name) => false,
        Kind::McpListing | Kind::ToolNames if piece.text().lines().any(is_withdrawn) => {
            let left = piece.text().lines().filter(|tool| !is_withdrawn(tool));
            Rc::make_mut(piece).text = Some(left.flat_map(|tool| [tool, "\n"]).collect());
            !piece.text().is_empty()
        }
        _ => true,
    }
}
