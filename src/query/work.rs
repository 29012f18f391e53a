//! The work of a session, from facts: which prompts set it, which files it changed, and which tasks
//! are open.

use std::collections::HashSet;
use std::path::Path;

use crate::prose::standing::{Gist, gists, instructions, is_question};
use crate::transcript::{Prompt, Todo, TodoStatus, ToolAction, ToolCall};

/// A shorter prompt, such as "go on" or "commit and push", carries on what an earlier one set.
/// Scripts without spaces say as much in a third of the characters, and take three bytes for each.
const MIN_REQUEST_BYTES: usize = 32;
/// The same for one that opens with "yes" or a number, and so answers the model.
const MIN_REPLY_BYTES: usize = 160;
/// An edit or a subagent's run says more about a prompt than a command does.
const CHANGE_WEIGHT: usize = 3;
/// Each try reads all later prompts.
const MAX_GOALS_TRIED: usize = 5;

/// Whether a prompt says enough to set work going by itself.
pub(crate) fn is_request(prompt: &Prompt) -> bool {
    let first_word = prompt
        .words
        .split(|ch: char| !ch.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let is_reply = first_word.eq_ignore_ascii_case("yes") || first_word.parse::<u8>().is_ok();
    prompt.opens_turn()
        && prompt.words.len()
            >= if is_reply {
                MIN_REPLY_BYTES
            } else {
                MIN_REQUEST_BYTES
            }
}

/// How much work each of `prompts` set going. The work of a turn such as "go on" counts for the
/// request before it.
pub(crate) fn work_set_by(prompts: &[Prompt], calls: &[ToolCall]) -> Vec<usize> {
    let mut by_turn = vec![0; prompts.last().map_or(0, |last| last.number) + 1];
    for call in calls {
        if let Some(work) = by_turn.get_mut(call.prompt) {
            *work += weight(&call.action);
        }
    }
    let mut work = vec![0; prompts.len()];
    let mut request = None;
    for (index, prompt) in prompts
        .iter()
        .enumerate()
        .filter(|(_, prompt)| prompt.opens_turn())
    {
        if is_request(prompt) || request.is_none() {
            request = Some(index);
        }
        work[request.unwrap_or(index)] += by_turn[prompt.number];
    }
    work
}

/// The request that opened the work, and the one that set the work in hand: the latest that led to
/// a fair share of what the busiest one did.
pub(crate) fn goals<'p>(prompts: &'p [Prompt], calls: &[ToolCall]) -> [Option<&'p Prompt>; 2] {
    let work = work_set_by(prompts, calls);
    let busiest = work.iter().copied().max().unwrap_or_default();
    let is_goal = |&index: &usize| {
        let words = &prompts[index].words;
        !is_bare_rule(words) && !is_taken_back(words, &prompts[index + 1..])
    };
    let requests = (0..prompts.len()).filter(|&index| is_request(&prompts[index]));
    let first = requests.clone().take(MAX_GOALS_TRIED).find(is_goal);
    // The work after a question was set by the "yes" that followed its answer, which says nothing
    // by itself.
    let busy = requests
        .rev()
        .filter(|&index| work[index] * 4 > busiest && !is_question(&prompts[index].words));
    let latest = busy
        .take(MAX_GOALS_TRIED)
        .find(is_goal)
        .filter(|latest| Some(*latest) != first);
    [first, latest].map(|index| index.map(|index| &prompts[index]))
}

/// Whether a prompt is rules alone, and so asks for no work.
fn is_bare_rule(words: &str) -> bool {
    instructions(words).len() >= gists(words).len().max(1)
}

/// Whether one of the `later` prompts may have taken back what `words` ask. "Never mind" names
/// nothing, so it is taken to mean the prompt just before it, or a rule.
pub(crate) fn is_taken_back(words: &str, later: &[Prompt]) -> bool {
    let own = gists(words);
    let rules: Vec<_> = instructions(words).into_iter().map(Gist::new).collect();
    later.iter().enumerate().any(|(distance, prompt)| {
        prompt.gists().iter().any(|gist| {
            let is_meant = distance == 0 || !rules.is_empty() && gist.stems().next().is_none();
            gist.withdraws && (is_meant || own.iter().any(|own| gist.overrides(own)))
                || rules.iter().any(|rule| gist.overrides(rule))
        })
    })
}

/// The task list as it stands after `calls`.
pub(crate) fn task_list(calls: &[ToolCall]) -> Vec<Todo> {
    let mut todos = Vec::new();
    for call in calls {
        match &call.action {
            ToolAction::SetTodos(list) => todos.clone_from(list),
            ToolAction::AddTodo(todo) => todos.push(todo.clone()),
            ToolAction::UpdateTodo { id, status } => todos
                .iter_mut()
                .filter(|todo| todo.id == *id)
                .for_each(|todo| todo.status = *status),
            _ => {}
        }
    }
    todos
}

/// The tasks that are still to do, those under way first.
pub(crate) fn open_tasks(todos: &[Todo]) -> Vec<&Todo> {
    let with = |status| todos.iter().filter(move |todo| todo.status == status);
    with(TodoStatus::InProgress)
        .chain(with(TodoStatus::Pending))
        .collect()
}

/// The files that `calls` edited, each once and latest first.
pub(crate) fn edited_files(calls: &[ToolCall]) -> Vec<&Path> {
    let mut seen = HashSet::new();
    let edited = calls.iter().rev().filter_map(|call| {
        if let ToolAction::Edit(path) = &call.action {
            Some(&**path)
        } else {
            None
        }
    });
    edited.filter(|path| seen.insert(*path)).collect()
}

/// How much a call says of the prompt that led to it. Looking around says nothing.
fn weight(action: &ToolAction) -> usize {
    match action {
        ToolAction::Edit(_) | ToolAction::Delegate { .. } => CHANGE_WEIGHT,
        ToolAction::Shell { .. }
        | ToolAction::CallServer { .. }
        | ToolAction::SetTodos(_)
        | ToolAction::AddTodo(_)
        | ToolAction::UpdateTodo { .. } => 1,
        _ => 0,
    }
}
