//! The line for Claude Code's status bar.

use anstyle::AnsiColor;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::query::Status;
use crate::query::status::Quota;
use crate::text::format;

/// With less than this share of the window left before auto-compaction, the room stands out.
const LITTLE_ROOM: f64 = 0.1;
/// From here on, a quota stands out and says when it resets.
const HIGH_QUOTA_PERCENT: f64 = 80.0;

/// One line, with its colours.
pub(crate) fn render(status: &Status, zone: &TimeZone) -> String {
    let after = status
        .after_compaction
        .map(|tokens| format!("~{} after", format::thousands(tokens)));
    let at_risk =
        (status.at_risk > 0).then(|| format::counted(status.at_risk, "prompt") + " at risk");
    let partial = status
        .is_partial
        .then(|| "no forecast: run `ctxplan context`".to_owned());
    let parts = [
        used(status),
        room(status),
        after,
        next_request(status, zone),
        at_risk,
        partial,
    ];
    let quotas = status.quotas.iter().map(|it| quota(it, zone));
    parts
        .into_iter()
        .flatten()
        .chain(quotas)
        .collect::<Vec<_>>()
        .join(" · ")
}

fn used(status: &Status) -> Option<String> {
    let tokens = status.tokens?;
    let share = status.window.map(|window| {
        format!(
            "/{} ({})",
            format::thousands(window),
            format::percent(tokens, window)
        )
    });
    Some(format::thousands(tokens) + &share.unwrap_or_default())
}

fn room(status: &Status) -> Option<String> {
    let room = status.auto_compact_at? - status.tokens?;
    let text = if room > 0 {
        format!("compacts in {}", format::thousands(room))
    } else {
        "compacts next".to_owned()
    };
    Some(if (room as f64) < status.window? as f64 * LITTLE_ROOM {
        warning(text)
    } else {
        text
    })
}

/// The line is not drawn again while the session is idle, so it gives a time and no countdown.
fn next_request(status: &Status, zone: &TimeZone) -> Option<String> {
    let cost = status.next_request?;
    let cold = format::dollars(cost.cold);
    let warm = format::dollars(cost.warm);
    Some(match status.warm_until {
        _ if !status.is_cache_warm => warning(format!("cache cold: next {cold}")),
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

fn clock(time: Timestamp, zone: &TimeZone, form: &str) -> String {
    time.to_zoned_datetime(zone.clone())
        .strftime(form)
        .to_string()
}

fn warning(text: String) -> String {
    let style = AnsiColor::Yellow.on_default();
    format!("{style}{text}{style:#}")
}
