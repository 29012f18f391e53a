//! Shortens a prompt to the lines and sentences that are likeliest to matter, each verbatim and in
//! its place.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use super::selection::wording_rank;
use crate::prose::standing::Gist;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::utf16;

/// What stands for text that is left out.
pub(crate) const GAP: &str = " […] ";
/// A longer line is taken sentence by sentence, and a longer sentence in pieces of this size.
const MAX_PART_BYTES: usize = 280;
/// This holds the tag of a paste whole.
const MIN_PART_BYTES: usize = 32;
/// Only this many parts at each end of a text are ranked, which bounds the work on a huge paste.
const MAX_RANKED_PARTS: usize = 600;

/// The most characters to which texts of these `lengths` can each be shortened, so that all fit in
/// `budget`.
pub(crate) fn fair_length(lengths: impl IntoIterator<Item = usize>, mut budget: usize) -> usize {
    let mut lengths = Vec::from_iter(lengths);
    lengths.sort_unstable();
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
pub(crate) fn shorten_pastes(prompt: &str, max: usize) -> String {
    let mut shortened = String::new();
    let mut done = 0;
    for paste in pastes(prompt) {
        shortened += &prompt[done..paste.start];
        shortened += &shorten(&prompt[paste.clone()], max);
        done = paste.end;
    }
    shortened + &prompt[done..]
}

/// `text` in about `max` characters or fewer. The tags around a paste always stay, so that it is
/// still marked as one.
pub(crate) fn shorten(text: &str, max: usize) -> Cow<'_, str> {
    if utf16::len(text) <= max {
        return Cow::Borrowed(text);
    }
    // At least two parts have to fit, one from each end.
    let parts = parts(
        text,
        (max / 2)
            .saturating_sub(GAP.len())
            .clamp(MIN_PART_BYTES, MAX_PART_BYTES),
    );
    let pastes = pastes(text);
    let from_end = |index: usize| index.min(parts.len() - 1 - index);
    let is_pasted = |index: usize| {
        let start = parts[index].start;
        pastes
            .get(pastes.partition_point(|paste| paste.end <= start))
            .is_some_and(|paste| paste.contains(&start))
    };
    let mut kept: Vec<_> = parts
        .iter()
        .map(|part| is_paste_tag(&text[part.clone()]))
        .collect();
    let cost = |index: usize| utf16::len(&text[parts[index].clone()]) + utf16::len(GAP);
    let mut spent = utf16::len(GAP)
        + (0..parts.len())
            .filter(|&index| kept[index])
            .map(cost)
            .sum::<usize>();

    if spent > max && !pastes.is_empty() {
        // There are so many pastes that their tags alone are too long, so the pastes go whole.
        let typed = parts
            .iter()
            .enumerate()
            .filter(|(index, _)| !kept[*index] && !is_pasted(*index));
        let typed: Vec<_> = typed.map(|(_, part)| &text[part.clone()]).collect();
        return Cow::Owned(shorten(&typed.join(GAP), max).into_owned());
    }

    let ranked = (0..parts.len()).filter(|&index| from_end(index) < MAX_RANKED_PARTS);
    let rank = |index: usize| {
        wording_rank(
            &text[parts[index].clone()],
            &[Gist::new(&text[parts[index].clone()])],
        )
    };
    let mut ranked: Vec<_> = ranked.map(|index| (index, rank(index))).collect();
    // People put their own request at the start or the end, and what they paste between.
    ranked.sort_by_key(|&(index, rank)| {
        (index > 0, is_pasted(index), Reverse(rank), from_end(index))
    });
    for (index, rank) in ranked {
        let mut wanted = if rank > 0 {
            with_context(text, &parts, index)
        } else {
            vec![index]
        };
        wanted.retain(|&index| !kept[index]);
        let extra: usize = wanted.iter().copied().map(cost).sum();
        if spent + extra <= max {
            spent += extra;
            wanted.into_iter().for_each(|index| kept[index] = true);
        }
    }

    let mut shortened = String::new();
    for (index, part) in parts.iter().enumerate() {
        if kept[index] {
            shortened += &text[part.clone()];
        } else if index == 0 || kept[index - 1] {
            shortened += GAP;
        }
    }
    Cow::Owned(shortened)
}

/// An order with what may be its condition: the part before it in its paragraph, and the line that
/// heads its list.
fn with_context(text: &str, parts: &[Range<usize>], index: usize) -> Vec<usize> {
    let part = |index: usize| &text[parts[index].clone()];
    let is_item = |index: usize| {
        part(index)
            .trim_start()
            .starts_with(|ch: char| "-*•".contains(ch) || ch.is_ascii_digit())
    };
    let mut earlier = (index.saturating_sub(MAX_RANKED_PARTS)..index).rev();
    let before = if is_item(index) {
        earlier.find(|&before| !is_item(before))
    } else {
        earlier
            .next()
            .filter(|&before| part(before).matches('\n').count() < 2)
    };
    before.into_iter().chain([index]).collect()
}

/// Ranges that cover `text`: its lines, or the sentences of a long line. Each has the white space
/// after it.
fn parts(text: &str, max_bytes: usize) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let reach = &text[start..text.floor_char_boundary(start + max_bytes)];
        let line_end = reach
            .find('\n')
            .or((start + reach.len() == text.len()).then_some(reach.len()));
        let length = line_end
            .or_else(|| sentence_end(reach))
            .or_else(|| reach.rfind(' '))
            .unwrap_or(reach.len());
        let end = text.len() - text[start + length..].trim_start().len();
        parts.push(start..end);
        start = end;
    }
    parts
}

fn is_paste_tag(part: &str) -> bool {
    part.match_indices(&TRANSCRIPT.paste_tag)
        .any(|(at, _)| part[..at].ends_with('<') || part[..at].ends_with("</"))
}

/// The text between the tags of each paste.
fn pastes(text: &str) -> Vec<Range<usize>> {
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
    let ends = [". ", "! ", "? ", "。"]
        .into_iter()
        .flat_map(|end| reach.match_indices(end));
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
            .map(|line| format!("Row {line} of the table was loaded.\n"))
            .collect()
    }

    #[test]
    fn a_rule_in_the_middle_stays_with_its_condition() {
        let rule = "This is only for the scratch database.\nAlways drop the tables first.\n";
        let text = format!("Look at this.\n{}{rule}{}Thanks.", log(200), log(200));
        let short = shorten(&text, 400);
        assert!(
            short.starts_with("Look at this.")
                && short.contains(rule)
                && short.ends_with("Thanks."),
            "{short}"
        );
        assert!(utf16::len(&short) <= 400);
    }

    #[test]
    fn a_paste_keeps_its_tags_and_the_words_around_it() {
        let text = format!(
            "Why?\n<pasted_content id=\"a\">\n{}</pasted_content id=\"a\">\nUse tabs.",
            log(500)
        );
        for short in [shorten_pastes(&text, 200), shorten(&text, 200).into_owned()] {
            assert!(
                short.starts_with("Why?\n<pasted_content id=\"a\">\n") && short.len() < 300,
                "{short}"
            );
            assert!(
                short.ends_with("</pasted_content id=\"a\">\nUse tabs."),
                "{short}"
            );
        }
    }
}
