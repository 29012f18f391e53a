//! What the client sends again after a compaction: from the disk where it is at hand, else as it
//! was sent before.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{Inputs, listings};
use crate::piece::{Cause, Piece};
use crate::spec::transcript::server_name;
use crate::spec::{Fate, Kind, Survival};
use crate::transcript::hook_print;
use crate::workspace::{hooks, output_style, startup};

/// The disk as it is now.
#[derive(Clone, Debug, Default)]
pub(crate) struct FromDisk {
    /// The start files, the output style, and the entries of the skills and agents.
    pub pieces: Vec<Piece>,
    /// The SessionStart commands that match a compaction.
    pub hooks: Vec<String>,
    /// The names of the skills that have a file, listed or not. A listing can hide one among the
    /// client's own.
    pub skills: Vec<String>,
}

impl FromDisk {
    /// None without the disk, and then what reloads is taken to be as it was.
    pub(crate) fn new(inputs: Inputs) -> Option<Self> {
        if !inputs.has_disk() {
            return None;
        }
        let workspace = inputs.workspace;
        let mut pieces = startup::start_files(workspace);
        pieces.extend(output_style::piece(workspace));
        pieces.extend(listings::next_entries(inputs));
        Some(Self {
            pieces,
            hooks: hooks::at_session_start(workspace, "compact"),
            skills: listings::skills_on_disk(inputs),
        })
    }

    /// Whether the disk says what becomes of a piece.
    fn decides(&self, piece: &Piece) -> bool {
        match piece.kind {
            Kind::SkillEntry => piece.cause != Cause::BuiltIn || self.skills.contains(&piece.name),
            Kind::AgentEntry => piece.cause != Cause::BuiltIn,
            kind => kind.is_start_file(),
        }
    }
}

/// The start files, listings, environment and hook output of the next window. `sent` is what the
/// last one held.
pub(crate) fn reloaded(
    sent: &[&Rc<Piece>],
    disk: Option<&FromDisk>,
    survival: &Survival,
) -> Vec<Rc<Piece>> {
    let reloads = |piece: &Piece| {
        survival.fate(piece.kind) == Fate::Reloaded
            && !matches!(piece.kind, Kind::Plan | Kind::PlanMode)
    };
    let read = disk
        .iter()
        .flat_map(|disk| &disk.pieces)
        .filter(|piece| reloads(piece));
    let mut pieces: Vec<_> = read.cloned().map(Rc::new).collect();
    let mut seen: HashSet<_> = pieces.iter().map(|piece| identity(piece)).collect();
    let mut repeated = without_withdrawn(sent);
    repeated.reverse();
    repeated.retain(|piece| {
        reloads(piece)
            && !disk.is_some_and(|disk| disk.decides(piece))
            && seen.insert(identity(piece))
    });
    pieces.extend(repeated.into_iter().rev());
    pieces.extend(disk.and_then(|disk| new_style(sent, disk)));
    pieces.extend(hook_output(
        sent,
        disk.map(|disk| disk.hooks.as_slice()).unwrap_or_default(),
    ));
    pieces.extend(compaction_hook_output(sent));
    pieces
}

/// What makes two pieces copies of one thing. A server has two listings under one name, so there
/// the text counts.
pub(crate) fn identity(piece: &Piece) -> (Kind, String) {
    let by_text = matches!(
        piece.kind,
        Kind::McpListing | Kind::ToolNames | Kind::Hook | Kind::Command
    ) && piece.text.is_some();
    (
        piece.kind,
        if by_text {
            piece.text().to_owned()
        } else {
            piece.owner().into_owned()
        },
    )
}

/// Takes from `again` what the client won't send because it is `held` already. A start file is sent
/// once more if its text has changed, and hooks run regardless.
pub(crate) fn drop_held<'p>(again: &mut Vec<Rc<Piece>>, held: impl Iterator<Item = &'p Rc<Piece>>) {
    let held = held.filter(|piece| !matches!(piece.kind, Kind::Hook | Kind::Command));
    let held: HashMap<_, _> = held.map(|piece| (identity(piece), piece)).collect();
    again.retain(|piece| {
        held.get(&identity(piece)).is_none_or(|copy| {
            piece.kind.is_start_file() && copy.text().trim() != piece.text().trim()
        })
    });
}

/// The pieces, less the agents, servers and tools that a later piece withdrew.
pub(crate) fn without_withdrawn(sent: &[&Rc<Piece>]) -> Vec<Rc<Piece>> {
    let mut pieces = Vec::new();
    for piece in sent {
        let withdrawn: Vec<_> = piece.withdrawn().collect();
        if withdrawn.is_empty() {
            pieces.push(Rc::clone(piece));
        } else {
            pieces = pieces
                .into_iter()
                .filter_map(|piece| without(piece, &withdrawn))
                .collect();
        }
    }
    pieces
}

fn without(piece: Rc<Piece>, withdrawn: &[&str]) -> Option<Rc<Piece>> {
    match piece.kind {
        Kind::AgentEntry if withdrawn.contains(&piece.name.as_str()) => None,
        Kind::McpListing
            if withdrawn
                .iter()
                .any(|server| server_name(server) == piece.name) =>
        {
            None
        }
        Kind::McpListing | Kind::ToolNames
            if piece.text().lines().any(|tool| withdrawn.contains(&tool)) =>
        {
            let left = piece
                .text()
                .lines()
                .filter(|tool| !withdrawn.contains(tool));
            let left: String = left.flat_map(|tool| [tool, "\n"]).collect();
            (!left.is_empty()).then(|| Rc::new(Piece::clone(&piece).with_text(left)))
        }
        _ => Some(piece),
    }
}

/// The pieces that would stay, had something later not replaced or withdrawn them.
pub(crate) fn outdated(sent: &[&Rc<Piece>], survival: &Survival) -> Vec<Rc<Piece>> {
    let mut styles: Vec<_> = sent
        .iter()
        .filter(|piece| piece.kind == Kind::OutputStyle)
        .collect();
    styles.pop();
    let withdrawn: Vec<_> = sent.iter().flat_map(|piece| piece.withdrawn()).collect();
    let is_named = |piece: &Piece| {
        withdrawn
            .iter()
            .any(|tool| piece.text().contains(&format!("\"{tool}\"")))
    };
    let tools = sent.iter().filter(|piece| {
        survival.drops_withdrawn_tools && piece.kind == Kind::McpTools && is_named(piece)
    });
    styles
        .into_iter()
        .chain(tools)
        .map(|piece| Rc::clone(piece))
        .collect()
}

/// A compaction repeats the style in force. One that was chosen since then arrives with the next
/// prompt.
fn new_style(sent: &[&Rc<Piece>], disk: &FromDisk) -> Option<Rc<Piece>> {
    let chosen = disk
        .pieces
        .iter()
        .find(|piece| piece.kind == Kind::OutputStyle)?;
    let in_force = sent.iter().rfind(|piece| piece.kind == Kind::OutputStyle);
    in_force
        .is_none_or(|in_force| in_force.name != chosen.name)
        .then(|| Rc::new(chosen.clone()))
}

/// No hook is run, so each that will run again is taken to print what it printed last.
fn hook_output(sent: &[&Rc<Piece>], matching: &[String]) -> Vec<Rc<Piece>> {
    let hooks = || {
        sent.iter()
            .filter(|piece| piece.kind == Kind::Hook)
            .map(|piece| Rc::clone(piece))
    };
    let after_last_compaction: Vec<_> = hooks()
        .filter(|piece| piece.cause == Cause::Restored)
        .collect();
    if !after_last_compaction.is_empty() {
        return after_last_compaction;
    }
    let mut seen = HashSet::new();
    let mut outputs = Vec::new();
    for piece in hooks().rev() {
        if let Cause::SessionStart { commands } = &piece.cause
            && commands.iter().any(|command| matching.contains(command))
            && seen.insert(commands.clone())
        {
            outputs.push(piece);
        }
    }
    outputs
}

/// The result of the last `/compact`, if hooks printed into it.
fn compaction_hook_output(sent: &[&Rc<Piece>]) -> Option<Rc<Piece>> {
    sent.iter()
        .rfind(|piece| hook_print::is_in_compact_result(piece))
        .map(|piece| Rc::clone(piece))
}
