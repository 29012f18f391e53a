//! Applies the findings' edits in memory until none is left, so that `--diff` shows all that `--fix` writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::finding::Edit;
use super::{Judge, Verdict};
use crate::repository::Repository;
use crate::workspace::Reader;

/// One fix can bring another fault to light, as when a file that now loads has a broken import. Chains are short.
const MOST_ROUNDS: usize = 20;

/// A file before and after its fixes.
#[derive(Debug)]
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

/// Fixes what `verdict` holds. `narrow` leaves out of each later verdict what was left out of that one.
pub fn mend(
    judge: &Judge,
    repository: &Rc<Repository>,
    verdict: &Verdict,
    narrow: impl Fn(Verdict) -> Verdict,
) -> Mended {
    let reader = Reader::new(Rc::clone(repository));
    let (mut changes, mut latest) = (BTreeMap::<PathBuf, Change>::new(), None);
    for _ in 0..MOST_ROUNDS {
        let edits = by_file(latest.as_ref().unwrap_or(verdict));
        if edits.is_empty() {
            break;
        }
        for (path, edits) in edits {
            let change = changes.entry(path.to_owned()).or_insert_with(|| {
                let before = reader.text(path);
                Change { path: path.to_owned(), after: before.clone().unwrap_or_default(), before }
            });
            apply(&mut change.after, edits);
        }
        let texts = changes.values().map(|change| (change.path.as_path(), change.after.as_str()));
        latest = Some(narrow(judge.judge(&Rc::new(repository.with_texts(texts)))));
    }
    Mended { changes: changes.into_values().collect(), verdict: latest.unwrap_or_else(|| verdict.clone()) }
}

/// Text that isn't UTF-8 would not be written back as it was, and a patch can't name every path.
pub(super) fn is_safe(reader: &Reader, edit: &Edit) -> bool {
    let has_plain_name = edit.path.to_str().is_some_and(|path| !path.contains(char::is_control));
    has_plain_name && reader.bytes(&edit.path).is_none_or(|bytes| str::from_utf8(&bytes).is_ok())
}

fn by_file(verdict: &Verdict) -> BTreeMap<&Path, Vec<&Edit>> {
    let mut edits = BTreeMap::<_, Vec<_>>::new();
    for edit in verdict.findings.iter().filter_map(|reported| reported.finding.fix.as_ref()) {
        edits.entry(edit.path.as_path()).or_default().push(edit);
    }
    edits
}

/// Edits go in from the end, so that the offsets of the others hold. One that touches another waits a round.
fn apply(text: &mut String, mut edits: Vec<&Edit>) {
    edits.sort_by_key(|edit| edit.range.start);
    let mut free_below = usize::MAX;
    for edit in edits.into_iter().rev() {
        if edit.range.end < free_below {
            text.replace_range(edit.range.clone(), &edit.text);
            free_below = edit.range.start;
        }
    }
}
