//! The JSON of `ctxplan why`.

use schemars::JsonSchema;
use serde::Serialize;

use super::Preamble;
use crate::query::why::{Answer, Obstacle, Occurrence, SaidIn, Subject};
use crate::query::{Header, why};
use crate::report::why::{remedies, sentences};
use crate::spec::Fate;
use crate::text::paths;
use crate::tokens::Tokens;
use crate::workspace::Reason;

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
        Self {
            preamble: Preamble::new(header),
            kind,
            subject,
            in_window: answer
                .occurrences
                .first()
                .is_some_and(Occurrence::is_in_window),
            places: answer
                .occurrences
                .iter()
                .map(|occurrence| Place::new(header, occurrence))
                .collect(),
            loads: answer
                .loads
                .as_ref()
                .map(|loads| loads.iter().map(Load::new).collect()),
            nearest: answer.nearest.iter().map(Nearest::new).collect(),
        }
    }
}

impl Place {
    fn new(header: &Header, occurrence: &Occurrence) -> Self {
        Self {
            path: occurrence.path.as_deref().map(paths::native),
            line: occurrence.line,
            in_window: occurrence.is_in_window(),
            tokens: occurrence.tokens,
            obstacles: occurrence.obstacles.iter().map(slug).collect(),
            why: sentences::why(header, occurrence),
            absent_at: occurrence
                .absent_at
                .iter()
                .map(|run| [*run.start(), *run.end()])
                .collect(),
            subagents: occurrence.withheld.as_ref().map(sentences::withheld),
            fate: occurrence.fate,
            remedy: remedies::render(header, occurrence),
        }
    }
}

impl Load {
    fn new(load: &why::Load) -> Self {
        Self {
            path: load.piece.path.as_deref().map(paths::native),
            tokens: load.tokens,
            in_window: load.in_window,
        }
    }
}

impl Nearest {
    fn new(nearest: &why::Nearest) -> Self {
        let (path, line, prompt) = match &nearest.said_in {
            SaidIn::File { path, line } => (Some(paths::native(path)), Some(*line), None),
            SaidIn::Prompt(prompt) => (None, None, Some(*prompt)),
            SaidIn::Hook(_) => (None, None, None),
        };
        Self {
            text: nearest.text.clone(),
            path,
            line,
            prompt,
        }
    }
}

fn slug(obstacle: &Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Rejected { reason, .. } => reason_slug(reason),
        other => other.into(),
    }
}

fn reason_slug(reason: &Reason) -> &'static str {
    match reason {
        Reason::Missing => "missing",
        Reason::Unreadable => "unreadable",
        Reason::Excluded { .. } => "excluded",
        Reason::TooDeep => "too-deep",
        Reason::Outside => "outside",
        Reason::Extension => "extension",
        Reason::TooLarge => "too-large",
        Reason::Blank => "blank",
        Reason::LacksKey(_) => "lacks-key",
        Reason::Shadowed { .. } => "shadowed",
        Reason::TooOld => "too-old",
        Reason::TurnedOff { .. } => "turned-off",
        Reason::NotForAgent { .. } => "not-for-agent",
        Reason::AboveRepository => "above-repository",
        Reason::GitIgnored => "git-ignored",
        Reason::PluginOff { .. } | Reason::PluginElsewhere { .. } => "plugin-off",
        Reason::Waiting { .. } => "waiting",
    }
}
