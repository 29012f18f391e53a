//! Whether one sentence is a standing instruction: the moods of its clauses, weighed against its scope in time.

use std::ops::Range;

use super::boundary::moods;
use super::mood::Mood;
use super::scope::Scope;
use crate::prose::cue::Cue::*;
use crate::prose::reading::Reading;
use crate::prose::sentence::LONGEST;
use crate::prose::words::{Pause, words};

/// `under_rules` says that the sentence is in a list announced as rules.
pub(super) fn is_standing(sentence: &str, under_rules: bool) -> bool {
    if sentence.len() > LONGEST {
        return false;
    }
    let words = words(sentence);
    let has_question_mark = sentence.trim_end_matches(['!', ')', '*']).ends_with('?');
    if under_rules {
        return !words.is_empty() && !has_question_mark;
    }
    words.len() > 1 && Reading::likeliest(&words).iter().any(|reading| stands(reading, has_question_mark))
}

fn stands(reading: &Reading, has_question_mark: bool) -> bool {
    let end = own_words_end(reading);
    let moods = moods(reading, end);
    let Some(mood) = moods.iter().copied().max() else { return false };
    let scope = Scope::of(reading, end);
    let has = |cue| reading.has(0..end, cue);

    if is_question(reading, has_question_mark) && (!has(Polite) || has(Question)) || mood < Mood::Rule && has(Hedge) {
        return false;
    }
    match mood {
        Mood::Habit => true,
        Mood::Rule => scope != Scope::Once,
        _ if scope != Scope::Once && rules_out_alternative(reading, mood, end) => true,
        Mood::Request => matches!(scope, Scope::Lasting | Scope::Recurring),
        Mood::Fragment | Mood::Statement if end < reading.words.len() => false,
        Mood::Fragment | Mood::Statement => {
            let describes = moods.contains(&Mood::Statement);
            let is_on_conduct = (has(Listener) || has(Topic)) && !has(Finite);
            match scope {
                Scope::Lasting => reading.skip(0, [Filler, Lasting, Label]) < end && (!describes || is_on_conduct),
                Scope::Once => false,
                _ => has(Trigger) && !has(Finite) && !describes || is_terse_rule(reading),
            }
        }
    }
}

/// Where reported or pasted words start, if they do: after "says", or after "the error:".
fn own_words_end(reading: &Reading) -> usize {
    let announces_paste =
        |&colon: &usize| reading.has(0..colon, Pasted) && !reading.has(0..colon, [Label, Lasting, Recurring]);
    reading.report().into_iter().chain(reading.colon().filter(announces_paste)).min().unwrap_or(reading.words.len())
}

/// "work on a branch, never on main", "amounts are always in cents, never floats".
fn rules_out_alternative(reading: &Reading, mood: Mood, end: usize) -> bool {
    (1..end).any(|at| {
        let opens_clause = reading.words[at].pause != Pause::None || reading.is(at - 1, Conjunction);
        let follows_norm = mood == Mood::Request || reading.has(0..at, [Always, Group]);
        opens_clause && follows_norm && reading.is(at, Never) && !reading.is(at, Idiom) && !reading.has(at..end, Finite)
    })
}

/// A closing "…, ok?" asks for assent and makes no question.
fn is_question(reading: &Reading, has_question_mark: bool) -> bool {
    let is_tag = |clause: Range<usize>| clause.start > 0 && reading.skip(clause.start, Filler) >= clause.end;
    let opens_as_one = reading.is(0, Question) || reading.is(reading.skip(0, Filler), Question);
    opens_as_one || has_question_mark && !reading.clauses().last().is_some_and(is_tag)
}

/// A convention with no verb: "tabs, not spaces", "all comments in English", "British spelling please".
fn is_terse_rule(reading: &Reading) -> bool {
    let head = reading.skip(0, [Filler, GenericArticle]);
    let is_bare = !reading.has(head..reading.words.len(), [Finite, Narrator, Definite, Idiom, Outcome]);
    let insists = |at| {
        reading.is(at, [Appeal, Exclusive])
            || reading.is(at, Contrast) && reading.is(at + 1, Topic)
            || reading.is(at, Always) && (reading.is(at + 1, Manner) || at + 1 == reading.words.len())
            || reading.is(at, Manner)
                && (reading.is(head, Universal)
                    || at + 2 == reading.words.len() && reading.is(at + 1, Topic) && reading.is(head, Topic))
    };
    is_bare && reading.has(head..head + 3, Topic) && reading.all().any(insists)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scope_decides_for_requests_and_rules() {
        assert!(!is_standing("run the tests", false));
        assert!(is_standing("run the tests before every commit", false));
        assert!(is_standing("don't commit", false));
        assert!(!is_standing("don't commit yet", false));
    }

    #[test]
    fn only_a_polite_request_survives_a_question_mark() {
        assert!(is_standing("could you stop adding comments?", false));
        assert!(is_standing("never push to main, ok?", false));
        assert!(!is_standing("should we never push to main?", false));
    }

    #[test]
    fn reported_words_are_not_the_users() {
        assert!(!is_standing("the wiki says: never push to main", false));
        assert!(is_standing("like I said, never push to main", false));
    }
}
