//! Marks that come in pairs, which a move must not part: tags, and the markers of a conflict.

use std::collections::HashMap;
use std::ops::Range;

use crate::spec::placement::PLACEMENT;
use crate::text::lines;
use crate::workspace::Document;

const CONFLICT: [&str; 2] = ["<<<<<<<", ">>>>>>>"];

#[derive(Clone, Debug)]
pub(super) struct Pair {
    /// The mark that opens it, such as `<details>`.
    pub name: String,
    /// From the start of one mark to the end of the other.
    pub range: Range<usize>,
    /// Whether it only lays text out. Any other pair may say when its text applies, as
    /// `<important if="…">` does.
    pub is_layout: bool,
    /// Whether it plainly does say so: it is a conflict, or such a tag with attributes.
    is_condition: bool,
}

impl Pair {
    /// Whether a range has one of the marks and not the other, or would leave a condition behind.
    pub(super) fn is_cut_by(&self, range: &Range<usize>) -> bool {
        range.contains(&self.range.start) != range.contains(&(self.range.end - 1))
            || (self.is_condition && self.range.start < range.start && range.start < self.range.end)
    }
}

pub(super) fn find(document: &Document) -> Vec<Pair> {
    let mut pairs = tags(document);
    let mut opened = None;
    for line in lines::lines(&document.raw, 0..document.raw.len()) {
        if line.text.starts_with(CONFLICT[0]) {
            opened = Some(line.start);
        } else if let Some(start) = opened.take_if(|_| line.text.starts_with(CONFLICT[1])) {
            pairs.push(Pair {
                name: CONFLICT[0].to_owned(),
                range: start..line.span().end,
                is_layout: false,
                is_condition: true,
            });
        }
    }
    pairs
}

/// A tag that is never closed, such as `<name>` in a command, is no pair.
fn tags(document: &Document) -> Vec<Pair> {
    let raw = &document.raw;
    let mut opened = HashMap::<String, Vec<usize>>::new();
    let mut pairs = Vec::new();
    for at in memchr::memchr_iter(b'<', raw.as_bytes()) {
        let after = &raw[at + 1..];
        let named = after.strip_prefix('/').unwrap_or(after);
        let rest = named.trim_start_matches(|ch: char| ch.is_alphanumeric() || "-_:".contains(ch));
        let name = named[..named.len() - rest.len()].to_lowercase();
        let is_tag = name.starts_with(char::is_alphabetic)
            && rest.starts_with(|ch: char| ch == '>' || ch.is_whitespace());
        if !is_tag || document.outline().is_quoted(at) {
            continue;
        }
        if !after.starts_with('/') {
            opened.entry(name).or_default().push(at);
        } else if let Some(start) = opened.get_mut(&name).and_then(Vec::pop) {
            let is_layout = PLACEMENT.layout_tags.has(&name);
            let opening = raw[start..at].split('>').next().unwrap_or_default();
            pairs.push(Pair {
                is_layout,
                is_condition: !is_layout && opening.contains('='),
                name: format!("<{name}>"),
                range: start..raw.len() - rest.len(),
            });
        }
    }
    pairs
}
