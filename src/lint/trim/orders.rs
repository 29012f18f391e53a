//! Finds the lines that order or forbid something. Words can't tell what such a line means, so they
//! only ever hold a section back, and take much for an order that is none.

use std::ops::Range;

use crate::prose::sentences;
use crate::spec::placement::PLACEMENT;
use crate::text::lines::Line;
use crate::text::{lines, markdown, phrase};
use crate::workspace::Document;

/// The offset of each such line in a range. The steps of a procedure are orders too, but only for
/// one who has set out on it, so a plain action doesn't count within `steps`.
pub(super) fn find<'d>(
    document: &'d Document,
    range: Range<usize>,
    steps: &'d [Range<usize>],
) -> impl Iterator<Item = usize> {
    let orders = &PLACEMENT.orders;
    let is_order = move |line: &Line| {
        let Some(last) = line.span().last() else {
            return false;
        };
        if markdown::range_at(&document.stripped, last).is_some() && is_comment(document, line) {
            return false;
        }
        let words = phrase::spaced_words(line.text);
        if orders.forbidding.occur_in(&words)
            || orders.binding.occur_in(&words)
            || line.text.contains(|ch| orders.marks.contains(ch))
        {
            return true;
        }
        // Code is full of "not" and "run".
        if document.outline().is_in_code_block(last) {
            return false;
        }
        let prose = line
            .text
            .split('`')
            .step_by(2)
            .collect::<Vec<_>>()
            .join("_");
        let is_step = markdown::range_at(steps, last).is_some();
        let is_verb = |clause| match verb(clause) {
            Some(Verb::Action) => !is_step,
            found => found.is_some(),
        };
        orders.mild.occur_in(&phrase::spaced_words(&prose))
            || prose.split(|ch| ".:;,!?—–(|→".contains(ch)).any(is_verb)
    };
    let found = lines::lines(&document.raw, range).filter(is_order);
    found.map(|line| line.start)
}

/// Whether the client sends nothing of a line.
fn is_comment(document: &Document, line: &Line) -> bool {
    document.text_of(line.span()).trim().is_empty()
}

/// What an order asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    /// A way of working, as "prefer" does.
    Habit,
    /// One deed, as "run" does.
    Action,
}

/// The kind of verb that a clause gives an order with, after any number or "then".
pub(super) fn verb(clause: &str) -> Option<Verb> {
    let orders = &PLACEMENT.orders;
    let words = phrase::spaced_words(clause);
    let is_filler = |word: &&str| word.starts_with(char::is_numeric) || orders.fillers.has(word);
    let mut words = words.split_whitespace().skip_while(is_filler);
    let first = words.next()?;
    if orders.habits.has(first) {
        return Some(Verb::Habit);
    }
    let is_bare = !["s", "ed", "ing"].iter().any(|end| first.ends_with(end));
    let has_object = is_bare && words.next().is_some_and(|next| orders.objects.has(next));
    (orders.actions.has(first) || has_object).then_some(Verb::Action)
}

/// The sentences of a file that plainly forbid something, in order.
pub(super) fn prohibitions(document: &Document) -> Vec<Range<usize>> {
    let forbids = |text: &&str| {
        let words = phrase::spaced_words(text);
        PLACEMENT.orders.forbidding.occur_in(&words)
    };
    let lines = document.prose().map(|line| line.text).filter(forbids);
    let found = lines.flat_map(sentences).filter(forbids);
    found
        .map(|sentence| lines::span_in(&document.raw, sentence))
        .collect()
}
