//! Gives the pieces that would be counted under a bare tool, or as a notice, an owner that a person
//! can act on.

use super::state::Replay;
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::transcript::notification::Notification;
use crate::transcript::tool_call::{ToolAction, ToolCall, mcp_tool};
use crate::transcript::{shell, user_text};
use crate::workspace::tools::AGENT_TOOL;

/// What a call is about: `npm test`, `agent Explore: find the parser`, or `tracker: search`.
pub(super) fn of_call(replay: &Replay, call: &ToolCall) -> Option<String> {
    match &call.action {
        ToolAction::Shell { command, .. } => shell::name(command),
        ToolAction::UserShell { command } => Some(format!("!{}", shell::name(command)?)),
        ToolAction::Delegate { description, kind } => Some(agent(kind.as_deref(), description)),
        ToolAction::ReadTask { id } => replay.tasks.get(id)?.label.clone(),
        _ => mcp_tool(&call.tool).map(|(server, tool)| format!("{server}: {tool}")),
    }
}

fn agent(kind: Option<&str>, description: &str) -> String {
    match kind.filter(|kind| *kind != TRANSCRIPT.default_agent) {
        Some(kind) => format!("agent {kind}: {description}"),
        None => format!("agent: {description}"),
    }
}

/// The empty piece of a message that is neither the user's nor a result.
pub(super) fn notice(replay: &Replay, text: &str) -> Piece {
    let output =
        |tool, label| Piece::new(Kind::ToolResult, tool, Cause::Conversation).with_label(label);
    if let Some(notice) = Notification::all(text).next() {
        // The call that started it may lie in an earlier window.
        return match (replay.tasks.get(notice.task), notice.result()) {
            (Some(task), _) => output(task.call.tool.as_str(), task.label.clone()),
            (None, Some(_)) => output(
                AGENT_TOOL,
                Some(agent(None, notice.description().unwrap_or(notice.task))),
            ),
            (None, None) => output("background tasks", None),
        };
    }
    let sender = text
        .strip_prefix("<teammate-message")
        .and_then(|rest| rest.split('"').nth(1));
    Piece::new(Kind::Reminder, "notices", Cause::Conversation)
        .with_label(sender.map(|name| format!("teammate {name}")))
}

/// Takes the editor's selection out of a prompt, as a piece of its own.
pub(super) fn take_selection(replay: &Replay, prompt: &mut String) -> Option<Piece> {
    let tag = &TRANSCRIPT.selection.tag;
    let heading = user_text::tagged(prompt, tag)?.lines().next()?;
    let path = heading
        .split_once(&TRANSCRIPT.selection.path_after)
        .map(|(_, path)| path.trim_end_matches(':'));
    let piece = selection(replay, path);
    let closing = format!("</{tag}>");
    let start = prompt.find(&format!("<{tag}>"))?;
    let end = start + prompt[start..].find(&closing)? + closing.len();
    Some(piece.with_text(prompt.drain(start..end).as_str()))
}

/// The empty piece of the editor's selection in the file at `path`.
pub(super) fn selection(replay: &Replay, path: Option<&str>) -> Piece {
    let name = path.and_then(|path| Some(replay.path(path).file_name()?.display().to_string()));
    Piece::new(Kind::Reminder, "editor selection", Cause::Conversation)
        .with_label(name.map(|name| format!("selection in {name}")))
}
