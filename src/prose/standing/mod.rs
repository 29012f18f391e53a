//! Plainly worded rules: "never touch vendor/", "from now on, use tabs".
//!
//! Most real instructions look like any other sentence, so this finds only some of them. It fills
//! the reports' short list and ranks what the hook keeps. It never decides alone what the model is
//! told that the user said.

mod gist;

pub(crate) use self::gist::{Gist, Statements, gists};
use super::authored::LineKind;
use super::cue::Cue::*;
use super::reading::Reading;
use super::sentence::{passages, split};
use super::words::{Separator, words};
use crate::text::lines::span_in;

/// A longer sentence is no plain rule.
const MAX_RULE_BYTES: usize = 300;
/// A longer prompt is most often a pasted document, so a rule in it has to say that it lasts.
const MAX_TYPED_BYTES: usize = 2000;

/// How far a rule is meant to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Only for the work at hand, so a file would keep it too long.
    Session,
    Project,
    /// Wherever its writer works.
    Person,
}

impl Reach {
    pub(crate) fn new(rule: &str) -> Self {
        let words = words(rule);
        let reading = Reading::likeliest(&words);
        if reading.has(reading.all(), ThisSession) {
            Self::Session
        } else if reading.has(reading.all(), Personal) {
            Self::Person
        } else {
            Self::Project
        }
    }
}

/// The rules in one prompt, in order and verbatim. A list under "Never:" or "Rules:" is one rule
/// with that line, since its items alone may say the opposite.
pub fn instructions(prompt: &str) -> Vec<&str> {
    let offset = |slice: &str| span_in(prompt, slice).start;
    let is_typed = prompt.len() <= MAX_TYPED_BYTES;
    let mut found: Vec<&str> = Vec::new();
    let mut list_start = None;
    let mut passages = passages(prompt)
        .filter(|(kind, _)| *kind != LineKind::Blank)
        .peekable();
    while let Some((kind, passage)) = passages.next() {
        if kind == LineKind::Item
            && let Some(start) = list_start
        {
            found.pop_if(|last| offset(last) == start);
            found.push(&prompt[start..offset(passage) + passage.len()]);
            continue;
        }
        list_start = None;
        for sentence in split(passage)
            .filter(|sentence| kind != LineKind::Foreign && sentence.len() <= MAX_RULE_BYTES)
        {
            let words = words(sentence);
            let reading = Reading::likeliest(&words);
            let has = |cue| reading.has(reading.all(), cue);
            if !sentence.trim_end_matches(['*', '_']).ends_with(':') {
                if is_rule(sentence, &reading) && (is_typed || has(Lasting)) {
                    found.push(sentence);
                }
            } else if has(Report) || has(Pasted) || has(Withdrawal) {
                // Only a fence or the like shows where the text that such a line announces ends.
                if passages
                    .peek()
                    .is_none_or(|(kind, _)| *kind != LineKind::Foreign)
                {
                    return found;
                }
            } else if is_typed
                && reading.has(
                    words.len().saturating_sub(2)..words.len(),
                    [Label, Lasting, Absolute, Prohibit],
                )
            {
                list_start = Some(offset(sentence));
            }
        }
    }
    found
}

/// Whether a prompt asks to be told something. "Can you fix it?" asks for work.
pub(crate) fn is_question(prompt: &str) -> bool {
    let words = words(&prompt[..prompt.floor_char_boundary(MAX_TYPED_BYTES)]);
    let reading = Reading::likeliest(&words);
    reading.has(reading.all(), Explain)
        || prompt.contains('?') && !reading.has(reading.all(), Polite)
}

fn is_rule(sentence: &str, reading: &Reading) -> bool {
    let has = |cue| reading.has(reading.all(), cue);
    let head = reading.skip(0, Filler);
    if sentence.contains('?') || reading.is(head, Question) || has(Report) || has(Withdrawal) {
        return false;
    }
    for start in reading.all().filter(|&at| reading.starts_clause(at)) {
        let at = reading.skip(start, Filler);
        if !reading.is(at, Idiom)
            && let Some(end) = reading.after(at, Lasting)
        {
            return end - at + 2 <= reading.words.len()
                && !has(Hedge)
                && !reading.is(end, Narrative);
        }
        // After "the jobs hang and", the words "never finish" go on describing. After "Suggested
        // fix:" they quote.
        let follows_label = reading.words[start].separator == Separator::Colon
            && !reading.has(0..start, Label)
            && head < start;
        let is_joined = reading.words[start].separator == Separator::None
            && start > 0
            && reading.words[start - 1].separator == Separator::None;
        if follows_label
            || is_joined && reading.has(head..start, Narrative)
            || reading.has(0..start, Hedge)
            || has(OneOff)
        {
            break;
        }
        if opens_rule(reading, at) {
            return true;
        }
    }
    let is_request = reading.language.may_be_verb(reading.text(head))
        && !reading.is(head, [Stop, Pointer, Idiom]);
    let goes_on = has(Lasting) || has(Recurring) && !has(OneOff);
    goes_on
        && (is_request || reading.is(head, Recurring))
        && !has(Narrative)
        && !has(Hedge)
        && !sentence.contains(": ")
}

/// Whether "avoid", "always run" or "don't use mocks" starts at `at`.
fn opens_rule(reading: &Reading, at: usize) -> bool {
    if reading.is(at, Idiom) {
        return false;
    }
    if reading.is(at, Opener) {
        return true;
    }
    let Some(verb) = reading.after(at, [Absolute, Prohibit]) else {
        return false;
    };
    let is_verb = reading.language.may_be_verb(reading.text(verb))
        && !reading.is(verb, [Stop, Pointer, Narrative]);
    // "Don't commit it" and "don't commit" alone are about the work at hand.
    let is_general = verb + 1 < reading.words.len()
        && !reading.starts_clause(verb + 1)
        && !reading.is(verb + 1, Pointer);
    is_verb && (is_general || reading.is(at, Absolute))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_only_the_rules() {
        let prompt = "Fix the login bug. Don’t touch `vendor/`!\r\nwhy does it always fail?";
        assert_eq!(instructions(prompt), ["Don’t touch `vendor/`!"]);
        assert_eq!(
            instructions("Hi.\nNever:\n- push\n- skip tests\n\nGo."),
            ["Never:\n- push\n- skip tests"]
        );
        assert_eq!(
            instructions(
                "<pasted_content id=\"a\">\nAlways A.\n</pasted_content id=\"a\">\nNever push."
            ),
            ["Never push."]
        );
    }
}
