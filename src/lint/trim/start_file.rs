//! A file of the start, with what holds its parts in place.

use std::ops::Range;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::section::SectionTree;
use super::{prohibitions, writer};
use crate::lint::checks::scopable_section;
use crate::lint::input::LintInput;
use crate::lint::location::SourceFile;
use crate::lint::suppressions::Suppressions;
use crate::spec::NAMES;
use crate::spec::placement::PLACEMENT;
use crate::text::{lines, phrase};
use crate::workspace::{Document, Import, Instructions, Level};

/// A start file that may be changed.
pub(super) struct StartFile<'f> {
    pub loaded: &'f Instructions,
    pub document: &'f Document,
    pub whole: SectionTree,
    prohibitions: Vec<(usize, String)>,
    /// The bytes that hold their section in place, other than imports.
    pins: Vec<Range<usize>>,
    /// Its imports that load a start file, each with that file.
    pub imports: Vec<(Range<usize>, PathBuf)>,
}

impl<'f> StartFile<'f> {
    pub(super) fn new(input: &LintInput, loaded: &'f Instructions) -> Option<Self> {
        let path = &loaded.canonical;
        let document = &*loaded.document;
        let is_utf8 = input
            .reader()
            .bytes(path)
            .is_some_and(|bytes| bytes == document.raw.as_bytes());
        if loaded.level != Level::Project || !path.starts_with(input.cwd()) || !is_utf8 {
            return None;
        }
        let imports = document.imports.iter().filter_map(|import| {
            let target = input
                .reader()
                .canonicalize(&path.with_file_name(&import.target).clean())?;
            input
                .at_start()
                .iter()
                .any(|file| file.canonical == target)
                .then(|| (import.span.clone(), target))
        });
        let mut imports: Vec<_> = imports.collect();
        imports.dedup_by_key(|(span, _)| span.start);
        // An import of a personal file works on some machine, and would not from a skill.
        let is_unseen = |import: &&Import| {
            let target = path.with_file_name(&import.target).clean();
            let may_load = import.target.starts_with("~/")
                || (target.extension().is_some() && input.repository.may_hide(&target));
            may_load && !document.outline().is_quoted(import.span.start)
        };
        let mut pins = pins(input, path, document);
        pins.extend(
            document
                .imports
                .iter()
                .filter(is_unseen)
                .map(|import| import.span.clone()),
        );
        Some(Self {
            loaded,
            document,
            whole: SectionTree::of_file(
                document,
                &path.file_stem()?.to_string_lossy().replace(['-', '_'], " "),
            ),
            prohibitions: prohibitions::find(document),
            pins,
            imports,
        })
    }

    pub(super) fn prohibitions_in(&self, range: &Range<usize>) -> impl Iterator<Item = &String> {
        self.prohibitions
            .iter()
            .filter(|(at, _)| range.contains(at))
            .map(|(_, sentence)| sentence)
    }

    pub(super) fn is_pinned(&self, range: &Range<usize>) -> bool {
        self.pins
            .iter()
            .any(|pin| pin.start < range.end && range.start < pin.end)
    }

    pub(super) fn imports_in(&self, range: &Range<usize>) -> bool {
        self.imports
            .iter()
            .any(|(span, _)| range.contains(&span.start))
    }

    pub(super) fn is_main(&self) -> bool {
        NAMES.is_instructions(&self.loaded.canonical)
            || (self.loaded.import.is_none() && !self.loaded.is_rule())
    }

    /// Whether it is written for agents. No section is cut out of a README or another page for
    /// people.
    pub(super) fn is_for_agents(&self, cwd: &Path) -> bool {
        let path = self
            .loaded
            .canonical
            .strip_prefix(cwd)
            .unwrap_or(&self.loaded.canonical)
            .to_string_lossy()
            .to_lowercase();
        self.loaded.is_rule()
            || (path.starts_with('.') && !path.contains("contributing"))
            || ["claude", "agent"].iter().any(|word| path.contains(word))
    }
}

fn pins(input: &LintInput, path: &Path, document: &Document) -> Vec<Range<usize>> {
    let raw = &document.raw;
    let phrases = input
        .config
        .must_survive
        .iter()
        .filter_map(|wanted| phrase::pattern(wanted));
    let mut pins: Vec<_> = phrases
        .flat_map(|wanted| {
            wanted
                .find_iter(raw)
                .map(|found| found.range())
                .collect::<Vec<_>>()
        })
        .collect();
    let source = SourceFile::new(raw.clone());
    let allowed = Suppressions::read(&source, path, input.workspace);
    let is_pin = |line: &lines::Line| {
        writer::is_pointer(line.text)
            || allowed.allow(&scopable_section::LINT, source.line_at(line.start))
    };
    pins.extend(
        lines::lines(raw, 0..raw.len())
            .filter(is_pin)
            .map(|line| line.span()),
    );

    let cues = &PLACEMENT.generated;
    let mut opened = None;
    for comment in &document.outline().comments {
        let words = phrase::spaced_words(&raw[comment.clone()]);
        if cues.closing.occur_in(&words) {
            pins.extend(opened.take().map(|start| start..comment.end));
        } else if cues.opening.occur_in(&words) {
            opened = opened.or(Some(comment.start));
        } else if cues.file.occur_in(&words)
            && raw[document.frontmatter.end..comment.start]
                .trim()
                .lines()
                .count()
                <= 1
        {
            pins.push(0..raw.len());
        }
    }
    pins
}
