//! What the engine says of a session that starts in one folder: all that loads, now or later, and all that doesn't.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::table::TABLE;
use crate::config::Config;
use crate::repository::{ROOT, Repository};
use crate::rules::Rules;
use crate::tokens::Tokens;
use crate::window::{self, Origin, Window};
use crate::workspace::{
    Document, Instructions, Known, Loaded, Machine, Project, Reader, Reason, Rejection, Settings, Site, Skill,
    Workspace,
};

pub struct Survey<'s> {
    pub repository: &'s Repository,
    pub config: &'s Config,
    pub workspace: Workspace,
    /// The same session in the smaller window that some people have, if the assumed one is larger.
    pub small: Option<Workspace>,
    /// The first request.
    pub window: Window,
    /// The Markdown files below the working folder, by every path that reaches them.
    pub markdown: Vec<&'s Path>,
    /// What each folder below the working folder gives. A folder comes before those in it.
    pub nested: Vec<(&'s Path, Loaded)>,
    /// The rules that wait for a matching file.
    pub scoped: Vec<Scoped>,
    /// The skills and commands of the start, and those that a read reveals.
    pub skills: Vec<Rc<Skill>>,
    /// The real path of every file above.
    pub reached: HashSet<PathBuf>,
}

/// A rule, or a rule's import, that has `paths`.
#[derive(Clone, Debug)]
pub struct Scoped {
    pub real: PathBuf,
    /// The folder that its patterns start from.
    pub base: PathBuf,
    pub document: Rc<Document>,
}

impl<'s> Survey<'s> {
    pub fn new(repository: &'s Repository, reader: &Rc<Reader>, config: &'s Config, cwd: &Path) -> Self {
        let project = Project { cwd: cwd.to_owned(), git_root: Some(ROOT.into()), ..Project::default() };
        let settings = Settings::load(reader, &Machine::default(), &project);
        let version = config.lint.client_version.unwrap_or_else(Rules::newest_client);
        let rules = Rules::new(version, config.lint.model.clone().or_else(|| settings.model()).as_deref());
        let open = |window| {
            let known = Known { window, ..Known::default() };
            Workspace::new(
                Rc::clone(reader),
                Machine::default(),
                project.clone(),
                settings.clone(),
                rules.clone(),
                known,
            )
        };
        let workspace = open(config.lint.window.map(|window| window.get().into()));
        let small = Some(rules.model.threshold.without_1m).filter(|small| *small < workspace.limits.model_window);
        let startup: Vec<_> = workspace.startup().into_iter().map(Rc::new).collect();

        let paths = repository.paths().iter().map(PathBuf::as_path).filter(|path| TABLE.names.is_markdown(path));
        let is_ours = |path: &&Path| path.strip_prefix(cwd).is_ok_and(|it| !TABLE.names.foreign_folders.lead_to(it));
        let markdown: Vec<_> = paths.filter(is_ours).collect();
        let folders: BTreeSet<_> = markdown.iter().filter_map(|path| instructed_folder(path, cwd)).collect();
        let folders = folders.into_iter().filter(|folder| reader.real(folder).as_deref() == Some(folder));
        let mut survey = Self {
            repository,
            config,
            small: small.map(|small| open(Some(small))),
            window: window::reconcile(&startup, &[], Origin::Start, &rules),
            markdown,
            nested: folders.map(|folder| (folder, workspace.in_folder(folder))).collect(),
            scoped: Vec::new(),
            skills: Vec::new(),
            reached: HashSet::new(),
            workspace,
        };
        survey.scoped = survey.rejections().filter_map(|rejection| survey.waiting(rejection)).collect();
        survey.skills = survey.usable_skills();
        let reached = survey.documents().map(|(real, _)| real).chain(survey.skills.iter().map(|it| it.real.as_path()));
        survey.reached = reached.map(Path::to_owned).collect();
        survey
    }

    pub fn cwd(&self) -> &Path {
        &self.workspace.project.cwd
    }

    pub fn reader(&self) -> &Reader {
        &self.workspace.reader
    }

    pub fn count(&self, text: &str) -> Tokens {
        self.workspace.rules.count(text)
    }

    /// The instruction files of every session.
    pub fn at_start(&self) -> &[Instructions] {
        &self.workspace.at_start().files
    }

    /// The files that any read in their folder loads.
    pub fn in_folders(&self) -> impl Iterator<Item = &Instructions> {
        self.nested.iter().flat_map(|(_, loaded)| &loaded.files)
    }

    /// The instruction files that need no pattern to match.
    pub fn unscoped(&self) -> impl Iterator<Item = &Instructions> {
        self.at_start().iter().chain(self.in_folders())
    }

    /// Each instruction file that loads later than the start, by its real path.
    pub fn on_demand(&self) -> impl Iterator<Item = (&Path, &Document)> {
        let scoped = self.scoped.iter().map(|rule| (rule.real.as_path(), &*rule.document));
        self.in_folders().map(|file| (file.real.as_path(), &*file.document)).chain(scoped)
    }

    /// Each instruction file that can load, by its real path.
    pub fn documents(&self) -> impl Iterator<Item = (&Path, &Document)> {
        self.at_start().iter().map(|file| (file.real.as_path(), &*file.document)).chain(self.on_demand())
    }

    pub fn rejections(&self) -> impl Iterator<Item = &Rejection> {
        let nested = self.nested.iter().flat_map(|(_, loaded)| &loaded.rejected);
        self.workspace.at_start().rejected.iter().chain(nested)
    }

    /// Whether the file at a real path can load in any way.
    pub fn reaches(&self, real: &Path) -> bool {
        self.reached.contains(real)
    }

    /// Whether a file lies among templates or examples, and not in a tool's own folder of that name.
    pub fn is_sample(&self, real: &Path) -> bool {
        let folders = real.parent().and_then(|folder| folder.strip_prefix(self.cwd()).ok()).into_iter().flatten();
        folders
            .take_while(|name| !name.as_encoded_bytes().starts_with(b"."))
            .any(|name| TABLE.names.sample_folders.has(name))
    }

    /// The real path and the content of the instruction file at a path.
    pub fn open(&self, path: &Path) -> Option<(PathBuf, Rc<Document>)> {
        let real = self.reader().real(path)?;
        Some((real.clone(), self.workspace.document(&real)?))
    }

    /// The real path of the file that holds an import.
    pub fn importer(&self, site: &Site) -> PathBuf {
        self.reader().real(&site.file).unwrap_or_else(|| site.file.clone())
    }

    fn waiting(&self, rejection: &Rejection) -> Option<Scoped> {
        let Reason::Waiting { base, .. } = &rejection.reason else { return None };
        let (real, document) = self.open(&rejection.path)?;
        Some(Scoped { real, base: base.clone(), document })
    }

    fn usable_skills(&self) -> Vec<Rc<Skill>> {
        let nested = self.nested.iter().map(|(folder, _)| (folder, self.workspace.nested_skills(folder)));
        let nested = nested.filter(|(folder, skills)| !skills.is_empty() && !self.workspace.git_ignores(folder));
        self.workspace.skills().all.iter().cloned().chain(nested.flat_map(|(_, skills)| skills).map(Rc::new)).collect()
    }
}

/// The folder below `cwd` to which a file may give instructions.
fn instructed_folder<'p>(path: &'p Path, cwd: &Path) -> Option<&'p Path> {
    let home = path.ancestors().take_while(|step| *step != cwd).filter(|step| step.ends_with(".claude")).last();
    home.or(TABLE.names.instructions.name(path).then_some(path))?.parent().filter(|folder| *folder != cwd)
}
