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
