//! What the disk and the settings say of the files that compete for the slots.

use std::path::{Path, PathBuf};

use crate::compact::files::{self, Candidate, OnDisk, Slot};
use crate::scene::{Scene, Sources};
use crate::session::{FileCopy, Stretch};
use crate::workspace::{Entry, Trigger};

impl Scene {
    pub(super) fn slots(&self, candidates: Vec<Candidate>, stretch: &Stretch, sources: Sources) -> Vec<Slot> {
        let slot = |winner: Candidate| {
            if self.workspace.read_is_denied(&winner.path) {
                return winner.refused();
            }
            let content = self.content(&winner, sources);
            winner.restored(content, self.rules())
        };
        self.winners(candidates, stretch, sources).into_iter().map(slot).collect()
    }

    pub(super) fn winners(
        &self,
        mut candidates: Vec<Candidate>,
        stretch: &Stretch,
        sources: Sources,
    ) -> Vec<Candidate> {
        let forgotten = self.forgotten_nested(stretch);
        candidates.retain(|candidate| {
            let is_untouched = candidate.records.len() == 1 && candidate.loaded.is_none();
            !(self.is_slotless(&candidate.path) || is_untouched && forgotten.contains(&candidate.path))
        });
        if sources == Sources::Disk {
            let loaded_by = |path: &Path| {
                self.workspace.on_touch(path, Trigger::Read).files.iter().map(|file| file.path.clone()).collect()
            };
            let mut found = files::found_again(&stretch.events, loaded_by);
            found.retain(|found| candidates.iter().all(|known| known.path != found.path));
            candidates.extend(found);
            candidates.iter_mut().for_each(|candidate| candidate.on_disk = self.state_of(&candidate.path));
        }
        let since = stretch.events.iter().find_map(|event| event.at.filter(|_| !event.kept));
        files::winners(candidates, since, self.rules())
    }

    fn state_of(&self, path: &Path) -> OnDisk {
        // The files of a moved project have the mtimes of the copy.
        let is_moved = self.session.as_ref().is_some_and(|session| session.transcript.is_relocated());
        match self.workspace.reader.entry(path) {
            Some(Entry::File { modified: Some(modified), .. }) if !is_moved => OnDisk::Modified(modified),
            Some(Entry::File { .. }) => OnDisk::Unknown,
            _ => OnDisk::Deleted,
        }
    }

    pub(super) fn content(&self, candidate: &Candidate, sources: Sources) -> Option<FileCopy> {
        match sources {
            Sources::Disk => Some(FileCopy { text: self.workspace.reader.text(&candidate.path)?, share: 1.0 }),
            Sources::Transcript => self.session.as_ref()?.transcript.copy_in(&candidate.records),
        }
    }

    /// The start files of the working, the user's and the managed folder, and the memory index. Those of a parent
    /// folder or of `.claude` take a slot like any file.
    fn is_slotless(&self, path: &Path) -> bool {
        let (workspace, names) = (&self.workspace, &self.rules().survival.files.slotless_names);
        let Some(folder) = path.parent().filter(|_| names.iter().any(|name| path.ends_with(name))) else {
            return false;
        };
        let (cwd, machine) = (&workspace.project.cwd, &workspace.machine);
        // Another machine's own folders are unknown.
        if self.sources == Sources::Transcript && !folder.starts_with(cwd) {
            return true;
        }
        let memory = workspace.memory_path().and_then(|memory| Some(memory.parent()?.to_owned()));
        [Some(cwd.clone()), machine.config(), machine.managed.clone(), memory].iter().flatten().any(|own| own == folder)
    }

    /// The nested files that the last compaction named only because of their length, which the client then forgets.
    fn forgotten_nested(&self, stretch: &Stretch) -> Vec<PathBuf> {
        let (rules, caps) = (self.rules(), &self.rules().survival.files);
        let before = self.session.as_ref().zip(stretch.compaction.as_ref()).and_then(|(session, past)| {
            let most = caps.nested_as_instructions_chars.filter(|_| caps.nested_path_loads_again)?;
            session.transcript.loaded_a_file_over(most, past.position).then(|| session.before(past, rules))
        });
        let candidates = before.iter().flat_map(|before| files::candidates(&before.events, &(0..before.events.len())));
        candidates.filter(|candidate| candidate.is_too_long_to_reload(rules)).map(|candidate| candidate.path).collect()
    }
}
