//! The plainly worded rules that live only in the chat, and that no later prompt took back.

use std::collections::HashSet;

use rustc_hash::FxHashMap;

use crate::compact::Forecast;
use crate::piece::Piece;
use crate::prose::sentences;
use crate::prose::standing::{Gist, Reach, Statements, instructions};
use crate::spec::Kind;
use crate::transcript::{Prompt, hook};

/// Nobody types more than this. The rest of a longer prompt is a paste, and is not searched.
const MAX_READ_BYTES: usize = 20_000;
/// A sentence is held against only the latest so many of the rules that share a word with it.
const MAX_SUSPECTS: usize = 100;

/// A sentence of the user's that is meant to hold from then on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ChatInstruction {
    /// The number of the prompt that holds it.
    pub prompt: usize,
    pub text: String,
    /// Whether the installed hook will give its prompt back after the next compaction.
    pub is_restored: bool,
}

impl ChatInstruction {
    /// How far it is meant to hold, which says where it should be written down.
    pub(crate) fn reach(&self) -> Reach {
        Reach::new(&self.text)
    }

    /// Whether one of `pieces` is a prompt, or a hook's output, that holds it word for word.
    pub(crate) fn is_among<'p>(&self, pieces: impl IntoIterator<Item = &'p Piece>) -> bool {
        pieces.into_iter().any(|piece| {
            matches!(piece.kind, Kind::Prompt | Kind::Hook) && piece.text().contains(&self.text)
        })
    }
}

/// The rules that a compaction takes out of the window, each with whether the hook brings it back.
pub(crate) fn at_risk(prompts: &[Prompt], forecast: &Forecast) -> Vec<ChatInstruction> {
    let next = forecast.next.iter().map(|item| &*item.piece);
    let (records, others): (Vec<_>, Vec<_>) = next.partition(|piece| hook::is_record(piece));
    let mut rules = only_in_chat(prompts, others.iter().copied());
    rules.retain(|rule| !rule.is_among(others.iter().copied()));
    for rule in &mut rules {
        rule.is_restored = rule.is_among(records.iter().copied());
    }
    rules
}

/// The rules in `prompts` that still stand, in order, less those that one of the `reloaded` files
/// states. One that was repeated stands where it was last said.
pub(crate) fn only_in_chat<'p>(
    prompts: &[Prompt],
    reloaded: impl IntoIterator<Item = &'p Piece>,
) -> Vec<ChatInstruction> {
    InstructionLog::default().only_in_chat(prompts, reloaded)
}

/// The rules said so far. It can be asked again as the session goes on, and then reads only what
/// is new.
#[derive(Default)]
pub(crate) struct InstructionLog {
    /// How many of the user's prompts it has read.
    read: usize,
    /// The start files that it was last held against, and what they state.
    stated: Option<(Vec<String>, Statements)>,
    rules: Vec<LoggedInstruction>,
    /// The rules that affirm a stem, and those that negate it, so that an ordinary sentence is held
    /// against few.
    by_term: [FxHashMap<String, Vec<usize>>; 2],
    /// The rules that pick from each group of rival choices.
    by_choice: FxHashMap<&'static str, Vec<usize>>,
}

struct LoggedInstruction {
    instruction: ChatInstruction,
    gist: Gist,
    /// The place of its prompt among the user's.
    said_in: usize,
    stands: bool,
}

impl InstructionLog {
    /// As [`only_in_chat`]. `prompts` start with those of the last call.
    pub(crate) fn only_in_chat<'p>(
        &mut self,
        prompts: &[Prompt],
        reloaded: impl IntoIterator<Item = &'p Piece>,
    ) -> Vec<ChatInstruction> {
        for prompt in prompts
            .iter()
            .filter(|prompt| prompt.is_by_user())
            .skip(self.read)
        {
            self.follow(prompt);
            self.read += 1;
        }
        if !self.rules.iter().any(|rule| rule.stands) {
            return Vec::new();
        }
        let files = reloaded
            .into_iter()
            .filter(|piece| piece.kind.is_start_file());
        let texts: Vec<_> = files.map(Piece::text).collect();
        self.stated.take_if(|(known, _)| *known != texts);
        let (_, stated) = self.stated.get_or_insert_with(|| {
            (
                texts.iter().map(|text| (*text).to_owned()).collect(),
                Statements::new(texts.iter().copied()),
            )
        });

        let mut seen = HashSet::new();
        let standing = self
            .rules
            .iter()
            .rev()
            .filter(|rule| rule.stands && !stated.state(&rule.gist));
        let mut rules: Vec<_> = standing
            .filter(|rule| seen.insert(rule.instruction.text.to_lowercase()))
            .map(|rule| rule.instruction.clone())
            .collect();
        rules.reverse();
        rules
    }

    /// Adds a prompt's rules, and strikes out each earlier one that a sentence may override.
    fn follow(&mut self, prompt: &Prompt) {
        let words = &prompt.words[..prompt.words.floor_char_boundary(MAX_READ_BYTES)];
        let mut rules = instructions(words).into_iter().peekable();
        if self.rules.is_empty() && rules.peek().is_none() {
            return;
        }
        for sentence in sentences(words) {
            let gist = Gist::new(sentence);
            // "Why did you touch vendor/?" has the words of a rule and upholds it.
            if gist.withdraws || gist.changes || !sentence.ends_with('?') {
                self.strike_overridden(&gist, self.read);
            }
            while let Some(text) = rules.next_if(|rule| rule.as_ptr() <= sentence.as_ptr()) {
                let instruction = ChatInstruction {
                    prompt: prompt.number,
                    text: text.to_owned(),
                    is_restored: false,
                };
                self.add(instruction, self.read);
            }
        }
    }

    fn add(&mut self, instruction: ChatInstruction, said_in: usize) {
        let gist = Gist::new(&instruction.text);
        for (stem, negated) in gist.terms() {
            self.by_term[usize::from(negated)]
                .entry(stem.to_owned())
                .or_default()
                .push(self.rules.len());
        }
        for choice in gist.choices() {
            self.by_choice
                .entry(choice)
                .or_default()
                .push(self.rules.len());
        }
        self.rules.push(LoggedInstruction {
            instruction,
            gist,
            said_in,
            stands: true,
        });
    }

    /// The rules that a sentence could override: those that have one of its words in the opposite
    /// sense, and if it revises, also those that have one in the same sense or make a rival choice.
    fn suspects(&self, later: &Gist) -> Vec<usize> {
        let with = |stem: &str, negated: bool| self.by_term[usize::from(negated)].get(stem);
        let mut lists: Vec<_> = later
            .terms()
            .map(|(stem, negated)| with(stem, !negated))
            .collect();
        if later.may_revise() {
            lists.extend(later.terms().map(|(stem, negated)| with(stem, negated)));
            lists.extend(
                later
                    .choices()
                    .iter()
                    .map(|choice| self.by_choice.get(choice)),
            );
        }
        let latest = lists
            .into_iter()
            .flatten()
            .flat_map(|rules| rules.iter().rev().take(MAX_SUSPECTS));
        latest.copied().collect()
    }

    fn strike_overridden(&mut self, later: &Gist, said_in: usize) {
        let mut has_struck = false;
        for index in self.suspects(later) {
            let rule = &mut self.rules[index];
            // Within one prompt, "Never push to main. Push to a branch instead." is a single
            // thought.
            if (rule.said_in < said_in || later.withdraws) && later.overrides(&rule.gist) {
                rule.stands = false;
                has_struck = true;
            }
        }
        if !later.withdraws || has_struck {
            return;
        }
        // "I take that back" names no rule, so it means the latest. With a subject, it has to
        // follow at once.
        let is_bare = later.stems().next().is_none();
        let latest = self
            .rules
            .last()
            .map(|rule| rule.said_in)
            .filter(|latest| is_bare || latest + 1 == said_in);
        for rule in &mut self.rules {
            rule.stands &= Some(rule.said_in) != latest && !(is_bare && later.withdraws_all);
        }
    }
}
