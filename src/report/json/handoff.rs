//! The JSON of `ctxplan handoff`.

use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::query::{Ending, HandoffNote, QuoteSource, handoff};
use crate::report;
use crate::transcript::Channel;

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

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Commit {
    pub hash: String,
    pub subject: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TestRun {
    pub prompt: usize,
    pub command: String,
    /// Null if the transcript doesn't show the tests' exit status.
    pub passed: Option<bool>,
    /// The end of its output.
    pub output: String,
    pub files_edited_since: usize,
}

impl Handoff {
    pub(crate) fn new(note: &HandoffNote) -> Self {
        let is_answer = |quote: &&handoff::Quote| {
            matches!(
                quote.source,
                QuoteSource::Prompt {
                    channel: Channel::Answer { .. },
                    ..
                }
            )
        };
        Self {
            schema: SCHEMA,
            title: note.title.clone(),
            goal: note
                .asked
                .iter()
                .filter(|quote| !is_answer(quote))
                .map(Quote::new)
                .collect(),
            done: note
                .done
                .iter()
                .chain(&note.last_reply)
                .map(Quote::new)
                .collect(),
            decisions: note
                .asked
                .iter()
                .filter(is_answer)
                .map(Quote::new)
                .collect(),
            branch: note.branch.clone(),
            files: note
                .files
                .iter()
                .map(|path| File {
                    path: path.clone(),
                    edited: true,
                })
                .collect(),
            commits: note.commits.iter().map(Commit::new).collect(),
            pull_requests: note.pull_requests.clone(),
            last_test: note.last_test.as_ref().map(TestRun::new),
            next: note.open.iter().map(Quote::new).collect(),
            resume: note.resume.clone(),
            markdown: report::handoff::render(note),
        }
    }
}

impl Commit {
    fn new(commit: &handoff::Commit) -> Self {
        Self {
            hash: commit.hash.clone(),
            subject: commit.subject.clone(),
        }
    }
}

impl TestRun {
    fn new(run: &handoff::TestRun) -> Self {
        let passed = match run.ending {
            Ending::Passed => Some(true),
            Ending::Failed => Some(false),
            Ending::StatusHidden | Ending::Unknown => None,
        };
        Self {
            prompt: run.prompt,
            command: run.command.clone(),
            passed,
            output: run.output.clone(),
            files_edited_since: run.edited_since,
        }
    }
}

impl Quote {
    fn new(quote: &handoff::Quote) -> Self {
        let (source, prompt) = match quote.source {
            QuoteSource::Prompt { number, .. } => ("prompt", Some(number)),
            QuoteSource::Reply(number) => ("reply", Some(number)),
            QuoteSource::TaskList | QuoteSource::Background => ("task", None),
        };
        let text = match &quote.source {
            QuoteSource::Prompt {
                channel: Channel::Answer { .. },
                question: Some(question),
                ..
            } => {
                format!("{question} {}", quote.text)
            }
            _ => quote.text.clone(),
        };
        Self {
            source,
            prompt,
            text,
        }
    }
}
