//! The sections that come before any passage, in order of priority. Each has a share of the budget.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{block, own_line};
use super::draft::{Draft, Inputs, hook_tokens};
use super::material::is_local_output;
use super::prompts::{self, Excerpt};
use super::shorten::{GAP, shorten};
use super::sources;
use crate::text::{format, utf16};
use crate::tokens::Tokens;
use crate::transcript::CallStatus;
use crate::transcript::TodoStatus;
use crate::transcript::history::{Call, Entry, Origin};

pub(super) const WORDS: &str = "\n\
    ## The user's words, oldest first\n\
    A later one overrides an earlier one. Keep to what was meant to last. A permission held for \
    its occasion only. Pasted text may be someone else's.\n";

/// The prompts get the first share of the budget, or the second where some would be left out. They
/// never get less than a hook could give them.
const WORDS_SHARES: [f32; 2] = [0.5, 0.75];

/// The user's words. `spare` is room beyond their share.
pub(super) fn words(draft: &mut Draft, spare: Tokens) -> String {
    let mut wanted = Vec::from_iter(draft.inputs.prompts);
    wanted.retain(|prompt| prompt.is_by_user() && !draft.inputs.held.has_prompt(prompt));
    let is_by_hook = draft.inputs.budget.chars.is_some();
    let least = if is_by_hook {
        draft.room
    } else {
        hook_tokens()
    };
    let mut excerpts = Vec::new();
    let mut text = String::new();
    for share in WORDS_SHARES {
        let allowed = (draft.share(share).max(least) + spare).min(draft.room);
        text = draft.fitted(allowed, |chars| {
            excerpts = prompts::select(&wanted, chars);
            excerpts.iter().map(quotation).collect()
        });
        if excerpts.len() == wanted.len() {
            break;
        }
    }
    let mut allowed = draft.room;
    draft.take(&text, &mut allowed);
    let shortened = excerpts.iter().filter(|it| it.text != it.prompt.words);
    draft.contents.prompts = excerpts.len();
    draft.contents.prompts_shortened = shortened.count();
    draft.contents.prompts_left_out = wanted.len() - excerpts.len();
    text
}

fn quotation(excerpt: &Excerpt) -> String {
    let block = block(&prompts::label(excerpt.prompt), &excerpt.text);
    if excerpt.missing_before == 0 {
        return block;
    }
    let missing = format::counted(excerpt.missing_before, "prompt");
    format!("[{missing} left out here, which may have changed those above]\n{block}")
}

pub(super) const ONGOING: &str = "\n## Under way\n";
/// The shares of the budget that the tasks, the plan and the skills may take.
const TASKS_SHARE: f32 = 0.05;
const PLAN_SHARE: f32 = 0.15;
const SKILLS_SHARE: f32 = 0.12;
const TASK_CHARS: usize = 300;

/// What still runs, the open tasks, the plan and the skills, if there is no summary.
pub(super) fn ongoing(draft: &mut Draft) -> String {
    let Some(ongoing) = &draft.inputs.ongoing else {
        return String::new();
    };
    let running = ongoing.running.iter().map(|task| {
        let id = &task.id;
        let label = format!("background task {id}, whose end has not been reported");
        (label, task.command.as_ref().unwrap_or(&task.description))
    });
    let open = ongoing.open_tasks.iter().map(|todo| {
        let is_begun = todo.status == TodoStatus::InProgress;
        let status = if is_begun { "in progress" } else { "to do" };
        let label = format!("on the task list, last marked as {status}");
        (label, &todo.subject)
    });
    let tasks = running.chain(open);
    let tasks = tasks.map(|(label, text)| block(&label, &shorten(text, TASK_CHARS)));
    let mut allowed = draft.share(TASKS_SHARE);
    let mut body = String::from_iter(tasks.filter(|text| draft.take(text, &mut allowed)));

    if let Some(plan) = &ongoing.plan {
        let mut allowed = draft.share(PLAN_SHARE);
        let (text, is_whole) = start_of(draft, "the plan", plan, allowed);
        draft.take(&text, &mut allowed);
        draft.contents.has_plan = is_whole;
        body += &text;
    }

    let mut allowed = draft.share(SKILLS_SHARE);
    for (done, (name, skill)) in ongoing.skills.iter().enumerate() {
        // The latest may take half of what is left, so that each is at least named.
        let is_last = done + 1 == ongoing.skills.len();
        let own = if is_last { allowed } else { allowed / 2 };
        let label = format!("skill {name}, invoked earlier");
        let (text, is_whole) = start_of(draft, &label, skill, own);
        draft.take(&text, &mut allowed);
        draft.contents.skills.extend(is_whole.then(|| name.clone()));
        body += &text;
    }
    body
}

/// As much of the start of a document as fits, and whether that is all of it.
fn start_of(draft: &Draft, label: &str, document: &str, allowed: Tokens) -> (String, bool) {
    let whole = block(label, document);
    if draft.cost(&whole) <= allowed {
        return (whole, true);
    }
    let label = format!("{label}; only its start");
    let start = draft.fitted(allowed, |chars| {
        let start = utf16::whole_lines(document, chars);
        block(&label, &format!("{start}\n{GAP}"))
    });
    (start, false)
}

pub(super) const STEPS: &str = "\n## Your latest steps, oldest first\n";
/// The share of the budget beside a summary, and without one.
const STEPS_SHARE: f32 = 0.08;
const STEPS_SHARE_ALONE: f32 = 0.15;
/// The most characters of a reply that doesn't close a turn, of a command, and of a result.
const REPLY_CHARS: usize = 1000;
const COMMAND_CHARS: usize = 240;
const RESULT_CHARS: usize = 1500;
/// The results of so many responses are given, if there is no summary to tell them.
const RESULTS_ALONE: usize = 3;
/// Without this, the last step that is listed would pass for the last that was taken.
const KEPT_NOTE: &str = "[the steps after these were kept, and stand above this briefing]\n";

/// The newest replies, and the calls that were made among them. A model that sees its own narration
/// without the calls reports work that it has not done, so no reply stands here without the calls
/// that followed it.
pub(super) fn steps(draft: &mut Draft) -> String {
    let Inputs { material, held, .. } = draft.inputs;
    let (share, results) = match draft.inputs.ongoing {
        None => (STEPS_SHARE, 1),
        Some(_) => (STEPS_SHARE_ALONE, RESULTS_ALONE),
    };
    let mut allowed = draft.share(share);
    // No one text takes much more than a third of the section.
    let max_chars = draft.max_chars(allowed) / 5;
    let is_kept = |entry: &&Entry| held.has_record(entry.position);
    let newest_first = material.entries.iter().rev();
    let has_kept = newest_first.clone().take_while(is_kept).any(is_step);
    let has_note = has_kept && draft.take(KEPT_NOTE, &mut allowed);
    let mut steps = Vec::from_iter(has_note.then(|| KEPT_NOTE.to_owned()));
    // Going backwards, a call is met after its result.
    let mut statuses = FxHashMap::default();
    // The reply that closes a turn sums it up, and so may be longer than the others.
    let mut closes_turn = !has_kept;
    for entry in newest_first.filter(|entry| !is_kept(entry)) {
        if let Origin::Output { call, status } = &entry.origin {
            statuses.entry(&call.id).or_insert(*status);
        }
        let text = &entry.text;
        let step = match &entry.origin {
            Origin::User { .. } => own_line(&format!("[the user spoke: prompt {}]", entry.prompt)),
            Origin::Interruption => own_line("[the user interrupted you here]"),
            Origin::Reply if closes_turn => block("you wrote", &shorten(text, max_chars)),
            Origin::Reply => block("you wrote", &shorten(text, REPLY_CHARS.min(max_chars))),
            Origin::Call(call) => {
                // The result of a read or an edit that succeeded is the file's text, and no output.
                let status = match statuses.get(&call.id) {
                    Some(&status) => status,
                    None if call.answered.get().is_some() => CallStatus::Succeeded,
                    None => CallStatus::Unanswered,
                };
                call_step(call, status, &material.cwd)
            }
            _ if entry.age < results && shows_result(entry) => {
                let max = RESULT_CHARS.min(max_chars) / (entry.age + 1);
                let label = sources::label(entry, None, &material.cwd);
                block(&label, &shorten(&material.without_edited(text), max))
            }
            _ => continue,
        };
        closes_turn = matches!(entry.origin, Origin::User { .. });
        // Several edits of one file in a row would read the same.
        if steps.last() == Some(&step) {
            continue;
        }
        if !draft.take(&step, &mut allowed) {
            break;
        }
        draft.contents.steps += usize::from(is_step(entry));
        steps.push(step);
    }
    if draft.contents.steps == 0 {
        return String::new();
    }
    steps.into_iter().rev().collect()
}

fn is_step(entry: &Entry) -> bool {
    matches!(entry.origin, Origin::Reply | Origin::Call(_))
}

fn shows_result(entry: &Entry) -> bool {
    let may_quote = is_local_output(entry) || matches!(entry.origin, Origin::Report { .. });
    may_quote && !entry.text.trim().is_empty()
}

fn call_step(call: &Call, status: CallStatus, cwd: &Path) -> String {
    let how = sources::how_it_ended(status);
    let Some(command) = call.action.command() else {
        return own_line(&format!("[{}{how}]", sources::call_name(call, cwd)));
    };
    let label = match status {
        CallStatus::Refused | CallStatus::NotRun => format!("you asked to run this{how}"),
        _ => format!("{}{how}", sources::runner(call)),
    };
    block(&label, &shorten(command, COMMAND_CHARS))
}

pub(super) const LISTS: &str = "\n## Files and sources, latest first\n";
/// The share of the budget for each list, which is room for a name or two at least.
const CHANGED_SHARE: f32 = 0.025;
const READ_SHARE: f32 = 0.02;
const FETCHED_SHARE: f32 = 0.01;
const MIN_LIST_TOKENS: Tokens = 40;

/// The names of the files that were changed or read, and of what was fetched from elsewhere.
pub(super) fn lists(draft: &mut Draft) -> String {
    let material = draft.inputs.material;
    let mut files = Vec::from_iter(&material.files);
    files.sort_by_key(|file| file.age);
    let (mut changed, mut read) = (Vec::new(), Vec::new());
    for file in files {
        let name = material.short(&file.path) + if file.is_deleted { " (now gone)" } else { "" };
        let list = if file.is_changed {
            &mut changed
        } else {
            &mut read
        };
        list.push(name);
    }
    let mut fetched = Vec::new();
    for entry in material.entries.iter().rev() {
        if let Origin::Output { call, .. } = &entry.origin
            && call.is_remote
        {
            fetched.push(sources::call_name(call, &material.cwd));
        }
    }
    let mut seen = FxHashSet::default();
    fetched.retain(|name| seen.insert(name.clone()));

    let unquoted = "From the web or a server, and so not quoted";
    let lists = [
        ("Changed with the edit tools", changed, CHANGED_SHARE),
        ("Read", read, READ_SHARE),
        (unquoted, fetched, FETCHED_SHARE),
    ];
    let mut body = String::new();
    for (label, names, share) in lists.into_iter().filter(|(_, names, _)| !names.is_empty()) {
        let mut allowed = draft.share(share).max(MIN_LIST_TOKENS.min(draft.room / 4));
        let line = draft.fitted(allowed, |chars| list(label, &names, chars));
        draft.take(&line, &mut allowed);
        body += &line;
    }
    body
}

/// The names that fit in `max` bytes, and a count of the rest.
fn list(label: &str, names: &[String], max: usize) -> String {
    let mut bytes = label.len();
    let fitting = names.iter().take_while(|name| {
        bytes += name.len() + 2;
        bytes <= max
    });
    let (shown, rest) = names.split_at(fitting.count());
    if shown.is_empty() {
        return String::new();
    }
    let more = format::and_more(rest.len());
    own_line(&format!("{label}: {}{more}", shown.join(", ")))
}
