//! Finds the lines of a message that its writer typed, leaving out fences, quotes, tagged blocks
//! and logs.
//!
//! A Markdown parser would not do: prompts are rarely Markdown, and it would run typed lines into
//! the quote above.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::machine::is_machine_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineKind {
    Text,
    /// A list item, without its bullet or number.
    Item,
    /// A heading, without its `#`.
    Heading,
    Blank,
    /// Anything that the writer did not word.
    Foreign,
}

#[derive(Debug)]
pub(crate) struct PromptLine {
    pub kind: LineKind,
    pub span: Range<usize>,
}

/// The lines of a text. A fenced or tagged block counts as one line.
pub(crate) struct Lines<'a> {
    text: &'a str,
    at: usize,
    /// Where each tag closes last, so that a tag that never closes costs no search.
    last_close: FxHashMap<&'a str, usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let closes = memchr::memmem::find_iter(text.as_bytes(), "</")
            .map(|at| (tag_name(&text[at + 2..]), at));
        Self {
            text,
            at: 0,
            last_close: closes.collect(),
        }
    }

    /// The end of the fenced or tagged block that opens at `start`.
    fn block_end(&self, start: usize) -> Option<usize> {
        let rest = &self.text[start..];
        let end_of = |closer: &str, from: usize| {
            Some(start + from + rest[from..].find(closer)? + closer.len())
        };
        if let Some(mark) = ['`', '~', '"']
            .into_iter()
            .find(|&mark| rest.chars().take(3).eq([mark; 3]))
        {
            let fence = &rest[..rest.len() - rest.trim_start_matches(mark).len()];
            return Some(end_of(fence, fence.len()).unwrap_or(self.text.len()));
        }
        // The client repeats a paste's id in its closing tag.
        let closer = end_of(&format!("</{}", self.closed_tag(start)?), 0);
        Some(
            closer
                .and_then(|closer| end_of(">", closer - start))
                .unwrap_or(self.text.len()),
        )
    }

    /// The length of the line at `start`, which ends early where a block opens, and that of its
    /// separator.
    fn line_length(&self, start: usize) -> (usize, usize) {
        let rest = &self.text[start..];
        let opens_block =
            |at: usize| at > 0 && !rest[..at].ends_with('`') && self.opens_block(start + at);
        let mut marks = memchr::memchr3_iter(b'\n', b'`', b'<', rest.as_bytes());
        match marks.find(|&at| rest[at..].starts_with('\n') || opens_block(at)) {
            Some(at) => (at, usize::from(rest[at..].starts_with('\n'))),
            None => (rest.len(), 0),
        }
    }

    fn opens_block(&self, at: usize) -> bool {
        self.text[at..].starts_with("```") || self.closed_tag(at).is_some()
    }

    /// The name of the tag that opens at `at`, if it closes later.
    fn closed_tag(&self, at: usize) -> Option<&'a str> {
        let name = tag_name(self.text[at..].strip_prefix('<')?);
        (!name.is_empty() && *self.last_close.get(name)? > at).then_some(name)
    }
}

impl Iterator for Lines<'_> {
    type Item = PromptLine;

    fn next(&mut self) -> Option<PromptLine> {
        let rest = self.text.get(self.at..).filter(|rest| !rest.is_empty())?;
        let rest = rest.trim_start_matches([' ', '\t', '\r', '\u{feff}', '\u{a0}']);
        let start = self.text.len() - rest.len();
        if let Some(end) = self.block_end(start) {
            self.at = end;
            return Some(PromptLine {
                kind: LineKind::Foreign,
                span: start..end,
            });
        }
        let (length, separator) = self.line_length(start);
        self.at = start + length + separator;
        let line = rest[..length].trim_end();
        let (kind, content) = classify(line);
        let end = start + line.len();
        Some(PromptLine {
            kind,
            span: end - content.len()..end,
        })
    }
}

fn tag_name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | ':'));
    &text[..end.unwrap_or(text.len())]
}

fn classify(line: &str) -> (LineKind, &str) {
    if line.is_empty() {
        return (LineKind::Blank, line);
    }
    if line.starts_with('>') || is_machine_line(line) {
        return (LineKind::Foreign, line);
    }
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if unnumbered.len() < line.len() {
        &['.', ')']
    } else {
        &['-', '*', '+', '•', '–']
    };
    if let Some(item) = unnumbered
        .strip_prefix(markers)
        .filter(|item| item.starts_with([' ', '\t']))
    {
        // A line of a diff starts with `+` or `-` too.
        return (
            if is_machine_line(item.trim_start()) {
                LineKind::Foreign
            } else {
                LineKind::Item
            },
            item.trim_start(),
        );
    }
    match line.strip_prefix('#') {
        Some(heading) => (LineKind::Heading, heading.trim_start_matches(['#', ' '])),
        None => (LineKind::Text, line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(text: &str) -> Vec<&str> {
        Lines::new(text)
            .filter(|line| !matches!(line.kind, LineKind::Blank | LineKind::Foreign))
            .map(|l| &text[l.span])
            .collect()
    }

    #[test]
    fn strips_markers_and_line_ends() {
        assert_eq!(
            typed("\u{feff}## A\r\n\r\n- b\r\n12) c\r\n-d"),
            ["A", "b", "c", "-d"]
        );
    }

    #[test]
    fn leaves_out_fences_quotes_and_tagged_blocks() {
        assert_eq!(
            typed("a ```\nb\n```\n> c\nd <x-y id=1>\ne</x-y> f\n~~~\ng"),
            ["a", "d", "f"]
        );
    }

    #[test]
    fn a_tag_that_never_closes_is_text() {
        assert_eq!(
            typed("<div> is banned\nuse Vec<T>"),
            ["<div> is banned", "use Vec<T>"]
        );
    }
}
