//! The tool calls of a whole session, in the order made, and how each ended. It counts no tokens,
//! so it is cheap.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::event::WindowEvents;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::Record;
use super::tool_call::{CallStatus, Todo, ToolAction, ToolCall};
use super::user_text;
use crate::text::{flattened, list};

/// A result lies within this many user records of its call.
const FARTHEST_RESULT: usize = 50;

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
        // A record that a compaction kept is in both windows, so the later takes its place.
        for made in window
            .calls
            .chunk_by(|one, next| one.position == next.position)
        {
            let calls = made.iter().map(|call| ToolCall::clone(call));
            by_position.insert(made[0].position, calls.collect());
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
            _ => {
                let text = record.message.unwrap_or_default().content.into_text();
                Vec::from_iter(user_text::shell_command(&text).map(ToolCall::by_user))
            }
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

/// How a call ended and what it printed, if the transcript has its result.
pub(crate) fn outcome(transcript: &Transcript, call: &ToolCall) -> Option<(CallStatus, String)> {
    let record = result_of(transcript, call)?;
    let block = result_block(&record, call)?;
    let output = flattened(&block["content"]);
    let status = CallStatus::new(&output, block["is_error"] == true);
    let is_left_running = record["toolUseResult"]["backgroundTaskId"].is_string();
    if status == CallStatus::Succeeded && is_left_running {
        return Some((CallStatus::Started, String::new()));
    }
    Some((status, output))
}

pub(super) fn made_in(transcript: &Transcript, response: Record) -> Vec<ToolCall> {
    let cwd = transcript.dir_of(&response.cwd.unwrap_or_default());
    let blocks = response.message.unwrap_or_default().content.blocks;
    let calls = blocks.into_iter().filter_map(|block| {
        let tool = block.name.unwrap_or_default();
        let action = ToolAction::parse(&tool, &block.input?, |path| transcript.path_of(path, &cwd));
        Some(ToolCall {
            id: block.id,
            tool,
            action,
            ..ToolCall::default()
        })
    });
    calls.collect()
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
    let later = transcript.all(RecordKind::User, call.position..transcript.end());
    let mut records = later
        .take(FARTHEST_RESULT)
        .filter_map(|it| transcript.value(it));
    records.find(|record| result_block(record, call).is_some())
}

fn result_block<'r>(record: &'r Value, call: &ToolCall) -> Option<&'r Value> {
    let id = call.id.as_deref()?;
    let blocks = list(&record["message"]["content"]);
    blocks.iter().find(|block| block["tool_use_id"] == id)
}
