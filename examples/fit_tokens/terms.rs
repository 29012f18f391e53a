//! What the fit may know about a chunk, and how much each fact is expected to matter.

use ctxplan::internals::tokens::chunks::{self, Chunk, ChunkKind};
use ctxplan::internals::tokens::spelling::{self, Feature, FeatureKind};
use rustc_hash::FxHashSet;

use crate::evidence::{self, Evidence};
use crate::vocabulary::{Size, Vocabularies};

/// One term of a chunk's score.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Term<'a> {
    /// A feature of any chunk.
    Feature(Feature),
    /// A feature of a chunk that no vocabulary knows, where spelling has more to explain.
    UnknownFeature(Feature),
    /// What a vocabulary says of such a chunk's features of one kind.
    Evidence(FeatureKind, Size),
    /// The shape of a chunk that a vocabulary knows.
    KnownShape(u8),
    /// The tokens past the first that a vocabulary needs.
    Tokens(Reading, Group),
    /// The same, for one shape of chunk.
    ShapeTokens(Reading, u8),
    /// A vocabulary needs more than one token.
    Splits(Reading, Group),
    /// A run is longer than this, for one character or for all.
    Longer(Option<char>, usize),
    /// The text, in any case and surroundings.
    Text(String, Group),
    /// This very chunk.
    Chunk(Chunk<'a>),
}

/// One way to encode a chunk.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    size: Size,
    as_written: bool,
}

/// Kinds of chunk that behave alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Group {
    Word,
    Digits,
    Marks,
    Symbol,
}

impl Group {
    fn of(chunk: &Chunk) -> Self {
        match chunk.kind {
            ChunkKind::Lower | ChunkKind::Title | ChunkKind::Upper | ChunkKind::Accented => {
                Self::Word
            }
            ChunkKind::Digits => Self::Digits,
            ChunkKind::Punctuation | ChunkKind::Run => Self::Marks,
            ChunkKind::Symbol => Self::Symbol,
        }
    }
}

impl Term<'_> {
    /// The weight before any sample is seen. A character starts at what it takes in the
    /// vocabularies that know the most scripts, and stays near that if no sample has its script.
    pub(crate) fn mean(&self) -> f64 {
        match self {
            Self::Evidence(FeatureKind::Character, size) if Size::MULTILINGUAL.contains(size) => {
                1.0 / Size::MULTILINGUAL.len() as f64
            }
            _ => 0.0,
        }
    }

    /// The standard deviation of the weight before any sample is seen.
    pub(crate) fn spread(&self) -> f64 {
        match self {
            Self::Feature(feature) => match feature.kind {
                FeatureKind::Shape => 0.5,
                FeatureKind::Script => 0.3,
                FeatureKind::Character => 0.3,
                FeatureKind::Pair | FeatureKind::WidePair => 0.06,
                FeatureKind::Triple | FeatureKind::WideTriple => 0.11,
            },
            Self::UnknownFeature(feature) => match feature.kind {
                FeatureKind::Shape => 0.3,
                FeatureKind::Script => 0.2,
                FeatureKind::Character => 0.1,
                FeatureKind::Pair | FeatureKind::WidePair => 0.12,
                FeatureKind::Triple | FeatureKind::WideTriple => 0.15,
            },
            Self::Evidence(FeatureKind::Character, _) => 0.05,
            Self::Evidence(..) => 0.012,
            Self::KnownShape(_) => 1.0,
            Self::Tokens(_, Group::Word) => 0.04,
            Self::Tokens(..) => 0.12,
            Self::ShapeTokens(..) => 0.03,
            Self::Splits(..) => 0.08,
            Self::Longer(..) => 0.4,
            Self::Text(_, Group::Digits) => 0.1,
            Self::Text(..) => 0.3,
            Self::Chunk(chunk) if chunk.kind == ChunkKind::Digits => 0.1,
            Self::Chunk(_) => 0.35,
        }
    }
}

pub(crate) struct Features<'a> {
    vocabularies: &'a Vocabularies,
    contexts: &'a [String],
    known: FxHashSet<Chunk<'a>>,
    evidence: Evidence,
}

impl<'a> Features<'a> {
    /// The chunks of `contexts` count as known to the vocabularies.
    pub(crate) fn new(vocabularies: &'a Vocabularies, contexts: &'a [String]) -> Self {
        Self {
            vocabularies,
            contexts,
            known: contexts
                .iter()
                .flat_map(|text| chunks::split(text))
                .collect(),
            evidence: evidence::gather(vocabularies),
        }
    }

    /// The spelling features that the vocabularies say something of.
    pub(crate) fn with_evidence(&self) -> impl Iterator<Item = Feature> {
        self.evidence.keys().copied()
    }

    /// The terms that a spelling feature brings to a chunk that no vocabulary knows.
    pub(crate) fn evidence(&self, feature: Feature) -> impl Iterator<Item = (Term<'a>, f64)> {
        let figures = self.evidence.get(&feature).into_iter().flatten();
        figures.map(move |&(size, figure)| (Term::Evidence(feature.kind, size), figure))
    }

    /// The known chunks in a fixed order, some of them more than once.
    pub(crate) fn known(&self) -> impl Iterator<Item = Chunk<'a>> + use<'a> {
        self.contexts.iter().flat_map(|text| chunks::split(text))
    }

    /// The features of a chunk, with their values.
    pub(crate) fn of(&self, chunk: Chunk<'a>) -> Vec<(Term<'a>, f64)> {
        let group = Group::of(&chunk);
        let is_known = self.known.contains(&chunk);
        let mut found = vec![
            (Term::Chunk(chunk), 1.0),
            (Term::Text(chunk.text.to_lowercase(), group), 1.0),
        ];
        if chunk.kind == ChunkKind::Run {
            // Features would repeat with the character, and so make every run's cost a straight
            // line.
            for (length, c) in chunk.text.chars().enumerate() {
                found.extend([Some(c), None].map(|c| (Term::Longer(c, length), 1.0)));
            }
        } else {
            spelling::features(&chunk, |feature| {
                found.push((Term::Feature(feature), 1.0));
                if !is_known {
                    found.push((Term::UnknownFeature(feature), 1.0));
                    found.extend(self.evidence(feature));
                }
            });
        }
        if is_known {
            found.push((Term::KnownShape(chunk.shape()), 1.0));
            for (reading, extra) in self.extra_tokens(&chunk) {
                found.push((Term::Tokens(reading, group), extra));
                found.push((Term::ShapeTokens(reading, chunk.shape()), extra));
                found.push((Term::Splits(reading, group), 1.0));
            }
        }
        found
    }

    /// The readings that take more than one token, and how many more.
    fn extra_tokens(&self, chunk: &Chunk) -> Vec<(Reading, f64)> {
        let written = format!("{}{}", if chunk.opens { " " } else { "" }, chunk.text);
        let plain = match Group::of(chunk) {
            Group::Word => format!(" {}", chunk.text.to_lowercase()),
            _ => chunk.text.to_owned(),
        };
        let mut found = Vec::new();
        for (as_written, text) in [(true, &written), (false, &plain)] {
            for (size, length) in self.vocabularies.lengths(text) {
                if length > 1 {
                    found.push((Reading { size, as_written }, (length - 1) as f64));
                }
            }
        }
        found
    }
}
