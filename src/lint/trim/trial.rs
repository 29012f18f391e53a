//! Makes the moves in memory, and lints the result. What is promised is what was measured there.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use super::obstacle::{LeftOut, Obstacle};
use super::{Move, Placement, Plan, StayReason, sharing, writer};
use crate::files::repository::Repository;
use crate::files::{Reader, display_path};
use crate::lint::finding::{Applicability, Edit, Fix};
use crate::lint::fix::{self, Change};
use crate::lint::input::LintInput;
use crate::lint::{LintReport, Linter, sift};
use crate::spec::Kind;
use crate::tokens::Tokens;
use crate::window::total;

/// Each trial lints the whole repository. The moves that this many can't clear are left out.
const MAX_TRIALS: usize = 20;

/// Which moves to make.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Choice<'c> {
    /// Every suggestion, to show what could be saved.
    All,
    Sure,
    /// The suggestions with these numbers.
    Only(&'c [usize]),
    Plan(&'c Plan),
}

#[derive(Debug)]
pub(crate) struct Trimmed {
    /// Each with its number among all the moves.
    pub moves: Vec<(usize, Move)>,
    /// How many suggestions were not chosen.
    pub unchosen: usize,
    pub staying: Vec<(StayReason, Tokens)>,
    pub left_out: Vec<LeftOut>,
    /// What the repository puts into every session, before and after.
    pub now: Tokens,
    pub after: Tokens,
    /// The part of `now` that lists skills, and the part that lists agents.
    pub listed: [Tokens; 2],
    pub changes: Vec<Change>,
}

impl Trimmed {
    /// What is left of the saving once a source file has been read, as the mean over those files.
    pub(crate) fn lasting(&self) -> Tokens {
        let loaded = self.moves.iter().map(|(_, it)| it.tokens - it.lasting);
        self.now - self.after - loaded.sum::<Tokens>()
    }
}

pub(crate) fn run(linter: &Linter, repository: &Rc<Repository>, choice: Choice) -> Result<Trimmed> {
    let (mut placement, edits, listed) = linter.with_input(repository, |input| {
        let mut placement = match choice {
            Choice::Plan(plan) => Placement {
                moves: plan.moves(input).context("the moves are refused")?,
                ..Placement::default()
            },
            _ => super::find(input),
        };
        placement.left_out.extend(sharing::personal_files(input));
        let edits = writer::edits(input, &placement.moves);
        anyhow::Ok((placement, edits, listed(input)))
    })?;
    let linter = &linter.for_trials();
    let trials = Trials {
        linter,
        repository,
        moves: &placement.moves,
        fixes: edits.into_iter().map(safe_fix).collect(),
        before: linter.run(repository),
    };

    let mut outcome = trials.attempt((0..placement.moves.len()).collect());
    if !matches!(choice, Choice::Plan(_)) {
        outcome = trials.without_harm(outcome, &mut placement.left_out);
    }
    let mut numbered: Vec<_> = (1..).zip(outcome.places.clone()).collect();
    let all = numbered.len();
    match choice {
        Choice::All | Choice::Plan(_) => {}
        Choice::Sure => numbered.retain(|(_, place)| placement.moves[*place].is_sure()),
        Choice::Only(only) => {
            if let Some(unknown) = only.iter().find(|number| !(1..=all).contains(number)) {
                bail!("there is no move {unknown}; `ctxplan trim` lists them");
            }
            numbered.retain(|(number, _)| only.contains(number));
        }
    }
    if numbered.len() < all {
        outcome = trials.attempt(numbered.iter().map(|(_, place)| *place).collect());
    }
    trials.ensure_harmless(&outcome, &numbered)?;

    let numbered = numbered.into_iter();
    let moves = numbered.map(|(number, place)| (number, placement.moves[place].clone()));
    let moves: Vec<_> = moves.collect();
    Ok(Trimmed {
        unchosen: all - moves.len(),
        moves,
        now: start_tokens(&trials.before),
        after: outcome.tokens,
        staying: placement.staying,
        left_out: placement.left_out,
        listed,
        changes: outcome.changes,
    })
}

fn listed(input: &LintInput) -> [Tokens; 2] {
    let own = input.window.items.iter().filter(|item| item.path.is_some());
    [Kind::SkillEntry, Kind::AgentEntry].map(|kind| total(own.clone().filter(|it| it.kind == kind)))
}

fn start_tokens(report: &LintReport) -> Tokens {
    report.startups.first().map_or(0, |startup| startup.tokens)
}

fn safe_fix(edits: Vec<Edit>) -> Fix {
    Fix {
        edits,
        applicability: Applicability::Safe,
    }
}

struct Trials<'t> {
    linter: &'t Linter,
    repository: &'t Rc<Repository>,
    moves: &'t [Move],
    /// The edits of each move.
    fixes: Vec<Fix>,
    before: LintReport,
}

/// The repository with some moves made.
struct Attempt {
    /// The places of those moves among all.
    places: Vec<usize>,
    changes: Vec<Change>,
    /// What it puts into every session.
    tokens: Tokens,
    /// What is wrong that was not before, each with the file that shows it.
    harms: Vec<(PathBuf, Obstacle)>,
}

impl Trials<'_> {
    fn attempt(&self, places: Vec<usize>) -> Attempt {
        if places.is_empty() {
            return Attempt {
                places,
                changes: Vec::new(),
                tokens: start_tokens(&self.before),
                harms: Vec::new(),
            };
        }
        let reader = Reader::new(Rc::clone(self.repository));
        let mut fixes: Vec<_> = places.iter().map(|&place| &self.fixes[place]).collect();
        let edits = fixes.iter().flat_map(|fix| &fix.edits);
        let written = edits.map(|edit| edit.path.as_path());
        let new: Vec<_> = written.filter(|path| !reader.is_file(path)).collect();
        let exceptions = sharing::exceptions(&reader, &new)
            .filter(|edit| fix::can_be_written(&reader, edit))
            .map(|edit| safe_fix(vec![edit]));
        fixes.extend(&exceptions);

        let changes = fix::with_fixes(BTreeMap::new(), &fixes, &reader);
        let after = fix::changed(self.repository, changes.values());
        let report = self.linter.run(&after);
        let ignored = new.into_iter().filter(|path| after.ignores(path));
        let ignored = ignored.map(|path| (path.to_owned(), Obstacle::Unshared(path.to_owned())));
        // A finding that moves to another file with its text is new too, as `lint --base` sees it.
        let report = report.since(&self.before, "");
        let found = report.findings.iter().map(|reported| {
            let obstacle = Obstacle::NewFinding {
                lint: reported.lint.name,
                message: reported.message(),
            };
            (reported.finding.path.clone(), obstacle)
        });
        Attempt {
            harms: ignored.chain(found).collect(),
            tokens: start_tokens(&report),
            changes: changes.into_values().collect(),
            places,
        }
    }

    /// The harm that shows in a move's own new file.
    fn own_harm<'a>(&self, attempt: &'a Attempt, place: usize) -> Option<&'a Obstacle> {
        let is_own = |path: &Path| path == self.moves[place].target;
        let harm = attempt.harms.iter().find(|(path, _)| is_own(path));
        harm.map(|(_, obstacle)| obstacle)
    }

    /// The attempt with as many of its moves as do no harm together.
    fn without_harm(&self, attempt: Attempt, left_out: &mut Vec<LeftOut>) -> Attempt {
        if attempt.harms.is_empty() {
            return attempt;
        }
        let blamed = attempt.places.iter();
        let blamed = blamed.filter_map(|&it| Some((it, self.own_harm(&attempt, it)?.clone())));
        let mut obstacles: HashMap<_, _> = blamed.collect();
        let mut others = attempt.places.clone();
        others.retain(|place| !obstacles.contains_key(place));

        let mut best = self.attempt(Vec::new());
        sift::harmless(vec![others], &mut { MAX_TRIALS }, |tried| {
            let attempt = self.attempt(tried.to_vec());
            let Some((_, obstacle)) = attempt.harms.first() else {
                best = attempt;
                return None;
            };
            obstacles.extend(tried.iter().map(|&place| (place, obstacle.clone())));
            Some(Vec::new())
        });
        let failed = attempt.places.iter().filter(|it| !best.places.contains(it));
        left_out.extend(failed.map(|place| LeftOut {
            place: self.moves[*place].place(),
            obstacle: obstacles.remove(place).unwrap_or(Obstacle::Untried),
        }));
        best
    }

    fn ensure_harmless(&self, attempt: &Attempt, numbered: &[(usize, usize)]) -> Result<()> {
        for &(number, place) in numbered {
            if let Some(obstacle) = self.own_harm(attempt, place) {
                let path = display_path(&self.moves[place].path);
                bail!("the moves are refused: move {number}, of {path}: {obstacle}");
            }
        }
        match attempt.harms.first() {
            Some((path, obstacle)) => {
                bail!(
                    "the moves are refused: in {}, {obstacle}",
                    display_path(path)
                )
            }
            None => Ok(()),
        }
    }
}
