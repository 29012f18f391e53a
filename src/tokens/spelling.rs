//! Scores any chunk by its spelling alone. It is how a chunk that the table doesn't list gets a
//! cost.
//!
//! A chunk gives features, each feature has a fitted weight, and the weights add up to a score.

use super::chunks::Chunk;

/// The kinds of feature. Each has its own slots, so that a rare triple can't collide with a weighty
/// shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FeatureKind {
    /// The kind of chunk, its edges and its length.
    Shape,
    /// A character's width in UTF-8, and its Unicode block.
    Script,
    /// A character beyond ASCII.
    Character,
    /// Two ASCII characters in a row.
    Pair,
    /// Three ASCII characters in a row.
    Triple,
    /// A pair with a character beyond ASCII. An unknown script must not borrow the weights of
    /// English.
    WidePair,
    /// A triple with a character beyond ASCII.
    WideTriple,
}

const SLOT_BITS: u32 = 14;

/// The number of weights that features share.
pub const SLOTS: usize = (FeatureKind::WideTriple as usize + 1) << SLOT_BITS;

/// One fact about a chunk's spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Feature {
    pub kind: FeatureKind,
    /// Which of the [`SLOTS`] weights is this feature's.
    pub slot: usize,
}

impl Feature {
    /// The feature of a character beyond ASCII. Those before Han, where the alphabets are, have a
    /// slot each. A later one shares its slot with the 63 that differ only in their last byte.
    pub fn character(c: char) -> Self {
        const HAN: usize = 0x3400;
        let kind = FeatureKind::Character;
        let code = c as usize;
        let index = if code < HAN { code } else { HAN + (code >> 6) };
        Self {
            kind,
            slot: (kind as usize) << SLOT_BITS | index.min((1 << SLOT_BITS) - 1),
        }
    }

    fn new(kind: FeatureKind, fact: u64) -> Self {
        let scattered = fact.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS);
        Self {
            kind,
            slot: (kind as usize) << SLOT_BITS | scattered as usize,
        }
    }
}

/// Gives `note` every feature of the chunk: a few for the whole, and a few for each character.
pub fn features(chunk: &Chunk, mut note: impl FnMut(Feature)) {
    const LONG: u64 = 16;
    let kind = chunk.kind as u64;
    let shape = u64::from(chunk.shape());
    let edge = |is_set: bool| u64::from(if is_set { ' ' } else { '\0' });
    let mut recent = edge(chunk.opens);
    let mut length = 0;
    for c in chunk.text.chars() {
        let code = u64::from(c.to_ascii_lowercase());
        if c.is_ascii() {
            note(Feature::new(FeatureKind::Script, shape));
        } else {
            note(Feature::new(
                FeatureKind::Script,
                1 << 8 | kind << 4 | c.len_utf8() as u64,
            ));
            note(Feature::new(FeatureKind::Script, (2 << 8) + block(c)));
            note(Feature::character(c));
        }
        recent = note_runs(recent, code, &mut note);
        length += 1;
    }
    note_runs(recent, edge(chunk.closes), &mut note);
    note(Feature::new(FeatureKind::Shape, shape));
    note(Feature::new(
        FeatureKind::Shape,
        length.min(LONG) << 5 | kind,
    ));
}

/// A number for the script of `c`: its block of 128 code points, but one number for all of Han and
/// one for Hangul.
fn block(c: char) -> u64 {
    let first = match c {
        '\u{4e00}'..='\u{9fff}' => '\u{4e00}',
        '\u{ac00}'..='\u{d7ff}' => '\u{ac00}',
        _ => c,
    };
    u64::from(first) >> 7
}

/// The least that a chunk costs. It is just under one token, because a token now and then spans two
/// chunks.
pub const FLOOR: f64 = 0.96;

/// How widely the bend in [`cost`] is rounded.
pub const BEND: f64 = 0.25;

/// The tokens of a chunk with this score: the floor plus the score, bent smoothly so that it stays
/// above the floor.
pub fn cost(score: f64) -> f64 {
    FLOOR + score.max(0.0) + BEND * (-score.abs() / BEND).exp().ln_1p()
}

/// Notes the pair and the triple that end in the character `next`. `recent` packs the characters
/// before it, and the result packs them with `next`.
fn note_runs(recent: u64, next: u64, note: &mut impl FnMut(Feature)) -> u64 {
    const CHAR_BITS: u32 = 21;
    const ASCII_BITS: u64 = 0x7f << (2 * CHAR_BITS) | 0x7f << CHAR_BITS | 0x7f;
    let recent = recent << CHAR_BITS | next;
    for (length, ascii, wide) in [
        (2, FeatureKind::Pair, FeatureKind::WidePair),
        (3, FeatureKind::Triple, FeatureKind::WideTriple),
    ] {
        let run = recent % (1 << (length * CHAR_BITS));
        let kind = if run & !ASCII_BITS == 0 { ascii } else { wide };
        note(Feature::new(kind, run));
    }
    recent
}
