//! The structure of a Markdown text, from one parse: its headings, its code, comments and links.

use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

use super::{lines, paths};

/// Where the parts of a text lie. All offsets are bytes of the text that was parsed, and each list
/// is in order.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    /// The closed HTML comments outside code.
    pub comments: Vec<Range<usize>>,
    /// The HTML blocks that lie in no list or quotation.
    pub top_html_blocks: Vec<Range<usize>>,
    /// What can't be cut in two: the blocks at the top, with each item of a list as one.
    pub blocks: Vec<Block>,
    code_blocks: Vec<Range<usize>>,
    code_spans: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub offset: usize,
    /// From 1 for `#`.
    pub level: usize,
    pub title: String,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub range: Range<usize>,
    /// Whether it is a numbered item.
    pub is_step: bool,
}

impl Outline {
    /// Parses `text` from the byte at `start` on.
    pub fn parse(text: &str, start: usize) -> Self {
        Self::parse_with(text, start, |_, _| {})
    }

    /// The same, and shows each of the parser's events to `visit`, so that a caller needs no parse
    /// of its own.
    pub fn parse_with(
        text: &str,
        start: usize,
        mut visit: impl FnMut(&Event, Range<usize>),
    ) -> Self {
        let body = text[start..].trim_start_matches('\u{feff}');
        let start = text.len() - body.len();
        let mut outline = Self::default();
        let mut open_heading: Option<Heading> = None;
        let mut depth = 0;
        for (event, range) in Parser::new(body).into_offset_iter() {
            let range = start + range.start..start + range.end;
            visit(&event, range.clone());
            if let (Event::Text(part) | Event::Code(part), Some(heading)) =
                (&event, &mut open_heading)
            {
                heading.title.push_str(part);
            }
            if let Event::Start(
                tag @ (Tag::Paragraph
                | Tag::Heading { .. }
                | Tag::BlockQuote(_)
                | Tag::CodeBlock(_)
                | Tag::HtmlBlock
                | Tag::Item),
            ) = &event
                && depth == 0
            {
                let first = text[range.clone()].trim_start();
                outline.blocks.push(Block {
                    range: range.clone(),
                    is_step: *tag == Tag::Item && first.starts_with(char::is_numeric),
                });
            }
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    open_heading = Some(Heading {
                        offset: range.start,
                        level: level as usize,
                        title: String::new(),
                    });
                }
                Event::End(TagEnd::Heading(_)) => outline.headings.extend(open_heading.take()),
                Event::Start(Tag::BlockQuote(_) | Tag::Item) => depth += 1,
                Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => depth -= 1,
                Event::Start(Tag::CodeBlock(_)) => outline.code_blocks.push(range),
                Event::Code(_) => outline.code_spans.push(range),
                Event::InlineHtml(_) => outline.comments.extend(comments_in(text, range)),
                Event::Start(Tag::HtmlBlock) => {
                    outline.comments.extend(comments_in(text, range.clone()));
                    if depth == 0 {
                        outline.top_html_blocks.push(range);
                    }
                }
                _ => {}
            }
        }
        outline
    }

    pub fn code_spans(&self) -> &[Range<usize>] {
        &self.code_spans
    }

    /// The fenced and indented blocks of code that start within a range.
    pub(crate) fn code_blocks_in(&self, range: &Range<usize>) -> &[Range<usize>] {
        lines::starting_in(&self.code_blocks, range)
    }

    pub(crate) fn blocks_in(&self, range: &Range<usize>) -> &[Block] {
        let [start, end] = [range.start, range.end]
            .map(|at| self.blocks.partition_point(|block| block.range.start < at));
        &self.blocks[start..end]
    }

    /// Whether a byte lies in a fenced or indented block of code.
    pub fn is_in_code_block(&self, offset: usize) -> bool {
        range_at(&self.code_blocks, offset).is_some()
    }

    /// Whether a byte lies in code or in a comment, where text is shown or hidden and not meant.
    pub fn is_quoted(&self, offset: usize) -> bool {
        self.is_in_code_block(offset)
            || range_at(&self.code_spans, offset).is_some()
            || range_at(&self.comments, offset).is_some()
    }

    pub fn headings_from(&self, offset: usize) -> &[Heading] {
        let first = self.headings.partition_point(|it| it.offset < offset);
        &self.headings[first..]
    }
}

/// The language that a block of code is tagged with, in lower case. It is empty without one.
pub(crate) fn code_tag(block: &str) -> String {
    let opening = block.lines().next().unwrap_or_default().trim();
    // An indented block has no fence, and so no tag.
    if !opening.starts_with("```") && !opening.starts_with("~~~") {
        return String::new();
    }
    let info = opening.trim_start_matches(['`', '~', ' ']);
    let tag = info.split([' ', ',', '{', ':']).next();
    tag.unwrap_or_default().to_lowercase()
}

/// The anchor that GitHub gives a heading.
pub(crate) fn anchor(title: &str) -> String {
    let mut kept = title.trim().to_owned();
    kept.retain(|ch| ch.is_alphanumeric() || " -_".contains(ch));
    kept.to_lowercase().replace(' ', "-")
}

/// The closed comments in a range of HTML, each with its `<!--` and `-->`.
pub(crate) fn comments_in(text: &str, html: Range<usize>) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut done = html.start;
    while let Some(gap) = text[done..html.end].find("<!--")
        && let Some(length) = text[done + gap..html.end].find("-->")
    {
        let start = done + gap;
        done = start + length + "-->".len();
        comments.push(start..done);
    }
    comments
}

/// The one of `ranges`, which are in order and apart, that holds `offset`.
pub(crate) fn range_at(ranges: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).filter(|range| range.start <= offset)
}

/// The destination of a link in the file `from` to the file `to`.
pub(crate) fn way(from: &Path, to: &Path) -> String {
    paths::relative(from.parent().unwrap_or(from), to).replace(' ', "%20")
}

/// Where the links, the images and the definitions of a text have their destinations, in order.
pub(crate) fn destinations(text: &str) -> Vec<Range<usize>> {
    // Most texts have no link, and need no parse.
    if !["](", "]:", "=\""].iter().any(|mark| text.contains(mark)) {
        return Vec::new();
    }
    let parser = Parser::new(text).into_offset_iter();

    let defined = parser
        .reference_definitions()
        .iter()
        // The parser takes a footnote of one word for a link.
        .filter(|(label, _)| !label.starts_with('^'))
        .filter_map(|(_, link)| written(&text[link.span.clone()], "]:", &link.dest));
    let mut found: Vec<_> = defined.collect();
    for (event, range) in parser {
        match event {
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    ..
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    ..
                },
            ) if link_type == LinkType::Inline => {
                found.extend(written(&text[range], "](", &dest_url))
            }
            Event::Html(_) | Event::InlineHtml(_) => found.extend(in_html(&text[range])),
            _ => {}
        }
    }
    let mut spans: Vec<_> = found.iter().map(|it| lines::span_in(text, it)).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// How `link` spells its `url`, which follows the last `lead`.
fn written<'t>(link: &'t str, lead: &str, url: &str) -> Option<&'t str> {
    let rest = link.rsplit_once(lead)?.1.trim_start();
    match rest.find(url) {
        _ if url.is_empty() => None,
        Some(start) => Some(&rest[start..start + url.len()]),
        // A destination with escapes is not written as it is read.
        None => rest
            .strip_suffix(')')
            .unwrap_or(rest)
            .split_whitespace()
            .next(),
    }
}

fn in_html(tags: &str) -> impl Iterator<Item = &str> {
    let attributes = [" src=\"", " href=\""].into_iter();
    attributes
        .flat_map(|attribute| tags.split(attribute).skip(1))
        .filter_map(|rest| Some(rest.split_once('"')?.0))
        .filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_fence_holds_a_shorter_one() {
        let text =
            "\u{feff}````md\n```\n# inside <!-- a -->\n```\n````\n\n# After `code` <!-- b -->\n";
        let outline = Outline::parse(text, 0);
        assert!(outline.is_in_code_block(text.find("inside").unwrap()));
        let titles = outline.headings.iter().map(|it| it.title.trim());
        assert_eq!(Vec::from_iter(titles), ["After code"]);
        let comments = outline.comments.iter().map(|span| &text[span.clone()]);
        assert_eq!(Vec::from_iter(comments), ["<!-- b -->"]);
    }
}
