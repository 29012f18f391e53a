//! What the disk and the settings say of the files that compete for the slots.

use std::path::{Path, PathBuf};

use super::files::{Candidate, OnDisk, Slot};
use super::{Inputs, files};
use crate::files::Entry;
use crate::spec::NAMES;
use crate::workspace::instructions::{exclusions, memory};
use crate::workspace::{Trigger, Workspace};

/// The candidates that win a slot, newest first.
pub(crate) fn winners(inputs: Inputs, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let Inputs {
        workspace,
        replayed,
        ..
    } = inputs;
    let forgotten = forgotten_nested(inputs);
    candidates.retain(|candidate| {
        let is_untouched = candidate.records.len() == 1 && candidate.loaded.is_none();
        !(is_slotless(inputs, &candidate.path)
            || is_untouched && forgotten.contains(&candidate.path))
    });
    if inputs.has_disk() {
        let loaded_by = |path: &Path| {
            workspace
                .on_touch(path, Trigger::Read)
                .files
                .into_iter()
                .map(|file| file.path)
                .collect()
        };
        let mut found = files::found_again(&replayed.events, loaded_by);
        found.retain(|found| candidates.iter().all(|known| known.path != found.path));
        candidates.extend(found);
        for candidate in &mut candidates {
            candidate.on_disk = state_of(inputs, &candidate.path);
        }
    }
    let opened_at = replayed.own_events().find_map(|event| event.at);
    files::winners(candidates, opened_at, inputs.spec())
}

pub(crate) fn fill(inputs: Inputs, winner: Candidate) -> Slot {
    if exclusions::read_is_denied(inputs.workspace, &winner.path) {
        return winner.refused();
    }
    let content = inputs.copy_of(&winner.path, &winner.records);
    winner.restored(content, inputs.spec())
}

fn state_of(inputs: Inputs, path: &Path) -> OnDisk {
    // The files of a moved project have the mtimes of the copy.
    let is_moved = inputs
        .transcript
        .is_some_and(|transcript| transcript.file.is_relocated());
    match inputs.workspace.reader.entry(path) {
        Some(Entry::File {
            modified: Some(modified),
            ..
        }) if !is_moved => OnDisk::Modified(modified),
        Some(Entry::File { .. }) => OnDisk::Unknown,
        _ => OnDisk::Deleted,
    }
}

/// Whether a file takes no slot even if it was read: the start files of the working, the user's and
/// the managed folder, and the memory index. Those of a parent folder or of `.claude` take a slot
/// like any file.
fn is_slotless(inputs: Inputs, path: &Path) -> bool {
    let Workspace {
        project, machine, ..
    } = inputs.workspace;
    let Some(dir) = path.parent() else {
        return false;
    };
    if ![&NAMES.claude_md, &NAMES.claude_local_md, &NAMES.memory_md]
        .iter()
        .any(|name| path.ends_with(name))
    {
        return false;
    }
    // Another machine's own folders are unknown.
    if !inputs.has_disk() && !dir.starts_with(&project.cwd) {
        return true;
    }
    let memory =
        memory::path(inputs.workspace).and_then(|memory| Some(memory.parent()?.to_owned()));
    [
        Some(project.cwd.clone()),
        machine.config(),
        machine.managed.clone(),
        memory,
    ]
    .iter()
    .flatten()
    .any(|own| own == dir)
}

/// The nested files that the last compaction named only because of their length, which the client
/// then forgets.
fn forgotten_nested(inputs: Inputs) -> Vec<PathBuf> {
    let spec = inputs.spec();
    let caps = &spec.survival.files;
    if let Some((transcript, past)) = inputs.last_compaction()
        && let Some(max) = caps.nested_as_instructions_chars
        && caps.nested_path_loads_again
        && transcript.loaded_a_file_over(max, past)
    {
        let before = transcript.before(past, spec);
        let candidates = files::candidates(&before.events, &(0..before.events.len())).into_iter();
        return candidates
            .filter(|candidate| candidate.is_too_long_to_reload(spec))
            .map(|candidate| candidate.path)
            .collect();
    }
    Vec::new()
}
