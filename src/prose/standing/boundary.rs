//! Finds the clauses of a sentence, also where its writer typed no punctuation between them.

use super::clause::Clause;
use super::mood::Mood;
use crate::prose::cue::Cue::*;
use crate::prose::cue::Cues;
use crate::prose::reading::Reading;

/// The mood of each clause before `end`, and of each that starts inside one with no punctuation to show it.
pub(super) fn moods(reading: &Reading, end: usize) -> Vec<Mood> {
    let mut moods = Vec::new();
    for words in reading.clauses().take_while(|words| words.start < end) {
        let clause = Clause::new(reading, words.start..words.end.min(end));
        let mood = clause.mood();
        let head = reading.skip(clause.start, Filler);
        let starts_clause = |&at: &usize| {
            reading.is(at, [Appeal, Lasting])
                || is_prohibition(reading, at)
                || is_joined(&clause, mood, at)
                || ends_preamble(&clause, head, at)
        };
        moods.push(mood);
        moods
            .extend((head + 1..clause.end).filter(starts_clause).map(|at| Clause::new(reading, at..clause.end).mood()));
    }
    moods
}

/// After a request, "and never finish" asks for more; after a subject, it goes on describing.
fn is_joined(clause: &Clause, mood: Mood, at: usize) -> bool {
    let reading = clause.reading;
    let has_subject = || reading.has(clause.start..at, [Narrator, Definite]);
    reading.is(at, Conjunction) && (mood >= Mood::Request || reading.is(at + 1, [Prohibit, Opener]) && !has_subject())
}

/// A verb form kept for prohibitions shows one anywhere: "el directorio build no lo toques".
fn is_prohibition(reading: &Reading, at: usize) -> bool {
    let verb = reading.after(at, [Prohibit, Never]).map(|next| reading.skip(next, Clitic));
    verb.is_some_and(|verb| reading.is(verb, NegatedVerb)) && !reading.is(at - 1, Relative)
}

/// Whether the main clause starts at `at`, in a sentence like "when you commit always sign it".
fn ends_preamble(clause: &Clause, head: usize, at: usize) -> bool {
    let reading = clause.reading;
    let is_run_on = clause.start == 0 && clause.end == reading.words.len();
    let follows_subject = reading.is(at - 1, Cues::FUNCTION.with(Prohibit)) && !reading.is(at - 1, Pointer);
    is_run_on
        && reading.is(head, [Subordinator, Recurring, Purpose, Manner])
        && reading.is(at, Cues::IMPERATIVE.with([Always, Never, Prohibit, Opener, Address, Group]))
        && !follows_subject
        && !reading.is_within(at, [Recurring, Subordinator])
        && !clause.has(at, Finite)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::words::words;

    #[test]
    fn finds_a_clause_that_no_punctuation_marks() {
        for (text, has_habit) in [
            ("fix it and never skip a test", true),
            ("when you commit always sign it", true),
            ("the jobs hang and never finish", false),
        ] {
            let words = words(text);
            assert_eq!(moods(&Reading::likeliest(&words)[0], words.len()).contains(&Mood::Habit), has_habit, "{text}");
        }
    }
}
