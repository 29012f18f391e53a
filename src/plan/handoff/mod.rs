//! A note to restart from. Every line of it is the transcript's own words, masked, under a heading that says whose.

mod excerpt;

use std::collections::HashSet;
use std::path::Path;

use excerpt::shortened;
pub use excerpt::{Quote, Source};

use super::quote::{after_client_lead, is_by_client, one_line};
use super::standing::only_in_chat;
use crate::paths;
use crate::piece::{Cause, Piece};
use crate::prose::{decisions, secrets};
use crate::rules::Kind;
use crate::session::history::{Act, Deed, Progress, Todo};
use crate::session::{About, Prompt, Step, Stretch};

/// The entries that fit in 40 lines beside the title, the headings and the command to resume.
const MOST_ENTRIES: usize = 24;
/// What each part may take. Standing instructions get the rest.
const MOST_DONE: usize = 4;
const MOST_DECISIONS: usize = 3;
const MOST_FILES: usize = 5;
const MOST_NEXT: usize = 3;
/// A prompt of fewer words, such as "yes, go on", states no goal.
const GOAL_WORDS: usize = 4;

#[derive(Clone, Debug)]
pub struct Note {
    pub title: String,
    pub goal: Vec<Quote>,
    pub done: Vec<Quote>,
    pub decisions: Vec<Quote>,
    pub instructions: Vec<Quote>,
    /// The earlier instructions for which there was no room.
    pub instructions_left_out: usize,
    /// Those that were changed come first.
    pub files: Vec<File>,
    pub next: Vec<Quote>,
    /// A shell command. None if the session's folder or id can't be given in one.
    pub resume: Option<String>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub is_edited: bool,
}

/// What a note is drawn from.
pub struct Record<'r> {
    pub about: &'r About,
    pub prompts: &'r [Prompt],
    pub deeds: &'r [Deed],
    pub stretch: &'r Stretch,
    /// What a new session loads anyway.
    pub start_files: &'r [Piece],
    pub cwd: &'r Path,
}

impl Record<'_> {
    pub fn note(&self) -> Note {
        let todos = task_list(self.deeds);
        let (goal, done, next) = (self.goal(), self.done(&todos), self.next(&todos));
        let (decisions, files) = (self.decisions(), self.files());
        let room = MOST_ENTRIES - goal.len() - done.len() - decisions.len() - files.len() - next.len();
        // A secret is masked before its prompt is split, since it can span sentences.
        let masked = |prompt: &Prompt| Prompt { words: secrets::mask(&prompt.words).into_owned(), ..prompt.clone() };
        let standing = only_in_chat(&self.prompts.iter().map(masked).collect::<Vec<_>>(), self.start_files);
        let shown = if standing.len() > room { room - 1 } else { standing.len() };
        let whole =
            standing.iter().map(|rule| Quote { source: Source::Prompt(rule.prompt), text: one_line(&rule.text) });
        Note {
            title: shortened(self.about.name.as_ref().unwrap_or(&self.about.id)),
            instructions: last(whole.collect(), shown),
            instructions_left_out: standing.len() - shown,
            resume: self.resume(),
            goal,
            done,
            decisions,
            files,
            next,
        }
    }

    fn resume(&self) -> Option<String> {
        let quoted = |word: &str| {
            let is_safe = !word.starts_with('-') && !word.contains(char::is_control);
            shlex::try_quote(word).ok().filter(|_| is_safe).map(String::from)
        };
        Some(format!("cd {} && claude --resume {}", quoted(&paths::spelt(self.cwd))?, quoted(&self.about.id)?))
    }

    /// The first request and the latest, since a long session drifts.
    fn goal(&self) -> Vec<Quote> {
        let is_request = |prompt: &&Prompt| prompt.words.split_whitespace().nth(GOAL_WORDS - 1).is_some();
        let mut requests = self.prompts.iter().filter(is_request).filter_map(asked);
        let first = requests.next().or_else(|| self.prompts.iter().find_map(asked));
        first.into_iter().chain(requests.next_back()).collect()
    }

    /// The finished tasks, or else how the last turns ended.
    fn done(&self, todos: &[Todo]) -> Vec<Quote> {
        let finished: Vec<_> = todos.iter().filter(|todo| todo.status == Progress::Completed).map(listed).collect();
        let closing = last(self.closing_replies(), MOST_DONE).into_iter();
        let reports: Vec<_> =
            closing.filter_map(|(prompt, reply)| Quote::opening(Source::Reply(prompt), reply)).collect();
        let room = MOST_DONE - reports.len().min(MOST_DONE / 2);
        let mut done = last(finished, room);
        done.extend(last(reports, MOST_DONE - done.len()));
        done
    }

    fn decisions(&self) -> Vec<Quote> {
        let typed = self.prompts.iter().filter(|prompt| !is_by_client(&prompt.words));
        let typed = typed.map(|prompt| (prompt.number, Source::Prompt(prompt.number), prompt.words.as_str()));
        let replied = self.replies().map(|(prompt, reply)| (prompt, Source::Reply(prompt), reply));
        let mut said: Vec<_> = typed.chain(replied).collect();
        said.sort_by_key(|(prompt, ..)| *prompt);
        let quotes = said.into_iter().flat_map(|(_, source, text)| {
            let found = decisions(&secrets::mask(text)).into_iter().map(shortened).collect::<Vec<_>>();
            found.into_iter().map(move |text| Quote { source, text })
        });
        let mut seen = HashSet::new();
        last(quotes.filter(|quote| seen.insert(quote.text.clone())).collect(), MOST_DECISIONS)
    }

    fn files(&self) -> Vec<File> {
        let edited = self.deeds.iter().rev().filter_map(|deed| match &deed.act {
            Act::Edited(path) => Some((path.as_path(), true)),
            _ => None,
        });
        let read = self.stretch.pieces().rev().filter(|piece| piece.kind == Kind::File);
        let mut seen = HashSet::new();
        let files = edited.chain(read.filter_map(|piece| Some((piece.path.as_deref()?, false))));
        let file = |(path, is_edited)| File { path: one_line(&paths::short(path, self.cwd, None)), is_edited };
        files.filter(|(path, _)| seen.insert(*path)).take(MOST_FILES).map(file).collect()
    }

    /// A prompt whose turn didn't finish, then the open tasks. With neither, how the last reply ends.
    fn next(&self, todos: &[Todo]) -> Vec<Quote> {
        let closing = self.closing_replies().pop();
        let is_open = |prompt: &&Prompt| closing.is_none_or(|(answered, _)| answered < prompt.number);
        let has_turns = self.stretch.pieces().any(|piece| piece.kind == Kind::Prompt);
        let unfinished = self.prompts.last().filter(|prompt| has_turns && is_open(prompt)).and_then(asked);
        let open = |status| todos.iter().filter(move |todo| todo.status == status).map(listed);
        let mut next: Vec<_> =
            unfinished.into_iter().chain(open(Progress::InProgress)).chain(open(Progress::Pending)).collect();
        if let Some((prompt, reply)) = closing.filter(|_| next.is_empty()) {
            next.extend(Quote::ending(Source::Reply(prompt), reply));
        }
        next.truncate(MOST_NEXT);
        next
    }

    fn replies(&self) -> impl Iterator<Item = (usize, &str)> {
        let pieces = self.stretch.events.iter().filter_map(|event| Some((event.prompt, event.piece()?)));
        pieces.filter(|(_, piece)| piece.kind == Kind::Reply).map(|(prompt, piece)| (prompt, piece.text()))
    }

    /// The reply that ended each turn. One that a call followed only said what was about to be done.
    fn closing_replies(&self) -> Vec<(usize, &str)> {
        let mut is_real = false;
        let mut written = Vec::new();
        for event in &self.stretch.events {
            match &event.step {
                Step::Response(response) => is_real = response.model.is_some(),
                Step::Sent(piece) if is_real && piece.cause == Cause::Model => written.push((event.prompt, piece)),
                _ => {}
            }
        }
        let endings = written.chunk_by(|one, next| one.0 == next.0).filter_map(|turn| turn.last().copied());
        endings.filter(|(_, piece)| piece.kind == Kind::Reply).map(|(prompt, piece)| (prompt, piece.text())).collect()
    }
}

/// The task list as it stands after `deeds`.
fn task_list(deeds: &[Deed]) -> Vec<Todo> {
    let mut todos = Vec::new();
    for deed in deeds {
        match &deed.act {
            Act::Listed(list) => todos.clone_from(list),
            Act::Added(todo) => todos.push(todo.clone()),
            Act::Moved { id, to } => todos.iter_mut().filter(|todo| todo.id == *id).for_each(|todo| todo.status = *to),
            _ => {}
        }
    }
    todos
}

fn listed(todo: &Todo) -> Quote {
    Quote { source: Source::TaskList, text: shortened(&todo.subject) }
}

fn asked(prompt: &Prompt) -> Option<Quote> {
    Quote::opening(Source::Prompt(prompt.number), after_client_lead(&prompt.words).unwrap_or(&prompt.words))
}

fn last<T>(mut all: Vec<T>, most: usize) -> Vec<T> {
    all.split_off(all.len().saturating_sub(most))
}
