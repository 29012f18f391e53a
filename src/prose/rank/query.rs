//! The terms of a focus, and how often a text has each.
//!
//! Stemming is slow, so only a piece that starts like a term is stemmed, and each such piece only
//! once.

use rustc_hash::FxHashMap;

use super::language::{Language, fold, fold_char};
use super::terms::terms;

/// The shortest word that may stand for a longer one: "auth" does, "log" does not for "login".
const SHORTEST_ABBREVIATION: usize = 4;
/// What such a match counts for, since "auth" also starts "author".
const ABBREVIATION_WEIGHT: f64 = 0.5;

pub(crate) struct Query {
    language: Language,
    terms: Vec<Term>,
    /// Which values of `opening` a term has.
    openings: Vec<bool>,
}

/// The terms that each piece seen so far matches, and how well.
pub(crate) type Matched<'a> = FxHashMap<&'a str, Vec<(usize, f64)>>;

struct Term {
    word: String,
    stem: String,
}

impl Query {
    pub(crate) fn new(focus: &str) -> Self {
        let focus = focus.replace(['\'', '’'], "");
        let language = Language::of(&Vec::from_iter(terms(&focus).map(fold)));
        let mut query = Self {
            language,
            terms: Vec::new(),
            openings: vec![false; 1 << 16],
        };
        for piece in terms(&focus) {
            let term = query.term(piece);
            let is_repeat = query.terms.iter().any(|other| other.stem == term.stem);
            if !is_repeat && !language.skips(&term.word) {
                query.openings[opening(piece)] = true;
                query.terms.push(term);
            }
        }
        query
    }

    pub(crate) fn len(&self) -> usize {
        self.terms.len()
    }

    /// How often `text` has each term.
    pub(crate) fn count<'a>(&self, text: &'a str, seen: &mut Matched<'a>) -> Vec<f64> {
        let mut counts = vec![0.0; self.terms.len()];
        // A term of one letter has no opening of two to look for.
        let words: Vec<_> = if self.terms.iter().any(|term| term.word.chars().count() < 2) {
            vec![text]
        } else {
            self.likely_words(text).collect()
        };
        for piece in words.into_iter().flat_map(terms) {
            if !self.openings[opening(piece)] {
                continue;
            }
            for &(term, weight) in &*seen.entry(piece).or_insert_with(|| self.matches(piece)) {
                counts[term] += weight;
            }
        }
        counts
    }

    /// The words of a text that hold a term's opening anywhere, or may, since they are not ASCII.
    /// To pass over the others is several times as fast as to take them apart.
    fn likely_words<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let bytes = text.as_bytes();
        let is_likely = |&[one, next]: &[u8; 2]| {
            // This bit makes a capital small, and leaves a digit as it is.
            let pair = u16::from_be_bytes([one, next]) | 0x2020;
            !(one | next).is_ascii() || self.openings[usize::from(pair)]
        };
        let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        let mut done = 0;
        std::iter::from_fn(move || {
            let at = done + bytes[done..].array_windows().position(is_likely)?;
            let start = bytes[done..at]
                .iter()
                .rposition(is_gap)
                .map_or(done, |gap| done + gap + 1);
            done = bytes[at + 1..]
                .iter()
                .position(is_gap)
                .map_or(bytes.len(), |gap| at + 1 + gap);
            Some(&text[start..done])
        })
    }

    fn term(&self, piece: &str) -> Term {
        let word = fold(piece).into_owned();
        Term {
            stem: self.language.stem(&word),
            word,
        }
    }

    fn matches(&self, piece: &str) -> Vec<(usize, f64)> {
        let found = self.term(piece);
        let abbreviates = |short: &str, long: &str| {
            short.len() >= SHORTEST_ABBREVIATION && long.starts_with(short)
        };
        let weight = |term: &Term| {
            if term.stem == found.stem {
                Some(1.0)
            } else {
                (abbreviates(&term.word, &found.word) || abbreviates(&found.word, &term.word))
                    .then_some(ABBREVIATION_WEIGHT)
            }
        };
        self.terms
            .iter()
            .enumerate()
            .filter_map(|(index, term)| Some((index, weight(term)?)))
            .collect()
    }
}

/// A 16-bit digest of the first two letters, which stemming leaves alone.
fn opening(piece: &str) -> usize {
    piece
        .chars()
        .take(2)
        .fold(0, |digest, ch| digest << 8 | fold_char(ch) as usize & 0xff)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(focus: &str, text: &str) -> Vec<f64> {
        Query::new(focus).count(text, &mut Matched::default())
    }

    #[test]
    fn counts_stems_fully_and_abbreviations_by_half() {
        assert_eq!(
            count("the retries of auth", "retry, Retrying checkAuthentication"),
            [2.0, 0.5]
        );
        assert_eq!(count("authentication", "src/auth.ts"), [0.5]);
        assert_eq!(count("log", "login"), [0.0]);
        assert_eq!(count("plan b", "a b, Plan-B"), [1.0, 2.0]);
        assert_eq!(count("indice", "(Índice) índices; xindice"), [2.0]);
    }
}
