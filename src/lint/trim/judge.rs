//! Where one section seems to belong. A wrong move costs more than a missed one, so in doubt it stays.

use super::reach::Reach;
use super::scope::{Evidence, Scopes};
use super::section::{Makeup, SectionTree};
use super::start_file::StartFile;
use super::{StayReason, orders};
use crate::spec::placement::PLACEMENT;
use crate::text::phrase;
use crate::tokens::Tokens;

#[derive(Clone, Debug)]
pub(super) enum Belongs {
    Start(StayReason),
    Rule(Evidence),
    /// With the reason.
    Skill(String),
}

impl Belongs {
    /// The same place for a part of the section, of which the facts may not hold.
    pub(super) fn guessed(&self) -> Self {
        let reason = "the section around it would go there".to_owned();
        match self {
            Self::Start(_) => self.clone(),
            Self::Skill(_) => Self::Skill(reason),
            Self::Rule(evidence) => Self::Rule(Evidence {
                reason,
                is_by_paths: false,
                ..evidence.clone()
            }),
        }
    }
}

/// A section, with what its verdict rests on.
pub(super) struct Case<'c> {
    pub file: &'c StartFile<'c>,
    pub part: &'c SectionTree,
    pub tokens: Tokens,
}

/// Why a section with this heading usually stays, if it does.
pub(super) fn by_heading(title: &str) -> Option<StayReason> {
    let words = phrase::spaced_words(title);
    let table = &*PLACEMENT;
    if table.orders.labels.open(&words) {
        return Some(StayReason::Safety);
    }
    let kinds = [
        (&table.safety, StayReason::Safety),
        (&table.git, StayReason::Git),
        (&table.commands, StayReason::Commands),
        (&table.orientation, StayReason::Orientation),
        (&table.conduct, StayReason::Conduct),
    ];
    kinds
        .into_iter()
        .find(|(cues, _)| cues.occur_in(&words))
        .map(|(_, reason)| reason)
}

impl Case<'_> {
    pub(super) fn judge(&self, scopes: &Scopes, reach: &Reach) -> Belongs {
        let sizes = &PLACEMENT.tokens;
        let shares = &PLACEMENT.shares;
        let words = phrase::spaced_words(&self.part.title);
        let shape = Makeup::new(self.file.document, &self.part.range);
        // "Writing tools" and "Build output" only sound like commands.
        let lacks_commands =
            self.tokens >= sizes.reference && shape.share(shape.commands) < shares.few_commands;
        let usual = by_heading(&self.part.title)
            .filter(|reason| *reason != StayReason::Commands || !lacks_commands);
        let forbidding = self.file.forbidding(&self.part.range);
        if usual == Some(StayReason::Safety) || shape.share(forbidding) > shares.prohibitions {
            return Belongs::Start(StayReason::Safety);
        }

        // The parts of a long everyday section are judged one by one.
        let is_leaf = self.part.children.is_empty();
        let is_commands = shape.share(shape.commands) >= shares.commands;
        let task = PLACEMENT.tasks.find(&words);
        // "Always update the tests" is for whoever changes anything else.
        let is_order = PLACEMENT.orders.binding.open(&words)
            || orders::verb(&self.part.title) == Some(orders::Verb::Habit);
        let named = scopes
            .by_heading(&words)
            .filter(|_| !is_commands && !is_order);
        let may_name_paths = !is_commands && usual != Some(StayReason::Orientation);
        let by_paths = may_name_paths
            .then(|| scopes.by_mentions(self.file, self.part))
            .flatten();
        // A rule's title says "rules" as a matter of course.
        let is_a_rule_for_some = self.file.is_rule()
            && self.part.range == self.file.whole.range
            && by_paths
                .as_ref()
                .is_some_and(|it| !reach.is_nearly_all(&it.paths));
        let stays_below = match usual {
            _ if task.is_some() && usual != Some(StayReason::Commands) => 0,
            Some(StayReason::Conduct | StayReason::Orientation) if named.is_some() => 0,
            Some(StayReason::Conduct) if is_a_rule_for_some => 0,
            Some(_) if !is_leaf => Tokens::MAX,
            Some(StayReason::Orientation) => sizes.orientation,
            Some(_) => sizes.everyday,
            None => 0,
        };
        if let Some(reason) = usual.filter(|_| self.tokens < stays_below) {
            return Belongs::Start(reason);
        }

        if let Some(cue) = task {
            return Belongs::Skill(match shape.steps.0 {
                steps if steps >= PLACEMENT.steps => format!("it is a task of {steps} steps"),
                _ => format!("its heading names a task (\"{cue}\")"),
            });
        }
        let by_code = || {
            scopes.by_code(&shape).or_else(|| {
                scopes
                    .by_symbols(&shape, self.tokens)
                    .filter(|_| usual.is_none())
            })
        };
        if is_commands {
            return self.by_shape(&shape, StayReason::Commands);
        }
        let candidates = match (by_paths, named) {
            (Some(by_paths), Some(named)) => vec![by_paths.widened(named.paths.clone()), named],
            (by_paths, named) => Vec::from_iter(by_paths.or(named).or_else(by_code)),
        };
        if candidates.is_empty() {
            return self.by_shape(&shape, StayReason::NoEvidence);
        }
        let mut candidates = candidates.into_iter();
        match candidates.find(|evidence| !reach.is_nearly_all(&evidence.paths)) {
            Some(evidence) => Belongs::Rule(evidence),
            None => self.by_shape(&shape, StayReason::AllCode),
        }
    }

    /// A skill, or else the start for the given reason.
    fn by_shape(&self, shape: &Makeup, otherwise: StayReason) -> Belongs {
        let is_commands = otherwise == StayReason::Commands;
        let sizes = &PLACEMENT.tokens;
        let (steps, in_steps) = shape.steps;
        let is_reference = shape.share(shape.reference) >= PLACEMENT.shares.reference;
        if steps >= PLACEMENT.steps
            && shape.share(in_steps + shape.reference) >= PLACEMENT.shares.reference
            && self.tokens >= sizes.reference
        {
            Belongs::Skill(format!("it is a procedure of {steps} steps"))
        } else if is_reference
            && self.tokens
                >= if is_commands {
                    sizes.long
                } else {
                    sizes.reference
                }
        {
            Belongs::Skill("it is mostly tables and code to look up".to_owned())
        } else if self.part.children.is_empty()
            && self.tokens
                >= if shape.reference > 0 {
                    sizes.long
                } else {
                    sizes.everyday
                }
        {
            Belongs::Skill("it is a long reference on one subject".to_owned())
        } else {
            Belongs::Start(otherwise)
        }
    }
}
