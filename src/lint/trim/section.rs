//! A start file as a tree of sections, and the shape of each.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use crate::lint::input::LintInput;
use crate::spec::SHELL;
use crate::spec::placement::PLACEMENT;
use crate::text::lines;
use crate::text::markdown::{self, Heading};
use crate::tokens::Tokens;
use crate::workspace::Document;

/// A heading with all below it, or a whole file.
#[derive(Clone, Debug)]
pub(super) struct SectionTree {
    pub title: String,
    pub range: Range<usize>,
    pub children: Vec<Self>,
}

/// What a text is made of, in bytes.
#[derive(Debug, Default)]
pub(super) struct Makeup {
    pub bytes: usize,
    /// Blocks of shell commands, and lines that start with a build tool in backticks.
    pub commands: usize,
    /// Tables, and all blocks of code.
    pub reference: usize,
    /// The other blocks of code, by their tag.
    pub code: Vec<(String, usize)>,
    /// The numbered items, and their text.
    pub steps: (usize, usize),
    /// The different functions and types that it names in backticks.
    pub symbols: usize,
}

impl SectionTree {
    /// A file's only top heading is its title, and no section. Without one, `name` is.
    pub(super) fn of_file(document: &Document, name: &str) -> Self {
        let raw = &document.raw;
        let headings: Vec<_> = document
            .outline()
            .headings
            .iter()
            .filter(|heading| opens_line(raw, heading))
            .collect();
        let (title, sections) = match headings.as_slice() {
            [first, rest @ ..] if first.level == 1 => (first.title.trim(), rest),
            all => (name, all),
        };
        let start = raw.len()
            - raw[document.frontmatter.end..]
                .trim_start_matches('\u{feff}')
                .len();
        Self {
            title: title.to_owned(),
            range: start..raw.len(),
            children: sections_of(document, sections, raw.len()),
        }
    }

    /// The sections that hold a byte, from this one inwards.
    pub(super) fn around(&self, offset: usize) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), move |part| {
            let next = part.children.partition_point(|it| it.range.end <= offset);
            part.children
                .get(next)
                .filter(|it| it.range.start <= offset)
        })
    }

    /// This section and all within it, in order, each with the number of those around it.
    pub(super) fn all(&self) -> Vec<(usize, &Self)> {
        let within = self.children.iter().flat_map(Self::all);
        let within = within.map(|(depth, part)| (depth + 1, part));
        [(0, self)].into_iter().chain(within).collect()
    }

    /// Its text before its first child.
    pub(super) fn lead(&self, document: &Document) -> Self {
        let end = self.children.first().map_or(self.range.end, |child| {
            with_comments(document, child.range.start)
        });
        Self {
            title: self.title.clone(),
            range: self.range.start..end.max(self.range.start),
            children: Vec::new(),
        }
    }
}

/// A heading in a list or a quotation opens no section.
pub(super) fn opens_line(raw: &str, heading: &Heading) -> bool {
    let line = lines::line_around(raw, heading.offset);
    matches!(
        raw[line.start..heading.offset].trim_start_matches('\u{feff}'),
        "" | " " | "  " | "   "
    )
}

fn sections_of(document: &Document, mut headings: &[&Heading], end: usize) -> Vec<SectionTree> {
    let mut parts = Vec::new();
    while let [heading, rest @ ..] = headings {
        let (below, later) = rest.split_at(
            rest.iter()
                .take_while(|next| next.level > heading.level)
                .count(),
        );
        let end = later
            .first()
            .map_or(end, |next| with_comments(document, next.offset));
        parts.push(SectionTree {
            title: heading.title.trim().to_owned(),
            range: heading.offset..end,
            children: sections_of(document, below, end),
        });
        headings = later;
    }
    parts
}

/// The comments just above a heading speak of what follows, so the section before ends above them.
fn with_comments(document: &Document, mut heading: usize) -> usize {
    let raw = &document.raw;
    while let Some(last) = raw[..heading].trim_end().len().checked_sub(1)
        && let Some(comment) = markdown::range_at(&document.outline().comments, last)
        && raw[..comment.start].ends_with('\n')
    {
        heading = comment.start;
    }
    heading
}

impl Makeup {
    pub(super) fn new(document: &Document, range: &Range<usize>) -> Self {
        let raw = &document.raw;
        let outline = document.outline();
        let codes = document.codes_in(range);
        let symbols: HashSet<_> = codes.filter(|code| is_symbol(code)).collect();
        let mut shape = Self {
            bytes: range.len(),
            symbols: symbols.len(),
            ..Self::default()
        };
        for block in outline.code_blocks_in(range) {
            shape.reference += block.len();
            match markdown::code_tag(&raw[block.clone()]) {
                tag if PLACEMENT.shell_tags.has(&tag) => shape.commands += block.len(),
                tag => shape.code.push((tag, block.len())),
            }
        }
        for line in
            lines::lines(raw, range.clone()).filter(|line| !outline.is_in_code_block(line.start))
        {
            let text = line.text.trim_start();
            let mut quoted = text.split('`').skip(1).step_by(2);
            let runs_tool = |code: &str| {
                code.split_once(' ')
                    .is_some_and(|(program, _)| SHELL.names.building.has(program))
            };
            if text.len() < 200 && quoted.any(runs_tool) {
                shape.commands += text.len();
            }
            if text.starts_with('|') {
                shape.reference += text.len();
            }
            let unheaded = text.trim_start_matches(['#', ' ']);
            if unheaded.starts_with(|ch: char| ch.is_ascii_digit())
                && lines::unmarked(unheaded).len() < unheaded.len()
            {
                shape.steps = (shape.steps.0 + 1, shape.steps.1 + text.len());
            }
        }
        shape
    }

    pub(super) fn share(&self, bytes: usize) -> f64 {
        bytes as f64 / self.bytes.max(1) as f64
    }
}

/// Such as `Cmd::run`, `flush()`, `log_action` and `useQuery`, but no path, flag or command.
fn is_symbol(code: &str) -> bool {
    let name = code.split('(').next().unwrap_or(code);
    let is_name = name
        .chars()
        .all(|ch| ch.is_ascii_alphanumeric() || "_:.".contains(ch));
    let has_joint = name.as_bytes().array_windows().any(|[one, next]| {
        one.is_ascii_lowercase() && (next.is_ascii_uppercase() || *next == b'_')
    });
    is_name && (has_joint || name.contains("::") || code.ends_with(')'))
}

/// The titles of the start's sections, each with its size, the largest first.
pub(crate) fn largest_sections(input: &LintInput) -> Vec<(String, Tokens)> {
    let mut sized = Vec::new();
    for file in input.at_start() {
        for part in SectionTree::of_file(&file.document, "").children {
            sized.push((part.title, input.count(file.document.text_of(part.range))));
        }
    }
    sized.sort_by_key(|(_, tokens)| Reverse(*tokens));
    sized
}
