//! The description by which a new skill is chosen, and the split of one that is too long to last.

use std::sync::LazyLock;

use regex::Regex;

use crate::prose::sentences;
use crate::text::markdown::Outline;
use crate::text::{format, lines, utf16};

/// Every session pays for a description, so it is short.
const MAX_SUBJECTS_WIDTH: usize = 170;
pub(super) const REFERENCE_FILE: &str = "reference.md";

/// What the client would run or fill in, if it stood in a skill's own file: `` !`ls` ``, a fence
/// that opens with `!`, `$1`, `$ARGUMENTS` and `${CLAUDE_SKILL_DIR}`.
static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|\s)!`|```!|\$[0-9]|\$ARGUMENTS|\$\{CLAUDE_").expect("the pattern is valid")
});

/// Says when to use the skill, and what it covers: its headings, or else its first sentence.
pub(super) fn description(title: &str, text: &str) -> String {
    let outline = Outline::parse(text, 0);
    let below = outline
        .headings
        .iter()
        .filter(|heading| heading.title.trim() != title);
    let top = below.clone().map(|heading| heading.level).min();
    let subjects: Vec<_> = below
        .filter(|heading| Some(heading.level) == top)
        .map(|heading| lines::unmarked(heading.title.trim()).to_owned())
        .collect();
    let covers = if subjects.len() > 1 {
        format!(
            "It covers {}.",
            format::listed(&subjects, MAX_SUBJECTS_WIDTH)
        )
    } else {
        let is_prose = |line: &lines::Line| {
            !line.text.is_empty()
                && !line.text.starts_with(['#', '|', '<', '!', '['])
                && !outline.is_in_code_block(line.start)
        };
        let prose = lines::lines(text, 0..text.len())
            .skip_while(|line| !is_prose(line))
            .take_while(is_prose);
        let paragraph = prose
            .map(|line| lines::unmarked(line.text))
            .collect::<Vec<_>>()
            .join(" ");
        let first = sentences(&paragraph)
            .next()
            .filter(|first| !first.contains("]("));
        format::cut(
            &first.unwrap_or_default().replace("**", ""),
            MAX_SUBJECTS_WIDTH,
        )
    };
    // The client ends frontmatter at the first three dashes, wherever they stand.
    format!(
        "Use when the task involves: {}. {covers}",
        title.trim_end_matches(['.', ':'])
    )
    .trim_end()
    .replace("---", "—")
}

/// What stays in the skill's own file, within `max_chars`, and the rest. Its opening comes first,
/// then the parts that have numbered steps, and then the others for as long as they fit.
pub(super) fn split(text: &str, max_chars: usize) -> (String, String) {
    if ACTIVE.is_match(text) {
        return (String::new(), text.to_owned());
    }
    if utf16::len(text) <= max_chars {
        return (text.to_owned(), String::new());
    }
    let blocks = blocks(text, max_chars);
    let has_steps = |block: &str| {
        block.lines().any(|line| {
            line.starts_with(|ch: char| ch.is_ascii_digit()) && lines::unmarked(line) != line
        })
    };
    let (steps, others): (Vec<_>, Vec<_>) =
        (0..blocks.len()).partition(|&place| place == 0 || has_steps(blocks[place]));
    let mut room = max_chars;
    let mut is_kept = vec![false; blocks.len()];
    for place in steps.into_iter().chain(others) {
        let Some(left) = room.checked_sub(utf16::len(blocks[place])) else {
            break;
        };
        room = left;
        is_kept[place] = true;
    }
    let joined = |wanted| {
        blocks
            .iter()
            .zip(&is_kept)
            .filter(|(_, is_kept)| **is_kept == wanted)
            .map(|(block, _)| *block)
            .collect()
    };
    (joined(true), joined(false))
}

/// The sections of a text, and the paragraphs and list items of any that is too long by itself.
fn blocks(text: &str, max_chars: usize) -> Vec<&str> {
    let outline = Outline::parse(text, 0);
    let mut bounds: Vec<_> = [0]
        .into_iter()
        .chain(outline.headings.iter().map(|heading| heading.offset))
        .chain([text.len()])
        .collect();
    let long: Vec<_> = bounds
        .array_windows()
        .map(|&[start, end]| start..end)
        .filter(|section| section.len() > max_chars / 2)
        .collect();
    for line in long
        .into_iter()
        .flat_map(|section| lines::lines(text, section))
    {
        let follows_blank = text[..line.start].ends_with("\n\n");
        let opens_block = follows_blank || lines::unmarked(line.text) != line.text;
        if opens_block
            && line.text.starts_with(|ch: char| !ch.is_whitespace())
            && !outline.is_in_code_block(line.start)
        {
            bounds.push(line.start);
        }
    }
    bounds.sort_unstable();
    bounds.dedup();
    bounds
        .array_windows()
        .map(|&[start, end]| &text[start..end])
        .collect()
}
