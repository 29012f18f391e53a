//! The JSON of `ctxplan handoff`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::plan::handoff::{self, Note, Source};
use crate::report;

/// The output of `ctxplan handoff --json`. Secrets are masked in all of it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Handoff {
    pub schema: u32,
    pub title: String,
    pub goal: Vec<Quote>,
    pub done: Vec<Quote>,
    pub decisions: Vec<Quote>,
    pub instructions: Vec<Quote>,
    /// The earlier instructions for which the note had no room.
    pub instructions_left_out: usize,
    pub files: Vec<File>,
    pub next: Vec<Quote>,
    /// A shell command.
    pub resume: Option<String>,
    /// The whole note.
    pub markdown: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Quote {
    /// `prompt`, `reply` or `task`.
    pub source: &'static str,
    /// Null for a task.
    pub prompt: Option<usize>,
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct File {
    /// From the session's folder, where it lies below that.
    pub path: String,
    pub edited: bool,
}

impl Handoff {
    pub fn of(note: &Note) -> Self {
        let quotes = |quotes: &[handoff::Quote]| quotes.iter().map(Quote::of).collect();
        Self {
            schema: SCHEMA,
            title: note.title.clone(),
            goal: quotes(&note.goal),
            done: quotes(&note.done),
            decisions: quotes(&note.decisions),
            instructions: quotes(&note.instructions),
            instructions_left_out: note.instructions_left_out,
            files: note.files.iter().map(|file| File { path: file.path.clone(), edited: file.is_edited }).collect(),
            next: quotes(&note.next),
            resume: note.resume.clone(),
            markdown: report::handoff::render(note),
        }
    }
}

impl Quote {
    fn of(quote: &handoff::Quote) -> Self {
        let (source, prompt) = match quote.source {
            Source::Prompt(number) => ("prompt", Some(number)),
            Source::Reply(number) => ("reply", Some(number)),
            Source::TaskList => ("task", None),
        };
        Self { source, prompt, text: quote.text.clone() }
    }
}
