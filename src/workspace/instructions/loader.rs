//! Loads instruction files with their imports, and keeps each candidate that it turns down, with
//! the reason.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::exclusions;
use crate::files::{Entry, WarningKind, extension};
use crate::spec::Kind;
use crate::workspace::{
    Document, ImportSite, Instructions, Level, Loaded, Reason, Rejection, Workspace,
};

/// Which rules of a folder load.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted<'p> {
    pub unscoped: bool,
    /// The folder that patterns start from.
    pub base: &'p Path,
    pub touched: Option<&'p Path>,
}

/// A file in a folder of rules.
#[derive(Debug)]
pub(crate) struct RuleFile {
    path: PathBuf,
    /// Where it really is, if it or a folder below `.claude` is a link.
    target: Option<PathBuf>,
}

/// The file at `path`, unless the client skips it for its size or finds nothing in it.
pub(crate) fn loadable(
    workspace: &Workspace,
    path: &Path,
    canonical: &Path,
) -> Result<Rc<Document>, Reason> {
    let largest = workspace.spec.loading.max_file_bytes;
    if matches!(workspace.locate(path), Some((_, Entry::File { bytes, .. })) if bytes > largest) {
        workspace
            .reader
            .warn(path, WarningKind::SkippedByClient { max_bytes: largest });
        return Err(Reason::TooLarge);
    }
    let document = workspace.document(canonical).ok_or(Reason::Unreadable)?;
    let is_blank = document
        .text
        .trim_start_matches('\u{feff}')
        .trim_start()
        .is_empty();
    if is_blank {
        Err(Reason::Blank)
    } else {
        Ok(document)
    }
}

/// The files in a folder of rules, listed once for all the files that are touched.
fn rule_files(workspace: &Workspace, dir: &Path) -> Rc<[RuleFile]> {
    let mut known = workspace.parsed.rule_files.borrow_mut();
    Rc::clone(
        known
            .entry(dir.to_owned())
            .or_insert_with(|| list_rules(workspace, dir).into()),
    )
}

fn list_rules(workspace: &Workspace, dir: &Path) -> Vec<RuleFile> {
    let parent = dir.parent().unwrap_or(dir);
    let canonical_parent = workspace.reader.canonicalize(parent).unwrap_or_default();
    let mut files = Vec::new();
    for path in workspace.reader.markdown_below(dir) {
        let unlinked = canonical_parent.join(path.strip_prefix(parent).unwrap_or(&path));
        let canonical = workspace.locate(&path).map(|(canonical, _)| canonical);
        files.push(RuleFile {
            path,
            target: canonical.filter(|canonical| *canonical != unlinked),
        });
    }
    files
}

/// One pass over the instruction files. In a pass, the first visit to a real path counts.
pub(crate) struct Loader<'w> {
    pub workspace: &'w Workspace,
    pub loaded: Loaded,
    pub on_demand: bool,
    visited: HashSet<PathBuf>,
}

impl<'w> Loader<'w> {
    pub(crate) fn new(workspace: &'w Workspace, on_demand: bool) -> Self {
        Self {
            workspace,
            loaded: Loaded::default(),
            on_demand,
            visited: HashSet::new(),
        }
    }

    /// Loads a file and its imports, and tells whether the file itself loaded.
    pub(crate) fn file(&mut self, path: &Path, level: Level, kind: Kind) -> bool {
        let mut found = Vec::new();
        self.visit(path, level, kind, None, 0, &mut found);
        let loaded = !found.is_empty();
        self.loaded.files.append(&mut found);
        loaded
    }

    /// Loads the wanted rules of a folder. `paths` counts for each rule and each of its imports by
    /// itself.
    pub(crate) fn rules(&mut self, dir: &Path, level: Level, wanted: Wanted) {
        let kind = if self.on_demand {
            Kind::PathRule
        } else {
            Kind::Rule
        };
        let mut found = Vec::new();
        for RuleFile { path, target } in rule_files(self.workspace, dir).iter() {
            match target
                .as_ref()
                .and_then(|target| self.refusal_to_import(target, target, level))
            {
                Some(reason) => self.reject(path, reason, None),
                None => self.visit(path, level, kind, None, 0, &mut found),
            }
        }
        for mut file in found {
            let Some(scope) = &file.document.scope else {
                if wanted.unscoped {
                    self.loaded.files.push(file);
                }
                continue;
            };
            let relative = wanted
                .touched
                .and_then(|path| path.strip_prefix(wanted.base).ok());
            file.pattern = relative
                .and_then(|path| scope.matching(path))
                .map(|pattern| pattern.written.clone());
            if file.pattern.is_some() {
                self.loaded.files.push(file);
            } else {
                let reason = Reason::Waiting {
                    base: wanted.base.to_owned(),
                    patterns: scope.written(),
                };
                self.reject(&file.path, reason, file.import.clone());
            }
        }
    }

    /// Notes why a file doesn't load, unless it isn't there or this pass has reached it in another
    /// way.
    pub(crate) fn turn_down(&mut self, path: &Path, reason: Reason) {
        if let Some((canonical, _)) = self
            .workspace
            .locate(path)
            .filter(|(canonical, _)| !self.visited.contains(canonical))
        {
            // An excluded file would not load whatever else changed, so that is the reason to give.
            self.reject(
                path,
                exclusions::exclusion(self.workspace, path, &canonical).unwrap_or(reason),
                None,
            );
        }
    }

    fn visit(
        &mut self,
        path: &Path,
        level: Level,
        kind: Kind,
        import: Option<ImportSite>,
        hops: usize,
        found: &mut Vec<Instructions>,
    ) {
        let workspace = self.workspace;
        let Some((canonical, _)) = workspace
            .locate(path)
            .filter(|(_, entry)| *entry != Entry::Dir)
        else {
            if import.is_some() {
                self.reject(path, Reason::Missing, import);
            }
            return;
        };
        if self.visited.contains(&canonical) {
            return;
        }
        let document = match self.admit(path, &canonical, level, hops) {
            Ok(document) => document,
            Err(reason) => return self.reject(path, reason, import),
        };
        self.visited.insert(canonical.clone());
        let path = path.to_owned();
        let beside = canonical.parent().unwrap_or(&canonical).to_owned();
        let file = Instructions {
            kind,
            level,
            path,
            canonical,
            document,
            import,
            pattern: None,
            cut: None,
        };
        found.push(file.clone());
        for import in &file.document.imports {
            if let Some(target) = workspace.machine.resolve(&import.target, &beside) {
                let site = ImportSite {
                    file: file.path.clone(),
                    import: import.clone(),
                };
                self.visit(&target, level, kind, Some(site), hops + 1, found);
            }
        }
    }

    fn admit(
        &self,
        path: &Path,
        canonical: &Path,
        level: Level,
        hops: usize,
    ) -> Result<Rc<Document>, Reason> {
        let workspace = self.workspace;
        let loading = &self.workspace.spec.loading;
        if hops > loading.imports.hops {
            return Err(Reason::TooDeep);
        }
        if hops > 0
            && let Some(reason) = self.refusal_to_import(path, canonical, level)
        {
            return Err(reason);
        }
        if level != Level::Managed
            && let Some(reason) = exclusions::exclusion(workspace, path, canonical)
        {
            return Err(reason);
        }
        loadable(workspace, path, canonical)
    }

    fn refusal_to_import(&self, path: &Path, canonical: &Path, level: Level) -> Option<Reason> {
        let workspace = self.workspace;
        let may_leave =
            || level == Level::User || (!self.on_demand && workspace.outside_imports_approved());
        let importable = &workspace.spec.loading.imports.extensions;
        if !workspace.is_inside(canonical) && !may_leave() {
            Some(Reason::Outside)
        } else if extension(path).is_some_and(|extension| !importable.contains(&extension)) {
            Some(Reason::Extension)
        } else {
            None
        }
    }

    fn reject(&mut self, path: &Path, reason: Reason, import: Option<ImportSite>) {
        self.loaded.rejected.push(Rejection {
            path: path.to_owned(),
            reason,
            import,
        });
    }
}
