//! What is still under way when a compaction comes: the plan, the task list and background work.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use serde::Deserialize;

use crate::piece::{Cause, Piece};
use crate::spec::{Kind, Spec};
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
        events
            .iter()
            .fold(Self::default(), |known, event| match &event.step {
                Step::Plan { path, text } => Self {
                    path: path.clone().or(known.path),
                    text: text.clone().or(known.text),
                },
                Step::Forked => Self::default(),
                _ => known,
            })
    }

    pub fn piece(&self, spec: &Spec) -> Option<Rc<Piece>> {
        let name = if self.path.is_some() { "" } else { "plan" };
        let piece = Piece::new(Kind::Plan, name, Cause::Restored)
            .with_path(self.path.clone())
            .with_text(self.text.as_ref()?);
        Some(Rc::new(piece.add_overhead(
            spec.wrapper_tokens(spec.survival.wrapper_tokens.plan),
        )))
    }
}

/// The full reminder of plan mode, while that mode is on.
pub(crate) fn plan_mode(events: &[Event]) -> Option<Rc<Piece>> {
    let since_ended = events
        .iter()
        .rev()
        .take_while(|event| !matches!(event.step, Step::PlanModeEnded));
    let reminders = since_ended
        .filter_map(Event::piece)
        .filter(|piece| piece.kind == Kind::PlanMode);
    reminders.max_by_key(|piece| piece.text().len()).cloned()
}

/// An entry of the task list, as the client saves it.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct ListedTask {
    pub id: String,
    pub status: String,
    pub subject: String,
}

/// The reminder that shows the task list.
pub(crate) fn task_reminder(tasks: &[ListedTask], spec: &Spec) -> Rc<Piece> {
    let lines: String = tasks
        .iter()
        .map(|task| format!("#{}. [{}] {}\n", task.id, task.status, task.subject))
        .collect();
    let piece = Piece::new(Kind::Reminder, "task list", Cause::Restored).with_text(lines);
    Rc::new(piece.add_overhead(spec.wrapper_tokens(spec.survival.wrapper_tokens.task_list)))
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

/// The background commands and agents that have not reported their end.
pub(crate) fn running(events: &[Event]) -> Vec<Task> {
    let mut tasks = HashMap::new();
    for (place, event) in events.iter().enumerate() {
        match &event.step {
            Step::TaskStarted(task) => _ = tasks.entry(&task.id).or_insert((place, task)),
            Step::TaskEnded { id } => _ = tasks.remove(id),
            Step::Restart => tasks.clear(),
            _ => {}
        }
    }
    tasks
        .into_values()
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .cloned()
        .collect()
}

/// The note that says a task is still running.
pub(crate) fn note(task: &Task, spec: &Spec) -> Rc<Piece> {
    let command = task.command.as_deref().unwrap_or_default();
    let name = if task.description.is_empty() {
        command
    } else {
        &task.description
    };
    let piece = Piece::new(Kind::Task, name, Cause::Restored)
        .with_text(format!("{}\n{command}", task.description));
    Rc::new(piece.add_overhead(spec.wrapper_tokens(spec.survival.wrapper_tokens.task)))
}
