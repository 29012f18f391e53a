//! Tries the findings' edits in memory, and keeps those that do no harm. `--diff` shows all that
//! `--fix` writes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::finding::{Edit, Finding, Fix};
use super::{LintReport, Linter, sift};
use crate::files::Reader;
use crate::files::repository::Repository;
use crate::workspace::ScopedRule;
use crate::workspace::instructions::globs;
use crate::workspace::instructions::globs::PatternQuery;

/// Each trial lints the whole repository again. The fixes that this many can't clear are left
/// to a person.
const MAX_TRIALS: usize = 64;

/// A file before and after its fixes.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub path: PathBuf,
    /// Nothing for a new file.
    pub before: Option<String>,
    pub after: String,
}

/// The repository with some fixes applied.
#[derive(Clone)]
struct Trial {
    changes: BTreeMap<PathBuf, Change>,
    report: LintReport,
}

struct Simulator<'s> {
    linter: &'s Linter,
    repository: &'s Rc<Repository>,
}

/// Works out the fixes of the findings that `narrow` keeps. In `report`, a fix that would do harm
/// is marked unsafe, and each start learns what the others add to it.
pub(crate) fn apply_fixes(
    linter: &Linter,
    repository: &Rc<Repository>,
    report: &mut LintReport,
    narrow: impl Fn(LintReport) -> LintReport,
) -> Vec<Change> {
    let simulator = Simulator {
        linter: &linter.for_trials(),
        repository,
    };
    let mut trials_left = MAX_TRIALS;
    let mut trial = Trial {
        changes: BTreeMap::new(),
        report: report.clone(),
    };
    // A fix that touches another waits a round, as does one that needs the room that another frees.
    while let Some(next) = simulator.round(&trial, &narrow(trial.report.clone()), &mut trials_left)
    {
        trial = next;
    }

    let left: HashSet<_> = trial
        .report
        .findings
        .iter()
        .map(|reported| reported.identity())
        .collect();
    for reported in report
        .findings
        .iter_mut()
        .filter(|reported| left.contains(&reported.identity()))
    {
        reported.finding.mark_fix_unsafe();
    }
    for (before, after) in report.startups.iter_mut().zip(&trial.report.startups) {
        before.added_by_fixes = after.tokens - before.tokens;
    }
    trial.changes.into_values().collect()
}

/// What is left to report once the `changes` that mend `before` are saved.
pub(crate) fn left_after(
    linter: &Linter,
    repository: &Repository,
    changes: &[Change],
    before: LintReport,
) -> LintReport {
    if changes.is_empty() {
        return before;
    }
    let mut report = linter.run(&changed(repository, changes));
    for reported in &mut report.findings {
        reported.finding.mark_fix_unsafe();
    }
    for (before, after) in before.startups.iter().zip(&mut report.startups) {
        after.added_by_fixes = before.added_by_fixes;
    }
    report
}

/// The repository as it would be with `changes`.
pub(super) fn changed<'c>(
    repository: &Repository,
    changes: impl IntoIterator<Item = &'c Change>,
) -> Rc<Repository> {
    let texts = changes
        .into_iter()
        .map(|change| (change.path.as_path(), change.after.as_str()));
    Rc::new(repository.with_texts(texts))
}

impl Simulator<'_> {
    /// `start` with as many of the `wanted` fixes as are harmless together, if any is.
    fn round(&self, start: &Trial, wanted: &LintReport, trials_left: &mut usize) -> Option<Trial> {
        let fixes = separate_fixes(wanted.findings.iter().map(|reported| &reported.finding));
        let mut best = None;
        sift::harmless(vec![(0..fixes.len()).collect()], trials_left, |tried| {
            let chosen: Vec<_> = tried.iter().map(|&place| fixes[place]).collect();
            let trial = self.simulate(start, &chosen);
            let harmed = self.harmed(&start.report, &trial.report);
            if harmed.is_empty() {
                best = Some(trial);
                return None;
            }
            let edits_a_harmed_file = |place: &usize| {
                fixes[*place]
                    .edits
                    .iter()
                    .any(|edit| harmed.contains(&edit.path))
            };
            Some(tried.iter().copied().filter(edits_a_harmed_file).collect())
        });
        best
    }

    fn simulate(&self, start: &Trial, fixes: &[&Fix]) -> Trial {
        let changes = with_fixes(
            start.changes.clone(),
            fixes,
            &Reader::new(Rc::clone(self.repository)),
        );
        let report = self.linter.run(&changed(self.repository, changes.values()));
        Trial { changes, report }
    }

    /// The files that have a new finding, or that could load and no longer can. The second holds
    /// even where the lint that would tell is turned off.
    fn harmed(&self, before: &LintReport, after: &LintReport) -> HashSet<PathBuf> {
        let new = after
            .clone()
            .since(before, "")
            .findings
            .into_iter()
            .map(|reported| reported.finding.path);
        let lost = before.reached.difference(&after.reached).cloned();
        let was_scoped: HashSet<_> = before.scoped.iter().map(|rule| &rule.canonical).collect();
        let is_newly_scoped = |rule: &&ScopedRule| {
            before.reached.contains(&rule.canonical) && !was_scoped.contains(&rule.canonical)
        };
        let unmatched = after
            .scoped
            .iter()
            .filter(is_newly_scoped)
            .filter(|rule| !self.matches_a_file(rule));
        new.chain(lost)
            .chain(unmatched.map(|rule| rule.canonical.clone()))
            .collect()
    }

    fn matches_a_file(&self, rule: &ScopedRule) -> bool {
        let Some(scope) = &rule.document.scope else {
            return true;
        };
        let mut below = self
            .repository
            .paths()
            .iter()
            .filter_map(|path| path.strip_prefix(&rule.base).ok());
        // The index is quick, and knows nothing of a pattern that takes files out again.
        if scope.lines().any(|line| line.starts_with('!')) {
            return below.any(|path| scope.matching(path).is_some());
        }
        let queries: Vec<_> = scope
            .patterns
            .iter()
            .map(|pattern| PatternQuery {
                base: &rule.base,
                lines: &pattern.lines,
            })
            .collect();
        globs::first_matches(self.repository.paths(), &queries)
            .is_ok_and(|found| found.iter().any(Option::is_some))
    }
}

/// Text that isn't UTF-8 would not be written back as it was, and a patch can't name every path.
pub(crate) fn can_be_written(reader: &Reader, edit: &Edit) -> bool {
    let has_plain_name = edit
        .path
        .to_str()
        .is_some_and(|path| !path.contains(char::is_control));
    has_plain_name
        && reader
            .bytes(&edit.path)
            .is_none_or(|bytes| str::from_utf8(&bytes).is_ok())
}

/// The safe fixes, less each of which any edit touches one of an earlier fix.
fn separate_fixes<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<&'f Fix> {
    let mut fixes: Vec<_> = findings.into_iter().filter_map(Finding::safe_fix).collect();
    fixes.sort_by_key(|fix| fix.edits.first().map(|edit| (&edit.path, edit.range.start)));
    let mut taken = HashMap::<&Path, Vec<&Range<usize>>>::new();
    fixes.retain(|fix| {
        let touches = |edit: &Edit| {
            let mut others = taken.get(edit.path.as_path()).into_iter().flatten();
            others.any(|other| other.start <= edit.range.end && edit.range.start <= other.end)
        };
        if fix.edits.iter().any(touches) {
            return false;
        }
        for edit in &fix.edits {
            taken.entry(&edit.path).or_default().push(&edit.range);
        }
        true
    });
    fixes
}

/// `changes` with `fixes` applied on top, whose edits don't touch.
pub(super) fn with_fixes(
    mut changes: BTreeMap<PathBuf, Change>,
    fixes: &[&Fix],
    reader: &Reader,
) -> BTreeMap<PathBuf, Change> {
    // Edits go in from the end, so that the offsets of the others hold.
    let mut edits: Vec<_> = fixes.iter().flat_map(|fix| &fix.edits).collect();
    edits.reverse();
    edits.sort_by_key(|edit| Reverse(edit.range.start));
    for edit in edits {
        let change = changes.entry(edit.path.clone()).or_insert_with(|| {
            let before = reader.text(&edit.path);
            Change {
                path: edit.path.clone(),
                after: before.clone().unwrap_or_default(),
                before,
            }
        });
        change.after.replace_range(edit.range.clone(), &edit.text);
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Disk;

    #[test]
    fn a_fix_of_several_edits_is_applied_whole_or_not_at_all() {
        let scratch = tempfile::tempdir().unwrap();
        let [old, moved, other] =
            ["old.md", "moved.md", "other.md"].map(|name| scratch.path().join(name));
        std::fs::write(&old, "keep move end").unwrap();
        let finding = |edits: Vec<Edit>| Finding::new(&old, "", "").fixed_by(edits);
        let findings = [
            finding(vec![
                Edit::new(&old, 5..10, ""),
                Edit::new(&moved, 0..0, "move"),
            ]),
            finding(vec![
                Edit::new(&old, 7..8, "X"),
                Edit::new(&other, 0..0, "overlaps the first"),
            ]),
            finding(vec![Edit::new(&old, 0..4, "unsafe")]).with_unsafe_fix(),
        ];

        let changes = with_fixes(
            BTreeMap::new(),
            &separate_fixes(&findings),
            &Reader::new(Disk),
        );
        let texts: Vec<_> = changes
            .values()
            .map(|change| (&change.path, change.after.as_str()))
            .collect();
        assert_eq!(texts, [(&moved, "move"), (&old, "keep end")]);
    }
}
