//! Finds the `@path` imports in an instruction file, in the places where the client looks.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::comments;
use crate::rules::loading;

/// One `@path`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The path as the client reads it.
    pub target: String,
    /// Where it is written in the file, with its `@`.
    pub span: Range<usize>,
}

/// The imports in the body of `file`, which starts at `from`.
pub fn find(file: &str, from: usize, rules: &loading::Imports) -> Vec<Import> {
    if !file[from..].contains('@') {
        return Vec::new();
    }
    let mut found: Vec<_> = searched(file, from).into_iter().flat_map(|run| in_run(file, run, rules)).collect();
    found.sort_by_key(|import| (import.span.start, import.span.end));
    found.dedup();
    found
}

/// The runs of plain text, the raw text of each list item, and what stands beside the comments of an HTML block.
fn searched(file: &str, from: usize) -> Vec<Range<usize>> {
    let (mut plain, mut raw) = (Vec::new(), Vec::new());
    // The blocks around the event, innermost last. A paragraph is no more than the text of its block.
    let mut blocks = Vec::new();
    let (mut images, mut same_block) = (0, false);
    for (event, range) in Parser::new(&file[from..]).into_offset_iter() {
        let range = from + range.start..from + range.end;
        let inline = match &event {
            Event::Start(tag) => is_inline(tag.to_end()),
            Event::End(tag) => is_inline(*tag),
            Event::Html(_) | Event::Rule => false,
            _ => blocks.last() != Some(&TagEnd::CodeBlock),
        };
        if inline && blocks.last() == Some(&TagEnd::Item) {
            extend(&mut raw, range.clone(), same_block);
        }
        same_block = inline;
        match event {
            Event::Text(_) if inline && images == 0 => add_text(&mut plain, file, range),
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Start(Tag::HtmlBlock) => raw.extend(comments::beside(file, range)),
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) => {}
            Event::Start(tag) if !inline => blocks.push(tag.to_end()),
            Event::End(_) if !inline => _ = blocks.pop(),
            _ => {}
        }
    }
    plain.append(&mut raw);
    plain
}

/// Adjoining texts are one run, but an escaped character is no part of any.
fn add_text(runs: &mut Vec<Range<usize>>, file: &str, mut text: Range<usize>) {
    let adjoins = runs.last().is_some_and(|run| run.end == text.start);
    let is_escaped = file[..text.start].ends_with('\\')
        && file[text.clone()].starts_with(|first: char| first.is_ascii_punctuation());
    text.start += usize::from(is_escaped && !adjoins);
    extend(runs, text, adjoins);
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}

fn extend(runs: &mut Vec<Range<usize>>, range: Range<usize>, continues: bool) {
    match runs.last_mut() {
        Some(run) if continues => run.end = run.end.max(range.end),
        _ => runs.push(range),
    }
}

fn in_run(file: &str, run: Range<usize>, rules: &loading::Imports) -> impl Iterator<Item = Import> {
    let mut taken_to = run.start;
    file[run.clone()].match_indices('@').filter_map(move |(offset, _)| {
        let start = run.start + offset;
        let opens = start >= taken_to && (offset == 0 || file[..start].ends_with(is_space));
        let written = opens.then(|| word(&file[start + 1..run.end]))?;
        taken_to = start + 1 + written.len();
        Some(Import { target: target(written, rules)?, span: start..taken_to })
    })
}

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

/// The text up to white space or a backslash, where `\ ` is part of the path.
fn word(text: &str) -> &str {
    let ends = |&(at, letter): &(usize, char)| match letter {
        '\\' => !text[at..].starts_with("\\ "),
        ' ' => !text[..at].ends_with('\\'),
        _ => is_space(letter),
    };
    &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)]
}

fn target(written: &str, rules: &loading::Imports) -> Option<String> {
    let path = written.split('#').next()?;
    let trimmed = path.trim_end_matches(|letter| rules.trailing_punctuation.contains(letter));
    let is_markdown = trimmed.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("md"));
    let path = if is_markdown { trimmed } else { path };
    let starts_well = path.starts_with(|first: char| first.is_ascii_alphanumeric() || "./_-".contains(first));
    (starts_well || path.starts_with("~/")).then(|| path.replace("\\ ", " "))
}
