//! The JSON of `ctxplan verify`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::paths;
use crate::piece::Form;
use crate::report::verify::explained;
use crate::tokens::Tokens;
use crate::verify::{self, Replay};

/// The output of `ctxplan verify --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Verify<'r> {
    pub schema: u32,
    pub transcripts: usize,
    /// Newest first.
    pub compactions: Vec<Compaction<'r>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Compaction<'r> {
    pub transcript: String,
    pub line: u32,
    pub at: Option<String>,
    pub client_version: String,
    pub before: Tokens,
    pub forecast: Tokens,
    pub range: [Tokens; 2],
    /// The first request after it, less the new prompt. Null if there was none.
    pub actual: Option<Tokens>,
    /// Null where the client doesn't log what came back.
    pub files: Option<Comparison<'r>>,
    pub skills: Option<Comparison<'r>>,
    /// What the rules can't explain. Any makes the exit status 1.
    pub findings: Vec<String>,
}

/// Names, each with the form in which it comes back.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Comparison<'r> {
    pub forecast: &'r BTreeMap<String, Form>,
    pub actual: &'r BTreeMap<String, Form>,
}

impl<'r> Verify<'r> {
    pub fn of(replays: &'r [Replay], transcripts: usize) -> Self {
        let compared = |both: &'r verify::Comparison| Comparison { forecast: &both.forecast, actual: &both.actual };
        let compaction = |replay: &'r Replay| Compaction {
            transcript: paths::spelt(&replay.transcript),
            line: replay.line,
            at: replay.at.map(|at| at.to_string()),
            client_version: replay.version.to_string(),
            before: replay.before,
            forecast: replay.forecast,
            range: replay.range.into(),
            actual: replay.actual,
            files: replay.files.as_ref().map(compared),
            skills: replay.skills.as_ref().map(compared),
            findings: replay.surprises.iter().map(explained).collect(),
        };
        Self { schema: SCHEMA, transcripts, compactions: replays.iter().map(compaction).collect() }
    }
}
