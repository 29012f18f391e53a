//! Sentences that record a choice, which a focus can match.

use super::cue::Cue::*;
use super::reading::Reading;
use super::sentence::LONGEST;
use super::words::words;

pub(crate) fn is_decision(sentence: &str) -> bool {
    if sentence.len() > LONGEST || sentence.ends_with('?') {
        return false;
    }
    let words = words(sentence);
    let reading = Reading::likeliest(&words);
    let opens_choice =
        |at| reading.starts_clause(at) && reading.is(reading.skip(at, Filler), Decision);
    reading.all().any(opens_choice) && !reading.has(reading.all(), [Hedge, Report])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_no_question_or_musing() {
        for text in [
            "OK, let’s go with SQLite.",
            "we decided to drop the v1 API",
            "Vale, vamos a usar Postgres.",
        ] {
            assert!(is_decision(text), "{text}");
        }
        for text in [
            "Should we go with SQLite?",
            "If it is slow, we'll use Redis.",
            "I forget what we decided.",
        ] {
            assert!(!is_decision(text), "{text}");
        }
    }
}
