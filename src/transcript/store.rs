//! Finds transcripts: a project's newest, or the one that an id or a name stands for.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use serde_json::Value;

use super::file::{Error, Transcript};
use super::index::Thread;
use super::metadata::Metadata;
use super::subagents::is_jsonl;
use super::{bytes, metadata, subagents};
use crate::files::{Entry, Machine, Project, Reader};
use crate::spec::{ConfigDir, NAMES};
use crate::text::{json, paths};

/// Another session counts as active for this long after its last message.
const ACTIVE_FOR: SignedDuration = SignedDuration::from_mins(10);
/// How much earlier than its last message a file's mtime may read, on a coarse or a remote file
/// system.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(5);
const FIRST_TAIL_BYTES: u64 = 16 << 10;
/// A session that has moved is found while its last prompt is within this much of the history's
/// end.
const HISTORY_BYTES: u64 = 64 << 10;

/// A transcript's file.
#[derive(Clone, Debug)]
pub struct TranscriptFile {
    pub path: PathBuf,
    pub modified: Timestamp,
    pub bytes: u64,
}

impl TranscriptFile {
    /// Whether it can hold a message from `since` on.
    pub(crate) fn may_reach(&self, since: Timestamp) -> bool {
        since.duration_since(self.modified) <= CLOCK_SLACK
    }

    pub fn id(&self) -> String {
        metadata::id_of(&self.path)
    }
}

/// The transcripts on a machine, seen from one project.
pub struct Store<'a> {
    pub reader: &'a Reader,
    pub machine: &'a Machine,
    pub project: &'a Project,
}

impl Store<'_> {
    /// The transcripts of the working folder, or else of its nearest parent that has any, last
    /// changed first. A checkout also has those of its worktrees, as in the client's own list.
    pub(crate) fn of_project(&self) -> Vec<TranscriptFile> {
        self.each_of_project().collect()
    }

    /// The same, for a caller that needs only the first few. Each costs a look at its start.
    pub(crate) fn each_of_project(&self) -> impl Iterator<Item = TranscriptFile> {
        let mut by_place = self.by_place().map(|(place, mut files)| {
            let moved = self.moved_from(place, &files);
            if let Some(moved) = &moved {
                let at = files.partition_point(|file| file.modified > moved.modified);
                files.insert(at, moved.clone());
            }
            let moved = moved.map(|file| file.path);
            let own = files.into_iter().filter(move |file| {
                moved.as_ref() == Some(&file.path) || is_of(file, |dir| self.counts_as(dir, place))
            });
            own.peekable()
        });
        let nearest = by_place.find_map(|mut files| files.peek().is_some().then_some(files));
        nearest.into_iter().flatten()
    }

    /// Those of `of_project`, and of the sessions that began further down in the same repository.
    pub(crate) fn with_subfolders(&self) -> Vec<TranscriptFile> {
        let Project { cwd, git_root, .. } = self.project;
        let is_below = |dir: &Path| {
            dir.starts_with(cwd) && Project::around(self.reader, dir).git_root == *git_root
        };
        let start = paths::dir_name(cwd) + "-";
        let mut dirs = self.project_dirs();
        dirs.retain(|dir| {
            dir.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(&start))
        });
        let mut below = self.files_in(dirs);
        below.retain(|file| {
            git_root.is_some() && metadata::filed_under(&file.path).any(|dir| is_below(&dir))
        });

        let mut files = self.of_project();
        below.retain(|file| files.iter().all(|known| known.path != file.path));
        files.extend(below);
        files
    }

    /// The working folder and its parents, each with what is filed under its name.
    fn by_place(&self) -> impl Iterator<Item = (&Path, Vec<TranscriptFile>)> {
        let root = self.project.git_root.as_deref();
        let places = self.project.up_to_git_root();
        let places = places.take(if root.is_some() { usize::MAX } else { 1 });
        places.map(move |place| {
            let mut dirs = BTreeSet::from_iter(self.machine.project_dir(place));
            if Some(place) == root {
                dirs.extend(self.dirs_of_worktrees());
            }
            (place, self.files_in(dirs))
        })
    }

    /// Whether a session in `dir` is one of those of `place`.
    fn counts_as(&self, dir: &Path, place: &Path) -> bool {
        let is_worktree = || {
            dir.starts_with(ConfigDir::Worktrees.of_project(place))
                || self
                    .project
                    .worktrees(self.reader)
                    .contains(&dir.to_owned())
        };
        // A link, or a disk that ignores case, gives a folder a second spelling.
        let real = |dir| self.reader.canonicalize(dir);
        dir == place
            || (place == self.project.root() && is_worktree())
            || real(dir).is_some_and(|dir| Some(dir) == real(place))
    }

    /// The last session that was begun in `dir`, if `/cd` has taken it away from the `own` ones.
    /// The history of prompts goes on naming the first folder.
    fn moved_from(&self, dir: &Path, own: &[TranscriptFile]) -> Option<TranscriptFile> {
        let history = self.machine.config()?.join(&NAMES.prompt_history);
        // Opening a pipe would wait for a writer.
        if !self.reader.is_file(&history) {
            return None;
        }
        let tail = bytes::tail(&history, HISTORY_BYTES).ok()?;
        let lines = tail.rsplit(|&byte| byte == b'\n');
        let mut prompts = lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        let last = prompts.find(|prompt| Path::new(json::text(&prompt["project"])) == dir)?;
        let id = last["sessionId"].as_str()?;
        // The id becomes a part of a path.
        let is_plain = id.chars().all(|ch| ch.is_ascii_alphanumeric() || ch == '-');
        if !is_plain || own.iter().any(|file| file.id() == id) {
            return None;
        }
        let mut dirs = self.project_dirs().into_iter();
        dirs.find_map(|dir| self.session_at(dir.join(format!("{id}.jsonl"))))
    }

    /// The folders in which the sessions of this checkout's worktrees are filed. Those that the
    /// client made itself count even once they are removed.
    pub fn dirs_of_worktrees(&self) -> Vec<PathBuf> {
        let start = paths::dir_name(&ConfigDir::Worktrees.of_project(self.project.root())) + "-";
        let mut dirs = self.project_dirs();
        dirs.retain(|dir| {
            dir.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(&start))
        });
        let linked = self.project.worktrees(self.reader);
        dirs.extend(linked.iter().filter_map(|it| self.machine.project_dir(it)));
        dirs
    }

    fn project_dirs(&self) -> Vec<PathBuf> {
        let projects = self.machine.config_dir(ConfigDir::Projects);
        projects.map_or_else(Vec::new, |projects| self.reader.children(&projects))
    }

    /// The other transcripts in the folder of the one at `path`, last changed first.
    pub fn beside(&self, path: &Path) -> Vec<TranscriptFile> {
        let mut files = self.files_in(path.parent().map(Path::to_owned));
        files.retain(|file| file.path != path);
        files
    }

    /// The transcripts of every project, last changed first.
    pub fn all(&self) -> Vec<TranscriptFile> {
        self.files_in(self.project_dirs())
    }

    /// These sessions with the transcripts of their subagents, which older clients keep beside
    /// them.
    pub(crate) fn with_subagents(&self, mut sessions: Vec<TranscriptFile>) -> Vec<TranscriptFile> {
        let paths = || sessions.iter().map(|file| &file.path);
        let dirs: BTreeSet<_> = paths().filter_map(|path| path.parent()).collect();
        // This opens every session, and is needed only where an old client has left a subagent.
        let places = LazyCell::new(|| {
            BTreeSet::from_iter(paths().filter_map(|path| metadata::filed_under(path).next()))
        });
        let beside = dirs
            .into_iter()
            .flat_map(|dir| self.reader.children(dir))
            .filter(|path| Thread::of_file(path) != Thread::Main)
            .filter_map(|path| self.transcript_at(path))
            .filter(|file| is_of(file, |dir| places.contains(dir)));
        let below = paths()
            .flat_map(|path| subagents::files_of(path, self.reader))
            .filter_map(|path| self.transcript_at(path));
        let agents: Vec<_> = beside.chain(below).collect();
        sessions.extend(agents);
        sessions
    }

    /// Those of `sessions` that can have a request from `since` on, with all their subagents, and
    /// any other subagent that can.
    pub(crate) fn reaching(
        &self,
        sessions: Vec<TranscriptFile>,
        since: Timestamp,
    ) -> Vec<TranscriptFile> {
        let recent = sessions.iter().filter(|file| file.may_reach(since));
        let dirs: BTreeSet<_> = recent.map(|file| file.path.with_extension("")).collect();
        let mut files = self.with_subagents(sessions);
        files.retain(|it| it.may_reach(since) || it.path.ancestors().any(|dir| dirs.contains(dir)));
        files
    }

    /// The transcripts among `files` that hold a conversation, each with the time of its last
    /// message, latest first.
    ///
    /// This is the one rule for which session is the newest. A file's mtime won't do, since the
    /// client also appends titles and closing records to old sessions. No message is later than its
    /// file, so the mtime says which to open.
    pub fn newest_first(
        &self,
        files: impl IntoIterator<Item = TranscriptFile>,
    ) -> impl Iterator<Item = (TranscriptFile, Timestamp)> {
        let mut unread = files.into_iter().peekable();
        let mut read: Vec<(TranscriptFile, Timestamp)> = Vec::new();
        let mut trusts_mtimes = true;
        std::iter::from_fn(move || {
            while let Some(file) = unread.next_if(|file| match read.last() {
                Some((_, best)) if trusts_mtimes => file.may_reach(*best),
                _ => true,
            }) {
                let Some(at) = self.last_message_in(&file) else {
                    continue;
                };
                // Files that were restored from an archive may be older than their messages.
                trusts_mtimes &= file.may_reach(at);
                read.insert(read.partition_point(|(_, other)| *other < at), (file, at));
            }
            read.pop()
        })
    }

    /// The project's newest session, and the ids of the others that are still active.
    pub fn newest(&self) -> Option<(Transcript, Vec<String>)> {
        let mut sessions = self.newest_first(self.each_of_project());
        let newest = sessions.find_map(|(file, _)| self.or_warn(Transcript::open(&file.path)))?;
        let active =
            sessions.take_while(|(_, at)| self.machine.now.duration_since(*at) < ACTIVE_FOR);
        Some((newest, active.map(|(file, _)| file.id()).collect()))
    }

    /// The transcript with this id, in any project.
    pub fn with_id(&self, id: &str) -> Option<PathBuf> {
        let near = self.by_place().flat_map(|(_, files)| files);
        let mut files = near.chain(std::iter::once_with(|| self.all()).flatten());
        Some(files.find(|file| file.id() == id)?.path)
    }

    /// The transcript that a file, an id, the start of an id or a name stands for. This project's
    /// come first.
    pub fn named(&self, asked: &Path) -> Result<Transcript, Error> {
        let file = self.project.cwd.join(asked);
        let is_path = is_jsonl(asked) || asked.components().count() > 1;
        if is_path || self.reader.entry(&file).is_some_and(|it| it != Entry::Dir) {
            return subagents::open_any(&file, self.reader);
        }
        let asked = asked.display().to_string();
        if let Some(path) = self.with_id(&asked) {
            return Transcript::open(&path);
        }
        for list in [Self::of_project, Self::all] {
            let files = list(self);
            let by_id: Vec<_> = files
                .iter()
                .filter(|it| it.id().starts_with(&asked))
                .collect();
            if by_id.len() > 1 {
                let ids = by_id.iter().map(|file| file.id()).collect();
                return Err(Error::Ambiguous { asked, ids });
            }
            let by_name = || files.par_iter().find_first(|file| has_name(file, &asked));
            if let Some(file) = by_id.first().copied().or_else(by_name) {
                return Transcript::open(&file.path);
            }
        }
        Err(Error::NotFound { asked })
    }

    /// Reads ever more of a file's end, until a message shows.
    fn last_message_in(&self, file: &TranscriptFile) -> Option<Timestamp> {
        let mut tail_bytes = FIRST_TAIL_BYTES;
        loop {
            let start = file.bytes.saturating_sub(tail_bytes);
            // Only of a whole file can it be said that it is no transcript.
            let tail = if start == 0 {
                Transcript::open(&file.path)
            } else {
                Transcript::open_from(&file.path, start)
            };
            let tail = self.or_warn(tail)?;
            if tail.has_messages() {
                return Some(metadata::last_message_at(&tail, tail.end()).unwrap_or(file.modified));
            }
            if start == 0 {
                return None;
            }
            tail_bytes *= 16;
        }
    }

    fn or_warn(&self, opened: Result<Transcript, Error>) -> Option<Transcript> {
        let warned = opened.inspect_err(|err| self.reader.add_warning(err.warning()));
        warned.ok()
    }

    fn files_in(&self, dirs: impl IntoIterator<Item = PathBuf>) -> Vec<TranscriptFile> {
        let paths = dirs.into_iter().flat_map(|dir| self.reader.children(&dir));
        let mut files: Vec<_> = paths.filter_map(|path| self.session_at(path)).collect();
        files.sort_by_key(|file| Reverse(file.modified));
        files
    }

    fn session_at(&self, path: PathBuf) -> Option<TranscriptFile> {
        (Thread::of_file(&path) == Thread::Main).then(|| self.transcript_at(path))?
    }

    fn transcript_at(&self, path: PathBuf) -> Option<TranscriptFile> {
        match is_jsonl(&path).then(|| self.reader.entry(&path))?? {
            Entry::File { bytes, modified } if bytes > 0 => Some(TranscriptFile {
                path,
                modified: modified?,
                bytes,
            }),
            _ => None,
        }
    }
}

/// Whether a transcript is of a folder that `is_wanted`. The name that it is filed under doesn't
/// settle that, since `a-b`, `a_b` and `a/b` all give the same. One that names no such folder, as
/// after it was copied here, is taken to be where it belongs.
fn is_of(file: &TranscriptFile, is_wanted: impl Fn(&Path) -> bool) -> bool {
    let mut dirs = metadata::filed_under(&file.path).peekable();
    dirs.peek().is_none() || dirs.any(|dir| is_wanted(&dir))
}

fn has_name(file: &TranscriptFile, asked: &str) -> bool {
    let transcript = Transcript::open(&file.path).ok();
    let name = transcript.and_then(|it| Metadata::read(&it, it.end()).name);
    name.is_some_and(|name| name.to_lowercase() == asked.to_lowercase())
}
