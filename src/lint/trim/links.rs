//! Keeps the links of a text working in another file.

use std::ops::Range;
use std::path::Path;

use path_clean::PathClean;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

use crate::text::markdown::{self, Outline};
use crate::text::{lines, paths};

/// `text`, which was part of the file `from`, as the file `to` must have it. `home_of` gives the
/// file that now has the heading with an anchor.
pub(super) fn moved<'h>(
    text: &str,
    from: &Path,
    to: &Path,
    home_of: impl Fn(&str) -> &'h Path,
) -> String {
    let dir = to.parent().unwrap_or(to);
    let mut text = text.to_owned();
    for span in destinations(&text).into_iter().rev() {
        let written = &text[span.clone()];
        let (path, anchor) = written.split_at(written.find('#').unwrap_or(written.len()));
        let target = match anchor.strip_prefix('#') {
            _ if path.starts_with(['/', '~']) || path.contains(':') => continue,
            Some(anchor) if path.is_empty() => home_of(anchor).to_owned(),
            _ => from.with_file_name(path).clean(),
        };
        let slash = if path.ends_with('/') { "/" } else { "" };
        let way = if target == to {
            String::new()
        } else {
            paths::relative(dir, &target) + slash
        };
        text.replace_range(span, &(way + anchor));
    }
    text
}

/// The destination of a link in the file `from` to the file `to`.
pub(super) fn way(from: &Path, to: &Path) -> String {
    paths::relative(from.parent().unwrap_or(from), to).replace(' ', "%20")
}

/// Where the links, the images and the definitions of a text have their destinations, in order.
fn destinations(text: &str) -> Vec<Range<usize>> {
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

/// The lines of `holder` that define a link or a footnote whose label `user` has in brackets.
pub(super) fn definitions<'h>(holder: &'h str, user: &str) -> Vec<&'h str> {
    let user = user.to_lowercase();
    let parser = Parser::new(holder);
    let mut used: Vec<_> = parser
        .reference_definitions()
        .iter()
        .filter(|(label, _)| user.contains(&format!("[{}]", label.to_lowercase())))
        .map(|(_, link)| link.span.clone())
        .collect();
    let notes = lines::lines(holder, 0..holder.len()).filter(|line| {
        let label = line
            .text
            .split_once("]:")
            .map(|(label, _)| label.to_lowercase());
        label.is_some_and(|label| label.starts_with("[^") && user.contains(&(label + "]")))
    });
    used.extend(notes.map(|line| line.span()));
    used.sort_by_key(|span| span.start);
    used.dedup_by_key(|span| span.start);
    used.into_iter()
        .map(|span| holder[span].trim_end())
        .collect()
}

/// The anchors of a text's headings.
pub(super) fn anchors(text: &str) -> Vec<String> {
    Outline::parse(text, 0)
        .headings
        .iter()
        .map(|heading| markdown::anchor(&heading.title))
        .collect()
}
