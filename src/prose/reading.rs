//! A sentence's words as one language reads them: which cues start at which word.

use std::ops::Range;

use super::cue::{Cue, Cues};
use super::language::{LANGUAGES, Language};
use super::words::{Separator, Word};

pub(crate) struct Reading<'a> {
    pub language: &'static Language,
    pub words: &'a [Word<'a>],
    /// The cues of all the phrases that start at each word.
    starts: Vec<Cues>,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(language: &'static Language, words: &'a [Word<'a>]) -> Self {
        let mut reading = Self {
            language,
            words,
            starts: Vec::new(),
        };
        reading.starts = (0..words.len())
            .map(|at| reading.phrases(at).fold(Cues::default(), Cues::with))
            .collect();
        reading
    }

    /// The reading in the language that knows the most of these words. A tie goes to the first,
    /// English.
    pub(crate) fn likeliest(words: &'a [Word<'a>]) -> Self {
        let mut best = Self::new(&LANGUAGES[0], words);
        for other in LANGUAGES[1..]
            .iter()
            .map(|language| Self::new(language, words))
        {
            if other.known() > best.known() {
                best = other;
            }
        }
        best
    }

    /// How many listed phrases the words hold.
    fn known(&self) -> usize {
        self.all()
            .flat_map(|at| self.phrases(at))
            .filter(|cues| !cues.is_empty())
            .count()
    }

    /// A phrase runs neither into a quotation nor across punctuation.
    fn phrases(&self, at: usize) -> impl Iterator<Item = Cues> {
        let words = self.words.iter().skip(at).enumerate();
        let run = words.take_while(|(nth, word)| {
            !word.quoted && (*nth == 0 || word.separator == Separator::None)
        });
        self.language.phrases(run.map(|(_, word)| &*word.text))
    }

    pub(crate) fn all(&self) -> Range<usize> {
        0..self.words.len()
    }

    /// The word at `at`, or nothing if it is quoted or past the end.
    pub(crate) fn text(&self, at: usize) -> &str {
        self.words
            .get(at)
            .filter(|word| !word.quoted)
            .map_or("", |word| &word.text)
    }

    /// Whether a phrase with one of `cues` starts at `at`.
    pub(crate) fn is(&self, at: usize, cues: impl Into<Cues>) -> bool {
        self.starts.get(at).is_some_and(|starts| starts.meets(cues))
    }

    /// The end of the longest phrase with one of `cues` that starts at `at`.
    pub(crate) fn after(&self, at: usize, cues: impl Into<Cues>) -> Option<usize> {
        let cues = cues.into();
        if !self.is(at, cues) {
            return None;
        }
        self.phrases(at)
            .zip(at + 1..)
            .filter(|(found, _)| found.meets(cues))
            .map(|(_, end)| end)
            .last()
    }

    /// The first word from `at` on that is outside every phrase with one of `cues`.
    pub(crate) fn skip(&self, mut at: usize, cues: impl Into<Cues>) -> usize {
        let cues = cues.into();
        while let Some(end) = self.after(at, cues) {
            at = end;
        }
        at
    }

    pub(crate) fn has(&self, mut range: Range<usize>, cues: impl Into<Cues>) -> bool {
        let cues = cues.into();
        range.any(|at| self.is(at, cues))
    }

    /// Whether the word at `at` lies in a phrase with one of `cues`, wherever that starts.
    pub(crate) fn is_within(&self, at: usize, cues: impl Into<Cues>) -> bool {
        const LONGEST_PHRASE: usize = 6;
        let cues = cues.into();
        (at.saturating_sub(LONGEST_PHRASE)..=at)
            .any(|start| self.after(start, cues).is_some_and(|end| end > at))
    }

    /// Whether a clause starts at `at`: at the first word, after punctuation, or after "and" or
    /// "but".
    pub(crate) fn starts_clause(&self, at: usize) -> bool {
        at == 0 || self.words[at].separator != Separator::None || self.is(at - 1, Cue::Conjunction)
    }
}

#[cfg(test)]
mod tests {
    use rust_stemmers::Algorithm;

    use super::super::words::words;
    use super::*;

    #[test]
    fn picks_the_language_that_knows_the_most_words() {
        let words = words("no toques la carpeta de tests");
        assert_eq!(
            Reading::likeliest(&words).language.algorithm,
            Algorithm::Spanish
        );
    }

    #[test]
    fn a_phrase_stops_at_punctuation_and_quotes() {
        for (text, end) in [
            ("never mind", Some(2)),
            ("never, mind", None),
            ("never `mind`", None),
        ] {
            assert_eq!(
                Reading::new(&LANGUAGES[0], &words(text)).after(0, Cue::Idiom),
                end,
                "{text}"
            );
        }
    }
}
