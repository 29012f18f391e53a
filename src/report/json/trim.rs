//! The JSON of `ctxplan trim`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::files::display_path;
use crate::lint::trim::{self, Destination, Home, LeftOut, SectionFacts, Trimmed};
use crate::tokens::Tokens;

/// The output of `ctxplan trim --json`. Paths are relative to the repository's root.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Trim<'t> {
    pub schema: u32,
    pub startup: Startup,
    /// The largest saving first, or in the order of a plan. With `--write`, those that were made.
    pub moves: Vec<Move<'t>>,
    /// The files and sections that stay for a reason outside their text.
    pub left_out: &'t [LeftOut],
    /// Each start file, and then each of its sections before their parts. None with `--write`.
    pub sections: &'t [SectionFacts],
    /// The files that `--write` wrote.
    pub written: Vec<String>,
}

/// What the repository puts into every session, before and after the moves.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Startup {
    pub now: Tokens,
    pub after: Tokens,
    /// What is left of `now - after` once a source file has been read, as the mean over those
    /// files.
    pub lasting_saving: Tokens,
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
    /// What is left of that once a source file has been read.
    pub lasting_tokens: Tokens,
    pub to: Destination,
    /// The file that will hold it. For a file that stays where it is, the one that will load it.
    pub target: String,
    /// A rule's patterns.
    pub paths: &'t [String],
    /// A skill's description.
    pub description: Option<&'t str>,
    pub reason: &'t str,
    /// Whether it rests on facts alone, so that a bare `--write` makes it.
    pub sure: bool,
    /// Why it is not sure.
    pub doubts: &'t [String],
}

impl<'t> Trim<'t> {
    pub(crate) fn new(trimmed: &'t Trimmed, is_written: bool) -> Self {
        let moves = trimmed.moves.iter();
        let written = trimmed.changes.iter().filter(|_| is_written);
        Self {
            schema: SCHEMA,
            startup: Startup {
                now: trimmed.now,
                after: trimmed.after,
                lasting_saving: trimmed.lasting(),
            },
            moves: moves.map(|(number, it)| Move::new(*number, it)).collect(),
            left_out: &trimmed.left_out,
            sections: &trimmed.sections,
            written: written.map(|change| display_path(&change.path)).collect(),
        }
    }
}

impl<'t> Move<'t> {
    fn new(number: usize, found: &'t trim::Move) -> Self {
        let (to, paths, description) = match &found.home {
            Home::Rule { paths } => (Destination::Rule, &paths[..], None),
            Home::Skill { description } => (Destination::Skill, &[][..], Some(&**description)),
        };
        Self {
            number,
            path: display_path(&found.path),
            line: found.lines[0],
            end_line: found.lines[1],
            title: &found.title,
            tokens: found.tokens,
            lasting_tokens: found.lasting,
            to,
            target: display_path(&found.target),
            paths,
            description,
            reason: &found.reason,
            sure: found.is_sure(),
            doubts: &found.doubts,
        }
    }
}
