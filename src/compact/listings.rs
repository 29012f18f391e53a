//! The skills and agents that a compaction would list: those on disk, and those that the client has
//! from elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::{Inputs, reloaded};
use crate::piece::{Cause, Piece};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ConfigDir, Fate, Kind, NAMES};
use crate::text::utf16;
use crate::transcript::{AccessKind, Event, Step, TranscriptAt, is_plan_prompt};
use crate::workspace::skills::listing;
use crate::workspace::{Listed, Revealed, agents, startup};

/// The skills that this session has come upon since its start.
pub(crate) fn revealed(inputs: Inputs) -> Revealed {
    let dirs = inputs
        .transcript
        .map(TranscriptAt::skill_dirs)
        .unwrap_or_default();
    let events = &inputs.replayed.events;
    revealed_by(
        inputs,
        events,
        Revealed {
            dirs,
            names: listed_names(events),
        },
    )
}

/// The same since the client last started, which is all that it remembers.
fn revealed_since_restart(inputs: Inputs) -> Revealed {
    let events = &inputs.replayed.events[..];
    let survival = &inputs.spec().survival;
    let restart = events
        .iter()
        .rposition(|event| matches!(event.step, Step::Restart));
    let since = &events[restart.unwrap_or(0)..];
    let dirs = match (inputs.transcript, restart) {
        (Some(transcript), None) => transcript.skill_dirs_since_restart(survival),
        _ => Vec::new(),
    };
    let known = Revealed {
        dirs,
        names: listed_names(since),
    };
    revealed_by(
        inputs,
        if survival.restart_reveals_skills {
            events
        } else {
            since
        },
        known,
    )
}

/// Adds what the touches among `events` reveal.
fn revealed_by(inputs: Inputs, events: &[Event], mut revealed: Revealed) -> Revealed {
    if !inputs.has_disk() {
        return revealed;
    }
    for access in events.iter().filter_map(Event::access) {
        if matches!(
            access.kind,
            AccessKind::Read | AccessKind::Mentioned | AccessKind::Written
        ) {
            inputs.workspace.reveal(&access.path, &mut revealed);
        }
    }
    revealed
}

/// The names of the skills that have a file, as far as the session has come upon them.
pub(crate) fn skills_on_disk(inputs: Inputs) -> Vec<String> {
    let revealed = inputs.workspace.skills_given(&revealed(inputs));
    inputs
        .workspace
        .skills()
        .all
        .iter()
        .chain(&revealed)
        .map(|skill| skill.name.clone())
        .collect()
}

/// The entries of the next skill and agent listings, without the client's own.
pub(crate) fn next_entries(inputs: Inputs) -> Vec<Piece> {
    let workspace = &inputs.workspace;
    let mut skills = workspace.skills_given(&revealed_since_restart(inputs));
    // A skill that waited for a match is listed late, so it is also late to get its description.
    let from_start: HashSet<_> = workspace
        .skills()
        .all
        .iter()
        .map(|skill| &skill.canonical)
        .collect();
    skills.sort_by_key(|skill| skill.scope.is_some() || !from_start.contains(&skill.canonical));
    let bundled =
        logged_bundled_chars(inputs).unwrap_or_else(|| listing::bundled_chars(workspace, &skills));
    let listed = listing::entries(workspace, &skills, bundled);
    let mut entries: Vec<_> = listed.iter().map(Listed::piece).collect();
    // An older client names its agents in a tool's definition, which stays.
    if !inputs.replayed.has_request()
        || inputs
            .replayed
            .pieces()
            .any(|piece| piece.kind == Kind::AgentEntry)
    {
        entries.extend(agents::entries(workspace));
    }
    entries.extend(entries_from_elsewhere(inputs));
    entries
}

/// The skill listing that a new process owes its first prompt, where a compaction doesn't send one.
pub(crate) fn due_listing(inputs: Inputs) -> Vec<Piece> {
    let is_entry = |piece: &Piece| piece.kind == Kind::SkillEntry;
    let mut since_reply = inputs
        .replayed
        .events
        .iter()
        .rev()
        .take_while(|event| event.response().is_none());
    let is_due = inputs.has_disk()
        && inputs.spec().survival.fate(Kind::SkillEntry) == Fate::Dropped
        && inputs.replayed.compaction.is_some()
        && since_reply.any(|event| matches!(event.step, Step::Restart))
        && !inputs.replayed.pieces().any(|piece| is_entry(piece));
    if !is_due {
        return Vec::new();
    }
    let bundled = startup::pieces(inputs.workspace)
        .into_iter()
        .filter(|piece| piece.cause == Cause::BuiltIn);
    next_entries(inputs)
        .into_iter()
        .chain(bundled)
        .filter(is_entry)
        .collect()
}

/// What a session that was started from a plan has yet to be sent. 2.1.296 gives its first prompt
/// no listing and no environment, and sends them after its first compaction.
pub(crate) fn never_sent(inputs: Inputs) -> Vec<Piece> {
    let is_listing = |kind| matches!(kind, Kind::ToolNames | Kind::SkillEntry | Kind::AgentEntry);
    let first_prompt = inputs
        .replayed
        .pieces()
        .find(|piece| piece.kind == Kind::Prompt);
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
    let is_bundled = |piece: &Piece| {
        piece.kind == Kind::SkillEntry
            && piece.cause == Cause::BuiltIn
            && !on_disk.contains(&piece.name)
    };
    let entries = inputs
        .replayed
        .pieces()
        .filter(|piece| is_bundled(piece) && piece.text.is_some());
    let entries: BTreeMap<_, _> = entries
        .map(|entry| (&entry.name, entry.text().trim_end()))
        .collect();
    let sizes = entries.into_iter().map(|(name, line)| {
        // Where the table has a bare name, that entry gives up its description like any other.
        let bare = utf16::len(&format!("- {name}"));
        1 + if table.contains(&(name.clone(), bare)) {
            bare
        } else {
            utf16::len(line)
        }
    });
    sizes.reduce(|sum, size| sum + size)
}

/// The listed skills and agents that have no file here, and that will be listed again.
///
/// An entry with no file either comes from elsewhere (`--plugin-dir`, `--agents`, a server, an
/// account) or has lost its file. It is taken for the first unless a folder that could have held
/// the file has changed since.
pub(crate) fn entries_from_elsewhere(inputs: Inputs) -> Vec<Piece> {
    let skills = skills_on_disk(inputs)
        .into_iter()
        .map(|name| (Kind::SkillEntry, name));
    let agents = agents::entries(inputs.workspace)
        .into_iter()
        .map(|agent| (Kind::AgentEntry, agent.name));
    let mut known: HashSet<_> = skills.chain(agents).collect();
    let events = &inputs.replayed.events;
    let revealed = revealed(inputs);
    // The client reports a lost agent with any request, but never a lost skill.
    let asked_at = events
        .iter()
        .rfind(|event| event.response().is_some())
        .and_then(|event| event.at);
    let listed = events
        .iter()
        .filter_map(|event| Some((event.piece()?, event.at)));
    let listed_at: HashMap<_, _> = listed
        .filter(|(piece, _)| piece.kind == Kind::SkillEntry)
        .map(|(piece, at)| (&piece.name, at))
        .collect();
    let mut entries = reloaded::without_withdrawn(&inputs.replayed.pieces().collect::<Vec<_>>());
    entries.reverse();
    entries.retain(|entry| {
        let vouched_at = match entry.kind {
            Kind::AgentEntry => asked_at,
            Kind::SkillEntry => listed_at.get(&entry.name).copied().flatten(),
            _ => return false,
        };
        entry.cause != Cause::BuiltIn
            && known.insert((entry.kind, entry.name.clone()))
            && !may_be_deleted(inputs, entry, vouched_at, &revealed)
    });
    entries
        .iter()
        .rev()
        .map(|entry| Piece::clone(entry))
        .collect()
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
    let dirs = project.up_to_git_root().chain(
        project
            .added
            .iter()
            .chain(&revealed.dirs)
            .map(PathBuf::as_path),
    );
    let homes = dirs
        .map(|dir| dir.join(&NAMES.config_dir))
        .chain(inputs.workspace.machine.config());
    let mut places = homes.flat_map(|home| places.iter().map(move |place| home.join(place)));
    places.any(|place| inputs.workspace.reader.changed_at(&place) > vouched_at)
}

fn listed_names(events: &[Event]) -> BTreeSet<String> {
    let listed = events
        .iter()
        .filter_map(Event::piece)
        .filter(|piece| piece.kind == Kind::SkillEntry);
    listed.map(|piece| piece.name.clone()).collect()
}
