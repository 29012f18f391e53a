//! How far in time a sentence reaches, by the markers in it.

use super::clause::Clause;
use crate::prose::cue::Cue::*;
use crate::prose::cue::Cues;
use crate::prose::reading::Reading;
use crate::prose::words::Pause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// "from now on", "house rule:".
    Lasting,
    /// "for now", "in this function".
    Once,
    /// "before every commit", "when you write SQL".
    Recurring,
    Unmarked,
}

impl Scope {
    /// The scope of the words before `end`.
    pub fn of(reading: &Reading, end: usize) -> Self {
        // In "here we use tabs", the place is the project.
        let is_custom = reading.is(reading.skip(0, [Filler, OneOff]), Group);
        if is_labelled(reading) || (0..end).any(|at| reading.is(at, Lasting) && !reading.is(at, Idiom)) {
            Self::Lasting
        } else if (0..end).any(|at| reading.after(at, OneOff) > reading.after(at, Recurring)) && !is_custom {
            Self::Once
        } else if (0..end).any(|at| recurs_at(reading, at)) {
            Self::Recurring
        } else {
            Self::Unmarked
        }
    }
}

fn is_labelled(reading: &Reading) -> bool {
    let is_label = |colon| reading.has(0..colon, Label) && !reading.has(0..colon, Finite);
    reading.colon().is_some_and(is_label) && !reading.is(0, Cues::IMPERATIVE)
}

fn recurs_at(reading: &Reading, at: usize) -> bool {
    let head = reading.skip(0, [Filler, Address]);
    let is_afterthought = at + 1 == reading.words.len() && reading.words[at].pause != Pause::None;
    // A subjunctive looks ahead: "cuando cambies".
    let looks_ahead = reading.after(at, Subordinator).is_some_and(|verb| is_subjunctive(reading, verb));
    let opens_sentence = at == head && reading.is(reading.skip(at, Event), Cues::FUNCTION);
    // "Show a toast whenever it fails" asks for a feature, "tell me whenever it fails" for conduct.
    let is_conduct = reading.is(at, Event) && (opens_sentence || reading.has(0..at, Writer));
    // In "fix the crash that comes after each deploy", it is the crash that recurs.
    let is_embedded = || reading.has(head + 1..at, Relative) && reading.words[at].pause == Pause::None;
    (reading.is(at, Recurring) || reading.is(at, Always) && is_afterthought || looks_ahead || is_conduct)
        && !is_embedded()
        && !reading.is(at, Idiom)
}

fn is_subjunctive(reading: &Reading, at: usize) -> bool {
    let is_marked =
        !reading.language.forms.negated_verb.are_any() && !reading.language.forms.verb.fit(reading.text(at));
    is_marked && Clause::new(reading, reading.all()).is_negated_verb(at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::words::words;

    #[test]
    fn reads_the_markers() {
        for (text, expected) in [
            ("from now on, lint here", Scope::Lasting),
            ("lint it for now", Scope::Once),
            ("lint before every commit", Scope::Recurring),
            ("fix the lint that runs before every commit", Scope::Unmarked),
        ] {
            let words = words(text);
            assert_eq!(Scope::of(&Reading::likeliest(&words)[0], words.len()), expected, "{text}");
        }
    }
}
