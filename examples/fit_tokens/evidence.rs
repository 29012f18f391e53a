//! What the vocabularies say of each spelling feature. It prices the scripts and languages that no
//! sample has.
//!
//! A tokenizer spends one token on a character that it has often seen, and one on each byte of a
//! character that it has never seen. It cuts a word where the letters rarely stand together.

use ctxplan::internals::tokens::chunks::{self, Chunk};
use ctxplan::internals::tokens::spelling::{self, Feature, FeatureKind};
use rustc_hash::FxHashMap;

use crate::vocabulary::{Size, Vocabularies};

/// The last character of the planes that hold scripts and emoji.
const LAST_CHARACTER: char = '\u{2ffff}';

/// Figures for a feature, one for each size of vocabulary that says something of it.
pub(crate) type Evidence = FxHashMap<Feature, Vec<(Size, f64)>>;

pub(crate) fn gather(vocabularies: &Vocabularies) -> Evidence {
    let mut evidence = character_lengths(vocabularies);
    for size in Size::all() {
        for (feature, count) in pairs_and_triples(vocabularies.tokens(size)) {
            let figure = f64::from(count).ln_1p();
            evidence.entry(feature).or_default().push((size, figure));
        }
    }
    evidence
}

/// The tokens that each character beyond ASCII takes alone. Where characters share a feature, it is
/// their mean.
fn character_lengths(vocabularies: &Vocabularies) -> Evidence {
    let mut by_feature: FxHashMap<Feature, Vec<char>> = FxHashMap::default();
    for c in '\u{80}'..=LAST_CHARACTER {
        by_feature.entry(Feature::character(c)).or_default().push(c);
    }
    let mean_lengths = |characters: Vec<char>| {
        let share = 1.0 / characters.len() as f64;
        let mut means: Vec<_> = Size::all().map(|size| (size, 0.0)).collect();
        for c in characters {
            let lengths = vocabularies.lengths(&c.to_string());
            for ((_, mean), (_, length)) in means.iter_mut().zip(lengths) {
                *mean += share * length as f64;
            }
        }
        means
    };
    by_feature
        .into_iter()
        .map(|(feature, characters)| (feature, mean_lengths(characters)))
        .collect()
}

/// How often each pair and triple of characters occurs in the tokens.
fn pairs_and_triples<'a>(tokens: impl Iterator<Item = &'a str>) -> FxHashMap<Feature, u32> {
    use FeatureKind::{Pair, Triple, WidePair, WideTriple};
    let mut counts = FxHashMap::default();
    for token in tokens {
        // Only a token with a space before it is known to start a word.
        let opens = token.starts_with(' ');
        for chunk in chunks::split(token) {
            spelling::features(&Chunk { opens, ..chunk }, |feature| {
                if matches!(feature.kind, Pair | Triple | WidePair | WideTriple) {
                    *counts.entry(feature).or_default() += 1;
                }
            });
        }
    }
    counts
}
