//! What a run of the lints comes to: the findings that are reported, and the cost of each start,
//! either in all or since an earlier revision.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use super::location::Location;
use super::{Finding, Granularity, Lint, LintInput, Severity};
use crate::config::Budgeted;
use crate::files::Warning;
use crate::piece::Cause;
use crate::spec::ClientVersion;
use crate::tokens::Tokens;
use crate::window;
use crate::workspace::ScopedRule;

#[derive(Clone, Debug, Default)]
pub(crate) struct LintReport {
    /// The gravest first, then by place.
    pub findings: Vec<Reported>,
    /// One for each start folder.
    pub startups: Vec<Startup>,
    /// The revision that it is compared with, and how many findings are left out because that has
    /// them too.
    pub base: Option<(String, usize)>,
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
    pub finding: Finding,
}

/// What the repository puts into every session that starts in one folder.
#[derive(Clone, Debug)]
pub(crate) struct Startup {
    pub dir: PathBuf,
    pub tokens: Tokens,
    by_file: BTreeMap<PathBuf, Tokens>,
    /// What has been added since the base: in all, and by file with the largest change first.
    pub growth: Option<(Tokens, Vec<(PathBuf, Tokens)>)>,
    /// What `--fix` adds to `tokens`, or has added.
    pub added_by_fixes: Tokens,
    pub model: String,
    pub version: ClientVersion,
    pub window: Tokens,
}

impl LintReport {
    /// Keeps the findings that `earlier` lacks, or has less gravely.
    pub(crate) fn since(mut self, earlier: &Self, revision: &str) -> Self {
        // Each old finding excuses one new one, so a second copy of a mistake is reported.
        let mut known = HashMap::<_, Vec<_>>::new();
        for reported in earlier.findings.iter().rev() {
            known.entry(reported.identity()).or_default().push(reported);
        }
        let all = self.findings.len();
        self.findings.retain(|now| {
            // A sum that was over its limit and has grown is new.
            let is_sum = now.lint.granularity == Granularity::Session;
            let old = known.entry(now.identity()).or_default().pop_if(|old| {
                old.severity >= now.severity && !(is_sum && now.finding.tokens > old.finding.tokens)
            });
            old.is_none()
        });
        self.base = Some((revision.to_owned(), all - self.findings.len()));
        for now in &mut self.startups {
            now.compare_with(earlier.startups.iter().find(|it| it.dir == now.dir));
        }
        self
    }
}

impl Reported {
    /// What stays the same while lines move and figures change.
    pub(crate) fn identity(&self) -> (&'static str, Option<PathBuf>, String) {
        // A sum stands at its largest file, and stays the same finding when that is another.
        let path =
            (self.lint.granularity != Granularity::Session).then(|| self.finding.path.clone());
        (self.lint.name, path, self.finding.subject.clone())
    }
}

impl Startup {
    pub(super) fn new(input: &LintInput) -> Self {
        let workspace = input.workspace;
        let mut by_file = BTreeMap::new();
        for (path, item) in input
            .start_items()
            .filter(|(_, it)| it.cause != Cause::BuiltIn)
        {
            *by_file.entry(path).or_default() += item.tokens;
        }
        Self {
            dir: input.cwd().to_owned(),
            tokens: window::spent(&input.window, Budgeted::Startup),
            by_file,
            growth: None,
            added_by_fixes: 0,
            model: workspace.spec.model.id.clone(),
            version: workspace.spec.version,
            window: workspace.limits.model_window,
        }
    }

    /// A start folder that the base lacks has grown from nothing.
    fn compare_with(&mut self, before: Option<&Self>) {
        let mut changes = self.by_file.clone();
        for (path, tokens) in before.iter().flat_map(|before| &before.by_file) {
            *changes.entry(path.clone()).or_default() -= tokens;
        }
        let mut changes = Vec::from_iter(changes.into_iter().filter(|(_, tokens)| *tokens != 0));
        changes.sort_by_key(|(_, tokens)| Reverse(tokens.abs()));
        self.growth = Some((self.tokens - before.map_or(0, |it| it.tokens), changes));
    }
}
