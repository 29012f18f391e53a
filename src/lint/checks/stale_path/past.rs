//! Whether a text says itself that a path is not there. Only words that stand beside the path, or
//! head it, can be about it.

use std::ops::Range;
use std::path::Path;

use crate::lint::input::LintInput;
use crate::spec::LINT_TABLE;
use crate::text::{lines, phrase};
use crate::workspace::Document;

/// How far a list or a table is followed upwards.
const REACH_BYTES: usize = 10_000;

/// Whether a file lies in an archive, or is one. Among source code, that is only a name.
pub(super) fn is_archive(input: &LintInput, path: &Path) -> bool {
    let words = &LINT_TABLE.stale;
    let below = path.strip_prefix(input.cwd()).unwrap_or(Path::new(""));
    let below = below.with_extension("");
    let mut steps = below.iter().take_while(|step| !words.code_dirs.has(step));
    steps.any(|step| {
        let step = step.to_string_lossy();
        let name = step.trim_matches(|ch: char| !ch.is_alphabetic());
        words.archives.has(name) || words.archives.has(name.to_lowercase())
    })
}

pub(super) fn is_said(document: &Document, span: &Range<usize>) -> bool {
    let raw = &document.raw;
    let line = lines::line_around(raw, span.start);
    let from = raw.floor_char_boundary(line.start.saturating_sub(REACH_BYTES));
    let place = Place {
        above: &raw[from..line.start],
        line: &raw[line.clone()],
        before: &raw[line.start..span.start],
        after: &raw[span.end.min(line.end)..line.end],
        below: raw[line.end..].lines().nth(1).unwrap_or_default(),
    };
    place.is_said_before()
        || place.is_said_after()
        || place.is_in_an_old_column()
        || place.lead().is_some_and(labels_the_past)
        || is_under_the_past(document, span.start)
}

/// The text around a path.
struct Place<'p> {
    above: &'p str,
    line: &'p str,
    /// The two ends of its line.
    before: &'p str,
    after: &'p str,
    below: &'p str,
}

impl Place<'_> {
    fn is_said_before(&self) -> bool {
        let words = &LINT_TABLE.stale;
        let wrapped = self
            .above
            .lines()
            .next_back()
            .filter(|_| goes_on(self.line));
        let text = without_paths(wrapped.unwrap_or_default(), self.before);
        let clause = phrase::spaced_words(text.rsplit(ends_clause).next().unwrap_or_default());
        let start = clause.rmatch_indices(' ').nth(words.near_words);
        let near = &clause[start.map_or(0, |(at, _)| at)..];
        words.before.occur_in(near) || words.just_before.end(near)
    }

    fn is_said_after(&self) -> bool {
        let words = &LINT_TABLE.stale;
        let wrapped = Some(self.below).filter(|below| goes_on(below));
        let text = without_paths(self.after, wrapped.unwrap_or_default());
        let clause = phrase::spaced_words(text.split(ends_clause).next().unwrap_or_default());
        let end = clause.match_indices(' ').nth(words.near_words);
        let near = &clause[..end.map_or(clause.len(), |(at, _)| at + 1)];
        let next = self.after.trim_start_matches(['`', ' ']);
        let points_on = ["→ `", "-> `"].iter().any(|arrow| next.starts_with(arrow));
        points_on || words.after.occur_in(near) || words.just_after.open(near)
    }

    /// Whether its column is headed "Old", or a later one "Replacement".
    fn is_in_an_old_column(&self) -> bool {
        let words = &LINT_TABLE.stale;
        let rows = self.above.lines().rev().take_while(|row| is_row(row));
        let Some(header) = rows.last().filter(|_| is_row(self.line)) else {
            return false;
        };
        let column = self.before.matches('|').count();
        let mut heads = header.split('|').skip(column).map(phrase::spaced_words);
        heads.next().is_some_and(|own| words.old_columns.open(&own))
            || heads.any(|later| words.new_columns.open(&later))
    }

    /// The line that leads its list or its table in.
    fn lead(&self) -> Option<&str> {
        let is_part = |line: &str| is_row(line) || is_item(line) || line.starts_with([' ', '\t']);
        let mut above = self.above.lines().rev();
        let lead = above.find(|line| !line.is_empty() && !is_part(line))?;
        (is_part(self.line) && lead.trim_end().ends_with([':', '*'])).then_some(lead)
    }
}

fn is_under_the_past(document: &Document, offset: usize) -> bool {
    let headings = &document.outline().headings;
    let earlier = &headings[..headings.partition_point(|it| it.offset < offset)];
    let mut level = usize::MAX;
    earlier.iter().rev().any(|heading| {
        let is_above = heading.level < level;
        level = level.min(heading.level);
        is_above && labels_the_past(&heading.title)
    })
}

/// "Removed" and "Retired paths" do, and "Deleted users" doesn't.
fn labels_the_past(label: &str) -> bool {
    let words = &LINT_TABLE.stale;
    let label = phrase::spaced_words(label);
    words.labels.end(&label) || (words.labels.occur_in(&label) && words.labelled.occur_in(&label))
}

fn is_item(line: &str) -> bool {
    lines::unmarked(line) != line.trim_start()
}

fn is_row(line: &str) -> bool {
    line.trim_start().starts_with('|') || line.contains(" | ") || line.contains("-|-")
}

/// Whether a line can be the rest of the one above.
fn goes_on(line: &str) -> bool {
    !is_item(line) && !is_row(line) && !line.starts_with('#')
}

fn ends_clause(ch: char) -> bool {
    ".;!?。".contains(ch)
}

/// Two lines without the words that are paths, so that what is said of a list of them is near to
/// each. What is left has a full stop only where a sentence ends.
fn without_paths(first: &str, second: &str) -> String {
    let text = format!("{first} {second}").replace("e.g.", "for example");
    let kept = text.split_whitespace().map(|word| {
        let bare = word.trim_end_matches(|ch: char| !ch.is_alphanumeric());
        let is_path = bare.is_ascii() && bare.contains(['/', '.']);
        if is_path { &word[bare.len()..] } else { word }
    });
    kept.collect::<Vec<_>>().join(" ")
}
