//! Runs the lints for each start folder, and settles which findings are reported and how gravely.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use path_clean::PathClean;

use super::place::Source;
use super::silence::Silences;
use super::{Finding, LINTS, Lint, Reported, Severity, Startup, Survey, UnknownLint, Verdict};
use super::{broken_frontmatter, broken_settings, wrong_encoding};
use crate::config::{self, BadConfig, Config, Level};
use crate::gitignore::{gitignore, ignoring};
use crate::repository::{self, ROOT, Repository};
use crate::workspace::Reader;

/// One lint reports no more than this of one file.
const MOST_IN_A_FILE: usize = 200;

/// A finding, with its lint and the start folder that it was found from.
type Found<'f> = (&'static Lint, &'f Path, Finding);

/// A repository's settings, ready to judge it or another state of it.
#[derive(Debug)]
pub struct Judge {
    pub config: Config,
    /// The folder that was named for linting.
    folder: PathBuf,
    starts: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", from_root(&.0.to_string()))]
    Config(BadConfig),
    #[error("{file}: it can't be read, or leads out of the repository", file = config::FILE_NAME)]
    Unread,
    #[error("{file}: lint.severity: {0}", file = config::FILE_NAME)]
    Severity(UnknownLint),
    #[error("{file}: lint.start_dirs: `{0}` is not a folder of this repository", file = config::FILE_NAME)]
    StartDir(PathBuf),
}

impl Judge {
    /// Judges sessions that start in `folder`. At the root, `start_dirs` may name others.
    pub fn new(repository: &Rc<Repository>, folder: &Path) -> Result<Self, Error> {
        let (reader, root) = (Reader::new(Rc::clone(repository)), Path::new(ROOT));
        let file = root.join(config::FILE_NAME);
        if reader.children(root).contains(&file) && reader.bytes(&file).is_none() {
            return Err(Error::Unread);
        }
        let config = Config::load(&reader, root).map_err(Error::Config)?;
        config.lint.severity.keys().try_for_each(|name| Lint::named(name).map(drop)).map_err(Error::Severity)?;
        let start = |written: &PathBuf| {
            let real = reader.real(&root.join(written).clean());
            real.filter(|real| reader.is_folder(real)).ok_or_else(|| Error::StartDir(written.clone()))
        };
        let mut starts = config.lint.start_dirs.iter().map(start).collect::<Result<Vec<_>, _>>()?;
        starts.sort();
        starts.dedup();
        if starts.is_empty() || folder != root {
            starts = vec![folder.to_owned()];
        }
        Ok(Self { config, folder: folder.to_owned(), starts })
    }

    pub fn judge(&self, repository: &Rc<Repository>) -> Verdict {
        let reader = Rc::new(Reader::new(Rc::clone(repository)));
        let (mut verdict, mut seen) = (Verdict::default(), HashSet::new());
        let mut by_file = BTreeMap::<_, Vec<Found>>::new();
        for start in self.starts.iter().filter(|start| reader.is_folder(start)) {
            let survey = Survey::new(repository, &reader, &self.config, start);
            verdict.startups.push(Startup::of(&survey));
            for lint in LINTS.into_iter().filter(|lint| self.level(lint) != Some(Level::Off)) {
                for finding in lint.findings(&survey) {
                    if seen.insert((lint.name, finding.path.clone(), finding.span.clone(), finding.subject.clone())) {
                        by_file.entry(finding.path.clone()).or_default().push((lint, start.as_path(), finding));
                    }
                }
            }
            verdict.reached.extend(survey.reached);
            verdict.scoped.extend(survey.scoped);
        }
        let explained = by_file.iter().flat_map(|(path, found)| found.iter().map(|found| (found.0.name, path.clone())));
        let explained: HashSet<_> = explained.collect();
        let ignored = gitignore(self.config.lint.ignore.iter().map(String::as_str));
        let is_ignored = |path: &Path| ignoring(&ignored, repository::relative(path)).is_some();
        // Whoever names an ignored folder wants it linted all the same.
        let is_wanted = self.folder != Path::new(ROOT) && is_ignored(&self.folder.join("*"));
        for (path, found) in by_file.into_iter().filter(|(path, _)| is_wanted || !is_ignored(path)) {
            verdict.findings.extend(self.reported(&reader, &path, found));
        }
        verdict
            .findings
            .sort_by_cached_key(|it| (Reverse(it.severity), it.finding.path.clone(), it.finding.span.start));
        let warnings = reader.warnings().into_iter().filter(|warning| !repeats_finding(warning, &reader, &explained));
        verdict.warnings = repository.warnings.iter().cloned().chain(warnings).map(|it| from_root(&it)).collect();
        verdict
    }

    /// The findings of one file that no comment silences.
    fn reported(&self, reader: &Reader, path: &Path, found: Vec<Found>) -> Vec<Reported> {
        let bytes = reader.bytes(path).unwrap_or_default();
        let source = Source::new(String::from_utf8_lossy(&bytes).into_owned());
        let silences = Silences::read(&source);
        silences.mistakes.iter().for_each(|mistake| reader.warn(path, mistake));
        let (mut reported, mut counts) = (Vec::new(), BTreeMap::<_, usize>::new());
        for (lint, start, mut finding) in found {
            let count = counts.entry(lint.name).or_default();
            if *count > MOST_IN_A_FILE || silences.allow(lint, source.line_at(finding.span.start)) {
                continue;
            }
            *count += 1;
            if *count > MOST_IN_A_FILE {
                reader.warn(path, format_args!("only its first {MOST_IN_A_FILE} {} findings are shown", lint.name));
                continue;
            }
            finding.fix.take_if(|edit| !super::fix::is_safe(reader, edit));
            let start = (start != ROOT).then(|| start.to_owned());
            let (severity, place) = (self.severity(lint, &finding), source.place(&finding.span));
            reported.push(Reported { lint, severity, place, start, finding });
        }
        reported
    }

    fn level(&self, lint: &Lint) -> Option<Level> {
        self.config.lint.severity.get(lint.name).copied()
    }

    /// A case that a lint itself calls mild stays a note, whatever the level of the lint.
    fn severity(&self, lint: &Lint, finding: &Finding) -> Severity {
        match (finding.severity, self.level(lint)) {
            (Some(Severity::Note), _) | (_, Some(Level::Note | Level::Off)) => Severity::Note,
            (_, Some(Level::Warning)) => Severity::Warning,
            (_, Some(Level::Error)) => Severity::Error,
            (own, None) => own.unwrap_or(lint.severity),
        }
    }
}

/// Whether a warning of the engine's says what one of the `found` lints has reported for the same file.
fn repeats_finding(warning: &str, reader: &Reader, found: &HashSet<(&str, PathBuf)>) -> bool {
    let Some((path, message)) = warning.split_once(": ") else { return false };
    let Some(real) = reader.real(Path::new(path)) else { return false };
    let topics = [
        (&broken_frontmatter::LINT, "frontmatter"),
        (&wrong_encoding::LINT, "UTF-8"),
        (&broken_settings::LINT, "not JSON"),
        (&broken_settings::LINT, "the whole file"),
    ];
    topics.iter().any(|(lint, topic)| message.contains(topic) && found.contains(&(lint.name, real.clone())))
}

/// A message of the engine's that starts with a path, with that path as a finding would show it.
fn from_root(message: &str) -> String {
    message.strip_prefix(ROOT).map_or(message, |rest| rest.trim_start_matches(std::path::is_separator)).to_owned()
}
