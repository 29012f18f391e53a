//! The events of attachments: what Claude Code adds beside the messages.
//!
//! Each type has one function. It notes what the attachment says of the client's memory, and
//! returns its pieces.

use std::rc::Rc;

use serde_json::Value;

use super::attachment::{Attachment, with_form_of_text};
use super::state::Replay;
use super::{files, hooks, listings, owners};
use crate::piece::{Cause, Form, Piece};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;
use crate::transcript::attachment_type::AttachmentType;
use crate::transcript::event::{AccessKind, SkillOrigin, SkillRun, Step, Task};
use crate::transcript::hook_print::HookPrint;
use crate::transcript::record::Record;
use crate::transcript::{hook_print, user_text};

pub(crate) fn add(replay: &mut Replay, kind: AttachmentType, record: Record) {
    let Some(attachment) = Attachment::new(record) else {
        return;
    };
    // A hook's output is not on the chain of parents. It counts if the call that it names does.
    let call = attachment.text("toolUseID").split('-').next();
    if !replay.current.on_chain && !call.is_some_and(|id| replay.calls.contains_key(id)) {
        return;
    }
    let handle = match kind {
        AttachmentType::Instructions => files::start_files,
        AttachmentType::NestedMemory => files::nested_file,
        AttachmentType::File => files::attached_file,
        AttachmentType::CompactFileReference => files::named_file,
        AttachmentType::EditedTextFile => edited_file,
        AttachmentType::ReadTruncationNotice => truncation_notice,
        AttachmentType::SkillListing => listings::skills,
        AttachmentType::AgentListingDelta => listings::agents,
        AttachmentType::DeferredToolsDelta => listings::tool_names,
        AttachmentType::McpInstructionsDelta => listings::server_instructions,
        AttachmentType::InvokedSkills => restored_skills,
        AttachmentType::PlanMode | AttachmentType::PlanFileReference => plan,
        AttachmentType::PlanModeExit => plan_mode_exit,
        AttachmentType::TaskStatus => task_status,
        AttachmentType::QueuedCommand => queued_command,
        AttachmentType::HookSuccess => hook_success,
        AttachmentType::HookAdditionalContext => hooks::contexts,
        AttachmentType::AsyncHookResponse => hooks::late_response,
        AttachmentType::PromptSnapshot
        | AttachmentType::Model
        | AttachmentType::Environment
        | AttachmentType::DynamicSkill
        | AttachmentType::TaskReminder
        | AttachmentType::HookSystemMessage
        | AttachmentType::Other => plain,
    };
    let pieces = handle(replay, &attachment);
    if attachment.is_sent {
        for piece in pieces {
            replay.push(piece);
        }
    }
}

/// An attachment that is one piece, as its row in `rules/transcript.yaml` describes it. One without
/// a row counts as a reminder, if the client logged its text.
fn plain(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let Some(row) = TRANSCRIPT.attachments.get(attachment.type_name()) else {
        let piece =
            empty_piece(replay, Kind::Reminder, attachment).zip(attachment.rendered.as_ref());
        return Vec::from_iter(piece.map(|(piece, text)| piece.with_text(text)));
    };
    let Some(piece) = empty_piece(replay, row.kind, attachment) else {
        return Vec::new();
    };
    let content = row
        .field
        .as_ref()
        .and_then(|field| attachment.fields.pointer(field));
    let content = content.map(|content| match &row.each {
        Some(key) => json::list(content)
            .iter()
            .map(|entry| json::text(&entry[key]))
            .collect::<Vec<_>>()
            .join("\n"),
        None => json::flattened(content),
    });
    let wrapper = replay.spec.wrapper_tokens(row.wrapper_tokens);
    vec![match piece.kind {
        // A prompt holds the user's words alone, so that they can be quoted.
        Kind::Prompt => Piece {
            text: content,
            ..piece
        }
        .add_overhead(wrapper),
        Kind::Hook => with_form_of_text(attachment.fill(piece, content, wrapper)),
        _ => attachment.fill(piece, content, wrapper),
    }]
}

/// The empty piece that a plain attachment of this kind is counted under.
fn empty_piece(replay: &Replay, kind: Kind, attachment: &Attachment) -> Option<Piece> {
    let fields = &attachment.fields;
    let path = |key: &str| Some(replay.path(fields[key].as_str()?));
    Some(match kind {
        Kind::Hook => hooks::empty_piece(replay, attachment, fields["command"].as_str()),
        Kind::Prompt if user_text::typed_in_mid_turn(fields).is_some() => {
            Piece::new(kind, "prompts", Cause::Conversation)
        }
        Kind::Prompt => owners::notice(replay, &json::flattened(&fields["prompt"])),
        Kind::Reminder if fields["lineStart"].is_number() => {
            owners::selection(replay, fields["filename"].as_str())
        }
        Kind::Edit => Piece::file(kind, path("filename")?, Cause::Conversation),
        Kind::Plan => Piece::file(kind, path("planFilePath")?, Cause::Restored),
        Kind::OutputStyle => Piece::new(
            kind,
            format!("output style {}", json::text(&fields["style"]["name"])),
            Cause::Startup,
        ),
        _ => Piece::new(
            kind,
            attachment.type_name().replace('_', " "),
            Cause::Conversation,
        ),
    })
}

fn edited_file(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    replay.note_access(
        replay.path(attachment.text("filename")),
        AccessKind::Changed,
    );
    plain(replay, attachment)
}

/// The notice follows the read that it is about, which then counts as cut short.
fn truncation_notice(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let call = attachment.text("toolUseID");
    for event in replay.events.iter_mut().rev() {
        if let Step::Sent(read) = &mut event.step
            && read.kind == Kind::File
            && read.call.as_deref() == Some(call)
        {
            Rc::make_mut(read).form = Form::Truncated;
            break;
        }
    }
    plain(replay, attachment)
}

pub(super) fn note_restored_skills(replay: &mut Replay, fields: &Value) {
    // Both lists name the latest invocation first.
    let restored = json::list(&fields["skills"])
        .iter()
        .rev()
        .map(|skill| (skill, SkillOrigin::Restored));
    let remembered = json::list(&fields["reloadTexts"])
        .iter()
        .map(|skill| (skill, SkillOrigin::Remembered));
    for (skill, origin) in restored.chain(remembered) {
        let name = json::text(&skill["name"]).to_owned();
        let body = json::text(&skill["content"]);
        replay.push(Step::Skill(SkillRun {
            name,
            path: replay.skill_path(body),
            text: Some(body.to_owned()),
            origin,
        }));
    }
}

fn restored_skills(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    note_restored_skills(replay, &attachment.fields);
    let wrappers = replay.spec.survival.wrapper_tokens;
    let mut pieces = Vec::new();
    for skill in attachment.list("skills") {
        let body = json::text(&skill["content"]);
        let piece = Piece::new(Kind::Skill, json::text(&skill["name"]), Cause::Restored)
            .with_path(replay.skill_path(body));
        let around = wrappers.skill
            + if pieces.is_empty() {
                wrappers.skills
            } else {
                0
            };
        pieces.push(
            with_form_of_text(piece.with_text(body))
                .add_overhead(replay.spec.wrapper_tokens(around)),
        );
    }
    if pieces.is_empty() {
        plain(replay, attachment)
    } else {
        pieces
    }
}

fn plan(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let path = attachment.fields["planFilePath"]
        .as_str()
        .map(|path| replay.path(path));
    replay.push(Step::Plan {
        path,
        text: attachment.fields["planContent"].as_str().map(str::to_owned),
    });
    plain(replay, attachment)
}

fn plan_mode_exit(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let pieces = plan(replay, attachment);
    replay.push(Step::PlanModeEnded);
    pieces
}

fn task_status(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let id = attachment.text("taskId").to_owned();
    if attachment.text("status") == "running" {
        let description = attachment.text("description").to_owned();
        let command = attachment.fields["shell"]["command"]
            .as_str()
            .map(str::to_owned);
        replay.push(Step::TaskStarted(Task {
            id,
            description,
            command,
            call: None,
        }));
    } else {
        replay.push(Step::TaskEnded { id });
    }
    plain(replay, attachment)
}

fn queued_command(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    replay.note_ended_tasks(attachment.text("prompt"));
    plain(replay, attachment)
}

fn hook_success(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    replay
        .awaited_hooks
        .extend(HookPrint::new(&attachment.fields).filter(|print| print.is_json));
    let speaks = hook_print::speaks(&attachment.fields) && !attachment.text("content").is_empty();
    if speaks || attachment.rendered.is_some() {
        plain(replay, attachment)
    } else {
        Vec::new()
    }
}
