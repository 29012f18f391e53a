//! Finds a file for each of many patterns, in time that grows with the files and the patterns, not
//! with their product.
//!
//! `Wildcard` alone decides what matches. One pass over the paths notes where each whole word of a
//! pattern occurs, and a pattern is tried only on the paths that have its rarest word.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::wildcard::Wildcard;

/// The most paths that are tried for all patterns together. Only many patterns without a whole word
/// come near it.
const MAX_TRIES: usize = 5_000_000;

/// The lines of one pattern, and the folder that they start from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatternQuery<'q> {
    pub base: &'q Path,
    pub lines: &'q [String],
}

/// The search was given up after this many tries.
#[derive(Debug)]
pub(crate) struct TooMany(pub usize);

/// A path that each query matches, if there is one.
pub(crate) fn first_matches<'p>(
    paths: &'p [PathBuf],
    queries: &[PatternQuery],
) -> Result<Vec<Option<&'p Path>>, TooMany> {
    let index = WordIndex::new(
        paths,
        queries
            .iter()
            .flat_map(|query| query.lines.iter().flat_map(|it| words(query.base, it))),
    );
    let spent = AtomicUsize::new(0);
    queries
        .par_iter()
        .map(|query| first_match(paths, &index, query, &spent))
        .collect()
}

/// `spent` counts the paths that all queries together have tried.
fn first_match<'p>(
    paths: &'p [PathBuf],
    index: &WordIndex,
    query: &PatternQuery,
    spent: &AtomicUsize,
) -> Result<Option<&'p Path>, TooMany> {
    for line in query.lines {
        let Some(wildcard) = Wildcard::parse(line) else {
            continue;
        };
        let candidates = index.candidates(words(query.base, line));
        let found = candidates.iter().position(|&at| {
            paths[at as usize]
                .strip_prefix(query.base)
                .is_ok_and(|relative| wildcard.takes_in(relative))
        });
        let tries = found.map_or(candidates.len(), |found| found + 1);
        if spent.fetch_add(tries, Ordering::Relaxed) + tries > MAX_TRIES {
            return Err(TooMany(MAX_TRIES));
        }
        if let Some(found) = found {
            return Ok(Some(&paths[candidates[found] as usize]));
        }
    }
    Ok(None)
}

/// For each wanted word, the paths that hold it.
struct WordIndex {
    holders: FxHashMap<Vec<u8>, Vec<u32>>,
    all: Vec<u32>,
}

impl WordIndex {
    fn new(paths: &[PathBuf], wanted: impl Iterator<Item = Vec<u8>>) -> Self {
        let mut holders: FxHashMap<_, Vec<u32>> = wanted.map(|word| (word, Vec::new())).collect();
        let mut lower = Vec::new();
        for (at, path) in (0..).zip(if holders.is_empty() { &[] } else { paths }) {
            lower.clear();
            lower.extend(
                path.as_os_str()
                    .as_encoded_bytes()
                    .iter()
                    .map(u8::to_ascii_lowercase),
            );
            for word in lower
                .split(|byte| !byte.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty())
            {
                holders
                    .get_mut(word)
                    .into_iter()
                    .for_each(|holders| holders.push(at));
            }
        }
        Self {
            holders,
            all: (0..).take(paths.len()).collect(),
        }
    }

    fn candidates(&self, words: impl Iterator<Item = Vec<u8>>) -> &[u32] {
        words
            .map(|word| &self.holders[&word])
            .min_by_key(|holders| holders.len())
            .unwrap_or(&self.all)
    }
}

/// The words that every match must hold: those of the base, and those of the line that touch no
/// wildcard.
fn words<'w>(base: &'w Path, line: &'w str) -> impl Iterator<Item = Vec<u8>> {
    let is_wild = |byte: &u8| b"*?[\\".contains(byte);
    let before_classes = line
        .find(['[', '\\'])
        .map_or(line, |at| &line[..=at])
        .as_bytes();
    let own = before_classes.split(move |byte| !byte.is_ascii_alphanumeric() && !is_wild(byte));
    let above = base
        .as_os_str()
        .as_encoded_bytes()
        .split(|byte| !byte.is_ascii_alphanumeric());
    own.chain(above)
        .filter(move |word| !word.is_empty() && !word.iter().any(is_wild))
        .map(<[u8]>::to_ascii_lowercase)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config {
            cases: 400,
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn the_index_never_hides_a_match(
            paths in prop::collection::vec("/r(/[aAb]{1,2}([.é-][ab])?){1,3}", 1..12),
            line in r"/?((a|B|ab|\*|\?|\[ab\]|\\a|\.|é|-){1,2}/|\*\*/){0,2}(a|B|ab|\*|\?|\[ab\]|\.){1,3}",
        ) {
            let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
            let base = Path::new("/r");
            let wildcard = Wildcard::parse(&line).unwrap();
            let matches = |path: &&PathBuf| wildcard.takes_in(path.strip_prefix(base).unwrap());
            let slow = paths.iter().find(matches);
            let fast = first_matches(&paths, &[PatternQuery { base, lines: &[line] }]).unwrap();
            prop_assert_eq!(fast, [slow.map(PathBuf::as_path)]);
        }
    }
}
