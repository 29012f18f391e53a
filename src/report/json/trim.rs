//! The JSON of `ctxplan trim`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::files::display_path;
use crate::lint::trim::{self, Home, Trimmed};
use crate::tokens::Tokens;

/// The output of `ctxplan trim --json`. Paths are relative to the repository's root.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Trim<'t> {
    pub schema: u32,
    pub startup: Startup,
    /// The largest saving first.
    pub moves: Vec<Move<'t>>,
    /// The files that `--write` wrote.
    pub written: Vec<String>,
}

/// What the repository puts into every session, before and after the moves.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Startup {
    pub now: Tokens,
    pub after: Tokens,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Move<'t> {
    /// What `--only` takes.
    pub number: usize,
    /// The text that moves, with both lines included.
    pub path: String,
    pub line: usize,
    pub end_line: usize,
    pub title: &'t str,
    /// What it takes off the start.
    pub tokens: Tokens,
    pub to: Destination,
    /// The file that will hold it. For a file that stays where it is, the one that will load it.
    pub target: String,
    /// A rule's patterns.
    pub paths: &'t [String],
    pub reason: &'t str,
    /// Its prohibitions, of which a copy stays at the start.
    pub kept: &'t [String],
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Destination {
    Rule,
    Skill,
}

impl<'t> Trim<'t> {
    pub(crate) fn new(trimmed: &'t Trimmed, is_written: bool) -> Self {
        Self {
            schema: SCHEMA,
            startup: Startup {
                now: trimmed.now,
                after: trimmed.after,
            },
            moves: trimmed
                .moves
                .iter()
                .map(|(number, found)| Move::new(*number, found))
                .collect(),
            written: trimmed
                .changes
                .iter()
                .filter(|_| is_written)
                .map(|change| display_path(&change.path))
                .collect(),
        }
    }
}

impl<'t> Move<'t> {
    fn new(number: usize, found: &'t trim::Move) -> Self {
        let (to, paths) = match &found.home {
            Home::Rule { paths } => (Destination::Rule, paths.as_slice()),
            Home::Skill => (Destination::Skill, [].as_slice()),
        };
        Self {
            number,
            path: display_path(&found.path),
            line: found.lines[0],
            end_line: found.lines[1],
            title: &found.title,
            tokens: found.tokens,
            to,
            target: display_path(&found.target),
            paths,
            reason: &found.reason,
            kept: &found.kept,
        }
    }
}
