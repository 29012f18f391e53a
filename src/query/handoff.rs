//! A note to restart from, made of facts: what was asked, what was changed and tested, and what is
//! still open.

use std::collections::HashSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::briefing::{prompts, shorten};
use crate::compact::ongoing;
use crate::piece::Cause;
use crate::session::Session;
use crate::spec::Kind;
use crate::text::{one_line, paths, secrets};
use crate::transcript::{
    CallStatus, Channel, Event, Prompt, Todo, TodoStatus, ToolAction, ToolCall, TranscriptAt, shell,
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

impl Quote {
    /// Whether it was chosen in a dialog.
    pub(crate) fn is_answer(&self) -> bool {
        matches!(&self.source, QuoteSource::Prompt { channel, .. } if matches!(channel, Channel::Answer { .. }))
    }
}

/// None for a session that has not started.
pub(crate) fn run(session: &Session) -> Option<HandoffNote> {
    let transcript = session.transcript()?;
    let (calls, cwd, metadata) = (session.calls(), session.cwd(), &transcript.metadata);
    let events = &session.replayed().events;
    let last_reply = last_reply(events);
    let prompts = session.prompts();
    let answered = last_reply.map(|(prompt, _)| prompt);
    let (answered, unanswered) = prompts.split_at(first_unanswered(prompts, events, answered));
    let (asked, left_out) = quotes(answered, ASKED_CHARS);

    let (mut open, open_left_out) = quotes(unanswered, OPEN_CHARS);
    let mut tasks: Vec<_> = ongoing::open_tasks(calls).iter().map(task).collect();
    tasks.extend(ongoing::running(events).iter().map(|task| Quote {
        source: QuoteSource::Background,
        text: excerpt(ongoing::name(task), LINE_CHARS),
    }));
    let open_left_out = open_left_out + tasks.len().saturating_sub(MAX_TASKS);
    open.extend(tasks.into_iter().take(MAX_TASKS));
    let mut done = ongoing::task_list(calls);
    done.retain(|todo| todo.status == TodoStatus::Completed);
    done.drain(..done.len().saturating_sub(MAX_DONE));

    let mut files = edited_files(transcript, calls);
    // The sort is stable, so each group stays latest first.
    files.sort_by_key(|path| !path.starts_with(cwd));
    let shown = files.iter().take(MAX_FILES);
    let mut commits = commits(transcript, calls);
    let commits_left_out = commits.len().saturating_sub(MAX_COMMITS);
    Some(HandoffNote {
        title: line(metadata.name.as_ref().unwrap_or(&metadata.id)),
        asked,
        left_out,
        // The client logs HEAD where there is no branch, or no repository.
        branch: metadata.branch.clone().filter(|branch| branch != "HEAD"),
        files: shown.map(|path| paths::short(path, cwd, None)).collect(),
        files_left_out: files.len().saturating_sub(MAX_FILES),
        commits: commits.split_off(commits_left_out),
        commits_left_out,
        pull_requests: pull_requests(transcript, calls),
        last_test: last_test(transcript, calls),
        done: done.iter().map(task).collect(),
        last_reply: last_reply.map(|(prompt, text)| Quote {
            source: QuoteSource::Reply(prompt),
            text: excerpt(text, REPLY_CHARS),
        }),
        open,
        open_left_out,
        resume: resume_command(cwd, &metadata.id),
    })
}

/// Where the last turn starts among the prompts, if it didn't finish. A turn before a compaction
/// counts as finished unless the model went on working in it.
fn first_unanswered(prompts: &[Prompt], events: &[Event], answered: Option<usize>) -> usize {
    let last = prompts.last().map(|prompt| prompt.number);
    let turn = events.iter().filter(|event| Some(event.prompt) == last);
    let mut pieces = turn.filter_map(Event::piece);
    if answered == last || !pieces.any(|it| it.kind == Kind::Prompt || it.cause == Cause::Model) {
        return prompts.len();
    }
    prompts.partition_point(|prompt| Some(prompt.number) < last)
}

/// The last response that ends in a reply. One that goes on to a call only says what is about to be
/// done.
fn last_reply(events: &[Event]) -> Option<(usize, &str)> {
    let mut last_written = None;
    for event in events.iter().rev() {
        last_written = last_written.or(event.piece().filter(|it| it.cause == Cause::Model));
        // A response with no model is the client's own filler.
        if let Some(response) = event.response()
            && let Some(piece) = last_written.take()
            && piece.kind == Kind::Reply
            && response.model.is_some()
        {
            return Some((event.prompt, piece.text()));
        }
    }
    None
}

/// The prompts that fit in `max` characters, and how many don't.
fn quotes(prompts: &[Prompt], max: usize) -> (Vec<Quote>, usize) {
    let said = prompts.iter().filter(|prompt| !prompt.words.is_empty());
    // They are masked before they are shortened, as half a secret no longer looks like one.
    let masked = said.map(|prompt| Prompt {
        words: secrets::mask(prompt.shareable()).into_owned(),
        ..prompt.clone()
    });
    let masked: Vec<_> = masked.collect();
    let excerpts = prompts::select(&Vec::from_iter(&masked), max);
    let left_out = masked.len() - excerpts.len();
    let quotes = excerpts.into_iter().map(|excerpt| Quote {
        source: QuoteSource::Prompt {
            number: excerpt.prompt.number,
            channel: excerpt.prompt.channel.clone(),
            question: excerpt.prompt.question().map(line),
        },
        text: excerpt.text,
    });
    (quotes.collect(), left_out)
}

fn task(todo: &Todo) -> Quote {
    Quote {
        source: QuoteSource::TaskList,
        text: line(&todo.subject),
    }
}

fn line(text: &str) -> String {
    one_line(&excerpt(text, LINE_CHARS))
}

/// `text` in about `max` characters, with its lines apart. It is masked first, as half a secret no
/// longer looks like one.
fn excerpt(text: &str, max: usize) -> String {
    shorten(secrets::mask(text).trim(), max).into_owned()
}

/// The files that `calls` edited, each once and latest first.
fn edited_files<'c>(transcript: &TranscriptAt, calls: &'c [ToolCall]) -> Vec<&'c Path> {
    let mut seen = HashSet::new();
    let mut edited = Vec::new();
    for call in calls.iter().rev() {
        // To know an outcome takes reading a record, so that comes last.
        if let ToolAction::Edit(path) = &call.action
            && !seen.contains(path)
            && (transcript.outcome(call)).is_none_or(|(it, _)| it == CallStatus::Succeeded)
        {
            seen.insert(path);
            edited.push(&**path);
        }
    }
    edited
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Commit {
    pub hash: String,
    pub subject: String,
}

/// Oldest first. One that was amended stands as it last was.
fn commits(transcript: &TranscriptAt, calls: &[ToolCall]) -> Vec<Commit> {
    let mut commits: Vec<Commit> = Vec::new();
    let mut is_last_known = false;
    for (command, output) in outputs(transcript, calls, "git", "commit") {
        let made: Vec<_> = output.lines().filter_map(commit).collect();
        if command.contains("--amend") && !made.is_empty() && is_last_known {
            commits.pop();
        }
        // A commit with `--quiet` prints nothing.
        is_last_known = !made.is_empty();
        commits.extend(made);
    }
    commits
}

/// The address of each, or else its number, oldest first.
fn pull_requests(transcript: &TranscriptAt, calls: &[ToolCall]) -> Vec<String> {
    let linked = transcript.pull_requests().into_iter();
    let mut all = Vec::from_iter(linked.map(|it| it.url.unwrap_or(format!("#{}", it.number))));
    // Older clients log no link.
    for (_, output) in outputs(transcript, calls, "gh pr", "create") {
        for line in output.lines().map(str::trim) {
            let is_address = line.starts_with("https://") && !line.contains(' ');
            // A push prints the address at which a new one could be opened.
            if is_address && line.contains("/pull/") && !line.contains("/new/") {
                all.push(line.to_owned());
            }
        }
    }
    let mut seen = HashSet::new();
    all.retain(|address| seen.insert(address.clone()));
    all.iter().map(|address| one_line(address)).collect()
}

/// The commands that run `program` with `subcommand`, each with what it printed. A later part of
/// one may have failed.
fn outputs<'c>(
    transcript: &'c TranscriptAt,
    calls: &'c [ToolCall],
    program: &'c str,
    subcommand: &'c str,
) -> impl Iterator<Item = (&'c str, String)> {
    calls.iter().filter_map(move |call| {
        let command = call.action.command()?;
        let (_, arguments) = command.split_once(program)?;
        arguments.split_whitespace().find(|it| *it == subcommand)?;
        let (status, output) = transcript.outcome(call)?;
        status.has_run().then_some((command, output))
    })
}

/// What git prints for a commit: `[main (root-commit) 3f9a21c] Fix the cart`.
fn commit(line: &str) -> Option<Commit> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| Commit {
        hash: hash.to_owned(),
        subject: excerpt(subject, LINE_CHARS),
    })
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct TestRun {
    pub prompt: usize,
    pub command: String,
    /// Null if the transcript doesn't show the tests' exit status.
    pub passed: Option<bool>,
    /// Whether that is so because the command went on to something else, such as `| tail`.
    #[serde(skip)]
    pub is_status_hidden: bool,
    /// The end of its output.
    pub output: String,
    pub files_edited_since: usize,
}

fn last_test(transcript: &TranscriptAt, calls: &[ToolCall]) -> Option<TestRun> {
    calls.iter().enumerate().rev().find_map(|(index, call)| {
        let ToolAction::Shell { command, .. } = &call.action else {
            return None;
        };
        let test = shell::test_part(command)?;
        let (succeeded, output) = match transcript.outcome(call) {
            Some((CallStatus::Refused | CallStatus::NotRun, _)) => return None,
            Some((CallStatus::Failed, output)) => (Some(false), output),
            Some((CallStatus::Succeeded, output)) => (Some(true), output),
            Some((CallStatus::Started | CallStatus::Unanswered, _)) | None => (None, String::new()),
        };
        let is_status_hidden = match succeeded {
            Some(true) => !test.decides_status,
            // What followed the tests may be what failed.
            Some(false) => !test.is_last,
            None => false,
        };
        // Of a long script, the part from the tests on says the most.
        let is_long = command.len() > LINE_CHARS;
        let start = if is_long { test.start } else { 0 };
        Some(TestRun {
            prompt: call.prompt,
            command: excerpt(&command[start..], LINE_CHARS),
            passed: succeeded.filter(|_| !is_status_hidden),
            is_status_hidden,
            output: last_lines(&output),
            files_edited_since: edited_files(transcript, &calls[index..]).len(),
        })
    })
}

/// As many of the last lines of `output` as fit on one line.
fn last_lines(output: &str) -> String {
    let masked = secrets::mask(output);
    let plain = anstream::adapter::strip_str(&masked).to_string();
    let mut length = 0;
    let mut lines = Vec::new();
    for line in plain
        .lines()
        .rev()
        .map(one_line)
        .filter(|it| !it.is_empty())
    {
        length += line.len();
        if length > LINE_CHARS && !lines.is_empty() {
            break;
        }
        lines.insert(0, line);
    }
    excerpt(&lines.join(" / "), LINE_CHARS + LINE_CHARS / 2)
}

/// The shell command that resumes a session. None if the folder or the id can't be given in one.
fn resume_command(cwd: &Path, id: &str) -> Option<String> {
    let dir = paths::native(cwd);
    let id = shell_word(id)?;
    if !paths::is_windows(&dir) {
        return Some(format!("cd {} && claude --resume {id}", shell_word(&dir)?));
    }
    // For PowerShell, whose first versions have no `&&`, and which takes ‘ and ’ for quotes too.
    let is_plain = id.chars().all(|ch| ch.is_ascii_alphanumeric() || ch == '-');
    let is_safe =
        is_plain && !dir.contains(|ch: char| ch.is_control() || ('‘'..='‛').contains(&ch));
    // Without this, `cd` takes brackets for a pattern.
    let has_brackets = dir.contains('[');
    let literal = if has_brackets { "-LiteralPath " } else { "" };
    let dir = dir.replace('\'', "''");
    is_safe.then(|| format!("cd {literal}'{dir}'; claude --resume {id}"))
}

/// `word` in a shell's quotes. None if it could pass for an option, or drive a terminal.
fn shell_word(word: &str) -> Option<String> {
    if word.starts_with('-') || word.contains(char::is_control) {
        return None;
    }
    shlex::try_quote(word).ok().map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_the_resume_line_is_for_powershell() {
        for (dir, cd) in [
            ("D:/my shop", Some(r"cd 'D:\my shop'")),
            ("D:/it's $x", Some(r"cd 'D:\it''s $x'")),
            ("D:/[id]", Some(r"cd -LiteralPath 'D:\[id]'")),
            (r"\\nas\team/shop", Some(r"cd '\\nas\team\shop'")),
            ("D:/it’s; rm", None),
        ] {
            let line = cd.map(|cd| format!("{cd}; claude --resume 5e55"));
            assert_eq!(resume_command(Path::new(dir), "5e55"), line);
        }
    }
}
