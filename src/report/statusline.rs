//! The line for Claude Code's status bar.

use anstyle::AnsiColor;

use crate::tokens::Tokens;
use crate::words;

/// With less than this share of the window left before auto-compaction, the room stands out.
const LITTLE_ROOM: f64 = 0.1;

/// The figures of the status line. One that isn't known is left out.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub tokens: Option<Tokens>,
    pub window: Option<Tokens>,
    pub auto_compact_at: Option<Tokens>,
    pub after_compaction: Option<Tokens>,
    /// How many rules that live only in the chat a compaction may lose, and how many the hook will restore.
    pub at_risk: usize,
    pub restored: usize,
    /// Whether a fault kept some figures from being known.
    pub is_partial: bool,
}

impl Status {
    /// One line, with its colours.
    pub fn line(&self) -> String {
        let after = self.after_compaction.map(|tokens| format!("~{} after", thousands(tokens)));
        let at_risk = (self.at_risk > 0).then(|| words::counted(self.at_risk, "instruction") + " at risk");
        let restored =
            (self.restored > 0).then(|| format!("hook restores {}", words::counted(self.restored, "instruction")));
        let fault = self.is_partial.then(|| "no forecast: run `ctxplan context`".to_owned());
        let parts = [self.used(), self.room(), after, at_risk.map(warning), restored, fault];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn used(&self) -> Option<String> {
        let tokens = self.tokens?;
        let share = self.window.map(|window| format!("/{} ({})", thousands(window), words::percent(tokens, window)));
        Some(thousands(tokens) + &share.unwrap_or_default())
    }

    fn room(&self) -> Option<String> {
        let room = self.auto_compact_at? - self.tokens?;
        let text = if room > 0 { format!("compacts in {}", thousands(room)) } else { "compacts next".to_owned() };
        Some(if (room as f64) < self.window? as f64 * LITTLE_ROOM { warning(text) } else { text })
    }
}

fn warning(text: String) -> String {
    let style = AnsiColor::Yellow.on_default();
    format!("{style}{text}{style:#}")
}

/// `142310` as `142k`.
pub fn thousands(tokens: Tokens) -> String {
    match tokens {
        ..1000 => tokens.to_string(),
        1000..999_500 => format!("{}k", (tokens + 500) / 1000),
        _ => format!("{}M", (tokens as f64 / 1e4).round() / 100.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short() {
        assert_eq!([999, 1500, 142_310, 999_600, 1_250_000].map(thousands), ["999", "2k", "142k", "1M", "1.25M"]);
    }
}
