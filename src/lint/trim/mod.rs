//! Finds the start-up text that belongs in a path rule or a skill, and moves it there.
//!
//! `finder` walks the sections, `judge` says where each belongs, with `scope` and `prohibitions`,
//! `targets` names the new files, `writer` makes the edits and `trial` tries them.
//! `scopable-section` reports the same moves.

mod finder;
mod judge;
mod links;
mod prohibitions;
mod scope;
mod section;
mod sharing;
mod skill;
mod start_file;
mod targets;
mod trial;
mod writer;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use self::finder::find;
pub(super) use self::section::largest_sections;
pub(crate) use self::sharing::ignore_file;
pub(crate) use self::trial::{Trimmed, run};
use crate::tokens::Tokens;
use crate::workspace::Document;

/// The moves for one start, and what they leave.
#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// The largest saving first.
    pub moves: Vec<Move>,
    /// Why each other section stays, with its size.
    pub staying: Vec<(StayReason, Tokens)>,
}

/// Some text of a start file, and where it should be.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    /// The regular file that holds the text.
    pub path: PathBuf,
    document: Rc<Document>,
    /// The text, in bytes and in lines.
    pub range: Range<usize>,
    pub lines: [usize; 2],
    pub title: String,
    pub method: Method,
    pub home: Home,
    /// The file that will hold it, or load it.
    pub target: PathBuf,
    pub reason: String,
    /// What it takes off the start.
    pub tokens: Tokens,
    /// Its prohibitions, of which a copy stays at the start.
    pub kept: Vec<String>,
    /// The imports that load the whole of it, each with its file and its bytes.
    pub imports: Vec<(PathBuf, Range<usize>)>,
}

impl Move {
    /// The name of the skill that its target would be.
    pub(crate) fn skill_name(&self) -> String {
        let dir = self.target.parent().and_then(Path::file_name);
        dir.unwrap_or_default().display().to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// The text goes to a new file, and its heading stays with a pointer.
    Cut,
    /// The file is a rule, and gets `paths`.
    AddPaths,
    /// The file stays as it is, and something else loads it in place of the import.
    Unimport,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Rule { paths: Vec<String> },
    Skill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum StayReason {
    Orientation,
    Commands,
    Git,
    Conduct,
    /// By its heading, or by its many prohibitions.
    Safety,
    /// A `must_survive` phrase, a comment, an import or another tool holds it in place.
    Pinned,
    /// It is a README or the like, of which no part is cut out.
    ForPeople,
    /// Nothing shows that it concerns only some files or one task.
    NoEvidence,
}
