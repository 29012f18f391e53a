//! Which invoked skills are put back, and where each is cut.

use std::path::PathBuf;
use std::rc::Rc;

use crate::chars;
use crate::piece::{Cause, Form, Piece};
use crate::rules::survival::SkillCaps;
use crate::rules::{Fate, Kind, Rules};
use crate::session::{Event, Run, SkillRun, Step};

/// A skill that ran, and what a compaction does to it.
#[derive(Clone, Debug)]
pub struct Invoked {
    pub name: String,
    pub path: Option<PathBuf>,
    /// The text of its latest run.
    pub text: String,
    pub fate: Fate,
    /// Where `text` is cut.
    pub cut: Option<usize>,
    /// The line of its file in which the cut falls, if the file is at hand.
    pub cut_line: Option<usize>,
    pub piece: Option<Rc<Piece>>,
}

/// Where a compaction cuts a skill's text, if it is over the cap.
pub fn cut_at(text: &str, caps: &SkillCaps) -> Option<usize> {
    (size(text, caps) > caps.each_tokens).then(|| chars::prefix(text, caps.cut_chars).len())
}

/// The client measures skills by characters, not by their real tokens.
fn size(text: &str, caps: &SkillCaps) -> usize {
    (chars::len(text) + caps.chars_per_token / 2) / caps.chars_per_token
}

/// The skills that the client remembers, latest first. One that doesn't fit is passed over, and older ones are tried.
pub fn reinjected(events: &[Event], rules: &Rules) -> Vec<Invoked> {
    let (caps, wording) = (&rules.survival.skills, rules.survival.wording);
    let mut room = caps.total_tokens;
    let invoked = |run: &SkillRun| {
        let text = run.text.clone()?;
        let cut = cut_at(&text, caps);
        let shared = if room == caps.total_tokens { wording.skills } else { 0 };
        let left = room.checked_sub(size(&text, caps).min(caps.each_tokens));
        room = left.unwrap_or(room);
        let (fate, form, notice) = match (left, cut) {
            (None, _) => (Fate::Dropped, Form::Full, 0),
            (_, Some(_)) => (Fate::Truncated, Form::Truncated, wording.skill_cut),
            _ => (Fate::Reinjected, Form::Full, 0),
        };
        let piece = left.map(|_| {
            let piece = Piece::new(Kind::Skill, &run.name, Cause::Restored).at(run.path.clone()).with_form(form);
            Rc::new(
                piece
                    .with_text(&text[..cut.unwrap_or(text.len())])
                    .plus(rules.wording(shared + wording.skill + notice)),
            )
        });
        Some(Invoked { name: run.name.clone(), path: run.path.clone(), text, fate, cut, cut_line: None, piece })
    };
    remembered(events).into_iter().rev().filter_map(invoked).collect()
}

/// The run that holds each skill's latest text, oldest invocation first.
fn remembered(events: &[Event]) -> Vec<&SkillRun> {
    let (mut runs, mut restored) = (Vec::<&SkillRun>::new(), Vec::new());
    for event in events.iter().filter(|event| !event.kept) {
        match &event.step {
            Step::Restart => runs.clone_from(&restored),
            Step::Skill(run) => {
                let known = runs.iter().position(|known| known.name == run.name);
                let earlier = known.map(|known| runs.remove(known));
                let place = if run.how == Run::Remembered { known.unwrap_or(0) } else { runs.len() };
                runs.insert(place, earlier.filter(|_| run.text.is_none()).unwrap_or(run));
                restored.extend((run.how == Run::Restored).then_some(run));
            }
            _ => {}
        }
    }
    runs
}
