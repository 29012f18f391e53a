//! Splits what a writer typed into sentences, each a slice of the input.
//!
//! Unicode's sentence rules need a capital after a full stop, which prompts often lack.

use super::authored::{LineKind, Lines, PromptLine};

/// A line at least this long may have been broken by an editor rather than by its writer.
const WRAP_WIDTH: usize = 60;
/// No one types a longer sentence; the analyses skip it, which bounds their work on each.
pub(crate) const LONGEST: usize = 1000;
const ABBREVIATIONS: &[&str] = &[
    "e.g", "i.e", "eg", "ie", "vs", "cf", "ej", "p.ej", "p", "z.b", "approx", "incl",
];

/// The sentences of `text`, without list markers. Code fences, `>` quotes, tagged blocks and logs
/// are left out.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    passages(text)
        .filter(|(kind, _)| *kind != LineKind::Foreign)
        .flat_map(|(_, passage)| split(passage))
}

/// The lines of `text`, with hard-wrapped ones joined.
pub(crate) fn passages(text: &str) -> impl Iterator<Item = (LineKind, &str)> {
    let mut lines = Lines::new(text).peekable();
    std::iter::from_fn(move || {
        let PromptLine { kind, mut span } = lines.next()?;
        let mut last = span.clone();
        while matches!(kind, LineKind::Text | LineKind::Item)
            && let Some(next) = lines.next_if(|next| {
                next.kind == LineKind::Text
                    && runs_on(
                        &text[span.clone()],
                        &text[last.clone()],
                        &text[next.span.clone()],
                    )
            })
        {
            span.end = next.span.end;
            last = next.span;
        }
        Some((kind, &text[span]))
    })
}

/// A lower-case line continues the one above only for a writer who starts sentences with capitals.
fn runs_on(passage: &str, last_line: &str, next_line: &str) -> bool {
    let is_wrapped = last_line.len() >= WRAP_WIDTH
        && last_line.ends_with(char::is_alphanumeric)
        && passage.starts_with(char::is_uppercase);
    next_line.starts_with(char::is_lowercase) && (is_wrapped || last_line.ends_with(','))
}

pub(crate) fn split(passage: &str) -> impl Iterator<Item = &str> {
    let mut rest = passage;
    std::iter::from_fn(move || {
        let (sentence, tail) = rest.split_at(first_end(rest));
        rest = tail.trim_start();
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn first_end(text: &str) -> usize {
    let mut quoted_until = 0;
    for (at, mark) in text.char_indices() {
        let rest = &text[at + mark.len_utf8()..];
        match mark {
            _ if at < quoted_until => {}
            '"' | '`' | '“' | '«' => {
                let mut near = rest
                    .char_indices()
                    .take(LONGEST)
                    .take_while(|&(_, c)| c != mark || c.is_ascii());
                let closer = near.find(|&(_, c)| {
                    matches!((mark, c), ('"', '"') | ('`', '`') | ('“', '”') | ('«', '»'))
                });
                let Some((length, closer)) = closer else {
                    continue;
                };
                quoted_until = at + mark.len_utf8() + length + closer.len_utf8();
                let starts_anew = text[quoted_until..]
                    .strip_prefix(' ')
                    .is_some_and(|s| s.starts_with(char::is_uppercase));
                if starts_anew && rest[..length].ends_with(['.', '!', '?']) {
                    return quoted_until;
                }
            }
            '.' if is_abbreviation(&text[..at]) => {}
            '.' | '!' | '?' => {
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
    before.ends_with(' ') || ABBREVIATIONS.iter().any(|word| ends_in_word(before, word))
}

fn ends_in_word(before: &str, word: &str) -> bool {
    let split = before
        .len()
        .checked_sub(word.len())
        .and_then(|at| before.split_at_checked(at));
    split.is_some_and(|(head, tail)| tail.eq_ignore_ascii_case(word) && head.ends_with([' ', '(']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Vec<&str> {
        sentences(text).collect()
    }

    #[test]
    fn splits_without_capitals_but_not_inside_names() {
        assert_eq!(
            all("fix a.rs, e.g. line 2. why? ok\r\nnext"),
            ["fix a.rs, e.g. line 2.", "why?", "ok", "next"]
        );
    }

    #[test]
    fn keeps_a_quotation_whole() {
        assert_eq!(
            all("It says \"Stop. Never run it.\" Odd."),
            ["It says \"Stop. Never run it.\"", "Odd."]
        );
    }

    #[test]
    fn joins_hard_wrapped_lines() {
        let text =
            "The importer reads each of the rows in the uploaded file and will\nnever skip one.";
        assert_eq!(all(text), [text]);
    }
}
