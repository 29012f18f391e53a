//! The mood of one clause, told from how it opens: does it lay down a rule, ask for something, or only describe?

use super::clause::Clause;
use crate::prose::cue::Cue::*;
use crate::prose::cue::Cues;

/// In rising order of how surely the clause is a standing instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mood {
    /// Tells how things are: "it fails".
    Statement,
    /// Stands only if the sentence says that it lasts: "English only", "the header should be blue".
    Fragment,
    /// Stands only if the sentence says that it lasts or recurs: "run the tests".
    Request,
    /// Stands unless the sentence ties it to the moment: "don't use mocks".
    Rule,
    /// Says by itself that it lasts: "never use mocks".
    Habit,
}

/// The longest subject that is looked past for its "must".
const LONGEST_SUBJECT: usize = 7;

impl Clause<'_> {
    pub fn mood(&self) -> Mood {
        let mut at = self.start;
        let mut addressed = false;
        while at < self.end {
            let lead = self.reading.after(at, [Filler, Lasting, Address, Polite]);
            // A filler gives way to a longer phrase that starts with it: "do" to "do not".
            let phrase = self.reading.after(at, [Opener, Prohibit, Never, Idiom]);
            match lead {
                Some(next) if lead > phrase => {
                    addressed |= self.reading.is(at, [Address, Polite]);
                    at = next;
                }
                _ => return self.mood_from(at, addressed),
            }
        }
        Mood::Fragment
    }

    fn mood_from(&self, head: usize, addressed: bool) -> Mood {
        let reading = self.reading;
        if reading.after(head, Idiom) >= reading.after(head, Opener).or(Some(head)) {
            return Mood::Statement;
        }
        let directive = self.habit(head).or_else(|| self.ban(head)).or_else(|| self.imperative(head));
        let mood = directive.unwrap_or_else(|| self.declarative(head));
        if addressed && !reading.is(head, Cues::FUNCTION) { mood.max(Mood::Request) } else { mood }
    }

    /// "always run", "we never squash", "usa siempre".
    fn habit(&self, head: usize) -> Option<Mood> {
        let reading = self.reading;
        let adverb = reading.skip(head, Group);
        let holds = if reading.is(adverb, [Idiom, Subordinator]) {
            false
        } else if let Some(verb) = reading.after(adverb, Never) {
            self.is_negated_verb(reading.skip(verb, [Clitic, Never]))
        } else if let Some(verb) = reading.after(adverb, Always) {
            let verb = reading.skip(verb, [Always, Clitic]);
            self.is_verb(verb) || reading.is(verb, [Opener, Address])
        } else {
            let has_pronoun = reading.language.forms.imperative.fit(reading.text(head));
            let next = reading.after(head, Cues::IMPERATIVE.with(Opener)).or(has_pronoun.then_some(head + 1))?;
            next < self.end && reading.is(next, [Always, Never]) && !reading.is(next, Idiom)
        };
        // "We always get a timeout" tells of an experience, so a custom needs a verb known to be an action.
        let is_action = adverb == head || reading.has(adverb + 1..adverb + 2, Cues::IMPERATIVE);
        (holds && is_action).then_some(Mood::Habit)
    }

    /// "avoid mocks", "don't use mocks", "stop using mocks", "leave the mocks alone", "no mocks".
    fn ban(&self, head: usize) -> Option<Mood> {
        let reading = self.reading;
        if reading.is(head, Opener) {
            return Some(Mood::Rule);
        }
        if let Some(verb) = self.prohibited_verb(reading.skip(head, Group)) {
            let is_about_one_thing = reading.is(verb + 1, Pointer) && verb + 2 >= self.end;
            return Some(if is_about_one_thing { Mood::Request } else { Mood::Rule });
        }
        let is_ceased = |verb| verb < self.end && reading.language.forms.ceased.fit(reading.text(verb));
        let ceases = reading.after(head, Cease).is_some_and(is_ceased);
        let leaves_alone = reading.is(head, Leave) && self.has(head, Alone) && !reading.is(head + 1, Pointer);
        let bans_noun = reading.after(head, NoneOf).is_some_and(|noun| {
            let is_report = self.describes(noun) || self.has(noun, Outcome);
            !reading.is(noun, Cues::FUNCTION) && (noun..self.end.min(noun + 3)).any(|at| self.is_kind(at)) && !is_report
        });
        (ceases || leaves_alone || bans_noun).then_some(Mood::Rule)
    }

    fn prohibited_verb(&self, negation: usize) -> Option<usize> {
        let reading = self.reading;
        let verb = reading.skip(reading.after(negation, Prohibit)?, Clitic);
        (self.is_negated_verb(verb) && !reading.is(negation, Idiom)).then_some(verb)
    }

    /// An imperative is a rule when its object is a kind of thing rather than one thing.
    fn imperative(&self, head: usize) -> Option<Mood> {
        let reading = self.reading;
        let verb = reading.skip(head, Exclusive);
        let is_unlisted_verb = self.takes_object(verb) || reading.language.forms.imperative.fit(reading.text(verb));
        let object = reading.after(verb, Cues::IMPERATIVE).or(is_unlisted_verb.then_some(verb + 1))?;
        let is_subject = reading.is(object, [Finite, Obligation])
            || reading.is(verb, Topic) && self.has(object, [Obligation, Custom]);
        if is_subject {
            return None;
        }
        let is_rule = if verb > head {
            !reading.is(object, Pointer)
        } else if reading.is(verb, Adopt) {
            self.adopts_convention(object)
        } else {
            reading.is(verb, StyleVerb) && self.sets_style(object)
        };
        Some(if is_rule { Mood::Rule } else { Mood::Request })
    }

    /// "use pnpm" and "use the logger for errors", but not "use the logger" or "use grep to find it".
    fn adopts_convention(&self, object: usize) -> bool {
        let reading = self.reading;
        let is_general_after = |at, cue| reading.after(at, cue).is_some_and(|next| !self.is_particular(next));
        let is_infinitive = |at| !reading.language.forms.verb.are_any() && self.is_verb(at);
        let has_goal = (object..self.end)
            .any(|at| reading.is(at, Goal) && self.is_verb(at + 1) || reading.is(at, Purpose) && is_infinitive(at + 1));
        let is_general = !(object..self.end).any(|at| self.is_particular(at))
            || (object..self.end).any(|at| is_general_after(at, Purpose))
            || (object..reading.words.len()).any(|at| is_general_after(at, Contrast));
        object < self.end && (self.has(object, Universal) || is_general && !has_goal)
    }

    /// "write tests with the fixture helper", but not "write tests for the parser".
    fn sets_style(&self, object: usize) -> bool {
        let reading = self.reading;
        let noun = reading.skip(object, [Universal, GenericArticle, Listener]);
        let topic = reading.find(noun..self.end.min(noun + 2), Topic).filter(|_| !self.is_particular(noun));
        let rest = topic.map(|at| reading.skip(at, Topic)).or(reading.is(object, Universal).then_some(noun + 1));
        rest.is_some_and(|rest| {
            let is_general = reading.is(rest, Manner) || !(rest..self.end).any(|at| self.is_particular(at));
            let is_qualified = rest < self.end || reading.is(rest, Contrast);
            is_qualified && is_general && !reading.is(rest, Purpose)
        })
    }

    /// "vendor is off limits", "every function needs a docstring", "tests go in tests/".
    fn declarative(&self, head: usize) -> Mood {
        let reading = self.reading;
        if reading.is(head, Subordinator) {
            return Mood::Fragment;
        }
        if self.has(head, [Verdict, Strict]) {
            return Mood::Rule;
        }
        let subject = head + 1..self.end.min(head + 1 + LONGEST_SUBJECT);
        if let Some(verb) = reading.find(subject, [Obligation, Custom])
            && !reading.is(verb, Idiom)
            && !reading.is(head, Narrator)
            && !reading.has(head..verb, Finite)
        {
            let is_kind = reading.is(head, [Universal, NoneOf, Listener]) && !self.has(head, Outcome)
                || !self.is_particular(head) && reading.has(head..verb, Topic);
            if is_kind || reading.is(verb, Obligation) {
                return if is_kind { Mood::Rule } else { Mood::Fragment };
            }
        }
        let has_subject = reading.is(head, Narrator) || self.is_particular(head);
        if has_subject || self.describes(head) { Mood::Statement } else { Mood::Fragment }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::reading::Reading;
    use crate::prose::words::words;

    #[test]
    fn reads_the_mood_from_the_opening() {
        for (text, expected) in [
            ("it always fails", Mood::Statement),
            ("never mind", Mood::Statement),
            ("English only", Mood::Fragment),
            ("please run the tests", Mood::Request),
            ("do not vendor anything", Mood::Rule),
            ("no toques la base de datos", Mood::Rule),
            ("you should never frobnicate", Mood::Habit),
        ] {
            let words = words(text);
            let reading = &Reading::likeliest(&words)[0];
            assert_eq!(Clause::new(reading, reading.all()).mood(), expected, "{text}");
        }
    }
}
