//! Which invoked skills are put back, and where each is cut.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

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
    for mut skill in in_order(&known.active)
        .rev()
        .filter_map(|name| known.skill(name, caps))
    {
        if held.contains(skill.name.as_str()) {
            skill.fate = Fate::Stays;
        } else if let Some(left) = room.checked_sub(caps.size(&skill.text).min(caps.each_tokens)) {
            skill.restore(room == caps.total_tokens, spec);
            room = left;
        }
        skills.push(skill);
    }
    skills.extend(in_order(&known.left_out).filter_map(|name| known.skill(name, caps)));
    skills
}

/// The skills that the kept messages hold only as an earlier compaction restored them. The client
/// doesn't restore those again, although it does one whose own run is kept.
fn held_as_restored<'e>(events: &'e [Event], summarized: &Range<usize>) -> BTreeSet<&'e str> {
    let kept = events[..summarized.start]
        .iter()
        .chain(&events[summarized.end..]);
    let skills = kept
        .filter_map(Event::piece)
        .filter(|piece| piece.kind == Kind::Skill && piece.text.is_some());
    let (restored, ran): (Vec<_>, Vec<_>) =
        skills.partition(|piece| piece.cause == Cause::Restored);
    let names = restored.into_iter().map(|piece| piece.name.as_str());
    names
        .filter(|name| ran.iter().all(|piece| piece.name != *name))
        .collect()
}

impl Invoked {
    /// The title of the first section that its cut loses whole.
    pub fn first_lost_heading(&self) -> Option<String> {
        Some(
            Outline::parse(&self.text, 0)
                .headings_from(self.cut?)
                .first()?
                .title
                .clone(),
        )
    }

    /// The first skill to return also bears the wording that they all share.
    fn restore(&mut self, is_first: bool, spec: &Spec) {
        let wrappers = spec.survival.wrapper_tokens;
        let (fate, form, notice) = match self.cut {
            Some(_) => (Fate::Truncated, Form::Truncated, wrappers.skill_cut),
            None => (Fate::Reinjected, Form::Full, 0),
        };
        let around = wrappers.skill + notice + if is_first { wrappers.skills } else { 0 };
        let piece = Piece::new(Kind::Skill, &self.name, Cause::Restored)
            .with_path(self.path.clone())
            .with_form(form);
        let piece = piece
            .with_text(&self.text[..self.cut.unwrap_or(self.text.len())])
            .add_overhead(spec.wrapper_tokens(around));
        self.fate = fate;
        self.piece = Some(Rc::new(piece));
    }
}

/// Skills by name, each with the place of its run among the events.
type Runs<'e> = BTreeMap<&'e str, usize>;

/// The names, oldest run first.
fn in_order<'e>(runs: &Runs<'e>) -> impl DoubleEndedIterator<Item = &'e str> {
    runs.iter()
        .map(|(name, place)| (*place, *name))
        .collect::<BTreeMap<_, _>>()
        .into_values()
}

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
            self.names
                .extend(run.path.as_deref().map(|path| (path, name)));
        }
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
        self.aliases
            .get(run.name.as_str())
            .copied()
            .unwrap_or(&run.name)
    }

    /// A skill whose text is known, as yet without a place in the next window.
    fn skill(&self, name: &str, caps: &SkillCaps) -> Option<Invoked> {
        let run = self.texts.get(name)?;
        let name = run.name.clone();
        let path = run.path.clone();
        let text = run.text.clone()?;
        Some(Invoked {
            name,
            path,
            cut: caps.cut(&text),
            text,
            fate: Fate::Dropped,
            cut_line: None,
            piece: None,
        })
    }
}
