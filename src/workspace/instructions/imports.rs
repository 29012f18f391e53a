//! Finds the `@path` imports in an instruction file, in the places where the client looks, and the
//! HTML comments that it takes out.

use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::spec::loading::ImportSyntax;
use crate::text::markdown::Outline;
use crate::text::{markdown, paths};

/// One `@path`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The path as the client reads it.
    pub target: String,
    /// Where it is written in the file, with its `@`.
    pub span: Range<usize>,
}

/// Collects, from a Markdown parser's events, the places where the client looks for imports.
#[derive(Default)]
pub(crate) struct ImportFinder {
    /// The runs of plain text.
    plain: Vec<Range<usize>>,
    /// The raw text of each list item, and what stands beside the comments of an HTML block.
    raw: Vec<Range<usize>>,
    /// The blocks around the event, innermost last. A paragraph is no more than the text of its
    /// block.
    blocks: Vec<TagEnd>,
    open_images: usize,
    follows_inline: bool,
}

impl ImportFinder {
    pub(crate) fn visit(&mut self, file: &str, event: &Event, range: Range<usize>) {
        let inline = match event {
            Event::Start(tag) => is_inline(tag.to_end()),
            Event::End(tag) => is_inline(*tag),
            Event::Html(_) | Event::Rule => false,
            _ => self.blocks.last() != Some(&TagEnd::CodeBlock),
        };
        // In a list item the client searches the raw text too, so backticks hide no import there.
        if inline && self.blocks.last() == Some(&TagEnd::Item) {
            extend(&mut self.raw, range.clone(), self.follows_inline);
        }
        self.follows_inline = inline;
        match event {
            // The client doesn't search the text that stands for an image.
            Event::Text(_) if inline && self.open_images == 0 => {
                add_text(&mut self.plain, file, range)
            }
            Event::Start(Tag::Image { .. }) => self.open_images += 1,
            Event::End(TagEnd::Image) => self.open_images -= 1,
            Event::Start(Tag::HtmlBlock) => {
                let comments = comments_of(file, range.clone());
                self.raw.extend(gaps(&comments, range.end));
            }
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) => {}
            Event::Start(tag) if !inline => self.blocks.push(tag.to_end()),
            Event::End(_) if !inline => _ = self.blocks.pop(),
            _ => {}
        }
    }

    /// The imports of `file`, in order.
    pub(crate) fn finish(self, file: &str, syntax: &ImportSyntax) -> Vec<Import> {
        let runs = self.plain.into_iter().chain(self.raw);
        let mut found: Vec<_> = runs.flat_map(|run| in_run(file, run, syntax)).collect();
        found.sort_by_key(|import| (import.span.start, import.span.end));
        // The plain and the raw text of a list item both give its imports.
        found.dedup();
        found
    }
}

/// The `@path` by which the file `from` imports the file `to`.
pub(crate) fn spelling(from: &Path, to: &Path) -> String {
    let path = paths::relative(from.parent().unwrap_or(from), to);
    // The client takes a path for an import only if it starts with a plain character.
    let lead = if starts_like_a_path(&path) { "" } else { "./" };
    format!("@{lead}{}", path.replace(' ', r"\ "))
}

fn starts_like_a_path(path: &str) -> bool {
    path.starts_with(|first: char| first.is_ascii_alphanumeric() || "./_-".contains(first))
        || path.starts_with("~/")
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
    use TagEnd::{Emphasis, Image, Link, Strong};
    matches!(tag, Emphasis | Strong | Link | Image)
}

fn extend(runs: &mut Vec<Range<usize>>, range: Range<usize>, continues: bool) {
    match runs.last_mut() {
        Some(run) if continues => run.end = run.end.max(range.end),
        _ => runs.push(range),
    }
}

fn in_run(file: &str, run: Range<usize>, syntax: &ImportSyntax) -> impl Iterator<Item = Import> {
    let mut taken_to = run.start;
    let signs = file[run.clone()].match_indices('@');
    signs.filter_map(move |(offset, _)| {
        let start = run.start + offset;
        // An `@` within a word, as in an address, opens no import.
        let opens = start >= taken_to && (offset == 0 || file[..start].ends_with(is_space));
        let written = opens.then(|| word(&file[start + 1..run.end]))?;
        taken_to = start + 1 + written.len();
        let span = start..taken_to;
        target(written, syntax).map(|target| Import { target, span })
    })
}

fn is_space(ch: char) -> bool {
    // JavaScript counts a byte-order mark as white space.
    ch.is_whitespace() || ch == '\u{feff}'
}

/// The text up to white space or a backslash, where `\ ` is part of the path.
fn word(text: &str) -> &str {
    let end = text.char_indices().find(|&(at, ch)| match ch {
        '\\' => !text[at..].starts_with("\\ "),
        ' ' => !text[..at].ends_with('\\'),
        _ => is_space(ch),
    });
    end.map_or(text, |(at, _)| &text[..at])
}

fn target(written: &str, syntax: &ImportSyntax) -> Option<String> {
    // An anchor names a part of the file, but the whole loads.
    let path = written.split('#').next()?;
    let trimmed = path.trim_end_matches(|ch| syntax.trailing_punctuation.contains(ch));
    // Punctuation is forgiven only after `.md`. After any other name it is part of the path.
    let is_markdown = trimmed.to_ascii_lowercase().ends_with(".md");
    let path = if is_markdown { trimmed } else { path };
    starts_like_a_path(path).then(|| path.replace("\\ ", " "))
}

/// The closed comments of each top-level HTML block that starts with one. After a byte-order mark
/// the client sees a paragraph, and no such block.
pub(super) fn stripped_comments(file: &str, outline: &Outline) -> Vec<Range<usize>> {
    let blocks = outline.top_html_blocks.iter();
    let seen = blocks.filter(|block| &file[..block.start] != "\u{feff}");
    seen.flat_map(|it| comments_of(file, it.clone())).collect()
}

/// The closed comments of an HTML block, if it starts with one.
fn comments_of(file: &str, block: Range<usize>) -> Vec<Range<usize>> {
    if file[block.clone()].trim_start().starts_with("<!--") {
        markdown::comments_in(file, block)
    } else {
        Vec::new()
    }
}

/// What follows each of `ranges`, up to the next or to `end`.
pub(super) fn gaps(ranges: &[Range<usize>], end: usize) -> impl Iterator<Item = Range<usize>> {
    let ends = ranges.iter().skip(1).map(|next| next.start).chain([end]);
    ranges.iter().zip(ends).map(|(range, end)| range.end..end)
}
