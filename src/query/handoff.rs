//! A note to restart from, made of facts: what was asked, what was changed and tested, and what is
//! still open.

use std::path::Path;

use super::chat_instructions::only_in_chat;
use super::work;
use crate::compact::prompt_record::shorten;
use crate::compact::{Candidates, RULE, fair_length, ongoing, shorten_pastes};
use crate::piece::{Cause, Piece};
use crate::session::Session;
use crate::spec::Kind;
use crate::text::{one_line, paths, secrets, utf16};
use crate::transcript::{
    Channel, Outcome, Prompt, Step, Todo, TodoStatus, ToolAction, TranscriptAt, shell,
};

/// The entries of `asked` and `open` that fit in 40 lines beside the rest.
const MAX_ENTRIES: usize = 24;
const MAX_OPEN: usize = 8;
const MAX_FILES: usize = 12;
const MAX_DONE: usize = 4;
/// What the prompts may take together, and what one that is still open may.
const ASKED_CHARS: usize = 8000;
const PROMPT_CHARS: usize = 4000;
const PASTE_CHARS: usize = 1500;
const REPLY_CHARS: usize = 1500;
const LINE_CHARS: usize = 240;

// What makes a prompt worth quoting, where the one that led to the most work scores 1. The first
// and last requests and the goals outrank a rule, and a rule outranks any other prompt.
const ANCHOR_SCORE: f64 = 3.0;
const RULE_SCORE: f64 = 2.0;
const LATEST_SCORE: f64 = 0.6;
/// For wording that falls short of a rule.
const SCORE_PER_RANK: f64 = 0.2;

/// Secrets are masked in all its text.
#[derive(Clone, Debug)]
pub(crate) struct HandoffNote {
    pub title: String,
    /// The user's words, oldest first, but for those in `open`.
    pub asked: Vec<Quote>,
    /// How many prompts there was no room for.
    pub left_out: usize,
    /// The plainly worded rules in `asked` and `open`, and how many more there are in the prompts
    /// left out.
    pub rules: Vec<Quote>,
    pub rules_left_out: usize,
    pub branch: Option<String>,
    /// Latest first, those in the project before the others.
    pub files: Vec<String>,
    pub files_left_out: usize,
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
    Prompt(usize, Channel),
    /// The model's words in the turn of this prompt.
    Reply(usize),
    TaskList,
    /// A command or a subagent that was left running.
    Background,
}

#[derive(Clone, Debug)]
pub(crate) struct TestRun {
    pub prompt: usize,
    pub command: String,
    pub ending: Ending,
    /// The last lines of its output, on one line.
    pub output: String,
    /// How many files were edited after it.
    pub edited_since: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Passed,
    Failed,
    /// The command went on to something else, such as `| tail`, which hides the tests' own exit
    /// status.
    StatusHidden,
    /// It ran in the background, or has no result yet.
    Unknown,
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
        let prompts = self.transcript.prompts();
        let calls = self.session.calls();
        let cwd = self.session.cwd();
        let last_reply = self.last_reply();
        let (answered, unanswered) =
            prompts.split_at(self.first_unanswered(last_reply.map(|(prompt, _)| prompt)));

        let todos = work::task_list(calls);
        let unanswered = unanswered
            .iter()
            .filter(|prompt| !prompt.words.is_empty())
            .map(|prompt| quote(prompt, PROMPT_CHARS));
        let mut open: Vec<_> = unanswered
            .chain(work::open_tasks(&todos).into_iter().map(task))
            .collect();
        let running = ongoing::running(&self.session.replayed().events).into_iter();
        open.extend(running.map(|task| Quote {
            source: QuoteSource::Background,
            text: line(&task.description, LINE_CHARS),
        }));
        let open_left_out = open.split_off(open.len().min(MAX_OPEN)).len();
        let asked = self.asked(answered, MAX_ENTRIES - open.len().max(1));
        let done: Vec<_> = todos
            .iter()
            .filter(|todo| todo.status == TodoStatus::Completed)
            .map(task)
            .collect();

        let rules = only_in_chat(prompts, &self.session.start_files()).into_iter();
        let rules = rules.map(|rule| Quote {
            source: QuoteSource::Prompt(rule.prompt, Channel::Turn),
            text: one_line(&rule.text),
        });
        let is_quoted = |rule: &Quote| {
            asked
                .iter()
                .chain(&open)
                .any(|quote| quote.text.contains(&rule.text))
        };
        let (rules, other_rules): (Vec<_>, Vec<_>) = rules.partition(is_quoted);

        let mut files = work::edited_files(calls);
        files.sort_by_key(|path| !path.starts_with(cwd));
        HandoffNote {
            title: line(
                self.transcript
                    .metadata
                    .name
                    .as_ref()
                    .unwrap_or(&self.transcript.metadata.id),
                LINE_CHARS,
            ),
            left_out: answered
                .iter()
                .filter(|prompt| !prompt.words.is_empty())
                .count()
                - asked.len(),
            asked,
            rules,
            rules_left_out: other_rules.len(),
            // The client logs HEAD where there is no branch, or no repository.
            branch: self
                .transcript
                .metadata
                .branch
                .clone()
                .filter(|branch| branch != "HEAD"),
            files_left_out: files.len().saturating_sub(MAX_FILES),
            files: files
                .iter()
                .take(MAX_FILES)
                .map(|path| paths::short(path, cwd, None))
                .collect(),
            last_test: self.last_test(),
            done: done[done.len().saturating_sub(MAX_DONE)..].to_vec(),
            last_reply: last_reply.map(|(prompt, text)| Quote {
                source: QuoteSource::Reply(prompt),
                text: line(text, REPLY_CHARS),
            }),
            open,
            open_left_out,
            resume: resume(cwd, &self.transcript.metadata.id),
        }
    }

    /// The prompts to quote. The first and the last request, the goal and the rules get the room
    /// before the rest, which go by the work that they set going.
    fn asked(&self, prompts: &[Prompt], max: usize) -> Vec<Quote> {
        let prompts: Vec<_> = prompts
            .iter()
            .filter(|prompt| !prompt.words.is_empty())
            .cloned()
            .collect();
        let quotes: Vec<_> = prompts
            .iter()
            .map(|prompt| quote(prompt, PROMPT_CHARS))
            .collect();
        let candidates = Candidates::new(quotes.iter().map(|quote| quote.text.as_str()));
        let work = work::work_set_by(&prompts, self.session.calls());
        let busiest = work.iter().copied().max().unwrap_or_default().max(1) as f64;
        let goals = work::goals(&prompts, self.session.calls()).map(|goal| Some(goal?.position));
        let ends = [
            prompts.iter().position(work::is_request),
            prompts.iter().rposition(work::is_request),
        ];
        let scores = (0..prompts.len()).map(|index| {
            let is_last = index + 1 == prompts.len();
            let is_anchor = is_last
                || ends.contains(&Some(index))
                || goals.contains(&Some(prompts[index].position));
            let rank = candidates.ranks[index];
            let wording = if rank >= RULE {
                RULE_SCORE
            } else {
                SCORE_PER_RANK * f64::from(rank)
            };
            let anchor = if is_anchor { ANCHOR_SCORE } else { 0.0 };
            let recency = (index as f64 / prompts.len() as f64).powi(2);
            anchor + wording + (work[index] as f64 / busiest).sqrt() + LATEST_SCORE * recency
        });
        let scores: Vec<_> = scores.collect();
        let kept = candidates.select(&scores, &vec![1; prompts.len()], max);
        let length = fair_length(
            kept.iter().map(|&index| utf16::len(&quotes[index].text)),
            ASKED_CHARS,
        );
        kept.into_iter()
            .map(|index| quote(&prompts[index], length.min(PROMPT_CHARS)))
            .collect()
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

    fn last_test(&self) -> Option<TestRun> {
        let calls = self.session.calls();
        calls.iter().enumerate().rev().find_map(|(index, call)| {
            let ToolAction::Shell { command, .. } = &call.action else {
                return None;
            };
            let test = shell::test_part(command)?;
            let (ending, output) = match self.transcript.outcome(call) {
                Some(Outcome::Refused) => return None,
                Some(Outcome::Failed { output }) => (Ending::Failed, output),
                Some(Outcome::Succeeded { output }) if test.decides_status => {
                    (Ending::Passed, output)
                }
                Some(Outcome::Succeeded { output }) => (Ending::StatusHidden, output),
                Some(Outcome::InBackground) | None => (Ending::Unknown, String::new()),
            };
            // Of a long script, the part from the tests on says the most.
            let start = if command.len() > LINE_CHARS {
                test.start
            } else {
                0
            };
            Some(TestRun {
                prompt: call.prompt,
                command: line(&command[start..], LINE_CHARS),
                ending,
                output: last_lines(&output),
                edited_since: work::edited_files(&calls[index..]).len(),
            })
        })
    }
}

fn quote(prompt: &Prompt, max: usize) -> Quote {
    let mut channel = prompt.channel.clone();
    if let Channel::Answer { question } = &mut channel {
        *question = line(question, LINE_CHARS);
    }
    let words = shorten_pastes(&secrets::mask(&prompt.words), PASTE_CHARS);
    Quote {
        source: QuoteSource::Prompt(prompt.number, channel),
        text: line(&words, max),
    }
}

fn task(todo: &Todo) -> Quote {
    Quote {
        source: QuoteSource::TaskList,
        text: line(&todo.subject, LINE_CHARS),
    }
}

/// `text` on one masked line of about `max` characters. It is masked first, as half a secret no
/// longer looks like one.
fn line(text: &str, max: usize) -> String {
    one_line(&shorten(&secrets::mask(text), max))
}

/// As many of the last lines of `output` as fit on one line.
fn last_lines(output: &str) -> String {
    let masked = secrets::mask(output);
    let plain = anstream::adapter::strip_str(&masked).to_string();
    let mut length = 0;
    let mut lines: Vec<_> = plain
        .lines()
        .rev()
        .map(one_line)
        .filter(|line| !line.is_empty())
        .take_while(|line| {
            let is_first = length == 0;
            length += line.len();
            is_first || length <= LINE_CHARS
        })
        .collect();
    lines.reverse();
    line(&lines.join(" / "), LINE_CHARS + LINE_CHARS / 2)
}

fn resume(cwd: &Path, id: &str) -> Option<String> {
    let dir = paths::native(cwd);
    let id = shell_word(id)?;
    if !paths::has_drive(&dir) {
        return Some(format!("cd {} && claude --resume {id}", shell_word(&dir)?));
    }
    // For PowerShell, whose first versions have no `&&`, and which takes ‘ and ’ for quotes too.
    let is_plain = id.chars().all(|ch| ch.is_ascii_alphanumeric() || ch == '-');
    let is_safe =
        is_plain && !dir.contains(|ch: char| ch.is_control() || ('‘'..='‛').contains(&ch));
    let literal = if dir.contains('[') {
        "-LiteralPath "
    } else {
        ""
    };
    is_safe.then(|| {
        format!(
            "cd {literal}'{}'; claude --resume {id}",
            dir.replace('\'', "''")
        )
    })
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
        for (dir, line) in [
            ("D:/my shop", Some(r"cd 'D:\my shop'; claude --resume 5e55")),
            (
                "D:/it's $x",
                Some(r"cd 'D:\it''s $x'; claude --resume 5e55"),
            ),
            (
                "D:/[id]",
                Some(r"cd -LiteralPath 'D:\[id]'; claude --resume 5e55"),
            ),
            ("D:/it’s; rm", None),
        ] {
            assert_eq!(resume(Path::new(dir), "5e55").as_deref(), line);
        }
    }
}
