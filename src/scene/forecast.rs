//! Fetches what a compaction would read, from the disk or from the transcript's copies, and runs the forecast.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Scene, Sources};
use crate::chars;
use crate::compact::files::{self, Candidate, OnDisk, Slot};
use crate::compact::ongoing::{self, Plan};
use crate::compact::skills::{self, Invoked};
use crate::compact::{self, Ask, Forecast, FromDisk, Restoration};
use crate::rules::Kind;
use crate::session::{FileCopy, Step, Stretch, Way};
use crate::workspace::{Entry, Frontmatter, Revealed};

impl Scene {
    /// What a compaction now would do.
    pub fn forecast(&self, ask: &Ask) -> Forecast {
        let summarized = ask.span.summarized(&self.stretch.events, &self.rules().survival);
        let restoration = self.restoration(&self.stretch, &summarized, self.sources);
        compact::forecast(&self.window, ask, summarized, restoration, self.on_disk().as_ref(), self.rules())
    }

    /// The skills that this session has come upon since its start.
    pub fn revealed(&self) -> Revealed {
        let folders = self.session.iter().flat_map(|session| session.transcript.skill_folders(session.end));
        let listed =
            self.stretch.pieces().filter(|piece| piece.kind == Kind::SkillEntry).map(|piece| piece.name.clone());
        let mut revealed = Revealed { folders: folders.collect(), names: listed.collect() };
        for event in self.stretch.events.iter().filter(|_| self.sources == Sources::Disk) {
            if let Step::Touched(touch) = &event.step
                && touch.way == Way::Read
            {
                self.workspace.reveal(&touch.path, &mut revealed);
            }
        }
        revealed
    }

    pub(super) fn on_disk(&self) -> Option<FromDisk> {
        let workspace = &self.workspace;
        (self.sources == Sources::Disk).then(|| FromDisk {
            pieces: [workspace.start_files(), workspace.skill_entries(&self.revealed()), workspace.agent_entries()]
                .concat(),
            hooks: workspace.hooks_after_compaction(),
        })
    }

    pub(super) fn restoration(&self, stretch: &Stretch, summarized: &Range<usize>, sources: Sources) -> Restoration {
        let events = &stretch.events;
        let mut candidates = files::candidates(events, summarized);
        let mut plan = Plan::of(events);
        if let Some(path) = &plan.path {
            let written = candidates.iter().find(|candidate| candidate.path == *path);
            let now = match sources {
                Sources::Disk => self.workspace.reader.text(path),
                Sources::Transcript => {
                    written.and_then(|written| self.content(written, sources)).map(|copy| copy.text).or(plan.text)
                }
            };
            plan.text = now;
        }
        let forgotten = self.forgotten_nested(stretch);
        candidates.retain(|candidate| {
            let is_forgotten =
                candidate.records.len() == 1 && candidate.loaded.is_none() && forgotten.contains(&candidate.path);
            !is_forgotten && plan.path.as_ref() != Some(&candidate.path) && !self.is_slotless(&candidate.path)
        });
        let mut skills = skills::reinjected(events, self.rules());
        for skill in skills.iter_mut().filter(|_| sources == Sources::Disk) {
            skill.cut_line = self.line_of_cut(skill);
        }
        Restoration {
            files: self.slots(candidates, stretch, sources),
            skills,
            plan,
            plan_mode: ongoing::plan_mode(events),
            tasks: ongoing::running(events),
        }
    }

    fn slots(&self, mut candidates: Vec<Candidate>, stretch: &Stretch, sources: Sources) -> Vec<Slot> {
        // The files of a moved project have the mtimes of the copy.
        let is_moved = self.session.as_ref().is_some_and(|session| session.transcript.is_relocated());
        for candidate in candidates.iter_mut().filter(|_| sources == Sources::Disk) {
            candidate.on_disk = match self.workspace.reader.entry(&candidate.path) {
                Some(Entry::File { modified: Some(modified), .. }) if !is_moved => OnDisk::Modified(modified),
                Some(Entry::File { .. }) => OnDisk::Unknown,
                _ => OnDisk::Deleted,
            };
        }
        let since = stretch.events.iter().find_map(|event| event.at.filter(|_| !event.kept));
        let slot = |winner: Candidate| match self.content(&winner, sources) {
            _ if self.workspace.read_is_denied(&winner.path) => winner.refused(),
            content => winner.restored(content, self.rules()),
        };
        files::winners(candidates, since, self.rules()).into_iter().map(slot).collect()
    }

    fn content(&self, candidate: &Candidate, sources: Sources) -> Option<FileCopy> {
        match sources {
            Sources::Disk => Some(FileCopy { text: self.workspace.reader.text(&candidate.path)?, share: 1.0 }),
            Sources::Transcript => self.session.as_ref()?.transcript.copy_in(&candidate.records),
        }
    }

    /// The project's, the user's and the managed start file, and the memory index.
    fn is_slotless(&self, path: &Path) -> bool {
        let workspace = &self.workspace;
        let has_name = self.rules().survival.files.slotless_names.iter().any(|name| path.ends_with(name));
        has_name
            && path.parent().is_some_and(|folder| {
                let memory = workspace.memory_path().and_then(|memory| Some(memory.parent()?.to_owned()));
                let own = [
                    Some(workspace.project.cwd.clone()),
                    workspace.machine.config(),
                    workspace.machine.managed.clone(),
                    memory,
                ];
                let is_elsewhere = self.sources == Sources::Transcript && !folder.starts_with(&workspace.project.cwd);
                is_elsewhere || own.iter().flatten().any(|own| own == folder)
            })
    }

    /// The nested files that the last compaction named only because of their length, which the client then forgets.
    fn forgotten_nested(&self, stretch: &Stretch) -> Vec<PathBuf> {
        let (rules, caps) = (self.rules(), &self.rules().survival.files);
        let before = self.session.as_ref().zip(stretch.compaction.as_ref()).and_then(|(session, past)| {
            let most = caps.nested_as_instructions_chars.filter(|_| caps.nested_path_loads_again)?;
            session
                .transcript
                .loaded_a_file_over(most, past.position)
                .then(|| session.transcript.stretch(past.position, rules))
        });
        let candidates = before.iter().flat_map(|before| files::candidates(&before.events, &(0..before.events.len())));
        candidates.filter(|candidate| candidate.is_too_long_to_reload(rules)).map(|candidate| candidate.path).collect()
    }

    /// The line of a skill's file in which its cut falls, if the file still reads as it did.
    fn line_of_cut(&self, skill: &Invoked) -> Option<usize> {
        let (cut, file) = (skill.cut?, self.workspace.reader.text(skill.path.as_ref()?)?);
        let body = Frontmatter::parse(&file, &self.rules().loading.frontmatter).end;
        let lead = skill.text.find("\n\n")? + 2;
        let lines = chars::line_at(&skill.text[lead..], cut.checked_sub(lead)?);
        let is_same = skill.text[lead..].lines().nth(lines - 1) == file[body..].lines().nth(lines - 1);
        is_same.then(|| chars::line_at(&file, body) + lines - 1)
    }
}
