//! The files that the model read or changed and the rules that govern them, as far as they still
//! hold on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::passage::{self, Detail, Passage, Source};
use super::view::{FileView, Run, count_lines};
use crate::files::Entry as DiskEntry;
use crate::spec::NAMES;
use crate::text::{lines, passages};
use crate::transcript::history::{Entry, Origin};
use crate::transcript::{ToolAction, shell};
use crate::workspace::instructions::exclusions;
use crate::workspace::{Scope, Workspace};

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
        for entry in touches {
            let (text, age) = (&entry.text, entry.age);
            file.age = age;
            match &entry.origin {
                Origin::Lines { first, .. } => {
                    view.read(*first, text, age);
                    continue;
                }
                Origin::Edited {
                    old, everywhere, ..
                } => view.edit(old, text, *everywhere, age),
                _ => view.write(text, age),
            }
            file.is_changed = true;
            self.written.extend(passage::lines(text));
        }

        let now = disk.map(|workspace| Current::read(workspace, path));
        // Runs with no known place come last.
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
        for span in passages::split(text) {
            let part = &text[span.clone()];
            let ages = &run.ages[offset..][..count_lines(part)];
            let mut first_line = run.first.map(|first| first + offset);
            offset += ages.len();
            // The disk has the last word on where a passage stands, and on whether it still does.
            if let Some(now) = now {
                let expected = place;
                first_line = now.find(part, &mut place);
                follows &= first_line == Some(expected.line);
            }
            if !passages::is_whole_lines(text, &span) || now.is_some() && first_line.is_none() {
                self.changed.extend(passage::lines(part));
                follows = false;
                continue;
            }
            // A passage is as new as its newest line.
            let age = ages.iter().copied().min().unwrap_or_default();
            let passage = Passage::new(Source::File(self.files.len()), text, span, age);
            self.passages.push(Passage {
                first_line,
                follows,
                ..passage
            });
            follows = true;
        }
    }
}

/// The files whose text an output may show: those that its call names, and those in which a search
/// found its lines.
pub(super) fn shown_by(entry: &Entry, workspace: &Workspace) -> Vec<PathBuf> {
    let mut dir = &workspace.project.cwd;
    let mut named = Vec::new();
    if let Origin::Output { call, .. } = &entry.origin {
        if let ToolAction::Shell { dir: own, .. } = &call.action {
            dir = own;
        }
        named.extend(
            call.action
                .command()
                .into_iter()
                .flat_map(shell::shown_files),
        );
        named.extend(call.searched.clone());
        let matches = entry.text.lines().filter_map(split_match);
        named.extend(matches.map(|(path, _)| path.to_owned()));
        named.dedup();
    }
    let paths = named.iter().map(|it| workspace.machine.resolve(it, dir));
    paths.flatten().collect()
}

/// The file and the rest of a line as a search prints it.
pub(super) fn split_match(line: &str) -> Option<(&str, &str)> {
    // The colon of a drive is a part of the path.
    let (colon, _) = line.match_indices(':').find(|(at, _)| *at > 1)?;
    Some((&line[..colon], &line[colon + 1..])).filter(|(path, _)| !path.contains(' '))
}

/// A file as it is on disk, with a line end before and after each line.
struct Current(String);

/// Where the last passage that was found ends, and so the next is likeliest to start.
#[derive(Clone, Copy, Default)]
struct Place {
    offset: usize,
    line: usize,
}

impl Current {
    /// It is empty if the file is gone, or the user has since forbidden to read it.
    fn read(workspace: &Workspace, path: &Path) -> Self {
        let reader = &workspace.reader;
        let is_wanted = matches!(reader.entry(path), Some(DiskEntry::File { bytes, .. }) if bytes <= MAX_FILE_BYTES)
            && !exclusions::read_is_denied(workspace, path);
        let text = if is_wanted { reader.text(path) } else { None }.unwrap_or_default();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Self(format!("\n{text}\n"))
    }

    /// The number of the line at which a passage starts.
    fn find(&self, passage: &str, place: &mut Place) -> Option<usize> {
        // A passage may stand in a file twice, so the place after the last one is tried first.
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

pub(super) struct Rule {
    pub path: PathBuf,
    /// None if its file has changed since it was sent.
    pub text: Option<String>,
    /// It governs the files below this folder that its scope, if any, takes in.
    dir: PathBuf,
    scope: Option<Scope>,
}

impl Rule {
    pub(super) fn governs(&self, file: &Path) -> bool {
        match (file.strip_prefix(&self.dir), &self.scope) {
            (Ok(relative), Some(scope)) => scope.matching(relative).is_some(),
            (relative, _) => relative.is_ok(),
        }
    }
}

/// The path rules and nested instruction files that the model was sent, each as it last was. The
/// client loads them when a file is read, and a quoted passage is no read.
pub(super) fn rules(
    entries: &[Entry],
    workspace: &Workspace,
    disk: Option<&Workspace>,
) -> Vec<Rule> {
    let frontmatter = &workspace.spec.loading.frontmatter;
    let mut rules: Vec<Rule> = Vec::new();
    for Entry { origin, text, .. } in entries {
        let Origin::Rule {
            path,
            patterns,
            imported_by,
        } = origin
        else {
            continue;
        };
        let imported_by = imported_by.as_ref();
        let (dir, scope) = match rules.iter().find(|rule| Some(&rule.path) == imported_by) {
            // An import with no patterns of its own loads whenever its importer does.
            Some(importer) if patterns.is_empty() => (importer.dir.clone(), importer.scope.clone()),
            _ => (
                governed_dir(path, workspace),
                Scope::new(patterns.iter().map(String::as_str), frontmatter),
            ),
        };
        rules.retain(|rule| rule.path != *path);
        rules.push(Rule {
            path: path.clone(),
            text: Some(text.clone()),
            dir,
            scope,
        });
    }
    if let Some(disk) = disk {
        rules.retain(|rule| disk.reader.is_file(&rule.path));
        for Rule { path, text, .. } in &mut rules {
            let now = disk.document(path);
            text.take_if(|sent| {
                let is_same =
                    now.is_some_and(|it| it.text.split_whitespace().eq(sent.split_whitespace()));
                !is_same || exclusions::read_is_denied(disk, path)
            });
        }
    }
    rules
}

/// The folder that a file stands in, or its `.claude` does. The patterns of the user's own rules
/// count from the working folder.
fn governed_dir(path: &Path, workspace: &Workspace) -> PathBuf {
    let cwd = &workspace.project.cwd;
    let users = workspace.machine.config();
    if users.is_some_and(|users| path.starts_with(users)) {
        return cwd.clone();
    }
    let mut dirs = path.ancestors().skip(1);
    // A worktree lies within a `.claude` that is not its own.
    let config = dirs.find(|dir| dir.ends_with(&NAMES.config_dir) && !cwd.starts_with(dir));
    config.unwrap_or(path).parent().unwrap_or(cwd).to_owned()
}
