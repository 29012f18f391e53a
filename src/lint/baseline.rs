//! Compares a report with that on an earlier revision, so that only what a change brings is
//! reported.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::{Granularity, LintReport, Reported, Startup};
use crate::tokens::Tokens;

/// What was there before the change.
#[derive(Clone, Debug)]
pub(crate) struct Baseline {
    pub revision: String,
    /// The findings that are left out, because the revision has them too.
    pub known: usize,
    /// One for each start folder.
    pub growth: Vec<StartupGrowth>,
}

/// What a change adds to every session that starts in one folder.
#[derive(Clone, Debug)]
pub(crate) struct StartupGrowth {
    pub tokens: Tokens,
    /// The largest change first.
    pub by_file: Vec<(PathBuf, Tokens)>,
}

impl LintReport {
    /// Keeps the findings that `earlier` lacks, or has less gravely. A sum that was over its limit
    /// and has grown is new.
    pub(crate) fn since(mut self, earlier: &Self, revision: &str) -> Self {
        let mut known = HashMap::<_, Vec<_>>::new();
        for reported in earlier.findings.iter().rev() {
            known.entry(reported.identity()).or_default().push(reported);
        }
        let all = self.findings.len();
        self.findings.retain(|reported| {
            let before = known.get_mut(&reported.identity());
            // A finding is old if the revision had it at least as gravely, and a sum has not grown
            // since.
            let has_grown = |old: &Reported| {
                reported.lint.granularity == Granularity::Session
                    && reported.finding.tokens > old.finding.tokens
            };
            before
                .and_then(|before| {
                    before.pop_if(|old| old.severity >= reported.severity && !has_grown(old))
                })
                .is_none()
        });
        let growth = self.startups.iter().map(|now| {
            StartupGrowth::new(now, earlier.startups.iter().find(|it| it.dir == now.dir))
        });
        self.baseline = Some(Baseline {
            revision: revision.to_owned(),
            known: all - self.findings.len(),
            growth: growth.collect(),
        });
        self
    }
}

impl StartupGrowth {
    fn new(now: &Startup, before: Option<&Startup>) -> Self {
        let share = |startup: Option<&Startup>, path| {
            startup
                .and_then(|it| it.by_file.get(path).copied())
                .unwrap_or(0)
        };
        let paths: BTreeSet<_> = [now]
            .into_iter()
            .chain(before)
            .flat_map(|startup| startup.by_file.keys())
            .collect();
        let changes = paths
            .into_iter()
            .map(|path| (path.clone(), share(Some(now), path) - share(before, path)));
        let mut by_file: Vec<_> = changes.filter(|(_, tokens)| *tokens != 0).collect();
        by_file.sort_by_key(|(_, tokens)| Reverse(tokens.abs()));
        Self {
            tokens: now.tokens - before.map_or(0, |before| before.tokens),
            by_file,
        }
    }
}
