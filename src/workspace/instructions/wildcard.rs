//! The client's dialect of `.gitignore`, in which `paths` are written.
//!
//! It differs from git's and the glob library's: it ignores case beyond ASCII, `?` is a character
//! and not a byte, and a class has neither negation nor names. Nothing is compiled, so hundreds of
//! rules cost little.

use std::ops::RangeInclusive;
use std::path::Path;
use std::str::Chars;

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
        let line = Some(line)
            .filter(|line| !line.starts_with('#'))?
            .to_lowercase();
        let (undoes, line) = line
            .strip_prefix('!')
            .map_or((false, &*line), |rest| (true, rest));
        let (dirs_only, line) = line
            .strip_suffix('/')
            .map_or((false, line), |rest| (true, rest));
        let mut steps = if line.contains('/') {
            Vec::new()
        } else {
            vec![Part::AnyRun]
        };
        for step in line.strip_prefix('/').unwrap_or(line).split('/') {
            steps.push(if step == "**" {
                Part::AnyRun
            } else {
                Part::One(name(step)?)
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
        !self.undoes
            && (1..=names.len()).any(|depth| self.matches(&names[..depth], depth < names.len()))
    }

    fn matches(&self, names: &[Vec<char>], is_dir: bool) -> bool {
        let fits_name =
            |pattern: &NamePattern, name: &Vec<char>| fits(pattern, name, CharPattern::admits);
        (is_dir || !self.dirs_only) && fits(&self.steps, names, fits_name)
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
        let (line, owner) = lines
            .iter()
            .rfind(|(line, _)| line.matches(&names[..depth], depth < names.len()))?;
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
    pattern[part..]
        .iter()
        .all(|part| matches!(part, Part::AnyRun))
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
    while let [first, '-', last, more @ ..] | [first @ last, more @ ..] = rest {
        ranges.push(*first..=*last);
        rest = more;
    }
    Some(CharPattern::Among(ranges.into()))
}
