//! Cuts a text into passages: runs of a few lines that can be read by themselves.

use std::ops::Range;

/// A passage ends at a blank line once it has `MIN_LINES` others, and anywhere once it is full.
const MIN_LINES: usize = 4;
const MAX_LINES: usize = 6;
const MAX_BYTES: usize = 600;
/// A longer line, as of minified code, is cut into pieces of about this size.
const MAX_LINE_BYTES: usize = 1500;

/// The passages, which together cover `text`.
pub(crate) fn split(text: &str) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    let mut end = 0;
    let mut lines = 0;
    while end < text.len() {
        let line = first_line(&text[end..]);
        if line.len() > MAX_BYTES && lines > 0 {
            passages.push(start..end);
            start = end;
        }
        end += line.len();
        let is_blank = line.trim_ascii().is_empty();
        lines += usize::from(!is_blank);
        if lines >= MAX_LINES || end - start >= MAX_BYTES || (is_blank && lines >= MIN_LINES) {
            passages.push(start..end);
            start = end;
            lines = 0;
        }
    }
    match passages.last_mut() {
        // The last line or two, such as closing braces, are no passage by themselves.
        Some(last) if lines < MIN_LINES && end - last.start <= MAX_LINE_BYTES => last.end = end,
        _ if start < end => passages.push(start..end),
        _ => {}
    }
    passages
}

/// The first line with its line end, or as much of a very long one as ends in a whole word.
fn first_line(text: &str) -> &str {
    let reach = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
    let end = memchr::memchr(b'\n', reach.as_bytes()).or_else(|| {
        let is_cut = reach.len() < text.len();
        reach.rfind([' ', ',']).filter(|_| is_cut)
    });
    end.map_or(reach, |end| &reach[..=end])
}

/// Whether a part of `text` starts and ends where a line does.
pub(crate) fn is_whole_lines(text: &str, part: &Range<usize>) -> bool {
    let is_edge = |at: usize| at == 0 || at == text.len() || text.as_bytes()[at - 1] == b'\n';
    is_edge(part.start) && is_edge(part.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passages(text: &str) -> Vec<&str> {
        split(text).into_iter().map(|part| &text[part]).collect()
    }

    #[test]
    fn a_passage_ends_at_a_blank_line_and_takes_in_a_short_end() {
        assert_eq!(
            passages("a\n\nb\nc\nd\n\ne\nf\ng\nh\n\n}"),
            ["a\n\nb\nc\nd\n\n", "e\nf\ng\nh\n\n}"]
        );
    }

    #[test]
    fn a_very_long_line_is_cut_between_words() {
        let text = format!("short\n{}\nend", "wörd ".repeat(1000));
        let parts = passages(&text);
        assert_eq!((parts[0], parts.concat()), ("short\n", text.clone()));
        assert!(parts[1].ends_with("wörd ") && !is_whole_lines(&text, &split(&text)[1]));
    }
}
