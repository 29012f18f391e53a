//! Whether a file or a summary already says what an instruction says.
//!
//! A wrong "yes" loses an instruction and a wrong "no" only repeats one, so every doubt comes out as "no".

use std::cell::OnceCell;

use crate::prose::authored::Kind;
use crate::prose::cue::Cue::*;
use crate::prose::cue::Cues;
use crate::prose::language::{LANGUAGES, Language};
use crate::prose::reading::Reading;
use crate::prose::sentence::{passages, split};
use crate::prose::words::{Word, words};

use super::lead_in::LeadIn;

/// A passage may lack one term in this many, so long as it is a verb: "add" for "write".
const TERMS_PER_MISSING_VERB: usize = 4;

/// Whether `text` states `sentence`. For many sentences, build [`Statements`] once.
pub fn is_stated_in(sentence: &str, text: &str) -> bool {
    Statements::new(text).include(sentence)
}

/// What a text says, sentence by sentence.
pub struct Statements<'a> {
    text: &'a str,
    /// The terms of each sentence in each of `LANGUAGES`, worked out when first asked for.
    terms: Vec<OnceCell<Vec<Vec<Term>>>>,
}

struct Term {
    stem: String,
    negated: bool,
    is_verb: bool,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, terms: LANGUAGES.iter().map(|_| OnceCell::new()).collect() }
    }

    /// Whether one sentence of the text has the content words of `instruction`, each affirmed or negated alike.
    pub fn include(&self, instruction: &str) -> bool {
        split_all(instruction).is_some_and(|parts| parts.iter().all(|&(part, banned)| self.include_one(part, banned)))
    }

    fn include_one(&self, sentence: &str, banned: bool) -> bool {
        let words = unquoted(sentence);
        let algorithm = Reading::likeliest(&words).first().map(|reading| reading.language.algorithm);
        let mut languages = LANGUAGES.iter().zip(&self.terms);
        let Some((language, cell)) = languages.find(|(language, _)| Some(language.algorithm) == algorithm) else {
            return false;
        };
        let wanted = terms(language, sentence, banned);
        if wanted.is_empty() || is_narrative(language, sentence) {
            return self.text.contains(sentence);
        }
        let stated = cell.get_or_init(|| {
            let sentences = split_all(self.text).unwrap_or_default();
            let norms = sentences.into_iter().filter(|&(sentence, banned)| banned || !is_narrative(language, sentence));
            norms.map(|(sentence, banned)| terms(language, sentence, banned)).collect()
        });
        stated.iter().any(|stated| covers(stated, &wanted))
    }
}

/// Each sentence of `text`, if it has any, and whether it is listed under "Never:".
fn split_all(text: &str) -> Option<Vec<(&str, bool)>> {
    let mut sentences = Vec::new();
    let mut under_ban = false;
    for (kind, passage) in passages(text) {
        if !matches!(kind, Kind::Item | Kind::Blank) {
            under_ban = LeadIn::of(passage, kind) == Some(LeadIn::Bans);
        }
        if !under_ban || kind == Kind::Item {
            sentences.extend(passage.lines().filter(|_| kind == Kind::Foreign).map(|line| (line, false)));
            sentences.extend(split(passage).filter(|_| kind != Kind::Foreign).map(|sentence| (sentence, under_ban)));
        }
    }
    (!sentences.is_empty()).then_some(sentences)
}

/// A summary quotes the user, so quoted words count like any others.
fn unquoted(sentence: &str) -> Vec<Word<'_>> {
    words(sentence).into_iter().map(|word| Word { quoted: false, ..word }).collect()
}

/// "pnpm install failed" has the words of "use pnpm", and tells only what happened.
fn is_narrative(language: &'static Language, sentence: &str) -> bool {
    let words = unquoted(sentence);
    let reading = Reading::new(language, &words);
    let norm = [Always, Never, Prohibit, Cease, Opener, Adopt, Obligation, Custom, Verdict, Label, Lasting, Recurring];
    let tells = reading.has(reading.all(), Finite) || language.forms.past.fit(reading.text(reading.skip(0, Narrator)));
    tells && !reading.has(reading.all(), norm) && !reading.is(0, Cues::IMPERATIVE)
}

fn terms(language: &'static Language, sentence: &str, banned: bool) -> Vec<Term> {
    let words = unquoted(sentence);
    let reading = Reading::new(language, &words);
    let empty = Cues::of(&[Filler, Lasting, Address, Polite, Always, Never, Negation, Verdict, Label, Light]);
    let mut terms = Vec::new();
    for clause in reading.clauses() {
        let mut negated = banned || reading.has(clause.clone(), Verdict);
        for at in clause {
            let word = reading.text(at);
            // "Don't forget to" affirms.
            let is_reminder = reading.is_within(at, Reminder);
            negated |= reading.is(at, [Negation, Never]) && !is_reminder;
            negated &= banned || !reading.is(at, Always);
            let is_function =
                language.cues(word).meets(Cues::FUNCTION.with([Universal, Copula])) && !reading.is(at, Order);
            if is_reminder || is_function || reading.is_within(at, empty) {
                continue;
            }
            let synonym = language.synonym(word);
            let is_verb =
                synonym.is_none() && reading.is(at, Cues::IMPERATIVE) && !reading.is(at, Topic) && terms.is_empty();
            terms.push(Term { stem: language.stem(synonym.unwrap_or(word)), negated, is_verb });
        }
    }
    terms
}

fn covers(stated: &[Term], wanted: &[Term]) -> bool {
    let says = |term: &Term, negated| stated.iter().any(|other| other.stem == term.stem && other.negated == negated);
    let missing: Vec<_> = wanted.iter().filter(|term| !says(term, term.negated)).collect();
    missing.len() <= wanted.len() / TERMS_PER_MISSING_VERB
        && missing.iter().all(|term| term.is_verb && !says(term, !term.negated))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_rewording() {
        for (instruction, text) in [
            ("From now on, always run the tests before committing.", "# Flow\r\n- RUN TESTS before each commit\r\n"),
            ("never touch the `vendor/` folder", "The user said: \"Do not modify vendor\"."),
            ("use pnpm, not npm", "Prefer pnpm over npm."),
            ("keep answers short", "Responses should be concise."),
            ("don't forget to update the changelog", "Update the changelog."),
            ("don't push to main", "Never:\n- push to main"),
            ("Never:\n- push to main\n- skip tests", "Do not push to main. Don't skip tests."),
            ("A partir de ahora no toques las migraciones", "Nunca modificar las migraciones."),
        ] {
            assert!(is_stated_in(instruction, text), "{instruction}");
        }
    }

    #[test]
    fn rejects_the_opposite_the_similar_and_the_scattered() {
        for (instruction, text) in [
            ("use pnpm, not npm", "Use npm, not pnpm."),
            ("never use mocks", "Always use mocks."),
            ("always push to main", "Never:\n- push to main"),
            ("never push to main", "Never push to staging. The default branch is main."),
            ("run cargo clippy before every commit", "Run cargo test before every commit."),
            ("run the tests before committing", "Run the tests after committing."),
            ("use pnpm", "pnpm install failed twice."),
            ("always update the changelog", "- Updated the changelog"),
            ("never do that", ""),
        ] {
            assert!(!is_stated_in(instruction, text), "{instruction}");
        }
    }
}
