//! What holds text in its place, whoever asks for the move: pins, and marks that come in pairs,
//! which a move must not part. Those are tags, and the markers of a conflict.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use path_clean::PathClean;

use super::section::Section;
use crate::lint::checks::scopable_section;
use crate::lint::input::LintInput;
use crate::lint::location::SourceFile;
use crate::lint::suppressions::Suppressions;
use crate::spec::placement::PLACEMENT;
use crate::text::{lines, phrase};
use crate::workspace::Document;

pub(super) const HAS_IMPORT: &str = "it has an import, which works only where it stands";
const CONFLICT: [&str; 2] = ["<<<<<<<", ">>>>>>>"];

/// Some bytes of a file, and why they must stay.
pub(super) type Pin = (Range<usize>, &'static str);

/// The pins of a file, but for its imports of other start files, which can be taken out.
pub(super) fn find(
    input: &LintInput,
    path: &Path,
    document: &Document,
    source: &SourceFile,
    whole: &Section,
) -> Vec<Pin> {
    let raw = &document.raw;
    let mut pins = Vec::new();
    let phrases = input.config.must_survive.iter();
    for wanted in phrases.filter_map(|wanted| phrase::pattern(wanted)) {
        let found = wanted.find_iter(raw);
        pins.extend(found.map(|found| (found.range(), "it has a `must_survive` phrase")));
    }

    let allowed = Suppressions::read(source, path, input.workspace);
    let is_allowed =
        |line: &lines::Line| allowed.allow(&scopable_section::LINT, source.line_at(line.start));
    for line in lines::lines(raw, 0..raw.len()).filter(is_allowed) {
        // A comment above a heading speaks of the whole section.
        let mut sections = whole.around(line.start).skip(1);
        let section = sections.find(|section| section.range.start == line.start);
        let range = section.map_or(line.span(), |section| section.range.clone());
        pins.push((range, "a comment allows scopable-section there"));
    }

    // An import of a personal file works on some machine, and would not from a skill.
    for import in &document.imports {
        let target = path.with_file_name(&import.target).clean();
        let may_load = import.target.starts_with("~/") || input.repository.may_hide(&target);
        if may_load && !document.outline().is_quoted(import.span.start) {
            pins.push((import.span.clone(), HAS_IMPORT));
        }
    }
    for range in generated(document) {
        pins.push((range, "another tool writes it, and would write it again"));
    }
    pins
}

/// The blocks between comments such as BEGIN and END or `kit` and `/kit`, or all of a file whose
/// first comment says so.
fn generated(document: &Document) -> Vec<Range<usize>> {
    let raw = &document.raw;
    let cues = &PLACEMENT.generated;
    let mut blocks = Vec::new();
    let mut opened = None;
    let mut by_words = HashMap::new();
    for comment in &document.outline().comments {
        let words = phrase::spaced_words(&raw[comment.clone()]);
        let above = raw[document.frontmatter.end..comment.start].trim();
        let inside = raw[comment.clone()].trim_start_matches(['<', '!', '-', ' ']);
        if inside.starts_with('/')
            && let Some(start) = by_words.get(&words)
        {
            blocks.push(*start..comment.end);
        } else if cues.closing.occur_in(&words) {
            blocks.extend(opened.take().map(|start| start..comment.end));
        } else if cues.opening.occur_in(&words) {
            // Of two openings, the outer one counts.
            opened = opened.or(Some(comment.start));
        } else if cues.file.occur_in(&words) && !above.contains('\n') {
            // At most a title stands above it, so it speaks of the whole file.
            blocks.push(0..raw.len());
        }
        by_words.insert(words, comment.start);
    }
    blocks
}

#[derive(Clone, Debug)]
pub(super) struct Pair {
    /// The mark that opens it, such as `<details>`.
    pub name: String,
    /// From the start of one mark to the end of the other.
    pub range: Range<usize>,
    /// Whether it only lays text out. Any other pair may say when its text applies, as
    /// `<important if="…">` does.
    pub is_layout: bool,
    /// Whether it plainly does say so: it is a conflict, or such a tag with attributes.
    is_condition: bool,
}

impl Pair {
    /// Whether a range has one of the marks and not the other, or would leave a condition behind.
    pub(super) fn is_cut_by(&self, range: &Range<usize>) -> bool {
        range.contains(&self.range.start) != range.contains(&(self.range.end - 1))
            || (self.is_condition && self.range.start < range.start && range.start < self.range.end)
    }
}

pub(super) fn pairs(document: &Document) -> Vec<Pair> {
    let mut pairs = tags(document);
    let mut opened = None;
    for line in lines::lines(&document.raw, 0..document.raw.len()) {
        if line.text.starts_with(CONFLICT[0]) {
            opened = Some(line.start);
        } else if let Some(start) = opened.take_if(|_| line.text.starts_with(CONFLICT[1])) {
            pairs.push(Pair {
                name: CONFLICT[0].to_owned(),
                range: start..line.span().end,
                is_layout: false,
                is_condition: true,
            });
        }
    }
    pairs
}

/// A tag that is never closed, such as `<name>` in a command, is no pair.
fn tags(document: &Document) -> Vec<Pair> {
    let raw = &document.raw;
    let mut opened = HashMap::<String, Vec<usize>>::new();
    let mut pairs = Vec::new();
    for at in memchr::memchr_iter(b'<', raw.as_bytes()) {
        let after = &raw[at + 1..];
        let named = after.strip_prefix('/').unwrap_or(after);
        let rest = named.trim_start_matches(|ch: char| ch.is_alphanumeric() || "-_:".contains(ch));
        let name = named[..named.len() - rest.len()].to_lowercase();
        // This leaves out `a < b`, `<br/>` and `<https://…>`.
        let is_tag = name.starts_with(char::is_alphabetic)
            && rest.starts_with(|ch: char| ch == '>' || ch.is_whitespace());
        if !is_tag || document.outline().is_quoted(at) {
            continue;
        }
        if !after.starts_with('/') {
            opened.entry(name).or_default().push(at);
        } else if let Some(start) = opened.get_mut(&name).and_then(Vec::pop) {
            let is_layout = PLACEMENT.layout_tags.has(&name);
            let opening = raw[start..at].split('>').next().unwrap_or_default();
            pairs.push(Pair {
                is_layout,
                is_condition: !is_layout && opening.contains('='),
                name: format!("<{name}>"),
                range: start..raw.len() - rest.len(),
            });
        }
    }
    pairs
}
