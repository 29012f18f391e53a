//! Decides which transcript a watch shows, as sessions start and are cleared.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::tail::Tail;
use crate::rules::{Kind, Rules};
use crate::scene::{Pick, Setup};
use crate::session::{Transcript, own_words};
use crate::workspace::{Disk, Project, Reader};

pub struct Follower {
    setup: Setup,
    /// Each transcript that has been looked at, so that coming back to one costs only its new lines.
    tails: HashMap<PathBuf, Tail>,
    /// The session that the user chose. Without one, the project's newest is shown.
    chosen: Option<PathBuf>,
    /// The transcripts that can't be the chosen session's continuation.
    older: HashSet<PathBuf>,
}

impl Follower {
    pub fn new(setup: &Setup, pick: &Pick) -> anyhow::Result<Self> {
        let mut follower = Self { setup: setup.clone(), tails: HashMap::new(), chosen: None, older: HashSet::new() };
        let reader = Reader::new(Disk);
        if !matches!(pick, Pick::Current(None))
            && let Some((transcript, _)) = setup.find(&reader, pick)?
        {
            // Its continuation will be filed under its own folder, wherever this runs.
            let own_folder = transcript.about(transcript.end()).cwd.filter(|folder| reader.is_folder(folder));
            follower.setup.cwd = own_folder.unwrap_or(follower.setup.cwd);
            follower.older = follower.saved().into_iter().collect();
            follower.chosen = Some(transcript.path.clone());
            follower.tails.insert(transcript.path.clone(), Tail::of(transcript)?);
        }
        Ok(follower)
    }

    /// The transcript to show now, if there is one yet.
    pub fn current(&mut self) -> anyhow::Result<Option<&Tail>> {
        let saved = self.saved();
        let path = match self.chosen.clone() {
            Some(chosen) => {
                self.chosen = self.continuation(&chosen, &saved).or(Some(chosen));
                self.chosen.clone()
            }
            None => self.last_spoken_in(saved),
        };
        path.map(|path| self.tail(&path)).transpose()
    }

    /// The folders in which a change can matter. One that isn't there yet is awaited in its nearest parent.
    pub fn folders(&self) -> HashSet<PathBuf> {
        let (reader, machine) = (Reader::new(Disk), &self.setup.machine);
        let project = Project::around(&reader, &self.setup.cwd);
        let filed = project.up_to_git_root().filter_map(|place| machine.project_folder(place));
        let chosen = self.chosen.iter().map(|path| reader.real(path).unwrap_or_else(|| path.clone()));
        let wanted = filed.chain(machine.config().map(|config| config.join("projects"))).chain(chosen);
        wanted.filter_map(|path| Some(path.ancestors().find(|folder| folder.is_dir())?.to_owned())).collect()
    }

    /// The project's transcripts, newest first.
    fn saved(&self) -> Vec<PathBuf> {
        let saved = self.setup.with_archive(&Reader::new(Disk), |archive| archive.of_project());
        saved.into_iter().map(|saved| saved.path).collect()
    }

    /// On `/clear` the client closes the old file just after it starts the new one, so the newest file isn't enough.
    fn last_spoken_in(&mut self, saved: Vec<PathBuf>) -> Option<PathBuf> {
        let spoken = saved.into_iter().filter_map(|path| {
            let transcript = &self.tail(&path).ok()?.transcript;
            transcript.has_messages().then(|| (transcript.about(transcript.end()).last_active, path))
        });
        spoken.take(2).min_by_key(|(at, _)| Reverse(*at)).map(|(_, path)| path)
    }

    /// `/clear` starts a file that doesn't name the session it came from. That is taken to be the last one active.
    fn continuation(&mut self, chosen: &Path, saved: &[PathBuf]) -> Option<PathBuf> {
        let (older, new): (Vec<_>, Vec<_>) = saved.iter().partition(|path| self.older.contains(*path));
        let was_last_active = older.first().is_some_and(|path| *path == chosen);
        for path in new.into_iter().rev() {
            let Ok(Tail { transcript, .. }) = self.tail(path) else { continue };
            let is_cleared = opens_with_clear(transcript);
            if is_cleared || !transcript.prompts(transcript.end()).is_empty() {
                self.older.insert(path.clone());
            }
            if is_cleared && was_last_active {
                return Some(path.clone());
            }
        }
        None
    }

    fn tail(&mut self, path: &Path) -> anyhow::Result<&Tail> {
        let tail = match self.tails.remove(path) {
            Some(mut tail) => tail.catch_up(&self.setup).map(|()| tail),
            None => Tail::open(path, &self.setup),
        };
        Ok(self.tails.entry(path.to_owned()).or_insert(tail?))
    }
}

fn opens_with_clear(transcript: &Transcript) -> bool {
    let opening = transcript.opening(transcript.end(), &Rules::new(Rules::newest_client(), None));
    opening.pieces().any(|piece| piece.kind == Kind::Command && own_words(piece.text()).starts_with("/clear"))
}
