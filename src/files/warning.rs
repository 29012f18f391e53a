//! What goes wrong with one file without stopping the run. `report::warnings` has the words for
//! each.

use std::path::{Path, PathBuf};

use crate::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    /// None where it concerns no one file.
    pub path: Option<PathBuf>,
    pub line: Option<u32>,
    pub kind: WarningKind,
}

/// A `String` in a variant is the cause, in the words of the system or the parser, unless the
/// variant says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WarningKind {
    // Any file.
    Unreadable(String),
    NotRegular,
    TooLargeToRead,
    NotJson(String),
    NameNotUtf8,
    PricesIgnored(String),
    SearchStopped {
        names: usize,
    },

    // What Claude Code reads otherwise than its author meant.
    SkippedByClient {
        max_bytes: u64,
    },
    NulBytes,
    NotUtf8,
    Frontmatter(FrontmatterProblem),
    BracesOverLimit {
        patterns: usize,
    },
    SettingsIgnored(String),
    WindowIgnored {
        min: Tokens,
    },
    BadExclude(String),
    PluginRefused(String),

    // A step of a what-if.
    NoSuchSkill {
        name: String,
    },
    SkillDenied,
    CommandsNotRun,
    ReadFails(ReadFailure),
    PdfNotCounted,

    // A transcript.
    NotARecord,
    BadRecord(String),
    BadUsage,
    HalfWritten,
    MoreBadLines(usize),
    /// The error names its own file.
    TranscriptSkipped(String),

    // The linter.
    GitIndexUnread(String),
    LinkAsText,
    PatternsUnchecked {
        tries: usize,
    },
    UnknownLint(String),
    FindingsCapped {
        lint: &'static str,
        max: usize,
    },
}

/// Why a file's frontmatter gives no keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrontmatterProblem {
    /// It is not YAML. The line counts from the start of the block.
    Invalid { cause: String, line: Option<usize> },
    /// It is past a limit of this program, which the client may not share.
    OverLimit(String),
    /// Blank lines precede its `---`.
    Displaced,
    /// Its lines end in a carriage return alone.
    BareReturns,
}

/// Why the Read tool gives no content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReadFailure {
    Denied,
    Binary,
    Missing,
    Dir,
    NotRegular,
    TooLarge { max_bytes: u64 },
}

impl Warning {
    pub fn new(path: &Path, kind: WarningKind) -> Self {
        Self {
            path: Some(path.to_owned()),
            line: None,
            kind,
        }
    }

    pub fn without_path(kind: WarningKind) -> Self {
        Self {
            path: None,
            line: None,
            kind,
        }
    }
}
