//! All that a session in one folder could load, now or later, and all that it turns down. `why` and
//! `lint` both ask here, so that they give the same causes.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::instructions::exclusions;
use super::instructions::globs::{self, PatternQuery, TooMany};
use super::{
    Document, ImportSite, Instructions, Loaded, NearMiss, Pattern, Reason, Rejection, Scope, Skill,
    Workspace, agents, plugins,
};
use crate::files::{Entry, Reader};
use crate::piece::Piece;
use crate::spec::{ConfigDir, NAMES};
use crate::tokens::Tokens;

/// A longer file is not opened to see whether it is a path.
const MAX_LINK_BYTES: u64 = 512;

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

/// A symlink that became an ordinary file which holds its target's path. Git checks a link out like
/// that where it may make none, as is usual on Windows, and the client then takes it for text.
#[derive(Clone, Debug)]
pub(crate) struct TextLink {
    pub path: PathBuf,
    /// The real path of the file or folder that it names.
    pub target: PathBuf,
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
        let cwd = &workspace.project.cwd;
        let dirs = markdown.iter().filter_map(|path| instructed_dir(path, cwd));
        let mut dirs: BTreeSet<_> = dirs.collect();
        // A folder that a link gives a second name is counted under its own.
        dirs.retain(|dir| !is_reached_by_link(&workspace.reader, cwd, dir));
        let nested: Vec<_> = dirs
            .into_iter()
            .map(|dir| (dir.to_owned(), workspace.in_dir(dir)))
            .collect();
        let mut skills = workspace.skills().all.clone();
        for (dir, _) in &nested {
            let own = workspace.nested_skills(dir);
            // The client looks for no skills in a folder that git ignores, though it loads a
            // CLAUDE.md from there.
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
        let rejections = inventory.rejections();
        inventory.scoped = rejections.filter_map(|it| inventory.waiting(it)).collect();
        let documents = inventory.documents().map(|(canonical, _)| canonical);
        let skills = inventory.skills.iter().map(|skill| &*skill.canonical);
        inventory.reached = documents.chain(skills).map(Path::to_owned).collect();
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
    fn in_dirs(&self) -> impl Iterator<Item = &Instructions> {
        self.nested.iter().flat_map(|(_, loaded)| &loaded.files)
    }

    /// The instruction files that need no pattern to match.
    pub(crate) fn unscoped(&self) -> impl Iterator<Item = &Instructions> {
        self.at_start().iter().chain(self.in_dirs())
    }

    /// Each instruction file that loads later than the start, by its real path.
    pub(crate) fn on_demand(&self) -> impl Iterator<Item = (&Path, &Document)> {
        let nested = self.in_dirs().map(|it| (&*it.canonical, &*it.document));
        nested.chain(self.scoped.iter().map(|it| (&*it.canonical, &*it.document)))
    }

    /// Each instruction file that can load, by its real path.
    pub(crate) fn documents(&self) -> impl Iterator<Item = (&Path, &Document)> {
        let at_start = self.at_start().iter();
        let at_start = at_start.map(|file| (&*file.canonical, &*file.document));
        at_start.chain(self.on_demand())
    }

    pub(crate) fn rejections(&self) -> impl Iterator<Item = &Rejection> {
        let nested = self.nested.iter().flat_map(|(_, loaded)| &loaded.rejected);
        self.workspace.at_start().rejected.iter().chain(nested)
    }

    /// The instruction files that the client considers, whether it loads them or not.
    pub(crate) fn considered(&self) -> impl Iterator<Item = &Path> {
        let loaded = self.unscoped().map(|file| file.path.as_path());
        loaded.chain(self.rejections().map(|rejection| rejection.path.as_path()))
    }

    /// Whether the file at a real path can load in any way.
    pub(crate) fn reaches(&self, canonical: &Path) -> bool {
        self.reached.contains(canonical)
    }

    /// Whether there is a file at a path, and nothing loads it under any name.
    pub(crate) fn never_loads(&self, path: &Path) -> bool {
        let canonical = self.reader().canonicalize(path);
        canonical.is_some_and(|canonical| !self.reaches(&canonical))
    }

    /// The files that no import loads, and that would load under another name or in another folder.
    pub(crate) fn near_misses(&self) -> impl Iterator<Item = (&Path, NearMiss)> {
        self.markdown.iter().filter_map(|path| {
            let miss = NearMiss::of_file(self.workspace, path)?;
            self.never_loads(path).then_some((path.as_path(), miss))
        })
    }

    /// The imports that the client misreads, unless their file loads in another way.
    pub(crate) fn misread_imports(&self) -> Vec<(ImportSite, NearMiss)> {
        let mut found = Vec::new();
        for (holder, document) in self.documents() {
            for (at, _) in document.raw.match_indices('@') {
                if let Some((import, miss)) = NearMiss::misread(self.reader(), holder, document, at)
                    && self.never_loads(&miss.right)
                {
                    let file = holder.to_owned();
                    found.push((ImportSite { file, import }, miss));
                }
            }
        }
        found
    }

    /// The text links that stand where the client looks for instructions, skills or agents.
    pub(crate) fn text_links(&self) -> Vec<TextLink> {
        let reader = self.reader();
        let mut paths = BTreeSet::from_iter(self.documents().map(|(path, _)| path.to_owned()));
        let nested = self.nested.iter().map(|(dir, _)| dir.as_path());
        for dir in self.workspace.project.up_to_git_root().chain(nested) {
            for kind in [ConfigDir::Rules, ConfigDir::Commands, ConfigDir::Agents] {
                paths.extend(reader.find_below(&kind.of_project(dir), |_| true));
            }
            // A link may stand for one skill's file, its folder, all skills or the whole `.claude`.
            let skills = ConfigDir::Skills.of_project(dir);
            for own in reader.children(&skills) {
                paths.extend([own.join(&NAMES.skill_md), own]);
            }
            paths.extend([skills, dir.join(&NAMES.config_dir)]);
        }
        let links = paths.iter().filter_map(|path| TextLink::at(reader, path));
        links.collect()
    }

    /// The real path and the content of the instruction file at a path.
    pub(crate) fn open(&self, path: &Path) -> Option<(PathBuf, Rc<Document>)> {
        let canonical = self.reader().canonicalize(path)?;
        Some((canonical.clone(), self.workspace.document(&canonical)?))
    }

    /// The real path of the file that holds an import.
    pub(crate) fn importer(&self, site: &ImportSite) -> PathBuf {
        let canonical = self.reader().canonicalize(&site.file);
        canonical.unwrap_or_else(|| site.file.clone())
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
        let is_own = |file: &&Instructions| file.canonical == canonical;
        if let Some(file) = self.at_start().iter().find(is_own) {
            return Some((file, None));
        }
        let mut nested = self.nested.iter();
        nested.find_map(|(dir, loaded)| Some((loaded.files.iter().find(is_own)?, Some(&**dir))))
    }

    /// The `.md` files in the project's folder of agents or of output styles, by their real paths.
    /// The client leaves out one that it can't make sense of, so they are found by place.
    pub(crate) fn placed_in(&self, kind: ConfigDir) -> Vec<(PathBuf, Rc<Document>)> {
        let dir = kind.of_project(self.cwd());
        let placed = self.markdown.iter().filter(|path| path.starts_with(&dir));
        let placed = placed.filter(|path| path.extension().is_some_and(|it| it == "md"));
        placed.filter_map(|path| self.open(path)).collect()
    }

    /// Each agent's entry, with the reason if it isn't offered here.
    pub(crate) fn agents(&self) -> Vec<(Piece, Option<Reason>)> {
        let listed = agents::entries(self.workspace).into_iter();
        let mut all = Vec::from_iter(listed.map(|entry| (entry, None)));
        for agent in agents::above_repository(self.workspace) {
            all.push((agent.entry(), Some(Reason::AboveRepository)));
        }
        for (plugin, reason) in plugins::turned_off(self.workspace) {
            for agent in agents::of_plugin(self.workspace, &plugin) {
                all.push((agent.entry(), Some(reason.clone())));
            }
        }
        all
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
        // A missing file has no real path, and is known only by the name that was written.
        all.find(|rejection| {
            rejection.path == path || (wanted.is_some() && canonical(&rejection.path) == wanted)
        })
    }

    /// The skills that are in their right place and still aren't offered here, each with the
    /// reason.
    pub(crate) fn blocked_skills(&self) -> Vec<(Skill, Reason)> {
        let workspace = self.workspace;
        let mut blocked = Vec::new();
        let mut block = |skills: Vec<Skill>, reason: Reason| {
            blocked.extend(skills.into_iter().map(|skill| (skill, reason.clone())));
        };
        // One that a link brings into the repository is offered after all.
        let mut above = workspace.skills_above_repository();
        above.retain(|skill| !self.reaches(&skill.canonical));
        block(above, Reason::AboveRepository);
        for (dir, _) in &self.nested {
            if exclusions::git_ignores(workspace, dir) {
                block(workspace.nested_skills(dir), Reason::GitIgnored);
            }
        }
        for (plugin, reason) in plugins::turned_off(workspace) {
            block(workspace.skills_of_plugin(&plugin), reason);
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

impl ScopedRule {
    /// The patterns that take files in, each with the folder that it starts from.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = (&Path, &Pattern)> {
        let wanted = self.document.scope.iter().flat_map(Scope::wanted);
        wanted.map(|pattern| (self.base.as_path(), pattern))
    }
}

impl TextLink {
    fn at(reader: &Reader, path: &Path) -> Option<Self> {
        let entry = reader.entry(path)?;
        if !matches!(entry, Entry::File { bytes, .. } if (1..=MAX_LINK_BYTES).contains(&bytes)) {
            return None;
        }
        let path = reader.canonicalize(path)?;
        // Git writes no line end after the target, and an editor would.
        let text = reader.text(&path).filter(|text| !text.contains('\n'))?;
        let target = reader.canonicalize(&path.parent()?.join(text))?;
        // A link to a file is a file, and one to a folder has a folder's name.
        let fits = reader.is_file(&target) || path.extension().is_none_or(|it| it != "md");
        (fits && !path.starts_with(&target)).then_some(Self { path, target })
    }

    /// What is wrong, to follow the file's name. `show` writes a path as the report does.
    pub(crate) fn cause(&self, show: impl Fn(&Path) -> String) -> String {
        format!(
            "holds only the path of {}, like a symlink that was saved as text, and Claude Code \
             doesn't follow it",
            show(&self.target)
        )
    }
}

/// For each pattern, from its base, one of `paths` that it matches.
pub(crate) fn first_matches<'p, 'q>(
    paths: &'p [PathBuf],
    patterns: impl IntoIterator<Item = (&'q Path, &'q Pattern)>,
) -> Result<Vec<Option<&'p Path>>, TooMany> {
    let queries = patterns.into_iter().map(|(base, pattern)| PatternQuery {
        base,
        lines: &pattern.lines,
    });
    globs::first_matches(paths, &queries.collect::<Vec<_>>())
}

/// The folder below `cwd` to which a file may give instructions.
fn instructed_dir<'p>(path: &'p Path, cwd: &Path) -> Option<&'p Path> {
    path.strip_prefix(cwd).ok()?;
    // The outermost counts, since a skill may carry a sample project with a `.claude` of its own.
    let below_cwd = path.ancestors().take_while(|step| *step != cwd);
    let configs = below_cwd.filter(|step| step.ends_with(&NAMES.config_dir));
    let own = NAMES.is_instructions(path).then_some(path);
    configs.last().or(own)?.parent().filter(|dir| *dir != cwd)
}

fn is_reached_by_link(reader: &Reader, cwd: &Path, dir: &Path) -> bool {
    let parts = reader.canonicalize(cwd).zip(dir.strip_prefix(cwd).ok());
    reader.canonicalize(dir) != parts.map(|(cwd, rest)| cwd.join(rest))
}
