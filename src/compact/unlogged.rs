//! What the last compaction brought back and the transcript doesn't show.
//!
//! Any client logs what it reloads only with the next prompt. One before 2.1.143 never logs the
//! files, the skills or the plan. Those return at every later compaction too, so the windows before
//! are replayed in turn.

use std::collections::HashSet;
use std::iter::once;
use std::ops::Range;
use std::rc::Rc;

use super::ongoing::PlanFile;
use super::reloaded::reloaded;
use super::restore::{Inherited, Remembered};
use super::skills::Invoked;
use super::{Inputs, PromptRange, listings};
use crate::piece::{Cause, Piece};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ESTIMATES, Kind};
use crate::transcript::{Compaction, Event, SkillOrigin, SkillRun, Step, WindowEvents};

/// The events that belong at the start of the window of `inputs`, and that no record gives.
pub(crate) fn missing_events(inputs: Inputs) -> Vec<Event> {
    let Some((transcript, compaction)) = inputs.last_compaction() else {
        return Vec::new();
    };
    let replayed = inputs.replayed;
    let before = || transcript.before(compaction, inputs.spec());
    let is_restored_file =
        |piece: &Rc<Piece>| piece.kind == Kind::File && piece.cause == Cause::Restored;
    let mut steps = Vec::new();
    if hides_what_it_restored(compaction) && !replayed.pieces().any(is_restored_file) {
        steps = restored_after(inputs.of_earlier(&before()));
    }
    // Until the next prompt, nothing that reloads has been logged.
    if !replayed.has_request() {
        let before = before();
        let mut again = reloaded(inputs, &Vec::from_iter(before.pieces()), replayed.pieces());
        let late = listings::never_sent(inputs.of_earlier(&before));
        again.extend(late.into_iter().map(Rc::new));
        // What stands in the kept messages may be an outdated start file.
        let logged = replayed.events.iter().filter_map(|event| {
            let kind = event.piece()?.kind;
            (!(event.kept && kind.is_start_file())).then_some(kind)
        });
        let logged: HashSet<_> = logged.collect();
        again.retain(|piece| piece.kind != Kind::Hook && !logged.contains(&piece.kind));
        steps.extend(again.into_iter().map(Step::Sent));
    }
    let prompt = replayed.events.first().map_or(0, |first| first.prompt);
    let events = steps.into_iter().map(|step| Event {
        at: compaction.at,
        ..event(step, prompt)
    });
    events.collect()
}

/// An event in the turn of `prompt` that no record tells of.
pub(crate) fn event(step: Step, prompt: usize) -> Event {
    Event {
        step,
        at: None,
        prompt,
        kept: false,
        record: None,
    }
}

/// What the window of `inputs` has from the windows before it. It is empty where the client logs
/// that.
fn inherited(inputs: Inputs) -> Inherited {
    let mut inherited = Inherited::default();
    for window in earlier_windows(inputs, hides_what_it_restored, ESTIMATES.unlogged_windows) {
        inherited = passed_on(inputs.of_earlier(&window), inherited);
    }
    inherited
}

/// What the client remembers at the end of the live window.
pub(crate) fn remembered_at_end(inputs: Inputs, summarized: &Range<usize>) -> Remembered {
    // The window's own events hold the plan and skills that an old client restored. Of a window
    // that a plugin compacted the client restored nothing then, and does at its own next
    // compaction.
    let compacted = earlier_windows(inputs, |past| past.is_by_plugin, ESTIMATES.plugin_windows);
    let events = compacted.iter().flat_map(|window| window.own_events());
    let lasting = events.filter(|event| {
        matches!(
            event.step,
            Step::Skill(_)
                | Step::TaskStarted(_)
                | Step::TaskEnded { .. }
                | Step::Plan { .. }
                | Step::Forked
                | Step::Restart
        )
    });
    let inherited = Inherited {
        events: lasting.cloned().collect(),
        ..inherited(inputs)
    };
    Remembered::new(inputs, inherited, summarized)
}

/// Up to `max` of the windows just before this one, as far back as a compaction of one sort closed
/// each. Oldest first.
fn earlier_windows(
    inputs: Inputs,
    is_of_sort: fn(&Compaction) -> bool,
    max: usize,
) -> Vec<Rc<WindowEvents>> {
    let mut windows: Vec<Rc<WindowEvents>> = Vec::new();
    while windows.len() < max
        && let Some(transcript) = inputs.transcript
        && let Some(past) = &windows.first().map_or(inputs.replayed, |it| it).compaction
        && is_of_sort(past)
    {
        let before = transcript.before(past, inputs.spec());
        windows.insert(0, before);
    }
    windows
}

pub(crate) fn hides_what_it_restored(compaction: &Compaction) -> bool {
    let since = TRANSCRIPT.restored_logged_since;
    compaction.version.is_some_and(|version| version < since)
}

/// What the compaction of an earlier window sent, and what the client went on remembering.
fn restored_after(earlier: Inputs) -> Vec<Step> {
    let spec = earlier.spec();
    let summarized = PromptRange::All.summarized(earlier.replayed, &spec.survival);
    let restoration = Remembered::new(earlier, inherited(earlier), &summarized).restore(earlier);
    let pieces = restoration.pieces(spec).into_iter();
    let mut steps: Vec<_> = pieces.map(|(piece, _)| Step::Sent(piece)).collect();
    steps.extend(memory_steps(restoration.plan, restoration.skills));
    steps
}

/// What the compaction of an earlier window passed on to the next.
fn passed_on(earlier: Inputs, inherited: Inherited) -> Inherited {
    let mut known = Remembered::new(earlier, inherited, &(0..earlier.replayed.events.len()));
    // A skill that found no room is forgotten.
    known.skills.retain(|skill| skill.piece.is_some());
    let steps = memory_steps(known.plan, known.skills);
    let slots = known.files.into_iter().enumerate();
    Inherited {
        events: steps.map(|step| event(step, 0)).collect(),
        files: slots.map(|(slot, file)| file.carried_over(slot)).collect(),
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
    let PlanFile { path, text } = plan;
    once(Step::Plan { path, text }).chain(runs.map(Step::Skill))
}
