//! Tries the findings' edits in memory, and keeps those that do no harm. `--diff` shows all that
//! `--fix` writes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use diffy::{DiffOptions, PatchFormatter};

use super::finding::{Edit, Finding, Fix};
use super::{LintReport, Linter, Reported, sift};
use crate::files::repository::Repository;
use crate::files::{Reader, display_path};
use crate::workspace::{ScopedRule, first_matches};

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

impl Change {
    /// A patch that `git apply` takes, with every byte as the file has it.
    pub(crate) fn patch(&self) -> String {
        let path = display_path(&self.path);
        let (old_name, before) = match &self.before {
            Some(before) => (format!("a/{path}"), before.as_str()),
            None => ("/dev/null".to_owned(), ""),
        };
        let mut options = DiffOptions::new();
        options.set_original_filename(old_name);
        options.set_modified_filename(format!("b/{path}"));
        let patch = options.create_patch(before, &self.after);
        let formatter = PatchFormatter::new().suppress_blank_empty(false);
        formatter.fmt_patch(&patch).to_string()
    }
}

/// Works out the fixes of the findings that `narrow` keeps. In `report`, a fix that would do harm
/// is dropped, and each start learns what the others add to it.
pub(crate) fn apply_fixes(
    linter: &Linter,
    repository: &Rc<Repository>,
    report: &mut LintReport,
    narrow: impl Fn(LintReport) -> LintReport,
) -> Vec<Change> {
    let linter = linter.for_trials();
    let reader = Reader::new(Rc::clone(repository));
    let mut trials_left = MAX_TRIALS;
    let (mut changes, mut mended) = (BTreeMap::new(), report.clone());
    // A fix that touches another waits a round, as does one that needs the room that another frees.
    loop {
        let wanted = narrow(mended.clone());
        let fixes = separate_fixes(wanted.findings.iter().map(|reported| &reported.finding));
        let mut best = None;
        let all = vec![(0..fixes.len()).collect()];
        sift::harmless(all, &mut trials_left, |tried| {
            let chosen: Vec<_> = tried.iter().map(|&place| fixes[place]).collect();
            let changes = with_fixes(changes.clone(), &chosen, &reader);
            let after = linter.run(&changed(repository, changes.values()));
            let harmed = harmed(repository, &mended, &after);
            if harmed.is_empty() {
                best = Some((changes, after));
                return None;
            }
            // The fixes that edit a harmed file are the first suspects.
            let mut blamed = tried.to_vec();
            blamed.retain(|&at| fixes[at].iter().any(|it| harmed.contains(&it.path)));
            Some(blamed)
        });
        let Some(next) = best else { break };
        (changes, mended) = next;
    }

    let left: HashSet<_> = mended.findings.iter().map(Reported::identity).collect();
    for reported in &mut report.findings {
        if left.contains(&reported.identity()) {
            reported.finding.fix = None;
        }
    }
    for (before, after) in report.startups.iter_mut().zip(&mended.startups) {
        before.added_by_fixes = after.tokens - before.tokens;
    }
    changes.into_values().collect()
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
    // Any fix that is left has failed its trial.
    for reported in &mut report.findings {
        reported.finding.fix = None;
    }
    for (before, after) in before.startups.iter().zip(&mut report.startups) {
        after.added_by_fixes = before.added_by_fixes;
    }
    report
}

/// The repository as it would be with `changes`.
pub(crate) fn changed<'c>(
    repository: &Repository,
    changes: impl IntoIterator<Item = &'c Change>,
) -> Rc<Repository> {
    let texts = changes.into_iter().map(|it| (&*it.path, &*it.after));
    Rc::new(repository.with_texts(texts))
}

/// The files that have a new finding, or that could load and no longer can. The second holds even
/// where the lint that would tell is turned off.
fn harmed(repository: &Repository, before: &LintReport, after: &LintReport) -> HashSet<PathBuf> {
    let new = after.clone().since(before, "").findings;
    let mut harmed: HashSet<_> = new.into_iter().map(|it| it.finding.path).collect();
    harmed.extend(before.reached.difference(&after.reached).cloned());
    // A rule that a fix has given `paths` is lost too, if they match nothing.
    let was_scoped: HashSet<_> = before.scoped.iter().map(|rule| &rule.canonical).collect();
    for rule in &after.scoped {
        let is_newly_scoped =
            before.reached.contains(&rule.canonical) && !was_scoped.contains(&rule.canonical);
        if is_newly_scoped && !matches_a_file(repository.paths(), rule) {
            harmed.insert(rule.canonical.clone());
        }
    }
    harmed
}

fn matches_a_file(paths: &[PathBuf], rule: &ScopedRule) -> bool {
    let Some(scope) = &rule.document.scope else {
        return true;
    };
    // The index is quick, and knows nothing of a pattern that takes files out again.
    if scope.lines().any(|line| line.starts_with('!')) {
        let mut below = paths.iter().flat_map(|path| path.strip_prefix(&rule.base));
        return below.any(|path| scope.matching(path).is_some());
    }
    first_matches(paths, rule.patterns()).is_ok_and(|found| found.iter().any(Option::is_some))
}

/// Text that isn't UTF-8 would not be written back as it was, and a patch can't name every path.
pub(crate) fn can_be_written(reader: &Reader, edit: &Edit) -> bool {
    let name = edit.path.to_str();
    name.is_some_and(|name| !name.contains(char::is_control))
        && str::from_utf8(&reader.bytes(&edit.path).unwrap_or_default()).is_ok()
}

/// The fixes, less each of which any edit touches one of an earlier fix.
fn separate_fixes<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<&'f Fix> {
    let mut fixes: Vec<_> = findings.into_iter().flat_map(|it| &it.fix).collect();
    fixes.sort_by_key(|fix| fix.first().map(|edit| (&edit.path, edit.range.start)));
    let mut taken = HashMap::<&Path, Vec<&Range<usize>>>::new();
    fixes.retain(|fix| {
        let touches = |edit: &Edit| {
            let mut others = taken.get(edit.path.as_path()).into_iter().flatten();
            // Edits that only adjoin count too, since either may change what the other means.
            others.any(|other| other.start <= edit.range.end && edit.range.start <= other.end)
        };
        if fix.iter().any(touches) {
            return false;
        }
        for edit in *fix {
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
    let mut edits: Vec<_> = fixes.iter().copied().flatten().collect();
    // With this and a stable sort, two insertions at one place end up in the order of their fixes.
    edits.reverse();
    // Edits go in from the end, so that the offsets of the others hold.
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
        ];

        let fixes = separate_fixes(&findings);
        let changes = with_fixes(BTreeMap::new(), &fixes, &Reader::new(Disk));
        let texts: Vec<_> = changes.values().map(|it| (&it.path, &*it.after)).collect();
        assert_eq!(texts, [(&moved, "move"), (&old, "keep end")]);
    }
}
