//! A piece of a request: the common currency of the disk and the transcript, before it is counted.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::spec::Kind;
use crate::tokens;
use crate::tokens::{Family, Tokens};

/// Something that is sent to the model, with its one owner.
#[derive(Clone, Debug)]
pub struct Piece {
    pub kind: Kind,
    /// The tool, skill, hook or server that owns it. Empty for a file, which its path owns.
    pub name: String,
    pub path: Option<PathBuf>,
    /// A narrower owner than `name`, which a person can act on: `npm test` for a result of Bash.
    pub label: Option<String>,
    pub form: Form,
    pub cause: Cause,
    /// What is sent, as far as that is known.
    pub text: Option<String>,
    /// The tokens that `text` doesn't show: the client's wording, the API's framing, images.
    pub overhead: Tokens,
    /// Whether its size is only a guess, so that a measured request may set it freely.
    pub open_ended: bool,
    /// The id of the tool call that it is, or answers.
    pub call: Option<String>,
    /// Whether it is the result of a call that failed.
    pub failed: bool,
}

/// How much of its source a piece holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Full,
    Truncated,
    /// A file's bare path.
    Reference,
}

/// Why a piece is in the window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The client brings it along.
    BuiltIn,
    /// It loads at the start of every session.
    Startup,
    /// An instruction file imports it.
    Import { by: PathBuf },
    /// A file in its folder was touched, or one that matches these patterns.
    Touch { patterns: Vec<String> },
    /// One of these SessionStart commands printed it.
    SessionStart { commands: Vec<String> },
    /// A hook prints it at every prompt.
    EveryPrompt,
    /// A compaction brought it back.
    Restored,
    /// The client says that the tools, servers or agents on the lines of its text are no longer
    /// there.
    Withdrawal,
    /// The model wrote it.
    Model,
    /// The user sent it, or a tool, a hook or the client did in the course of the conversation.
    Conversation,
}

impl Piece {
    pub fn new(kind: Kind, name: impl Into<String>, cause: Cause) -> Self {
        Self {
            kind,
            name: name.into(),
            path: None,
            label: None,
            form: Form::Full,
            cause,
            text: None,
            overhead: 0,
            open_ended: false,
            call: None,
            failed: false,
        }
    }

    /// A piece that the file at `path` owns.
    pub fn file(kind: Kind, path: impl Into<PathBuf>, cause: Cause) -> Self {
        Self::new(kind, "", cause).with_path(Some(path.into()))
    }

    pub fn with_path(self, path: Option<PathBuf>) -> Self {
        Self { path, ..self }
    }

    pub fn with_label(self, label: Option<String>) -> Self {
        Self { label, ..self }
    }

    /// A piece with the same owner and form, and with no content.
    pub fn outline(&self) -> Self {
        Self::new(self.kind, &self.name, self.cause.clone())
            .with_path(self.path.clone())
            .with_label(self.label.clone())
            .with_form(self.form)
    }

    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.text = Some(text.into());
        self
    }

    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn add_overhead(mut self, overhead: Tokens) -> Self {
        self.overhead += overhead;
        self
    }

    /// Its text, or nothing where that is unknown.
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn estimate(&self, family: Family) -> Tokens {
        // The same start files stand in every window and session, so their counts are remembered.
        let count = if self.kind.is_start_file() {
            tokens::count_recurring
        } else {
            tokens::count
        };
        count(self.text(), family) + self.overhead
    }

    /// The tools, servers and agents that it withdraws.
    pub fn withdrawn(&self) -> impl Iterator<Item = &str> {
        let is_withdrawal = self.cause == Cause::Withdrawal;
        if is_withdrawal { self.text() } else { "" }.lines()
    }

    /// Whether the file at `path` is its source.
    pub fn is_from(&self, path: &Path) -> bool {
        self.path.as_deref() == Some(path)
    }

    /// What it is counted under: its label, its name, or else its path.
    pub fn owner(&self) -> Cow<'_, str> {
        match (&self.label, &self.path) {
            (Some(label), _) => Cow::Borrowed(label),
            (None, Some(path)) if self.name.is_empty() => path.to_string_lossy(),
            _ => Cow::Borrowed(&self.name),
        }
    }
}
