//! A note to restart from, made of facts: what was asked, what was changed and tested, and what is
//! still open.

mod resume;
mod shipped;
mod test_run;

use std::collections::HashSet;
use std::path::Path;

pub(crate) use self::shipped::Commit;
pub(crate) use self::test_run::{Ending, TestRun};
use crate::briefing::prompts::{self, Excerpt};
use crate::briefing::shorten;
use crate::compact::ongoing;
use crate::piece::{Cause, Piece};
use crate::session::Session;
use crate::spec::Kind;
use crate::text::{one_line, paths, secrets};
use crate::transcript::{
    Channel, Outcome, Prompt, Step, Todo, TodoStatus, ToolAction, ToolCall, TranscriptAt,
};

const MAX_TASKS: usize = 8;
const MAX_FILES: usize = 12;
const MAX_COMMITS: usize = 10;
const MAX_DONE: usize = 4;
/// What the prompts may take together: those of finished turns, and those of one that is open.
const ASKED_CHARS: usize = 8000;
const OPEN_CHARS: usize = 4000;
const REPLY_CHARS: usize = 1500;
const LINE_CHARS: usize = 240;

/// Secrets are masked in all its text.
#[derive(Clone, Debug)]
pub(crate) struct HandoffNote {
    pub title: String,
    /// The user's words, oldest first, but for those in `open`.
    pub asked: Vec<Quote>,
    /// How many prompts there was no room for.
    pub left_out: usize,
    pub branch: Option<String>,
    /// Latest first, those in the project before the others.
    pub files: Vec<String>,
    pub files_left_out: usize,
    /// The latest, oldest first.
    pub commits: Vec<Commit>,
    pub commits_left_out: usize,
    pub pull_requests: Vec<String>,
    pub last_test: Option<TestRun>,
    /// The latest finished tasks.
    pub done: Vec<Quote>,
    /// The reply that ended the last finished turn.
    pub last_reply: Option<Quote>,
    /// What the user said in a turn that didn't finish, then the open tasks.
    pub open: Vec<Quote>,
    pub open_left_out: usize,
    /// A shell command. None if the session's folder or id can't be given in one.
    pub resume: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Quote {
    pub source: QuoteSource,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum QuoteSource {
    Prompt {
        number: usize,
        channel: Channel,
        /// The question that it answers, in a dialog or in the chat.
        question: Option<String>,
    },
    /// The model's words in the turn of this prompt.
    Reply(usize),
    TaskList,
    /// A command or a subagent in the background, whose end is not logged.
    Background,
}

/// None for a session that has not started.
pub(crate) fn run(session: &Session) -> Option<HandoffNote> {
    Some(
        Facts {
            session,
            transcript: session.transcript()?,
        }
        .note(),
    )
}

/// What a note is drawn from.
struct Facts<'f> {
    session: &'f Session,
    transcript: &'f TranscriptAt,
}

impl Facts<'_> {
    fn note(&self) -> HandoffNote {
        let calls = self.session.calls();
        let cwd = self.session.cwd();
        let metadata = &self.transcript.metadata;
        let last_reply = self.last_reply();
        let turns = self.transcript.prompts();
        let (answered, unanswered) =
            turns.split_at(self.first_unanswered(last_reply.map(|(prompt, _)| prompt)));
        let (asked, left_out) = quotes(answered, ASKED_CHARS);

        let (mut open, mut open_left_out) = quotes(unanswered, OPEN_CHARS);
        let todos = ongoing::task_list(calls);
        let running = ongoing::running(&self.session.replayed().events).into_iter();
        let running = running.map(|task| Quote {
            source: QuoteSource::Background,
            text: excerpt(
                task.command
                    .as_ref()
                    .filter(|_| task.description.is_empty())
                    .unwrap_or(&task.description),
                LINE_CHARS,
            ),
        });
        let mut tasks = ongoing::open_tasks(&todos)
            .into_iter()
            .map(task)
            .chain(running);
        open.extend(tasks.by_ref().take(MAX_TASKS));
        open_left_out += tasks.count();
        let done = todos
            .iter()
            .filter(|todo| todo.status == TodoStatus::Completed);
        let mut done: Vec<_> = done.map(task).collect();
        done.drain(..done.len().saturating_sub(MAX_DONE));

        let mut files = edited_files(self.transcript, calls);
        files.sort_by_key(|path| !path.starts_with(cwd));
        let mut commits = shipped::commits(self.transcript, calls);
        let commits_left_out = commits
            .drain(..commits.len().saturating_sub(MAX_COMMITS))
            .len();
        for commit in &mut commits {
            commit.subject = excerpt(&commit.subject, LINE_CHARS);
        }
        let pull_requests = shipped::pull_requests(self.transcript, calls);
        HandoffNote {
            title: one_line(&excerpt(
                metadata.name.as_ref().unwrap_or(&metadata.id),
                LINE_CHARS,
            )),
            asked,
            left_out,
            // The client logs HEAD where there is no branch, or no repository.
            branch: metadata.branch.clone().filter(|branch| branch != "HEAD"),
            files_left_out: files.len().saturating_sub(MAX_FILES),
            files: files
                .iter()
                .take(MAX_FILES)
                .map(|path| paths::short(path, cwd, None))
                .collect(),
            commits,
            commits_left_out,
            pull_requests: pull_requests
                .iter()
                .map(|address| one_line(address))
                .collect(),
            last_test: test_run::last(self.transcript, calls),
            done,
            last_reply: last_reply.map(|(prompt, text)| Quote {
                source: QuoteSource::Reply(prompt),
                text: excerpt(text, REPLY_CHARS),
            }),
            open,
            open_left_out,
            resume: resume::command(cwd, &metadata.id),
        }
    }

    /// Where the last turn starts among the prompts, if it didn't finish. A turn before a
    /// compaction counts as finished unless the model went on working in it.
    fn first_unanswered(&self, answered: Option<usize>) -> usize {
        let prompts = self.transcript.prompts();
        let Some(last) = prompts.last().map(|prompt| prompt.number) else {
            return 0;
        };
        let is_live = |piece: &Piece| piece.kind == Kind::Prompt || piece.cause == Cause::Model;
        let has_work = self
            .session
            .replayed()
            .events
            .iter()
            .any(|event| event.prompt == last && event.piece().is_some_and(|it| is_live(it)));
        if answered == Some(last) || !has_work {
            return prompts.len();
        }
        prompts.partition_point(|prompt| prompt.number < last)
    }

    /// The last response that ends in a reply. One that goes on to a call only says what is about
    /// to be done.
    fn last_reply(&self) -> Option<(usize, &str)> {
        let mut last_written = None;
        for event in self.session.replayed().events.iter().rev() {
            match &event.step {
                Step::Sent(piece) if piece.cause == Cause::Model => {
                    _ = last_written.get_or_insert(piece)
                }
                // A response with no model is the client's own filler.
                Step::Response(response) => match last_written.take() {
                    Some(piece) if piece.kind == Kind::Reply && response.model.is_some() => {
                        return Some((event.prompt, piece.text()));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        None
    }
}

/// The prompts that fit in `max` characters, and how many don't.
fn quotes(prompts: &[Prompt], max: usize) -> (Vec<Quote>, usize) {
    let said = prompts.iter().filter(|prompt| !prompt.words.is_empty());
    let masked = said.map(|prompt| Prompt {
        words: secrets::mask(prompt.shareable()).into_owned(),
        ..prompt.clone()
    });
    let masked: Vec<_> = masked.collect();
    let excerpts = prompts::select(&Vec::from_iter(&masked), max);
    let left_out = masked.len() - excerpts.len();
    let quotes = excerpts
        .into_iter()
        .map(|Excerpt { prompt, text, .. }| Quote {
            source: QuoteSource::Prompt {
                number: prompt.number,
                channel: prompt.channel.clone(),
                question: prompt
                    .question()
                    .map(|question| one_line(&excerpt(question, LINE_CHARS))),
            },
            text,
        });
    (quotes.collect(), left_out)
}

fn task(todo: &Todo) -> Quote {
    Quote {
        source: QuoteSource::TaskList,
        text: one_line(&excerpt(&todo.subject, LINE_CHARS)),
    }
}

/// `text` in about `max` characters, with its lines apart. It is masked first, as half a secret no
/// longer looks like one.
fn excerpt(text: &str, max: usize) -> String {
    shorten(secrets::mask(text).trim(), max).into_owned()
}

/// The files that `calls` edited, each once and latest first.
fn edited_files<'c>(transcript: &TranscriptAt, calls: &'c [ToolCall]) -> Vec<&'c Path> {
    let mut seen = HashSet::new();
    let edited = calls.iter().rev().filter_map(|call| match &call.action {
        ToolAction::Edit(path) if !seen.contains(path) => {
            let has_failed = matches!(
                transcript.outcome(call),
                Some(Outcome::Failed { .. } | Outcome::Refused)
            );
            (!has_failed && seen.insert(path)).then_some(&**path)
        }
        _ => None,
    });
    edited.collect()
}
