//! Whether a text says itself that a path is not there. Only words that stand beside the path, or
//! head it, can be about it.

use std::ops::Range;
use std::path::Path;

use crate::lint::input::LintInput;
use crate::spec::LINT_TABLE;
use crate::text::{lines, phrase};
use crate::workspace::Document;

/// How far a paragraph, a list or a table is followed.
const REACH_BYTES: usize = 10_000;

/// Whether a file lies in an archive, or is one.
pub(super) fn is_archive(input: &LintInput, path: &Path) -> bool {
    let below = path.strip_prefix(input.cwd()).unwrap_or(Path::new(""));
    let is_named = |name: &str| {
        let name = name.trim_matches(|ch: char| !ch.is_alphabetic());
        LINT_TABLE.stale.archives.has(name.to_lowercase())
    };
    let steps = below.with_extension("");
    steps.iter().any(|step| is_named(&step.to_string_lossy()))
}

pub(super) fn is_said(document: &Document, span: &Range<usize>) -> bool {
    let words = &LINT_TABLE.stale;
    let raw = &document.raw;
    let line = lines::line_around(raw, span.start);
    let from = raw.floor_char_boundary(line.start.saturating_sub(REACH_BYTES));
    let mut above = raw[from..line.start].lines().rev();
    let own = &raw[line.clone()];
    let (mut before, mut after) = (
        raw[line.start..span.start].to_owned(),
        raw[span.end.min(line.end)..line.end].to_owned(),
    );
    // A sentence may be wrapped.
    if let Some(previous) = above.clone().next().filter(|_| goes_on(own)) {
        before = format!("{previous} {before}");
    }
    if let Some(next) = raw[line.end..].lines().nth(1).filter(|next| goes_on(next)) {
        after = format!("{after} {next}");
    }
    let [before, after] = [before, after].map(|side| without_paths(&side));
    let before = before.rsplit(ends_clause).next().unwrap_or_default();
    let after = after.split(ends_clause).next().unwrap_or_default();
    let before = phrase::spaced_words(before);
    let after = phrase::spaced_words(after);
    let near = before.rmatch_indices(' ').nth(words.near_words);
    let before = &before[near.map_or(0, |(at, _)| at)..];
    let near = after.match_indices(' ').nth(words.near_words);
    let after = &after[..near.map_or(after.len(), |(at, _)| at + 1)];

    let label = if own.trim_start().starts_with('|') {
        let column = raw[line.start..span.start].matches('|').count();
        let rows = above.take_while(|row| row.trim_start().starts_with('|'));
        rows.last().and_then(|header| header.split('|').nth(column))
    } else if is_item(own) {
        let lead = above.find(|line| !line.trim().is_empty() && !is_item(line));
        lead.filter(|lead| lead.trim_end_matches(['*', '_', ' ']).ends_with(':'))
    } else {
        None
    };
    let label = phrase::spaced_words(label.unwrap_or_default());
    let headings = &document.outline().headings;
    let mut higher = headings[..headings.partition_point(|it| it.offset < span.start)].iter();
    let mut level = usize::MAX;
    let is_under_the_past = higher.rfind(|heading| {
        let is_above = heading.level < level;
        level = level.min(heading.level);
        is_above
            && words
                .headings
                .occur_in(&phrase::spaced_words(&heading.title))
    });

    words.before.occur_in(before)
        || words.just_before.end(before)
        || words.after.occur_in(after)
        || words.headings.occur_in(&label)
        || (own.trim_start().starts_with('|') && words.columns.open(&label))
        || is_under_the_past.is_some()
}

fn is_item(line: &str) -> bool {
    lines::unmarked(line) != line.trim_start()
}

/// Whether a line can be the rest of the one above.
fn goes_on(line: &str) -> bool {
    !is_item(line) && !line.trim_start().starts_with(['|', '#'])
}

fn ends_clause(ch: char) -> bool {
    ".;!?。".contains(ch)
}

/// A text without the words that are paths, so that what is said of a list of them is near to each.
/// What is left has a full stop only where a sentence ends.
fn without_paths(text: &str) -> String {
    let text = text.replace("e.g.", "example").replace("i.e.", "");
    let kept = text.split_whitespace().map(|word| {
        let bare = word.trim_end_matches(|ch: char| !ch.is_alphanumeric());
        let is_path = bare.is_ascii() && bare.contains(['/', '.']);
        if is_path { &word[bare.len()..] } else { word }
    });
    kept.collect::<Vec<_>>().join(" ")
}
