//! Which invoked skills are put back, and where each is cut.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::ongoing::restored;
use crate::piece::{Cause, Form, Piece};
use crate::spec::survival::SkillCaps;
use crate::spec::{Fate, Kind, Spec};
use crate::text::markdown::Outline;
use crate::transcript::{Event, SkillOrigin, SkillRun, Step};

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

/// The skills that the client remembers, latest first. One that doesn't fit is passed over, and
/// older ones are tried.
pub(crate) fn reinjected(events: &[Event], summarized: &Range<usize>, spec: &Spec) -> Vec<Invoked> {
    let held = held_as_restored(events, summarized);
    let caps = &spec.survival.skills;
    let known = KnownSkills::new(events);
    let mut skills = Vec::new();
    let mut room = caps.total_tokens;
    for mut skill in known.skills(&known.active, caps).into_iter().rev() {
        if held.contains(skill.name.as_str()) {
            skill.fate = Fate::Stays;
        // A skill takes only as much of the room as is left of it after its cut.
        } else if let Some(left) = room.checked_sub(caps.size(&skill.text).min(caps.each_tokens)) {
            skill.restore(room == caps.total_tokens, spec);
            room = left;
        }
        skills.push(skill);
    }
    skills.extend(known.skills(&known.left_out, caps));
    skills
}

/// The skills that the kept messages hold only as an earlier compaction restored them. The client
/// doesn't restore those again, although it does one whose own run is kept.
fn held_as_restored<'e>(events: &'e [Event], summarized: &Range<usize>) -> BTreeSet<&'e str> {
    let kept = [&events[..summarized.start], &events[summarized.end..]];
    let (mut restored, mut ran) = (BTreeSet::new(), BTreeSet::new());
    for piece in kept.into_iter().flatten().filter_map(Event::piece) {
        match (piece.kind, &piece.text, &piece.cause) {
            (Kind::Skill, Some(_), Cause::Restored) => restored.insert(&*piece.name),
            (Kind::Skill, Some(_), _) => ran.insert(&*piece.name),
            _ => continue,
        };
    }
    &restored - &ran
}

impl Invoked {
    /// The title of the first section that its cut loses whole.
    pub fn first_lost_heading(&self) -> Option<String> {
        let outline = Outline::parse(&self.text, 0);
        Some(outline.headings_from(self.cut?).first()?.title.clone())
    }

    /// The first skill to return also bears the wording that they all share.
    fn restore(&mut self, is_first: bool, spec: &Spec) {
        let wrappers = spec.survival.wrapper_tokens;
        let (fate, form, notice) = match self.cut {
            Some(_) => (Fate::Truncated, Form::Truncated, wrappers.skill_cut),
            None => (Fate::Reinjected, Form::Full, 0),
        };
        let around = wrappers.skill + notice + if is_first { wrappers.skills } else { 0 };
        let piece = restored(Kind::Skill, &self.name, around, spec)
            .with_path(self.path.clone())
            .with_form(form)
            .with_text(&self.text[..self.cut.unwrap_or(self.text.len())]);
        self.fate = fate;
        self.piece = Some(Rc::new(piece));
    }
}

/// Skills by name, each with the place of its run among the events.
type Runs<'e> = BTreeMap<&'e str, usize>;

/// What the client knows of the skills that ran.
#[derive(Default)]
struct KnownSkills<'e> {
    /// The skills that a compaction would try to restore.
    active: Runs<'e>,
    /// Those that the last compaction restored. A restart leaves no others active.
    restored: Runs<'e>,
    /// Those that a compaction left out. They stay out until they are invoked again, even if room
    /// comes free.
    left_out: Runs<'e>,
    /// The run that holds each skill's latest text.
    texts: BTreeMap<&'e str, &'e SkillRun>,
    /// The name under which each skill's file first ran.
    names: BTreeMap<&'e Path, &'e str>,
    /// For a skill that ran under two names, the first of them by the second.
    aliases: BTreeMap<&'e str, &'e str>,
}

impl<'e> KnownSkills<'e> {
    fn new(events: &'e [Event]) -> Self {
        let mut known = Self::default();
        for (place, event) in events.iter().enumerate() {
            match &event.step {
                Step::Restart if !event.kept => known.active.clone_from(&known.restored),
                // The client forgot a run that the last compaction only kept.
                Step::Skill(run) if !event.kept || run.origin == SkillOrigin::Restored => {
                    known.note(run, place)
                }
                _ => {}
            }
        }
        known
    }

    fn note(&mut self, run: &'e SkillRun, place: usize) {
        let name = self.first_name(run);
        if run.text.is_some() {
            self.texts.insert(name, run);
            self.names.extend(run.path.as_deref().zip(Some(name)));
        }
        // The client knows of such a skill, but the compaction did not send it.
        if run.origin == SkillOrigin::Remembered {
            if !self.active.contains_key(name) {
                self.left_out.entry(name).or_insert(place);
            }
            return;
        }
        self.left_out.remove(name);
        self.active.insert(name, place);
        if run.origin == SkillOrigin::Restored {
            self.restored.insert(name, place);
        }
    }

    /// A skill answers to its folder's name and to the one in its frontmatter, but its text names
    /// the folder.
    fn first_name(&mut self, run: &'e SkillRun) -> &'e str {
        if let Some(first) = run.path.as_deref().and_then(|path| self.names.get(path)) {
            self.aliases.insert(&run.name, first);
        }
        self.aliases.get(&*run.name).map_or(&run.name, |it| it)
    }

    /// Those of `runs` whose text is known, oldest first, as yet without a place in the next
    /// window.
    fn skills(&self, runs: &Runs, caps: &SkillCaps) -> Vec<Invoked> {
        let mut runs = Vec::from_iter(runs);
        runs.sort_by_key(|(_, place)| **place);
        let skills = runs.into_iter().filter_map(|(name, _)| {
            let SkillRun {
                name, path, text, ..
            } = SkillRun::clone(self.texts.get(name)?);
            Some(Invoked {
                name,
                path,
                cut: caps.cut(text.as_ref()?),
                text: text?,
                fate: Fate::Dropped,
                cut_line: None,
                piece: None,
            })
        });
        skills.collect()
    }
}
