//! Finds transcripts: a project's newest, or the one that an id or a name stands for.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::{Error, Transcript};
use crate::workspace::{Entry, Machine, Project, Reader};

/// Another session counts as active for this long after its last change.
const ACTIVE_FOR: SignedDuration = SignedDuration::from_mins(10);
const CLOSING_TAKES: SignedDuration = SignedDuration::from_secs(1);

/// A transcript's file.
#[derive(Clone, Debug)]
pub struct Saved {
    pub path: PathBuf,
    pub modified: Timestamp,
}

impl Saved {
    pub fn id(&self) -> String {
        self.path.file_stem().unwrap_or_default().display().to_string()
    }
}

/// The transcripts on a machine, seen from one project.
pub struct Archive<'a> {
    pub reader: &'a Reader,
    pub machine: &'a Machine,
    pub project: &'a Project,
}

impl Archive<'_> {
    /// The transcripts of the working folder, or else of its nearest parent that has any, newest first.
    pub fn of_project(&self) -> Vec<Saved> {
        let places = self.project.up_to_git_root().take(if self.project.git_root.is_some() { usize::MAX } else { 1 });
        let folders = places.filter_map(|place| self.machine.project_folder(place));
        folders.map(|folder| self.saved_in([folder])).find(|saved| !saved.is_empty()).unwrap_or_default()
    }

    /// The transcripts of every project, newest first.
    pub fn all(&self) -> Vec<Saved> {
        self.saved_in(self.machine.config().iter().flat_map(|config| self.reader.children(&config.join("projects"))))
    }

    /// The project's newest transcript that holds a conversation, and the others that are still active.
    pub fn newest(&self) -> Option<(Transcript, Vec<Saved>)> {
        let saved = self.of_project();
        let open = |saved: &Saved| Transcript::open(&saved.path).inspect_err(|fault| self.pass_over(fault)).ok();
        let (place, newest) = saved
            .iter()
            .enumerate()
            .find_map(|(place, saved)| Some((place, open(saved).filter(Transcript::has_messages)?)))?;
        // On `/clear` the client closes the old file just after it starts the new one.
        let spoken_at = |transcript: &Transcript| transcript.about(transcript.end()).last_active;
        let rival =
            saved.get(place + 1).filter(|next| saved[place].modified.duration_since(next.modified) < CLOSING_TAKES);
        let newest = rival.and_then(open).filter(|rival| spoken_at(rival) > spoken_at(&newest)).unwrap_or(newest);
        let is_active =
            |other: &Saved| other.path != newest.path && self.machine.now.duration_since(other.modified) < ACTIVE_FOR;
        let others = saved.into_iter().skip(place).filter(is_active).collect();
        Some((newest, others))
    }

    /// The transcript with this id, in any project.
    pub fn with_id(&self, id: &str) -> Option<PathBuf> {
        let has_id = |saved: &Saved| saved.id() == id;
        let found = self.of_project().into_iter().find(has_id).or_else(|| self.all().into_iter().find(has_id));
        found.map(|saved| saved.path)
    }

    /// The transcript that a file, an id, the start of an id or a name stands for. This project's come first.
    pub fn named(&self, asked: &Path) -> Result<Transcript, Error> {
        let file = self.project.cwd.join(asked);
        let is_path = asked.extension().is_some_and(|extension| extension == "jsonl") || asked.components().count() > 1;
        if is_path || self.reader.entry(&file).is_some_and(|entry| entry != Entry::Folder) {
            return Transcript::open(&file);
        }
        let asked = asked.display().to_string();
        if let Some(path) = self.with_id(&asked) {
            return Transcript::open(&path);
        }
        let has_name = |transcript: &Transcript| {
            transcript.about(transcript.end()).name.is_some_and(|name| name.to_lowercase() == asked.to_lowercase())
        };
        for saved in [Self::of_project, Self::all].into_iter().map(|list| list(self)) {
            match saved.iter().filter(|saved| saved.id().starts_with(&asked)).collect::<Vec<_>>().as_slice() {
                [] => {}
                [one] => return Transcript::open(&one.path),
                several => {
                    return Err(Error::Ambiguous { asked, ids: several.iter().map(|saved| saved.id()).collect() });
                }
            }
            if let Some(found) = saved.iter().filter_map(|saved| Transcript::open(&saved.path).ok()).find(has_name) {
                return Ok(found);
            }
        }
        Err(Error::NotFound { asked })
    }

    fn saved_in(&self, folders: impl IntoIterator<Item = PathBuf>) -> Vec<Saved> {
        let is_session = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".jsonl") && !name.starts_with("agent-")
        };
        let paths = folders.into_iter().flat_map(|folder| self.reader.children(&folder)).filter(is_session);
        let saved = paths.filter_map(|path| match self.reader.entry(&path)? {
            Entry::File { bytes: 1.., modified } => Some(Saved { path, modified: modified? }),
            _ => None,
        });
        let mut saved: Vec<_> = saved.collect();
        saved.sort_by_key(|saved| Reverse(saved.modified));
        saved
    }

    fn pass_over(&self, fault: &Error) {
        self.reader.note(format!("{fault}, so it is passed over"));
    }
}
