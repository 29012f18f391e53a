//! Decides which transcript a watch shows, as sessions start and are cleared.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::tail::Tail;
use super::{Options, Selector, Session};
use crate::compact::Source;
use crate::files::{Disk, Project, Reader, Warning};
use crate::spec::{ConfigDir, Kind, Spec};
use crate::transcript::{Metadata, TranscriptAt, own_words};

pub(crate) struct Follower {
    options: Options,
    /// Each transcript that has been looked at, so that coming back to one costs only its new
    /// lines.
    tails: HashMap<PathBuf, Tail>,
    /// The session that the user chose. Without one, the project's newest is shown.
    chosen: Option<PathBuf>,
    /// The transcripts that can't be the chosen session's continuation.
    older: HashSet<PathBuf>,
}

impl Follower {
    pub(crate) fn new(options: &Options, selector: &Selector) -> anyhow::Result<Self> {
        let mut follower = Self {
            options: options.clone(),
            tails: HashMap::new(),
            chosen: None,
            older: HashSet::new(),
        };
        let reader = Reader::new(Disk);
        if (options.agent.is_some() || !matches!(selector, Selector::Current(None)))
            && let Some((transcript, _)) = options.find(&reader, selector)?
        {
            // Its continuation will be filed under its own folder, wherever this runs.
            let own_dir = Metadata::read(&transcript, transcript.end())
                .cwd
                .filter(|dir| reader.is_dir(dir));
            follower.options.cwd = own_dir.unwrap_or(follower.options.cwd);
            follower.older = follower.paths().into_iter().collect();
            follower.chosen = Some(transcript.path.clone());
            follower
                .tails
                .insert(transcript.path.clone(), Tail::new(transcript)?);
        }
        Ok(follower)
    }

    /// The session as it stands now, with its warnings. A line that is being written is no cause
    /// for one.
    pub(crate) fn look(&mut self, options: &Options) -> anyhow::Result<(Session, Vec<Warning>)> {
        let reader = Rc::new(Reader::new(Disk));
        let tail = self.current()?;
        let session = match tail {
            Some(tail) => Session::at(
                options,
                reader,
                TranscriptAt::whole(Rc::clone(&tail.transcript)),
                Source::Disk,
            ),
            None => Session::fresh(options, reader),
        };
        let warnings = if tail.is_some_and(Tail::is_in_mid_line) {
            Vec::new()
        } else {
            session.warnings()
        };
        Ok((session, warnings))
    }

    /// The transcript to show now, if there is one yet.
    fn current(&mut self) -> anyhow::Result<Option<&Tail>> {
        let path = match self.chosen.clone() {
            Some(chosen) => {
                self.chosen = self
                    .continuation(&chosen)
                    .or_else(|| self.moved(&chosen))
                    .or(Some(chosen));
                self.chosen.clone()
            }
            None => self.options.with_store(&Reader::new(Disk), |store| {
                Some(store.newest_first(store.each_of_project()).next()?.0.path)
            }),
        };
        path.map(|path| self.tail(&path)).transpose()
    }

    /// Where a transcript is now, if its session has entered a worktree or another folder.
    fn moved(&self, path: &Path) -> Option<PathBuf> {
        let id = path
            .file_stem()
            .filter(|_| !path.exists())?
            .to_string_lossy();
        self.options
            .with_store(&Reader::new(Disk), |store| store.with_id(&id))
    }

    /// The folders in which a change can matter. One that isn't there yet is awaited in its nearest
    /// parent.
    pub(crate) fn dirs(&self) -> HashSet<PathBuf> {
        let reader = Reader::new(Disk);
        let machine = &self.options.machine;
        let project = Project::around(&reader, &self.options.cwd);
        let filed = project
            .up_to_git_root()
            .filter_map(|place| machine.project_dir(place));
        let chosen = self
            .chosen
            .iter()
            .map(|path| reader.canonicalize(path).unwrap_or_else(|| path.clone()));
        let of_worktrees = self
            .options
            .with_store(&reader, |store| store.dirs_of_worktrees());
        let wanted = filed
            .chain(of_worktrees)
            .chain(machine.config_dir(ConfigDir::Projects))
            .chain(chosen);
        wanted
            .filter_map(|path| Some(path.ancestors().find(|dir| reader.is_dir(dir))?.to_owned()))
            .collect()
    }

    /// The project's transcripts, last changed first.
    fn paths(&self) -> Vec<PathBuf> {
        let paths = self
            .options
            .with_store(&Reader::new(Disk), |store| store.of_project());
        paths.into_iter().map(|file| file.path).collect()
    }

    /// `/clear` starts a file that doesn't name the session it came from. That is taken to be the
    /// last one active.
    fn continuation(&mut self, chosen: &Path) -> Option<PathBuf> {
        let paths = self.paths();
        let (older, new): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| self.older.contains(*path));
        let was_last_active = older.first().is_some_and(|path| *path == chosen);
        for path in new.into_iter().rev() {
            let Ok(Tail { transcript, .. }) = self.tail(path) else {
                continue;
            };
            let transcript = TranscriptAt::whole(Rc::clone(transcript));
            let is_cleared = opens_with_clear(&transcript);
            if is_cleared || !transcript.prompts().is_empty() {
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
            Some(mut tail) => tail.catch_up(&self.options).map(|()| tail),
            None => Tail::open(path, &self.options),
        };
        Ok(self.tails.entry(path.to_owned()).or_insert(tail?))
    }
}

fn opens_with_clear(transcript: &TranscriptAt) -> bool {
    let opening = transcript.opening(&Spec::new(Spec::newest_client(), None));
    opening
        .pieces()
        .any(|piece| piece.kind == Kind::Command && own_words(piece.text()).starts_with("/clear"))
}
