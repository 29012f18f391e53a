//! The events of tool calls and their results: what they cost, and which files, skills and tasks
//! they concern.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::media;
use super::state::{PendingCall, Replay};
use crate::piece::{Cause, Form, Piece};
use crate::spec::transcript::{TRANSCRIPT, ToolRole};
use crate::spec::{Kind, NAMES};
use crate::tokens::Tokens;
use crate::transcript::event::{AccessKind, SkillOrigin, SkillRun, Step, Task};
use crate::transcript::record::{Block, Record};
use crate::transcript::tool_call::{ToolAction, ToolCall};
use crate::transcript::{shell, tool_call};

/// The fields of `toolUseResult` that say what a call set in motion.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResultFields {
    #[serde(rename = "type")]
    kind: Option<String>,
    status: Option<String>,
    command_name: Option<String>,
    background_task_id: Option<String>,
    agent_id: Option<String>,
    plan: Option<String>,
    file_path: Option<String>,
    /// Why a command's exit status is no failure, such as that a search found nothing.
    return_code_interpretation: Option<String>,
}

impl ResultFields {
    fn new(record: &Record) -> Self {
        let logged = record
            .tool_use_result
            .map(RawValue::get)
            .filter(|logged| logged.starts_with('{'));
        logged
            .and_then(|logged| serde_json::from_str(logged).ok())
            .unwrap_or_default()
    }

    /// Whether a call that names a file came to show or change it. A repeated Read can get a note
    /// instead.
    fn has_touched(&self) -> bool {
        self.background_task_id.is_none()
            && self.return_code_interpretation.is_none()
            && self.kind.as_deref() != Some("file_unchanged")
    }
}

pub(crate) fn call(replay: &mut Replay, block: Block) {
    let parameters = tool_call::parameters(&block);
    let tool = block.name.unwrap_or_default();
    let action = ToolAction::parse(&tool, &parameters, |written| replay.path(written));
    let piece = match &action {
        ToolAction::Edit(path) => Piece::file(Kind::Edit, path, Cause::Model),
        _ => Piece::new(Kind::ToolCall, "tool calls", Cause::Model),
    };
    let text = parameters.iter().fold(tool.clone(), |text, (key, value)| {
        text + "\n" + key + ": " + value
    });
    let framing = replay.spec.model.framing;
    let overhead = framing.call + framing.parameter * parameters.len() as Tokens;
    replay.push(
        Piece {
            call: block.id.clone(),
            ..piece
        }
        .with_text(text)
        .add_overhead(overhead),
    );
    if let Some(id) = block.id {
        let call = ToolCall {
            id: Some(id.clone()),
            tool,
            action,
            prompt: replay.current.prompt,
            position: replay.current.position,
        };
        let files = files_of(replay, &call);
        replay.calls.insert(id, PendingCall { call, files });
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
    let PendingCall { call, mut files } = pending.unwrap_or_default();
    let fields = ResultFields::new(record);
    if !fields.has_touched() {
        files.clear();
    }
    let failed = block.is_error == Some(true);
    let (unseen, open_ended) = media::tokens(&replay.spec.model, &block.content.blocks);
    let loads_schema = block
        .content
        .blocks
        .iter()
        .any(|block| block.kind == "tool_reference");
    let piece = match files.as_slice() {
        _ if loads_schema => Piece::new(
            Kind::LoadedSchema,
            "loaded tool definitions",
            Cause::Conversation,
        ),
        [(path, AccessKind::Read | AccessKind::Printed)] if !failed => {
            Piece::file(Kind::File, path, Cause::Conversation)
        }
        _ if call.tool.is_empty() => {
            Piece::new(Kind::ToolResult, "unknown tool", Cause::Conversation)
        }
        _ => Piece::new(Kind::ToolResult, &call.tool, Cause::Conversation),
    };
    let text = block.content.into_text();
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
    if failed {
        return;
    }
    // An image or a document is not remembered as a file.
    if unseen == 0 {
        for (path, kind) in files {
            replay.note_access(path, kind);
        }
    }
    note_effects(replay, call, fields);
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
        ToolAction::Shell { command, .. } if prints_count() => {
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
fn note_effects(replay: &mut Replay, call: ToolCall, fields: ResultFields) {
    let status = fields.status.as_deref();
    let launched_agent = if status == Some("async_launched") {
        fields.agent_id
    } else {
        None
    };
    if let Some(id) = fields.background_task_id.or(launched_agent) {
        let (description, command) = match &call.action {
            ToolAction::Shell {
                command,
                description,
                ..
            } => (description.clone(), Some(command.clone())),
            ToolAction::Delegate { description } => (description.clone(), None),
            _ => (call.tool.clone(), None),
        };
        replay.push(Step::TaskStarted(Task {
            id,
            description,
            command,
            call: call.id.clone(),
        }));
    }
    match call.action {
        ToolAction::InvokeSkill { name } if status != Some("forked") => {
            // The model may use a skill's other name. The result has the one that the skill's text
            // goes by.
            let name = fields.command_name.unwrap_or(name);
            if let Some(pending) = call.id.and_then(|id| replay.calls.get_mut(&id)) {
                pending.call.action = ToolAction::InvokeSkill { name: name.clone() };
            }
            replay.awaited_skill = Some(name.clone());
            replay.push(Step::Skill(SkillRun {
                name,
                path: None,
                text: None,
                origin: SkillOrigin::Invoked,
            }));
        }
        ToolAction::StopTask { id } => replay.push(Step::TaskEnded { id }),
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
