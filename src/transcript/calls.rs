//! The tool calls of a whole session, in the order made, and how each ended. It counts no tokens,
//! so it is cheap.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::event::WindowEvents;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::Record;
use super::tool_call::{Todo, ToolAction, ToolCall};
use super::user_text;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::{flattened, list};

/// A result lies within this many user records of its call.
const FARTHEST_RESULT: usize = 50;

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeded {
        output: String,
    },
    Failed {
        output: String,
    },
    /// The user didn't let it run.
    Refused,
    /// It was left running, so its result says nothing of how it ended.
    InBackground,
}

/// What the model, and the user's own shell, did on the way to `end`, in earlier windows too.
/// `live` is the window that ends there.
pub(crate) fn read(transcript: &Transcript, end: usize, live: &WindowEvents) -> Vec<ToolCall> {
    let mut by_position = FxHashMap::<usize, Vec<ToolCall>>::default();
    // The responses of a window that has been replayed need no second parse.
    let mut replayed = Vec::new();
    for chain in transcript.chains(end) {
        let recent = transcript.recent.get(chain.end);
        let Some(window) = (chain.end == end).then_some(live).or(recent.as_deref()) else {
            continue;
        };
        replayed.push(chain.boundary.unwrap_or(0)..chain.end);
        for made in window
            .calls
            .chunk_by(|one, next| one.position == next.position)
        {
            by_position.insert(
                made[0].position,
                made.iter().map(|call| ToolCall::clone(call)).collect(),
            );
        }
    }
    let positions = transcript.live_records(end);
    let mut unread = positions.clone();
    unread.retain(|position| match transcript.kind(*position) {
        RecordKind::Assistant => !replayed.iter().any(|window| window.contains(position)),
        RecordKind::User => !transcript.index.entries[*position].is_result(),
        _ => false,
    });
    transcript.read_each(&unread, |position, record| {
        let found = match transcript.kind(position) {
            RecordKind::Assistant => made_in(transcript, record),
            _ => Vec::from_iter(run_by_user(record)),
        };
        by_position.insert(position, found);
    });

    let mut calls = Vec::new();
    let mut prompt = 0;
    for position in positions {
        prompt += usize::from(transcript.kind(position) == RecordKind::Prompt);
        let found = by_position.remove(&position).into_iter().flatten();
        calls.extend(found.map(|call| ToolCall {
            prompt,
            position,
            ..call
        }));
    }
    calls.retain_mut(|call| complete(transcript, call).is_some());
    calls
}

/// How a call ended, if the transcript has its result.
pub(crate) fn outcome(transcript: &Transcript, call: &ToolCall) -> Option<Outcome> {
    let record = result_of(transcript, call)?;
    let block = result_block(&record, call)?;
    let output = flattened(&block["content"]);
    Some(match block["is_error"].as_bool() {
        Some(true) if output.starts_with(&TRANSCRIPT.refusal.lead) => Outcome::Refused,
        Some(true) => Outcome::Failed { output },
        _ if record["toolUseResult"]["backgroundTaskId"].is_string() => Outcome::InBackground,
        _ => Outcome::Succeeded { output },
    })
}

pub(super) fn made_in(transcript: &Transcript, response: Record) -> Vec<ToolCall> {
    let cwd = transcript.path_of(&response.cwd.unwrap_or_default(), Path::new(""));
    let blocks = response
        .message
        .into_iter()
        .flat_map(|message| message.content.blocks);
    let calls = blocks.filter_map(|block| {
        let parameters = block.input?;
        let tool = block.name.unwrap_or_default();
        let action = ToolAction::parse(&tool, &parameters, |written| {
            transcript.path_of(written, &cwd)
        });
        Some(ToolCall {
            id: block.id,
            tool,
            action,
            ..ToolCall::default()
        })
    });
    calls.collect()
}

fn run_by_user(record: Record) -> Option<ToolCall> {
    let command = user_text::shell_command(&record.message?.content.into_text())?.to_owned();
    Some(ToolCall {
        action: ToolAction::UserShell { command },
        ..ToolCall::default()
    })
}

/// Takes a new entry of the task list from its result. None if there is no such entry.
fn complete(transcript: &Transcript, call: &mut ToolCall) -> Option<()> {
    if let ToolAction::AddTodo(_) = call.action {
        let result = result_of(transcript, call)?;
        call.action =
            ToolAction::AddTodo(Todo::deserialize(&result["toolUseResult"]["task"]).ok()?);
    }
    Some(())
}

fn result_of(transcript: &Transcript, call: &ToolCall) -> Option<Value> {
    let later = (call.position..transcript.end())
        .filter(|&later| transcript.kind(later) == RecordKind::User);
    let mut records = later
        .take(FARTHEST_RESULT)
        .filter_map(|later| transcript.value(later));
    records.find(|record| result_block(record, call).is_some())
}

fn result_block<'r>(record: &'r Value, call: &ToolCall) -> Option<&'r Value> {
    let id = call.id.as_deref()?;
    list(&record["message"]["content"])
        .iter()
        .find(|block| block["tool_use_id"] == id)
}
