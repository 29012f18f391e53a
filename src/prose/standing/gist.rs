//! A sentence reduced to its subject matter and its cues, so that two wordings can be compared.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::prose::cue::Cue::*;
use crate::prose::reading::Reading;
use crate::prose::sentence::LONGEST;
use crate::prose::sentences;
use crate::prose::words::{Word, words};

const MAX_SENTENCES: usize = 300;

/// The stems of the words that carry subject matter, each with whether it is negated.
type Terms = BTreeSet<(String, bool)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Gist {
    terms: Terms,
    /// The groups of rival choices that it picks from, such as the package managers.
    choices: Vec<&'static str>,
    /// Whether it has a phrase such as "I take that back".
    pub withdraws: bool,
    pub withdraws_all: bool,
    /// Whether it has a phrase such as "you can" or "instead".
    pub changes: bool,
    /// Whether it has any word that is common in instructions.
    pub directs: bool,
}

impl Gist {
    pub(crate) fn new(sentence: &str) -> Self {
        // A summary quotes the user, so quoted words count like any others.
        let words = words(&sentence[..sentence.floor_char_boundary(LONGEST)]);
        let words: Vec<_> = words
            .into_iter()
            .map(|word| Word {
                quoted: false,
                ..word
            })
            .collect();
        let reading = Reading::likeliest(&words);
        let has = |cue| reading.has(reading.all(), cue);
        let withdraws = has(Withdrawal) || has(Discard) && has(Said);
        let mut gist = Self {
            withdraws,
            withdraws_all: withdraws && has(Everything),
            changes: has(Change),
            directs: reading.has(
                reading.all(),
                [Lasting, Recurring, Absolute, Prohibit, Opener, Label, Norm],
            ),
            ..Self::default()
        };
        let mut is_negated = false;
        for at in reading.all() {
            // A list under "Never:" is negated as a whole.
            is_negated &= !reading.starts_clause(at) || sentence.contains(":\n");
            is_negated |= reading.is(at, Negation) && !reading.is(at, Idiom);
            let cues = [
                Stop,
                Light,
                Filler,
                Conjunction,
                Pointer,
                Lasting,
                Absolute,
                Negation,
                Withdrawal,
                Change,
                Everything,
            ];
            let is_cue =
                reading.is_within(at, cues) || withdraws && reading.is(at, [Discard, Said]);
            if !is_cue {
                let word = reading.text(at);
                gist.terms.insert((
                    reading
                        .language
                        .stem(reading.language.synonym(word).unwrap_or(word)),
                    is_negated,
                ));
                if !is_negated {
                    gist.choices.extend(reading.language.choice(word));
                }
            }
        }
        gist
    }

    pub(crate) fn stems(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|(stem, _)| stem.as_str())
    }

    /// Each stem, with whether it is negated.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&str, bool)> {
        self.terms
            .iter()
            .map(|(stem, negated)| (stem.as_str(), *negated))
    }

    pub(crate) fn choices(&self) -> &[&'static str] {
        &self.choices
    }

    /// Whether it could override a rule without negating any of its words.
    pub(crate) fn may_revise(&self) -> bool {
        self.withdraws || self.changes || self.directs && !self.choices.is_empty()
    }

    /// Whether this sentence, said later, may take `rule` back. A doubt comes out as "yes".
    pub(crate) fn overrides(&self, rule: &Self) -> bool {
        let shared = rule
            .stems()
            .filter(|stem| self.stems().any(|own| own == *stem))
            .count();
        let is_flipped = rule
            .terms
            .iter()
            .any(|(stem, negated)| self.terms().any(|own| own == (stem, !negated)));
        let picks_rival = (self.directs || self.changes)
            && shared < rule.terms.len()
            && self.choices.iter().any(|it| rule.choices.contains(it));
        let is_on_subject = shared > 0 && shared * 2 >= rule.terms.len().min(self.terms.len());
        picks_rival
            || self.withdraws && shared > 0
            || self.changes && is_on_subject && self.terms != rule.terms
            || is_flipped && shared * 3 >= rule.terms.len() * 2
// "Don't push" covers "always push to main", while "commit" leaves "never commit secrets" standing.
|| is_flipped && is_on_subject && self.terms.iter().any(|(_, negated)| *negated)
    }
}

/// The gist of each sentence. Nobody types more than a few hundred, so the rest of a huge paste is
/// not read.
pub(crate) fn gists(text: &str) -> Vec<Gist> {
    sentences(text).take(MAX_SENTENCES).map(Gist::new).collect()
}

/// What a file or a summary says, sentence by sentence.
#[derive(Default)]
pub(crate) struct Statements(FxHashSet<Terms>);

impl Statements {
    pub(crate) fn new<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let parts = texts
            .into_iter()
            .flat_map(sentences)
            .flat_map(|sentence| sentence.split(';'));
        Self(parts.map(|part| Gist::new(part).terms).collect())
    }

    /// Whether one sentence says just what `rule` does. "Never push to main" doesn't state "never
    /// push".
    pub(crate) fn state(&self, rule: &Gist) -> bool {
        !rule.terms.is_empty() && self.0.contains(&rule.terms)
    }

    /// Whether one sentence says what `rule` does, perhaps among other things.
    pub(crate) fn mention(&self, rule: &Gist) -> bool {
        !rule.terms.is_empty() && self.0.iter().any(|terms| terms.is_superset(&rule.terms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewording_states_a_rule_and_its_opposite_does_not() {
        let states = |text, rule| Statements::new([text]).state(&Gist::new(rule));
        assert!(states(
            "- Do not modify vendor\r\n",
            "never touch the `vendor/` folder"
        ));
        assert!(states("Prefer pnpm over npm.", "use pnpm, not npm"));
        assert!(!states("Use npm, not pnpm.", "use pnpm, not npm"));
        assert!(!states(
            "Run the tests after committing.",
            "Always run the tests before committing."
        ));
    }
}
