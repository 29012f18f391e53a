//! The events of tool calls and their results: what they cost, who owns that, and which files,
//! skills and tasks they concern. Notices, selections and images get their owners and sizes here too.

use std::path::PathBuf;
use std::rc::Rc;

use base64::Engine;
use serde::Deserialize;

use super::state::{PendingCall, Replay};
use crate::piece::{Cause, Form, Piece};
use crate::spec::models::Model;
use crate::spec::transcript::{TRANSCRIPT, ToolRole, server_name};
use crate::spec::{ESTIMATES, Kind, NAMES};
use crate::tokens::Tokens;
use crate::transcript::event::{AccessKind, SkillOrigin, Step, Task};
use crate::transcript::record::{Block, BlockKind, Record, ResultFields};
use crate::transcript::tool_call::{CallStatus, ToolAction, ToolCall, mcp_tool};
use crate::transcript::user_text::Notification;
use crate::transcript::{shell, user_text};
use crate::workspace::tools::AGENT_TOOL;

pub(crate) fn call(replay: &mut Replay, block: Block) {
    let mut parameters = block.input.unwrap_or_default();
    let tool = block.name.unwrap_or_default();
    // The client logs some calls with parameters that the model never wrote.
    if let Some(added) = TRANSCRIPT.added_parameters.get(&tool)
        && added.last().is_some_and(|it| parameters.0.contains_key(it))
    {
        parameters.0.retain(|name, _| !added.contains(name));
    }
    let action = ToolAction::parse(&tool, &parameters, |written| replay.path(written));
    let call = Rc::new(ToolCall {
        id: block.id.clone(),
        tool,
        action,
        prompt: replay.current.prompt,
        position: replay.current.position,
    });
    replay.window.calls.push(Rc::clone(&call));
    let pending = pending(replay, call);
    let ToolCall { tool, action, .. } = &*pending.call;
    let mut piece = match action {
        ToolAction::Edit(path) => Piece::file(Kind::Edit, path, Cause::Model),
        _ => {
            let called = match action {
                // A task's own label would make a row of each call.
                ToolAction::Delegate { .. } | ToolAction::ReadTask { .. } => tool,
                _ => pending.label.as_ref().unwrap_or(tool),
            };
            Piece::new(Kind::ToolCall, "tool calls", Cause::Model)
                .with_label(Some(format!("calls of {called}")))
        }
    };
    piece.call = block.id.clone();
    piece.overhead = parameters.overhead(replay.spec.model.framing);
    replay.push(piece.with_text(parameters.written(tool)));
    let used = action.uses().map(|(kind, name)| (kind, name.to_owned()));
    // The tools that list and read resources name their server in a parameter.
    let resources_of = || Some((Kind::McpListing, server_name(parameters.0.get("server")?)));
    if let Some((kind, name)) = used.or_else(resources_of) {
        replay.push(Step::Used { kind, name });
    }
    if let Some(id) = block.id {
        replay.state.calls.insert(id, pending);
    }
}

fn pending(replay: &Replay, call: Rc<ToolCall>) -> PendingCall {
    PendingCall {
        files: files_of(replay, &call),
        label: label_of(replay, &call),
        call,
    }
}

/// Takes note of a command that the user ran with `!`.
pub(super) fn user_command(replay: &mut Replay, command: &str) {
    let mut call = ToolCall::by_user(command);
    call.tool = "Bash".to_owned();
    replay.state.user_command = Some(pending(replay, Rc::new(call)));
}

/// The empty piece of that command's output, if `text` is that. A file that it printed counts as
/// read.
pub(super) fn user_output(replay: &mut Replay, text: &str) -> Option<Piece> {
    let printed = user_text::tagged(text, &TRANSCRIPT.user_shell_output_tag)?;
    let mut pending = replay.state.user_command.take()?;
    // The client logs no exit status for it, so only output shows that it worked.
    if printed.is_empty() {
        pending.files.clear();
    }
    let piece = empty_output(&pending);
    for (path, kind) in pending.files {
        replay.note_access(path, kind);
    }
    Some(piece)
}

/// The output of a call belongs to the one file that it shows, or else to its tool.
fn empty_output(PendingCall { call, label, files }: &PendingCall) -> Piece {
    if let [(path, AccessKind::Read | AccessKind::Printed)] = files.as_slice() {
        return Piece::file(Kind::File, path, Cause::Conversation);
    }
    // Without a name, its call lies in an earlier window, or is lost.
    let tool = Some(call.tool.as_str()).filter(|tool| !tool.is_empty());
    let owner = tool.unwrap_or("unknown tool");
    Piece::new(Kind::ToolResult, owner, Cause::Conversation).with_label(label.clone())
}

pub(crate) fn result(replay: &mut Replay, block: Block, record: &Record) {
    let call = block.id.as_ref();
    let pending = call.and_then(|id| replay.state.calls.get(id)).cloned();
    if pending.is_none() && !replay.is_on_chain() {
        return;
    }
    let mut pending = pending.unwrap_or_default();
    let fields = record.result.as_deref().cloned().unwrap_or_default();
    let failed = block.is_error == Some(true);
    if failed || !fields.has_touched() {
        pending.files.clear();
    }
    let blocks = &block.content.blocks;
    let (unseen, open_ended) = media_tokens(&replay.spec.model, blocks);
    let mut piece = if blocks.iter().any(|it| it.kind == BlockKind::ToolReference) {
        let name = "loaded tool definitions";
        Piece::new(Kind::LoadedSchema, name, Cause::Conversation)
    } else {
        empty_output(&pending)
    };
    let text = block.content.into_text();
    let ended_task = ended_task(&pending.call, &text, failed);
    // Further on, such a mark may be part of what the tool printed.
    if TRANSCRIPT.cut_marks.iter().any(|it| text.starts_with(it)) {
        piece.form = Form::Truncated;
    }
    piece.call = block.id;
    piece.failed = failed;
    piece.open_ended = open_ended;
    piece.overhead = unseen + replay.spec.model.framing.result;
    replay.push(piece.with_text(text));
    if let Some(id) = ended_task {
        replay.push(Step::TaskEnded { id });
    }
    if failed {
        return;
    }
    // An image or a document is not remembered as a file.
    if unseen == 0 {
        for (path, kind) in pending.files.drain(..) {
            replay.note_access(path, kind);
        }
    }
    note_effects(replay, pending, fields);
}

/// The background task that a call's result shows to be over.
fn ended_task(call: &ToolCall, output: &str, failed: bool) -> Option<String> {
    // Unless the user refused it, a call on a task fails because there is none to stop or read.
    let is_gone = CallStatus::new(output, failed) == CallStatus::Failed;
    let has_ended =
        || user_text::tagged(output, "status").is_some_and(|it| TRANSCRIPT.ended_statuses.has(it));
    match &call.action {
        ToolAction::StopTask { id } if is_gone || !failed => Some(id.clone()),
        ToolAction::ReadTask { id } if is_gone || has_ended() => Some(id.clone()),
        _ => None,
    }
}

/// The files that a call reads or changes if it succeeds.
fn files_of(replay: &Replay, call: &ToolCall) -> Vec<(PathBuf, AccessKind)> {
    let prints_count = || {
        ToolRole::of_tool(&call.tool) == Some(ToolRole::Bash)
            && replay.spec.version >= TRANSCRIPT.printed_remembered_since
    };
    match &call.action {
        ToolAction::Read(path) => vec![(path.clone(), AccessKind::Read)],
        ToolAction::Edit(path) => vec![(path.clone(), AccessKind::Written)],
        ToolAction::Shell { command, .. } | ToolAction::UserShell { command } if prints_count() => {
            let printed = shell::printed_files(command).into_iter();
            printed
                .filter_map(|written| Some((shell_path(replay, &written)?, AccessKind::Printed)))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// A path as the shell takes it. The home folder is the one in whose `.claude` the transcript lies.
fn shell_path(replay: &Replay, written: &str) -> Option<PathBuf> {
    let Some(below_home) = written.strip_prefix("~/") else {
        return Some(replay.path(written));
    };
    let mut dirs = replay.transcript.path.ancestors();
    let home = dirs
        .find(|dir| dir.ends_with(&NAMES.config_dir))?
        .parent()?;
    Some(replay.path(&home.join(below_home).to_string_lossy()))
}

/// What a call that succeeded means for the skills, the background tasks and the plan.
fn note_effects(replay: &mut Replay, pending: PendingCall, fields: ResultFields) {
    let status = fields.status.as_deref();
    if let Some(id) = fields.started_task().map(str::to_owned) {
        replay.state.tasks.insert(id.clone(), pending.clone());
        let call = &pending.call;
        let description = match &call.action {
            ToolAction::Shell { description, .. } | ToolAction::Delegate { description, .. } => {
                description
            }
            _ => &call.tool,
        };
        replay.push(Step::TaskStarted(Task {
            id,
            description: description.clone(),
            command: call.action.command().map(str::to_owned),
            call: call.id.clone(),
        }));
    }
    let call = pending.call;
    match &call.action {
        // A skill that forks runs as a subagent, and its text never enters this window.
        ToolAction::InvokeSkill { name } if status != Some("forked") => {
            // The model may use a skill's other name. The result has the one that the skill's text
            // goes by.
            let name = fields.command_name.unwrap_or_else(|| name.clone());
            let calls = &mut replay.state.calls;
            if let Some(pending) = call.id.as_ref().and_then(|id| calls.get_mut(id)) {
                let name = name.clone();
                Rc::make_mut(&mut pending.call).action = ToolAction::InvokeSkill { name };
            }
            replay.note_skill(&name, None, SkillOrigin::Invoked);
            replay.state.awaited_skill = Some(name);
        }
        ToolAction::EndPlanning => {
            replay.push(Step::Plan {
                path: fields.file_path.map(|path| replay.path(&path)),
                text: fields.plan,
            });
            replay.push(Step::PlanModeEnded);
        }
        _ => {}
    }
}

/// What a call is about: `npm test`, `agent Explore: find the parser`, or `tracker: search`.
pub(super) fn label_of(replay: &Replay, call: &ToolCall) -> Option<String> {
    match &call.action {
        ToolAction::Shell { command, .. } => shell::name(command),
        ToolAction::UserShell { command } => Some(format!("!{}", shell::name(command)?)),
        ToolAction::Delegate { description, kind } => Some(agent(kind.as_deref(), description)),
        ToolAction::ReadTask { id } => replay.state.tasks.get(id)?.label.clone(),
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
    let Some(notice) = Notification::all(text).next() else {
        let tag = text.strip_prefix("<teammate-message");
        let sender = tag.and_then(|rest| rest.split('"').nth(1));
        let label = sender.map(|name| format!("teammate {name}"));
        return Piece::new(Kind::Reminder, "notices", Cause::Conversation).with_label(label);
    };
    let description = notice.description().unwrap_or(notice.task);
    let (tool, label) = match (replay.state.tasks.get(notice.task), notice.result()) {
        (Some(task), _) => (task.call.tool.as_str(), task.label.clone()),
        // The call that started it may lie in an earlier window.
        (None, Some(_)) => (AGENT_TOOL, Some(agent(None, description))),
        (None, None) => ("background tasks", None),
    };
    Piece::new(Kind::ToolResult, tool, Cause::Conversation).with_label(label)
}

/// Takes the editor's selection out of a prompt, as a piece of its own.
pub(super) fn take_selection(replay: &Replay, prompt: &mut String) -> Option<Piece> {
    let tag = &TRANSCRIPT.selection.tag;
    let heading = user_text::tagged(prompt, tag)?.lines().next()?;
    let path = heading.split_once(&TRANSCRIPT.selection.path_after);
    let piece = selection(replay, path.map(|(_, path)| path.trim_end_matches(':')));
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

/// The tokens of the blocks that are not text, and whether that figure is only a guess.
pub(super) fn media_tokens(model: &Model, blocks: &[Block]) -> (Tokens, bool) {
    let mut sum = 0;
    let mut is_guess = false;
    for block in blocks {
        let (known, usual) = match block.kind {
            BlockKind::Image => (
                image_start(block).and_then(|start| model.count_image(&start)),
                model.framing.max_image,
            ),
            BlockKind::Document => (None, ESTIMATES.unlogged_document),
            BlockKind::ToolReference => (None, ESTIMATES.unlogged_schema),
            _ => continue,
        };
        sum += known.unwrap_or(usual);
        is_guess |= known.is_none();
    }
    (sum, is_guess)
}

fn image_start(block: &Block) -> Option<Vec<u8>> {
    /// Enough of the encoded image to hold its header, past a photo's metadata.
    const HEADER_CHARS: usize = 1 << 17;
    #[derive(Deserialize)]
    struct ImageSource<'l> {
        #[serde(borrow)]
        data: std::borrow::Cow<'l, str>,
    }
    let ImageSource { data } = serde_json::from_str(block.source.as_ref()?.get()).ok()?;
    let start = data.get(..HEADER_CHARS).unwrap_or(&data);
    base64::engine::general_purpose::STANDARD.decode(start).ok()
}
