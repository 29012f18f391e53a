//! Runs the lints for each start folder, and settles which findings are reported and how gravely.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use path_clean::PathClean;

use super::checks::{
    broken_frontmatter, broken_settings, scopable_section, startup_over_budget, wrong_encoding,
};
use super::finding::Finding;
use super::input::LintInput;
use super::location::SourceFile;
use super::suppressions::Suppressions;
use super::{LINTS, Lint, LintReport, Reported, Severity, Startup, UnknownLint, fix};
use crate::config;
use crate::config::{BadConfig, Config, LintLevel};
use crate::files::repository::Repository;
use crate::files::{Machine, Project, ROOT, Reader, Warning, WarningKind};
use crate::workspace::{Observed, Overrides, Workspace};

/// One lint reports no more than this of one file.
const MAX_IN_A_FILE: usize = 200;

/// A finding, with its lint and the session that it was found in.
struct Found<'f> {
    lint: &'static Lint,
    workspace: &'f Workspace,
    finding: Finding,
}

/// Lints a repository, or another state of it, by its `.ctxplan.yaml`.
#[derive(Clone, Debug)]
pub(crate) struct Linter {
    pub config: Config,
    /// The folder that was named for linting.
    dir: PathBuf,
    starts: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{file}: {err}", file = config::FILE_NAME, err = .0.err)]
    Config(BadConfig),
    #[error("{file}: it can't be read, or leads out of the repository", file = config::FILE_NAME)]
    Unread,
    #[error("{file}: lint.severity: {0}", file = config::FILE_NAME)]
    Severity(UnknownLint),
    #[error(
        "{file}: lint.start_dirs: `{0}` is not a folder of this repository",
        file = config::FILE_NAME
    )]
    StartDir(PathBuf),
}

impl Linter {
    /// A linter of the sessions that start in `dir`. At the root, `start_dirs` may name others.
    pub(crate) fn new(repository: &Rc<Repository>, dir: &Path) -> Result<Self, Error> {
        let reader = Reader::new(Rc::clone(repository));
        let root = Path::new(ROOT);
        let file = root.join(config::FILE_NAME);
        if reader.children(root).contains(&file) && reader.bytes(&file).is_none() {
            return Err(Error::Unread);
        }
        let config = Config::load(&reader, root).map_err(Error::Config)?;
        config
            .lint
            .severity
            .keys()
            .try_for_each(|name| Lint::named(name).map(drop))
            .map_err(Error::Severity)?;
        let start = |written: &PathBuf| {
            let canonical = reader.canonicalize(&root.join(written).clean());
            canonical
                .filter(|canonical| reader.is_dir(canonical))
                .ok_or_else(|| Error::StartDir(written.clone()))
        };
        let mut starts = config
            .lint
            .start_dirs
            .iter()
            .map(start)
            .collect::<Result<Vec<_>, _>>()?;
        starts.sort();
        starts.dedup();
        if starts.is_empty() || dir != root {
            starts = vec![dir.to_owned()];
        }
        Ok(Self {
            config,
            dir: dir.to_owned(),
            starts,
        })
    }

    pub(crate) fn run(&self, repository: &Rc<Repository>) -> LintReport {
        let reader = Rc::new(Reader::new(Rc::clone(repository)));
        let starts = self.starts.iter().filter(|start| reader.is_dir(start));
        let workspaces: Vec<_> = starts.map(|start| self.workspace(&reader, start)).collect();
        let mut report = LintReport::default();
        let mut seen = HashSet::new();
        let mut by_file = BTreeMap::<_, Vec<Found>>::new();
        for workspace in &workspaces {
            let input = LintInput::new(repository, &self.config, workspace);
            report.startups.push(Startup::new(&input));
            for lint in LINTS
                .into_iter()
                .filter(|lint| self.level(lint) != Some(LintLevel::Off))
            {
                for finding in lint.findings(&input) {
                    if seen.insert((
                        lint.name,
                        finding.path.clone(),
                        finding.span.clone(),
                        finding.subject.clone(),
                    )) {
                        by_file
                            .entry(finding.path.clone())
                            .or_default()
                            .push(Found {
                                lint,
                                workspace,
                                finding,
                            });
                    }
                }
            }
            report.reached.extend(input.inventory.reached);
            report.scoped.extend(input.inventory.scoped);
        }

        let is_ignored = super::input::ignored_by(&self.config);
        // Whoever names an ignored folder wants it linted all the same.
        let is_wanted = self.dir != Path::new(ROOT) && is_ignored(&self.dir.join("*"));
        for (path, found) in by_file
            .iter()
            .filter(|(path, _)| is_wanted || !is_ignored(path))
        {
            report.findings.extend(self.reported(&reader, path, found));
        }
        report.findings.sort_by_cached_key(|it| {
            (
                it.lint.name != startup_over_budget::LINT.name,
                Reverse(it.severity),
                it.finding.path.clone(),
                it.finding.span.start,
            )
        });

        let warnings = reader
            .warnings()
            .into_iter()
            .filter(|warning| !repeats_finding(warning, &reader, &by_file));
        report.warnings = repository
            .warnings
            .iter()
            .cloned()
            .chain(warnings)
            .collect();
        report
    }

    /// What a change has brought. It may outgrow a budget that nobody chose, and still pass.
    pub(crate) fn since(
        &self,
        report: LintReport,
        earlier: &LintReport,
        revision: &str,
    ) -> LintReport {
        let mut report = report.since(earlier, revision);
        for reported in &mut report.findings {
            let is_chosen =
                reported.finding.severity.is_some() || self.level(reported.lint).is_some();
            if reported.lint.name == startup_over_budget::LINT.name && !is_chosen {
                reported.severity = Severity::Note;
            }
        }
        report
    }

    /// The same linter with the named folder as its first start, whatever `start_dirs` says.
    pub(crate) fn with_its_dir_first(mut self) -> Self {
        self.starts.retain(|start| *start != self.dir);
        self.starts.insert(0, self.dir.clone());
        self
    }

    /// The same linter for trying out a change. What could be trimmed is no harm that a change
    /// does, and takes the longest to find.
    pub(super) fn for_trials(&self) -> Self {
        let mut linter = self.clone();
        let levels = &mut linter.config.lint.severity;
        levels.insert(scopable_section::LINT.name.to_owned(), LintLevel::Off);
        linter
    }

    /// Asks something of the session that starts in the named folder.
    pub(super) fn with_input<T>(
        &self,
        repository: &Rc<Repository>,
        ask: impl FnOnce(&LintInput) -> T,
    ) -> T {
        let workspace = self.workspace(&Rc::new(Reader::new(Rc::clone(repository))), &self.dir);
        ask(&LintInput::new(repository, &self.config, &workspace))
    }

    /// The session that starts in `cwd`, on a machine that has nothing but the repository.
    fn workspace(&self, reader: &Rc<Reader>, cwd: &Path) -> Workspace {
        let settings = &self.config.lint;
        let project = Project {
            cwd: cwd.to_owned(),
            git_root: Some(ROOT.into()),
            ..Project::default()
        };
        let overrides = Overrides {
            model: settings.model.clone(),
            version: settings.client_version,
            window: settings.window.map(|window| window.get().into()),
            model_window: None,
        };
        Workspace::open(
            Rc::clone(reader),
            Machine::default(),
            project,
            overrides,
            &Observed::default(),
        )
    }

    /// The findings of one file that no comment silences.
    fn reported(&self, reader: &Reader, path: &Path, found: &[Found]) -> Vec<Reported> {
        let source = SourceFile::new(reader.text(path).unwrap_or_default());
        let suppressions = found
            .first()
            .map(|first| Suppressions::read(&source, path, first.workspace))
            .unwrap_or_default();
        for mistake in &suppressions.mistakes {
            reader.warn(path, WarningKind::UnknownLint(mistake.to_string()));
        }
        let mut reported = Vec::new();
        let mut counts = BTreeMap::<_, usize>::new();
        for Found {
            lint,
            workspace,
            finding,
        } in found
        {
            if suppressions.allow(lint, source.line_at(finding.span.start)) {
                continue;
            }
            let count = counts.entry(lint.name).or_default();
            *count += 1;
            if *count > MAX_IN_A_FILE {
                reader.warn(
                    path,
                    WarningKind::FindingsCapped {
                        lint: lint.name,
                        max: MAX_IN_A_FILE,
                    },
                );
                continue;
            }
            let mut finding = finding.clone();
            if finding.safe_fix().is_some_and(|fix| {
                !fix.edits
                    .iter()
                    .all(|edit| fix::can_be_written(reader, edit))
            }) {
                finding.mark_fix_unsafe();
            }
            let start = &workspace.project.cwd;
            reported.push(Reported {
                lint,
                severity: self.severity(lint, &finding),
                location: source.location(&finding.span),
                start: (start != ROOT).then(|| start.clone()),
                finding,
            });
        }
        reported
    }

    fn level(&self, lint: &Lint) -> Option<LintLevel> {
        self.config.lint.severity.get(lint.name).copied()
    }

    /// A case that a lint itself calls mild stays a note, whatever the level of the lint.
    fn severity(&self, lint: &Lint, finding: &Finding) -> Severity {
        match (finding.severity, self.level(lint)) {
            (Some(Severity::Note), _) | (_, Some(LintLevel::Note | LintLevel::Off)) => {
                Severity::Note
            }
            (_, Some(LintLevel::Warning)) => Severity::Warning,
            (_, Some(LintLevel::Error)) => Severity::Error,
            (own, None) => own.unwrap_or(lint.severity),
        }
    }
}

/// Whether a warning says what a lint has found in the same file.
fn repeats_finding(
    warning: &Warning,
    reader: &Reader,
    by_file: &BTreeMap<PathBuf, Vec<Found>>,
) -> bool {
    let lint = match warning.kind {
        WarningKind::Frontmatter(_) => &broken_frontmatter::LINT,
        WarningKind::NulBytes | WarningKind::NotUtf8 => &wrong_encoding::LINT,
        WarningKind::NotJson(_) | WarningKind::SettingsIgnored(_) => &broken_settings::LINT,
        _ => return false,
    };
    let found = warning
        .path
        .as_ref()
        .and_then(|path| by_file.get(&reader.canonicalize(path)?));
    found.is_some_and(|found| found.iter().any(|found| found.lint.name == lint.name))
}
