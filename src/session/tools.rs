//! The events of tool calls and their results: what they cost, and which files, skills and tasks they concern.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::record::{Block, Record};
use super::replay::Replay;
use super::{Run, SkillRun, Step, Task, Way, prompts, shell};
use crate::piece::{Cause, Form, Piece};
use crate::rules::{Kind, TRANSCRIPT};
use crate::tokens::Tokens;

/// What a result needs to know of its call.
#[derive(Clone, Debug, Default)]
pub struct Call {
    tool: String,
    /// The files that it reads or changes if it succeeds.
    files: Vec<(PathBuf, Way)>,
    pub skill: Option<String>,
    description: Option<String>,
    command: Option<String>,
    stopped_task: Option<String>,
}

/// The fields of `toolUseResult` that say what a call set in motion.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outcome {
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

impl Outcome {
    fn of(record: &Record) -> Self {
        let logged = record.tool_use_result.map(RawValue::get).filter(|logged| logged.starts_with('{'));
        logged.and_then(|logged| serde_json::from_str(logged).ok()).unwrap_or_default()
    }

    /// Whether a call that names a file came to show or change it. A repeated Read can get a note instead.
    fn has_touched(&self) -> bool {
        self.background_task_id.is_none()
            && self.return_code_interpretation.is_none()
            && self.kind.as_deref() != Some("file_unchanged")
    }
}

impl Replay<'_> {
    pub fn call(&mut self, block: Block) {
        let (tools, framing) = (&TRANSCRIPT.tools, self.rules.model.framing);
        let tool = block.name.unwrap_or_default();
        let input = parameters(block.input);
        let get = |key: &str| input.get(key).map(|value| value.clone().into_owned());
        let named = get("file_path").or_else(|| get("notebook_path")).map(|path| self.path(&path));
        let command = get("command").filter(|_| tool == tools.shell);
        let files = match (named, &command) {
            (Some(path), _) if tools.reads.contains(&tool) => vec![(path, Way::Read)],
            (Some(path), _) if tools.writes.contains(&tool) => vec![(path, Way::Written)],
            (_, Some(command)) if self.rules.version >= TRANSCRIPT.printed_remembered_since => {
                shell::printed_files(command)
                    .iter()
                    .filter_map(|path| Some((self.shell_path(path)?, Way::Printed)))
                    .collect()
            }
            _ => Vec::new(),
        };
        let piece = match files.as_slice() {
            [(path, Way::Written)] => Piece::file(Kind::Edit, path, Cause::Model),
            _ => Piece::new(Kind::ToolCall, "tool calls", Cause::Model),
        };
        let text = input.iter().fold(tool.clone(), |text, (key, value)| text + "\n" + key + ": " + value);
        let overhead = framing.call + framing.parameter * input.len() as Tokens;
        self.push(Piece { call: block.id.clone(), ..piece }.with_text(text).plus(overhead));
        let call = Call {
            skill: get("skill").or_else(|| get("command")).filter(|_| tool == tools.skill),
            description: get("description"),
            stopped_task: get("task_id").or_else(|| get("shell_id")).filter(|_| tools.stops.contains(&tool)),
            command,
            files,
            tool,
        };
        self.calls.extend(block.id.map(|id| (id, call)));
    }

    /// A path as the shell takes it. The home folder is the one in whose `.claude` the transcript lies.
    fn shell_path(&self, written: &str) -> Option<PathBuf> {
        let Some(below_home) = written.strip_prefix("~/") else { return Some(self.path(written)) };
        let home = self.transcript.path.ancestors().find(|folder| folder.ends_with(".claude"))?.parent()?;
        Some(self.path(&home.join(below_home).to_string_lossy()))
    }

    pub fn result(&mut self, block: Block, record: &Record) {
        let call = block.id.as_ref().and_then(|id| self.calls.get(id)).cloned();
        let Some(mut call) = call.or_else(|| self.now.on_chain.then(Call::default)) else { return };
        let outcome = Outcome::of(record);
        if !outcome.has_touched() {
            call.files.clear();
        }
        let (failed, blocks) = (block.is_error == Some(true), &block.content.blocks);
        let (unseen, open_ended) = self.unseen(blocks);
        let loads_schema = blocks.iter().any(|block| block.kind == "tool_reference");
        let piece = match call.files.as_slice() {
            _ if loads_schema => Piece::new(Kind::LoadedSchema, "loaded tool definitions", Cause::Conversation),
            [(path, Way::Read | Way::Printed)] if !failed => Piece::file(Kind::File, path, Cause::Conversation),
            _ if call.tool.is_empty() => Piece::new(Kind::ToolResult, "unknown tool", Cause::Conversation),
            _ => Piece::new(Kind::ToolResult, &call.tool, Cause::Conversation),
        };
        let text = block.content.into_text();
        let is_preview = TRANSCRIPT.cut_marks.iter().any(|mark| text.starts_with(mark));
        let piece = Piece { call: block.id.clone(), failed, open_ended, ..piece };
        let form = if is_preview { Form::Truncated } else { Form::Full };
        self.push(piece.with_text(text).with_form(form).plus(unseen + self.rules.model.framing.result));
        if failed {
            return;
        }
        if call.files.is_empty() {
            return self.outcome(call, block.id, outcome);
        }
        // An image or a document is not remembered as a file.
        for (path, way) in call.files.drain(..).filter(|_| unseen == 0) {
            self.touch(path, way);
        }
    }

    fn outcome(&mut self, call: Call, id: Option<String>, outcome: Outcome) {
        let status = outcome.status.as_deref();
        if let Some(asked) = call.skill.filter(|_| status != Some("forked")) {
            let name = outcome.command_name.unwrap_or(asked);
            if let Some(known) = id.as_ref().and_then(|id| self.calls.get_mut(id)) {
                known.skill = Some(name.clone());
            }
            self.awaited_skill = Some(name.clone());
            self.push(Step::Skill(SkillRun { name, path: None, text: None, how: Run::Invoked }));
        }
        if let Some(task) = outcome.background_task_id.or(outcome.agent_id.filter(|_| status == Some("async_launched")))
        {
            let description = call.description.unwrap_or_default();
            self.push(Step::TaskStarted(Task { id: task, description, command: call.command, call: id }));
        }
        if let Some(id) = call.stopped_task {
            self.push(Step::TaskEnded { id });
        }
        if call.tool == TRANSCRIPT.tools.ends_planning {
            self.push(Step::Plan { path: outcome.file_path.map(|path| self.path(&path)), text: outcome.plan });
            self.push(Step::PlanModeEnded);
        }
    }

    pub fn note_ended_tasks(&mut self, text: &str) {
        let ids = text.split("<task-notification>").skip(1).filter_map(|notice| prompts::tagged(notice, "task-id"));
        for id in ids {
            self.push(Step::TaskEnded { id: id.to_owned() });
        }
    }
}

/// A call's parameters as the model writes them: a string bare, and anything else as JSON.
fn parameters(input: Option<&RawValue>) -> BTreeMap<String, Cow<'_, str>> {
    let input = input.and_then(|input| serde_json::from_str::<BTreeMap<String, &RawValue>>(input.get()).ok());
    let written = input
        .into_iter()
        .flatten()
        .map(|(key, value)| (key, serde_json::from_str(value.get()).map_or(Cow::Borrowed(value.get()), Cow::Owned)));
    written.collect()
}
