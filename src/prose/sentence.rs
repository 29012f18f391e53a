//! Splits what a writer typed into sentences, each a slice of the input. Fences, quotes, tagged
//! blocks and logs are left out.
//!
//! Unicode's sentence rules need a capital after a full stop, which prompts often lack.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// A line at least this long may have been broken by an editor rather than by its writer.
const WRAP_WIDTH: usize = 60;
/// The end of a quotation is sought no further than this, which bounds the work on a stray mark.
const MAX_QUOTE_CHARS: usize = 1000;
const MAX_ABBREVIATION_BYTES: usize = 6;
const ABBREVIATIONS: &[&str] = &[
    "e.g", "i.e", "eg", "ie", "vs", "cf", "ej", "p.ej", "p", "z.b", "approx", "incl",
];

/// The sentences of `text`, without list markers. Code fences, `>` quotes, tagged blocks and logs
/// are left out.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut sentences = Vec::new();
    let mut lines = lines(text).into_iter().peekable();
    while let Some((kind, span)) = lines.find(|(kind, _)| *kind != LineKind::Foreign) {
        // Hard-wrapped lines are joined first.
        let mut last = span.clone();
        let first = &text[span.clone()];
        while kind != LineKind::Heading
            && let Some((LineKind::Text, next)) = lines.peek().cloned()
            && runs_on(first, &text[last.clone()], &text[next.clone()])
        {
            last = next;
            lines.next();
        }
        let mut rest = &text[span.start..last.end];
        while !rest.is_empty() {
            let (sentence, tail) = rest.split_at(first_end(rest));
            sentences.push(sentence);
            rest = tail.trim_start();
        }
    }
    sentences.into_iter()
}

/// A lower-case line continues the one above only for a writer who starts sentences with capitals.
fn runs_on(first_line: &str, last_line: &str, next_line: &str) -> bool {
    let is_wrapped = last_line.len() >= WRAP_WIDTH
        && last_line.ends_with(char::is_alphanumeric)
        && first_line.starts_with(char::is_uppercase);
    next_line.starts_with(char::is_lowercase) && (is_wrapped || last_line.ends_with(','))
}

fn first_end(text: &str) -> usize {
    let mut quoted_until = 0;
    for (at, mark) in text.char_indices() {
        let rest = &text[at + mark.len_utf8()..];
        match mark {
            _ if at < quoted_until => {}
            '"' | '`' | '“' | '«' => {
                let Some(quoted) = quotation(mark, rest) else {
                    continue;
                };
                quoted_until = text.ceil_char_boundary(at + mark.len_utf8() + quoted.len() + 1);
                // A stop inside a quotation ends the sentence only if a capital follows.
                let after = text[quoted_until..].strip_prefix(' ').unwrap_or_default();
                if quoted.ends_with(['.', '!', '?']) && after.starts_with(char::is_uppercase) {
                    return quoted_until;
                }
            }
            '.' if is_abbreviation(&text[..at]) => {}
            '.' | '!' | '?' => {
                // A bracket or an emphasis may close after the stop.
                let after = rest.trim_start_matches([')', '*', '_']);
                if after.starts_with(char::is_whitespace) {
                    return text.len() - after.len();
                }
            }
            _ => {}
        }
    }
    text.len()
}

/// Whether a full stop after `before` ends an abbreviation, or stands alone as in `git add .`.
fn is_abbreviation(before: &str) -> bool {
    // Only the last few bytes are searched, or a long word full of stops would take quadratic time.
    let start = before.floor_char_boundary(before.len().saturating_sub(MAX_ABBREVIATION_BYTES + 1));
    let Some((_, word)) = before[start..].rsplit_once([' ', '(']) else {
        return false;
    };
    before.ends_with(' ') || ABBREVIATIONS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// The start of `rest` up to the mark that closes `opener`, if one does.
fn quotation(opener: char, rest: &str) -> Option<&str> {
    let closer = match opener {
        '“' => '”',
        '«' => '»',
        other => other,
    };
    let mut near = rest.char_indices().take(MAX_QUOTE_CHARS);
    let (length, mark) = near.find(|&(_, mark)| mark == closer || mark == opener)?;
    // A second opening mark shows that the first was never closed.
    (mark == closer).then(|| &rest[..length])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LineKind {
    Text,
    /// A list item, without its bullet or number.
    Item,
    /// A heading, without its `#`. No line continues it.
    Heading,
    /// A blank line, and anything that the writer did not word.
    Foreign,
}

/// Finds the fenced and the tagged blocks of a text.
struct Blocks<'a> {
    text: &'a str,
    /// Where each tag closes last, so that a tag that never closes costs no search.
    last_close: FxHashMap<&'a str, usize>,
}

/// The lines of a text, each without its marker. A fenced or tagged block counts as one line.
///
/// A Markdown parser would not do: prompts are rarely Markdown, and it would run typed lines into
/// the quote above.
fn lines(text: &str) -> Vec<(LineKind, Range<usize>)> {
    let closes = memchr::memmem::find_iter(text.as_bytes(), "</");
    let closes = closes.map(|at| (tag_name(&text[at + 2..]), at));
    let last_close = closes.collect();
    let blocks = Blocks { text, last_close };
    let mut lines = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let rest = text[at..].trim_start_matches([' ', '\t', '\r', '\u{feff}', '\u{a0}']);
        let start = text.len() - rest.len();
        if let Some(end) = blocks.end(start) {
            lines.push((LineKind::Foreign, start..end));
            at = end;
            continue;
        }
        // A line ends early where a block opens.
        let ends_line = |at: usize| rest[at..].starts_with('\n');
        let mut marks = memchr::memchr3_iter(b'\n', b'`', b'<', rest.as_bytes());
        let end = marks.find(|&at| ends_line(at) || at > 0 && blocks.opens(start + at));
        let length = end.unwrap_or(rest.len());
        at = start + length + usize::from(ends_line(length));
        let line = rest[..length].trim_end();
        let (kind, content) = classify(line);
        let end = start + line.len();
        lines.push((kind, end - content.len()..end));
    }
    lines
}

impl<'a> Blocks<'a> {
    /// Whether a block opens at `at`, in mid-line.
    fn opens(&self, at: usize) -> bool {
        let (before, rest) = self.text.split_at(at);
        !before.ends_with('`') && (rest.starts_with("```") || self.closed_tag(at).is_some())
    }

    /// The end of the fenced or tagged block that opens at `start`.
    fn end(&self, start: usize) -> Option<usize> {
        let rest = &self.text[start..];
        let fences = ["```", "~~~", "\"\"\""];
        let after = if fences.iter().any(|fence| rest.starts_with(fence)) {
            // A longer fence is closed only by one as long.
            let inside = rest.trim_start_matches(&rest[..1]);
            inside.split_once(&rest[..rest.len() - inside.len()])
        } else {
            // The client repeats a paste's id in its closing tag.
            let closer = rest.split_once(&format!("</{}", self.closed_tag(start)?));
            closer.and_then(|(_, closer)| closer.split_once('>'))
        };
        // A block that never closes takes the rest of the text.
        Some(self.text.len() - after.map_or(0, |(_, after)| after.len()))
    }

    /// The name of the tag that opens at `at`, if it closes later.
    fn closed_tag(&self, at: usize) -> Option<&'a str> {
        let name = tag_name(self.text[at..].strip_prefix('<')?);
        (!name.is_empty() && *self.last_close.get(name)? > at).then_some(name)
    }
}

fn tag_name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | ':'));
    &text[..end.unwrap_or(text.len())]
}

fn classify(line: &str) -> (LineKind, &str) {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let item = match unnumbered.len() < line.len() {
        true => unnumbered.strip_prefix(['.', ')']),
        false => line.strip_prefix(['-', '*', '+', '•', '–']),
    };
    let item = item.filter(|item| item.starts_with([' ', '\t']));
    match (item.map(str::trim_start), line.strip_prefix('#')) {
        _ if line.is_empty() || line.starts_with('>') || is_machine_line(line) => {
            (LineKind::Foreign, line)
        }
        // A line of a diff starts with `+` or `-` too.
        (Some(item), _) if is_machine_line(item) => (LineKind::Foreign, item),
        (Some(item), _) => (LineKind::Item, item),
        (_, Some(heading)) => (LineKind::Heading, heading.trim_start_matches(['#', ' '])),
        (None, None) => (LineKind::Text, line),
    }
}

const LEVELS: &[&str] = &[
    "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "FAILED", "PASS",
];

/// A shell's prompt, a comment, a diff, a table or a block of code.
const SIGNS: &[&str] = &[
    "$ ", "//", "/*", "*/", "#!", "@@", "+++", "-->", "|", "{", "}", "= ", "<!--", "⎿",
];
const TOOL_LEADS: &[&str] = &["npm ERR", "npm WARN", "Traceback"];
const DIAGNOSTICS: &str = "error warning fatal hint help remote panic exception";
const ERROR_TYPES: &[&str] = &["Error", "Exception", "Warning"];

/// Whether a program printed a line, or it is code. `line` is trimmed.
fn is_machine_line(line: &str) -> bool {
    let mut leads = SIGNS.iter().chain(TOOL_LEADS);
    let mut words = line.split_whitespace().take(3).peekable();
    let first = words.peek().copied().unwrap_or_default();
    leads.any(|lead| line.starts_with(lead))
        || line.ends_with(['{', '}'])
        || line.ends_with(");")
        || line.contains('\u{1b}')
        || is_diagnostic(first)
        || is_position(first)
        || words.any(|word| is_level(word, line))
}

/// In a line typed all in capitals, a bare `ERROR` is a word like the others.
fn is_level(word: &str, line: &str) -> bool {
    let bare = word.trim_matches(['[', ']', ':']);
    LEVELS.contains(&bare) && (bare != word || line.contains(char::is_lowercase))
}

/// `error:`, `error[E0382]:`, `TypeError:`.
fn is_diagnostic(word: &str) -> bool {
    let label = word.strip_suffix(':').unwrap_or_default();
    let label = label.split('[').next().unwrap_or(label);
    DIAGNOSTICS.split(' ').any(|known| known == label)
        || ERROR_TYPES.iter().any(|kind| label.ends_with(kind))
}

/// A time, a date or a place in a file: `12:30:01`, `2024-05-01`, `main.rs:4:9`.
fn is_position(word: &str) -> bool {
    let bytes = word.trim_start_matches('[').as_bytes();
    let is_date = bytes.get(4) == Some(&b'-') && bytes[..4].iter().all(u8::is_ascii_digit);
    let mut pairs = bytes.array_windows();
    is_date || pairs.any(|[one, next]| *one == b':' && next.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Vec<&str> {
        sentences(text).collect()
    }

    #[test]
    fn splits_without_capitals_but_not_inside_names() {
        let found = all("fix a.rs, e.g. line 2. why? ok\r\nnext");
        assert_eq!(found, ["fix a.rs, e.g. line 2.", "why?", "ok", "next"]);
    }

    #[test]
    fn keeps_a_quotation_whole() {
        let found = all("It says \"Stop. Never run it.\" Odd.");
        assert_eq!(found, ["It says \"Stop. Never run it.\"", "Odd."]);
    }

    #[test]
    fn joins_hard_wrapped_lines() {
        let text =
            "The importer reads each of the rows in the uploaded file and will\nnever skip one.";
        assert_eq!(all(text), [text]);
    }

    #[test]
    fn strips_markers_and_line_ends() {
        let text = "\u{feff}## A\r\n\r\n- b\r\n12) c\r\n-d";
        assert_eq!(all(text), ["A", "b", "c", "-d"]);
    }

    #[test]
    fn leaves_out_fences_quotes_and_tagged_blocks() {
        let text = "a ```\nb\n```\n> c\nd <x-y id=1>\ne</x-y> f\n~~~\ng";
        assert_eq!(all(text), ["a", "d", "f"]);
    }

    #[test]
    fn a_tag_that_never_closes_is_text() {
        let text = "<div> is banned\nuse Vec<T>";
        assert_eq!(all(text), ["<div> is banned", "use Vec<T>"]);
    }

    #[test]
    fn knows_logs_diagnostics_and_code() {
        for line in [
            "error[E1]: do not",
            "a.ts:3:1 never use",
            "[WARN] avoid it",
            "2025-01-02 x",
            "// never",
            "f(x);",
        ] {
            assert!(is_machine_line(line), "{line}");
        }
        for line in [
            "IMPORTANT: never push",
            "error messages go in English",
            "use port 8080",
        ] {
            assert!(!is_machine_line(line), "{line}");
        }
    }
}
