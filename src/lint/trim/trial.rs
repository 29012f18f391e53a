//! Makes the moves in memory, and lints the result. What is promised is what was measured there.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use super::start_file::{StartFiles, is_filtered};
use super::{LeftOut, Move, Placement, Plan, SectionFacts, StayReason, finder, targets, writer};
use crate::files::repository::{Repository, relative};
use crate::files::{ROOT, Reader, display_path, gitignore};
use crate::lint::finding::{Edit, Fix};
use crate::lint::fix::Change;
use crate::lint::input::LintInput;
use crate::lint::{LintReport, Linter, fix, sift};
use crate::spec::{ConfigDir, Kind, NAMES};
use crate::text::{lines, paths};
use crate::tokens::Tokens;
use crate::window::total;

/// Each trial lints the whole repository. The moves that this many can't clear are left out.
const MAX_TRIALS: usize = 20;
const UNTRIED: &str = "too many other moves had to be tried before it";
const REFUSED: &str = "the moves are refused";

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
    /// Every section of the start as it is now, if they were asked for.
    pub sections: Vec<SectionFacts>,
}

impl Trimmed {
    pub(crate) fn new(
        linter: &Linter,
        repository: &Rc<Repository>,
        choice: Choice,
        with_sections: bool,
    ) -> Result<Self> {
        linter.with_input(repository, |input| {
            let mut placement = Placement::default();
            match choice {
                Choice::Plan(plan) => placement.moves = plan.moves(input).context(REFUSED)?,
                _ => placement = finder::find(input),
            }
            placement.left_out.extend(personal_files(input));
            // Without `scopable-section`, which would look for moves again in every trial.
            let linter = linter.for_trials();
            let edits = writer::edits(input, &placement.moves);
            let trials = Trials {
                repository,
                moves: &placement.moves,
                fixes: edits,
                before: linter.run(repository),
                linter,
            };

            let mut outcome = trials.attempt((0..placement.moves.len()).collect());
            // A plan is made whole or refused.
            if !matches!(choice, Choice::Plan(_)) {
                outcome = trials.without_harm(outcome, &mut placement.left_out);
            }
            // The numbers are given only now, so that they are the same whatever is chosen.
            let all = outcome.places.len();
            let chosen = trials.chosen(&outcome, choice)?;
            // Moves that are harmless together need not be so apart, and the figures differ.
            if chosen.len() < all {
                outcome = trials.attempt(chosen.iter().map(|(_, place)| *place).collect());
            }
            let moves = chosen.into_iter();
            let moves =
                Vec::from_iter(moves.map(|(number, at)| (number, placement.moves[at].clone())));
            outcome.ensure_harmless(&moves)?;

            let start = with_sections.then(|| StartFiles::new(input));
            let files = start.iter().flat_map(|start| &start.files);
            Ok(Self {
                unchosen: all - moves.len(),
                moves,
                now: start_tokens(&trials.before),
                after: outcome.tokens,
                staying: placement.staying,
                left_out: placement.left_out,
                listed: listed(input),
                changes: outcome.changes,
                sections: files.flat_map(|file| file.sections()).collect(),
            })
        })
    }

    /// What is left of the saving once a source file has been read, as the mean over those files.
    pub(crate) fn lasting(&self) -> Tokens {
        let loaded = self.moves.iter().map(|(_, it)| it.tokens - it.lasting);
        self.now - self.after - loaded.sum::<Tokens>()
    }
}

fn listed(input: &LintInput) -> [Tokens; 2] {
    // The client's own entries have no path.
    let own = input.window.items.iter().filter(|item| item.path.is_some());
    [Kind::SkillEntry, Kind::AgentEntry].map(|kind| total(own.clone().filter(|it| it.kind == kind)))
}

fn start_tokens(report: &LintReport) -> Tokens {
    report.startups.first().map_or(0, |startup| startup.tokens)
}

struct Trials<'t> {
    linter: Linter,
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
    harms: Vec<(PathBuf, String)>,
}

impl Attempt {
    /// The harm that shows in a move's own new file.
    fn harm_of(&self, found: &Move) -> Option<&String> {
        let harm = self.harms.iter().find(|(path, _)| *path == found.target);
        harm.map(|(_, obstacle)| obstacle)
    }

    fn ensure_harmless(&self, moves: &[(usize, Move)]) -> Result<()> {
        for (number, found) in moves {
            if let Some(obstacle) = self.harm_of(found) {
                let path = display_path(&found.path);
                bail!("{REFUSED}: move {number}, of {path}: {obstacle}");
            }
        }
        if let Some((path, obstacle)) = self.harms.first() {
            bail!("{REFUSED}: in {}, {obstacle}", display_path(path));
        }
        Ok(())
    }
}

impl Trials<'_> {
    fn attempt(&self, places: Vec<usize>) -> Attempt {
        // No move needs no second run of the linter.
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
        let edits = fixes.iter().copied().flatten();
        let written = edits.map(|edit| edit.path.as_path());
        let new: Vec<_> = written.filter(|path| !reader.is_file(path)).collect();
        let exceptions = exceptions(&reader, &new)
            .filter(|edit| fix::can_be_written(&reader, edit))
            .map(|edit| vec![edit]);
        fixes.extend(&exceptions);

        let changes = fix::with_fixes(BTreeMap::new(), &fixes, &reader);
        let after = fix::changed(self.repository, changes.values());
        let report = self.linter.run(&after);
        // The exceptions can't help where a `.gitignore` further down decides.
        let ignored = new.iter().filter(|path| after.ignores(path));
        let ignored = ignored.map(|path| (path.to_path_buf(), targets::unshared(path)));
        let filtered = new.iter().filter(|path| is_filtered(&reader, &after, path));
        let filtered = filtered.map(|path| {
            let obstacle = "git would store its new file through a filter, which may encrypt it";
            (path.to_path_buf(), obstacle.to_owned())
        });
        // A finding that moves to another file with its text is new too, as `lint --base` sees it.
        let report = report.since(&self.before, "");
        let found = report.findings.iter().map(|reported| {
            let (lint, message) = (reported.lint.name, &reported.finding.message);
            let obstacle = format!("afterwards `lint --base` would report {lint}: {message}");
            (reported.finding.path.clone(), obstacle)
        });
        Attempt {
            harms: ignored.chain(filtered).chain(found).collect(),
            tokens: start_tokens(&report),
            changes: changes.into_values().collect(),
            places,
        }
    }

    /// The attempt with as many of its moves as do no harm together.
    fn without_harm(&self, attempt: Attempt, left_out: &mut Vec<LeftOut>) -> Attempt {
        if attempt.harms.is_empty() {
            return attempt;
        }
        // A move whose own file shows the harm is dropped at once. The others take more trials.
        let blamed = attempt.places.iter();
        let blamed = blamed.filter_map(|&it| Some((it, attempt.harm_of(&self.moves[it])?.clone())));
        let mut obstacles: HashMap<_, _> = blamed.collect();
        let mut others = attempt.places.clone();
        others.retain(|place| !obstacles.contains_key(place));

        // If no set of them is harmless, none is made.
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
        for place in failed {
            let obstacle = obstacles.get(place).map_or(UNTRIED, String::as_str);
            left_out.push(LeftOut::new(self.moves[*place].place(), obstacle));
        }
        best
    }

    /// The chosen ones among an attempt's moves, each by its number and its place.
    fn chosen(&self, attempt: &Attempt, choice: Choice) -> Result<Vec<(usize, usize)>> {
        let mut numbered: Vec<_> = (1..).zip(attempt.places.clone()).collect();
        match choice {
            Choice::All | Choice::Plan(_) => {}
            Choice::Sure => numbered.retain(|(_, place)| self.moves[*place].is_sure()),
            Choice::Only(only) => {
                if let Some(unknown) = only.iter().find(|it| !(1..=numbered.len()).contains(it)) {
                    bail!("there is no move {unknown}; `ctxplan trim` lists them");
                }
                numbered.retain(|(number, _)| only.contains(number));
            }
        }
        Ok(numbered)
    }
}

/// The lines for the root's `.gitignore` that take in the `new` files, and nothing beside them.
/// Many repositories ignore all of `.claude`, and text that moved there would be lost to everyone
/// else. None if git sees them already.
fn exceptions(reader: &Reader, new: &[&Path]) -> Option<Edit> {
    let raw = reader.text(&ignore_file()).unwrap_or_default();
    let present = raw.trim_start_matches('\u{feff}');
    let new: Vec<_> = new.iter().map(|file| relative(file)).collect();
    // Git looks into a folder only if the folder itself is not ignored, so those above come first.
    let steps: BTreeSet<_> = new.iter().flat_map(|file| file.ancestors()).collect();
    let mut added = String::new();
    for step in steps.into_iter().filter(|step| *step != "") {
        let is_dir = !new.contains(&step);
        let known = gitignore::compile(present.lines().chain(added.lines()));
        if !known.matched(step, is_dir).is_ignore() {
            continue;
        }
        let pattern = paths::joined(step, "/").replace('[', r"\[");
        added += &format!("\n!/{pattern}{}", if is_dir { "/" } else { "" });
        // All else in the folder stays ignored. A new skill's folder has nothing else.
        if is_dir && !ConfigDir::Skills.matches(step.parent()?) {
            added += &format!("\n/{pattern}/*");
        }
    }
    let text = format!("# Instructions for everyone{added}");
    let mut edit = writer::appended(reader, &ignore_file(), &text);
    edit.text = edit.text.replace('\n', lines::line_end(&raw));
    (!added.is_empty()).then_some(edit)
}

pub(crate) fn ignore_file() -> PathBuf {
    Path::new(ROOT).join(gitignore::FILE_NAME)
}

/// The start files that are on this machine and that git ignores.
fn personal_files(input: &LintInput) -> impl Iterator<Item = LeftOut> {
    let names = [&NAMES.claude_md, &NAMES.dot_claude_md].into_iter();
    let paths = names.chain(&NAMES.agents_md).map(|it| input.cwd().join(it));
    let personal = paths.filter(|path| {
        let on_disk = input.repository.on_disk(path).symlink_metadata();
        on_disk.is_ok_and(|it| it.is_file()) && !input.reader().is_file(path)
    });
    let why = "git ignores it, so it is personal, and trim changes only what a repository shares";
    personal.map(move |path| LeftOut::new(display_path(&path), why))
}
