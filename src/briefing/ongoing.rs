//! The section on what is under way. The client restores this after its own summary, and not after
//! an instant compaction.

use super::block::block;
use super::draft::Draft;
use super::shorten::{GAP, shorten};
use crate::text::utf16;
use crate::tokens::Tokens;
use crate::transcript::{Task, Todo, TodoStatus};

pub(super) const HEADING: &str = "\n## Under way\n";
/// The shares of the budget that the tasks, the plan and the skills may take.
const TASKS_SHARE: f32 = 0.05;
const PLAN_SHARE: f32 = 0.15;
const SKILLS_SHARE: f32 = 0.12;
const TASK_CHARS: usize = 300;

#[derive(Debug, Default)]
pub(crate) struct Ongoing {
    /// Each with its name, latest first.
    pub skills: Vec<(String, String)>,
    pub plan: Option<String>,
    pub open_tasks: Vec<Todo>,
    pub running: Vec<Task>,
}

pub(super) fn write(draft: &mut Draft, ongoing: &Ongoing) -> String {
    let mut body = String::new();
    let mut allowed = draft.share(TASKS_SHARE);
    let tasks = ongoing
        .running
        .iter()
        .map(running)
        .chain(ongoing.open_tasks.iter().map(open_task));
    body.extend(tasks.filter(|text| draft.take(text, &mut allowed)));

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
        let own = if done + 1 == ongoing.skills.len() {
            allowed
        } else {
            allowed / 2
        };
        let (text, is_whole) =
            start_of(draft, &format!("skill {name}, invoked earlier"), skill, own);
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
        block(
            &label,
            &format!("{}\n{GAP}", utf16::whole_lines(document, chars)),
        )
    });
    (start, false)
}

fn running(task: &Task) -> String {
    let label = format!(
        "background task {}, whose end has not been reported",
        task.id
    );
    block(
        &label,
        &shorten(
            task.command.as_ref().unwrap_or(&task.description),
            TASK_CHARS,
        ),
    )
}

fn open_task(todo: &Todo) -> String {
    let is_begun = todo.status == TodoStatus::InProgress;
    let label = if is_begun {
        "on the task list, last marked as in progress"
    } else {
        "on the task list, last marked as to do"
    };
    block(label, &shorten(&todo.subject, TASK_CHARS))
}
