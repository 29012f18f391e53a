//! The language of a query, which settles its stop words and how words are stemmed.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::text::json::{self, embedded, parse_table};

static STOP_WORDS: LazyLock<Map<String, Value>> =
    LazyLock::new(|| parse_table(embedded!("stop-words")));

#[derive(Clone, Copy)]
pub(super) struct Language {
    algorithm: Algorithm,
    stop_words: &'static str,
}

impl Language {
    /// The language that has the most of these folded words among its stop words.
    pub(super) fn of(words: &[Cow<str>]) -> Self {
        let languages = STOP_WORDS.iter().map(|(name, words)| Self {
            algorithm: Algorithm::deserialize(Value::from(name.as_str()))
                .expect("the embedded table names only known stemmers"),
            stop_words: json::text(words),
        });
        // Of equals the last wins, so the order is turned round.
        languages
            .rev()
            .max_by_key(|language| words.iter().filter(|word| language.skips(word)).count())
            .expect("the embedded table has languages")
    }

    pub(super) fn skips(self, word: &str) -> bool {
        self.stop_words.split(' ').any(|stop| stop == word)
    }

    pub(super) fn stem(self, word: &str) -> String {
        Stemmer::create(self.algorithm).stem(word).into_owned()
    }
}

/// Lower case, without accents.
pub(super) fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() && !word.contains(|ch: char| ch.is_ascii_uppercase()) {
        return Cow::Borrowed(word);
    }
    word.chars().map(fold_char).collect()
}

pub(super) fn fold_char(ch: char) -> char {
    if ch.is_ascii() {
        return ch.to_ascii_lowercase();
    }
    match ch.to_lowercase().next().unwrap_or(ch) {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stop_words_decide_and_a_tie_goes_to_english() {
        let of = |text: &str| Language::of(&Vec::from_iter(text.split(' ').map(fold))).algorithm;
        assert_eq!(of("la migración de los pagos"), Algorithm::Spanish);
        assert_eq!(of("Für die Tests"), Algorithm::German);
        assert_eq!(of("refund limits"), Algorithm::English);
    }
}
