//! Ranks documents against a focus such as "the auth bug fix", by BM25 with titles weighted above
//! bodies.
//!
//! Each set of documents is ranked once, so there is no index: one pass counts the focus's terms
//! and nothing else.

use std::sync::LazyLock;

use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::text::json::{self, embedded, parse_table};

/// BM25's usual constants: how soon repeats stop counting, and how much length is held against a
/// body.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;
/// A term in the title is worth this many times what any number of them in the body can be.
const TITLE_WEIGHT: f64 = 1.25;
/// Fewer documents than this are not worth another thread.
const MIN_SHARED_DOCUMENTS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Searchable<'a> {
    /// A path or a name; may be empty.
    pub title: &'a str,
    pub body: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The document's place in the slice that was ranked.
    pub index: usize,
    /// Above zero, and comparable only within one ranking.
    pub score: f64,
    /// The share of the focus's terms that it has.
    pub share: f64,
}

/// The documents that share a term with `focus`, best first; equal scores keep their order.
pub fn rank(focus: &str, documents: &[Searchable]) -> Vec<Hit> {
    let mut ranking = Ranking::new(focus);
    let counted = ranking.add(documents).into_iter().enumerate();
    let hits = counted.map(|(index, counts)| Hit {
        index,
        score: ranking.score(&counts),
        share: counts.share(),
    });
    let mut hits: Vec<_> = hits.filter(|hit| hit.share > 0.0).collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

/// What the documents so far say of a focus's terms. They can come in batches, and be let go.
pub(crate) struct Ranking {
    query: Query,
    documents: usize,
    bytes: usize,
    /// How many documents have each term.
    holders: Vec<usize>,
}

/// How often one document has each term.
pub(crate) struct Counts {
    title: Vec<f64>,
    body: Vec<f64>,
    bytes: usize,
}

impl Ranking {
    pub(crate) fn new(focus: &str) -> Self {
        let query = Query::new(focus);
        Self {
            holders: vec![0; query.terms.len()],
            query,
            documents: 0,
            bytes: 0,
        }
    }

    pub(crate) fn add(&mut self, documents: &[Searchable]) -> Vec<Counts> {
        // Each thread stems a word once, so each gets a few large shares.
        let share = MIN_SHARED_DOCUMENTS.max(documents.len() / rayon::current_num_threads() / 2);
        let counted: Vec<_> = documents
            .par_iter()
            .with_min_len(share)
            .map_init(Matched::default, |seen, document| Counts {
                title: self.query.count(document.title, seen),
                body: self.query.count(document.body, seen),
                bytes: document.body.len(),
            })
            .collect();
        self.documents += counted.len();
        for counts in &counted {
            self.bytes += counts.bytes;
            counts.terms().for_each(|term| self.holders[term] += 1);
        }
        counted
    }

    pub(crate) fn score(&self, counts: &Counts) -> f64 {
        let total = self.documents as f64;
        let length = counts.bytes as f64 / (self.bytes as f64 / total).max(1.0);
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let scores = counts.terms().map(|term| {
            let holders = self.holders[term] as f64;
            let rarity = ((total - holders + 0.5) / (holders + 0.5)).ln_1p();
            // Repeats count less and less in a body, and not at all in a title.
            let in_body = counts.body[term] / (counts.body[term] + damping);
            rarity * (TITLE_WEIGHT * counts.title[term].min(1.0) + in_body)
        });
        scores.sum()
    }
}

impl Counts {
    /// The share of the focus's terms that the document has.
    pub(crate) fn share(&self) -> f64 {
        self.terms().count() as f64 / self.body.len().max(1) as f64
    }

    pub(crate) fn has_all(&self) -> bool {
        self.terms().count() == self.body.len()
    }

    fn terms(&self) -> impl Iterator<Item = usize> {
        (0..self.body.len()).filter(|&term| self.title[term] + self.body[term] > 0.0)
    }
}

/// The shortest word that may stand for a longer one: "auth" does, "log" does not for "login".
const SHORTEST_ABBREVIATION: usize = 4;
/// What such a match counts for, since "auth" also starts "author".
const ABBREVIATION_WEIGHT: f64 = 0.5;

/// The terms of a focus. Stemming is slow, so only a piece that starts like a term is stemmed, and
/// each such piece only once.
struct Query {
    language: Language,
    terms: Vec<Term>,
    /// Which values of `opening` a term has.
    openings: Vec<bool>,
}

/// The terms that each piece seen so far matches, and how well.
type Matched<'a> = FxHashMap<&'a str, Vec<(usize, f64)>>;

struct Term {
    word: String,
    stem: String,
}

impl Query {
    fn new(focus: &str) -> Self {
        // Otherwise "don't" would give the terms "don" and "t".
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

    /// How often `text` has each term.
    fn count<'a>(&self, text: &'a str, seen: &mut Matched<'a>) -> Vec<f64> {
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
            let gap_before = bytes[done..at].iter().rposition(is_gap);
            let gap_after = bytes[at + 1..].iter().position(is_gap);
            let start = gap_before.map_or(done, |gap| done + gap + 1);
            done = gap_after.map_or(bytes.len(), |gap| at + 1 + gap);
            Some(&text[start..done])
        })
    }

    fn term(&self, piece: &str) -> Term {
        let word = fold(piece);
        let stem = Stemmer::create(self.language.algorithm)
            .stem(&word)
            .into_owned();
        Term { word, stem }
    }

    fn matches(&self, piece: &str) -> Vec<(usize, f64)> {
        let found = self.term(piece);
        let abbreviates = |short: &str, long: &str| {
            short.len() >= SHORTEST_ABBREVIATION && long.starts_with(short)
        };
        let mut matches = Vec::new();
        for (index, term) in self.terms.iter().enumerate() {
            if term.stem == found.stem {
                matches.push((index, 1.0));
            } else if abbreviates(&term.word, &found.word) || abbreviates(&found.word, &term.word) {
                matches.push((index, ABBREVIATION_WEIGHT));
            }
        }
        matches
    }
}

/// A 16-bit digest of the first two letters, which stemming leaves alone.
fn opening(piece: &str) -> usize {
    let letters = piece.chars().take(2).map(fold_char);
    letters.fold(0, |digest, ch| digest << 8 | ch as usize & 0xff)
}

static STOP_WORDS: LazyLock<Map<String, Value>> =
    LazyLock::new(|| parse_table(embedded!("stop-words")));

/// The language of a query, which settles its stop words and how words are stemmed.
#[derive(Clone, Copy)]
struct Language {
    algorithm: Algorithm,
    stop_words: &'static str,
}

impl Language {
    /// The language that has the most of these folded words among its stop words.
    fn of(words: &[String]) -> Self {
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

    fn skips(self, word: &str) -> bool {
        self.stop_words.split(' ').any(|stop| stop == word)
    }
}

/// Lower case, without accents.
fn fold(word: &str) -> String {
    word.chars().map(fold_char).collect()
}

fn fold_char(ch: char) -> char {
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

/// The pieces that a search matches: words, and the parts of paths and identifiers.
/// `getHTTPServer`, `get_http_server` and `get-http/server` all give three pieces.
fn terms(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        at += text[at..].find(char::is_alphanumeric)?;
        let start = at;
        if text[at..].starts_with(is_sign) {
            at = text.ceil_char_boundary(at + 1);
            return Some(&text[start..at]);
        }
        while bytes.get(at).is_some_and(u8::is_ascii_uppercase) {
            at += 1;
        }
        let goes_on_small = bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        if at > start + 1 && goes_on_small && !is_plural_at(bytes, at) {
            // The last capital of `HTTPServer` belongs to the next piece.
            at -= 1;
            return Some(&text[start..at]);
        }
        let rest = &text[at..];
        at += rest.find(|ch| !continues_piece(ch)).unwrap_or(rest.len());
        Some(&text[start..at])
    })
}

/// Only a capital of ASCII opens a new piece, as identifiers have no others.
fn continues_piece(ch: char) -> bool {
    ch.is_alphanumeric() && !ch.is_ascii_uppercase() && !is_sign(ch)
}

/// Chinese and Japanese put no space between words, so each of their signs is a piece.
fn is_sign(ch: char) -> bool {
    ('\u{3040}'..='\u{9fff}').contains(&ch)
}

/// The `s` of `URLs`.
fn is_plural_at(bytes: &[u8], at: usize) -> bool {
    bytes[at] == b's' && !bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(focus: &str, documents: &[(&str, &str)]) -> Vec<usize> {
        let documents = documents.iter();
        let documents = documents.map(|&(title, body)| Searchable { title, body });
        let hits = rank(focus, &Vec::from_iter(documents));
        hits.iter().map(|hit| hit.index).collect()
    }

    #[test]
    fn a_title_beats_a_body_and_the_unrelated_is_left_out() {
        let documents = [
            ("a.md", "authentication, auth, auth"),
            ("b.md", "the weather"),
            ("src/auth.ts", "x"),
        ];
        assert_eq!(order("the auth bug fix", &documents), [2, 0]);
    }

    #[test]
    fn a_rare_term_beats_a_common_one_and_ties_keep_their_order() {
        let documents = [("", "fixed"), ("", "fixes"), ("", "cached")];
        assert_eq!(order("fix cache", &documents), [2, 0, 1]);
    }

    #[test]
    fn reads_spanish() {
        let documents = [("", "de la casa"), ("", "Migraciones"), ("pago.rs", "")];
        assert_eq!(order("la migración de pagos", &documents), [2, 1]);
    }

    #[test]
    fn nothing_to_go_by_gives_no_hits() {
        assert!(order("the of", &[("the", "of")]).is_empty());
        assert!(order("auth", &[]).is_empty());
    }

    fn count(focus: &str, text: &str) -> Vec<f64> {
        Query::new(focus).count(text, &mut Matched::default())
    }

    #[test]
    fn counts_stems_fully_and_abbreviations_by_half() {
        let text = "retry, Retrying checkAuthentication";
        assert_eq!(count("the retries of auth", text), [2.0, 0.5]);
        assert_eq!(count("authentication", "src/auth.ts"), [0.5]);
        assert_eq!(count("log", "login"), [0.0]);
        assert_eq!(count("plan b", "a b, Plan-B"), [1.0, 2.0]);
        assert_eq!(count("indice", "(Índice) índices; xindice"), [2.0]);
    }

    #[test]
    fn the_stop_words_decide_and_a_tie_goes_to_english() {
        let of = |text: &str| Language::of(&Vec::from_iter(text.split(' ').map(fold))).algorithm;
        assert_eq!(of("la migración de los pagos"), Algorithm::Spanish);
        assert_eq!(of("Für die Tests"), Algorithm::German);
        assert_eq!(of("refund limits"), Algorithm::English);
    }

    #[test]
    fn splits_paths_and_identifiers() {
        let found: Vec<_> = terms("src/getHTTPServer_v2—MAX-URLs Índice añadir").collect();
        let expected = "src get HTTP Server v2 MAX URLs Índice añadir";
        assert_eq!(found.join(" "), expected);
        let found: Vec<_> = terms("用redis缓存").collect();
        assert_eq!(found, ["用", "redis", "缓", "存"]);
    }
}
