//! What a compaction puts back from the client's own memory: files, skills, the plan and the work
//! under way.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::Inputs;
use super::files::{self, Candidate, Slot};
use super::ongoing::{self, PlanFile};
use super::skills::{self, Invoked};
use crate::piece::Piece;
use crate::spec::{Fate, Kind, Spec};
use crate::tokens::Tokens;
use crate::transcript::{Event, Task};
use crate::window::Item;

/// What a window has from those before it, though no record of its own says so.
#[derive(Default)]
pub(crate) struct Inherited {
    /// The plan and the skills.
    pub events: Vec<Event>,
    pub files: Vec<Candidate>,
}

/// What the client remembers at the end of a window.
pub(crate) struct Remembered {
    /// The files that win a slot, newest first.
    pub files: Vec<Candidate>,
    pub skills: Vec<Invoked>,
    pub plan: PlanFile,
    plan_mode: Option<Rc<Piece>>,
    pub tasks: Vec<Task>,
}

impl Remembered {
    pub(crate) fn new(inputs: Inputs, inherited: Inherited, summarized: &Range<usize>) -> Self {
        let own = inputs.replayed.events.as_slice();
        let mut candidates = files::candidates(own, summarized);
        for file in inherited.files {
            match candidates.iter_mut().find(|known| known.path == file.path) {
                // Its copies in earlier windows are older than this window's, so they go first.
                Some(known) => _ = known.records.splice(0..0, file.records),
                None => candidates.push(file),
            }
        }
        // Most windows inherit nothing, and their events need not be copied.
        let events = if inherited.events.is_empty() {
            Cow::Borrowed(own)
        } else {
            [&inherited.events, own].concat().into()
        };
        // What the window inherits stands before its own events, and is never among the kept ones.
        let shift = inherited.events.len();
        let start = summarized.start + if summarized.start == 0 { 0 } else { shift };
        let shifted = start..summarized.end + shift;
        let plan = plan_file(inputs, &events, &candidates);
        // The plan comes back by itself, and takes no slot.
        candidates.retain(|candidate| plan.path.as_ref() != Some(&candidate.path));
        Self {
            files: files::winners(inputs, candidates),
            skills: skills::reinjected(&events, &shifted, inputs.spec()),
            plan,
            plan_mode: ongoing::plan_mode(&events),
            tasks: ongoing::running(&events),
        }
    }

    /// Reads the files, and so settles the form in which each returns.
    pub(crate) fn restore(mut self, inputs: Inputs) -> Restoration {
        for skill in self.skills.iter_mut().filter(|skill| skill.cut.is_some()) {
            let file = inputs.disk().zip(skill.path.as_ref());
            let file = file.and_then(|(disk, path)| disk.skill_at(path));
            let caps = &inputs.spec().survival.skills;
            skill.cut_line = file.and_then(|file| file.cut_line(&skill.text, caps));
        }
        let winners = self.files.into_iter();
        Restoration {
            files: winners.map(|winner| winner.restore(inputs)).collect(),
            skills: self.skills,
            plan: self.plan,
            plan_mode: self.plan_mode,
            tasks: self.tasks,
        }
    }
}

/// What the client puts back from its own memory.
#[derive(Clone, Debug, Default)]
pub struct Restoration {
    pub files: Vec<Slot>,
    pub skills: Vec<Invoked>,
    pub plan: PlanFile,
    pub plan_mode: Option<Rc<Piece>>,
    pub tasks: Vec<Task>,
}

impl Restoration {
    /// Its pieces, each with the fate that brings it back. The notes on `tasks` are not among them,
    /// since they come after what is due with the next prompt.
    pub fn pieces(&self, spec: &Spec) -> Vec<(Rc<Piece>, Fate)> {
        let files = self.files.iter().map(|it| (it.piece.clone(), it.fate));
        let skills = self.skills.iter().map(|it| (it.piece.clone(), it.fate));
        let is_lost = |skill: &Invoked| matches!(skill.fate, Fate::Truncated | Fate::Dropped);
        let wrapper = spec.survival.wrapper_tokens.skills_lost;
        let losses =
            note("note on lost skills", wrapper, spec).filter(|_| self.skills.iter().any(is_lost));
        let others = [self.plan.piece(spec), self.plan_mode.clone(), losses];
        let others = others.map(|piece| (piece, Fate::Reloaded));
        let all = files.chain(skills).chain(others);
        let returning = all.filter_map(|(piece, fate)| Some((piece?, fate)));
        returning.collect()
    }

    /// Tells the fate of an item, where this decides it.
    pub fn fates(&self) -> impl Fn(&Item) -> Option<Fate> {
        // Of two skills with one name or file, the first counts.
        let (mut by_name, mut by_path) = (HashMap::new(), HashMap::new());
        for (place, skill) in self.skills.iter().enumerate().rev() {
            by_name.insert(&skill.name, place);
            by_path.extend(skill.path.as_ref().zip(Some(place)));
        }
        let starts: HashSet<_> = self.tasks.iter().flat_map(|task| &task.call).collect();
        move |item| match item.kind {
            Kind::Skill => {
                let of_file = item.path.as_ref().and_then(|path| by_path.get(path));
                let place = by_name.get(&item.name).into_iter().chain(of_file).min();
                Some(place.map_or(Fate::Dropped, |&place| self.skills[place].fate))
            }
            Kind::File | Kind::Edit | Kind::NestedInstructions | Kind::PathRule => {
                let mut slots = self.files.iter().filter(|slot| slot.piece.is_some());
                Some(slots.find(|slot| item.is_from(&slot.path))?.fate)
            }
            Kind::ToolResult | Kind::Task if item.call.iter().any(|it| starts.contains(it)) => {
                Some(Fate::Running)
            }
            // An earlier compaction's note on a task has no call, only the task's description.
            Kind::Task => {
                let is_named = |task: &Task| item.text().contains(&task.description);
                self.tasks.iter().any(is_named).then_some(Fate::Running)
            }
            // While they are still in force, these two fare as the table says.
            Kind::PlanMode => self.plan_mode.is_none().then_some(Fate::Summarized),
            Kind::Plan => self.plan.text.is_none().then_some(Fate::Dropped),
            _ => None,
        }
    }
}

/// A note in the client's own words, if this client writes it.
pub(crate) fn note(name: &str, wrapper: Tokens, spec: &Spec) -> Option<Rc<Piece>> {
    (wrapper > 0).then(|| Rc::new(ongoing::restored(Kind::Reminder, name, wrapper, spec)))
}

/// The plan as its file reads now. Without the disk, a copy of that file beats the text that plan
/// mode logged.
fn plan_file(inputs: Inputs, events: &[Event], candidates: &[Candidate]) -> PlanFile {
    let mut plan = PlanFile::new(events);
    if let Some(path) = &plan.path {
        let written = candidates.iter().find(|candidate| candidate.path == *path);
        let copy = inputs.copy_of(path, written.map_or(&[], |written| &written.records));
        let logged = plan.text.filter(|_| inputs.disk().is_none());
        plan.text = copy.map(|copy| copy.text).or(logged);
    }
    plan
}
