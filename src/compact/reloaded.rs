//! What the client sends again after a compaction: from the disk where it is at hand, else as it
//! was sent before.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{Inputs, listings};
use crate::piece::{Cause, Piece};
use crate::spec::{Fate, Kind, Survival};
use crate::transcript::hook_print;
use crate::workspace::{hooks, output_style, startup};

/// The start files, listings, environment and hook output of the next window. `sent` is what the
/// last one held, and `held` what the next holds already.
pub(crate) fn reloaded<'p>(
    inputs: Inputs,
    sent: &[&Rc<Piece>],
    held: impl Iterator<Item = &'p Rc<Piece>>,
) -> Vec<Rc<Piece>> {
    let survival = &inputs.spec().survival;
    let mut repeated = listings::without_withdrawn(sent.iter().copied());
    let mut read = Vec::new();
    let mut new_style = None;
    let mut commands = Vec::new();
    // Without the disk, what reloads is taken to be as it was.
    if let Some(disk) = inputs.disk() {
        read = startup::start_files(disk);
        read.extend(listings::next_entries(inputs));
        // A listing can hide a skill that has a file among the client's own.
        let skills = listings::skills_on_disk(inputs);
        repeated.retain(|piece| match piece.kind {
            Kind::SkillEntry => piece.cause == Cause::BuiltIn && !skills.contains(&piece.name),
            Kind::AgentEntry => piece.cause == Cause::BuiltIn,
            kind => !kind.is_start_file(),
        });
        // A compaction repeats the style in force. One that was chosen since then arrives with the
        // next prompt.
        let in_force = sent.iter().rfind(|piece| piece.kind == Kind::OutputStyle);
        new_style = output_style::piece(disk)
            .filter(|chosen| in_force.is_none_or(|it| it.name != chosen.name));
        commands = hooks::at_session_start(disk, "compact");
    }
    read.retain(|piece| reloads(piece, survival));
    let mut seen: HashSet<_> = read.iter().map(identity).collect();
    // Of two copies of one thing the later counts, so this goes backwards.
    repeated.reverse();
    repeated.retain(|piece| reloads(piece, survival) && seen.insert(identity(piece)));

    let mut again: Vec<_> = read.into_iter().map(Rc::new).collect();
    again.extend(repeated.into_iter().rev());
    again.extend(new_style.map(Rc::new));
    again.extend(hook_output(sent, &commands));
    // Hooks that printed into the result of the last `/compact` will do so again.
    let mut sent = sent.iter().copied().cloned();
    again.extend(sent.rfind(|piece| hook_print::is_in_compact_result(piece)));

    // The client doesn't send what is held, but for a start file whose text has changed. Hooks run
    // regardless.
    let held = held.filter(|piece| !matches!(piece.kind, Kind::Hook | Kind::Command));
    let held: HashMap<_, _> = held.map(|piece| (identity(piece), piece)).collect();
    again.retain(|piece| match held.get(&identity(piece)) {
        Some(copy) => piece.kind.is_start_file() && copy.text().trim() != piece.text().trim(),
        None => true,
    });
    again
}

/// The plan and its reminder come back from the client's memory, and so are left to `restore`.
pub(crate) fn reloads(piece: &Piece, survival: &Survival) -> bool {
    survival.fate(piece.kind) == Fate::Reloaded
        && !matches!(piece.kind, Kind::Plan | Kind::PlanMode)
}

/// What makes two pieces copies of one thing. A server has two listings under one name, so there
/// the text counts.
pub(crate) fn identity(piece: &Piece) -> (Kind, String) {
    let name = match (piece.kind, &piece.text) {
        (Kind::McpListing | Kind::ToolNames | Kind::Hook | Kind::Command, Some(text)) => {
            text.clone()
        }
        _ => piece.owner().into_owned(),
    };
    (piece.kind, name)
}

/// The pieces that would stay, had something later not replaced or withdrawn them.
pub(crate) fn outdated(sent: &[&Rc<Piece>], survival: &Survival) -> HashSet<*const Piece> {
    let withdrawn = sent.iter().flat_map(|piece| piece.withdrawn());
    // A tool's definition has its name in quotes.
    let withdrawn: Vec<_> = withdrawn.map(|tool| format!("\"{tool}\"")).collect();
    let in_force = sent.iter().rposition(|it| it.kind == Kind::OutputStyle);
    let outdated = sent
        .iter()
        .enumerate()
        .filter(|(index, piece)| match piece.kind {
            Kind::OutputStyle => Some(*index) != in_force,
            Kind::McpTools if survival.drops_withdrawn_tools => {
                withdrawn.iter().any(|tool| piece.text().contains(tool))
            }
            _ => false,
        });
    outdated.map(|(_, piece)| Rc::as_ptr(piece)).collect()
}

/// No hook is run, so each that will run again is taken to print what it printed last.
fn hook_output(sent: &[&Rc<Piece>], matching: &[String]) -> Vec<Rc<Piece>> {
    let hooks = sent.iter().copied().filter(|it| it.kind == Kind::Hook);
    let mut outputs: Vec<_> = hooks.cloned().collect();
    // What ran after the last compaction is better evidence than the settings.
    if outputs.iter().any(|piece| piece.cause == Cause::Restored) {
        outputs.retain(|piece| piece.cause == Cause::Restored);
        return outputs;
    }
    let mut seen = HashSet::new();
    outputs.reverse();
    outputs.retain(|piece| match &piece.cause {
        Cause::SessionStart { commands } if is_printed_by(piece, matching) => {
            seen.insert(commands.clone())
        }
        _ => false,
    });
    outputs
}

/// Whether one of these SessionStart commands printed a piece.
pub(crate) fn is_printed_by(piece: &Piece, set_up: &[String]) -> bool {
    matches!(&piece.cause, Cause::SessionStart { commands } if commands.iter().any(|it| set_up.contains(it)))
}
