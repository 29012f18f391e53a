//! The HTML comments that the client takes out of an instruction file.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// The closed comments in top-level HTML blocks that start with one, in the body that starts at `from`.
pub fn stripped(file: &str, from: usize) -> Vec<Range<usize>> {
    let body = &file[from..];
    if !body.contains("<!--") {
        return Vec::new();
    }
    let (mut found, mut depth) = (Vec::new(), 0);
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::HtmlBlock) if depth == 0 => {
                found.extend(within(file, from + range.start..from + range.end))
            }
            Event::Start(Tag::BlockQuote(_) | Tag::Item) => depth += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => depth -= 1,
            _ => {}
        }
    }
    found
}

/// What follows each comment of an HTML block, up to the next.
pub fn beside(file: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let comments = within(file, block.clone());
    let ends = comments.iter().skip(1).map(|next| next.start).chain([block.end]);
    comments.iter().zip(ends).map(|(comment, end)| comment.end..end).collect()
}

/// The closed comments of an HTML block, if it starts with one.
fn within(file: &str, block: Range<usize>) -> Vec<Range<usize>> {
    if !file[block.clone()].trim_start().starts_with("<!--") {
        return Vec::new();
    }
    let mut at = block.start;
    let next = || {
        let start = at + file[at..block.end].find("<!--")?;
        at = start + file[start..block.end].find("-->")? + "-->".len();
        Some(start..at)
    };
    std::iter::from_fn(next).collect()
}
