//! Loads instruction files with their imports, and keeps each candidate that it turns down, with the reason.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Document, Entry, Instructions, Level, Loaded, Reason, Rejection, Site, Workspace, extension};
use crate::rules::Kind;

/// Which rules of a folder load.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'p> {
    pub unscoped: bool,
    /// The folder that patterns start from.
    pub base: &'p Path,
    pub touched: Option<&'p Path>,
}

/// A file in a folder of rules.
#[derive(Debug)]
pub struct RuleFile {
    path: PathBuf,
    /// Where it really is, if it or a folder below `.claude` is a link.
    target: Option<PathBuf>,
}

impl Workspace {
    /// The file at `path`, unless the client skips it for its size or finds nothing in it.
    pub(super) fn loadable(&self, path: &Path, real: &Path) -> Result<Rc<Document>, Reason> {
        let largest = self.rules.loading.largest_file_bytes;
        if matches!(self.locate(path), Some((_, Entry::File { bytes, .. })) if bytes > largest) {
            self.reader.warn(path, format_args!("Claude Code skips it, as it is over {} MiB", largest >> 20));
            return Err(Reason::TooLarge);
        }
        let document = self.document(real).ok_or(Reason::Unreadable)?;
        let is_blank = document.text.trim_start_matches('\u{feff}').trim_start().is_empty();
        if is_blank { Err(Reason::Blank) } else { Ok(document) }
    }

    /// The files in a folder of rules, listed once for all the files that are touched.
    fn rule_files(&self, folder: &Path) -> Rc<[RuleFile]> {
        let list = || {
            let parent = folder.parent().unwrap_or(folder);
            let real_parent = self.reader.real(parent).unwrap_or_default();
            let file = |path: PathBuf| {
                let unlinked = real_parent.join(path.strip_prefix(parent).unwrap_or(&path));
                RuleFile { target: self.locate(&path).map(|(real, _)| real).filter(|real| *real != unlinked), path }
            };
            self.reader.markdown_below(folder).into_iter().map(file).collect()
        };
        Rc::clone(self.rule_files.borrow_mut().entry(folder.to_owned()).or_insert_with(list))
    }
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
        let kind = if self.on_demand { Kind::PathRule } else { Kind::Rule };
        let mut found = Vec::new();
        for RuleFile { path, target } in self.workspace.rule_files(folder).iter() {
            match target.as_ref().and_then(|target| self.refusal_to_import(target, target, level)) {
                Some(reason) => self.reject(path, reason, None),
                None => self.visit(path, level, kind, None, 0, &mut found),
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
        if let Some((real, _)) = self.workspace.locate(path).filter(|(real, _)| !self.visited.contains(real)) {
            // An excluded file would not load whatever else changed, so that is the reason to give.
            self.reject(path, self.workspace.exclusion(path, &real).unwrap_or(reason), None);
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
        let Some((real, _)) = workspace.locate(path).filter(|(_, entry)| *entry != Entry::Folder) else {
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
        workspace.loadable(path, real)
    }

    fn refusal_to_import(&self, path: &Path, real: &Path, level: Level) -> Option<Reason> {
        let workspace = self.workspace;
        let may_leave = || level == Level::User || (!self.on_demand && workspace.outside_imports_approved());
        let importable = &workspace.rules.loading.imports.extensions;
        if !workspace.is_inside(real) && !may_leave() {
            Some(Reason::Outside)
        } else if extension(path).is_some_and(|extension| !importable.contains(&extension)) {
            Some(Reason::Extension)
        } else {
            None
        }
    }

    fn reject(&mut self, path: &Path, reason: Reason, import: Option<Site>) {
        self.loaded.rejected.push(Rejection { path: path.to_owned(), reason, import });
    }
}
