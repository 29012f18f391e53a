//! What an old client carried through compactions that it logged nothing of. A plan, a skill and a restored file
//! return at every later compaction too, so the windows before are replayed in turn.

use std::iter::successors;
use std::rc::Rc;

use crate::compact::files::{self, Candidate};
use crate::compact::ongoing::Plan;
use crate::compact::skills;
use crate::rules::TRANSCRIPT;
use crate::scene::{Scene, Sources};
use crate::session::{Event, Run, SkillRun, Step, Stretch};

/// What a window has from those before it, though no record of its own says so.
#[derive(Default)]
pub(super) struct Inherited {
    /// The plan and the skills.
    pub events: Vec<Event>,
    files: Vec<Candidate>,
}

impl Inherited {
    pub fn add_files_to(&self, candidates: &mut Vec<Candidate>) {
        for file in &self.files {
            match candidates.iter_mut().find(|candidate| candidate.path == file.path) {
                Some(known) => _ = known.records.splice(0..0, file.records.iter().copied()),
                None => candidates.push(file.clone()),
            }
        }
    }
}

impl Scene {
    pub(super) fn inherited(&self, stretch: &Stretch) -> Inherited {
        let earlier = successors(self.before_unlogged(stretch), |later| self.before_unlogged(later));
        let earlier: Vec<_> = earlier.take(TRANSCRIPT.unlogged_windows).collect();
        earlier.iter().rfold(Inherited::default(), |inherited, window| self.passed_on(window, &inherited))
    }

    /// The window before this one, if the compaction between them did not log what it restored.
    fn before_unlogged(&self, stretch: &Stretch) -> Option<Rc<Stretch>> {
        let (session, past) = self.session.as_ref().zip(stretch.compaction.as_ref())?;
        let is_unlogged = past.version? < TRANSCRIPT.restored_logged_since;
        is_unlogged.then(|| session.before(past, self.rules()))
    }

    /// What the compaction of `window` passed on to the next.
    fn passed_on(&self, window: &Stretch, inherited: &Inherited) -> Inherited {
        let events = [&inherited.events[..], &window.events].concat();
        let mut candidates = files::candidates(&window.events, &(0..window.events.len()));
        inherited.add_files_to(&mut candidates);
        let Plan { path, text } = self.plan_file(&events, &candidates, Sources::Transcript);
        candidates.retain(|candidate| path.as_ref() != Some(&candidate.path));
        let winners = self.winners(candidates, window, Sources::Transcript).into_iter().enumerate();

        let skills = skills::reinjected(&events, self.rules()).into_iter().rev().filter(|skill| skill.piece.is_some());
        let skills = skills.map(|skill| {
            Step::Skill(SkillRun { name: skill.name, path: skill.path, text: Some(skill.text), how: Run::Restored })
        });
        let steps = skills.chain([Step::Plan { path, text }]);
        Inherited {
            events: steps.map(|step| Event { step, at: None, prompt: 0, kept: false }).collect(),
            files: winners.map(|(place, winner)| winner.carried_over(place)).collect(),
        }
    }
}
