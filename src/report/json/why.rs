//! The JSON of `ctxplan why`.

use schemars::JsonSchema;
use serde::Serialize;

use super::Header;
use crate::paths;
use crate::report::why::sentences;
use crate::rules::Fate;
use crate::scene::Scene;
use crate::tokens::Tokens;
use crate::why::{self, Answer, Obstacle, Subject};
use crate::workspace::Reason;

/// The output of `ctxplan why --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Why {
    #[serde(flatten)]
    pub header: Header,
    /// What the argument was taken for: `file`, `skill` or `phrase`.
    pub kind: &'static str,
    pub subject: String,
    pub in_window: bool,
    /// Where it stands, the deciding place first. A skill has two: its text, then its entry in the listing.
    pub places: Vec<Place>,
    /// For a source file, what touching it loads.
    pub loads: Option<Vec<Load>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Place {
    pub path: Option<String>,
    pub line: Option<usize>,
    pub in_window: bool,
    pub tokens: Tokens,
    /// What keeps it or a part of it out, such as `excluded` or `past-cut`.
    pub obstacles: Vec<&'static str>,
    pub why: String,
    pub fate: Option<Fate>,
    pub remedy: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Load {
    pub path: Option<String>,
    pub tokens: Tokens,
    pub in_window: bool,
}

impl Why {
    pub fn of(scene: &Scene, answer: &Answer) -> Self {
        let (kind, subject) = match &answer.subject {
            Subject::File(path) => ("file", paths::spelt(path)),
            Subject::Skill(name) => ("skill", name.clone()),
            Subject::Phrase(phrase) => ("phrase", phrase.clone()),
        };
        let slug = |obstacle: &Obstacle| match obstacle {
            Obstacle::Rejected { reason, .. } => reason_slug(reason),
            other => other.into(),
        };
        let place = |place: &why::Place| Place {
            path: place.path.as_deref().map(paths::spelt),
            line: place.line,
            in_window: place.is_in_window(),
            tokens: place.tokens,
            obstacles: place.obstacles.iter().map(slug).collect(),
            why: sentences::why(scene, place),
            fate: place.fate,
            remedy: sentences::remedy(scene, place),
        };
        let load = |load: &why::Load| Load {
            path: load.piece.path.as_deref().map(paths::spelt),
            tokens: load.tokens,
            in_window: load.in_window,
        };
        Self {
            header: Header::of(scene),
            kind,
            subject,
            in_window: answer.places.first().is_some_and(why::Place::is_in_window),
            places: answer.places.iter().map(place).collect(),
            loads: answer.loads.as_ref().map(|loads| loads.iter().map(load).collect()),
        }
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
        Reason::Shadowed { .. } => "shadowed",
        Reason::TooOld => "too-old",
        Reason::TurnedOff { .. } => "turned-off",
        Reason::Waiting { .. } => "waiting",
    }
}
