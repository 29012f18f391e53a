//! Finds the start-up text that belongs in a path rule or a skill, and moves it there.
//!
//! A move comes from `finder`, which suggests it, or from a `plan`. `judge` says where a section
//! belongs and how surely, and `scope` which files it is about. `targets` gives each move its file,
//! `writer` makes the edits and `trial` tries them. `scopable-section` reports the suggestions.

mod finder;
mod judge;
mod pins;
mod plan;
mod scope;
mod section;
mod start_file;
mod targets;
mod trial;
mod writer;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::finder::find;
pub(crate) use self::plan::{Destination, Plan};
pub(super) use self::section::largest_sections;
pub(crate) use self::start_file::SectionFacts;
pub(crate) use self::targets::ensure_it_loads;
pub(crate) use self::trial::{Choice, Trimmed, ignore_file};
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
    pub doubts: Vec<String>,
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

/// Why a section stays. It reads as the name of all text that stays for that reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum StayReason {
    Orientation,
    Commands,
    Git,
    #[strum(to_string = "ways of working")]
    Conduct,
    /// By its heading, or by its many prohibitions.
    Safety,
    /// As a rule, nearly every session would load it.
    #[strum(to_string = "text for nearly all code")]
    AllCode,
    /// Something in it or around it holds it in place.
    #[strum(to_string = "text that is held in place")]
    Pinned,
    /// It is a README or the like, of which no part is cut out.
    #[strum(to_string = "pages for people")]
    ForPeople,
    /// Nothing shows that it concerns only some files or one task.
    #[strum(to_string = "general text")]
    NoEvidence,
}

// A file or a section that stays, though it might have moved. A doc comment would enter the schema.
#[derive(Clone, Debug, thiserror::Error, Serialize, JsonSchema)]
#[error("{place} stays: {reason}.")]
pub(crate) struct LeftOut {
    pub place: String,
    pub reason: String,
}

impl LeftOut {
    fn new(place: String, reason: impl ToString) -> Self {
        let reason = reason.to_string();
        Self { place, reason }
    }
}
