//! The sentences that forbid something. They must be in every window, so they never leave the
//! start.

use std::ops::Range;

use crate::prose::sentences;
use crate::spec::placement::PLACEMENT;
use crate::text::lines::Line;
use crate::text::{lines, phrase};
use crate::workspace::Document;

/// Each with the offset of its paragraph, its list item or its row, in order. One that ends in a
/// colon comes with the list or the code that follows.
pub(super) fn find(document: &Document) -> Vec<(usize, String)> {
    let mut found = Vec::new();
    let mut taken_to = 0;
    for passage in passages(document) {
        if passage.start < taken_to {
            continue;
        }
        let words = document.raw[passage.clone()].split_whitespace();
        let text = words
            .filter(|word| *word != ">")
            .collect::<Vec<_>>()
            .join(" ");
        // The cells of a row are sentences of their own.
        let cells = if text.starts_with('|') {
            text.split(" | ").collect()
        } else {
            vec![text.as_str()]
        };
        for sentence in cells
            .into_iter()
            .flat_map(|cell| sentences(cell.trim_matches(['|', ' '])))
        {
            let leads_in = sentence.trim_end_matches(['*', '_']).ends_with([':', '：'])
                && text.ends_with(sentence);
            let is_label = || {
                PLACEMENT
                    .prohibitions
                    .labels
                    .open(&phrase::spaced_words(sentence))
            };
            if !(forbids(sentence) || leads_in && is_label()) {
                continue;
            }
            let mut kept = balanced(sentence);
            for line in leads_in
                .then(|| introduced(document, &passage))
                .into_iter()
                .flatten()
            {
                kept += &format!("\n  {}", line.text);
                taken_to = line.span().end;
            }
            found.push((passage.start, kept));
        }
    }
    found
}

/// The lines of the list or the code below a passage, without the blank ones.
fn introduced<'d>(
    document: &'d Document,
    passage: &Range<usize>,
) -> impl Iterator<Item = Line<'d>> {
    let raw = &document.raw;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| lines::unmarked(line) != line.trim_start();
    let own = &raw[lines::line_around(raw, passage.start)];
    let below =
        lines::lines(raw, passage.end..raw.len()).filter(|line| !line.text.trim().is_empty());
    below.take_while(move |line| {
        let is_block = is_item(line.text) || document.outline().is_in_code_block(line.start);
        indent(line.text) > indent(own) || (is_block && !is_item(own))
    })
}

/// The runs of lines that belong together, since a sentence may be wrapped over several.
fn passages(document: &Document) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    for line in document.prose() {
        let span = line.span();
        match passages.last_mut() {
            Some(last)
                if continues(&document.raw[last.end..span.start])
                    && !line.text.starts_with('|') =>
            {
                last.end = span.end
            }
            _ => passages.push(span),
        }
    }
    passages
}

/// Whether what lies between two lines is one line end, with no blank line or list marker.
fn continues(gap: &str) -> bool {
    gap.trim().is_empty() && gap.matches('\n').count() == 1
}

fn forbids(sentence: &str) -> bool {
    let cues = &PLACEMENT.prohibitions;
    let words = phrase::spaced_words(sentence);
    if cues.anywhere.occur_in(&words) {
        return true;
    }
    if !cues.absolute.occur_in(&words) && !cues.mild.occur_in(&words) {
        return false;
    }
    let shouts = |cue: &String| sentence.contains(&cue.to_uppercase());
    // An order may follow a label or a condition, as in "If CI is red, never push".
    let mut clauses = sentence
        .split([':', ';', ',', '—', '('])
        .map(phrase::spaced_words);
    cues.absolute.0.iter().any(shouts)
        || sentence.contains("DO NOT")
        || clauses.any(|clause| {
            cues.absolute.open(&clause) || (cues.mild.open(&clause) && cues.risky.occur_in(&clause))
        })
}

/// A sentence that was cut out of a bold run loses the marks.
fn balanced(sentence: &str) -> String {
    let sentence = lines::unmarked(sentence).trim_start_matches(['>', ' ']);
    if sentence.matches("**").count() % 2 == 1 {
        sentence.replace("**", "")
    } else {
        sentence.to_owned()
    }
}
