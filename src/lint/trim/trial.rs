//! Makes the moves in memory, and lints the result. What is promised is what was measured there.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Home, Move, StayReason, sharing, writer};
use crate::files::Reader;
use crate::files::repository::Repository;
use crate::lint::finding::{Applicability, Fix, Severity};
use crate::lint::fix::{self, Change};
use crate::lint::{LintReport, Linter, sift};
use crate::spec::Kind;
use crate::tokens::Tokens;
use crate::window::total;

/// Each trial lints the whole repository. The moves that this many can't clear are left out.
const MAX_TRIALS: usize = 20;

#[derive(Debug)]
pub(crate) struct Trimmed {
    /// Each with its number among all the moves.
    pub moves: Vec<(usize, Move)>,
    pub staying: Vec<(StayReason, Tokens)>,
    /// What the repository puts into every session, before and after.
    pub now: Tokens,
    pub after: Tokens,
    /// The part of `now` that lists skills, and the part that lists agents.
    pub listed: [Tokens; 2],
    pub changes: Vec<Change>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no move {0}; `ctxplan trim` lists them")]
pub(crate) struct UnknownMove(usize);

/// `only` has the numbers of the moves to make. Without any, all are made.
pub(crate) fn run(
    linter: &Linter,
    repository: &Rc<Repository>,
    only: &[usize],
) -> Result<Trimmed, UnknownMove> {
    let (placement, fixes, listed) = linter.with_input(repository, |input| {
        let placement = super::find(input);
        let fix = |found| Fix {
            edits: writer::edits(input, found),
            applicability: Applicability::Safe,
        };
        let fixes: Vec<_> = placement.moves.iter().map(fix).collect();
        let listed = [Kind::SkillEntry, Kind::AgentEntry].map(|kind| {
            total(
                input
                    .window
                    .items
                    .iter()
                    .filter(|item| item.kind == kind && item.path.is_some()),
            )
        });
        (placement, fixes, listed)
    });
    let linter = &linter.for_trials();
    let trials = Trials {
        linter,
        repository,
        fixes,
        before: linter.run(repository),
    };
    let (sound, mut outcome) = trials.sound_moves(&placement.moves);

    let mut numbered: Vec<_> = (1..).zip(sound).collect();
    if let Some(&unknown) = only
        .iter()
        .find(|number| !(1..=numbered.len()).contains(number))
    {
        return Err(UnknownMove(unknown));
    }
    if !only.is_empty() {
        numbered.retain(|(number, _)| only.contains(number));
        outcome = trials.attempt(&numbered.iter().map(|(_, place)| *place).collect::<Vec<_>>());
    }
    let start = |report: &LintReport| report.startups.first().map_or(0, |startup| startup.tokens);
    Ok(Trimmed {
        moves: numbered
            .into_iter()
            .map(|(number, place)| (number, placement.moves[place].clone()))
            .collect(),
        staying: placement.staying,
        now: start(&trials.before),
        after: start(&outcome.report),
        listed,
        changes: outcome.changes,
    })
}

struct Trials<'t> {
    linter: &'t Linter,
    repository: &'t Rc<Repository>,
    /// The edits of each move.
    fixes: Vec<Fix>,
    before: LintReport,
}

/// The repository with some moves made.
struct Attempt {
    changes: Vec<Change>,
    report: LintReport,
    /// Whether git would still ignore a new file.
    hides_text: bool,
}

impl Trials<'_> {
    /// The places of the moves that do no harm together, such as by filling the listing of skills.
    /// The larger have the first claim.
    fn sound_moves(&self, moves: &[Move]) -> (Vec<usize>, Attempt) {
        let all: Vec<_> = (0..self.fixes.len()).collect();
        let attempt = self.attempt(&all);
        if !self.does_harm(&attempt) {
            return (all, attempt);
        }
        let (skills, rules) = all
            .into_iter()
            .partition(|&place| moves[place].home == Home::Skill);
        let mut trials_left = MAX_TRIALS;
        let sound = sift::harmless(vec![skills, rules], &mut trials_left, |tried| {
            self.does_harm(&self.attempt(tried)).then(Vec::new)
        });
        let attempt = self.attempt(&sound);
        (sound, attempt)
    }

    fn attempt(&self, places: &[usize]) -> Attempt {
        let reader = Reader::new(Rc::clone(self.repository));
        let mut fixes: Vec<_> = places.iter().map(|&place| &self.fixes[place]).collect();
        let written = fixes
            .iter()
            .flat_map(|fix| &fix.edits)
            .map(|edit| edit.path.as_path());
        let new: Vec<_> = written.filter(|path| !reader.is_file(path)).collect();
        let exceptions = sharing::exceptions(&reader, &new)
            .filter(|edit| fix::can_be_written(&reader, edit))
            .map(|edit| Fix {
                edits: vec![edit],
                applicability: Applicability::Safe,
            });
        fixes.extend(&exceptions);

        let changes: Vec<_> = fix::with_fixes(BTreeMap::new(), &fixes, &reader)
            .into_values()
            .collect();
        let after = fix::changed(self.repository, &changes);
        Attempt {
            report: self.linter.run(&after),
            hides_text: new.iter().any(|path| after.ignores(path)),
            changes,
        }
    }

    /// Whether some lint has more to warn of. A finding may move to another file with its text.
    fn does_harm(&self, attempt: &Attempt) -> bool {
        let count = |report: &LintReport, name| {
            let grave = report
                .findings
                .iter()
                .filter(|found| found.severity > Severity::Note);
            grave.filter(|found| found.lint.name == name).count()
        };
        let has_more = |name| count(&attempt.report, name) > count(&self.before, name);
        attempt.hides_text
            || attempt
                .report
                .findings
                .iter()
                .any(|found| has_more(found.lint.name))
    }
}
