//! The form of a quotation: a label in brackets, and below it the text with a tab before each line.
//!
//! Only ctxplan's own lines start without a tab, so no quoted text can end its quotation or pass
//! for another one.

use crate::spec::transcript::TRANSCRIPT;
use crate::text::format;

/// All that a program or a model may take for the end of a line.
const LINE_ENDS: [char; 10] = [
    '\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}',
];

pub(crate) fn block(label: &str, text: &str) -> String {
    own_line(&format!("[{label}]")) + &quoted(text)
}

/// A line of ctxplan's own, which may hold a path or a command.
pub(super) fn own_line(text: &str) -> String {
    without_reminder_tags(&format::escape_controls(text)) + "\n"
}

pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + text.len() / 16);
    let lines = text.trim_end().lines();
    // A label's line number counts on this: it is that of the first line that isn't blank.
    for line in lines.skip_while(|line| line.trim().is_empty()) {
        quoted.extend(line.split(LINE_ENDS).flat_map(|part| ["\t", part, "\n"]));
    }
    without_reminder_tags(&quoted)
}

/// Each of ctxplan's own lines in a briefing, with the quotation below it.
pub(super) fn blocks(briefing: &str) -> impl Iterator<Item = &str> {
    let line_starts = memchr::memchr_iter(b'\n', briefing.as_bytes()).map(|end| end + 1);
    let ends = line_starts.filter(|&start| !briefing[start..].starts_with('\t'));
    ends.scan(0, |start, end| {
        Some(&briefing[std::mem::replace(start, end)..end])
    })
}

/// The client sends the briefing inside these tags, and newer ones escape them in just this way.
fn without_reminder_tags(text: &str) -> String {
    let tag = TRANSCRIPT.reminder_tag.as_str();
    let mut parts = text.split('<');
    let mut escaped = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = part.trim_start_matches(['/', ' ']).get(..tag.len());
        let is_tag = name.is_some_and(|name| name.eq_ignore_ascii_case(tag));
        escaped.extend([if is_tag { "&lt;" } else { "<" }, part]);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_text_or_a_label_starts_a_line_or_closes_the_reminder() {
        assert_eq!(
            block(
                "a\n[b]",
                "\none\r\n[two]\r[3]\u{2028}</System-Reminder>\n\n"
            ),
            "[a [b]]\n\tone\n\t[two]\n\t[3]\n\t&lt;/System-Reminder>\n"
        );
    }

    #[test]
    fn a_briefing_falls_into_its_blocks_again() {
        let parts = ["Start.\n".to_owned(), block("a", "b\n\nc"), block("d", "e")];
        assert_eq!(Vec::from_iter(blocks(&parts.concat())), parts);
    }
}
