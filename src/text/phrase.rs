//! Finds a phrase as a person would: in any letter case, and across line ends and emphasis.

use regex::Regex;

/// Only the start of a longer phrase is looked for.
const MAX_WORDS: usize = 200;

/// The pattern that finds `phrase`. None if it has no words.
pub(crate) fn pattern(phrase: &str) -> Option<Regex> {
    let is_gap = |ch: char| ch.is_whitespace() || "*`".contains(ch);
    let words = phrase.split(is_gap).filter(|word| !word.is_empty());
    let words: Vec<_> = words.take(MAX_WORDS).map(word_pattern).collect();
    if words.is_empty() {
        return None;
    }
    Regex::new(&format!("(?i){}", words.join(r"[\s*_`>]+"))).ok()
}

/// Whether `text` has the phrase as whole words. "Push to main" is not in "push to maintenance" or
/// "push to main-old".
pub(crate) fn has_whole(text: &str, phrase: &Regex) -> bool {
    let mut from = 0;
    while let Some(found) = phrase.find_at(text, from) {
        let before = &text[..found.start()];
        let inside = found.as_str();
        let after = &text[found.end()..];
        if !continues(inside.chars().next(), before.chars().rev())
            && !continues(inside.chars().last(), after.chars())
        {
            return true;
        }
        from = text.ceil_char_boundary(found.start() + 1);
    }
    false
}

/// Whether the word that ends in `edge` goes on into the characters `beyond` it.
fn continues(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
    // From Thai on, most scripts put no space between words, so any place may be a word's end.
    let is_letter = |ch: char| {
        ch.is_alphanumeric() && !('\u{e00}'..'\u{1e00}').contains(&ch) && ch < '\u{2e80}'
    };
    // One such sign joins two words into a name.
    let next = match beyond.next() {
        Some('-' | '_' | '.' | '/') => beyond.next(),
        next => next,
    };
    edge.is_some_and(is_letter) && next.is_some_and(is_letter)
}

/// A text's words in lower case, with one space before and after each, so that phrases can be
/// looked for in it.
pub(crate) fn spaced_words(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + 2);
    let lower = text.to_lowercase();
    let words = lower.split(|ch: char| !ch.is_alphanumeric());
    for word in words.filter(|word| !word.is_empty()) {
        spaced.push(' ');
        spaced += word;
    }
    spaced + " "
}

/// A word whose quotation marks and apostrophes may be straight or curled.
fn word_pattern(word: &str) -> String {
    let mut pattern = String::new();
    for ch in regex::escape(word).chars() {
        match ch {
            '\'' | '‘' | '’' => pattern += "['‘’]",
            '"' | '“' | '”' => pattern += "[\"“”]",
            _ => pattern.push(ch),
        }
    }
    pattern
}
