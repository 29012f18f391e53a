//! The format of `rules/tokens.bin`, which is read where it lies, with no parsing.
//!
//! The file is a list of four-byte records, little-endian. The first [`SLOTS`] hold a feature's
//! weight for each family. The rest are a hash table with linear probing: a chunk's 16-bit
//! fingerprint, then its cost for each family.

use super::chunks::Chunk;
use super::spelling::{FLOOR, SLOTS};
use super::{Family, Tokens, chunks, spelling};

/// A figure for each of [`Family::ALL`].
pub type PerFamily = [f64; 2];

type RawRecord = [u8; 4];

const VACANT: RawRecord = [0; 4];

/// Weights and costs are whole numbers of this many parts of a token, so that sums are exact.
const PARTS: i64 = 1024;

/// A bound for unlisted chunks. Without it, an endless word whose features weigh less than nothing
/// would be one token.
const MAX_CHARS_TO_A_TOKEN: i64 = 8;

/// A view of the fitted figures.
#[derive(Clone, Copy)]
pub struct CostTable<'a> {
    weights: &'a [RawRecord],
    listed: &'a [RawRecord],
}

impl<'a> CostTable<'a> {
    /// Views bytes that [`encode`] made.
    pub fn new(bytes: &'a [u8]) -> Self {
        let (weights, listed) = bytes.as_chunks().0.split_at(SLOTS);
        Self { weights, listed }
    }

    /// The sum of the costs of the text's chunks, rounded once.
    pub fn count(&self, text: &str, family: Family) -> Tokens {
        let text = chunks::normalize(text);
        let mut parts = 0;
        for chunk in chunks::split(&text) {
            // The copy lets a chunk stay in registers on the usual way, where it is listed.
            parts += match self.listed_cost(&chunk, family) {
                Some(cost) => cost,
                None => self.spelled_cost(Chunk { ..chunk }, family),
            };
        }
        (parts + PARTS / 2) / PARTS
    }

    #[inline(always)]
    fn listed_cost(&self, chunk: &Chunk, family: Family) -> Option<i64> {
        let key = Key::new(chunk);
        let record = self.listed[key.find(self.listed)];
        (record != VACANT).then(|| expand(record[2 + family as usize]))
    }

    #[inline(never)]
    fn spelled_cost(&self, chunk: Chunk, family: Family) -> i64 {
        let mut score = 0;
        spelling::features(&chunk, |feature| {
            score += i64::from(i16::from_le_bytes(
                self.weights[feature.slot].as_chunks().0[family as usize],
            ));
        });
        let cost = (spelling::cost(score as f64 / PARTS as f64) * PARTS as f64) as i64;
        cost.max(chunk.text.chars().count() as i64 * PARTS / MAX_CHARS_TO_A_TOKEN)
    }
}

/// The bytes of a table with a weight for each of the [`SLOTS`], and these costs. Earlier chunks
/// are found sooner.
pub fn encode(weights: &[PerFamily], costs: &[(Chunk, PerFamily)]) -> Vec<u8> {
    assert_eq!(weights.len(), SLOTS);
    // A fifth of the records stay vacant, which ends every search soon.
    let mut listed = vec![VACANT; costs.len() * 5 / 4 + 1];
    for (chunk, cost) in costs {
        let key = Key::new(chunk);
        let place = key.find(&listed);
        if listed[place] == VACANT {
            listed[place] = [
                key.fingerprint[0],
                key.fingerprint[1],
                compress(cost[0]),
                compress(cost[1]),
            ];
        }
    }
    let weights = weights
        .as_flattened()
        .iter()
        .map(|weight| (weight * PARTS as f64).round() as i16);
    weights
        .flat_map(i16::to_le_bytes)
        .chain(listed.into_flattened())
        .collect()
}

/// A cost in one byte. The steps are finest just above the floor, where the commonest chunks are.
fn compress(cost: f64) -> u8 {
    ((cost - FLOOR) * PARTS as f64).sqrt().round() as u8
}

fn expand(code: u8) -> i64 {
    (FLOOR * PARTS as f64) as i64 + i64::from(code).pow(2)
}

/// Where a chunk belongs in the hash table, and how it is recognised there.
struct Key {
    position: u32,
    fingerprint: [u8; 2],
}

impl Key {
    #[inline(always)]
    fn new(chunk: &Chunk) -> Self {
        let mix = |hash: u64, byte: u8| {
            (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let hash = chunk.text.bytes().fold(mix(1 << 32, chunk.shape()), mix);
        Self {
            position: (hash >> 32) as u32,
            fingerprint: ((hash >> 16) as u16).max(1).to_le_bytes(),
        }
    }

    /// The index of this key's record, or of the vacant one where it would go.
    #[inline(always)]
    fn find(&self, records: &[RawRecord]) -> usize {
        let mut index = ((u64::from(self.position) * records.len() as u64) >> 32) as usize;
        while records[index][..2] != self.fingerprint && records[index] != VACANT {
            index = if index + 1 == records.len() {
                0
            } else {
                index + 1
            };
        }
        index
    }
}
