//! The texts of tool calls and their results. A change to a file counts once its call has succeeded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entry::{Call, Origin, Texts};
use crate::spec::transcript::{TRANSCRIPT, ToolRole};
use crate::text::json;
use crate::transcript::record::{Block, Parameters, ResultFields};
use crate::transcript::tool_call::{CallStatus, ToolAction, ToolCall};
use crate::transcript::user_text::Notification;
use crate::transcript::{shell, user_text};

/// It makes a path of the record at hand absolute.
pub(super) type Resolve<'r> = &'r dyn Fn(&str) -> PathBuf;

/// What later records need to know of the calls so far.
#[derive(Default)]
pub(super) struct Calls {
    /// Those that await their result, by id.
    open: FxHashMap<String, OpenCall>,
    /// The call that started each background task, by the task's id.
    tasks: FxHashMap<String, Arc<Call>>,
    user_command: Option<OpenCall>,
}

struct OpenCall {
    call: Arc<Call>,
    /// What it does to its file if it succeeds.
    changes: Texts,
    /// The file that it prints, if it is a command that does nothing else.
    prints: Option<PathBuf>,
}

impl Calls {
    pub(super) fn call(&mut self, block: Block, resolve: Resolve) -> (Origin, String) {
        let tool = block.name.unwrap_or_default();
        let mut parameters = block.input.unwrap_or_default();
        let action = ToolAction::parse(&tool, &parameters, resolve);
        let mut changes = Texts::new();
        let text = match &action {
            ToolAction::Shell { command, .. } => command.clone(),
            ToolAction::Read(path) => path.display().to_string(),
            ToolAction::Edit(path) => {
                changes = file_changes(path, &mut parameters);
                path.display().to_string()
            }
            ToolAction::Delegate { .. } => parameters.0.remove("prompt").unwrap_or_default(),
            _ => Vec::from_iter(parameters.0.values().map(String::as_str)).join("\n"),
        };
        // The output of a background task is that of the call which started it.
        let started = match &action {
            ToolAction::ReadTask { id } => self.tasks.get(id),
            _ => None,
        };
        // Nothing says whose output it is if the task began out of reach.
        let is_of_stranger =
            matches!(action, ToolAction::ReadTask { .. }) && started.is_none_or(|it| it.is_remote);
        let is_search = ToolRole::of_tool(&tool) == Some(ToolRole::Search);
        let mut subjects = TRANSCRIPT.subject_parameters.iter();
        let subject = started
            .map(|started| &started.subject)
            .or_else(|| subjects.find_map(|name| parameters.0.get(name)));
        let call = Arc::new(Call {
            id: block.id.clone(),
            subject: subject.cloned().unwrap_or_default(),
            is_remote: is_of_stranger || self.is_remote(&tool, &action, &text),
            searched: parameters.0.get("path").filter(|_| is_search).cloned(),
            tool,
            action,
            ..Call::default()
        });
        let open = OpenCall {
            prints: printed_file(&call, resolve),
            call: Arc::clone(&call),
            changes,
        };
        self.open.extend(block.id.map(|id| (id, open)));
        (Origin::Call(call), text)
    }

    pub(super) fn result(&mut self, block: Block, fields: Option<&ResultFields>) -> Texts {
        let Some(open) = block.id.and_then(|id| self.open.remove(&id)) else {
            return Texts::new();
        };
        _ = open.call.answered.set(());
        if let Some(task) = fields.and_then(ResultFields::started_task) {
            self.tasks.insert(task.to_owned(), Arc::clone(&open.call));
            let (call, status) = (open.call, CallStatus::Started);
            return vec![(Origin::Output { call, status }, String::new())];
        }
        let text = user_text::without_reminders(block.content.into_text());
        open.texts(text, block.is_error == Some(true))
    }

    /// A command that the user ran with `!`.
    pub(super) fn user_command(&mut self, command: &str, resolve: Resolve) -> (Origin, String) {
        let call = Arc::new(Call {
            action: ToolCall::by_user(command).action,
            subject: command.to_owned(),
            is_remote: shell::fetches(command) || self.names_foreign_file(command),
            ..Call::default()
        });
        self.user_command = Some(OpenCall {
            prints: printed_file(&call, resolve),
            call: Arc::clone(&call),
            changes: Texts::new(),
        });
        (Origin::Call(call), command.to_owned())
    }

    /// The client logs no exit status for it.
    pub(super) fn user_output(&mut self, output: &str, errors: &str) -> Texts {
        let Some(mut open) = self.user_command.take() else {
            return Texts::new();
        };
        _ = open.call.answered.set(());
        // With errors among it, the output is not the file's text.
        open.prints.take_if(|_| !errors.is_empty());
        open.texts(format!("{output}\n{errors}").trim().to_owned(), false)
    }

    /// How the background tasks ended of which `text` tells, with the answer of each subagent.
    pub(super) fn notices(&self, text: &str) -> Texts {
        let mut texts = Texts::new();
        for notice in Notification::all(text) {
            if let Some((call, status)) = self.tasks.get(notice.task).zip(notice.status()) {
                let status = if status == TRANSCRIPT.completed_status {
                    CallStatus::Succeeded
                } else {
                    CallStatus::Failed
                };
                let call = Arc::clone(call);
                texts.push((Origin::Output { call, status }, notice.summary().to_owned()));
            }
            if let Some(result) = notice.result() {
                let task = notice.description().unwrap_or(notice.task).to_owned();
                texts.push((Origin::Report { task }, result.to_owned()));
            }
        }
        texts
    }

    /// `text` is that of the call.
    fn is_remote(&self, tool: &str, action: &ToolAction, text: &str) -> bool {
        match action {
            ToolAction::CallServer { .. } => true,
            ToolAction::Edit(_) | ToolAction::Delegate { .. } => false,
            _ if self.names_foreign_file(text) => true,
            ToolAction::Shell { command, .. } => shell::fetches(command),
            _ => ToolRole::of_tool(tool) == Some(ToolRole::Fetch),
        }
    }

    /// The client saves a long result to a file, and nothing there says whose it was. The file of a
    /// background task is trusted only if a local command wrote it: a subagent's has all that it
    /// fetched.
    fn names_foreign_file(&self, text: &str) -> bool {
        let file = &TRANSCRIPT.task_output_file;
        let is_local = |call: &Arc<Call>| call.action.command().is_some() && !call.is_remote;
        let mut words = text.split(|ch: char| ch.is_whitespace() || "/\\\"';|)".contains(ch));
        let mut dir = "";
        words.any(|word| {
            let task = word.strip_suffix(&file.ending).filter(|_| dir == file.dir);
            // A path in a command may have two backslashes in a row.
            if !word.is_empty() {
                dir = word;
            }
            TRANSCRIPT.saved_result_dirs.has(word)
                || task.is_some_and(|id| !self.tasks.get(id).is_some_and(is_local))
        })
    }
}

impl OpenCall {
    fn texts(mut self, output: String, failed: bool) -> Texts {
        let call = self.call;
        let status = CallStatus::new(&output, failed);
        match (&call.action, self.prints) {
            // What came from another machine is never taken for the text of a local file.
            _ if failed || call.is_remote => vec![(Origin::Output { call, status }, output)],
            (ToolAction::Read(path), _) => numbered_runs(path, &output),
            (ToolAction::Edit(path), _) => {
                // Older clients show the lines around an edit.
                self.changes.extend(numbered_runs(path, &output));
                self.changes
            }
            (ToolAction::Delegate { description, .. }, _) => {
                let task = description.clone();
                vec![(Origin::Report { task }, output)]
            }
            (_, Some(path)) if shell::numbers_lines(&call.subject) => numbered_runs(&path, &output),
            (_, Some(path)) => vec![(Origin::Lines { path, first: None }, output)],
            _ => vec![(Origin::Output { call, status }, output)],
        }
    }
}

fn printed_file(call: &Call, resolve: Resolve) -> Option<PathBuf> {
    shell::plainly_printed(call.action.command()?).map(|written| resolve(&written))
}

/// What a Write, an Edit or a MultiEdit does.
fn file_changes(path: &Path, parameters: &mut Parameters) -> Texts {
    let path = path.to_owned();
    let edit = |old: &str, new: &str, everywhere| {
        let origin = Origin::Edited {
            path: path.clone(),
            old: old.to_owned(),
            everywhere,
        };
        (origin, new.to_owned())
    };
    let get = |name: &str| parameters.0.get(name).map(String::as_str);
    if let Some((old, new)) = get("old_string").zip(get("new_string")) {
        return vec![edit(old, new, get("replace_all") == Some("true"))];
    }
    if let Some(edits) = get("edits") {
        let edits: Vec<Value> = serde_json::from_str(edits).unwrap_or_default();
        let edits = edits.iter().map(|it| {
            let [old, new] = ["old_string", "new_string"].map(|name| json::text(&it[name]));
            edit(old, new, it["replace_all"] == true)
        });
        return edits.collect();
    }
    // A notebook is changed by the cell, after which none of its lines is known.
    let content = get("notebook_path").map(|_| String::new());
    let content = content.or_else(|| parameters.0.remove("content"));
    Vec::from_iter(content.map(|text| (Origin::Written { path }, text)))
}

/// Each run of consecutive lines in the numbered form in which the client shows a file. Its own
/// words around them have no number.
pub(super) fn numbered_runs(path: &Path, shown: &str) -> Texts {
    let mut runs = Texts::new();
    let mut next = None;
    for (number, line) in shown.lines().filter_map(split_number) {
        match runs.last_mut() {
            Some((_, text)) if next == Some(number) => text.extend([line, "\n"]),
            _ => {
                let (path, first) = (path.to_owned(), Some(number));
                runs.push((Origin::Lines { path, first }, format!("{line}\n")));
            }
        }
        next = number.checked_add(1);
    }
    runs
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let text = line[digits..].strip_prefix(TRANSCRIPT.number_separators.as_slice())?;
    Some((line[..digits].parse::<u32>().ok()? as usize, text))
}
