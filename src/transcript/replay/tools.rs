//! The events of tool calls and their results: what they cost, and which files, skills and tasks
//! they concern.

use std::path::PathBuf;
use std::rc::Rc;

use super::state::{PendingCall, Replay};
use super::{media, owners};
use crate::piece::{Cause, Form, Piece};
use crate::spec::transcript::{TRANSCRIPT, ToolRole, server_name};
use crate::spec::{Kind, NAMES};
use crate::transcript::event::{AccessKind, SkillOrigin, SkillRun, Step, Task};
use crate::transcript::record::{Block, BlockKind, Record, ResultFields};
use crate::transcript::tool_call::{ToolAction, ToolCall};
use crate::transcript::{shell, user_text};

/// The skill that the result in this record says was launched.
pub(super) fn skill_launched_by(record: &Record) -> Option<String> {
    record.result.as_ref()?.command_name.clone()
}

pub(crate) fn call(replay: &mut Replay, block: Block) {
    let mut parameters = block.input.unwrap_or_default();
    let tool = block.name.unwrap_or_default();
    if let Some(added) = TRANSCRIPT.added_parameters.get(&tool)
        && added
            .last()
            .is_some_and(|last| parameters.0.contains_key(last))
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
    replay.made.push(Rc::clone(&call));
    let pending = pending(replay, call);
    let ToolCall { tool, action, .. } = &*pending.call;
    let piece = match action {
        ToolAction::Edit(path) => Piece::file(Kind::Edit, path, Cause::Model),
        _ => {
            // A task's own label would make a row of each call.
            let is_task = matches!(
                action,
                ToolAction::Delegate { .. } | ToolAction::ReadTask { .. }
            );
            let called = pending.label.as_ref().filter(|_| !is_task).unwrap_or(tool);
            Piece::new(Kind::ToolCall, "tool calls", Cause::Model)
                .with_label(Some(format!("calls of {called}")))
        }
    };
    replay.push(
        Piece {
            call: block.id.clone(),
            ..piece
        }
        .with_text(parameters.written(tool))
        .add_overhead(parameters.overhead(replay.spec.model.framing)),
    );
    let used = action.uses().map(|(kind, name)| (kind, name.to_owned()));
    let resources_of = || Some((Kind::McpListing, server_name(parameters.0.get("server")?)));
    if let Some((kind, name)) = used.or_else(resources_of) {
        replay.push(Step::Used { kind, name });
    }
    if let Some(id) = block.id {
        replay.calls.insert(id, pending);
    }
}

fn pending(replay: &Replay, call: Rc<ToolCall>) -> PendingCall {
    PendingCall {
        files: files_of(replay, &call),
        label: owners::of_call(replay, &call),
        call,
    }
}

/// Takes note of a command that the user ran with `!`.
pub(super) fn user_command(replay: &mut Replay, command: &str) {
    let action = ToolAction::UserShell {
        command: command.to_owned(),
    };
    replay.user_command = Some(pending(
        replay,
        Rc::new(ToolCall {
            tool: "Bash".to_owned(),
            action,
            ..ToolCall::default()
        }),
    ));
}

/// The empty piece of that command's output, if `text` is that. A file that it printed counts as
/// read.
pub(super) fn user_output(replay: &mut Replay, text: &str) -> Option<Piece> {
    let printed = user_text::tagged(text, &TRANSCRIPT.user_shell_output_tag)?;
    let mut pending = replay.user_command.take()?;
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
    match files.as_slice() {
        [(path, AccessKind::Read | AccessKind::Printed)] => {
            Piece::file(Kind::File, path, Cause::Conversation)
        }
        _ if call.tool.is_empty() => {
            Piece::new(Kind::ToolResult, "unknown tool", Cause::Conversation)
        }
        _ => {
            Piece::new(Kind::ToolResult, &call.tool, Cause::Conversation).with_label(label.clone())
        }
    }
}

pub(crate) fn result(replay: &mut Replay, block: Block, record: &Record) {
    let pending = block
        .id
        .as_ref()
        .and_then(|id| replay.calls.get(id))
        .cloned();
    if pending.is_none() && !replay.current.on_chain {
        return;
    }
    let mut pending = pending.unwrap_or_default();
    let fields = record.result.as_deref().cloned().unwrap_or_default();
    let failed = block.is_error == Some(true);
    if failed || !fields.has_touched() {
        pending.files.clear();
    }
    let (unseen, open_ended) = media::tokens(&replay.spec.model, &block.content.blocks);
    let loads_schema = block
        .content
        .blocks
        .iter()
        .any(|block| block.kind == BlockKind::ToolReference);
    let piece = if loads_schema {
        Piece::new(
            Kind::LoadedSchema,
            "loaded tool definitions",
            Cause::Conversation,
        )
    } else {
        empty_output(&pending)
    };
    let text = block.content.into_text();
    let ended_task = ended_task(&pending.call, &text, failed);
    let is_preview = TRANSCRIPT
        .cut_marks
        .iter()
        .any(|mark| text.starts_with(mark));
    let form = if is_preview {
        Form::Truncated
    } else {
        Form::Full
    };
    let piece = Piece {
        call: block.id,
        failed,
        open_ended,
        ..piece
    };
    replay.push(
        piece
            .with_text(text)
            .with_form(form)
            .add_overhead(unseen + replay.spec.model.framing.result),
    );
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
    let is_gone = failed && !output.starts_with(&TRANSCRIPT.refusal.lead);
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
            let printed = shell::printed_files(command)
                .into_iter()
                .filter_map(|written| shell_path(replay, &written));
            printed.map(|path| (path, AccessKind::Printed)).collect()
        }
        _ => Vec::new(),
    }
}

/// A path as the shell takes it. The home folder is the one in whose `.claude` the transcript lies.
fn shell_path(replay: &Replay, written: &str) -> Option<PathBuf> {
    let Some(below_home) = written.strip_prefix("~/") else {
        return Some(replay.path(written));
    };
    let home = replay
        .transcript
        .path
        .ancestors()
        .find(|dir| dir.ends_with(&NAMES.config_dir))?
        .parent()?;
    Some(replay.path(&home.join(below_home).to_string_lossy()))
}

/// What a call that succeeded means for the skills, the background tasks and the plan.
fn note_effects(replay: &mut Replay, pending: PendingCall, fields: ResultFields) {
    let status = fields.status.as_deref();
    if let Some(id) = fields.started_task().map(str::to_owned) {
        replay.tasks.insert(id.clone(), pending.clone());
        let call = &pending.call;
        let (description, command) = match &call.action {
            ToolAction::Shell {
                command,
                description,
                ..
            } => (description.clone(), Some(command.clone())),
            ToolAction::Delegate { description, .. } => (description.clone(), None),
            _ => (call.tool.clone(), None),
        };
        replay.push(Step::TaskStarted(Task {
            id,
            description,
            command,
            call: call.id.clone(),
        }));
    }
    let call = pending.call;
    match &call.action {
        ToolAction::InvokeSkill { name } if status != Some("forked") => {
            // The model may use a skill's other name. The result has the one that the skill's text
            // goes by.
            let name = fields.command_name.unwrap_or_else(|| name.clone());
            if let Some(pending) = call.id.as_ref().and_then(|id| replay.calls.get_mut(id)) {
                Rc::make_mut(&mut pending.call).action =
                    ToolAction::InvokeSkill { name: name.clone() };
            }
            replay.awaited_skill = Some(name.clone());
            replay.push(Step::Skill(SkillRun {
                name,
                path: None,
                text: None,
                origin: SkillOrigin::Invoked,
            }));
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
