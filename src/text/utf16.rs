//! Lengths and cuts as the client makes them: in UTF-16 units.

/// The length of `text` in the client's characters.
pub(crate) fn len(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    // A character is two units if it takes four bytes. This is several times as fast as decoding.
    text.chars().count() + text.bytes().filter(|byte| *byte >= 0xf0).count()
}

/// The first `max` characters.
pub(crate) fn prefix(text: &str, max: usize) -> &str {
    let start = &text[..text.floor_char_boundary(max)];
    if start.len() == text.len() || (start.len() == max && start.is_ascii()) {
        return start;
    }
    let mut used = 0;
    let end = text.find(|ch: char| {
        used += ch.len_utf16();
        used > max
    });
    &text[..end.unwrap_or(text.len())]
}

/// The whole lines within the first `max` characters, or those characters if the first line is
/// longer.
pub(crate) fn whole_lines(text: &str, max: usize) -> &str {
    let start = prefix(text, max);
    if start.len() == text.len() || text[start.len()..].starts_with('\n') {
        return start;
    }
    match start.rfind('\n') {
        Some(end) if end > 0 => &start[..end],
        _ => start,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emoji_is_two_characters_and_is_never_split() {
        assert_eq!(len("é🚀"), 3);
        assert_eq!(prefix("é🚀x", 2), "é");
        assert_eq!(prefix("é🚀x", 3), "é🚀");
    }

    #[test]
    fn a_cut_keeps_whole_lines() {
        assert_eq!(whole_lines("ab\ncd\nef", 4), "ab");
        assert_eq!(whole_lines("ab\ncd\nef", 5), "ab\ncd");
        assert_eq!(whole_lines("abcdef", 4), "abcd");
    }
}
