//! What stays on Claude Code's screen: the data that `plugin/hooks/bar.mjs` draws its bar from, and
//! the status line.

use anstyle::AnsiColor;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::query::bar::{Bar, ColdStart, Part};
use crate::query::status::{Quota, Status};
use crate::text::format::{self, dollars, thousands};
use crate::tokens::Tokens;

/// With less than this share of the window left before auto-compaction, the room stands out.
const LITTLE_ROOM: f64 = 0.1;
/// From here on, a quota stands out and says when it resets.
const HIGH_QUOTA_PERCENT: f64 = 80.0;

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
    label: String,
    color: String,
    tokens: Tokens,
}

impl BarOutput {
    pub(crate) fn new(bar: &Bar) -> Self {
        let parts = bar.parts.iter().map(|&(part, tokens)| PartOutput {
            label: part.to_string(),
            // The client's names for colours are those of the terminal, in lower case.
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

/// A part has the same colour in the bar and in the reports.
pub(super) fn colour(part: Part) -> AnsiColor {
    match part {
        Part::Setup => AnsiColor::Blue,
        Part::Files => AnsiColor::Green,
        Part::Output => AnsiColor::Magenta,
        Part::Chat => AnsiColor::Cyan,
    }
}

fn cold_note(cost: ColdStart) -> String {
    let next = dollars(cost.as_it_is);
    let mut note = format!("Cold cache: the next prompt costs about {next} at list prices");
    if let Some(after) = cost.after_instant {
        let saved = dollars(cost.as_it_is - after);
        note += &format!(", or {saved} less after /compact --instant");
    }
    note + "."
}

/// One line, with its colours.
pub(crate) fn status_line(status: &Status, zone: &TimeZone) -> String {
    let mut parts = Vec::from_iter(used(status));
    parts.extend(room(status));
    if let Some(tokens) = status.after_compaction {
        parts.push(format!("~{} after", thousands(tokens)));
    }
    parts.extend(next_request(status, zone));
    if status.at_risk > 0 {
        parts.push(format::counted(status.at_risk, "prompt") + " at risk");
    }
    if status.is_partial {
        parts.push("no forecast: run `ctxplan context`".to_owned());
    }
    parts.extend(status.quotas.iter().map(|it| quota(it, zone)));
    parts.join(" · ")
}

fn used(status: &Status) -> Option<String> {
    let used = thousands(status.tokens?);
    let Some(window) = status.window else {
        return Some(format!("{used} tokens"));
    };
    let share = format::percent(status.tokens?, window);
    Some(format!("{used}/{} tokens ({share})", thousands(window)))
}

fn room(status: &Status) -> Option<String> {
    let room = status.auto_compact_at? - status.tokens?;
    let text = match room {
        ..=0 => "compacts next".to_owned(),
        _ => format!("compacts in {}", thousands(room)),
    };
    let is_little = (room as f64) < status.window? as f64 * LITTLE_ROOM;
    Some(if is_little { warning(text) } else { text })
}

fn next_request(status: &Status, zone: &TimeZone) -> Option<String> {
    let cost = status.next_request?;
    let (warm, cold) = (dollars(cost.warm), dollars(cost.cold));
    Some(match status.warm_until {
        _ if !status.is_cache_warm => warning(format!("cache cold: next {cold}")),
        // The line is not drawn again while the session is idle, so a countdown would go stale.
        Some(expiry) => format!("next {warm}, {cold} after {}", clock(expiry, zone, "%H:%M")),
        None => format!("next {warm}"),
    })
}

fn quota(quota: &Quota, zone: &TimeZone) -> String {
    let used = format!("{} {:.0}%", quota.period, quota.used_percent);
    match quota.resets_at {
        _ if quota.used_percent < HIGH_QUOTA_PERCENT => used,
        Some(reset) => warning(format!("{used} until {}", clock(reset, zone, "%a %H:%M"))),
        None => warning(used),
    }
}

/// A time in the user's zone, in a form of `strftime`.
pub(super) fn clock(time: Timestamp, zone: &TimeZone, form: &str) -> String {
    let local = time.to_zoned_datetime(zone.clone());
    local.strftime(form).to_string()
}

fn warning(text: String) -> String {
    let style = AnsiColor::Yellow.on_default();
    format!("{style}{text}{style:#}")
}
