//! What a run of the lints comes to: the findings that are reported, and the cost of each start.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::survey::Scoped;
use super::{About, Baseline, Finding, Lint, Place, Severity, Survey};
use crate::config::Budgeted;
use crate::piece::Cause;
use crate::repository;
use crate::rules::ClientVersion;
use crate::tokens::Tokens;

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The gravest first, then by place.
    pub findings: Vec<Reported>,
    /// One for each start folder.
    pub startups: Vec<Startup>,
    pub baseline: Option<Baseline>,
    pub warnings: Vec<String>,
    /// The real path of each file that can load, and the rules among them that wait for a match.
    pub(super) reached: HashSet<PathBuf>,
    pub(super) scoped: Vec<Scoped>,
}

/// A finding with its lint and its place.
#[derive(Clone, Debug)]
pub struct Reported {
    pub lint: &'static Lint,
    pub severity: Severity,
    pub place: Place,
    /// The start folder of the first session that has it, unless that is the root.
    pub start: Option<PathBuf>,
    pub finding: Finding,
}

/// What the repository puts into every session that starts in one folder.
#[derive(Clone, Debug)]
pub struct Startup {
    pub folder: PathBuf,
    pub tokens: Tokens,
    pub by_file: BTreeMap<PathBuf, Tokens>,
    /// What `--fix` adds to `tokens`, or has added.
    pub added_by_fixes: Tokens,
    pub model: String,
    pub version: ClientVersion,
    pub window: Tokens,
}

impl Reported {
    /// The finding's message, with the start folder that it holds for.
    pub fn message(&self) -> String {
        let start = self.start.as_ref().map(|start| format!(" (in a session started in {})", repository::shown(start)));
        self.finding.message.clone() + &start.unwrap_or_default()
    }

    /// What stays the same while lines move and figures change.
    pub fn identity(&self) -> (&'static str, Option<PathBuf>, String) {
        let path = (self.lint.about != About::Session).then(|| self.finding.path.clone());
        (self.lint.name, path, self.finding.subject.clone())
    }
}

impl Startup {
    pub(super) fn of(survey: &Survey) -> Self {
        let (workspace, mut by_file) = (&survey.workspace, BTreeMap::new());
        for item in survey.window.items.iter().filter(|item| item.cause != Cause::BuiltIn) {
            if let Some(real) = item.path.as_ref().and_then(|path| survey.reader().real(path)) {
                *by_file.entry(real).or_default() += item.tokens;
            }
        }
        Self {
            folder: survey.cwd().to_owned(),
            tokens: survey.window.spent(Budgeted::Startup),
            by_file,
            added_by_fixes: 0,
            model: workspace.rules.model.id.clone(),
            version: workspace.rules.version,
            window: workspace.limits.model_window,
        }
    }
}
