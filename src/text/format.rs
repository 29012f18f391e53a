//! Figures, times and names as a person reads them, and other people's text made safe for a
//! terminal.

use jiff::Timestamp;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::secrets;
use crate::tokens::Tokens;

/// `142310` as `142,310`.
pub fn figure(tokens: Tokens) -> String {
    let digits = tokens.unsigned_abs().to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    let groups: Vec<_> = groups.map(String::from_utf8_lossy).collect();
    format!("{}{}", if tokens < 0 { "-" } else { "" }, groups.join(","))
}

/// A change, such as `+1,200`.
pub(crate) fn signed(tokens: Tokens) -> String {
    format!("{}{}", if tokens > 0 { "+" } else { "" }, figure(tokens))
}

/// A forecast, to the nearest hundred.
pub(crate) fn rough(tokens: Tokens) -> String {
    figure((tokens + 50) / 100 * 100)
}

pub(crate) fn percent(part: Tokens, whole: Tokens) -> String {
    share(part as f64, whole.max(1) as f64)
}

/// The same for dollars. Nothing has a share in nothing.
pub(crate) fn share(part: f64, whole: f64) -> String {
    let share = 100.0 * part / whole;
    if whole == 0.0 {
        String::new()
    } else if part != 0.0 && share.abs() <= 0.5 {
        "<1%".to_owned()
    } else {
        format!("{share:.0}%")
    }
}

pub(crate) fn dollars(usd: f64) -> String {
    if usd < 0.005 {
        "<$0.01".to_owned()
    } else {
        format!("${usd:.2}")
    }
}

/// Dollars, without the cents from $10 on.
pub(crate) fn money(usd: f64) -> String {
    if usd < 9.995 {
        dollars(usd)
    } else {
        format!("${}", figure(usd.round() as Tokens))
    }
}

/// As much of a session's id as `--session` needs.
pub(crate) fn short_id(id: &str) -> String {
    id.chars().take(8).collect()
}

/// `1 prompt`, `2 prompts`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", figure(count as Tokens))
}

pub(crate) fn ago(then: Timestamp, now: Timestamp) -> String {
    match now.duration_since(then).as_mins() {
        ..1 => "just now".to_owned(),
        minutes => format!("{} ago", duration(minutes)),
    }
}

/// A length of time in its largest unit.
pub(crate) fn duration(minutes: i64) -> String {
    let minutes = minutes.unsigned_abs() as usize;
    match minutes {
        ..90 => counted(minutes, "minute"),
        90..2880 => counted((minutes + 30) / 60, "hour"),
        _ => counted((minutes + 720) / 1440, "day"),
    }
}

/// Names in a sentence: as many as fit in `width`, and a count of the rest.
pub(crate) fn listed(names: &[String], width: usize) -> String {
    let Some(first) = names.first() else {
        return String::new();
    };
    // A name takes a column at least, so no more than `width` can fit.
    for shown in (1..=names.len().min(width)).rev() {
        let text = names[..shown].join(", ") + &and_more(names.len() - shown);
        if text.width() <= width {
            return text;
        }
    }
    let rest = and_more(names.len() - 1);
    fitted(first, width.saturating_sub(rest.len())) + &rest
}

/// Rising numbers as `1 to 3 and 6`.
pub(crate) fn runs(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|one, next| one + 1 == *next);
    let runs = runs.map(|run| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(" and ")
}

/// ` and 3 more`, or nothing for 0.
pub(crate) fn and_more(count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        format!(" and {count} more")
    }
}

/// Text that is fit to show and to share: through [`escape_controls`], and with its secrets masked.
/// Every report's text comes through here before it is cut or wrapped, since half a secret no
/// longer looks like one.
pub(crate) fn sanitize(text: &str) -> String {
    escape_controls(&secrets::mask(text))
}

/// Text on one line that can't move the cursor, change colours or reorder what follows it.
pub(crate) fn escape_controls(text: &str) -> String {
    text.chars().map(harmless).collect()
}

/// The same for a text that keeps its lines and their indents.
pub(crate) fn escape_in_lines(text: &str) -> String {
    let kept = text.chars().map(|ch| match ch {
        '\n' | '\t' => ch,
        _ => harmless(ch),
    });
    kept.collect()
}

/// The start of a text, within `width` columns.
pub(crate) fn cut(text: &str, width: usize) -> String {
    let text = sanitize(text);
    if text.width() <= width {
        text
    } else {
        within(text.chars(), width).chain(['…']).collect()
    }
}

/// A name within `width` columns. A path keeps its end.
pub(crate) fn fitted(name: &str, width: usize) -> String {
    let name = sanitize(name);
    if name.width() <= width || !name.contains(['/', '\\']) {
        return cut(&name, width);
    }
    let end: Vec<_> = within(name.chars().rev(), width).chain(['…']).collect();
    end.into_iter().rev().collect()
}

/// The letters that leave one column of `width` free.
fn within(chars: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    let mut used = 1;
    chars.take_while(move |ch| {
        used += ch.width().unwrap_or(0);
        used <= width
    })
}

/// A bar of `share` of `width` columns, in eighths.
pub(crate) fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * width as f64 * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// `142310` as `142k`.
pub(crate) fn thousands(tokens: Tokens) -> String {
    match tokens {
        ..0 => format!("-{}", thousands(-tokens)),
        0..1000 => tokens.to_string(),
        1000..999_500 => format!("{}k", (tokens + 500) / 1000),
        999_500..10_000_000 => format!("{}M", (tokens as f64 / 1e4).round() / 100.0),
        _ => format!("{}M", figure((tokens + 500_000) / 1_000_000)),
    }
}

/// Reads a number that may end in `k` or `m`, as `thousands` writes it.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase();
    text.replace('k', "e3").replace('m', "e6").parse().ok()
}

fn harmless(ch: char) -> char {
    match ch {
        '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => ' ',
        // These change the direction of the text that follows.
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if ch.is_control() => '\u{fffd}',
        _ => ch,
    }
}

/// A phrase as the start of a sentence.
pub(crate) fn capitalized(phrase: &str) -> String {
    let (initial, rest) = phrase.split_at(phrase.ceil_char_boundary(1));
    initial.to_uppercase() + rest
}

/// `text` on one line, with its secrets masked. Cut it only afterwards: half a secret no longer
/// looks like one.
pub(crate) fn one_line(text: &str) -> String {
    Vec::from_iter(secrets::mask(text).split_whitespace()).join(" ")
}

/// `text` for Claude Code's prompt, where a word that starts with `@` would attach a file.
pub(crate) fn for_pasting(text: &str) -> String {
    let line = one_line(text);
    Vec::from_iter(line.split(' ').map(without_mention)).join(" ")
}

fn without_mention(word: &str) -> String {
    if word.starts_with('@') {
        format!("'{word}'")
    } else {
        word.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_grouped() {
        assert_eq!(
            [0, 999, 1000, -1_234_567].map(figure),
            ["0", "999", "1,000", "-1,234,567"]
        );
    }

    #[test]
    fn figures_are_short() {
        assert_eq!(
            [999, 1500, 142_310, 999_600, 1_250_000].map(thousands),
            ["999", "2k", "142k", "1M", "1.25M"]
        );
    }

    #[test]
    fn text_cannot_drive_the_terminal() {
        assert_eq!(
            sanitize("a\x1b[2J\nb\u{202e}\u{9b}"),
            "a\u{fffd}[2J b\u{fffd}\u{fffd}"
        );
    }

    #[test]
    fn names_fold_to_fit() {
        let names = ["src/a.ts", "src/b.ts", "src/c.ts"].map(String::from);
        assert_eq!(listed(&names, 40), "src/a.ts, src/b.ts, src/c.ts");
        assert_eq!(listed(&names, 20), "src/a.ts and 2 more");
        assert_eq!(listed(&names, 16), "…a.ts and 2 more");
    }

    #[test]
    fn wide_letters_count_twice() {
        assert_eq!(cut("日本語の名前", 7), "日本語…");
    }
}
