//! The sentences that forbid something. They must be in every window, so they never leave the
//! start.

use std::ops::Range;

use crate::prose::sentences;
use crate::spec::placement::PLACEMENT;
use crate::text::{lines, phrase};
use crate::workspace::Document;

/// Each with the offset of its paragraph, its list item or its row, in order.
pub(super) fn find(document: &Document) -> Vec<(usize, String)> {
    let mut found = Vec::new();
    for passage in passages(document) {
        let text = document.raw[passage.clone()]
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        // The cells of a row are sentences of their own.
        let cells = if text.starts_with('|') {
            text.split(" | ").collect()
        } else {
            vec![text.as_str()]
        };
        let all = cells
            .into_iter()
            .flat_map(|cell| sentences(cell.trim_matches(['|', ' '])));
        found.extend(
            all.filter(|sentence| forbids(sentence))
                .map(|sentence| (passage.start, balanced(sentence))),
        );
    }
    found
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
    // An order may follow a label, as in "Important: never push".
    let clauses: Vec<_> = sentence
        .split([':', ';', '—'])
        .map(phrase::spaced_words)
        .collect();
    let shouts = |cue: &String| sentence.contains(&cue.to_uppercase());
    cues.anywhere.occur_in(&words)
        || cues.absolute.0.iter().any(shouts)
        || clauses.iter().any(|clause| {
            cues.absolute.open(clause) || (cues.mild.open(clause) && cues.risky.occur_in(clause))
        })
        || sentence.contains("DO NOT")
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
