//! Runs the lints for each start folder, and settles which findings are reported and how gravely.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow, bail};
use path_clean::PathClean;

use super::checks::{frontmatter, scopable_section, startup, unread};
use super::location::SourceFile;
use super::suppressions::Suppressions;
use super::{Finding, LINTS, Lint, LintInput, LintReport, Reported, Severity, Startup, fix};
use crate::config::{Config, FILE_NAME, LintLevel};
use crate::files::repository::Repository;
use crate::files::{Machine, Project, ROOT, Reader, Warning, WarningKind, display_path};
use crate::workspace::{Observed, Overrides, Workspace};

/// One lint reports no more than this of one file.
const MAX_IN_A_FILE: usize = 200;

/// A finding, with its lint and the session that it was found in.
type Found<'f> = (&'static Lint, &'f Workspace, Finding);

/// Lints a repository, or another state of it, by its `.ctxplan.yaml`.
#[derive(Clone, Debug)]
pub(crate) struct Linter {
    pub config: Config,
    /// The folder that was named for linting.
    dir: PathBuf,
    starts: Vec<PathBuf>,
}

impl Linter {
    /// A linter of the sessions that start in `dir`. At the root, `start_dirs` may name others.
    pub(crate) fn new(repository: &Rc<Repository>, dir: &Path) -> Result<Self> {
        let reader = Reader::new(Rc::clone(repository));
        let root = Path::new(ROOT);
        let file = root.join(FILE_NAME);
        // To go on with the defaults would pass a run that the file was meant to fail.
        if reader.children(root).contains(&file) && reader.bytes(&file).is_none() {
            bail!("{FILE_NAME}: it can't be read, or leads out of the repository");
        }
        let config =
            Config::load(&reader, root).map_err(|bad| anyhow!("{FILE_NAME}: {}", bad.err))?;
        for name in config.lint.severity.keys() {
            Lint::named(name).map_err(|err| anyhow!("{FILE_NAME}: lint.severity: {err}"))?;
        }
        let mut starts = BTreeSet::new();
        for written in &config.lint.start_dirs {
            let canonical = reader.canonicalize(&root.join(written).clean());
            let Some(start) = canonical.filter(|start| reader.is_dir(start)) else {
                let name = written.display();
                bail!("{FILE_NAME}: lint.start_dirs: `{name}` is not a folder of this repository");
            };
            starts.insert(start);
        }
        if starts.is_empty() || dir != root {
            // A folder that is named on the command line outranks the settings.
            starts = BTreeSet::from([dir.to_owned()]);
        }
        Ok(Self {
            config,
            dir: dir.to_owned(),
            starts: Vec::from_iter(starts),
        })
    }

    pub(crate) fn run(&self, repository: &Rc<Repository>) -> LintReport {
        let reader = Rc::new(Reader::new(Rc::clone(repository)));
        // An earlier revision may lack a start folder.
        let starts = self.starts.iter().filter(|start| reader.is_dir(start));
        let workspaces: Vec<_> = starts.map(|start| self.workspace(&reader, start)).collect();
        let lints = LINTS
            .iter()
            .filter(|it| self.level(it) != Some(LintLevel::Off));
        let mut report = LintReport::default();
        let mut by_file = BTreeMap::<_, Vec<Found>>::new();
        for workspace in &workspaces {
            let input = LintInput::new(repository, &self.config, workspace);
            report.startups.push(Startup::new(&input));
            for lint in lints.clone() {
                for finding in lint.findings(&input) {
                    let in_file = by_file.entry(finding.path.clone()).or_default();
                    in_file.push((lint, workspace, finding));
                }
            }
            report.reached.extend(input.inventory.reached);
            report.scoped.extend(input.inventory.scoped);
        }

        let is_ignored = super::input::ignored_by(&self.config);
        // Whoever names an ignored folder wants it linted all the same.
        let is_wanted = self.dir != Path::new(ROOT) && is_ignored(&self.dir.join("*"));
        for (path, found) in &by_file {
            if is_wanted || !is_ignored(path) {
                report.findings.extend(self.reported(&reader, path, found));
            }
        }
        // The cost of the start leads, however grave the rest is.
        report.findings.sort_by_cached_key(|it| {
            let place = (it.finding.path.clone(), it.finding.span.start);
            (!is_over_budget(it), Reverse(it.severity), place)
        });

        let mut warnings = reader.warnings();
        warnings.retain(|warning| !repeats_finding(warning, &reader, &by_file));
        report.warnings = [repository.warnings.clone(), warnings].concat();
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
        for reported in report.findings.iter_mut().filter(|it| is_over_budget(it)) {
            if reported.finding.severity.is_none() && self.level(reported.lint).is_none() {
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
        // Nothing of this machine is given, so that every machine gets the same findings.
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
        let (machine, observed) = (Machine::default(), Observed::default());
        Workspace::open(Rc::clone(reader), machine, project, overrides, &observed)
    }

    /// The findings of one file that no comment silences. There is at least one to look at.
    fn reported(&self, reader: &Reader, path: &Path, found: &[Found]) -> Vec<Reported> {
        let source = SourceFile::new(reader.text(path).unwrap_or_default());
        let suppressions = Suppressions::read(&source, path, found[0].1);
        for unknown in &suppressions.unknown {
            reader.warn(path, WarningKind::UnknownLint(unknown.to_string()));
        }
        let mut reported = Vec::new();
        let mut seen = HashSet::new();
        let mut counts = BTreeMap::<_, usize>::new();
        for (lint, workspace, finding) in found {
            // Sessions that start in different folders load many of the same files.
            let is_new = seen.insert((lint.name, &finding.span, &finding.subject));
            if !is_new || suppressions.allow(lint, source.line_at(finding.span.start)) {
                continue;
            }
            let count = counts.entry(lint.name).or_default();
            *count += 1;
            if *count > MAX_IN_A_FILE {
                let (lint, max) = (lint.name, MAX_IN_A_FILE);
                reader.warn(path, WarningKind::FindingsCapped { lint, max });
                continue;
            }
            let mut finding = finding.clone();
            let mut edits = finding.fix.iter().flatten();
            if !edits.all(|edit| fix::can_be_written(reader, edit)) {
                finding.fix = None;
            }
            let start = &workspace.project.cwd;
            if start != ROOT {
                finding.message += &format!(" (in a session started in {})", display_path(start));
            }
            reported.push(Reported {
                lint,
                severity: self.severity(lint, &finding),
                location: source.location(&finding.span),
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
            (Some(Severity::Note), _) => Severity::Note,
            (_, Some(LintLevel::Note | LintLevel::Off)) => Severity::Note,
            (_, Some(LintLevel::Warning)) => Severity::Warning,
            (_, Some(LintLevel::Error)) => Severity::Error,
            (own, None) => own.unwrap_or(lint.severity),
        }
    }
}

fn is_over_budget(reported: &Reported) -> bool {
    reported.lint.name == startup::STARTUP_OVER_BUDGET.name
}

/// Whether a warning says what a lint has found in the same file.
fn repeats_finding(
    warning: &Warning,
    reader: &Reader,
    by_file: &BTreeMap<PathBuf, Vec<Found>>,
) -> bool {
    let lint = match warning.kind {
        WarningKind::Frontmatter(_) => &frontmatter::BROKEN_FRONTMATTER,
        WarningKind::NulBytes | WarningKind::NotUtf8 => &unread::WRONG_ENCODING,
        WarningKind::NotJson(_) | WarningKind::SettingsIgnored(_) => &unread::BROKEN_SETTINGS,
        _ => return false,
    };
    let path = warning.path.as_ref().and_then(|it| reader.canonicalize(it));
    let found = path.and_then(|path| by_file.get(&path));
    found.is_some_and(|found| found.iter().any(|(own, ..)| own.name == lint.name))
}
