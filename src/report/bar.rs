//! What `plugin/hooks/bar.mjs` draws its bar from.

use anstyle::AnsiColor;
use serde::Serialize;

use crate::query::bar::{Bar, ColdStart, Part};
use crate::text::format::dollars;
use crate::tokens::Tokens;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BarOutput {
    tokens: Tokens,
    parts: Vec<PartOutput>,
    window: Tokens,
    compacts_at: Option<Tokens>,
    /// In milliseconds since 1970.
    cached_until: Option<i64>,
    /// What to say while the cache is cold.
    cold_note: Option<String>,
}

#[derive(Debug, Serialize)]
struct PartOutput {
    label: &'static str,
    color: String,
    tokens: Tokens,
}

impl BarOutput {
    pub(crate) fn new(bar: &Bar) -> Self {
        let parts = bar.parts.iter().map(|&(part, tokens)| PartOutput {
            label: label(part),
            color: format!("{:?}", colour(part)).to_lowercase(),
            tokens,
        });
        Self {
            tokens: bar.tokens,
            parts: parts.collect(),
            window: bar.limits.window,
            compacts_at: bar.limits.auto_compact_at,
            cached_until: bar.cached_until.map(|time| time.as_millisecond()),
            cold_note: bar.when_cold.map(cold_note),
        }
    }
}

fn label(part: Part) -> &'static str {
    match part {
        Part::Setup => "setup",
        Part::Files => "files",
        Part::Output => "output",
        Part::Conversation => "chat",
    }
}

/// A part has the same colour in the bar and in the reports.
pub(super) fn colour(part: Part) -> AnsiColor {
    match part {
        Part::Setup => AnsiColor::Blue,
        Part::Files => AnsiColor::Green,
        Part::Output => AnsiColor::Magenta,
        Part::Conversation => AnsiColor::Cyan,
    }
}

fn cold_note(cost: ColdStart) -> String {
    let next = dollars(cost.as_it_is);
    let saving = cost.after_instant.map(|after| {
        let saved = dollars(cost.as_it_is - after);
        format!(", or {saved} less after /compact --instant")
    });
    format!(
        "Cold cache: the next prompt costs about {next} at list prices{}.",
        saving.unwrap_or_default()
    )
}
