//! Loads instruction files with their imports, and keeps each candidate that it turns down, with
//! the reason.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::exclusions;
use super::mistakes::FileRole;
use crate::files::{Entry, WarningKind, extension};
use crate::piece::{Cause, Form, Piece};
use crate::spec::{Kind, Spec};
use crate::text::paths;
use crate::workspace::{Document, Import, Level, Workspace};

const APPROVAL_KEY: &str = "hasClaudeMdExternalIncludesApproved";

/// Which rules of a folder load.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wanted<'p> {
    pub unscoped: bool,
    /// The folder that patterns start from.
    pub base: &'p Path,
    pub touched: Option<&'p Path>,
}

impl<'p> Wanted<'p> {
    /// Those without `paths`, and those that match a touched file.
    pub(super) fn all(base: &'p Path, touched: Option<&'p Path>) -> Self {
        Self {
            unscoped: true,
            base,
            touched,
        }
    }
}

/// A file in a folder of rules, with where it really is, if it or a folder below `.claude` is a
/// link.
pub(crate) type RuleFile = (PathBuf, Option<PathBuf>);

/// The file at `path`, unless the client skips it for its size or finds nothing in it.
pub(super) fn loadable(
    workspace: &Workspace,
    path: &Path,
    canonical: &Path,
) -> Result<Rc<Document>, Reason> {
    let max_bytes = workspace.spec.loading.max_file_bytes;
    if matches!(workspace.locate(path), Some((_, Entry::File { bytes, .. })) if bytes > max_bytes) {
        let warning = WarningKind::SkippedByClient { max_bytes };
        workspace.reader.warn(path, warning);
        return Err(Reason::TooLarge);
    }
    let document = workspace.document(canonical).ok_or(Reason::Unreadable)?;
    let text = document.text.trim_start_matches('\u{feff}');
    if text.trim_start().is_empty() {
        return Err(Reason::Blank);
    }
    Ok(document)
}

/// The files in a folder of rules, listed once for all the files that are touched.
fn rule_files(workspace: &Workspace, dir: &Path) -> Rc<[RuleFile]> {
    let mut known = workspace.parsed.rule_files.borrow_mut();
    let files = known.entry(dir.to_owned()).or_insert_with(|| {
        let parent = dir.parent().unwrap_or(dir);
        let real_parent = workspace.reader.canonicalize(parent).unwrap_or_default();
        let paths = workspace.reader.markdown_below(dir).into_iter();
        let files = paths.map(|path| {
            let unlinked = real_parent.join(path.strip_prefix(parent).unwrap_or(&path));
            let canonical = workspace.locate(&path).map(|(canonical, _)| canonical);
            (path, canonical.filter(|canonical| *canonical != unlinked))
        });
        files.collect()
    });
    Rc::clone(files)
}

/// One pass over the instruction files. In a pass, the first visit to a real path counts.
pub(super) struct Loader<'w> {
    workspace: &'w Workspace,
    pub loaded: Loaded,
    pub on_demand: bool,
    visited: HashSet<PathBuf>,
}

impl<'w> Loader<'w> {
    pub(super) fn new(workspace: &'w Workspace, on_demand: bool) -> Self {
        Self {
            workspace,
            loaded: Loaded::default(),
            on_demand,
            visited: HashSet::new(),
        }
    }

    /// Loads a file and its imports, and tells whether the file itself loaded.
    pub(super) fn file(&mut self, path: &Path, level: Level, kind: Kind) -> bool {
        let before = self.loaded.files.len();
        self.visit(path, level, kind, None, 0);
        self.loaded.files.len() > before
    }

    /// Loads the wanted rules of a folder.
    pub(super) fn rules(&mut self, dir: &Path, level: Level, wanted: Wanted) {
        let kind = if self.on_demand {
            Kind::PathRule
        } else {
            Kind::Rule
        };
        let before = self.loaded.files.len();
        for (path, target) in rule_files(self.workspace, dir).iter() {
            // The client holds a linked rule to what it asks of an import.
            let target = target.as_ref();
            match target.and_then(|target| self.refusal_to_import(target, target, level)) {
                Some(reason) => self.reject(path, reason, None),
                None => self.visit(path, level, kind, None, 0),
            }
        }
        let touched = wanted.touched;
        let relative = touched.and_then(|path| path.strip_prefix(wanted.base).ok());
        // `paths` counts for each rule and each of its imports by itself.
        for mut file in self.loaded.files.split_off(before) {
            match &file.document.scope {
                None if wanted.unscoped => self.loaded.files.push(file),
                None => {}
                Some(scope) if let Some(pattern) = relative.and_then(|it| scope.matching(it)) => {
                    file.pattern = Some(pattern.written.clone());
                    self.loaded.files.push(file);
                }
                Some(scope) => {
                    let (base, patterns) = (wanted.base.to_owned(), scope.written());
                    self.reject(&file.path, Reason::Waiting { base, patterns }, file.import);
                }
            }
        }
    }

    /// Notes why a file doesn't load, unless it isn't there or this pass has reached it in another
    /// way.
    pub(super) fn turn_down(&mut self, path: &Path, reason: Reason) {
        if let Some((canonical, _)) = self.workspace.locate(path)
            && !self.visited.contains(&canonical)
        {
            // An excluded file would not load whatever else changed, so that is the reason to give.
            let excluded = exclusions::exclusion(self.workspace, path, &canonical);
            self.reject(path, excluded.unwrap_or(reason), None);
        }
    }

    fn visit(
        &mut self,
        path: &Path,
        level: Level,
        kind: Kind,
        import: Option<ImportSite>,
        hops: usize,
    ) {
        let canonical = match self.workspace.locate(path) {
            Some((canonical, _)) if self.visited.contains(&canonical) => return,
            Some((canonical, Entry::File { .. } | Entry::Special)) => canonical,
            _ if import.is_some() => return self.reject(path, Reason::Missing, import),
            // Most of the places where the client looks are empty.
            _ => return,
        };
        let document = match self.admit(path, &canonical, level, hops) {
            Ok(document) => document,
            Err(reason) => return self.reject(path, reason, import),
        };
        // Only a file that loads is marked, since another way to one that is too deep may be
        // shorter.
        self.visited.insert(canonical.clone());
        // An import counts from where its file really is, and not from a link to it.
        let beside = canonical.parent().unwrap_or(&canonical).to_owned();
        self.loaded.files.push(Instructions {
            kind,
            level,
            path: path.to_owned(),
            canonical,
            document: Rc::clone(&document),
            import,
            pattern: None,
            cut: None,
        });
        for import in document.imports.iter().cloned() {
            if let Some(target) = self.workspace.machine.resolve(&import.target, &beside) {
                let file = path.to_owned();
                let site = ImportSite { file, import };
                self.visit(&target, level, kind, Some(site), hops + 1);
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
        if hops > self.workspace.spec.loading.imports.hops {
            return Err(Reason::TooDeep);
        }
        if hops > 0
            && let Some(reason) = self.refusal_to_import(path, canonical, level)
        {
            return Err(reason);
        }
        // Nobody may exclude what a company has put there.
        if level != Level::Managed
            && let Some(reason) = exclusions::exclusion(self.workspace, path, canonical)
        {
            return Err(reason);
        }
        loadable(self.workspace, path, canonical)
    }

    fn refusal_to_import(&self, path: &Path, canonical: &Path, level: Level) -> Option<Reason> {
        let workspace = self.workspace;
        // The user's own files may import anything. An approval holds only for the start.
        let is_approved = || workspace.project_state()[APPROVAL_KEY] == true;
        let is_allowed = level == Level::User || workspace.is_inside(canonical);
        if !is_allowed && (self.on_demand || !is_approved()) {
            return Some(Reason::Outside);
        }
        let importable = &workspace.spec.loading.imports.extensions;
        // A file without an extension may be imported.
        (!importable.contains(&extension(path)?)).then_some(Reason::Extension)
    }

    fn reject(&mut self, path: &Path, reason: Reason, import: Option<ImportSite>) {
        let rejection = Rejection::new(path, reason, import);
        self.loaded.rejected.push(rejection);
    }
}

/// An instruction file that loads.
#[derive(Clone, Debug)]
pub struct Instructions {
    pub kind: Kind,
    pub level: Level,
    /// The path by which the client reached it.
    pub path: PathBuf,
    pub canonical: PathBuf,
    pub document: Rc<Document>,
    /// The import that brought it in.
    pub import: Option<ImportSite>,
    /// The pattern that matched the touched file.
    pub pattern: Option<String>,
    /// Where in the stripped text the client cuts it.
    pub cut: Option<usize>,
}

/// The place of an import.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportSite {
    pub file: PathBuf,
    pub import: Import,
}

/// A file that the client considers and does not load.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub path: PathBuf,
    pub reason: Reason,
    pub import: Option<ImportSite>,
}

/// Why a file doesn't load.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    /// The import's target doesn't exist, or is a folder.
    Missing,
    /// A warning gives the cause.
    Unreadable,
    /// A `claudeMdExcludes` pattern matches it.
    Excluded { pattern: String, settings: PathBuf },
    /// It is more imports away than the client follows.
    TooDeep,
    /// It lies outside the working folder, and that was not approved.
    Outside,
    /// The client doesn't import this type of file.
    Extension,
    /// It is over the size at which the client skips a file.
    TooLarge,
    /// Nothing is left of it after stripping.
    Blank,
    /// It is an agent without a valid value for this key.
    LacksKey(&'static str),
    /// Another file takes its place.
    Shadowed { by: PathBuf },
    /// This client version doesn't read it.
    TooOld,
    /// A setting or variable turns it off.
    TurnedOff { by: &'static str },
    /// The window is that of a subagent which gets no such start-up file.
    NotForAgent { agent: String },
    /// It is a skill in a folder that git ignores, which the client doesn't search.
    GitIgnored,
    /// It is a skill, a command or an agent of a folder above the git root.
    AboveRepository,
    /// Its plugin is not enabled. `settings` is the file that turns it off, if one does.
    PluginOff {
        id: String,
        settings: Option<PathBuf>,
    },
    /// Its plugin is installed for another project only.
    #[strum(serialize = "plugin-off")]
    PluginElsewhere { id: String },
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

impl Rejection {
    pub(crate) fn new(path: &Path, reason: Reason, import: Option<ImportSite>) -> Self {
        Self {
            path: path.to_owned(),
            reason,
            import,
        }
    }
}

impl Instructions {
    /// The text that the client sends.
    pub fn text(&self) -> &str {
        &self.document.text[..self.cut.unwrap_or(self.document.text.len())]
    }

    /// The path that the client shows and remembers it by, which for a linked rule is the link's
    /// target.
    pub fn sent_as(&self) -> &Path {
        if self.is_rule() {
            &self.canonical
        } else {
            &self.path
        }
    }

    /// Whether it loads from a folder of rules, and not through an import.
    pub fn is_rule(&self) -> bool {
        matches!(self.kind, Kind::Rule | Kind::PathRule) && self.import.is_none()
    }

    pub(crate) fn role(&self) -> FileRole {
        if self.is_rule() {
            FileRole::Rule
        } else {
            FileRole::Plain
        }
    }

    /// The first line of the file that the cut loses.
    pub(crate) fn first_lost_line(&self) -> Option<usize> {
        Some(self.document.line_after(self.cut?))
    }

    /// Where in the file the first text stands that the cut loses.
    pub(crate) fn first_lost_offset(&self) -> Option<usize> {
        Some(self.document.offset_after(self.cut?))
    }

    pub fn piece(&self, spec: &Spec) -> Piece {
        let wrappers = spec.loading.wrapper_tokens;
        // The client trims a file of the start, and not one that loads later.
        let (around, text) = if self.kind.is_on_demand() {
            (wrappers.on_demand, self.text())
        } else {
            (wrappers.heading, self.text().trim())
        };
        let cause = match &self.import {
            Some(site) => Cause::Import {
                by: site.file.clone(),
            },
            None if self.kind.is_on_demand() => Cause::Touch {
                patterns: self.pattern.iter().cloned().collect(),
            },
            None => Cause::Startup,
        };
        let (form, notice) = match self.cut {
            Some(_) => (Form::Truncated, wrappers.cut),
            None => (Form::Full, 0),
        };
        // The text around a file names its path.
        let overhead =
            spec.wrapper_tokens(around + notice) + spec.count(&paths::native(self.sent_as()));
        Piece::file(self.kind, self.sent_as(), cause)
            .with_text(text)
            .with_form(form)
            .add_overhead(overhead)
    }
}
