//! The files that a section is about: by its heading, the paths that it names, or its code.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::section::{Makeup, SectionTree};
use super::start_file::StartFile;
use crate::lint::input::LintInput;
use crate::lint::mentions::{self, Setting};
use crate::spec::placement::{PLACEMENT, SourceLanguage};
use crate::spec::{LINT_TABLE, NAMES};
use crate::text::{paths, phrase};
use crate::tokens::Tokens;
use crate::workspace::instructions::globs::{self, PatternQuery};
use crate::workspace::{Document, Scope};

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

/// What the repository's own files say.
pub(super) struct Scopes<'s> {
    input: &'s LintInput<'s>,
    extensions: OnceCell<FxHashMap<&'s OsStr, usize>>,
    /// For each topic that has come up, its patterns that match a file.
    topics: RefCell<BTreeMap<usize, Vec<String>>>,
}

impl<'s> Scopes<'s> {
    pub(super) fn new(input: &'s LintInput<'s>) -> Self {
        Self {
            input,
            extensions: OnceCell::new(),
            topics: RefCell::default(),
        }
    }

    /// By a language or a topic in `words`, which are a heading's.
    pub(super) fn by_heading(&self, words: &str) -> Option<Evidence> {
        let of_topic = PLACEMENT
            .topics
            .iter()
            .enumerate()
            .find_map(|(place, topic)| {
                let cue = topic.cues.find(words)?;
                Evidence::new(
                    self.topic_paths(place),
                    format!("its heading says \"{cue}\""),
                )
            });
        let of_languages = || {
            let named: Vec<_> = PLACEMENT
                .languages
                .iter()
                .filter(|language| language.cues.occur_in(words))
                .collect();
            let cue = named.first()?.cues.find(words)?;
            Evidence::new(self.patterns(named), format!("its heading says \"{cue}\""))
        };
        let of_code = || {
            Evidence::new(
                self.main_patterns(),
                format!("\"{}\" concerns source code", PLACEMENT.code.find(words)?),
            )
        };
        of_topic.or_else(of_languages).or_else(of_code)
    }

    /// By the language of its examples.
    pub(super) fn by_code(&self, shape: &Makeup) -> Option<Evidence> {
        let bytes_of = |language: &SourceLanguage| {
            shape
                .code
                .iter()
                .filter(|(tag, _)| language.tags.has(tag))
                .map(|(_, bytes)| bytes)
                .sum::<usize>()
        };
        let shown: Vec<_> = PLACEMENT
            .languages
            .iter()
            .filter(|language| bytes_of(language) > 0)
            .collect();
        let bytes: usize = shown.iter().map(|language| bytes_of(language)).sum();
        let tag = &shown.first()?.cues.0[0];
        let evidence = Evidence::new(self.patterns(shown), format!("its examples are in {tag}"));
        evidence.filter(|_| {
            bytes > shape.commands && shape.share(bytes) >= PLACEMENT.shares.main_language
        })
    }

    /// By the many functions and types that it names.
    pub(super) fn by_symbols(&self, shape: &Makeup, tokens: Tokens) -> Option<Evidence> {
        let wanted = &PLACEMENT.symbols;
        let is_dense =
            shape.symbols >= wanted.least && shape.symbols as Tokens * wanted.every >= tokens;
        let reason = format!("it names {} functions and types", shape.symbols);
        is_dense.then(|| Evidence::new(self.main_patterns(), reason))?
    }

    /// By the folders in which nearly all the paths that it names lie, and the few others.
    pub(super) fn by_mentions(&self, file: &StartFile, part: &SectionTree) -> Option<Evidence> {
        let mentioned = self.mentioned(file.document, file.dir(), part);
        let all: usize = mentioned.values().sum();
        let words = phrase::spaced_words(&part.title);
        let mut by_dir = BTreeMap::<&Path, usize>::new();
        for (path, weight) in &mentioned {
            let dirs = path
                .ancestors()
                .skip(usize::from(!self.input.reader().is_dir(path)));
            for dir in dirs.take_while(|dir| *dir != self.input.cwd()) {
                *by_dir.entry(dir).or_default() += weight;
            }
        }
        let weights = &PLACEMENT.weights;
        let is_enough = |weight: usize| weight as f64 >= all as f64 * PLACEMENT.shares.mentions;
        let is_named = |dir: &Path| {
            words.contains(&phrase::spaced_words(
                &dir.file_name().unwrap_or_default().to_string_lossy(),
            ))
        };
        // One mention will do if it is of the folder itself, and stands at the top.
        let makes_case = |dir: &Path, weight: usize| {
            weight >= weights.needed || is_named(dir) || mentioned.get(dir) >= Some(&weights.lead)
        };

        // A folder sorts after those above it, so the last is the narrowest.
        let dirs = match by_dir
            .iter()
            .rfind(|(dir, weight)| is_enough(**weight) && makes_case(dir, **weight))
        {
            Some((dir, _)) => vec![*dir],
            None => {
                let mut tops: Vec<_> = by_dir
                    .iter()
                    .filter(|(dir, _)| dir.parent() == Some(self.input.cwd()))
                    .collect();
                tops.sort_by_key(|(_, weight)| Reverse(**weight));
                tops.truncate(PLACEMENT.max_folders);
                let weight = tops.iter().map(|(_, weight)| **weight).sum();
                let is_clear =
                    is_enough(weight) && weight >= PLACEMENT.max_folders * weights.needed;
                is_clear.then(|| tops.into_iter().map(|(dir, _)| *dir).collect())?
            }
        };
        let names: Vec<_> = dirs
            .iter()
            .map(|dir| paths::relative(self.input.cwd(), dir) + "/")
            .collect();
        let reason = format!("it names paths in {}", names.join(" and "));
        // A folder at the top is most often named in passing, and would take in far too much.
        let is_outside = |path: &&PathBuf| {
            path.parent() != Some(self.input.cwd()) && !dirs.iter().any(|dir| path.starts_with(dir))
        };
        let mut others: Vec<_> = mentioned.keys().filter(is_outside).collect();
        others.dedup_by(|later, sooner| later.starts_with(sooner));
        others.truncate(PLACEMENT.max_other_paths);
        let evidence = Evidence {
            is_by_paths: true,
            ..self.of_dirs(&dirs, reason)
        };
        Some(evidence.widened(others.into_iter().map(|path| self.pattern(path)).collect()))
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
        let name = paths::relative(self.input.cwd(), path)
            .replace('[', r"\[")
            .replace(']', r"\]");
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
        let found = scope.wanted().zip(matches.unwrap_or_default());
        found
            .filter_map(|(pattern, path)| path.map(|_| pattern.written.clone()))
            .collect()
    }

    /// The paths that a section is about, each with its weight. A page to read, a script to run and
    /// a file at the top are not its subject.
    fn mentioned(
        &self,
        document: &Document,
        dir: &Path,
        part: &SectionTree,
    ) -> BTreeMap<PathBuf, usize> {
        let text = &document.raw[part.range.clone()];
        let heading_end = part.range.start
            + text
                .find('\n')
                .filter(|_| text.starts_with('#'))
                .unwrap_or(0);
        let lead = document.raw[heading_end..part.range.end].trim_start();
        let lead_end = part.range.end - lead.len() + lead.find('\n').unwrap_or(lead.len());
        let weights = &PLACEMENT.weights;

        let mut mentioned = BTreeMap::new();
        for mention in mentions::find(document, part.range.clone())
            .filter(|mention| mention.setting != Setting::Commands)
        {
            let Some(path) = self.input.paths.resolve(mention.path, dir) else {
                continue;
            };
            let Ok(below) = path.strip_prefix(self.input.cwd()) else {
                continue;
            };
            let is_at_top = below.iter().count() <= 1 && !self.input.reader().is_dir(&path);
            let is_about_work = below.starts_with(&NAMES.config_dir)
                || LINT_TABLE.names.is_markdown(&path)
                || below.as_os_str().is_empty();
            if is_at_top || is_about_work || below.to_string_lossy().contains([',', '{', '!', '#'])
            {
                continue;
            }
            let weight = match mention.span.start {
                at if at < heading_end => weights.heading,
                at if at < lead_end => weights.lead,
                _ => weights.body,
            };
            let known = mentioned.entry(path).or_default();
            *known = weight.max(*known);
        }
        mentioned
    }

    fn topic_paths(&self, place: usize) -> Vec<String> {
        let find = || {
            let scope = self.input.scope_of(&PLACEMENT.topics[place].paths);
            scope.map(|scope| self.live(&scope)).unwrap_or_default()
        };
        self.topics
            .borrow_mut()
            .entry(place)
            .or_insert_with(find)
            .clone()
    }

    /// One pattern for each of their extensions that a file has.
    fn patterns(&self, languages: Vec<&SourceLanguage>) -> Vec<String> {
        let mut patterns = Vec::new();
        for extension in languages
            .into_iter()
            .flat_map(|language| &language.extensions)
        {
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
        let main = PLACEMENT
            .languages
            .iter()
            .filter(|language| files(language) >= all * PLACEMENT.shares.main_language);
        self.patterns(main.collect())
    }

    fn count(&self, extension: &str) -> usize {
        let counts = self.extensions.get_or_init(|| {
            let mut counts = FxHashMap::default();
            let own = self
                .input
                .repository
                .paths()
                .iter()
                .filter(|path| path.starts_with(self.input.cwd()));
            own.filter_map(|path| path.extension())
                .for_each(|extension| *counts.entry(extension).or_default() += 1);
            counts
        });
        counts.get(OsStr::new(extension)).copied().unwrap_or(0)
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
