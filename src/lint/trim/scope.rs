//! The files that a section is about, by its heading, the paths that it names or its code, and how
//! many sessions would load a rule for them.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::section::{Makeup, Section};
use crate::lint::input::LintInput;
use crate::lint::mentions::{self, Setting};
use crate::spec::placement::{PLACEMENT, SourceLanguage};
use crate::spec::{LINT_TABLE, NAMES};
use crate::text::{lines, paths, phrase};
use crate::tokens::Tokens;
use crate::workspace::instructions::globs::{self, PatternQuery};
use crate::workspace::{Document, Scope};

/// So many source files, spread evenly, stand for all.
const MAX_SAMPLES: usize = 300;

/// Some `paths`, and what shows that they are right.
#[derive(Clone, Debug)]
pub(super) struct Evidence {
    pub paths: Vec<String>,
    pub reason: String,
    /// The one folder that they cover, if that is all.
    pub dir: Option<PathBuf>,
    /// Whether they cover the paths that the section names, which is a fact and no guess.
    pub is_by_paths: bool,
}

/// The paths that a section names, each weighed by where it does so.
type Weights = BTreeMap<PathBuf, usize>;

/// What the repository's own files say. Each answer takes a pass over all of them, so it is kept.
pub(super) struct Scopes<'s> {
    input: &'s LintInput<'s>,
    extensions: OnceCell<FxHashMap<&'s OsStr, usize>>,
    /// For each topic that has come up, its patterns that match a file.
    topics: RefCell<BTreeMap<usize, Vec<String>>>,
    sources: OnceCell<Vec<&'s Path>>,
    shares: RefCell<FxHashMap<Vec<String>, f64>>,
}

impl<'s> Scopes<'s> {
    pub(super) fn new(input: &'s LintInput<'s>) -> Self {
        Self {
            input,
            extensions: OnceCell::new(),
            topics: RefCell::default(),
            sources: OnceCell::new(),
            shares: RefCell::default(),
        }
    }

    /// By a language or a topic in `words`, which are a heading's.
    pub(super) fn by_heading(&self, words: &str) -> Option<Evidence> {
        let says = |cue| format!("its heading says \"{cue}\"");
        for (place, topic) in PLACEMENT.topics.iter().enumerate() {
            if let Some(cue) = topic.cues.find(words)
                && let Some(evidence) = Evidence::new(self.topic_paths(place), says(cue))
            {
                return Some(evidence);
            }
        }
        let mut languages = PLACEMENT.languages.iter();
        let cue = languages.find_map(|language| language.cues.find(words));
        let named = || self.patterns(|language| language.cues.occur_in(words));
        let by_language = cue.and_then(|cue| Evidence::new(named(), says(cue)));
        by_language.or_else(|| {
            let reason = format!("\"{}\" concerns source code", PLACEMENT.code.find(words)?);
            Evidence::new(self.main_patterns(), reason)
        })
    }

    /// By the language of its examples.
    pub(super) fn by_code(&self, makeup: &Makeup) -> Option<Evidence> {
        let bytes_of = |language: &SourceLanguage| -> usize {
            let blocks = makeup.code.iter().filter(|(tag, _)| language.tags.has(tag));
            blocks.map(|(_, bytes)| bytes).sum()
        };
        let first = PLACEMENT.languages.iter().find(|it| bytes_of(it) > 0)?;
        let reason = format!("its examples are in {}", first.cues.0[0]);
        let bytes: usize = PLACEMENT.languages.iter().map(bytes_of).sum();
        let is_much =
            bytes > makeup.commands && makeup.share(bytes) >= PLACEMENT.shares.main_language;
        is_much.then(|| Evidence::new(self.patterns(|it| bytes_of(it) > 0), reason))?
    }

    /// By the many functions and types that it names.
    pub(super) fn by_symbols(&self, makeup: &Makeup, tokens: Tokens) -> Option<Evidence> {
        let wanted = &PLACEMENT.symbols;
        let is_dense =
            makeup.symbols >= wanted.least && makeup.symbols as Tokens * wanted.every >= tokens;
        let reason = format!("it names {} functions and types", makeup.symbols);
        is_dense.then(|| Evidence::new(self.main_patterns(), reason))?
    }

    /// By the folders in which nearly all the paths that it names lie, and the few others.
    pub(super) fn by_mentions(
        &self,
        document: &Document,
        dir: &Path,
        part: &Section,
    ) -> Option<Evidence> {
        let cwd = self.input.cwd();
        let mentioned = self.mentioned(document, dir, part);
        let dirs = self.main_dirs(&mentioned, &phrase::spaced_words(&part.title))?;
        let names = Vec::from_iter(dirs.iter().map(|it| paths::relative(cwd, it) + "/"));
        let reason = format!("it names paths in {}", names.join(" and "));
        let mut evidence = self.of_dirs(&dirs, reason);
        evidence.is_by_paths = true;

        let mut others: Vec<_> = mentioned.keys().collect();
        // A folder at the top is most often named in passing, and would take in far too much.
        others.retain(|it| it.parent() != Some(cwd) && !dirs.iter().any(|dir| it.starts_with(dir)));
        // A folder stands for the paths below it, which follow it in this order.
        others.dedup_by(|later, sooner| later.starts_with(sooner));
        others.truncate(PLACEMENT.max_other_paths);
        Some(evidence.widened(others.into_iter().map(|path| self.pattern(path)).collect()))
    }

    /// The narrowest folder that has nearly all the weight, or else a few at the top that have.
    fn main_dirs<'m>(&self, mentioned: &'m Weights, heading: &str) -> Option<Vec<&'m Path>> {
        let cwd = self.input.cwd();
        let mut by_dir = BTreeMap::<&Path, usize>::new();
        for (path, weight) in mentioned {
            let is_file = !self.input.reader().is_dir(path);
            let dirs = path.ancestors().skip(usize::from(is_file));
            for dir in dirs.take_while(|dir| *dir != cwd) {
                *by_dir.entry(dir).or_default() += weight;
            }
        }
        let weights = &PLACEMENT.weights;
        let enough = mentioned.values().sum::<usize>() as f64 * PLACEMENT.shares.mentions;
        // A folder sorts after those above it, so the last is the narrowest.
        for (&dir, &weight) in by_dir.iter().rev().filter(|(_, it)| **it as f64 >= enough) {
            let name = dir.file_name().unwrap_or_default().to_string_lossy();
            let is_named = heading.contains(&phrase::spaced_words(&name));
            // One mention will do if it is of the folder itself, and stands at the top.
            if weight >= weights.needed || is_named || mentioned.get(dir) >= Some(&weights.lead) {
                return Some(vec![dir]);
            }
        }
        let mut tops = Vec::from_iter(by_dir);
        tops.retain(|(dir, _)| dir.parent() == Some(cwd));
        tops.sort_by_key(|(_, weight)| Reverse(*weight));
        tops.truncate(PLACEMENT.max_folders);
        let weight: usize = tops.iter().map(|(_, weight)| weight).sum();
        let is_clear = weight as f64 >= enough && weight >= PLACEMENT.max_folders * weights.needed;
        is_clear.then(|| tops.into_iter().map(|(dir, _)| dir).collect())
    }

    pub(super) fn of_dirs(&self, dirs: &[&Path], reason: String) -> Evidence {
        Evidence {
            paths: dirs.iter().map(|dir| self.pattern(dir)).collect(),
            reason,
            dir: matches!(dirs, [_]).then(|| dirs[0].to_owned()),
            is_by_paths: false,
        }
    }

    /// The pattern for a file, or for all in a folder.
    fn pattern(&self, path: &Path) -> String {
        let name = paths::relative(self.input.cwd(), path);
        // A bracket would open a class, as in `app/[id]`.
        let name = name.replace('[', r"\[").replace(']', r"\]");
        if !self.input.reader().is_dir(path) {
            name
        } else if name.contains('/') {
            name + "/**"
        } else {
            // The client drops a final `/**`, and a bare name then matches at any depth.
            name + "/**/*"
        }
    }

    /// The patterns of a scope that match some file, as they are written.
    pub(super) fn live(&self, scope: &Scope) -> Vec<String> {
        let queries = scope.wanted().map(|pattern| PatternQuery {
            base: self.input.cwd(),
            lines: &pattern.lines,
        });
        let queries: Vec<_> = queries.collect();
        let matches = globs::first_matches(self.input.repository.paths(), &queries);
        // If the search is given up, no pattern counts as live.
        let found = scope.wanted().zip(matches.unwrap_or_default());
        let live = found.filter(|(_, path)| path.is_some());
        live.map(|(pattern, _)| pattern.written.clone()).collect()
    }

    /// The paths that a section is about, each with its weight. A page to read, a script to run and
    /// a file at the top are not its subject.
    fn mentioned(&self, document: &Document, dir: &Path, part: &Section) -> Weights {
        let raw = &document.raw[..part.range.end];
        let line_end = |at: usize| raw[at..].find('\n').map(|bytes| at + bytes);
        let start = part.range.start;
        let heading_end = line_end(start).filter(|_| raw[start..].starts_with('#'));
        let heading_end = heading_end.unwrap_or(start);
        let lead_end = line_end(lines::skip_blank(raw, heading_end)).unwrap_or(raw.len());

        let mut mentioned = Weights::new();
        for mention in mentions::find(document, part.range.clone()) {
            if mention.setting != Setting::Commands
                && let Some(path) = self.input.paths.resolve(mention.path, dir)
                && self.may_be_subject(&path)
            {
                let weight = match mention.span.start {
                    at if at < heading_end => PLACEMENT.weights.heading,
                    at if at < lead_end => PLACEMENT.weights.lead,
                    _ => PLACEMENT.weights.body,
                };
                let known = mentioned.entry(path).or_default();
                // A path that is named twice counts once, at its best place.
                *known = weight.max(*known);
            }
        }
        mentioned
    }

    fn may_be_subject(&self, path: &Path) -> bool {
        path.strip_prefix(self.input.cwd()).is_ok_and(|below| {
            let depth = below.iter().count();
            (depth > 1 || (depth == 1 && self.input.reader().is_dir(path)))
            && !below.starts_with(&NAMES.config_dir)
            && !LINT_TABLE.names.is_markdown(path)
            // No pattern can spell these.
            && !below.to_string_lossy().contains([',', '{', '!', '#'])
        })
    }

    fn topic_paths(&self, place: usize) -> Vec<String> {
        let mut topics = self.topics.borrow_mut();
        let paths = topics.entry(place).or_insert_with(|| {
            let scope = self.input.scope_of(&PLACEMENT.topics[place].paths);
            scope.map(|scope| self.live(&scope)).unwrap_or_default()
        });
        paths.clone()
    }

    /// One pattern for each extension of the wanted languages that a file has.
    fn patterns(&self, is_wanted: impl Fn(&SourceLanguage) -> bool) -> Vec<String> {
        let mut patterns = Vec::new();
        let wanted = PLACEMENT.languages.iter().filter(|it| is_wanted(it));
        for extension in wanted.flat_map(|language| &language.extensions) {
            let pattern = format!("**/*.{extension}");
            if self.count(extension) > 0 && !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
        patterns
    }

    fn main_patterns(&self) -> Vec<String> {
        let files = |language: &SourceLanguage| self.count(&language.extensions[0]) as f64;
        let all: f64 = PLACEMENT.languages.iter().map(files).sum();
        self.patterns(|language| files(language) >= all * PLACEMENT.shares.main_language)
    }

    fn count(&self, extension: &str) -> usize {
        let counts = self.extensions.get_or_init(|| {
            let mut counts = FxHashMap::default();
            for extension in self.files().filter_map(Path::extension) {
                *counts.entry(extension).or_default() += 1;
            }
            counts
        });
        counts.get(OsStr::new(extension)).copied().unwrap_or(0)
    }

    fn files(&self) -> impl Iterator<Item = &'s Path> {
        let all = self.input.repository.paths().iter().map(PathBuf::as_path);
        all.filter(|path| path.starts_with(self.input.cwd()))
    }

    /// How many sessions would load a rule, from 0 to 1. Nearly every session reads source code, so
    /// that is the share of the source files that its patterns match.
    pub(super) fn share(&self, patterns: &[String]) -> f64 {
        let mut shares = self.shares.borrow_mut();
        *shares.entry(patterns.to_vec()).or_insert_with(|| {
            let sources = self.sources.get_or_init(|| self.sample());
            let is_matched = matcher(self.input, patterns);
            let matched = sources.iter().filter(|path| is_matched(path)).count();
            matched as f64 / sources.len().max(1) as f64
        })
    }

    pub(super) fn is_narrow(&self, evidence: &Evidence) -> bool {
        self.share(&evidence.paths) <= PLACEMENT.shares.sources
    }

    /// Source files other than tests. In many repositories most files are tests, and a rule for
    /// all the rest would then seem narrow.
    fn sample(&self) -> Vec<&'s Path> {
        let known = PLACEMENT.languages.iter().flat_map(|it| &it.extensions);
        let known = known.chain(&PLACEMENT.other_extensions.0);
        let known: HashSet<_> = known.map(OsStr::new).collect();
        let sources = Vec::from_iter(self.files().filter(|path| {
            path.extension().is_some_and(|own| known.contains(own))
                && !LINT_TABLE.names.foreign_dirs.lead_to(path)
        }));
        let is_test = matcher(self.input, &PLACEMENT.tests);
        let stride = sources.len().div_ceil(MAX_SAMPLES).max(1);
        let samples = sources.into_iter().step_by(stride);
        samples.filter(|path| !is_test(path)).collect()
    }
}

impl Evidence {
    fn new(paths: Vec<String>, reason: String) -> Option<Self> {
        (!paths.is_empty()).then_some(Self {
            paths,
            reason,
            dir: None,
            is_by_paths: false,
        })
    }

    /// With more patterns.
    pub(super) fn widened(mut self, more: Vec<String>) -> Self {
        for pattern in more {
            if !self.paths.contains(&pattern) {
                self.paths.push(pattern);
                self.dir = None;
            }
        }
        self
    }
}

/// Tells whether reading a file loads a rule with these patterns.
pub(super) fn matcher<'m>(
    input: &'m LintInput,
    patterns: &[String],
) -> impl Fn(&Path) -> bool + use<'m> {
    let scope = input.scope_of(patterns);
    let cwd = input.cwd();
    move |path| {
        let is_matched = |below| scope.as_ref().is_none_or(|it| it.matching(below).is_some());
        path.strip_prefix(cwd).is_ok_and(is_matched)
    }
}
