//! What the last compaction brought back and the transcript doesn't show.
//!
//! Any client logs what it reloads only with the next prompt. One before 2.1.143 never logs the
//! files, the skills or the plan. Those return at every later compaction too, so the windows before
//! are replayed in turn.

use std::iter::successors;
use std::rc::Rc;

use super::files::Candidate;
use super::ongoing::PlanFile;
use super::reloaded::FromDisk;
use super::restore::Remembered;
use super::skills::Invoked;
use super::{Inputs, PromptRange, listings, reloaded};
use crate::piece::{Cause, Piece};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ESTIMATES, Fate, Kind};
use crate::transcript::{Compaction, Event, SkillOrigin, SkillRun, Step, WindowEvents};

/// What a window has from those before it, though no record of its own says so.
#[derive(Default)]
pub(crate) struct Inherited {
    /// The plan and the skills.
    pub events: Vec<Event>,
    pub files: Vec<Candidate>,
}

impl Inherited {
    pub(crate) fn add_files_to(&self, candidates: &mut Vec<Candidate>) {
        for file in &self.files {
            match candidates
                .iter_mut()
                .find(|candidate| candidate.path == file.path)
            {
                Some(known) => _ = known.records.splice(0..0, file.records.iter().copied()),
                None => candidates.push(file.clone()),
            }
        }
    }
}

/// The events that belong at the start of the window of `inputs`, and that no record gives.
pub(crate) fn missing_events(inputs: Inputs) -> Vec<Event> {
    let Some((transcript, compaction)) = inputs.last_compaction() else {
        return Vec::new();
    };
    let replayed = inputs.replayed;
    let spec = inputs.spec();
    let shows_files = replayed
        .pieces()
        .any(|piece| piece.kind == Kind::File && piece.cause == Cause::Restored);
    let mut steps = Vec::new();
    if hides_what_it_restored(compaction) && !shows_files {
        steps.extend(restored_after(
            inputs.of_earlier(&transcript.before(compaction, spec)),
        ));
    }
    if !replayed.has_request() {
        let before = transcript.before(compaction, spec);
        let mut again = reloaded::reloaded(
            &before.pieces().collect::<Vec<_>>(),
            FromDisk::new(inputs).as_ref(),
            &spec.survival,
        );
        reloaded::drop_held(&mut again, replayed.pieces());
        // What stands in the kept messages may be an outdated start file.
        let is_missing = |piece: &Rc<Piece>| {
            let mut events = replayed
                .events
                .iter()
                .filter(|event| !(event.kept && piece.kind.is_start_file()));
            piece.kind != Kind::Hook
                && !events.any(|event| {
                    event
                        .piece()
                        .is_some_and(|logged| logged.kind == piece.kind)
                })
        };
        let late = listings::never_sent(inputs.of_earlier(&before))
            .into_iter()
            .map(Rc::new);
        steps.extend(
            again
                .into_iter()
                .chain(late)
                .filter(is_missing)
                .map(Step::Sent),
        );
    }
    let prompt = replayed.events.first().map_or(0, |first| first.prompt);
    steps
        .into_iter()
        .map(|step| Event {
            step,
            at: compaction.at,
            prompt,
            kept: false,
            record: None,
        })
        .collect()
}

/// What the window of `inputs` has from the windows before it. It is empty where the client logs
/// that.
pub(crate) fn inherited(inputs: Inputs) -> Inherited {
    let earlier = successors(before_unlogged(inputs), |later| {
        before_unlogged(inputs.of_earlier(later))
    });
    let earlier: Vec<_> = earlier.take(ESTIMATES.unlogged_windows).collect();
    earlier
        .iter()
        .rfold(Inherited::default(), |inherited, window| {
            passed_on(inputs.of_earlier(window), inherited)
        })
}

/// What the client still remembers of the windows that a plugin compacted. It restored none of it
/// then, and does at its own next compaction.
pub(crate) fn remembered(inputs: Inputs) -> Vec<Event> {
    let earlier = successors(before_plugin(inputs), |later| {
        before_plugin(inputs.of_earlier(later))
    });
    let earlier: Vec<_> = earlier.take(ESTIMATES.plugin_windows).collect();
    let events = earlier.iter().rev().flat_map(|window| &window.events);
    let lasts = |event: &&Event| {
        matches!(
            event.step,
            Step::Skill(_)
                | Step::TaskStarted(_)
                | Step::TaskEnded { .. }
                | Step::Plan { .. }
                | Step::Forked
                | Step::Restart
        ) && !event.kept
    };
    events.filter(lasts).cloned().collect()
}

/// The window before this one, if a plugin compacted it.
fn before_plugin(inputs: Inputs) -> Option<Rc<WindowEvents>> {
    let (transcript, past) = inputs.last_compaction()?;
    past.is_by_plugin
        .then(|| transcript.before(past, inputs.spec()))
}

pub(crate) fn hides_what_it_restored(compaction: &Compaction) -> bool {
    compaction
        .version
        .is_some_and(|version| version < TRANSCRIPT.restored_logged_since)
}

/// The window before this one, if the compaction between them did not log what it restored.
fn before_unlogged(inputs: Inputs) -> Option<Rc<WindowEvents>> {
    let (transcript, past) = inputs.last_compaction()?;
    hides_what_it_restored(past).then(|| transcript.before(past, inputs.spec()))
}

/// What the compaction of an earlier window sent, and what the client went on remembering.
fn restored_after(earlier: Inputs) -> Vec<Step> {
    let spec = earlier.spec();
    let summarized = PromptRange::All.summarized(earlier.replayed, &spec.survival);
    let restoration = Remembered::new(earlier, inherited(earlier), &summarized).restore(earlier);
    let pieces = restoration
        .pieces(spec)
        .into_iter()
        .filter(|(_, fate)| *fate != Fate::Running);
    pieces
        .map(|(piece, _)| Step::Sent(piece))
        .chain(memory_steps(restoration.plan, restoration.skills))
        .collect()
}

/// What the compaction of an earlier window passed on to the next.
fn passed_on(earlier: Inputs, inherited: Inherited) -> Inherited {
    let Remembered {
        files,
        mut skills,
        plan,
        ..
    } = Remembered::new(earlier, inherited, &(0..earlier.replayed.events.len()));
    skills.retain(|skill| skill.piece.is_some());
    Inherited {
        events: memory_steps(plan, skills)
            .map(|step| Event {
                step,
                at: None,
                prompt: 0,
                kept: false,
                record: None,
            })
            .collect(),
        files: files
            .into_iter()
            .enumerate()
            .map(|(place, winner)| winner.carried_over(place))
            .collect(),
    }
}

/// The steps by which the next window knows the plan and the `skills`, which are given latest
/// first.
fn memory_steps(plan: PlanFile, skills: Vec<Invoked>) -> impl Iterator<Item = Step> {
    let runs = skills.into_iter().rev().map(|skill| SkillRun {
        name: skill.name,
        path: skill.path,
        text: Some(skill.text),
        origin: SkillOrigin::Restored,
    });
    [Step::Plan {
        path: plan.path,
        text: plan.text,
    }]
    .into_iter()
    .chain(runs.map(Step::Skill))
}
