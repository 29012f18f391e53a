//! Places in an instruction file as it is saved.

use std::ops::Range;

use crate::workspace::{Document, Frontmatter};

/// How far a line is followed to either side, so that a file of one huge line takes no longer than others.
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
pub fn lines(raw: &str, within: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    raw[within.clone()].split_inclusive('\n').scan(within.start, |next, whole| {
        let start = std::mem::replace(next, *next + whole.len());
        Some(Line { start, text: whole.trim_end() })
    })
}

/// The lines that the client sends, less blank ones, headings and fenced code.
pub fn prose(document: &Document) -> impl Iterator<Item = Line<'_>> {
    let mut in_code = false;
    lines(&document.raw, document.frontmatter.end..document.raw.len()).filter_map(move |line| {
        let text = unmarked(line.text);
        let start = line.span().end - text.len();
        let is_fence = text.starts_with("```") || text.starts_with("~~~");
        in_code ^= is_fence;
        let next_stripped = document.stripped.get(document.stripped.partition_point(|range| range.end <= start));
        let is_stripped = next_stripped.is_some_and(|range| range.start <= start);
        let is_prose = !(in_code || is_fence || is_stripped || text.is_empty() || text.starts_with('#'));
        is_prose.then_some(Line { start, text })
    })
}

/// A line without its indent and list marker.
pub fn unmarked(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}').trim_start();
    let after_number = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let marks: &[char] = if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let rest = after_number.strip_prefix(marks).filter(|rest| rest.is_empty() || rest.starts_with(' '));
    rest.map_or(line, str::trim_start)
}

/// The line that holds `offset`, without its line end.
pub fn line_around(raw: &str, offset: usize) -> Range<usize> {
    let from = raw.floor_char_boundary(offset.saturating_sub(REACH_BYTES));
    let to = raw.floor_char_boundary(offset + REACH_BYTES);
    let start = raw[from..offset].rfind('\n').map_or(from, |end| from + end + 1);
    start..raw[offset..to].find(['\r', '\n']).map_or(to, |end| offset + end)
}

/// The line that sets a top-level key.
pub fn key_line(raw: &str, frontmatter: &Frontmatter, key: &str) -> Option<Range<usize>> {
    let sets_it =
        |line: &Line| line.text.split_once(':').is_some_and(|(own, _)| own.trim_matches(['"', '\'']).trim_end() == key);
    lines(raw, frontmatter.yaml.clone()).filter(sets_it).last().map(|line| line.span())
}

/// The line end that a file uses.
pub fn line_end(raw: &str) -> &'static str {
    if raw.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}

/// A text's words in lower case, with one space before and after each, so that phrases can be looked for in it.
pub fn spaced_words(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |spaced, word| spaced + &word.to_lowercase() + " ")
}
