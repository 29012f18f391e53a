//! The JSON of `ctxplan compact`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Item, Preamble, Window};
use crate::compact::Forecast;
use crate::prose::standing::Reach;
use crate::query::compact::focus::MatchKind;
use crate::query::compact::{Advice, focus};
use crate::query::{ChatInstruction, Header};
use crate::spec::Fate;
use crate::text::{format, paths};
use crate::tokens::Tokens;

/// The output of `ctxplan compact --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Compact<'s> {
    #[serde(flatten)]
    pub preamble: Preamble,
    pub window: Window<'s>,
    pub next: Next<'s>,
    /// The plainly worded rules that were said only in the chat, and that the compaction takes out
    /// of the window.
    pub at_risk: Vec<Instruction>,
    /// Null without `--focus`.
    pub focus: Option<Focus>,
    /// What to type in Claude Code: a `/compact` line, or `/rewind` for a partial summary.
    pub command: String,
    /// What to tell the summary, on one line.
    pub guidance: String,
}

/// A standing instruction.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Instruction {
    pub prompt: usize,
    /// The user's sentence. Secrets are masked, unless `--text` is given.
    pub text: String,
    pub belongs_in: Home,
    /// Whether the installed `ctxplan hook` will give its prompt back after the compaction.
    pub restored_by_hook: bool,
}

/// Where an instruction should be written down.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Home {
    /// The guidance of a compaction.
    Focus,
    ProjectInstructions,
    UserInstructions,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Focus {
    pub command: String,
    /// Best first.
    pub matches: Vec<Match>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Match {
    pub subject: MatchKind,
    /// Null for a prompt, an error or a decision.
    pub path: Option<String>,
    pub fate: Fate,
    /// The prompt in whose turn it came.
    pub prompt: Option<usize>,
    /// Comparable only within one report.
    pub score: f64,
    /// Whether it scores near the best match.
    pub close: bool,
}

/// The first request after the compaction.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Next<'s> {
    #[serde(flatten)]
    pub window: Window<'s>,
    pub range: [Tokens; 2],
    /// What reading files again is likely to add within a few prompts. It is no part of `tokens`.
    pub rebound: Tokens,
}

impl<'s> Compact<'s> {
    pub(crate) fn new(
        header: &Header,
        forecast: &'s Forecast,
        advice: &Advice,
        with_text: bool,
    ) -> Self {
        let present = forecast
            .present
            .iter()
            .map(|item| Item::new(item, Some(item.fate), with_text));
        let next = forecast
            .next
            .iter()
            .map(|item| Item::new(item, None, with_text));
        let command = format::sanitize(&advice.command());
        let focus = |matches: &Vec<_>| Focus {
            command: command.clone(),
            matches: matches.iter().map(Match::new).collect(),
        };
        Self {
            preamble: Preamble::new(header),
            window: Window::new(header, present.collect()),
            next: Next {
                window: Window::new(header, next.collect()),
                range: forecast.range.into(),
                rebound: forecast.rebound,
            },
            at_risk: advice.at_risk.iter().map(Instruction::new).collect(),
            focus: advice.matches.as_ref().map(focus),
            guidance: format::sanitize(&advice.guidance),
            command,
        }
    }
}

impl Instruction {
    pub(crate) fn new(instruction: &ChatInstruction) -> Self {
        let belongs_in = match instruction.reach() {
            Reach::Session => Home::Focus,
            Reach::Project => Home::ProjectInstructions,
            Reach::Person => Home::UserInstructions,
        };
        Self {
            prompt: instruction.prompt,
            text: instruction.text.clone(),
            belongs_in,
            restored_by_hook: instruction.is_restored,
        }
    }
}

impl Match {
    fn new(found: &focus::Match) -> Self {
        Self {
            subject: found.subject,
            path: found.item.path.as_deref().map(paths::native),
            fate: found.fate,
            prompt: Some(found.item.prompt).filter(|prompt| *prompt > 0),
            score: found.score,
            close: found.is_close,
        }
    }
}
