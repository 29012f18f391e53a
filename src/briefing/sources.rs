//! Says where a text is from, in a briefing and in what `recall` finds.

use std::path::Path;

use super::shorten::GAP;
use crate::text::{format, paths, utf16};
use crate::transcript::CallStatus;
use crate::transcript::ToolAction;
use crate::transcript::history::{Call, Entry, Origin};

/// As much of a command or an address as tells it from others.
const SUBJECT_CHARS: usize = 100;

/// The source of an entry, or of a part of it that starts at this `line` of its file.
pub(crate) fn label(entry: &Entry, line: Option<usize>, cwd: &Path) -> String {
    match &entry.origin {
        Origin::User { .. } | Origin::Interruption => "the user's words".to_owned(),
        Origin::Plan => "the plan that opened this session".to_owned(),
        Origin::Reply => "your reply".to_owned(),
        Origin::Summary => "an earlier summary".to_owned(),
        Origin::Skill => "a skill".to_owned(),
        Origin::Report { task } => format!("report of the subagent `{}`", subject(task)),
        Origin::Call(call) if call.action.command().is_some() => {
            format!("a command that {}", runner(call))
        }
        Origin::Call(call) if matches!(call.action, ToolAction::Delegate { .. }) => {
            let task = subject(&call.subject);
            format!("what you asked of the subagent `{task}`")
        }
        Origin::Call(call) => format!("your call of {}", call.tool),
        Origin::Output { call, status } => {
            let status = how_it_ended(*status);
            let is_of_task = matches!(call.action, ToolAction::ReadTask { .. });
            if is_of_task || call.action.command().is_some() {
                format!("output of `{}`{status}", subject(&call.subject))
            } else {
                format!("result of {}{status}", call_name(call, cwd))
            }
        }
        Origin::Lines { path, .. } | Origin::Rule { path, .. } => place(path, line, cwd),
        Origin::Written { path } | Origin::Edited { path, .. } => {
            format!("what you wrote to {}", place(path, line, cwd))
        }
    }
}

pub(super) fn how_it_ended(status: CallStatus) -> &'static str {
    match status {
        CallStatus::Succeeded => "",
        CallStatus::Started => ", in the background",
        CallStatus::Failed => ", which failed",
        CallStatus::NotRun => ", which was not run",
        CallStatus::Unanswered => ", with no result so far",
        CallStatus::Refused => ", which the user refused",
    }
}

pub(super) fn place(path: &Path, line: Option<usize>, cwd: &Path) -> String {
    let path = paths::short(path, cwd, None);
    line.map_or_else(|| path.clone(), |line| format!("{path}:{line}"))
}

pub(super) fn runner(call: &Call) -> &'static str {
    match call.action {
        ToolAction::UserShell { .. } => "the user ran",
        _ => "you ran",
    }
}

/// A call's tool, and what it is about.
pub(super) fn call_name(call: &Call, cwd: &Path) -> String {
    match &call.action {
        ToolAction::Read(path) | ToolAction::Edit(path) => {
            format!("{} {}", call.tool, paths::short(path, cwd, None))
        }
        ToolAction::UpdateTodo { id, status } => format!("{} #{id}: {status}", call.tool),
        _ if call.subject.is_empty() => call.tool.clone(),
        _ => format!("{} `{}`", call.tool, subject(&call.subject))
            .trim_start()
            .to_owned(),
    }
}

/// The start of a command's first line. The lines of a script are never joined.
pub(crate) fn subject(text: &str) -> String {
    let text = text.trim();
    let start = utf16::prefix(text.lines().next().unwrap_or_default(), SUBJECT_CHARS);
    if start.len() < text.len() {
        format!("{start} {GAP}")
    } else {
        start.to_owned()
    }
}

pub(crate) fn ago(age: usize) -> String {
    match age {
        0 => "in your last step".to_owned(),
        _ => format!("{} ago", format::counted(age, "step")),
    }
}
