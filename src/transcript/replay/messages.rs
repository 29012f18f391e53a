//! The events of the user's and the model's messages.

use super::state::Replay;
use super::{media, owners, tools};
use crate::files::WarningKind;
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::transcript::event::{Response, SkillOrigin, SkillRun, Step};
use crate::transcript::index::RecordKind;
use crate::transcript::record::{BlockKind, Record, SYNTHETIC};
use crate::transcript::tool_call::{ToolAction, server_of};
use crate::transcript::usage::{LoggedUsage, Usage};
use crate::transcript::user_text;

pub(crate) fn assistant(replay: &mut Replay, record: Record) {
    // `/branch` copies within one process, and so is no restart.
    replay.copied = record.is_copied() && record.forked_from.is_none();
    let Some(message) = record.message else {
        return;
    };
    if record.is_api_error_message == Some(true) {
        return;
    }
    let usage = message.usage.and_then(|usage| checked_usage(replay, usage));
    let is_kept = replay.current.kept;
    response(
        replay,
        Response {
            id: replay.transcript.index.entries[replay.current.position].response_id(),
            miss_reason: message
                .diagnostics
                .and_then(|said| Some(said["cache_miss_reason"]["type"].as_str()?.to_owned())),
            model: message.model.filter(|model| model != SYNTHETIC),
            usage: usage.filter(|_| !is_kept),
            earlier_usage: usage.filter(|_| is_kept),
            finished: usage.is_some() && message.stop_reason.is_some(),
        },
    );
    replay.restoring &= replay.current.kept;
    replay.awaited_skill = None;
    let framing = replay.spec.model.framing.message;
    for block in message.content.blocks {
        let piece = |kind, name| Piece::new(kind, name, Cause::Model);
        match &block.kind {
            BlockKind::Text => replay.push(
                Piece {
                    text: block.text,
                    ..piece(Kind::Reply, "replies")
                }
                .add_overhead(framing),
            ),
            BlockKind::Thinking => {
                let text = block.text.filter(|text| !text.is_empty());
                replay.push(Piece {
                    text,
                    open_ended: true,
                    ..piece(Kind::Thinking, "thinking")
                });
            }
            _ if block.input.is_some() => tools::call(replay, block),
            // What a tool on the server found is part of the response, and its size is not logged.
            BlockKind::Other(name) => replay.push(Piece {
                open_ended: true,
                ..Piece::new(Kind::ToolResult, name, Cause::Conversation)
            }),
            _ => replay.push(Piece {
                open_ended: true,
                ..piece(Kind::Reply, "replies")
            }),
        }
    }
}

/// Every record of a response repeats its usage, and the last has the fullest.
fn response(replay: &mut Replay, response: Response) {
    let id = replay.transcript.index.entries[replay.current.position].response;
    let opened = id.and_then(|id| replay.responses.get(&id).copied());
    // Some relays give every response one id, so a request of another size is another response.
    let is_same = |&opened: &usize| {
        let both = replay.events[opened].usage().zip(response.usage);
        both.is_none_or(|(known, later)| known.request() == later.request())
    };
    let Some(opened) = opened.filter(is_same) else {
        replay
            .responses
            .extend(id.map(|id| (id, replay.events.len())));
        return replay.push(Step::Response(Box::new(response)));
    };
    if let Step::Response(known) = &mut replay.events[opened].step {
        let fullest =
            |both: [Option<Usage>; 2]| both.into_iter().flatten().max_by_key(|usage| usage.output);
        known.usage = fullest([known.usage, response.usage]);
        known.earlier_usage = fullest([known.earlier_usage, response.earlier_usage]);
        known.finished |= response.finished;
        known.miss_reason = known.miss_reason.take().or(response.miss_reason);
    }
}

fn checked_usage(replay: &Replay, LoggedUsage(usage): LoggedUsage) -> Option<Usage> {
    if usage.is_none() {
        replay
            .transcript
            .warn(replay.current.position, WarningKind::BadUsage);
    }
    usage.filter(|usage| usage.request() > 0)
}

pub(crate) fn system(replay: &mut Replay, record: Record) {
    if record.is_display_only == Some(true) {
        return;
    }
    if record.subtype.as_deref() == Some("local_command") {
        let is_new = record.version >= Some(TRANSCRIPT.context_grid_unsent_since);
        let text = record.content.into_text();
        if is_new
            && TRANSCRIPT
                .context_grid_leads
                .iter()
                .any(|lead| text.starts_with(lead))
        {
            return;
        }
        note_command(replay, &text);
        note_model_set(replay, &text);
        replay.push(Piece::new(Kind::Command, "commands", Cause::Conversation).with_text(text));
    } else if let Some(metadata) = record.microcompact_metadata {
        replay.push(Step::Emptied {
            calls: metadata.compacted_tool_ids,
        });
    }
}

pub(super) fn note_command(replay: &mut Replay, text: &str) {
    if let Some(name) = user_text::command(text) {
        // A server's prompt is a command such as `/mcp__git__review`.
        let (kind, name) = server_of(name).map_or((Kind::SkillEntry, name), |server| {
            (Kind::McpListing, server)
        });
        replay.push(Step::Used {
            kind,
            name: name.to_owned(),
        });
    }
}

fn note_model_set(replay: &mut Replay, text: &str) {
    if let Some(id) = user_text::model_set(text) {
        replay.push(Step::ModelSet(id));
    }
}

pub(crate) fn user(replay: &mut Replay, mut record: Record, opens_turn: bool) {
    let Some(mut content) = record.message.take().map(|message| message.content) else {
        return;
    };
    let results: Vec<_> = content
        .blocks
        .extract_if(.., |block| block.kind == BlockKind::ToolResult)
        .collect();
    for result in results {
        tools::result(replay, result, &record);
    }
    if content.blocks.is_empty() || !replay.current.on_chain {
        return;
    }
    if opens_turn {
        open_turn(replay, &record);
    }
    let (unseen, open_ended) = media::tokens(&replay.spec.model, &content.blocks);
    let is_list = content.is_list;
    let mut text = content.into_text();
    if opens_turn && let Some(selection) = owners::take_selection(replay, &mut text) {
        replay.push(selection);
    }
    let piece = empty_piece(replay, &record, &text, opens_turn, is_list);
    note_command(replay, &text);
    replay.note_ended_tasks(&text);
    note_model_set(replay, &text);
    replay.push(
        Piece {
            open_ended,
            ..piece
        }
        .with_text(text)
        .add_overhead(unseen + replay.spec.model.framing.message),
    );
    if let Some(text) = record.plan_content {
        replay.push(Step::Plan {
            path: None,
            text: Some(text),
        });
    }
}

fn open_turn(replay: &mut Replay, record: &Record) {
    replay.restoring &= replay.current.kept;
    if follows_fork(replay, record) {
        replay.push(Step::Forked);
        replay.push(Step::Restart);
    }
    replay.push(Step::TurnBegan);
    replay.responses.clear();
    if record
        .permission_mode
        .as_ref()
        .is_some_and(|mode| mode != "plan")
    {
        replay.push(Step::PlanModeEnded);
    }
}

/// Whether the prompt at hand is the first of a fork. A fork is a new process, and no record shows
/// the old one's exit.
///
/// A newer client marks each response that it copied, so the fork starts at the first turn without
/// the mark. An older one gives every copied prompt the id of the fork's own first prompt, so a
/// repeated id after an answer shows it.
fn follows_fork(replay: &mut Replay, record: &Record) -> bool {
    let id = record.prompt_id;
    let repeats_id = id.is_some() && replay.prompt_id == id;
    replay.prompt_id = id;
    let mut since_last_prompt = replay
        .events
        .iter()
        .rev()
        .take_while(|event| event.prompt + 1 >= replay.current.prompt);
    let was_answered = since_last_prompt.any(|event| event.response().is_some());
    (repeats_id && was_answered) || (replay.copied && !next_response_is_copied(replay))
}

fn next_response_is_copied(replay: &Replay) -> bool {
    let transcript = replay.transcript;
    let next = (replay.current.position..transcript.end())
        .find(|&later| transcript.kind(later) == RecordKind::Assistant);
    next.and_then(|next| transcript.read(next, |record| record.is_copied())) == Some(true)
}

/// The empty piece that a user record is counted under.
fn empty_piece(
    replay: &mut Replay,
    record: &Record,
    text: &str,
    opens_turn: bool,
    is_list: bool,
) -> Piece {
    let piece = |kind, name: &str| Piece::new(kind, name, Cause::Conversation);
    if record.is_compact_summary == Some(true) {
        return piece(Kind::Summary, "summary");
    }
    if opens_turn {
        replay.awaited_skill = user_text::command(text).map(str::to_owned);
        if let Some(name) = replay.awaited_skill.clone() {
            replay.push(Step::Skill(SkillRun {
                name,
                path: None,
                text: None,
                origin: SkillOrigin::Invoked,
            }));
        }
        return piece(Kind::Prompt, "prompts");
    }
    if let Some(command) = user_text::shell_command(text) {
        tools::user_command(replay, command);
    } else if let Some(output) = tools::user_output(replay, text) {
        return output;
    }
    let called = record.source_tool_use_id.as_ref().and_then(|call| {
        match &replay.calls.get(call)?.call.action {
            ToolAction::InvokeSkill { name } => Some(name.clone()),
            _ => None,
        }
    });
    match (
        user_text::other_kind(text),
        called.or(replay.awaited_skill.clone()),
    ) {
        (Some(Kind::Hook), _) => piece(Kind::Hook, "hook feedback"),
        (Some(Kind::Command), _) => piece(Kind::Command, "commands"),
        (None, Some(name)) if record.is_meta == Some(true) => {
            skill_text(replay, name, text, is_list)
        }
        _ if record.origin() == Some("task-notification")
            && record.version >= Some(TRANSCRIPT.rendered_since) =>
        {
            owners::notice(replay, text)
                .add_overhead(replay.spec.wrapper_tokens(TRANSCRIPT.notification_warning))
        }
        _ => owners::notice(replay, text),
    }
}

/// A list is the skill's body. A string is a note, such as that it is loaded already.
fn skill_text(replay: &mut Replay, name: String, text: &str, is_body: bool) -> Piece {
    if is_body {
        replay.awaited_skill = None;
        note_skill_text(replay, name.clone(), text);
    }
    Piece::new(Kind::Skill, name, Cause::Conversation).with_path(replay.skill_path(text))
}

pub(super) fn note_skill_text(replay: &mut Replay, name: String, text: &str) {
    replay.push(Step::Skill(SkillRun {
        name,
        path: replay.skill_path(text),
        text: Some(text.to_owned()),
        origin: SkillOrigin::Invoked,
    }));
}
