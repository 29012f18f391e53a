//! Matches paths in the client's dialect of `.gitignore`, in which `paths` are written.
//!
//! It differs from git's and the glob library's: it ignores case beyond ASCII, `?` is a character
//! and not a byte, and a class has neither negation nor names. Nothing is compiled, so hundreds of
//! rules cost little.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::Chars;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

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

/// A path that each query matches, if there is one, in time that grows with the paths and the
/// patterns, and not with their product. One pass notes where each whole word of a pattern occurs,
/// and a pattern is tried only on the paths that have its rarest word.
pub(crate) fn first_matches<'p>(
    paths: &'p [PathBuf],
    queries: &[PatternQuery],
) -> Result<Vec<Option<&'p Path>>, TooMany> {
    let wanted = queries.iter().flat_map(|query| {
        let lines = query.lines.iter();
        lines.flat_map(|line| words(query.base, line))
    });
    let index = WordIndex::new(paths, wanted);
    let spent = AtomicUsize::new(0);
    let found = queries
        .par_iter()
        .map(|it| first_match(paths, &index, it, &spent));
    found.collect()
}

/// `spent` counts the paths that all queries together have tried.
fn first_match<'p>(
    paths: &'p [PathBuf],
    index: &WordIndex,
    query: &PatternQuery,
    spent: &AtomicUsize,
) -> Result<Option<&'p Path>, TooMany> {
    for line in query.lines {
        // The client drops a line that it can't read, and keeps the others.
        let Some(wildcard) = Wildcard::parse(line) else {
            continue;
        };
        let candidates = index.candidates(words(query.base, line));
        let found = candidates.iter().position(|&at| {
            let below = paths[at as usize].strip_prefix(query.base);
            below.is_ok_and(|relative| wildcard.takes_in(relative))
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
        // One buffer serves all paths, of which there may be a million.
        let mut lower = Vec::<u8>::new();
        // With no word to look for, the pass is skipped.
        for (at, path) in (0..).zip(if holders.is_empty() { &[] } else { paths }) {
            lower.clear();
            lower.extend(path.as_os_str().as_encoded_bytes());
            lower.make_ascii_lowercase();
            let words = lower.split(|byte| !byte.is_ascii_alphanumeric());
            for word in words.filter(|word| !word.is_empty()) {
                if let Some(holders) = holders.get_mut(word) {
                    holders.push(at);
                }
            }
        }
        let all = (0..).take(paths.len()).collect();
        Self { holders, all }
    }

    fn candidates(&self, words: impl Iterator<Item = Vec<u8>>) -> &[u32] {
        let holders = words.map(|word| &self.holders[&word]);
        holders.min_by_key(|it| it.len()).unwrap_or(&self.all)
    }
}

/// The words that every match must hold: those of the base, and those of the line that touch no
/// wildcard.
fn words<'w>(base: &'w Path, line: &'w str) -> impl Iterator<Item = Vec<u8>> {
    let is_wild = |byte: &u8| b"*?[\\".contains(byte);
    // The letters of a class, or after an escape, are no word.
    let plain = line.find(['[', '\\']).map_or(line, |at| &line[..=at]);
    let is_gap = move |byte: &u8| !byte.is_ascii_alphanumeric() && !is_wild(byte);
    let base = base.as_os_str().as_encoded_bytes();
    let above = base.split(|byte| !byte.is_ascii_alphanumeric());
    let own = plain.as_bytes().split(is_gap);
    own.chain(above)
        .filter(move |word| !word.is_empty() && !word.iter().any(is_wild))
        .map(<[u8]>::to_ascii_lowercase)
}

/// One line of patterns.
#[derive(Clone, Debug)]
pub(crate) struct Wildcard {
    undoes: bool,
    dirs_only: bool,
    steps: Vec<Part<NamePattern>>,
}

/// A pattern is a list of parts at two levels: of names in a path, and of letters in a name.
#[derive(Clone, Debug)]
enum Part<T> {
    AnyRun,
    One(T),
}

type NamePattern = Vec<Part<CharPattern>>;

#[derive(Clone, Debug)]
enum CharPattern {
    Any,
    Exactly(char),
    Among(Box<[RangeInclusive<char>]>),
}

impl Wildcard {
    /// A comment, or a line with an unclosed `[`, gives none.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        if line.starts_with('#') {
            return None;
        }
        let line = line.to_lowercase();
        let undoes = line.starts_with('!');
        let line = line.strip_prefix('!').unwrap_or(&line);
        let dirs_only = line.ends_with('/');
        let line = line.strip_suffix('/').unwrap_or(line);
        // A bare name matches at any depth.
        let mut steps = Vec::from_iter((!line.contains('/')).then_some(Part::AnyRun));
        for step in line.strip_prefix('/').unwrap_or(line).split('/') {
            steps.push(match step {
                "**" => Part::AnyRun,
                _ => Part::One(name(step)?),
            });
        }
        if line.ends_with("/**") && !dirs_only {
            // It names what is in a folder, and not the folder.
            steps.push(Part::One(vec![Part::AnyRun]));
        }
        Some(Self {
            undoes,
            dirs_only,
            steps,
        })
    }

    /// Whether this line alone takes in a file.
    pub(crate) fn takes_in(&self, relative: &Path) -> bool {
        let names = names(relative);
        !self.undoes && (1..=names.len()).any(|depth| self.matches(&names, depth))
    }

    /// Whether it matches the file with these names, or the folder `depth` steps down on the way.
    fn matches(&self, names: &[Vec<char>], depth: usize) -> bool {
        let fits_name = |own: &NamePattern, name: &Vec<char>| fits(own, name, CharPattern::admits);
        (depth < names.len() || !self.dirs_only) && fits(&self.steps, &names[..depth], fits_name)
    }
}

impl CharPattern {
    fn admits(&self, ch: &char) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(own) => own == ch,
            Self::Among(ranges) => ranges.iter().any(|range| range.contains(ch)),
        }
    }
}

/// The owner of the line that takes in a file. The last line to match a name decides, and once a
/// folder is taken in, nothing below it can be taken out again.
pub(crate) fn taking_in<'l, T>(lines: &'l [(Wildcard, T)], relative: &Path) -> Option<&'l T> {
    let names = names(relative);
    (1..=names.len()).rev().find_map(|depth| {
        let (line, owner) = lines.iter().rfind(|it| it.0.matches(&names, depth))?;
        (!line.undoes).then_some(owner)
    })
}

fn names(path: &Path) -> Vec<Vec<char>> {
    path.iter()
        .map(|name| name.to_string_lossy().to_lowercase().chars().collect())
        .collect()
}

/// Only the latest run is ever lengthened, which is enough, and keeps a pattern of many runs cheap.
fn fits<P, T>(pattern: &[Part<P>], items: &[T], fits_one: impl Fn(&P, &T) -> bool) -> bool {
    let mut part = 0;
    let mut item = 0;
    let mut latest_run = None;
    while item < items.len() {
        match (pattern.get(part), latest_run) {
            (Some(Part::AnyRun), _) => {
                part += 1;
                latest_run = Some((part, item));
            }
            (Some(Part::One(one)), _) if fits_one(one, &items[item]) => {
                part += 1;
                item += 1;
            }
            // A mismatch: the latest run takes one more item, and the parts after it start over.
            (_, Some((after_run, run_end))) => {
                part = after_run;
                item = run_end + 1;
                latest_run = Some((part, item));
            }
            (_, None) => return false,
        }
    }
    pattern[part..].iter().all(|it| matches!(it, Part::AnyRun))
}

fn name(written: &str) -> Option<NamePattern> {
    let mut chars = written.chars();
    let mut parts = Vec::new();
    while let Some(ch) = chars.next() {
        parts.push(match ch {
            '*' => Part::AnyRun,
            '?' => Part::One(CharPattern::Any),
            '[' => Part::One(class(&mut chars)?),
            '\\' => Part::One(CharPattern::Exactly(chars.next()?)),
            _ => Part::One(CharPattern::Exactly(ch)),
        });
    }
    Some(parts)
}

/// Reads a class whose `[` has been read.
fn class(chars: &mut Chars) -> Option<CharPattern> {
    let (inside, after) = chars.as_str().split_once(']')?;
    *chars = after.chars();
    let inside: Vec<_> = inside.chars().collect();
    let mut rest = inside.as_slice();
    let mut ranges = Vec::new();
    // A lone character is a range from itself to itself.
    while let [first, '-', last, more @ ..] | [first @ last, more @ ..] = rest {
        ranges.push(*first..=*last);
        rest = more;
    }
    Some(CharPattern::Among(ranges.into()))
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
