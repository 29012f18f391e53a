//! The files that the model read or changed, and the passages of them that still hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::details::{self, Detail};
use super::passage::{Passage, Source};
use super::view::{FileView, Run, count_lines};
use crate::files::Entry as DiskEntry;
use crate::text::{lines, passages};
use crate::transcript::history::{Entry, Origin};
use crate::workspace::Workspace;
use crate::workspace::instructions::exclusions;

/// A larger file is data or a log, and is not read to see what it still holds.
const MAX_FILE_BYTES: u64 = 2 << 20;

pub(super) struct File {
    pub path: PathBuf,
    /// How many responses ago it was last read or changed.
    pub age: usize,
    pub is_changed: bool,
    pub is_deleted: bool,
}

#[derive(Default)]
pub(super) struct Files {
    pub files: Vec<File>,
    pub passages: Vec<Passage>,
    /// The lines that the model took out of them, and those that another program changed. Some may
    /// still be there.
    pub removed: Vec<Detail>,
    pub changed: Vec<Detail>,
    /// The lines that the model wrote itself.
    pub written: FxHashSet<Detail>,
}

impl Files {
    /// `disk` is the workspace, if the project is on this machine.
    pub(super) fn new(entries: &[Entry], disk: Option<&Workspace>) -> Self {
        let mut by_path = BTreeMap::<&Path, Vec<&Entry>>::new();
        for entry in entries {
            if let Some(path) = entry.origin.file() {
                by_path.entry(path).or_default().push(entry);
            }
        }
        let mut all = Self::default();
        for (path, touches) in by_path {
            all.add(path, &touches, disk);
        }
        all
    }

    fn add(&mut self, path: &Path, touches: &[&Entry], disk: Option<&Workspace>) {
        let mut view = FileView::default();
        let mut file = File {
            path: path.to_owned(),
            age: 0,
            is_changed: false,
            is_deleted: disk.is_some_and(|workspace| workspace.reader.entry(path).is_none()),
        };
        for Entry {
            origin, text, age, ..
        } in touches
        {
            file.age = *age;
            match origin {
                Origin::Lines { first, .. } => {
                    view.read(*first, text, *age);
                    continue;
                }
                Origin::Edited {
                    old, everywhere, ..
                } => view.edit(old, text, *everywhere, *age),
                _ => view.write(text, *age),
            }
            file.is_changed = true;
            self.written.extend(details::lines(text));
        }

        let now = disk.map(|workspace| Current::read(workspace, path));
        view.runs.sort_by_key(|run| run.first.unwrap_or(usize::MAX));
        for run in &view.runs {
            self.add_passages(run, now.as_ref());
        }
        self.removed.append(&mut view.removed);
        self.changed.append(&mut view.changed);
        // A shell may have been in another folder than the transcript says, so a file that only a
        // command printed need never have been at this path.
        let is_printed = |entry: &&Entry| matches!(entry.origin, Origin::Lines { first: None, .. });
        if !(file.is_deleted && touches.iter().all(is_printed)) {
            self.files.push(file);
        }
    }

    fn add_passages(&mut self, run: &Run, now: Option<&Current>) {
        // The client shows an empty line after a file's last line end.
        let length = run.text.trim_end_matches('\n').len() + 1;
        let text = run.text.get(..length).unwrap_or_default();
        let mut offset = 0;
        let mut place = Place::default();
        let mut follows = false;
        for part in passages::split(text) {
            let is_whole = passages::is_whole_lines(text, &part);
            let part = &text[part];
            let ages = &run.ages[offset..][..count_lines(part)];
            let mut first_line = run.first.map(|first| first + offset);
            offset += ages.len();
            if let Some(now) = now {
                let expected = place;
                first_line = now.find(part, &mut place);
                follows &= first_line == Some(expected.line);
            }
            if !is_whole || now.is_some() && first_line.is_none() {
                self.changed.extend(details::lines(part));
                follows = false;
                continue;
            }
            let source = Source::File {
                file: self.files.len(),
                first_line,
            };
            let age = ages.iter().copied().min().unwrap_or_default();
            self.passages.push(Passage::new(source, part, age, follows));
            follows = true;
        }
    }
}

/// A file as it is on disk, with a line end before and after each line.
pub(super) struct Current(String);

/// Where the last passage that was found ends, and so the next is likeliest to start.
#[derive(Clone, Copy, Default)]
struct Place {
    offset: usize,
    line: usize,
}

impl Current {
    /// It is empty if the file is gone, or the user has since forbidden to read it.
    pub(super) fn read(workspace: &Workspace, path: &Path) -> Self {
        let is_wanted = matches!(workspace.reader.entry(path), Some(DiskEntry::File { bytes, .. }) if bytes <= MAX_FILE_BYTES)
            && !exclusions::read_is_denied(workspace, path);
        let text = is_wanted
            .then(|| workspace.reader.text(path))
            .flatten()
            .unwrap_or_default();
        Self(format!(
            "\n{}\n",
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
        ))
    }

    pub(super) fn has_each_line_of(&self, text: &str) -> bool {
        text.lines().all(|line| self.0.contains(line.trim()))
    }

    /// The number of the line at which a passage starts.
    fn find(&self, passage: &str, place: &mut Place) -> Option<usize> {
        if place.line == 0 || !self.0[place.offset..].starts_with(passage) {
            let before =
                memchr::memmem::find(self.0.as_bytes(), format!("\n{passage}").as_bytes())?;
            *place = Place {
                offset: before + 1,
                line: lines::line_at(&self.0, before),
            };
        }
        let first = place.line;
        place.offset += passage.len();
        place.line += count_lines(passage);
        Some(first)
    }
}
