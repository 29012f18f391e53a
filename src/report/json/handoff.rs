//! The JSON of `ctxplan handoff`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::query::handoff::{self, Commit, HandoffNote, QuoteSource, TestRun};
use crate::report;

/// The output of `ctxplan handoff --json`. Secrets are masked in all of it.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Handoff {
    pub schema: u32,
    pub title: String,
    /// The prompts that set the work, oldest first and whole where they fit.
    pub goal: Vec<Quote>,
    /// The last finished tasks, and the last reply.
    pub done: Vec<Quote>,
    /// The user's answers to questions, each after its question.
    pub decisions: Vec<Quote>,
    pub branch: Option<String>,
    /// The edited files, latest first.
    pub files: Vec<File>,
    /// The latest, oldest first.
    pub commits: Vec<Commit>,
    /// The address of each, or else its number, as in `#45`.
    pub pull_requests: Vec<String>,
    pub last_test: Option<TestRun>,
    /// What was said in a turn that didn't finish, then the open tasks.
    pub next: Vec<Quote>,
    /// A shell command.
    pub resume: Option<String>,
    /// The whole note.
    pub markdown: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Quote {
    /// `prompt`, `reply` or `task`.
    pub source: &'static str,
    /// Null for a task.
    pub prompt: Option<usize>,
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct File {
    /// From the session's folder, where it lies below that.
    pub path: String,
    pub edited: bool,
}

impl Handoff {
    pub(crate) fn new(note: &HandoffNote) -> Self {
        let (decisions, goal): (Vec<_>, Vec<_>) = note.asked.iter().partition(|it| it.is_answer());
        let files = note.files.iter().cloned();
        Self {
            schema: SCHEMA,
            title: note.title.clone(),
            goal: quotes(goal),
            done: quotes(note.done.iter().chain(&note.last_reply)),
            decisions: quotes(decisions),
            branch: note.branch.clone(),
            files: files.map(|path| File { path, edited: true }).collect(),
            commits: note.commits.clone(),
            pull_requests: note.pull_requests.clone(),
            last_test: note.last_test.clone(),
            next: quotes(&note.open),
            resume: note.resume.clone(),
            markdown: report::handoff::render(note),
        }
    }
}

fn quotes<'q>(quotes: impl IntoIterator<Item = &'q handoff::Quote>) -> Vec<Quote> {
    let quotes = quotes.into_iter().map(|quote| {
        let mut text = quote.text.clone();
        let (source, prompt) = match &quote.source {
            QuoteSource::Prompt {
                number, question, ..
            } => {
                // A bare "Yes" says nothing, and the JSON has no field for the question.
                if let Some(question) = question.as_ref().filter(|_| quote.is_answer()) {
                    text = format!("{question} {text}");
                }
                ("prompt", Some(*number))
            }
            QuoteSource::Reply(number) => ("reply", Some(*number)),
            QuoteSource::TaskList | QuoteSource::Background => ("task", None),
        };
        Quote {
            source,
            prompt,
            text,
        }
    });
    quotes.collect()
}
