//! The line for Claude Code's status bar.

use anstyle::AnsiColor;

use crate::query::Status;
use crate::text::format;

/// With less than this share of the window left before auto-compaction, the room stands out.
const LITTLE_ROOM: f64 = 0.1;

/// One line, with its colours.
pub(crate) fn render(status: &Status) -> String {
    let after = status
        .after_compaction
        .map(|tokens| format!("~{} after", format::thousands(tokens)));
    let at_risk =
        (status.at_risk > 0).then(|| format::counted(status.at_risk, "instruction") + " at risk");
    let restored = (status.restored > 0).then(|| {
        format!(
            "hook restores {}",
            format::counted(status.restored, "instruction")
        )
    });
    let partial = status
        .is_partial
        .then(|| "no forecast: run `ctxplan context`".to_owned());
    let parts = [
        used(status),
        room(status),
        after,
        at_risk.map(warning),
        restored,
        partial,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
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

fn warning(text: String) -> String {
    let style = AnsiColor::Yellow.on_default();
    format!("{style}{text}{style:#}")
}
