//! The JSON of `ctxplan compact`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Item, Preamble, Window};
use crate::compact::Forecast;
use crate::query::Header;
use crate::query::compact::Advice;
use crate::query::compact::focus::{self, MatchKind};
use crate::report::compact;
use crate::spec::Fate;
use crate::text::{format, paths};
use crate::tokens::Tokens;
use crate::transcript::Prompt;

/// The output of `ctxplan compact --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Compact<'s> {
    #[serde(flatten)]
    pub preamble: Preamble,
    pub window: Window<'s>,
    pub next: Next<'s>,
    /// What Claude is given after the compaction, which counts in `next`. Null unless the session
    /// has the plugin or the hook, or `--budget` or `--instant` is given.
    pub briefing: Option<Briefing<'s>>,
    /// Whether `next` has no summary.
    pub instant: bool,
    /// Why the plugin would have the model summarize, although it is asked not to.
    pub falls_back: Option<String>,
    /// Each prompt that the next window won't hold word for word.
    pub at_risk: Vec<LostPrompt>,
    /// Null without `--focus`.
    pub focus: Option<Focus>,
    /// What to type in Claude Code: a `/compact` line, or `/rewind` for a partial summary.
    pub command: String,
    /// What to tell the summary, on one line.
    pub guidance: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Briefing<'s> {
    pub tokens: Tokens,
    /// Only with `--text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<&'s str>,
    /// How many prompts it quotes, whole or shortened.
    pub prompts: usize,
    /// The files of which it quotes passages.
    pub files: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LostPrompt {
    pub prompt: usize,
    /// The user's words. Secrets are masked, unless `--text` is given.
    pub text: String,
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
    /// Null for a prompt or an error.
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
        let present = forecast.present.iter();
        let present = present.map(|item| Item::new(item, Some(item.fate), with_text));
        let next = forecast.next.iter();
        let next = next.map(|item| Item::new(item, None, with_text));
        let at_risk = advice.at_risk.iter();
        let briefing = forecast.briefing.as_ref().map(|briefing| {
            let files = briefing.contents.files.iter();
            Briefing {
                tokens: briefing.tokens,
                text: with_text.then_some(&briefing.text),
                prompts: briefing.contents.prompts,
                files: files.map(|file| paths::native(&file.path)).collect(),
            }
        });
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
            briefing,
            instant: forecast.is_instant,
            falls_back: forecast.fallback.map(compact::fallback),
            at_risk: at_risk.map(|it| LostPrompt::new(it, with_text)).collect(),
            focus: advice.matches.as_ref().map(focus),
            guidance: format::sanitize(&advice.guidance),
            command,
        }
    }
}

impl LostPrompt {
    pub(crate) fn new(prompt: &Prompt, with_text: bool) -> Self {
        Self {
            prompt: prompt.number,
            text: match with_text {
                true => prompt.words.clone(),
                false => prompt.shareable().to_owned(),
            },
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
