//! A passage: a few lines that the briefing can quote, with the details in them that a summary
//! can't stand in for, since they have to be exact. Those are its names and its lines.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::spec::transcript::TRANSCRIPT;

const NAME_BYTES: std::ops::RangeInclusive<usize> = 5..=80;
const MAX_EXTENSION_BYTES: usize = 4;
/// A shorter line, such as a closing brace, stands in too many places to be anything by itself.
const MIN_LINE_BYTES: usize = 6;

/// The hash of a name or a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Detail(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameKind {
    Identifier,
    Number,
    File,
}

impl Detail {
    fn of_name(name: &str) -> Self {
        Self(FxBuildHasher.hash_one(name))
    }

    /// A line is the same however it is indented, and whatever number a tool put before it.
    pub(super) fn of_line(line: &str) -> Option<Self> {
        let bare = unnumbered(line.trim_ascii()).trim_ascii_start();
        // The bits are flipped, so that a line which is just a name is not taken for that name.
        (bare.len() >= MIN_LINE_BYTES).then(|| Self(!FxBuildHasher.hash_one(bare)))
    }
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = Detail> {
    text.lines().filter_map(Detail::of_line)
}

/// The names of a text, each once.
pub(super) fn names(text: &str) -> Vec<(Detail, NameKind)> {
    let mut names = Vec::new();
    each_name(text, |name, kind| names.push((Detail::of_name(name), kind)));
    names.sort_unstable();
    names.dedup();
    names
}

/// A name is a word that no model could guess: a file's, or one with an inner capital, an
/// underscore, or several digits or dashes.
fn each_name(text: &str, mut take: impl FnMut(&str, NameKind)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    // One pass over the bytes, with no regex, since all the text of a session comes through here.
    while let Some(skipped) = bytes[at..].iter().position(|byte| is_word(*byte)) {
        let start = at + skipped;
        let is_number = bytes[start].is_ascii_digit();
        let mut has_joint = false;
        let mut digits = usize::from(is_number);
        let mut dashes = 0;
        at = start + 1;
        while at < bytes.len() && (is_word(bytes[at]) || bytes[at] == b'-') {
            let (before, byte) = (bytes[at - 1], bytes[at]);
            has_joint |= before.is_ascii_lowercase() && byte.is_ascii_uppercase()
                || before == b'_' && byte.is_ascii_alphanumeric();
            digits += usize::from(byte.is_ascii_digit());
            dashes += usize::from(byte == b'-');
            at += 1;
        }
        // One digit or dash is still an ordinary word, as in `utf8` or `well-known`.
        if (has_joint || digits > 1 || dashes > 1) && NAME_BYTES.contains(&(at - start)) {
            let kind = if is_number {
                NameKind::Number
            } else {
                NameKind::Identifier
            };
            take(&text[start..at], kind);
        }
        // A single letter before the stop is more likely the `e` of "e.g".
        if let Some(length) = extension(&bytes[at..]).filter(|_| at - start > 1) {
            take(&text[start..at + length], NameKind::File);
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the `.rs` at the start of `rest`. A call, as in `.map(`, is none.
fn extension(rest: &[u8]) -> Option<usize> {
    let name = rest.strip_prefix(b".")?;
    let letters = name.iter().take_while(|it| it.is_ascii_lowercase()).count();
    let next = name.get(letters);
    let ends = next.is_none_or(|next| !is_word(*next) && *next != b'(');
    (ends && (1..=MAX_EXTENSION_BYTES).contains(&letters)).then_some(letters + 1)
}

/// A line without the `12\t` that Read puts before it, or the `src/a.rs:12:` of a search.
fn unnumbered(line: &str) -> &str {
    let is_separator = |ch: char| ch == ':' || ch == '-';
    // What a tool puts there holds no space, so only the first word is searched.
    let lead = line.bytes().take_while(|byte| *byte != b' ').count();
    let lead = &line.as_bytes()[..lead];
    let mut at = 0;
    while let Some(skipped) = lead[at..].iter().position(u8::is_ascii_digit) {
        let (before, number) = line.split_at(at + skipped);
        let after = number.trim_start_matches(|ch: char| ch.is_ascii_digit());
        let text = after.strip_prefix(is_separator);
        if (before.is_empty() || before.ends_with(is_separator))
            && let Some(text) = text.or_else(|| after.strip_prefix(&*TRANSCRIPT.number_separators))
        {
            return text;
        }
        at = line.len() - after.len();
    }
    line
}

/// A short line, such as `} else {`, can mostly be guessed.
const SHORT_LINE_BYTES: usize = 20;
const SHORT_LINE_WEIGHT: f32 = 0.1;

pub(super) struct Passage {
    pub source: Source,
    /// The number of its first line in its file, if that is known.
    pub first_line: Option<usize>,
    pub text: String,
    /// How many responses ago the model saw it.
    pub age: usize,
    /// Whether it goes on where the passage before it ends.
    pub follows: bool,
    /// Whether its source has text before it, and after it.
    pub is_within: (bool, bool),
    pub names: Vec<(Detail, NameKind)>,
    /// Each with its weight.
    pub lines: Vec<(Detail, f32)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// The entry of the history with this index.
    Entry(usize),
    /// The file of the material with this index.
    File(usize),
}

impl Passage {
    /// A `part` of the text `whole`. Its details are found later, on every core.
    pub(super) fn new(source: Source, whole: &str, part: Range<usize>, age: usize) -> Self {
        Self {
            source,
            first_line: None,
            age,
            follows: part.start > 0,
            is_within: (part.start > 0, part.end < whole.len()),
            text: whole[part].to_owned(),
            names: Vec::new(),
            lines: Vec::new(),
        }
    }

    pub(super) fn find_details(&mut self) {
        self.names = names(&self.text);
        let lines = self.text.lines().filter_map(|line| {
            let is_short = line.trim_ascii().len() < SHORT_LINE_BYTES;
            let weight = if is_short { SHORT_LINE_WEIGHT } else { 1.0 };
            Some((Detail::of_line(line)?, weight))
        });
        self.lines = lines.collect();
    }

    /// The weight of each of its lines that is not `known`.
    pub(super) fn new_lines(&self, known: &FxHashSet<Detail>) -> impl Iterator<Item = f32> {
        let new = self.lines.iter().filter(|(line, _)| !known.contains(line));
        new.map(|(_, weight)| *weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_what_could_not_be_guessed() {
        let mut names = Vec::new();
        let text = "The well-known loadOrder(max_age) in src/cart.ts calls items.map(é) at 3f9a21c, dry-run-only.";
        each_name(text, |name, _| names.push(name.to_owned()));
        assert_eq!(
            names,
            ["loadOrder", "max_age", "cart.ts", "3f9a21c", "dry-run-only"]
        );
    }

    #[test]
    fn a_line_is_known_under_any_number() {
        let plain = Detail::of_line("    return total;");
        for line in [
            "  12\treturn total;",
            "7→  return total;",
            "src/v2.ts:12:\treturn total;",
        ] {
            assert_eq!(Detail::of_line(line), plain, "{line}");
        }
        assert!(plain.is_some() && Detail::of_line("  }").is_none());
    }
}
