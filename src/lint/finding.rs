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

#[derive(Clone, Debug, Default)]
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
    /// What `--fix` applies. It is dropped if a trial shows that it does harm.
    pub fix: Option<Fix>,
}

/// Edits that mend a finding. No two overlap, and they are applied together or not at all.
pub(crate) type Fix = Vec<Edit>;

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
            message: message.into(),
            next_step: next_step.into(),
            ..Self::default()
        }
    }

    pub(crate) fn at(self, span: Range<usize>) -> Self {
        Self { span, ..self }
    }

    pub(crate) fn about(mut self, subject: impl Into<String>) -> Self {
        self.subject = subject.into();
        self
    }

    pub(crate) fn caused_by(mut self, cause: &str) -> Self {
        self.cause = Some(cause.to_owned());
        self
    }

    pub(crate) fn costing(mut self, tokens: Tokens) -> Self {
        self.tokens = Some(tokens);
        self
    }

    pub(crate) fn note_if(mut self, is_mild: bool) -> Self {
        self.severity = is_mild.then_some(Severity::Note).or(self.severity);
        self
    }

    /// With a fix of these edits, if there are any.
    pub(crate) fn fixed_by(mut self, edits: impl IntoIterator<Item = Edit>) -> Self {
        let edits = Vec::from_iter(edits);
        self.fix = (!edits.is_empty()).then_some(edits);
        self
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
