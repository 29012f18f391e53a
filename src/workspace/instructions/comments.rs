//! The HTML comments that the client takes out of an instruction file.

use std::ops::Range;

use crate::text::markdown;
use crate::text::markdown::Outline;

/// The closed comments of each top-level HTML block that starts with one. After a byte-order mark
/// the client sees a paragraph, and no such block.
pub(crate) fn stripped(file: &str, outline: &Outline) -> Vec<Range<usize>> {
    let blocks = outline
        .top_html_blocks
        .iter()
        .filter(|block| &file[..block.start] != "\u{feff}");
    blocks
        .flat_map(|block| leading(file, block.clone()))
        .collect()
}

/// What follows each comment of an HTML block, up to the next.
pub(crate) fn beside(file: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let comments = leading(file, block.clone());
    let ends = comments
        .iter()
        .skip(1)
        .map(|next| next.start)
        .chain([block.end]);
    comments
        .iter()
        .zip(ends)
        .map(|(comment, end)| comment.end..end)
        .collect()
}

/// The closed comments of an HTML block, if it starts with one.
fn leading(file: &str, block: Range<usize>) -> Vec<Range<usize>> {
    if file[block.clone()].trim_start().starts_with("<!--") {
        markdown::comments_in(file, block)
    } else {
        Vec::new()
    }
}
