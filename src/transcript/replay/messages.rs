//! The events of the user's and the model's messages.

use super::state::Replay;
use super::tools;
use crate::files::WarningKind;
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::transcript::event::{Response, SkillOrigin, Step};
use crate::transcript::index::RecordKind;
use crate::transcript::record::{BlockKind, Record, SYNTHETIC};
use crate::transcript::tool_call::ToolAction;
use crate::transcript::usage::{LoggedUsage, Usage};
use crate::transcript::user_text;

pub(crate) fn assistant(replay: &mut Replay, record: Record) {
    let entry = replay.entry();
    // `/branch` copies within one process, and so is no restart.
    replay.state.copied = entry.is_inherited && !entry.is_branched;
    // The client shows an error as a reply, but never sends it.
    let is_error = record.is_api_error_message == Some(true);
    let Some(message) = record.message.filter(|_| !is_error) else {
        return;
    };
    let usage = message.usage.and_then(|usage| checked_usage(replay, usage));
    let is_kept = replay.current.kept;
    let response = Response {
        id: entry.response_id(),
        miss_reason: message.miss_reason,
        model: message.model.filter(|model| model != SYNTHETIC),
        usage: usage.filter(|_| !is_kept),
        earlier_usage: usage.filter(|_| is_kept),
        finished: usage.is_some() && message.stop_reason.is_some(),
    };
    add_response(replay, response);
    // The first new response ends what the compaction wrote.
    replay.state.restoring &= replay.current.kept;
    replay.state.awaited_skill = None;
    let framing = replay.spec.model.framing.message;
    for block in message.content.blocks {
        let mut piece = match &block.kind {
            BlockKind::Text => {
                Piece::new(Kind::Reply, "replies", Cause::Model).add_overhead(framing)
            }
            BlockKind::Thinking => Piece::new(Kind::Thinking, "thinking", Cause::Model),
            _ if block.input.is_some() => {
                tools::call(replay, block);
                continue;
            }
            // What a tool on the server found is part of the response.
            BlockKind::Other(name) => Piece::new(Kind::ToolResult, name, Cause::Conversation),
            _ => Piece::new(Kind::Reply, "replies", Cause::Model),
        };
        // Only text is logged in full. Of thinking, the log may have a digest or nothing.
        piece.open_ended = block.kind != BlockKind::Text;
        piece.text = match block.kind {
            BlockKind::Text => block.text,
            BlockKind::Thinking => block.text.filter(|text| !text.is_empty()),
            _ => None,
        };
        replay.push(piece);
    }
}

/// Every record of a response repeats its usage, and the last has the fullest.
fn add_response(replay: &mut Replay, response: Response) {
    let id = replay.entry().response;
    let opened = id.and_then(|id| replay.state.responses.get(&id).copied());
    // Some relays give every response one id, so a request of another size is another response.
    let is_same = |&opened: &usize| {
        let both = replay.window.events[opened].usage().zip(response.usage);
        both.is_none_or(|(known, later)| known.request() == later.request())
    };
    let Some(opened) = opened.filter(is_same) else {
        let next = replay.window.events.len();
        replay.state.responses.extend(id.map(|id| (id, next)));
        return replay.push(Step::Response(Box::new(response)));
    };
    if let Step::Response(known) = &mut replay.window.events[opened].step {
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
        let position = replay.current.position;
        replay.transcript.warn(position, WarningKind::BadUsage);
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
        let mut leads = TRANSCRIPT.context_grid_leads.iter();
        // A newer client shows the grid of `/context` to the user alone.
        if is_new && leads.any(|lead| text.starts_with(lead)) {
            return;
        }
        replay.note_command(&text);
        note_model_set(replay, &text);
        replay.push(Piece::new(Kind::Command, "commands", Cause::Conversation).with_text(text));
    } else if let Some(metadata) = record.microcompact_metadata {
        let calls = metadata.compacted_tool_ids;
        replay.push(Step::Emptied { calls });
    }
}

fn note_model_set(replay: &mut Replay, text: &str) {
    if let Some(id) = user_text::model_set(text) {
        replay.push(Step::ModelSet(id));
    }
}

pub(crate) fn user(replay: &mut Replay, mut record: Record, opens_turn: bool) {
    let mut content = record.message.take().unwrap_or_default().content;
    for result in user_text::take_results(&mut content) {
        tools::result(replay, result, &record);
    }
    if content.blocks.is_empty() || !replay.is_on_chain() {
        return;
    }
    if opens_turn {
        open_turn(replay, &record);
    }
    let (unseen, open_ended) = tools::media_tokens(&replay.spec.model, &content.blocks);
    let is_list = content.is_list;
    let mut text = content.into_text();
    if opens_turn && let Some(selection) = tools::take_selection(replay, &mut text) {
        replay.push(selection);
    }
    let mut piece = empty_piece(replay, &record, &text, opens_turn, is_list);
    replay.note_command(&text);
    replay.note_ended_tasks(&text);
    note_model_set(replay, &text);
    piece.open_ended = open_ended;
    piece.overhead += unseen + replay.spec.model.framing.message;
    replay.push(piece.with_text(text));
    if let text @ Some(_) = record.plan_content {
        replay.push(Step::Plan { path: None, text });
    }
}

fn open_turn(replay: &mut Replay, record: &Record) {
    replay.state.restoring &= replay.current.kept;
    if follows_fork(replay, record) {
        replay.push(Step::Forked);
        replay.push(Step::Restart);
    }
    replay.push(Step::TurnBegan);
    // No response goes on past a prompt, even where a relay repeats its id.
    replay.state.responses.clear();
    let mode = record.permission_mode.as_deref();
    if mode.is_some_and(|mode| mode != "plan") {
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
    let repeats_id = id.is_some() && replay.state.prompt_id == id;
    replay.state.prompt_id = id;
    let latest = replay.window.events.iter().rev();
    let mut since_last_prompt = latest.take_while(|it| it.prompt + 1 >= replay.current.prompt);
    let was_answered = since_last_prompt.any(|event| event.response().is_some());
    (repeats_id && was_answered) || (replay.state.copied && !next_response_is_copied(replay))
}

fn next_response_is_copied(replay: &mut Replay) -> bool {
    let transcript = replay.transcript;
    let later = replay.current.position..transcript.end();
    let next = transcript.all(RecordKind::Assistant, later).next();
    replay.state.is_provisional |= next.is_none();
    next.is_some_and(|next| transcript.index.entries[next].is_inherited)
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
        let command = user_text::command(text);
        if let Some(name) = command {
            replay.note_skill(name, None, SkillOrigin::Invoked);
        }
        replay.state.awaited_skill = command.map(str::to_owned);
        return piece(Kind::Prompt, "prompts");
    }
    if let Some(command) = user_text::shell_command(text) {
        tools::user_command(replay, command);
    } else if let Some(output) = tools::user_output(replay, text) {
        return output;
    }
    let source = record.source_tool_use_id.as_ref();
    let skill = match source.and_then(|id| Some(&replay.state.calls.get(id)?.call.action)) {
        Some(ToolAction::InvokeSkill { name }) => Some(name.clone()),
        _ => replay.state.awaited_skill.clone(),
    };
    match (user_text::other_kind(text), skill) {
        (Some(Kind::Hook), _) => piece(Kind::Hook, "hook feedback"),
        (Some(Kind::Command), _) => piece(Kind::Command, "commands"),
        (None, Some(name)) if record.is_meta == Some(true) => {
            // A list is the skill's body. A string is a note, such as that it is loaded already.
            if is_list {
                replay.state.awaited_skill = None;
                replay.note_skill(&name, Some(text), SkillOrigin::Invoked);
            }
            piece(Kind::Skill, &name).with_path(replay.skill_path(text))
        }
        // A newer client wraps a notification in a warning that it does not log.
        _ if record.origin.as_deref() == Some("task-notification")
            && record.version >= Some(TRANSCRIPT.rendered_since) =>
        {
            tools::notice(replay, text)
                .add_overhead(replay.spec.wrapper_tokens(TRANSCRIPT.notification_warning))
        }
        _ => tools::notice(replay, text),
    }
}
