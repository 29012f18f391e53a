//! The outcome of loading: the instruction files that are sent, and the reason for each that isn't.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::mistakes::FileRole;
use crate::piece::{Cause, Form, Piece};
use crate::spec::{Kind, Spec};
use crate::text::paths;
use crate::workspace::{Document, Import, Level};

/// An instruction file that loads.
#[derive(Clone, Debug)]
pub struct Instructions {
    pub kind: Kind,
    pub level: Level,
    /// The path by which the client reached it.
    pub path: PathBuf,
    pub canonical: PathBuf,
    pub document: Rc<Document>,
    /// The import that brought it in.
    pub import: Option<ImportSite>,
    /// The pattern that matched the touched file.
    pub pattern: Option<String>,
    /// Where in the stripped text the client cuts it.
    pub cut: Option<usize>,
}

/// The place of an import.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportSite {
    pub file: PathBuf,
    pub import: Import,
}

/// A file that the client considers and does not load.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub path: PathBuf,
    pub reason: Reason,
    pub import: Option<ImportSite>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The import's target doesn't exist, or is a folder.
    Missing,
    Unreadable,
    /// A `claudeMdExcludes` pattern matches it.
    Excluded {
        pattern: String,
        settings: PathBuf,
    },
    /// It is more imports away than the client follows.
    TooDeep,
    /// It lies outside the working folder, and that was not approved.
    Outside,
    /// The client doesn't import this type of file.
    Extension,
    TooLarge,
    /// Nothing is left of it after stripping.
    Blank,
    /// It is an agent without a valid value for this key.
    LacksKey(&'static str),
    /// Another file takes its place.
    Shadowed {
        by: PathBuf,
    },
    /// This client version doesn't read it.
    TooOld,
    /// A setting or variable turns it off.
    TurnedOff {
        by: &'static str,
    },
    /// The window is that of a subagent which gets no such start-up file.
    NotForAgent {
        agent: String,
    },
    /// It is a skill in a folder that git ignores, which the client doesn't search.
    GitIgnored,
    /// It is a skill, a command or an agent of a folder above the git root.
    AboveRepository,
    /// Its plugin is not enabled. `settings` is the file that turns it off, if one does.
    PluginOff {
        id: String,
        settings: Option<PathBuf>,
    },
    /// Its plugin is installed for another project only.
    PluginElsewhere {
        id: String,
    },
    /// It waits for a file that its `paths` match, from `base`.
    Waiting {
        base: PathBuf,
        patterns: Vec<String>,
    },
}

/// The outcome of loading at the start, or for one touched file.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub files: Vec<Instructions>,
    pub rejected: Vec<Rejection>,
}

impl Rejection {
    pub(crate) fn new(path: &Path, reason: Reason, import: Option<ImportSite>) -> Self {
        Self {
            path: path.to_owned(),
            reason,
            import,
        }
    }
}

impl Instructions {
    /// The text that the client sends.
    pub fn text(&self) -> &str {
        &self.document.text[..self.cut.unwrap_or(self.document.text.len())]
    }

    /// The path that the client shows and remembers it by, which for a linked rule is the link's
    /// target.
    pub fn sent_as(&self) -> &Path {
        if self.is_rule() {
            &self.canonical
        } else {
            &self.path
        }
    }

    /// Whether it loads from a folder of rules, and not through an import.
    pub fn is_rule(&self) -> bool {
        matches!(self.kind, Kind::Rule | Kind::PathRule) && self.import.is_none()
    }

    pub(crate) fn role(&self) -> FileRole {
        if self.is_rule() {
            FileRole::Rule
        } else {
            FileRole::Plain
        }
    }

    /// The first line of the file that the cut loses.
    pub(crate) fn first_lost_line(&self) -> Option<usize> {
        Some(self.document.line_after(self.cut?))
    }

    /// Where in the file the first text stands that the cut loses.
    pub(crate) fn first_lost_offset(&self) -> Option<usize> {
        Some(self.document.offset_after(self.cut?))
    }

    pub fn piece(&self, spec: &Spec) -> Piece {
        let wrappers = spec.loading.wrapper_tokens;
        let (around, text) = if self.kind.is_on_demand() {
            (wrappers.on_demand, self.text())
        } else {
            (wrappers.heading, self.text().trim())
        };
        let cause = match &self.import {
            Some(site) => Cause::Import {
                by: site.file.clone(),
            },
            None if self.kind.is_on_demand() => Cause::Touch {
                patterns: self.pattern.iter().cloned().collect(),
            },
            None => Cause::Startup,
        };
        let (form, notice) = match self.cut {
            Some(_) => (Form::Truncated, wrappers.cut),
            None => (Form::Full, 0),
        };
        // The text around a file names its path.
        let overhead =
            spec.wrapper_tokens(around + notice) + spec.count(&paths::native(self.sent_as()));
        Piece::file(self.kind, self.sent_as(), cause)
            .with_text(text)
            .with_form(form)
            .add_overhead(overhead)
    }
}
