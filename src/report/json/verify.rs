//! The JSON of `ctxplan verify`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::piece::Form;
use crate::query::{Backtest, verify};
use crate::report::verify::explained;
use crate::text::paths;
use crate::tokens::Tokens;

/// The output of `ctxplan verify --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Verify<'r> {
    pub schema: u32,
    pub transcripts: usize,
    /// Newest first.
    pub compactions: Vec<Compaction<'r>>,
    /// The types of record that ctxplan doesn't know, such as `attachment brief`. They leave the
    /// exit status as it is.
    pub unknown_types: &'r BTreeSet<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Compaction<'r> {
    pub transcript: String,
    pub line: u32,
    pub at: Option<String>,
    pub client_version: String,
    pub before: Tokens,
    pub forecast: Tokens,
    pub range: [Tokens; 2],
    /// The first request after it, less the new prompt. Null if there was none.
    pub actual: Option<Tokens>,
    /// Null where Claude Code doesn't log what came back. Such a replay has no findings.
    pub files: Option<Comparison<'r>>,
    pub skills: Option<Comparison<'r>>,
    /// False where the transcript begins in mid-conversation. Such a replay has no findings.
    pub start_known: bool,
    /// What the rules can't explain. Any makes the exit status 1.
    pub findings: Vec<String>,
}

/// Names, each with the form in which it comes back.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Comparison<'r> {
    pub forecast: &'r BTreeMap<String, Form>,
    pub actual: &'r BTreeMap<String, Form>,
}

impl<'r> Verify<'r> {
    pub(crate) fn new(
        backtests: &'r [Backtest],
        unknown_types: &'r BTreeSet<String>,
        transcripts: usize,
    ) -> Self {
        Self {
            schema: SCHEMA,
            unknown_types,
            transcripts,
            compactions: backtests.iter().map(compaction).collect(),
        }
    }
}

fn compaction(backtest: &Backtest) -> Compaction<'_> {
    Compaction {
        transcript: paths::native(&backtest.transcript),
        line: backtest.line,
        at: backtest.at.map(|at| at.to_string()),
        client_version: backtest.version.to_string(),
        before: backtest.before,
        forecast: backtest.forecast,
        range: backtest.range.into(),
        actual: backtest.actual,
        start_known: backtest.is_start_known,
        files: backtest.files.as_ref().map(compared),
        skills: backtest.skills.as_ref().map(compared),
        findings: backtest.surprises.iter().map(explained).collect(),
    }
}

fn compared(both: &verify::Comparison) -> Comparison<'_> {
    Comparison {
        forecast: &both.forecast,
        actual: &both.actual,
    }
}
