//! Tries the findings' edits in memory, and keeps those that do no harm. `--diff` shows all that `--fix` writes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::finding::Edit;
use super::globs::{self, Query};
use super::survey::Scoped;
use super::{Judge, Verdict};
use crate::repository::Repository;
use crate::tokens::Tokens;
use crate::workspace::Reader;

/// Each simulation lints the whole repository again. The fixes that this many can't clear are left to a person.
const MAX_SIMULATIONS: usize = 64;

/// A file before and after its fixes.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    /// Nothing for a new file.
    pub before: Option<String>,
    pub after: String,
}

#[derive(Debug)]
pub struct Mended {
    pub changes: Vec<Change>,
    /// What is left to report once the changes are saved.
    pub verdict: Verdict,
}

/// The repository with some fixes applied.
#[derive(Clone)]
struct State {
    changes: BTreeMap<PathBuf, Change>,
    verdict: Verdict,
}

struct Simulator<'s> {
    judge: &'s Judge,
    repository: &'s Rc<Repository>,
    simulations_left: usize,
}

/// Works out the fixes of the findings that `narrow` keeps. In `verdict`, a finding whose fix would do harm loses it,
/// and each start learns what the others add to it.
pub fn mend(
    judge: &Judge,
    repository: &Rc<Repository>,
    verdict: &mut Verdict,
    narrow: impl Fn(Verdict) -> Verdict,
) -> Mended {
    let mut simulator = Simulator { judge, repository, simulations_left: MAX_SIMULATIONS };
    let mut state = State { changes: BTreeMap::new(), verdict: verdict.clone() };
    // An edit that touches another waits a round, as does one that needs the room that another frees.
    while let Some(next) = simulator.round(&state, &narrow(state.verdict.clone())) {
        state = next;
    }

    let left: HashSet<_> = state.verdict.findings.iter().map(|reported| reported.identity()).collect();
    for reported in verdict.findings.iter_mut().filter(|reported| left.contains(&reported.identity())) {
        reported.finding.fix = None;
    }
    for reported in &mut state.verdict.findings {
        reported.finding.fix = None;
    }
    for (before, after) in verdict.startups.iter_mut().zip(&mut state.verdict.startups) {
        let added: Tokens = after.tokens - before.tokens;
        before.added_by_fixes = added;
        after.added_by_fixes = added;
    }
    Mended { changes: state.changes.into_values().collect(), verdict: state.verdict }
}

impl Simulator<'_> {
    /// `start` with as many of the `wanted` fixes as are harmless together, if any is.
    fn round(&mut self, start: &State, wanted: &Verdict) -> Option<State> {
        let mut accepted = Vec::new();
        let mut best = None;
        let mut batches = vec![separate_edits(wanted)];
        while let Some(batch) = batches.pop() {
            if batch.is_empty() || self.simulations_left == 0 {
                continue;
            }
            let state = self.simulate(start, &[&accepted[..], &batch].concat());
            let harmed = self.harmed(&start.verdict, &state.verdict);
            if harmed.is_empty() {
                accepted.extend(batch);
                best = Some(state);
            } else if batch.len() > 1 {
                // The edits of a harmed file are the suspects. Where that doesn't split the batch, halving does.
                let (mut suspects, mut others): (Vec<_>, Vec<_>) =
                    batch.iter().partition(|edit| harmed.contains(&edit.path));
                if suspects.is_empty() || others.is_empty() {
                    others = batch;
                    suspects = others.split_off(others.len() / 2);
                }
                batches.extend([suspects, others]);
            }
        }
        best
    }

    fn simulate(&mut self, start: &State, edits: &[&Edit]) -> State {
        self.simulations_left -= 1;
        let reader = Reader::new(Rc::clone(self.repository));
        let mut changes = start.changes.clone();
        // Edits go in from the end, so that the offsets of the others hold.
        let mut edits = edits.to_vec();
        edits.sort_by_key(|edit| edit.range.start);
        for edit in edits.into_iter().rev() {
            let change = changes.entry(edit.path.clone()).or_insert_with(|| {
                let before = reader.text(&edit.path);
                Change { path: edit.path.clone(), after: before.clone().unwrap_or_default(), before }
            });
            change.after.replace_range(edit.range.clone(), &edit.text);
        }
        let texts = changes.values().map(|change| (change.path.as_path(), change.after.as_str()));
        let verdict = self.judge.judge(&Rc::new(self.repository.with_texts(texts)));
        State { changes, verdict }
    }

    /// The files that have a new finding, or that could load and no longer can. The second holds even where the lint
    /// that would tell is turned off.
    fn harmed(&self, before: &Verdict, after: &Verdict) -> HashSet<PathBuf> {
        let new = after.clone().since(before, "").findings.into_iter().map(|reported| reported.finding.path);
        let lost = before.reached.difference(&after.reached).cloned();
        let was_scoped: HashSet<_> = before.scoped.iter().map(|rule| &rule.real).collect();
        let is_newly_scoped = |rule: &&Scoped| before.reached.contains(&rule.real) && !was_scoped.contains(&rule.real);
        let unmatched = after.scoped.iter().filter(is_newly_scoped).filter(|rule| !self.matches_a_file(rule));
        new.chain(lost).chain(unmatched.map(|rule| rule.real.clone())).collect()
    }

    fn matches_a_file(&self, rule: &Scoped) -> bool {
        let Some(scope) = &rule.document.scope else { return true };
        let mut below = self.repository.paths().iter().filter_map(|path| path.strip_prefix(&rule.base).ok());
        // The index is quick, and knows nothing of a pattern that takes files out again.
        if scope.lines().any(|line| line.starts_with('!')) {
            return below.any(|path| scope.matching(path).is_some());
        }
        let queries: Vec<_> =
            scope.patterns.iter().map(|pattern| Query { base: &rule.base, lines: &pattern.lines }).collect();
        globs::witnesses(self.repository.paths(), &queries).is_ok_and(|found| found.iter().any(Option::is_some))
    }
}

/// Text that isn't UTF-8 would not be written back as it was, and a patch can't name every path.
pub(super) fn is_safe(reader: &Reader, edit: &Edit) -> bool {
    let has_plain_name = edit.path.to_str().is_some_and(|path| !path.contains(char::is_control));
    has_plain_name && reader.bytes(&edit.path).is_none_or(|bytes| str::from_utf8(&bytes).is_ok())
}

/// The findings' edits, less each that touches an earlier one in its file.
fn separate_edits(verdict: &Verdict) -> Vec<&Edit> {
    let mut edits: Vec<_> = verdict.findings.iter().filter_map(|reported| reported.finding.fix.as_ref()).collect();
    edits.sort_by_key(|edit| -> (&Path, usize) { (&edit.path, edit.range.start) });
    edits.dedup_by(|later, earlier| later.path == earlier.path && later.range.start <= earlier.range.end);
    edits
}
