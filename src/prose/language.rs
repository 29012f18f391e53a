//! The languages of `rules/phrases.yaml`, each with its phrases in a trie of words.
//!
//! A trie rather than regexes, because the status line builds it afresh on every prompt.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::cue::{Cue, Cues};
use crate::text::json::{embedded, parse_table};

static FILE: LazyLock<Map<String, Value>> = LazyLock::new(|| parse_table(embedded!("phrases")));

/// English comes first.
pub(crate) static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    FILE.iter()
        .map(|(name, lists)| Language::new(name, lists))
        .collect()
});

/// An index into `Language::nodes`; the root is 0.
type NodeId = usize;

pub(crate) struct Language {
    pub algorithm: Algorithm,
    inflected_endings: Vec<&'static str>,
    /// Each word, with the first of its group.
    synonyms: FxHashMap<&'static str, &'static str>,
    alternatives: FxHashMap<&'static str, &'static str>,
    edges: FxHashMap<(NodeId, &'static str), NodeId>,
    /// The cues of the phrase that ends at each node.
    nodes: Vec<Cues>,
}

impl Language {
    fn new(name: &str, lists: &'static Value) -> Self {
        let mut language = Self {
            algorithm: variant(name),
            inflected_endings: Vec::new(),
            alternatives: FxHashMap::default(),
            synonyms: FxHashMap::default(),
            edges: FxHashMap::default(),
            nodes: vec![Cues::default()],
        };
        for (key, list) in lists.as_object().into_iter().flatten() {
            match key.as_str() {
                "inflected_endings" => language.inflected_endings.extend(items(list)),
                "alternatives" => add_groups(&mut language.alternatives, list),
                "synonyms" => add_groups(&mut language.synonyms, list),
                _ => {
                    let cue = variant(key);
                    items(list).for_each(|phrase| language.insert(0, phrase, cue));
                }
            }
        }
        language
    }

    fn insert(&mut self, parent: NodeId, phrase: &'static str, cue: Cue) {
        let (choices, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
        for word in choices.split('|') {
            let node = *self.edges.entry((parent, word)).or_insert_with(|| {
                self.nodes.push(Cues::default());
                self.nodes.len() - 1
            });
            if rest.is_empty() {
                self.nodes[node] = self.nodes[node].with(cue);
            } else {
                self.insert(node, rest, cue);
            }
        }
    }

    /// The cues of the first word, of the first two, and so on while a listed phrase could still
    /// follow.
    pub(crate) fn phrases<'a>(
        &'a self,
        words: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = Cues> {
        words.scan(0, |node, word| {
            *node = *self.edges.get(&(*node, word))?;
            Some(self.nodes[*node])
        })
    }

    /// The cues of one folded word by itself.
    pub(crate) fn cues(&self, word: &str) -> Cues {
        self.phrases(std::iter::once(word))
            .next()
            .unwrap_or_default()
    }

    /// Whether `word` could be an imperative, going by its ending. A language that lists no endings
    /// has none.
    pub(crate) fn may_be_verb(&self, word: &str) -> bool {
        let has_ending = |ending: &&str| word.len() > ending.len() + 2 && word.ends_with(ending);
        let is_inflected = self.inflected_endings.iter().any(has_ending) && !word.ends_with("ss");
        !self.inflected_endings.is_empty() && word.starts_with(char::is_alphabetic) && !is_inflected
    }

    pub(crate) fn stem(&self, word: &str) -> String {
        Stemmer::create(self.algorithm).stem(word).into_owned()
    }

    /// The first word of the group of synonyms that holds `word`.
    pub(crate) fn synonym(&self, word: &str) -> Option<&'static str> {
        self.synonyms.get(word).copied()
    }

    /// The first word of the group of rival choices that holds `word`, as "npm" for "yarn".
    pub(crate) fn choice(&self, word: &str) -> Option<&'static str> {
        self.alternatives.get(word).copied()
    }
}

/// A word that is in two groups belongs to the earlier.
fn add_groups(firsts: &mut FxHashMap<&'static str, &'static str>, list: &'static Value) {
    for group in items(list) {
        let first = group.split(' ').next().unwrap_or(group);
        for word in group.split(' ') {
            firsts.entry(word).or_insert(first);
        }
    }
}

/// The enum variant that a key of the file names.
fn variant<T: for<'de> Deserialize<'de>>(key: &str) -> T {
    T::deserialize(Value::from(key)).expect("the embedded phrases.yaml has only known keys")
}

/// The comma-separated items of a list.
fn items(list: &Value) -> impl Iterator<Item = &str> {
    list.as_str()
        .unwrap_or_default()
        .split(',')
        .map(str::trim_ascii)
}

#[cfg(test)]
mod tests {
    use super::super::words::fold;
    use super::*;

    #[test]
    fn every_listed_word_is_written_as_the_tokenizer_folds_it() {
        for (_, word) in LANGUAGES.iter().flat_map(|language| language.edges.keys()) {
            assert!(!word.is_empty());
            assert_eq!(fold(word), *word);
        }
    }

    #[test]
    fn a_phrase_has_its_cue_only_when_complete() {
        let cues = LANGUAGES[0].phrases(["from", "now", "onwards"].into_iter());
        assert_eq!(
            cues.map(|cues| cues.meets(Cue::Lasting))
                .collect::<Vec<_>>(),
            [false, false, true]
        );
    }
}
