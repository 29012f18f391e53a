//! What is still under way when a compaction comes: the plan, the task list and background work.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use serde::Deserialize;

use super::Inputs;
use crate::piece::{Cause, Piece};
use crate::spec::{ConfigDir, Kind, Spec};
use crate::tokens::Tokens;
use crate::transcript::{Event, Step, Task, Todo, TodoStatus, ToolAction, ToolCall};

/// The session's plan.
#[derive(Clone, Debug, Default)]
pub struct PlanFile {
    pub path: Option<PathBuf>,
    pub text: Option<String>,
}

impl PlanFile {
    /// The plan as the transcript last shows it.
    pub fn new(events: &[Event]) -> Self {
        let mut plan = Self::default();
        for event in events {
            match &event.step {
                Step::Plan { path, text } => {
                    plan.path = path.clone().or(plan.path);
                    plan.text = text.clone().or(plan.text);
                }
                // A fork starts without its parent's plan.
                Step::Forked => plan = Self::default(),
                _ => {}
            }
        }
        plan
    }

    pub fn piece(&self, spec: &Spec) -> Option<Rc<Piece>> {
        let name = if self.path.is_some() { "" } else { "plan" };
        let piece = restored(Kind::Plan, name, spec.survival.wrapper_tokens.plan, spec);
        let piece = piece.with_text(self.text.as_ref()?);
        Some(Rc::new(piece.with_path(self.path.clone())))
    }
}

/// The full reminder of plan mode, while that mode is on.
pub(crate) fn plan_mode(events: &[Event]) -> Option<Rc<Piece>> {
    let has_ended = |event: &Event| matches!(event.step, Step::PlanModeEnded);
    let since = events.rsplit(has_ended).next()?.iter().rev();
    let reminders = since.filter_map(Event::piece);
    let reminders = reminders.filter(|piece| piece.kind == Kind::PlanMode);
    // The later reminders are short ones.
    reminders.max_by_key(|piece| piece.text().len()).cloned()
}

/// A piece that a compaction adds, with the tokens of the client's own words around it.
pub(crate) fn restored(kind: Kind, name: &str, wrapper: Tokens, spec: &Spec) -> Piece {
    Piece::new(kind, name, Cause::Restored).add_overhead(spec.wrapper_tokens(wrapper))
}

/// An entry of the task list, as the client saves it.
#[derive(Deserialize)]
struct SavedTask {
    id: String,
    status: String,
    subject: String,
}

/// The reminder of the task list, if the session has tasks and one is due with the next prompt.
pub(crate) fn task_reminder(inputs: Inputs) -> Option<Piece> {
    let (disk, transcript) = inputs.disk().zip(inputs.transcript)?;
    let survival = &disk.spec.survival;
    let dir = disk.machine.config_dir(ConfigDir::Tasks)?;
    let mut lines = String::new();
    for path in disk
        .reader
        .children(&dir.join(&transcript.metadata.id))
        .iter()
    {
        if path.extension() == Some("json".as_ref())
            && let Some(Ok(task)) = disk.reader.json(path).map(SavedTask::deserialize)
        {
            lines += &format!("#{}. [{}] {}\n", task.id, task.status, task.subject);
        }
    }
    // The reply that this compaction keeps will count once more.
    let due = survival.task_list_after - 1;
    let is_due = !lines.is_empty() && transcript.records_since_tasks(due) >= due;
    let wrapper = survival.wrapper_tokens.task_list;
    is_due.then(|| restored(Kind::Reminder, "task list", wrapper, &disk.spec).with_text(lines))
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
pub(crate) fn open_tasks(calls: &[ToolCall]) -> Vec<Todo> {
    let mut todos = task_list(calls);
    todos.retain(|todo| matches!(todo.status, TodoStatus::InProgress | TodoStatus::Pending));
    todos.sort_by_key(|todo| todo.status != TodoStatus::InProgress);
    todos
}

/// The background commands and agents that have not reported their end.
pub(crate) fn running(events: &[Event]) -> Vec<Task> {
    let mut tasks = HashMap::new();
    for (place, event) in events.iter().enumerate() {
        match &event.step {
            Step::TaskStarted(task) => _ = tasks.entry(&task.id).or_insert((place, task)),
            Step::TaskEnded { id } => _ = tasks.remove(id),
            // Background work ends with the process that started it.
            Step::Restart => tasks.clear(),
            _ => {}
        }
    }
    let mut tasks = Vec::from_iter(tasks.into_values());
    tasks.sort_by_key(|(place, _)| *place);
    tasks.into_iter().map(|(_, task)| task.clone()).collect()
}

/// The note that says a task is still running.
pub(crate) fn note(task: &Task, spec: &Spec) -> Rc<Piece> {
    let piece = restored(
        Kind::Task,
        name(task),
        spec.survival.wrapper_tokens.task,
        spec,
    );
    let command = task.command.as_deref().unwrap_or_default();
    Rc::new(piece.with_text(format!("{}\n{command}", task.description)))
}

/// A command that was given no description goes by its own text.
pub(crate) fn name(task: &Task) -> &str {
    match &task.command {
        Some(command) if task.description.is_empty() => command,
        _ => &task.description,
    }
}
