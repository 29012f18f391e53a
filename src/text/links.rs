//! Where the links of a Markdown text lead, as they are written.

use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::{lines, paths};

/// The destination of a link in the file `from` to the file `to`.
pub(crate) fn way(from: &Path, to: &Path) -> String {
    paths::relative(from.parent().unwrap_or(from), to).replace(' ', "%20")
}

/// Where the links, the images and the definitions of a text have their destinations, in order.
pub(crate) fn destinations(text: &str) -> Vec<Range<usize>> {
    if !["](", "]:", "=\""].iter().any(|mark| text.contains(mark)) {
        return Vec::new();
    }
    let parser = Parser::new(text).into_offset_iter();
    let place = |within: Range<usize>, lead: &str, url: &str| {
        let from = within.start + text[within.clone()].rfind(lead)?;
        let rest = text[from + lead.len()..within.end].trim_start();
        // A destination with escapes is not written as it is read.
        let written = match rest.find(url) {
            Some(start) => &rest[start..start + url.len()],
            None => rest
                .strip_suffix(')')
                .unwrap_or(rest)
                .split_whitespace()
                .next()?,
        };
        (!url.is_empty()).then(|| lines::span_in(text, written))
    };
    let defined = parser
        .reference_definitions()
        .iter()
        // The parser takes a footnote of one word for a link.
        .filter(|(label, _)| !label.starts_with('^'))
        .filter_map(|(_, link)| place(link.span.clone(), "]:", &link.dest));
    let mut spans: Vec<_> = defined.collect();
    spans.extend(parser.filter_map(|(event, range)| match event {
        Event::Start(
            Tag::Link {
                link_type: LinkType::Inline,
                dest_url,
                ..
            }
            | Tag::Image {
                link_type: LinkType::Inline,
                dest_url,
                ..
            },
        ) => place(range, "](", &dest_url),
        _ => None,
    }));
    spans.extend(html_destinations(text));
    spans.sort_by_key(|span| span.start);
    spans
}

fn html_destinations(text: &str) -> impl Iterator<Item = Range<usize>> {
    let events = Parser::new(text).into_offset_iter();
    let tags = events.filter(|(event, _)| matches!(event, Event::Html(_) | Event::InlineHtml(_)));
    tags.flat_map(move |(_, tag)| {
        let values =
            [" src=\"", " href=\""].map(|attribute| text[tag.clone()].split(attribute).skip(1));
        let values = values
            .into_iter()
            .flatten()
            .filter_map(|rest| Some(rest.split_once('"')?.0));
        values
            .filter(|value| !value.is_empty())
            .map(|value| lines::span_in(text, value))
    })
}
