//! What the fit may know about a piece, and how much each fact is expected to matter.

use ctxplan::tokens::pieces::{self, Kind, Piece};
use ctxplan::tokens::spelling::{self, Clue, Sort};
use rustc_hash::FxHashSet;

use crate::vocabulary::Vocabularies;

/// One term of a piece's score.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Feature<'a> {
    /// A clue of any piece.
    Clue(Clue),
    /// A clue of a piece that no vocabulary knows, where spelling has more to explain.
    UnknownClue(Clue),
    /// The shape of a piece that a vocabulary knows.
    KnownShape(u8),
    /// The tokens past the first that a vocabulary needs.
    Tokens(Reading, Group),
    /// The same, for one shape of piece.
    ShapeTokens(Reading, u8),
    /// A vocabulary needs more than one token.
    Splits(Reading, Group),
    /// A run is longer than this, for one character or for all.
    Longer(Option<char>, usize),
    /// The text, in any case and surroundings.
    Text(String, Group),
    /// This very piece.
    Piece(Piece<'a>),
}

/// One way to encode a piece.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading {
    vocabulary: usize,
    cut: usize,
    as_written: bool,
}

/// Kinds of piece that behave alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Group {
    Word,
    Digits,
    Marks,
    Symbol,
}

impl Group {
    fn of(piece: &Piece) -> Self {
        match piece.kind {
            Kind::Lower | Kind::Title | Kind::Upper | Kind::Accented => Self::Word,
            Kind::Digits => Self::Digits,
            Kind::Punctuation | Kind::Run => Self::Marks,
            Kind::Symbol => Self::Symbol,
        }
    }
}

impl Feature<'_> {
    /// The standard deviation of the weight before any sample is seen.
    pub fn spread(&self) -> f64 {
        match self {
            Self::Clue(clue) => match clue.sort {
                Sort::Shape => 0.5,
                Sort::Script => 0.3,
                Sort::Character => 0.3,
                Sort::Pair => 0.06,
                Sort::Triple => 0.11,
            },
            Self::UnknownClue(clue) => match clue.sort {
                Sort::Shape => 0.3,
                Sort::Script => 0.2,
                Sort::Character => 0.1,
                Sort::Pair => 0.12,
                Sort::Triple => 0.15,
            },
            Self::KnownShape(_) => 1.0,
            Self::Tokens(_, Group::Word) => 0.04,
            Self::Tokens(..) => 0.12,
            Self::ShapeTokens(..) => 0.03,
            Self::Splits(..) => 0.08,
            Self::Longer(..) => 0.4,
            Self::Text(_, Group::Digits) => 0.1,
            Self::Text(..) => 0.3,
            Self::Piece(piece) if piece.kind == Kind::Digits => 0.1,
            Self::Piece(_) => 0.35,
        }
    }
}

pub struct Features<'a> {
    vocabularies: &'a Vocabularies,
    contexts: &'a [String],
    known: FxHashSet<Piece<'a>>,
}

impl<'a> Features<'a> {
    /// The pieces of `contexts` count as known to the vocabularies.
    pub fn new(vocabularies: &'a Vocabularies, contexts: &'a [String]) -> Self {
        Self { vocabularies, contexts, known: contexts.iter().flat_map(|text| pieces::split(text)).collect() }
    }

    /// The known pieces in a fixed order, some of them more than once.
    pub fn known(&self) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        self.contexts.iter().flat_map(|text| pieces::split(text))
    }

    /// The features of a piece, with their values.
    pub fn of(&self, piece: Piece<'a>) -> Vec<(Feature<'a>, f64)> {
        let group = Group::of(&piece);
        let is_known = self.known.contains(&piece);
        let mut found = vec![(Feature::Piece(piece), 1.0), (Feature::Text(piece.text.to_lowercase(), group), 1.0)];
        if piece.kind == Kind::Run {
            // Clues would repeat with the character, and so make every run's cost a straight line.
            for (length, c) in piece.text.chars().enumerate() {
                found.extend([Some(c), None].map(|c| (Feature::Longer(c, length), 1.0)));
            }
        } else {
            spelling::clues(&piece, |clue| {
                found.push((Feature::Clue(clue), 1.0));
                found.extend((!is_known).then_some((Feature::UnknownClue(clue), 1.0)));
            });
        }
        if is_known {
            found.push((Feature::KnownShape(piece.shape()), 1.0));
            for (reading, extra) in self.extra_tokens(&piece) {
                found.push((Feature::Tokens(reading, group), extra));
                found.push((Feature::ShapeTokens(reading, piece.shape()), extra));
                found.push((Feature::Splits(reading, group), 1.0));
            }
        }
        found
    }

    /// The readings that take more than one token, and how many more.
    fn extra_tokens(&self, piece: &Piece) -> Vec<(Reading, f64)> {
        let written = format!("{}{}", if piece.opens { " " } else { "" }, piece.text);
        let plain = match Group::of(piece) {
            Group::Word => format!(" {}", piece.text.to_lowercase()),
            _ => piece.text.to_owned(),
        };
        let mut found = Vec::new();
        for (vocabulary, ranks) in self.vocabularies.all().into_iter().enumerate() {
            for (as_written, text) in [(true, &written), (false, &plain)] {
                let split = ranks.lengths(text).into_iter().enumerate().filter(|&(_, length)| length > 1);
                found.extend(split.map(|(cut, length)| (Reading { vocabulary, cut, as_written }, (length - 1) as f64)));
            }
        }
        found
    }
}
