//! How a person finds a place in a Markdown text: by a heading, or by a phrase.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::{Regex, RegexBuilder};

/// Only the start of a longer phrase is looked for.
const MOST_WORDS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub offset: usize,
    /// From 1 for `#`.
    pub level: usize,
    pub title: String,
}

pub fn headings(text: &str) -> Vec<Heading> {
    let (mut found, mut open) = (Vec::new(), None);
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                open = Some(Heading { offset: range.start, level: level as usize, title: String::new() });
            }
            (Event::Text(part) | Event::Code(part), Some(heading)) => heading.title.push_str(&part),
            (Event::End(TagEnd::Heading(_)), _) => found.extend(open.take()),
            _ => {}
        }
    }
    found
}

/// A phrase in any letter case, across line ends and emphasis. None if it has no words.
pub fn phrase(phrase: &str) -> Option<Regex> {
    let is_gap = |letter: char| letter.is_whitespace() || "*`".contains(letter);
    let words: Vec<_> =
        phrase.split(is_gap).filter(|word| !word.is_empty()).take(MOST_WORDS).map(regex::escape).collect();
    RegexBuilder::new(&words.join(r"[\s*_`>]+")).case_insensitive(true).build().ok().filter(|_| !words.is_empty())
}

/// Whether `text` has the phrase as whole words. "Push to main" is not in "push to maintenance" or "push to main-old".
pub fn has_whole(text: &str, phrase: &Regex) -> bool {
    let mut from = 0;
    while let Some(found) = phrase.find_at(text, from) {
        let (before, inside, after) = (&text[..found.start()], found.as_str(), &text[found.end()..]);
        if !continues(inside.chars().next(), before.chars().rev()) && !continues(inside.chars().last(), after.chars()) {
            return true;
        }
        from = text.ceil_char_boundary(found.start() + 1);
    }
    false
}

/// Whether the word that ends in `edge` goes on into the characters `beyond` it.
fn continues(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
    // From Thai on, most scripts put no space between words, so any place may be a word's end.
    let is_letter = |ch: char| ch.is_alphanumeric() && !('\u{e00}'..'\u{1e00}').contains(&ch) && ch < '\u{2e80}';
    let next = beyond.next().and_then(|next| if "-_./".contains(next) { beyond.next() } else { Some(next) });
    edge.is_some_and(is_letter) && next.is_some_and(is_letter)
}
