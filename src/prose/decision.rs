//! Sentences that record a choice. A hand-off quotes them as fact, so a doubtful one is left out.

use super::cue::Cue::*;
use super::reading::Reading;
use super::sentence::{LONGEST, sentences};
use super::words::{Pause, words};

/// The sentences of a prompt or a reply that record a decision, in order and verbatim.
pub fn decisions(text: &str) -> Vec<&str> {
    let is_decision = |sentence: &&str| Reading::likeliest(&words(sentence)).iter().any(records_choice);
    sentences(text)
        .filter(|sentence| sentence.len() <= LONGEST && !sentence.ends_with('?'))
        .filter(is_decision)
        .collect()
}

fn records_choice(reading: &Reading) -> bool {
    let gives_reason = reading.has(reading.all(), Reason);
    let choice = reading.all().find(|&at| {
        let opens_clause = at == 0
            || reading.words[at].pause != Pause::None
            || reading.skip(0, Filler) == at
            || reading.is(at - 1, Conjunction);
        opens_clause && (reading.is(at, Decision) || gives_reason && reading.is(at, Intention))
    });
    choice.is_some_and(|at| {
        let object = reading.skip(at, [Decision, Intention]);
        object < reading.words.len()
            && !reading.has(0..at, [Subordinator, Question, Report])
            && !reading.has(reading.all(), Hedge)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_choices() {
        for text in [
            "OK, let’s go with SQLite.",
            "we decided to drop the v1 API",
            "I'll use a queue instead of polling because it is cheaper.",
            "Vale, vamos a usar Postgres.",
        ] {
            assert_eq!(decisions(&format!("Hello.\n{text}\nBye.")), [text]);
        }
    }

    #[test]
    fn leaves_out_questions_musings_and_narration() {
        for text in [
            "Should we go with SQLite?",
            "Maybe we'll use Redis.",
            "If it is slow, we'll use Redis.",
            "I'll use grep to find the callers.",
            "We haven't decided.",
            "I forget what we decided about it.",
            "```\nlet's go with A\n```",
        ] {
            assert!(decisions(text).is_empty(), "{text}");
        }
    }
}
