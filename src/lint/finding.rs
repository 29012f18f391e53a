//! What a lint says about one place.

use std::ops::Range;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use crate::tokens::Tokens;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// A regular file, never a link to it.
    pub path: PathBuf,
    /// Bytes of the file. It is empty for the file as a whole.
    pub span: Range<usize>,
    /// What tells it from the lint's other findings in the file, and stays the same when lines
    /// move.
    pub subject: String,
    /// What is wrong, with its cost or consequence.
    pub message: String,
    pub next_step: String,
    /// What it has in common with the findings that it is shown with. Without one, that is its next
    /// step.
    pub cause: Option<String>,
    /// The tokens that are wasted or lost.
    pub tokens: Option<Tokens>,
    /// Set where this case is milder or graver than the lint's usual one.
    pub severity: Option<Severity>,
    pub fix: Option<Fix>,
}

/// Edits that mend a finding. They are applied together or not at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fix {
    /// No two of them overlap.
    pub edits: Vec<Edit>,
    pub applicability: Applicability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Applicability {
    /// `--fix` applies it, once a trial has shown that it brings no new finding and keeps no file
    /// from loading.
    Safe,
    /// It failed that trial, or a person has to judge it. `--fix` leaves it.
    Unsafe,
}

/// A mechanical change to a file, which is created if it isn't there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub path: PathBuf,
    pub range: Range<usize>,
    pub text: String,
}

impl Finding {
    pub(crate) fn new(
        path: &Path,
        message: impl Into<String>,
        next_step: impl Into<String>,
    ) -> Self {
        Self {
            path: path.to_owned(),
            span: 0..0,
            subject: String::new(),
            message: message.into(),
            next_step: next_step.into(),
            cause: None,
            tokens: None,
            severity: None,
            fix: None,
        }
    }

    pub(crate) fn at(self, span: Range<usize>) -> Self {
        Self { span, ..self }
    }

    pub(crate) fn about(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }

    pub(crate) fn caused_by(self, cause: impl Into<String>) -> Self {
        Self {
            cause: Some(cause.into()),
            ..self
        }
    }

    pub(crate) fn costing(self, tokens: Tokens) -> Self {
        Self {
            tokens: Some(tokens),
            ..self
        }
    }

    pub(crate) fn note_if(self, is_mild: bool) -> Self {
        Self {
            severity: is_mild.then_some(Severity::Note).or(self.severity),
            ..self
        }
    }

    /// With a safe fix of these edits, if there are any.
    pub(crate) fn fixed_by(self, edits: impl IntoIterator<Item = Edit>) -> Self {
        let edits = Vec::from_iter(edits);
        let fix = (!edits.is_empty()).then_some(Fix {
            edits,
            applicability: Applicability::Safe,
        });
        Self { fix, ..self }
    }

    pub(crate) fn with_unsafe_fix(mut self) -> Self {
        self.mark_fix_unsafe();
        self
    }

    pub(crate) fn mark_fix_unsafe(&mut self) {
        if let Some(fix) = &mut self.fix {
            fix.applicability = Applicability::Unsafe;
        }
    }

    /// The fix that `--fix` applies, if there is one.
    pub(crate) fn safe_fix(&self) -> Option<&Fix> {
        self.fix
            .as_ref()
            .filter(|fix| fix.applicability == Applicability::Safe)
    }
}

impl Edit {
    pub(crate) fn new(path: &Path, range: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            path: path.to_owned(),
            range,
            text: text.into(),
        }
    }

    /// The file's text after the edit, by which a lint can ask the engine whether its fix works.
    pub(crate) fn applied_to(&self, raw: &str) -> String {
        [&raw[..self.range.start], &self.text, &raw[self.range.end..]].concat()
    }
}
