//! A start file as a tree of sections, and what each is made of: code, tables, steps and orders.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::StayReason;
use crate::lint::input::LintInput;
use crate::prose::sentences;
use crate::spec::SHELL;
use crate::spec::placement::{PLACEMENT, Phrases};
use crate::text::lines::Line;
use crate::text::markdown::Heading;
use crate::text::{lines, markdown, phrase};
use crate::tokens::Tokens;
use crate::workspace::Document;

/// A heading with all below it, or a whole file.
#[derive(Clone, Debug)]
pub(super) struct Section {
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
    /// The numbered lines, at any depth and in headings too. That is enough for a suggestion, and
    /// a sure move must pass the stricter `Suggestion::steps`.
    pub steps: usize,
    pub step_bytes: usize,
    /// The different functions and types that it names in backticks.
    pub symbols: usize,
}

impl Section {
    /// A file's only top heading is its title, and no section. Without one, `name` is.
    pub(super) fn of_file(document: &Document, name: &str) -> Self {
        let raw = &document.raw;
        let mut headings = Vec::from_iter(&document.outline().headings);
        headings.retain(|heading| opens_line(raw, heading));
        let (title, sections) = match headings.as_slice() {
            [first, rest @ ..] if first.level == 1 => (first.title.trim(), rest),
            all => (name, all),
        };
        let body = raw[document.frontmatter.end..].trim_start_matches('\u{feff}');
        Self {
            title: title.to_owned(),
            range: lines::span_in(raw, body),
            children: sections_of(document, sections, raw.len()),
        }
    }

    /// The sections that hold a byte, from this one inwards.
    pub(super) fn around(&self, offset: usize) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), move |part| {
            let next = part.children.partition_point(|it| it.range.end <= offset);
            let child = part.children.get(next)?;
            (child.range.start <= offset).then_some(child)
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
        let first = self.children.first();
        let end = first.map_or(self.range.end, |it| with_comments(document, it.range.start));
        Self {
            title: self.title.clone(),
            // The comments above the first child may begin before this section does.
            range: self.range.start..end.max(self.range.start),
            children: Vec::new(),
        }
    }

    pub(super) fn is_headed(&self, cues: &Phrases) -> bool {
        cues.occur_in(&phrase::spaced_words(&self.title))
    }

    /// Why a section with this heading usually stays, if it does.
    pub(super) fn usually_stays(&self) -> Option<StayReason> {
        let words = phrase::spaced_words(&self.title);
        if PLACEMENT.orders.labels.open(&words) {
            return Some(StayReason::Safety);
        }
        // The gravest first, since a heading may have words of several.
        let kinds = [
            (&PLACEMENT.safety, StayReason::Safety),
            (&PLACEMENT.git, StayReason::Git),
            (&PLACEMENT.commands, StayReason::Commands),
            (&PLACEMENT.orientation, StayReason::Orientation),
            (&PLACEMENT.conduct, StayReason::Conduct),
        ];
        let kind = kinds.into_iter().find(|(cues, _)| cues.occur_in(&words));
        kind.map(|(_, reason)| reason)
    }
}

/// A heading in a list or a quotation opens no section.
pub(super) fn opens_line(raw: &str, heading: &Heading) -> bool {
    let line = lines::line_around(raw, heading.offset);
    let indent = raw[line.start..heading.offset].trim_start_matches('\u{feff}');
    // Four spaces would make it code.
    matches!(indent, "" | " " | "  " | "   ")
}

fn sections_of(document: &Document, mut headings: &[&Heading], end: usize) -> Vec<Section> {
    let mut parts = Vec::new();
    while let [heading, rest @ ..] = headings {
        let deeper = rest.iter().take_while(|next| next.level > heading.level);
        let (below, later) = rest.split_at(deeper.count());
        let next = later.first();
        let end = next.map_or(end, |next| with_comments(document, next.offset));
        parts.push(Section {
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
        // One that follows text on its line belongs to that text.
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
        let mut makeup = Self {
            bytes: range.len(),
            symbols: symbols.len(),
            ..Self::default()
        };
        for block in outline.code_blocks_in(range) {
            makeup.reference += block.len();
            match markdown::code_tag(&raw[block.clone()]) {
                tag if PLACEMENT.shell_tags.has(&tag) => makeup.commands += block.len(),
                tag => makeup.code.push((tag, block.len())),
            }
        }
        let lines = lines::lines(raw, range.clone());
        for line in lines.filter(|line| !outline.is_in_code_block(line.start)) {
            let text = line.text.trim_start();
            let quoted = text.split('`').skip(1).step_by(2);
            let mut programs = quoted.filter_map(|code| Some(code.split_once(' ')?.0));
            // A longer line is prose that names a command in passing.
            if text.len() < 200 && programs.any(|program| SHELL.names.building.has(program)) {
                makeup.commands += text.len();
            }
            if text.starts_with('|') {
                makeup.reference += text.len();
            }
            let unheaded = text.trim_start_matches(['#', ' ']);
            if unheaded.starts_with(|ch: char| ch.is_ascii_digit())
                && lines::unmarked(unheaded).len() < unheaded.len()
            {
                makeup.steps += 1;
                makeup.step_bytes += text.len();
            }
        }
        makeup
    }

    pub(super) fn share(&self, bytes: usize) -> f64 {
        bytes as f64 / self.bytes.max(1) as f64
    }
}

/// Such as `Cmd::run`, `flush()`, `log_action` and `useQuery`, but no path, flag or command.
fn is_symbol(code: &str) -> bool {
    let name = code.split('(').next().unwrap_or(code);
    let is_name = !name.contains(|ch: char| !ch.is_ascii_alphanumeric() && !"_:.".contains(ch));
    let has_joint = name.as_bytes().array_windows().any(|[one, next]| {
        one.is_ascii_lowercase() && (next.is_ascii_uppercase() || *next == b'_')
    });
    is_name && (has_joint || name.contains("::") || code.ends_with(')'))
}

/// The titles of the start's sections, each with its size, the largest first.
pub(crate) fn largest_sections(input: &LintInput) -> Vec<(String, Tokens)> {
    let mut sized = Vec::new();
    for file in input.at_start() {
        for part in Section::of_file(&file.document, "").children {
            sized.push((part.title, input.count(file.document.text_of(part.range))));
        }
    }
    sized.sort_by_key(|(_, tokens)| Reverse(*tokens));
    sized
}

/// The offset of each line in a range that orders or forbids something. The steps of a procedure
/// are orders too, but only for one who has set out on it, so a plain action doesn't count there.
pub(super) fn orders<'d>(
    document: &'d Document,
    range: Range<usize>,
    steps: &'d [Range<usize>],
) -> impl Iterator<Item = usize> {
    let found = lines::lines(&document.raw, range).filter(|line| is_order(document, line, steps));
    found.map(|line| line.start)
}

/// Words can't tell what a line means, so they only ever hold a section back, and take much for an
/// order that is none.
fn is_order(document: &Document, line: &Line, steps: &[Range<usize>]) -> bool {
    let orders = &PLACEMENT.orders;
    let Some(last) = line.span().last() else {
        return false;
    };
    // The client sends nothing of a comment.
    if markdown::range_at(&document.stripped, last).is_some()
        && document.text_of(line.span()).trim().is_empty()
    {
        return false;
    }
    let words = phrase::spaced_words(line.text);
    let has_mark = line.text.contains(|ch| orders.marks.contains(ch));
    if has_mark || orders.forbidding.occur_in(&words) || orders.binding.occur_in(&words) {
        return true;
    }
    // Code is full of "not" and "run".
    if document.outline().is_in_code_block(last) {
        return false;
    }
    let prose = Vec::from_iter(line.text.split('`').step_by(2)).join("_");
    let is_step = markdown::range_at(steps, last).is_some();
    let clauses = prose.split(|ch| ".:;,!?—–(|→".contains(ch));
    let mut verbs = clauses.filter_map(verb);
    orders.mild.occur_in(&phrase::spaced_words(&prose))
        || verbs.any(|verb| verb == Verb::Habit || !is_step)
}

/// What an order asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    /// A way of working, as "prefer" does.
    Habit,
    /// One deed, as "run" does.
    Action,
}

/// The kind of verb that a clause gives an order with, after any number or "then".
pub(super) fn verb(clause: &str) -> Option<Verb> {
    let orders = &PLACEMENT.orders;
    let words = phrase::spaced_words(clause);
    let is_filler = |word: &&str| word.starts_with(char::is_numeric) || orders.fillers.has(word);
    let mut words = words.split_whitespace().skip_while(is_filler);
    let first = words.next()?;
    if orders.habits.has(first) {
        return Some(Verb::Habit);
    }
    // A verb that no list has shows by its form: no ending, and a word such as "the" after it.
    let is_bare = !["s", "ed", "ing"].iter().any(|end| first.ends_with(end));
    let has_object = is_bare && words.next().is_some_and(|next| orders.objects.has(next));
    (orders.actions.has(first) || has_object).then_some(Verb::Action)
}

/// The sentences of a file that plainly forbid something, in order.
pub(super) fn prohibitions(document: &Document) -> Vec<Range<usize>> {
    let forbids = |text: &&str| {
        let words = phrase::spaced_words(text);
        PLACEMENT.orders.forbidding.occur_in(&words)
    };
    let lines = document.prose().map(|line| line.text).filter(forbids);
    let found = lines.flat_map(sentences).filter(forbids);
    found.map(|it| lines::span_in(&document.raw, it)).collect()
}

/// A section without the blank lines and the rule that close it.
pub(super) fn without_tail(section: &str) -> &str {
    let text = section.trim_end();
    match text.strip_suffix("---") {
        // With no blank line above them, the dashes underline a heading.
        Some(rest) if rest.replace('\r', "").ends_with("\n\n") => rest.trim_end(),
        _ => text,
    }
}
