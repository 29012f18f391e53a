//! Finds the start-up text that belongs in a path rule or a skill, and moves it there.
//!
//! A move comes from `finder`, which suggests it, or from a `plan`. `judge` and `scope` say where
//! a section might belong, and `doubts` whether that is sure. `targets` gives each move its file,
//! `writer` makes the edits and `trial` tries them. `scopable-section` reports the suggestions.

mod doubts;
mod facts;
mod finder;
mod judge;
mod obstacle;
mod orders;
mod pairs;
mod pins;
mod plan;
mod reach;
mod scope;
mod section;
mod sharing;
mod skill;
mod start_file;
mod targets;
mod ties;
mod trial;
mod writer;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use self::doubts::Doubt;
pub(crate) use self::facts::{SectionFacts, sections};
pub(crate) use self::finder::find;
pub(crate) use self::obstacle::LeftOut;
pub(crate) use self::plan::Plan;
pub(super) use self::section::largest_sections;
pub(crate) use self::sharing::ignore_file;
pub(crate) use self::targets::turned_off;
pub(crate) use self::trial::{Choice, Trimmed, run};
use crate::files::display_path;
use crate::text::lines;
use crate::tokens::Tokens;
use crate::workspace::Document;

/// The moves for one start, and what they leave.
#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// The largest saving first.
    pub moves: Vec<Move>,
    /// Why each other section stays, with its size.
    pub staying: Vec<(StayReason, Tokens)>,
    pub left_out: Vec<LeftOut>,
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
    /// Why a person should look at it first.
    pub doubts: Vec<Doubt>,
    /// What it takes off the start.
    pub tokens: Tokens,
    /// What is left of that once a source file has been read, as the mean over those files.
    pub lasting: Tokens,
    /// The imports that load the whole of it, each with its file and its bytes.
    pub imports: Vec<(PathBuf, Range<usize>)>,
}

impl Move {
    pub(crate) fn is_sure(&self) -> bool {
        self.doubts.is_empty()
    }

    /// Its file, line and title, as a message names them.
    pub(crate) fn place(&self) -> String {
        let path = display_path(&self.path);
        match self.method {
            Method::Cut => format!("{path}:{} \"{}\"", self.lines[0], self.title),
            Method::AddPaths => path,
            Method::Unimport => format!("@{path}"),
        }
    }

    pub(crate) fn first_line(&self) -> Range<usize> {
        lines::line_around(&self.document.raw, self.range.start)
    }

    /// The name of the skill that its target would be.
    pub(crate) fn skill_name(&self) -> String {
        let dir = self.target.parent().and_then(Path::file_name);
        dir.unwrap_or_default().display().to_string()
    }

    /// The text as the client sends it, without comments.
    fn sent(&self) -> &str {
        self.document.text_of(self.range.clone())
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
    Skill { description: String },
}

impl Home {
    fn is_skill(&self) -> bool {
        matches!(self, Self::Skill { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum StayReason {
    Orientation,
    Commands,
    Git,
    Conduct,
    /// By its heading, or by its many prohibitions.
    Safety,
    /// As a rule, nearly every session would load it.
    AllCode,
    /// Something in it or around it holds it in place.
    Pinned,
    /// It is a README or the like, of which no part is cut out.
    ForPeople,
    /// Nothing shows that it concerns only some files or one task.
    NoEvidence,
}
