//! The JSON of `ctxplan why`.

use schemars::JsonSchema;
use serde::Serialize;

use super::Preamble;
use crate::query::Header;
use crate::query::why::{self, Answer, SaidIn, Subject};
use crate::report;
use crate::spec::Fate;
use crate::text::paths;
use crate::tokens::Tokens;

/// The output of `ctxplan why --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Why {
    #[serde(flatten)]
    pub preamble: Preamble,
    /// What the argument was taken for: `file`, `skill` or `phrase`.
    pub kind: &'static str,
    pub subject: String,
    pub in_window: bool,
    /// Where it stands, the deciding place first. A skill has two: its text, then its entry in the
    /// listing.
    pub places: Vec<Place>,
    /// For a source file, what touching it loads.
    pub loads: Option<Vec<Load>>,
    /// For a phrase that stands nowhere, the wordings that come closest, best first.
    pub nearest: Vec<Nearest>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Place {
    pub path: Option<String>,
    pub line: Option<usize>,
    pub in_window: bool,
    pub tokens: Tokens,
    /// What keeps it or a part of it out, such as `excluded` or `past-cut`.
    pub obstacles: Vec<&'static str>,
    pub why: String,
    /// For a file that loaded on demand, the prompts that were answered without it: each run as its
    /// first and last.
    pub absent_at: Vec<[usize; 2]>,
    /// Which subagents don't get it. Only the first place says.
    pub subagents: Option<String>,
    pub fate: Option<Fate>,
    pub remedy: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Load {
    pub path: Option<String>,
    pub tokens: Tokens,
    pub in_window: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Nearest {
    pub text: String,
    /// With `line`, if it stands in a file.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// If the user said it. With no path and no prompt, a hook printed it.
    pub prompt: Option<usize>,
}

impl Why {
    pub(crate) fn new(header: &Header, answer: &Answer) -> Self {
        let (kind, subject) = match &answer.subject {
            Subject::File(path) => ("file", paths::native(path)),
            Subject::Skill(name) => ("skill", name.clone()),
            Subject::Phrase(phrase) => ("phrase", phrase.clone()),
        };
        let loads = answer.loads.as_ref();
        Self {
            preamble: Preamble::new(header),
            kind,
            subject,
            in_window: answer.places.first().is_some_and(why::Place::is_in_window),
            places: answer.places.iter().map(place).collect(),
            loads: loads.map(|loads| loads.iter().map(load).collect()),
            nearest: answer.nearest.iter().map(nearest).collect(),
        }
    }
}

fn place(place: &why::Place) -> Place {
    let runs = place.absent_at.iter();
    Place {
        path: place.path.as_deref().map(paths::native),
        line: place.line,
        in_window: place.is_in_window(),
        tokens: place.tokens,
        obstacles: place.obstacles.iter().map(|it| it.slug.name()).collect(),
        why: report::why::why(place),
        absent_at: runs.map(|run| [*run.start(), *run.end()]).collect(),
        subagents: place.withheld.clone(),
        fate: place.fate,
        remedy: place.remedy.clone(),
    }
}

fn load(load: &why::Load) -> Load {
    Load {
        path: load.piece.path.as_deref().map(paths::native),
        tokens: load.tokens,
        in_window: load.in_window,
    }
}

fn nearest((text, said_in): &(String, SaidIn)) -> Nearest {
    let (path, line, prompt) = match said_in {
        SaidIn::File(path, line) => (Some(paths::native(path)), Some(*line), None),
        SaidIn::Prompt(prompt) => (None, None, Some(*prompt)),
        SaidIn::Hook(_) => (None, None, None),
    };
    Nearest {
        text: text.clone(),
        path,
        line,
        prompt,
    }
}
