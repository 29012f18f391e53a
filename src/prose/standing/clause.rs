//! A run of words in a sentence, and what part of speech each of them can be.

use std::ops::Range;

use crate::prose::cue::Cue::*;
use crate::prose::cue::Cues;
use crate::prose::language::Endings;
use crate::prose::reading::Reading;

pub(super) struct Clause<'a> {
    pub reading: &'a Reading<'a>,
    pub start: usize,
    pub end: usize,
}

impl<'a> Clause<'a> {
    pub fn new(reading: &'a Reading<'a>, words: Range<usize>) -> Self {
        Self { reading, start: words.start, end: words.end }
    }

    pub fn has(&self, from: usize, cues: impl Into<Cues>) -> bool {
        self.reading.has(from..self.end, cues)
    }

    /// Whether the word picks out one thing, as "the" does and "los" need not.
    pub fn is_particular(&self, at: usize) -> bool {
        self.reading.is(at, Definite) && !self.reading.is(at, GenericArticle)
    }

    /// Whether the word names a kind of thing or of action: "mocks", "guessing".
    pub fn is_kind(&self, at: usize) -> bool {
        let (forms, word) = (&self.reading.language.forms, self.reading.text(at));
        let is_inflected = forms.plural.fit(word) || forms.ceased.fit(word);
        self.reading.is(at, Topic) || is_inflected && !self.reading.is(at, Cues::FUNCTION)
    }

    pub fn is_verb(&self, at: usize) -> bool {
        self.is_verb_with(at, &self.reading.language.forms.verb)
    }

    /// Where negated imperatives have a form of their own, a plain one after a negation describes: "nunca usa caché".
    pub fn is_negated_verb(&self, at: usize) -> bool {
        let endings = &self.reading.language.forms.negated_verb;
        let is_listed = at < self.end && self.reading.is(at, NegatedVerb);
        is_listed || endings.fit(self.reading.text(at)) && self.is_verb_with(at, endings)
    }

    /// Whether a word that no list names stands where an imperative would, before an article: "regenerate the stubs".
    pub fn takes_object(&self, at: usize) -> bool {
        let (reading, word) = (self.reading, self.reading.text(at));
        let is_other =
            reading.is(at, Cues::FUNCTION.with([Finite, Universal, Event, Always, Negation, Topic, Outcome]));
        let precedes_object = reading.is(at + 1, [Definite, Universal, Listener]) && !reading.is(at + 1, Exclusive);
        precedes_object
            && at + 1 < self.end
            && !is_other
            && !word.is_empty()
            && !reading.language.forms.is_inflected(word)
    }

    fn is_verb_with(&self, at: usize, endings: &Endings) -> bool {
        let reading = self.reading;
        let word = reading.text(at);
        let is_other = reading.is(at, Cues::FUNCTION.with([Finite, Outcome])) && !reading.is(at, Filler);
        let has_the_form = !word.is_empty() && endings.fit(word) && !reading.language.forms.is_inflected(word);
        at < self.end && (reading.is(at, Cues::IMPERATIVE) || has_the_form && !is_other)
    }

    /// Whether a verb from `from` on says how things are or were.
    pub fn describes(&self, from: usize) -> bool {
        let ends_in_past = self.end > from + 3 && self.reading.language.forms.past.fit(self.reading.text(self.end - 1));
        ends_in_past || self.has(from, Finite)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::language::LANGUAGES;
    use crate::prose::words::words;

    #[test]
    fn tells_an_unlisted_verb_by_its_form() {
        let words = words("hardcode hardcoded hardcodes the");
        let reading = Reading::new(&LANGUAGES[0], &words);
        let clause = Clause::new(&reading, reading.all());
        assert_eq!(reading.all().map(|at| clause.is_verb(at)).collect::<Vec<_>>(), [true, false, false, false]);
    }
}
