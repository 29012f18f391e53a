//! All that a session in one folder could load, now or later, and all that it turns down. `why` and
//! `lint` both ask here, so that they give the same causes.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::instructions::exclusions;
use super::{
    Document, ImportSite, Instructions, Loaded, MeantImport, Reason, Rejection, Skill, Workspace,
    agents, plugins,
};
use crate::files::Reader;
use crate::piece::Piece;
use crate::spec::{ConfigDir, NAMES};
use crate::tokens::Tokens;

pub(crate) struct Inventory<'w> {
    pub workspace: &'w Workspace,
    /// The Markdown files that the caller knows of.
    pub markdown: Vec<PathBuf>,
    /// What each folder below the working folder gives. A folder comes before those in it.
    pub nested: Vec<(PathBuf, Loaded)>,
    /// The rules that wait for a matching file.
    pub scoped: Vec<ScopedRule>,
    /// The skills and commands of the start, and those that a read reveals.
    pub skills: Vec<Rc<Skill>>,
    /// The canonical path of every file above that can load.
    pub reached: HashSet<PathBuf>,
}

/// A rule, or a rule's import, that has `paths`.
#[derive(Clone, Debug)]
pub(crate) struct ScopedRule {
    pub canonical: PathBuf,
    /// The folder that its patterns start from.
    pub base: PathBuf,
    pub document: Rc<Document>,
}

/// Whose `paths` an import at the start overrides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DefeatedScope {
    /// The imported file's own.
    Own,
    /// That of the rule that imports it.
    Importer,
}

impl<'w> Inventory<'w> {
    /// Takes stock of the start, and of each folder to which one of the `markdown` files may give
    /// instructions.
    pub(crate) fn new(workspace: &'w Workspace, markdown: Vec<PathBuf>) -> Self {
        let dirs: BTreeSet<_> = markdown
            .iter()
            .filter_map(|path| instructed_dir(path, &workspace.project.cwd))
            .collect();
        // A folder that a link gives a second name is counted under its own.
        let dirs = dirs
            .into_iter()
            .filter(|dir| !is_reached_by_link(workspace, dir));
        let nested: Vec<_> = dirs
            .map(|dir| (dir.to_owned(), workspace.in_dir(dir)))
            .collect();
        let mut skills = workspace.skills().all.clone();
        for (dir, _) in &nested {
            let own = workspace.nested_skills(dir);
            if !own.is_empty() && !exclusions::git_ignores(workspace, dir) {
                skills.extend(own.into_iter().map(Rc::new));
            }
        }
        let mut inventory = Self {
            workspace,
            markdown,
            nested,
            scoped: Vec::new(),
            skills,
            reached: HashSet::new(),
        };
        inventory.scoped = inventory
            .rejections()
            .filter_map(|rejection| inventory.waiting(rejection))
            .collect();
        let documents = inventory
            .documents()
            .map(|(canonical, _)| canonical.to_owned());
        inventory.reached = documents
            .chain(inventory.skills.iter().map(|skill| skill.canonical.clone()))
            .collect();
        inventory
    }

    pub(crate) fn cwd(&self) -> &Path {
        &self.workspace.project.cwd
    }

    pub(crate) fn reader(&self) -> &Reader {
        &self.workspace.reader
    }

    pub(crate) fn count(&self, text: &str) -> Tokens {
        self.workspace.spec.count(text)
    }

    /// The instruction files of every session.
    pub(crate) fn at_start(&self) -> &[Instructions] {
        &self.workspace.at_start().files
    }

    /// The files that any read in their folder loads.
    pub(crate) fn in_dirs(&self) -> impl Iterator<Item = &Instructions> {
        self.nested.iter().flat_map(|(_, loaded)| &loaded.files)
    }

    /// The instruction files that need no pattern to match.
    pub(crate) fn unscoped(&self) -> impl Iterator<Item = &Instructions> {
        self.at_start().iter().chain(self.in_dirs())
    }

    /// Each instruction file that loads later than the start, by its real path.
    pub(crate) fn on_demand(&self) -> impl Iterator<Item = (&Path, &Document)> {
        let scoped = self
            .scoped
            .iter()
            .map(|rule| (rule.canonical.as_path(), &*rule.document));
        self.in_dirs()
            .map(|file| (file.canonical.as_path(), &*file.document))
            .chain(scoped)
    }

    /// Each instruction file that can load, by its real path.
    pub(crate) fn documents(&self) -> impl Iterator<Item = (&Path, &Document)> {
        self.at_start()
            .iter()
            .map(|file| (file.canonical.as_path(), &*file.document))
            .chain(self.on_demand())
    }

    pub(crate) fn rejections(&self) -> impl Iterator<Item = &Rejection> {
        let nested = self.nested.iter().flat_map(|(_, loaded)| &loaded.rejected);
        self.workspace.at_start().rejected.iter().chain(nested)
    }

    /// Whether the file at a real path can load in any way.
    pub(crate) fn reaches(&self, canonical: &Path) -> bool {
        self.reached.contains(canonical)
    }

    /// The imports that the client misreads, each with the file that it was meant for, unless that
    /// loads in another way.
    pub(crate) fn misread_imports(&self) -> impl Iterator<Item = (ImportSite, MeantImport)> {
        let all = self.documents().flat_map(|(holder, document)| {
            let found = MeantImport::misread(self.reader(), holder, document).into_iter();
            found.map(|(import, meant)| {
                (
                    ImportSite {
                        file: holder.to_owned(),
                        import,
                    },
                    meant,
                )
            })
        });
        all.filter(|(_, meant)| {
            self.reader()
                .canonicalize(&meant.path)
                .is_some_and(|path| !self.reaches(&path))
        })
    }

    /// The real path and the content of the instruction file at a path.
    pub(crate) fn open(&self, path: &Path) -> Option<(PathBuf, Rc<Document>)> {
        let canonical = self.reader().canonicalize(path)?;
        Some((canonical.clone(), self.workspace.document(&canonical)?))
    }

    /// The real path of the file that holds an import.
    pub(crate) fn importer(&self, site: &ImportSite) -> PathBuf {
        self.reader()
            .canonicalize(&site.file)
            .unwrap_or_else(|| site.file.clone())
    }

    fn waiting(&self, rejection: &Rejection) -> Option<ScopedRule> {
        let Reason::Waiting { base, .. } = &rejection.reason else {
            return None;
        };
        let (canonical, document) = self.open(&rejection.path)?;
        Some(ScopedRule {
            canonical,
            base: base.clone(),
            document,
        })
    }

    /// The instruction file at a path that needs no pattern to match, with the folder that it waits
    /// for, if any.
    pub(crate) fn unscoped_at(&self, path: &Path) -> Option<(&Instructions, Option<&Path>)> {
        let canonical = self.reader().canonicalize(path)?;
        let at_start = self.at_start().iter().map(|file| (file, None));
        let nested = self
            .nested
            .iter()
            .flat_map(|(dir, loaded)| loaded.files.iter().map(|file| (file, Some(dir.as_path()))));
        at_start
            .chain(nested)
            .find(|(file, _)| file.canonical == canonical)
    }

    /// The `.md` files in the project's folder of agents or of output styles. The client leaves out
    /// one that it can't make sense of, so they are found by place.
    pub(crate) fn placed_in(&self, kind: ConfigDir) -> impl Iterator<Item = &PathBuf> {
        let dir = kind.of_project(self.cwd());
        self.markdown.iter().filter(move |path| {
            path.starts_with(&dir) && path.extension().is_some_and(|it| it == "md")
        })
    }

    /// The agents above the repository and of the plugins that are off here, each with the reason.
    pub(crate) fn blocked_agents(&self) -> Vec<(Piece, Reason)> {
        let above = agents::above_repository(self.workspace);
        let mut blocked =
            Vec::from_iter(above.map(|agent| (agent.entry(), Reason::AboveRepository)));
        for (plugin, reason) in plugins::turned_off(self.workspace) {
            blocked.extend(
                agents::of_plugin(self.workspace, &plugin)
                    .into_iter()
                    .map(|agent| (agent.entry(), reason.clone())),
            );
        }
        blocked
    }

    /// Why the client turns down the instruction file, skill or agent at a path, if it considers it
    /// at all.
    pub(crate) fn rejection_of(&self, path: &Path) -> Option<&Rejection> {
        let canonical = |path| self.workspace.locate(path).map(|(canonical, _)| canonical);
        let wanted = canonical(path);
        let mut all = self
            .rejections()
            .chain(&self.workspace.skills().rejected)
            .chain(&agents::all(self.workspace).rejected);
        all.find(|rejection| {
            rejection.path == path || (wanted.is_some() && canonical(&rejection.path) == wanted)
        })
    }

    /// The skills that are in their right place and still aren't offered here, each with the
    /// reason.
    pub(crate) fn blocked_skills(&self) -> Vec<(Skill, Reason)> {
        let workspace = self.workspace;
        let above = workspace.skills_above_repository().into_iter();
        let above = above.filter(|skill| !self.reaches(&skill.canonical));
        let mut blocked = Vec::from_iter(above.map(|skill| (skill, Reason::AboveRepository)));
        for (dir, _) in self
            .nested
            .iter()
            .filter(|(dir, _)| exclusions::git_ignores(workspace, dir))
        {
            blocked.extend(
                workspace
                    .nested_skills(dir)
                    .into_iter()
                    .map(|skill| (skill, Reason::GitIgnored)),
            );
        }
        for (plugin, reason) in plugins::turned_off(workspace) {
            blocked.extend(
                workspace
                    .skills_of_plugin(&plugin)
                    .into_iter()
                    .map(|skill| (skill, reason.clone())),
            );
        }
        blocked
    }

    /// Whether an import loads a file of the start in every session, although `paths` were meant to
    /// hold it back.
    pub(crate) fn defeated_scope(&self, file: &Instructions) -> Option<DefeatedScope> {
        let importer = self.importer(file.import.as_ref()?);
        if file.document.scope.is_some() {
            Some(DefeatedScope::Own)
        } else if self.scoped.iter().any(|rule| rule.canonical == importer) {
            Some(DefeatedScope::Importer)
        } else {
            None
        }
    }
}

/// The folder below `cwd` to which a file may give instructions.
fn instructed_dir<'p>(path: &'p Path, cwd: &Path) -> Option<&'p Path> {
    if !path.starts_with(cwd) {
        return None;
    }
    let below_cwd = path.ancestors().take_while(|step| *step != cwd);
    let outermost_config = below_cwd
        .filter(|step| step.ends_with(&NAMES.config_dir))
        .last();
    let holder = outermost_config.or(NAMES.is_instructions(path).then_some(path))?;
    holder.parent().filter(|dir| *dir != cwd)
}

fn is_reached_by_link(workspace: &Workspace, dir: &Path) -> bool {
    let cwd = &workspace.project.cwd;
    let unlinked = workspace
        .reader
        .canonicalize(cwd)
        .zip(dir.strip_prefix(cwd).ok())
        .map(|(cwd, rest)| cwd.join(rest));
    workspace.reader.canonicalize(dir) != unlinked
}
