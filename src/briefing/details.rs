//! The details of a text that a summary can't stand in for, since they have to be exact: its names
//! and its lines.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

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
    while let Some(skipped) = bytes[at..].iter().position(|byte| is_word(*byte)) {
        let start = at + skipped;
        let mut marks = Marks::default();
        at = start + 1;
        while let Some(&byte) = bytes
            .get(at)
            .filter(|byte| is_word(**byte) || **byte == b'-')
        {
            marks.add(bytes[at - 1], byte);
            at += 1;
        }
        let is_number = bytes[start].is_ascii_digit();
        marks.digits += usize::from(is_number);
        if marks.make_a_name() && NAME_BYTES.contains(&(at - start)) {
            let kind = if is_number {
                NameKind::Number
            } else {
                NameKind::Identifier
            };
            take(&text[start..at], kind);
        }
        if at - start > 1
            && let Some(length) = extension(&bytes[at..])
        {
            take(&text[start..at + length], NameKind::File);
        }
    }
}

#[derive(Default)]
struct Marks {
    has_joint: bool,
    digits: usize,
    dashes: usize,
}

impl Marks {
    fn add(&mut self, before: u8, byte: u8) {
        self.has_joint |= before.is_ascii_lowercase() && byte.is_ascii_uppercase()
            || before == b'_' && byte.is_ascii_alphanumeric();
        self.digits += usize::from(byte.is_ascii_digit());
        self.dashes += usize::from(byte == b'-');
    }

    fn make_a_name(&self) -> bool {
        self.has_joint || self.digits > 1 || self.dashes > 1
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the `.rs` at the start of `rest`. A call, as in `.map(`, is none.
fn extension(rest: &[u8]) -> Option<usize> {
    let name = rest.strip_prefix(b".")?;
    let letters = name
        .iter()
        .take_while(|byte| byte.is_ascii_lowercase())
        .count();
    let ends = name
        .get(letters)
        .is_none_or(|next| !is_word(*next) && *next != b'(');
    (ends && (1..=MAX_EXTENSION_BYTES).contains(&letters)).then_some(letters + 1)
}

/// A line without the `12\t` that Read puts before it, or the `src/a.rs:12:` of a search.
fn unnumbered(line: &str) -> &str {
    let is_separator = |ch: char| ch == ':' || ch == '-';
    let lead = line.bytes().take_while(|byte| *byte != b' ').count();
    let mut at = 0;
    while let Some(skipped) = line.as_bytes()[at..lead]
        .iter()
        .position(u8::is_ascii_digit)
    {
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
