//! How many sessions would load a rule. Nearly every session reads source code, so that is the
//! share of the source files that its patterns match.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::lint::input::LintInput;
use crate::spec::LINT_TABLE;
use crate::spec::placement::PLACEMENT;

/// So many files, spread evenly, stand for all.
const MAX_SAMPLES: usize = 300;

pub(super) struct Reach<'r> {
    input: &'r LintInput<'r>,
    sources: OnceCell<Vec<&'r Path>>,
    shares: RefCell<HashMap<Vec<String>, f64>>,
}

impl<'r> Reach<'r> {
    pub(super) fn new(input: &'r LintInput<'r>) -> Self {
        Self {
            input,
            sources: OnceCell::new(),
            shares: RefCell::default(),
        }
    }

    /// From 0 to 1.
    pub(super) fn share(&self, patterns: &[String]) -> f64 {
        let measure = || {
            let sources = self.sources.get_or_init(|| self.sample());
            let is_matched = matcher(self.input, patterns);
            let matched = sources.iter().filter(|path| is_matched(path)).count();
            matched as f64 / sources.len().max(1) as f64
        };
        let mut shares = self.shares.borrow_mut();
        *shares.entry(patterns.to_vec()).or_insert_with(measure)
    }

    pub(super) fn is_nearly_all(&self, patterns: &[String]) -> bool {
        self.share(patterns) > PLACEMENT.shares.sources
    }

    /// Source files other than tests. In many repositories most files are tests, and a rule for
    /// all the rest would then seem narrow.
    fn sample(&self) -> Vec<&'r Path> {
        let known = PLACEMENT.languages.iter().flat_map(|it| &it.extensions);
        let known = known.chain(&PLACEMENT.other_extensions.0);
        let known: HashSet<_> = known.map(OsStr::new).collect();
        let is_source = |path: &&Path| {
            path.extension().is_some_and(|own| known.contains(own))
                && path.starts_with(self.input.cwd())
                && !LINT_TABLE.names.foreign_dirs.lead_to(path)
        };
        let all = self.input.repository.paths().iter().map(PathBuf::as_path);
        let sources: Vec<_> = all.filter(is_source).collect();
        let is_test = matcher(self.input, &PLACEMENT.tests);
        let stride = sources.len().div_ceil(MAX_SAMPLES).max(1);
        let samples = sources.into_iter().step_by(stride);
        samples.filter(|path| !is_test(path)).collect()
    }
}

/// Tells whether reading a file loads a rule with these patterns.
pub(super) fn matcher<'m>(
    input: &'m LintInput,
    patterns: &[String],
) -> impl Fn(&Path) -> bool + use<'m> {
    let scope = input.scope_of(patterns);
    let cwd = input.cwd();
    move |path| {
        let is_matched = |below| scope.as_ref().is_none_or(|it| it.matching(below).is_some());
        path.strip_prefix(cwd).is_ok_and(is_matched)
    }
}
