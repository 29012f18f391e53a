//! Shortens a text to its start and its end, in whole lines or sentences. People put their request
//! there, and what they paste between.

use std::borrow::Cow;
use std::ops::Range;

use crate::spec::transcript::TRANSCRIPT;
use crate::text::utf16;

/// What stands for text that is left out.
pub(crate) const GAP: &str = "[…]";
/// With the white space around it.
const GAP_CHARS: usize = 5;
/// A longer line is taken sentence by sentence, and a longer sentence in pieces of this size.
const MAX_PART_BYTES: usize = 280;
/// This holds the tag of a paste whole.
const MIN_PART_BYTES: usize = 32;

/// The most characters to which texts of these `lengths` can each be shortened, so that all fit in
/// `budget`.
pub(super) fn fair_length(lengths: impl IntoIterator<Item = usize>, mut budget: usize) -> usize {
    let mut lengths = Vec::from_iter(lengths);
    lengths.sort_unstable();
    // What a short text doesn't need of its share goes to the longer ones.
    for (done, length) in lengths.iter().enumerate() {
        let share = budget / (lengths.len() - done);
        if *length > share {
            return share;
        }
        budget -= length;
    }
    usize::MAX
}

/// `prompt` with the inside of each paste shortened to `max` characters.
pub(super) fn shorten_pastes(prompt: &str, max: usize) -> String {
    let mut shortened = String::new();
    let mut done = 0;
    for paste in pastes(prompt) {
        shortened += &prompt[done..paste.start];
        shortened += &shorten(&prompt[paste.clone()], max);
        done = paste.end;
    }
    shortened + &prompt[done..]
}

/// `text` in `max` characters or fewer. What was typed goes before what was pasted, and the tags
/// around a paste always stay, so that it is still marked as one.
pub(crate) fn shorten(text: &str, max: usize) -> Cow<'_, str> {
    if utf16::len(text) <= max {
        return Cow::Borrowed(text);
    }
    // At least two parts have to fit, one from each end.
    let parts = parts(text, (max / 3).clamp(MIN_PART_BYTES, MAX_PART_BYTES));
    let pastes = pastes(text);
    let part = |index: usize| &text[parts[index].clone()];
    let is_pasted = |index: usize| {
        let start = parts[index].start;
        let next = pastes.get(pastes.partition_point(|paste| paste.end <= start));
        next.is_some_and(|paste| paste.contains(&start))
    };
    let (tags, mut others): (Vec<_>, Vec<_>) =
        (0..parts.len()).partition(|&index| !pastes.is_empty() && is_paste_tag(part(index)));
    // At worst there is a gap on each side of every tag.
    let gaps = GAP_CHARS * (tags.len() + 1);
    let tag_chars: usize = tags.iter().map(|&index| utf16::len(part(index))).sum();
    let Some(mut room) = max.checked_sub(gaps + tag_chars) else {
        // There are so many pastes that their tags alone are too long, so the pastes go whole.
        others.retain(|&index| !is_pasted(index));
        return match joined(text, &parts, &others) {
            _ if tags.is_empty() => Cow::Borrowed(""),
            typed => Cow::Owned(shorten(&typed, max).into_owned()),
        };
    };

    // From both ends toward the middle, in turns.
    others.sort_by_key(|&index| (is_pasted(index), index.min(parts.len() - 1 - index)));
    let mut kept = tags;
    for index in others {
        let Some(left) = room.checked_sub(utf16::len(part(index))) else {
            break;
        };
        room = left;
        kept.push(index);
    }
    kept.sort_unstable();
    Cow::Owned(joined(text, &parts, &kept))
}

/// The `kept` parts, with a mark wherever others are missing. Between lines it has a line of its
/// own.
fn joined(text: &str, parts: &[Range<usize>], kept: &[usize]) -> String {
    let mut joined = String::new();
    let mut done = 0;
    let end = text.len()..text.len();
    for part in kept.iter().map(|&index| &parts[index]).chain([&end]) {
        if part.start > done {
            joined += GAP;
            if !part.is_empty() {
                let opens_line = text[..part.start].ends_with('\n');
                joined.push(if opens_line { '\n' } else { ' ' });
            }
        }
        joined += &text[part.clone()];
        done = part.end;
    }
    joined
}

/// Ranges that cover `text`: its lines, or the sentences of a long line.
fn parts(text: &str, max_bytes: usize) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let reach = &text[start..text.floor_char_boundary(start + max_bytes)];
        let is_last = start + reach.len() == text.len();
        let length = match reach.find('\n') {
            Some(end) => end + 1,
            None if is_last => reach.len(),
            None if let Some(end) = sentence_end(reach) => end,
            None => reach.rfind(' ').map_or(reach.len(), |space| space + 1),
        };
        parts.push(start..start + length);
        start += length;
    }
    parts
}

fn is_paste_tag(part: &str) -> bool {
    part.match_indices(&TRANSCRIPT.paste_tag)
        .any(|(at, _)| part[..at].ends_with('<') || part[..at].ends_with("</"))
}

/// The text between the tags of each paste.
pub(super) fn pastes(text: &str) -> Vec<Range<usize>> {
    let opening = format!("<{}", TRANSCRIPT.paste_tag);
    let mut pastes = Vec::new();
    let mut done = 0;
    while let Some((_, rest)) = text[done..].split_once(&opening)
        && let Some((id, inside)) = rest.split_once('>')
        && let Some(length) = inside.find(&format!("</{}{id}>", TRANSCRIPT.paste_tag))
    {
        let start = text.len() - inside.len();
        done = start + length;
        pastes.push(start..done);
    }
    pastes
}

/// Where the first sentence of a text ends, with the space after it.
fn sentence_end(reach: &str) -> Option<usize> {
    let ends = [". ", "! ", "? ", "。"].map(|end| reach.match_indices(end));
    let ends = ends.into_iter().flatten();
    // The stop in "1. Do this" ends nothing.
    ends.filter(|(at, _)| !reach[..*at].ends_with(char::is_numeric))
        .map(|(at, end)| at + end.len())
        .min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(lines: usize) -> String {
        (0..lines)
            .map(|line| format!("  Row {line} was loaded.\n"))
            .collect()
    }

    #[test]
    fn both_ends_stay_in_whole_lines() {
        let text = format!("Look at this.\n{}Thanks.", log(200));
        assert_eq!(
            shorten(&text, 100),
            "Look at this.\n  Row 0 was loaded.\n  Row 1 was loaded.\n[…]\n  Row 199 was loaded.\nThanks."
        );
    }

    #[test]
    fn a_long_line_is_cut_between_sentences() {
        let text = format!("Start here. {}End here.", "Then more. ".repeat(50));
        assert_eq!(
            shorten(&text, 70),
            "Start here. Then more. […] Then more. Then more. Then more. End here."
        );
    }

    #[test]
    fn a_paste_keeps_its_tags_and_the_words_around_it() {
        let text = format!(
            "Why?\n<pasted_content id=\"a\">\n{}</pasted_content id=\"a\">\nUse tabs.",
            log(500)
        );
        for short in [shorten_pastes(&text, 200), shorten(&text, 200).into_owned()] {
            assert!(short.starts_with("Why?\n<pasted_content id=\"a\">\n"));
            assert!(short.ends_with("</pasted_content id=\"a\">\nUse tabs."));
            assert!(short.len() < 300, "{short}");
        }
    }
}
