//! A report as it reads inside Claude Code, where the user may have no `ctxplan` in a shell.

use regex::Regex;
use serde::Serialize;

/// Each is no longer than what it replaces, so a wrapped line still fits.
const REWORDINGS: [(&str, &str); 3] = [
    (r"`ctxplan handoff[^`]*`", "/ctxplan:handoff"),
    (r"`ctxplan trim`", "/ctxplan:trim"),
    // The line may end between the two words.
    (
        r"`ctxplan((?:\s|\x1b\[\d*m)+(?:context|compact|why|plan|timeline|audit))",
        "`/ctx$1",
    ),
];

/// A compaction that one key starts.
#[derive(Debug, Serialize)]
pub(crate) struct Offer {
    label: &'static str,
    /// What follows `/compact`.
    args: String,
}

impl Offer {
    /// `command` is the line that a preview gives to paste.
    pub(crate) fn new(command: &str, is_instant: bool) -> Self {
        let label = if is_instant {
            "Compact instantly"
        } else {
            "Compact with a summary"
        };
        let args = command.trim_start_matches("/compact").trim().to_owned();
        Self { label, args }
    }
}

pub(crate) fn reworded(report: &str) -> String {
    let mut report = report.to_owned();
    for (pattern, slash) in REWORDINGS {
        let pattern = Regex::new(pattern).expect("it is valid");
        report = pattern.replace_all(&report, slash).into_owned();
    }
    report
}
