//! What a run of the lints comes to: the findings that are reported, and the cost of each start.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::baseline::Baseline;
use super::finding::Finding;
use super::input::LintInput;
use super::location::Location;
use super::{Granularity, Lint, Severity};
use crate::config::Budgeted;
use crate::files::{Warning, repository};
use crate::piece::Cause;
use crate::spec::ClientVersion;
use crate::tokens::Tokens;
use crate::window::budget;
use crate::workspace::ScopedRule;

#[derive(Clone, Debug, Default)]
pub(crate) struct LintReport {
    /// The gravest first, then by place.
    pub findings: Vec<Reported>,
    /// One for each start folder.
    pub startups: Vec<Startup>,
    pub baseline: Option<Baseline>,
    pub warnings: Vec<Warning>,
    /// The real path of each file that can load, and the rules among them that wait for a match.
    pub reached: HashSet<PathBuf>,
    pub scoped: Vec<ScopedRule>,
}

/// A finding with its lint and its place.
#[derive(Clone, Debug)]
pub(crate) struct Reported {
    pub lint: &'static Lint,
    pub severity: Severity,
    pub location: Location,
    /// The start folder of the first session that has it, unless that is the root.
    pub start: Option<PathBuf>,
    pub finding: Finding,
}

/// What the repository puts into every session that starts in one folder.
#[derive(Clone, Debug)]
pub(crate) struct Startup {
    pub dir: PathBuf,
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
    pub(crate) fn message(&self) -> String {
        let start = self.start.as_ref().map(|start| {
            format!(
                " (in a session started in {})",
                repository::display_path(start)
            )
        });
        self.finding.message.clone() + &start.unwrap_or_default()
    }

    /// What stays the same while lines move and figures change.
    pub(crate) fn identity(&self) -> (&'static str, Option<PathBuf>, String) {
        let path =
            (self.lint.granularity != Granularity::Session).then(|| self.finding.path.clone());
        (self.lint.name, path, self.finding.subject.clone())
    }

    /// A hash of its identity that is the same on every machine and in every release.
    pub(crate) fn fingerprint(&self) -> String {
        let (lint, path, subject) = self.identity();
        let path = path
            .as_deref()
            .map(repository::display_path)
            .unwrap_or_default();
        let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha256);
        hasher.update([lint, &path, &subject].join("\n").as_bytes());
        let hash = hasher
            .try_finalize()
            .map(|hash| hash.to_hex_with_len(16).to_string());
        hash.unwrap_or_default()
    }
}

impl Startup {
    pub(crate) fn new(input: &LintInput) -> Self {
        let workspace = &input.workspace;
        let mut by_file = BTreeMap::new();
        for item in input
            .window
            .items
            .iter()
            .filter(|item| item.cause != Cause::BuiltIn)
        {
            if let Some(canonical) = item
                .path
                .as_ref()
                .and_then(|path| input.reader().canonicalize(path))
            {
                *by_file.entry(canonical).or_default() += item.tokens;
            }
        }
        Self {
            dir: input.cwd().to_owned(),
            tokens: budget::spent(&input.window, Budgeted::Startup),
            by_file,
            added_by_fixes: 0,
            model: workspace.spec.model.id.clone(),
            version: workspace.spec.version,
            window: workspace.limits.model_window,
        }
    }
}
