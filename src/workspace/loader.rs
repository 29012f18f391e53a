//! Loads instruction files with their imports, and keeps each candidate that it turns down, with the reason.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Document, Entry, Level, Workspace};
use crate::piece::{Cause, Form, Piece};
use crate::rules::{Kind, Rules};

/// An instruction file that loads.
#[derive(Clone, Debug)]
pub struct Instructions {
    pub kind: Kind,
    pub level: Level,
    /// The path by which the client reached it.
    pub path: PathBuf,
    pub real: PathBuf,
    pub document: Rc<Document>,
    /// The import that brought it in.
    pub import: Option<Site>,
    /// The pattern that matched the touched file.
    pub pattern: Option<String>,
    /// Where in the stripped text the client cuts it.
    pub cut: Option<usize>,
}

/// The place of an import.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub file: PathBuf,
    pub span: Range<usize>,
}

/// A file that the client considers and does not load.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub path: PathBuf,
    pub reason: Reason,
    pub import: Option<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The import's target doesn't exist, or is a folder.
    Missing,
    Unreadable,
    /// A `claudeMdExcludes` pattern matches it.
    Excluded {
        pattern: String,
        settings: PathBuf,
    },
    /// It is more imports away than the client follows.
    TooDeep,
    /// It lies outside the working folder, and that was not approved.
    Outside,
    /// The client doesn't import this type of file.
    Extension,
    TooLarge,
    /// Nothing is left of it after stripping.
    Blank,
    /// Another file takes its place.
    Shadowed {
        by: PathBuf,
    },
    /// This client version doesn't read it.
    TooOld,
    /// A setting or variable turns it off.
    TurnedOff {
        by: &'static str,
    },
    /// It waits for a file that its `paths` match, from `base`.
    Waiting {
        base: PathBuf,
        patterns: Vec<String>,
    },
}

/// The outcome of loading at the start, or for one touched file.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub files: Vec<Instructions>,
    pub rejected: Vec<Rejection>,
}

impl Instructions {
    /// The text that the client sends.
    pub fn text(&self) -> &str {
        &self.document.text[..self.cut.unwrap_or(self.document.text.len())]
    }

    /// The first line of the file that the cut loses.
    pub fn first_lost_line(&self) -> Option<usize> {
        self.cut.map(|cut| self.document.line_of(cut + 1))
    }

    pub fn piece(&self, rules: &Rules) -> Piece {
        let wording = rules.loading.wording;
        let (around, text) = if self.kind.is_on_demand() {
            (wording.on_demand, self.text())
        } else {
            (wording.heading, self.text().trim())
        };
        let cause = match &self.import {
            Some(site) => Cause::Import { by: site.file.clone() },
            None if self.kind.is_on_demand() => Cause::Touch { patterns: self.pattern.iter().cloned().collect() },
            None => Cause::Startup,
        };
        let (form, notice) = if self.cut.is_some() { (Form::Truncated, wording.cut) } else { (Form::Full, 0) };
        let overhead = rules.wording(around + notice) + rules.count(&self.path.to_string_lossy());
        Piece::file(self.kind, &self.path, cause).with_text(text).with_form(form).plus(overhead)
    }
}

/// Which rules of a folder load.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'p> {
    pub unscoped: bool,
    /// The folder that patterns start from.
    pub base: &'p Path,
    pub touched: Option<&'p Path>,
}

/// One pass over the instruction files. In a pass, the first visit to a real path counts.
pub struct Loader<'w> {
    pub workspace: &'w Workspace,
    pub loaded: Loaded,
    pub on_demand: bool,
    visited: HashSet<PathBuf>,
}

impl<'w> Loader<'w> {
    pub fn new(workspace: &'w Workspace, on_demand: bool) -> Self {
        Self { workspace, loaded: Loaded::default(), on_demand, visited: HashSet::new() }
    }

    /// Loads a file and its imports, and tells whether the file itself loaded.
    pub fn file(&mut self, path: &Path, level: Level, kind: Kind) -> bool {
        let mut found = Vec::new();
        self.visit(path, level, kind, None, 0, &mut found);
        let loaded = !found.is_empty();
        self.loaded.files.append(&mut found);
        loaded
    }

    /// Loads the wanted rules of a folder. `paths` counts for each rule and each of its imports by itself.
    pub fn rules(&mut self, folder: &Path, level: Level, wanted: Wanted) {
        let reader = &self.workspace.reader;
        let kind = if self.on_demand { Kind::PathRule } else { Kind::Rule };
        let paths = reader.markdown_below(folder);
        let Some(parent) = folder.parent().filter(|_| !paths.is_empty()) else { return };
        let real_parent = reader.real(parent).unwrap_or_default();
        let mut found = Vec::new();
        for path in paths {
            let unlinked = real_parent.join(path.strip_prefix(parent).unwrap_or(&path));
            let target = reader.real(&path).filter(|real| *real != unlinked);
            match target.and_then(|target| self.refusal_to_import(&target, &target, level)) {
                Some(reason) => self.reject(&path, reason, None),
                None => self.visit(&path, level, kind, None, 0, &mut found),
            }
        }
        for mut file in found {
            let Some(scope) = &file.document.scope else {
                self.loaded.files.extend(wanted.unscoped.then_some(file));
                continue;
            };
            let relative = wanted.touched.and_then(|path| path.strip_prefix(wanted.base).ok());
            file.pattern = relative.and_then(|path| scope.matching(path)).map(|pattern| pattern.written.clone());
            if file.pattern.is_some() {
                self.loaded.files.push(file);
            } else {
                let reason = Reason::Waiting { base: wanted.base.to_owned(), patterns: scope.written() };
                self.reject(&file.path, reason, file.import.clone());
            }
        }
    }

    /// Notes why a file doesn't load, unless it isn't there or this pass has reached it in another way.
    pub fn turn_down(&mut self, path: &Path, reason: Reason) {
        if self.workspace.reader.real(path).is_some_and(|real| !self.visited.contains(&real)) {
            self.reject(path, reason, None);
        }
    }

    fn visit(
        &mut self,
        path: &Path,
        level: Level,
        kind: Kind,
        import: Option<Site>,
        hops: usize,
        found: &mut Vec<Instructions>,
    ) {
        let workspace = self.workspace;
        let Some(real) = workspace.reader.real(path).filter(|real| !workspace.reader.is_folder(real)) else {
            if import.is_some() {
                self.reject(path, Reason::Missing, import);
            }
            return;
        };
        if self.visited.contains(&real) {
            return;
        }
        let document = match self.admit(path, &real, level, hops) {
            Ok(document) => document,
            Err(reason) => return self.reject(path, reason, import),
        };
        self.visited.insert(real.clone());
        let (path, beside) = (path.to_owned(), real.parent().unwrap_or(&real).to_owned());
        let file = Instructions { kind, level, path, real, document, import, pattern: None, cut: None };
        found.push(file.clone());
        for import in &file.document.imports {
            if let Some(target) = workspace.machine.resolve(&import.target, &beside) {
                let site = Site { file: file.path.clone(), span: import.span.clone() };
                self.visit(&target, level, kind, Some(site), hops + 1, found);
            }
        }
    }

    fn admit(&self, path: &Path, real: &Path, level: Level, hops: usize) -> Result<Rc<Document>, Reason> {
        let (workspace, rules) = (self.workspace, &self.workspace.rules.loading);
        if hops > rules.imports.hops {
            return Err(Reason::TooDeep);
        }
        let refusal = if hops > 0 { self.refusal_to_import(path, real, level) } else { None };
        if let Some(reason) = refusal.or_else(|| workspace.exclusion(path, real).filter(|_| level != Level::Managed)) {
            return Err(reason);
        }
        if matches!(workspace.reader.entry(real), Some(Entry::File { bytes, .. }) if bytes > rules.largest_file_bytes) {
            workspace
                .reader
                .warn(path, format_args!("Claude Code skips it, as it is over {} MiB", rules.largest_file_bytes >> 20));
            return Err(Reason::TooLarge);
        }
        let document = workspace.document(real).ok_or(Reason::Unreadable)?;
        if document.text.trim_start_matches('\u{feff}').trim().is_empty() { Err(Reason::Blank) } else { Ok(document) }
    }

    fn refusal_to_import(&self, path: &Path, real: &Path, level: Level) -> Option<Reason> {
        let workspace = self.workspace;
        let may_leave = || level == Level::User || (!self.on_demand && workspace.outside_imports_approved());
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        if !workspace.is_inside(real) && !may_leave() {
            Some(Reason::Outside)
        } else if extension.is_some_and(|extension| !workspace.rules.loading.imports.extensions.contains(&extension)) {
            Some(Reason::Extension)
        } else {
            None
        }
    }

    fn reject(&mut self, path: &Path, reason: Reason, import: Option<Site>) {
        self.loaded.rejected.push(Rejection { path: path.to_owned(), reason, import });
    }
}
