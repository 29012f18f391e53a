//! How likely the work is to need each name and each line again.
//!
//! The forms and figures are fitted to what the model went on to use in real sessions.
//! `docs/accuracy.md` has the method.

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::File;
use super::passage::{Detail, NameKind, Passage, Source};
use crate::transcript::history::{Entry, Origin};

// The factors of a line. A model edits what it wrote itself far more often than what it only read.
const WRITTEN: f32 = 5.0;
const IN_OUTPUT: f32 = 0.07;
const IN_TALK: f32 = 0.05;

// The factors of a name.
const USED_IN_CALL: f32 = 3.0;
const OF_FILE: f32 = 2.0;
const NUMBER: f32 = 0.4;
/// In a text with this many names, each counts for noticeably less.
const MANY_NAMES: f32 = 30.0;
/// How much the talk is taken to be about a passage that it never touched.
const MIN_ATTENTION: f32 = 0.003;

/// Sets the weight of each line of `passages`, and gives that of each name. All names together
/// weigh as much as all lines.
pub(super) fn weigh(
    passages: &mut [Passage],
    entries: &[Entry],
    files: &[File],
    written: &FxHashSet<Detail>,
) -> FxHashMap<Detail, f32> {
    let uses = uses(passages, entries);
    // Above zero, so that names keep a weight where there is no line at all.
    let mut of_lines = f32::MIN_POSITIVE;
    for passage in passages {
        let names = passage.names.iter().map(|(name, _)| uses[name].attention());
        let attention = MIN_ATTENTION + names.fold(0.0, f32::max);
        let source = match passage.source {
            // A file that is still worked on keeps even its old lines in use.
            Source::File(file) => fading(files[file].age, 0.25),
            Source::Entry(index) => match entries[index].origin {
                Origin::Output { .. } => IN_OUTPUT,
                _ => IN_TALK,
            },
        };
        let each = source * fading(passage.age, 0.5) * attention.powf(0.25);
        for (line, weight) in &mut passage.lines {
            *weight *= each * if written.contains(line) { WRITTEN } else { 1.0 };
            of_lines += *weight;
        }
    }

    let names = uses.into_iter().map(|(name, uses)| (name, uses.weight()));
    let mut names: FxHashMap<_, _> = names.collect();
    let scale = of_lines / names.values().sum::<f32>();
    names.values_mut().for_each(|weight| *weight *= scale);
    names
}

/// What is left of a weight after so many responses. The larger the `power`, the less.
fn fading(age: usize, power: f32) -> f32 {
    (age as f32 + 3.0).powf(-power)
}

/// How a name has been used.
struct Uses {
    kind: NameKind,
    /// Each text that has the name adds to this: the more, the newer it is and the fewer others it
    /// has.
    heat: f32,
    /// The same for only what the model and the user wrote.
    said: f32,
    /// How many files and outputs have shown it.
    shown: f32,
    is_in_call: bool,
    /// The last text that was counted.
    last_text: Option<usize>,
}

impl Uses {
    fn weight(&self) -> f32 {
        let kind = match self.kind {
            NameKind::Identifier => 1.0,
            NameKind::Number => NUMBER,
            NameKind::File => OF_FILE,
        };
        let call = if self.is_in_call { USED_IN_CALL } else { 1.0 };
        self.heat.powf(0.7) * kind * call
    }

    /// How much the talk is about this name. One that stands everywhere points nowhere.
    fn attention(&self) -> f32 {
        self.said / (1.0 + self.shown).sqrt()
    }
}

fn uses(passages: &[Passage], entries: &[Entry]) -> FxHashMap<Detail, Uses> {
    let mut all = FxHashMap::default();
    for (text, parts) in passages.chunk_by(|_, next| next.follows).enumerate() {
        let (is_said, is_call) = match parts[0].source {
            Source::Entry(index) => match entries[index].origin {
                Origin::Call(_) => (true, true),
                Origin::User { .. } | Origin::Plan | Origin::Reply | Origin::Summary => {
                    (true, false)
                }
                _ => (false, false),
            },
            Source::File(_) => (false, false),
        };
        let names: usize = parts.iter().map(|passage| passage.names.len()).sum();
        let crowding = (1.0 + names as f32 / MANY_NAMES).sqrt();
        for passage in parts {
            let heat = fading(passage.age, 1.0) / crowding;
            for &(name, kind) in &passage.names {
                let uses = all.entry(name).or_insert(Uses {
                    kind,
                    heat: 0.0,
                    said: 0.0,
                    shown: 0.0,
                    is_in_call: false,
                    last_text: None,
                });
                // A text counts once for a name, however many of its passages have it.
                if uses.last_text.replace(text) == Some(text) {
                    continue;
                }
                uses.heat += heat;
                uses.is_in_call |= is_call;
                if is_said {
                    uses.said += heat;
                } else {
                    uses.shown += 1.0;
                }
            }
        }
    }
    all
}
