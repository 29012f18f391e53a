//! The lines of a file as it is saved, each with its place.

use std::ops::Range;

/// How far a line is followed to either side, so that a file of one huge line takes no longer than
/// others.
const REACH_BYTES: usize = 1000;

/// A line of prose, without its indent and list marker.
#[derive(Clone, Copy, Debug)]
pub struct Line<'t> {
    pub start: usize,
    pub text: &'t str,
}

impl Line<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Each line with its offset, and without its line end.
pub(crate) fn lines(raw: &str, within: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let lines = raw[within].split_inclusive('\n');
    lines.map(|whole| Line {
        start: span_in(raw, whole).start,
        text: whole.trim_end(),
    })
}

/// A line without its indent and list marker.
pub(crate) fn unmarked(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}').trim_start();
    let after_number = line.trim_start_matches(|ch: char| ch.is_ascii_digit());
    let marks: &[char] = if after_number.len() < line.len() {
        &['.', ')']
    } else {
        &['-', '*', '+']
    };
    match after_number.strip_prefix(marks) {
        // Without a space it is emphasis, a sign or a decimal point.
        Some(rest) if rest.is_empty() || rest.starts_with(' ') => rest.trim_start(),
        _ => line,
    }
}

/// Whether a line opens an item of a list.
pub(crate) fn is_item(line: &str) -> bool {
    unmarked(line) != line.trim_start()
}

/// The line that holds `offset`, without its line end.
pub(crate) fn line_around(raw: &str, offset: usize) -> Range<usize> {
    let from = raw.floor_char_boundary(offset.saturating_sub(REACH_BYTES));
    let to = raw.floor_char_boundary(offset + REACH_BYTES);
    let before = raw[from..offset].rfind('\n');
    let after = raw[offset..to].find(['\r', '\n']);
    before.map_or(from, |end| from + end + 1)..after.map_or(to, |end| offset + end)
}

/// The line end that a file uses.
pub(crate) fn line_end(raw: &str) -> &'static str {
    match raw.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// The number of the line that holds the byte at `offset`, from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// The offset of the first character from `offset` on that is not white space.
pub(crate) fn skip_blank(text: &str, offset: usize) -> usize {
    text.len() - text[offset..].trim_start().len()
}

/// Those of `spans`, which are in order, that start within a range.
pub(crate) fn starting_in<'s>(
    spans: &'s [Range<usize>],
    range: &Range<usize>,
) -> &'s [Range<usize>] {
    let [start, end] = [range.start, range.end].map(|at| spans.partition_point(|it| it.start < at));
    &spans[start..end]
}

/// Where `slice`, a part of `text`, lies in it.
pub(crate) fn span_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}
