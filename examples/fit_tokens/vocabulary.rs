//! OpenAI's public vocabularies, as evidence of how common a string is.
//!
//! They are not Claude's, but a string that they merge early is one that any tokenizer is likely to
//! hold whole.

use std::collections::BTreeSet;

use anyhow::Result;
use ctxplan::internals::tokens::chunks::{LONGEST_RUN, forms_runs};
use rustc_hash::FxHashMap;
use tiktoken_rs::{CoreBPE, Rank};

/// The sizes at which a vocabulary is cut short, since Claude's may be of any size.
const CUTS: [Rank; 7] = [1_000, 3_000, 7_000, 14_000, 28_000, 56_000, Rank::MAX];

/// The place of o200k, the last, in [`Vocabularies::all`].
const O200K: usize = 2;

/// One of the vocabularies, at one of the [`CUTS`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Size {
    vocabulary: usize,
    cut: usize,
}

impl Size {
    /// The two largest cuts of o200k.
    pub(crate) const MULTILINGUAL: [Self; 2] = [
        Self {
            vocabulary: O200K,
            cut: CUTS.len() - 2,
        },
        Self {
            vocabulary: O200K,
            cut: CUTS.len() - 1,
        },
    ];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..=O200K).flat_map(|vocabulary| (0..CUTS.len()).map(move |cut| Self { vocabulary, cut }))
    }
}

struct Vocabulary(FxHashMap<Vec<u8>, Rank>);

impl Vocabulary {
    fn new(encoder: &CoreBPE) -> Self {
        Self(
            (0..)
                .map_while(|rank| Some((encoder.decode_bytes(&[rank]).ok()?, rank)))
                .collect(),
        )
    }

    /// How many tokens byte-pair encoding makes of `text` at each of the [`CUTS`].
    fn lengths(&self, text: &str) -> [usize; CUTS.len()] {
        let bytes = text.as_bytes();
        let rank = |three: &[usize]| {
            self.0
                .get(&bytes[three[0]..three[2]])
                .copied()
                .unwrap_or(Rank::MAX)
        };
        let mut bounds: Vec<usize> = (0..=bytes.len()).collect();
        CUTS.map(|cut| {
            while let Some((best, index)) = bounds.windows(3).map(rank).zip(1..).min()
                && best < cut
            {
                bounds.remove(index);
            }
            bounds.len() - 1
        })
    }

    /// The tokens that are whole characters, without white space around them.
    fn strings(&self) -> BTreeSet<&str> {
        self.0
            .keys()
            .filter_map(|token| str::from_utf8(token).ok())
            .map(str::trim)
            .collect()
    }
}

pub(crate) struct Vocabularies {
    p50k: Vocabulary,
    cl100k: Vocabulary,
    o200k: Vocabulary,
}

impl Vocabularies {
    pub(crate) fn load() -> Result<Self> {
        Ok(Self {
            p50k: Vocabulary::new(&tiktoken_rs::p50k_base()?),
            cl100k: Vocabulary::new(&tiktoken_rs::cl100k_base()?),
            o200k: Vocabulary::new(&tiktoken_rs::o200k_base()?),
        })
    }

    fn all(&self) -> [&Vocabulary; 3] {
        [&self.p50k, &self.cl100k, &self.o200k]
    }

    /// How many tokens `text` takes at each of [`Size::all`].
    pub(crate) fn lengths(&self, text: &str) -> impl Iterator<Item = (Size, usize)> + use<> {
        let lengths = self.all().map(|ranks| ranks.lengths(text));
        Size::all().zip(lengths.into_iter().flatten())
    }

    /// The tokens that are whole characters, at one size.
    pub(crate) fn tokens(&self, size: Size) -> impl Iterator<Item = &str> {
        let ranks = &self.all()[size.vocabulary].0;
        ranks
            .iter()
            .filter(move |&(_, &rank)| rank < CUTS[size.cut])
            .filter_map(|(token, _)| str::from_utf8(token).ok())
    }

    /// Texts that show each token in the forms that it is likely to take. Their chunks are those
    /// worth listing.
    pub(crate) fn contexts(&self) -> Vec<String> {
        let common = self.cl100k.strings();
        let mut contexts = Vec::new();
        for token in common.union(&self.o200k.strings()) {
            let lower = token.to_lowercase();
            let upper = token.to_uppercase();
            if lower == upper {
                contexts.push(format!("{token}\n {token}\n{token} x\n {token} x"));
                continue;
            }
            let title: String = upper.chars().take(1).chain(lower.chars().skip(1)).collect();
            contexts.push(format!("{token} {lower}"));
            if common.contains(token) && token.is_ascii() {
                contexts.push(format!(
                    "{title} {upper} {lower}Xx {title}Xx x{title} x{title}Xx"
                ));
            }
        }
        let repeated = ('\0'..='\u{ffff}')
            .filter(|&c| c.is_ascii_punctuation() || " \t\n\x1b".contains(c) || forms_runs(c));
        contexts.extend(
            repeated.flat_map(|c| (1..=LONGEST_RUN).map(move |count| c.to_string().repeat(count))),
        );
        contexts
    }
}
