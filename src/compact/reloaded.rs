//! What the client sends again after a compaction: from the disk where it is at hand, else as it was sent before.

use std::collections::HashSet;
use std::rc::Rc;

use crate::piece::{Cause, Piece};
use crate::rules::{Fate, Kind, Survival};

/// The disk as it is now.
#[derive(Clone, Debug, Default)]
pub struct FromDisk {
    /// The start files, and the entries of the skills and agents.
    pub pieces: Vec<Piece>,
    /// The SessionStart commands that match a compaction.
    pub hooks: Vec<String>,
}

/// The start files, listings, environment and hook output of the next window. `sent` is what the last one held.
pub fn reloaded(sent: &[&Rc<Piece>], disk: Option<&FromDisk>, rules: &Survival) -> Vec<Rc<Piece>> {
    let reloads =
        |piece: &Piece| rules.fate(piece.kind) == Fate::Reloaded && !matches!(piece.kind, Kind::Plan | Kind::PlanMode);
    let read = disk.iter().flat_map(|disk| &disk.pieces).filter(|piece| reloads(piece));
    let mut pieces: Vec<_> = read.cloned().map(Rc::new).collect();
    let is_on_disk = |piece: &Piece| {
        piece.kind.is_start_file()
            || (matches!(piece.kind, Kind::SkillEntry | Kind::AgentEntry) && piece.cause != Cause::BuiltIn)
    };
    let mut seen: HashSet<_> = pieces.iter().map(|piece| identity(piece)).collect();
    let latest_first = sent.iter().rev().filter(|piece| reloads(piece) && !(disk.is_some() && is_on_disk(piece)));
    let repeated: Vec<_> = latest_first.filter(|piece| seen.insert(identity(piece))).collect();
    pieces.extend(repeated.into_iter().rev().map(|piece| Rc::clone(piece)));
    pieces.extend(hook_output(sent, disk.map(|disk| disk.hooks.as_slice()).unwrap_or_default()));
    pieces
}

/// What makes two pieces copies of one thing. A server has two listings under one name, so there the text counts.
pub fn identity(piece: &Piece) -> (Kind, String) {
    let by_text = matches!(piece.kind, Kind::McpListing | Kind::ToolNames | Kind::Hook) && piece.text.is_some();
    (piece.kind, if by_text { piece.text().to_owned() } else { piece.owner().into_owned() })
}

/// No hook is run, so each that will run again is taken to print what it printed last.
fn hook_output(sent: &[&Rc<Piece>], matching: &[String]) -> Vec<Rc<Piece>> {
    let hooks = || sent.iter().filter(|piece| piece.kind == Kind::Hook).map(|piece| Rc::clone(piece));
    let after_last_compaction: Vec<_> = hooks().filter(|piece| piece.cause == Cause::Restored).collect();
    if !after_last_compaction.is_empty() {
        return after_last_compaction;
    }
    let mut seen = HashSet::new();
    let runs_again = |piece: &Rc<Piece>| match &piece.cause {
        Cause::SessionStart { commands } => {
            commands.iter().any(|command| matching.contains(command)) && seen.insert(commands.clone())
        }
        _ => false,
    };
    hooks().rev().filter(runs_again).collect()
}
