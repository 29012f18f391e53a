//! What a compaction puts back from the client's own memory: files, skills, the plan and the work
//! under way.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::files::{Candidate, Slot};
use super::ongoing::{ListedTask, PlanFile};
use super::skills::Invoked;
use super::unlogged::Inherited;
use super::{Inputs, files, listings, ongoing, skills, slots, unlogged};
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Fate, Kind, Spec};
use crate::tokens::Tokens;
use crate::transcript::{Event, Task};
use crate::window::Item;
use crate::workspace::Workspace;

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
    /// At the end of the live window, whose own events hold the plan and skills that an old client
    /// restored.
    pub(crate) fn at_end(inputs: Inputs, summarized: &Range<usize>) -> Self {
        let inherited = Inherited {
            events: unlogged::remembered(inputs),
            ..unlogged::inherited(inputs)
        };
        Self::new(inputs, inherited, summarized)
    }

    pub(crate) fn new(inputs: Inputs, inherited: Inherited, summarized: &Range<usize>) -> Self {
        let own = inputs.replayed.events.as_slice();
        let mut candidates = files::candidates(own, summarized);
        inherited.add_files_to(&mut candidates);
        let events = if inherited.events.is_empty() {
            Cow::Borrowed(own)
        } else {
            [&inherited.events, own].concat().into()
        };
        // What the window inherits stands before its own events, and is never among the kept ones.
        let shift = inherited.events.len();
        let start = if summarized.start == 0 {
            0
        } else {
            summarized.start + shift
        };
        let shifted = start..summarized.end + shift;
        let plan = plan_file(inputs, &events, &candidates);
        // The plan comes back by itself, and takes no slot.
        candidates.retain(|candidate| plan.path.as_ref() != Some(&candidate.path));
        Self {
            files: slots::winners(inputs, candidates),
            skills: skills::reinjected(&events, &shifted, inputs.spec()),
            plan,
            plan_mode: ongoing::plan_mode(&events),
            tasks: ongoing::running(&events),
        }
    }

    /// Reads the files, and so settles the form in which each returns.
    pub(crate) fn restore(mut self, inputs: Inputs) -> Restoration {
        if inputs.has_disk() {
            for skill in &mut self.skills {
                skill.cut_line = cut_line(inputs.workspace, skill);
            }
        }
        Restoration {
            files: self
                .files
                .into_iter()
                .map(|winner| slots::fill(inputs, winner))
                .collect(),
            skills: self.skills,
            plan: self.plan,
            plan_mode: self.plan_mode,
            tasks: self.tasks,
            due: Vec::new(),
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
    /// What is due with the next prompt in any case, such as a reminder of the task list.
    pub due: Vec<Rc<Piece>>,
}

impl Restoration {
    /// Its pieces, each with the fate that brings it back.
    pub fn pieces(&self, spec: &Spec) -> Vec<(Rc<Piece>, Fate)> {
        let files = self
            .files
            .iter()
            .filter_map(|slot| Some((slot.piece.clone()?, slot.fate)));
        let skills = self
            .skills
            .iter()
            .filter_map(|skill| Some((skill.piece.clone()?, skill.fate)));
        let has_losses = self
            .skills
            .iter()
            .any(|skill| matches!(skill.fate, Fate::Truncated | Fate::Dropped));
        let losses = if has_losses {
            note(
                "note on lost skills",
                spec.survival.wrapper_tokens.skills_lost,
                spec,
            )
        } else {
            None
        };
        let others = [self.plan.piece(spec), self.plan_mode.clone(), losses];
        let others = others
            .into_iter()
            .flatten()
            .chain(self.due.clone())
            .map(|piece| (piece, Fate::Reloaded));
        let tasks = self
            .tasks
            .iter()
            .map(|task| (ongoing::note(task, spec), Fate::Running));
        files.chain(skills).chain(others).chain(tasks).collect()
    }

    /// Tells the fate of an item, where this decides it.
    pub fn fates(&self) -> impl Fn(&Item) -> Option<Fate> {
        // Of two skills with one name or file, the first counts.
        let skills = || self.skills.iter().enumerate().rev();
        let by_name: HashMap<_, _> = skills()
            .map(|(place, skill)| (&skill.name, place))
            .collect();
        let by_path: HashMap<_, _> = skills()
            .filter_map(|(place, skill)| Some((skill.path.as_ref()?, place)))
            .collect();
        let starts: HashSet<_> = self
            .tasks
            .iter()
            .filter_map(|task| task.call.as_ref())
            .collect();
        move |item| match item.kind {
            Kind::Skill => {
                let places = [
                    by_name.get(&item.name),
                    item.path.as_ref().and_then(|path| by_path.get(path)),
                ];
                Some(
                    places
                        .into_iter()
                        .flatten()
                        .min()
                        .map_or(Fate::Dropped, |&place| self.skills[place].fate),
                )
            }
            Kind::File | Kind::Edit | Kind::NestedInstructions | Kind::PathRule => self
                .files
                .iter()
                .find(|slot| item.is_from(&slot.path) && slot.piece.is_some())
                .map(|slot| slot.fate),
            Kind::ToolResult | Kind::Task
                if item.call.as_ref().is_some_and(|call| starts.contains(call)) =>
            {
                Some(Fate::Running)
            }
            Kind::Task => self
                .tasks
                .iter()
                .any(|task| item.text().contains(&task.description))
                .then_some(Fate::Running),
            Kind::PlanMode => self.plan_mode.is_none().then_some(Fate::Summarized),
            Kind::Plan => self.plan.text.is_none().then_some(Fate::Dropped),
            _ => None,
        }
    }
}

/// A note in the client's own words, if this client writes it.
pub(crate) fn note(name: &str, wrapper_tokens: Tokens, spec: &Spec) -> Option<Rc<Piece>> {
    (wrapper_tokens > 0).then(|| {
        Rc::new(
            Piece::new(Kind::Reminder, name, Cause::Restored)
                .add_overhead(spec.wrapper_tokens(wrapper_tokens)),
        )
    })
}

/// What comes with the prompt after a compaction, whatever the compaction itself restores.
pub(crate) fn due_with_next_prompt(inputs: Inputs) -> Vec<Rc<Piece>> {
    let listing = [listings::due_listing(inputs), listings::never_sent(inputs)]
        .concat()
        .into_iter()
        .map(Rc::new);
    due_task_list(inputs).into_iter().chain(listing).collect()
}

/// The plan as its file reads now. Without the disk, a copy of that file beats the text that plan
/// mode logged.
fn plan_file(inputs: Inputs, events: &[Event], candidates: &[Candidate]) -> PlanFile {
    let logged = PlanFile::new(events);
    let Some(path) = &logged.path else {
        return logged;
    };
    let written = candidates.iter().find(|candidate| candidate.path == *path);
    let copy = inputs
        .copy_of(path, written.map_or(&[], |written| &written.records))
        .map(|copy| copy.text);
    let text = if inputs.has_disk() {
        copy
    } else {
        copy.or(logged.text)
    };
    PlanFile {
        text,
        path: logged.path,
    }
}

fn cut_line(workspace: &Workspace, invoked: &Invoked) -> Option<usize> {
    invoked.cut?;
    workspace
        .skill_at(invoked.path.as_ref()?)?
        .cut_line(&invoked.text, &workspace.spec.survival.skills)
}

/// The reminder of the task list, if the session has tasks and one is due.
fn due_task_list(inputs: Inputs) -> Option<Rc<Piece>> {
    if !inputs.has_disk() {
        return None;
    }
    let transcript = inputs.transcript?;
    let reader = &inputs.workspace.reader;
    let saved = reader.children(
        &inputs
            .workspace
            .machine
            .config_dir(ConfigDir::Tasks)?
            .join(&transcript.metadata.id),
    );
    let saved = saved.iter().filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    });
    let tasks: Vec<ListedTask> = saved
        .filter_map(|path| serde_json::from_value(reader.json(path)?).ok())
        .collect();
    // The reply that this compaction keeps will count once more.
    let due = inputs.spec().survival.task_list_after - 1;
    let is_due = !tasks.is_empty() && transcript.records_since_tasks(due) >= due;
    is_due.then(|| ongoing::task_reminder(&tasks, inputs.spec()))
}
