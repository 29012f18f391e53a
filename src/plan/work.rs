//! The work of a session, from facts: which prompts set it, which tasks are open, and how the last test ended.

use std::collections::HashSet;
use std::path::Path;

use crate::prose::standing::{Gist, gists, instructions, is_question};
use crate::rules::planning::Planning;
use crate::session::Prompt;
use crate::session::history::{Act, Deed, Progress, Todo};

/// A shorter prompt, such as "go on" or "commit and push", carries on what an earlier one set. Scripts without spaces
/// say as much in a third of the characters, and take three bytes for each.
const MIN_REQUEST_BYTES: usize = 32;
/// The same for one that opens with "yes" or a number, and so answers the model.
const MIN_REPLY_BYTES: usize = 160;
/// An edit or a subagent's run says more about a prompt than a command does.
const CHANGE_WEIGHT: usize = 3;
/// Each try reads all later prompts.
const MAX_GOALS_TRIED: usize = 5;

/// Whether a prompt says enough to set work going by itself.
pub fn is_request(prompt: &Prompt) -> bool {
    let first_word = prompt.words.split(|ch: char| !ch.is_alphanumeric()).next().unwrap_or_default();
    let is_reply = first_word.eq_ignore_ascii_case("yes") || first_word.parse::<u8>().is_ok();
    prompt.opens_turn() && prompt.words.len() >= if is_reply { MIN_REPLY_BYTES } else { MIN_REQUEST_BYTES }
}

/// How much work each of `prompts` set going. The work of a turn such as "go on" counts for the request before it.
pub fn work_set_by(prompts: &[Prompt], deeds: &[Deed]) -> Vec<usize> {
    let mut by_turn = vec![0; prompts.last().map_or(0, |last| last.number) + 1];
    for deed in deeds {
        let is_change = matches!(deed.act, Act::Edited(_) | Act::Delegated { .. });
        if let Some(work) = by_turn.get_mut(deed.prompt) {
            *work += if is_change { CHANGE_WEIGHT } else { 1 };
        }
    }
    let mut work = vec![0; prompts.len()];
    let mut request = None;
    for (index, prompt) in prompts.iter().enumerate().filter(|(_, prompt)| prompt.opens_turn()) {
        if is_request(prompt) || request.is_none() {
            request = Some(index);
        }
        work[request.unwrap_or(index)] += by_turn[prompt.number];
    }
    work
}

/// The request that opened the work, and the one that set the work in hand: the latest that led to a fair share of
/// what the busiest one did.
pub fn goals<'p>(prompts: &'p [Prompt], deeds: &[Deed]) -> [Option<&'p Prompt>; 2] {
    let work = work_set_by(prompts, deeds);
    let most = work.iter().copied().max().unwrap_or_default();
    let is_goal = |&index: &usize| {
        let words = &prompts[index].words;
        !is_bare_rule(words) && !is_taken_back(words, &prompts[index + 1..])
    };
    let requests = (0..prompts.len()).filter(|&index| is_request(&prompts[index]));
    let first = requests.clone().take(MAX_GOALS_TRIED).find(is_goal);
    // The work after a question was set by the "yes" that followed its answer, which says nothing by itself.
    let busy = requests.rev().filter(|&index| work[index] * 4 > most && !is_question(&prompts[index].words));
    let latest = busy.take(MAX_GOALS_TRIED).find(is_goal).filter(|latest| Some(*latest) != first);
    [first, latest].map(|index| index.map(|index| &prompts[index]))
}

/// Whether a prompt is rules alone, and so asks for no work.
fn is_bare_rule(words: &str) -> bool {
    instructions(words).len() >= gists(words).len().max(1)
}

/// Whether one of the `later` prompts may have taken back what `words` ask. "Never mind" names nothing, so it is
/// taken to mean the prompt just before it, or a rule.
pub fn is_taken_back(words: &str, later: &[Prompt]) -> bool {
    let own = gists(words);
    let rules: Vec<_> = instructions(words).into_iter().map(Gist::new).collect();
    later.iter().enumerate().any(|(distance, prompt)| {
        gists(&prompt.words).iter().any(|gist| {
            let is_meant = distance == 0 || !rules.is_empty() && gist.stems().next().is_none();
            gist.withdraws && (is_meant || own.iter().any(|own| gist.overrides(own)))
                || rules.iter().any(|rule| gist.overrides(rule))
        })
    })
}

/// The task list as it stands after `deeds`.
pub fn task_list(deeds: &[Deed]) -> Vec<Todo> {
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

/// The tasks that are still to do, those under way first.
pub fn open_tasks(todos: &[Todo]) -> Vec<&Todo> {
    let with = |status| todos.iter().filter(move |todo| todo.status == status);
    with(Progress::InProgress).chain(with(Progress::Pending)).collect()
}

/// The files that `deeds` edited, each once and latest first.
pub fn edited_files(deeds: &[Deed]) -> Vec<&Path> {
    let mut seen = HashSet::new();
    let edited =
        deeds.iter().rev().filter_map(|deed| if let Act::Edited(path) = &deed.act { Some(&**path) } else { None });
    edited.filter(|path| seen.insert(*path)).collect()
}

/// The first part of a shell command that runs tests, such as the second of `cd web && npm run test:unit`.
pub fn test_part(command: &str) -> Option<&str> {
    // A here-document holds text, such as a commit's message, and no commands.
    let mut delimiter = None;
    let lines = command.lines().filter(|line| match delimiter {
        Some(word) => {
            delimiter = Some(word).filter(|word| line.trim() != *word);
            false
        }
        None => {
            let after =
                line.split_once("<<").and_then(|(_, after)| after.trim_start_matches('-').split_whitespace().next());
            delimiter = after.map(|word| word.trim_matches(['\'', '"']));
            true
        }
    });
    lines.flat_map(|line| line.split(['&', ';', '|', '('])).map(str::trim).find(|part| runs_tests(part))
}

fn runs_tests(simple_command: &str) -> bool {
    let tools = &Planning::latest().tools;
    let is_lead = |word: &&str| {
        word.contains('=') || word.starts_with(char::is_numeric) || ["time", "timeout", "env"].contains(word)
    };
    let mut words = simple_command.split_whitespace().skip_while(is_lead);
    let program = words.next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    let is_test_program = |word: &str| tools.test_programs.iter().any(|known| known == word);
    let is_test_task =
        |word: &str| word.split([':', '-', '_']).any(|part| ["test", "tests", "unittest"].contains(&part));
    let tasks = words.filter(|word| !word.starts_with('-')).take(2);
    let mut tasks = tasks.take_while(|task| !["install", "add"].contains(task));
    let is_runner = tools.task_runners.iter().any(|runner| runner == program);
    let only_lists =
        ["--collect-only", "--no-run", "--list", "--help"].iter().any(|flag| simple_command.contains(flag));
    !only_lists
        && (is_test_program(program) || is_runner && tasks.any(|task| is_test_task(task) || is_test_program(task)))
}

#[cfg(test)]
mod tests {
    use super::test_part;

    #[test]
    fn a_test_command_is_known_by_its_program_or_task() {
        for command in
            ["cd web && npm run test:unit", "CI=1 go test ./... | tail", "python -m pytest", "./gradlew test"]
        {
            assert!(test_part(command).is_some(), "{command}");
        }
        for command in ["cat a_test.go", "git commit -m 'go test'", "npm install jest", "go vet ./test/", "test -f a"] {
            assert!(test_part(command).is_none(), "{command}");
        }
    }
}
