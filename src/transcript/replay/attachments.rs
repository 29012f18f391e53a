//! The events of attachments: what Claude Code adds beside the messages. Each may say something of
//! the client's memory, and may hold pieces.

use std::mem;
use std::rc::Rc;

use serde_json::Value;

use super::attachment::{
    Attachment, hook_contexts, hook_piece, late_hook_response, with_form_of_text,
};
use super::state::Replay;
use super::{listings, tools};
use crate::piece::{Cause, Form, Piece};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{Kind, NAMES};
use crate::text::json;
use crate::transcript::attachment_type::AttachmentType;
use crate::transcript::event::{AccessKind, SkillOrigin, Step, Task};
use crate::transcript::hook_print::HookPrint;
use crate::transcript::record::Record;
use crate::transcript::{hook_print, user_text};

pub(crate) fn add(replay: &mut Replay, kind: AttachmentType, record: Record) {
    let Some(attachment) = Attachment::new(record) else {
        return;
    };
    // A hook's output is not on the chain of parents. It counts if the call that it names does.
    let call = attachment.text("toolUseID").split('-').next();
    if !call.is_some_and(|id| replay.state.calls.contains_key(id)) && !replay.is_on_chain() {
        return;
    }
    note_state(replay, kind, &attachment);
    let pieces_of = match kind {
        AttachmentType::Instructions => start_files,
        AttachmentType::NestedMemory => nested_file,
        AttachmentType::File => attached_file,
        AttachmentType::CompactFileReference => named_file,
        AttachmentType::SkillListing => listings::skills,
        AttachmentType::AgentListingDelta => listings::agents,
        AttachmentType::DeferredToolsDelta => listings::tool_names,
        AttachmentType::McpInstructionsDelta => listings::server_instructions,
        AttachmentType::InvokedSkills if !attachment.list("skills").is_empty() => restored_skills,
        AttachmentType::HookSuccess if is_silent(&attachment) => return,
        AttachmentType::HookAdditionalContext => hook_contexts,
        AttachmentType::AsyncHookResponse => late_hook_response,
        _ => plain,
    };
    // An attachment that was not sent may still have told of a file.
    let pieces = pieces_of(replay, &attachment);
    if attachment.is_sent {
        for piece in pieces {
            replay.push(piece);
        }
    }
}

/// An attachment that is one piece, as its row in `rules/transcript.yaml` describes it. One without
/// a row counts as a reminder, if the client logged its text.
fn plain(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let Some(row) = TRANSCRIPT.attachments.get(attachment.text("type")) else {
        let piece =
            empty_piece(replay, Kind::Reminder, attachment).zip(attachment.rendered.as_ref());
        return Vec::from_iter(piece.map(|(piece, text)| piece.with_text(text)));
    };
    let Some(mut piece) = empty_piece(replay, row.kind, attachment) else {
        return Vec::new();
    };
    let field = row.field.as_ref();
    let content = field.and_then(|field| attachment.fields.pointer(field));
    let content = content.map(|content| match &row.each {
        Some(key) => {
            let entries = json::list(content).iter();
            Vec::from_iter(entries.map(|entry| json::text(&entry[key]))).join("\n")
        }
        None => json::flattened(content),
    });
    let wrapper = replay.spec.wrapper_tokens(row.wrapper_tokens);
    vec![match piece.kind {
        // A prompt holds the user's words alone, so that they can be quoted.
        Kind::Prompt => {
            piece.text = content;
            piece.add_overhead(wrapper)
        }
        Kind::Hook => with_form_of_text(attachment.fill(piece, content, wrapper)),
        _ => attachment.fill(piece, content, wrapper),
    }]
}

/// The empty piece that a plain attachment of this kind is counted under.
fn empty_piece(replay: &Replay, kind: Kind, attachment: &Attachment) -> Option<Piece> {
    let fields = &attachment.fields;
    let path = |key: &str| Some(replay.path(fields[key].as_str()?));
    Some(match kind {
        Kind::Hook => hook_piece(replay, attachment, fields["command"].as_str()),
        Kind::Prompt if user_text::typed_in_mid_turn(fields).is_some() => {
            Piece::new(kind, "prompts", Cause::Conversation)
        }
        Kind::Prompt => tools::notice(replay, &json::flattened(&fields["prompt"])),
        Kind::Reminder if fields["lineStart"].is_number() => {
            tools::selection(replay, fields["filename"].as_str())
        }
        Kind::Edit => Piece::file(kind, path("filename")?, Cause::Conversation),
        Kind::Plan => Piece::file(kind, path("planFilePath")?, Cause::Restored),
        Kind::OutputStyle => {
            let name = format!("output style {}", json::text(&fields["style"]["name"]));
            Piece::new(kind, name, Cause::Startup)
        }
        _ => {
            let name = attachment.text("type").replace('_', " ");
            Piece::new(kind, name, Cause::Conversation)
        }
    })
}

/// Notes what an attachment says of the client's memory.
fn note_state(replay: &mut Replay, kind: AttachmentType, attachment: &Attachment) {
    let fields = &attachment.fields;
    match kind {
        AttachmentType::EditedTextFile => {
            let path = replay.path(attachment.text("filename"));
            replay.note_access(path, AccessKind::Changed);
        }
        AttachmentType::ReadTruncationNotice => cut_read(replay, attachment.text("toolUseID")),
        AttachmentType::InvokedSkills => note_restored_skills(replay, fields),
        AttachmentType::PlanMode | AttachmentType::PlanFileReference => note_plan(replay, fields),
        AttachmentType::PlanModeExit => {
            note_plan(replay, fields);
            replay.push(Step::PlanModeEnded);
        }
        AttachmentType::TaskStatus if attachment.text("status") == "running" => {
            replay.push(Step::TaskStarted(Task {
                id: attachment.text("taskId").to_owned(),
                description: attachment.text("description").to_owned(),
                command: json::owned(&fields["shell"]["command"]),
                call: None,
            }));
        }
        AttachmentType::TaskStatus => {
            let id = attachment.text("taskId").to_owned();
            replay.push(Step::TaskEnded { id });
        }
        AttachmentType::QueuedCommand => replay.note_ended_tasks(attachment.text("prompt")),
        AttachmentType::HookSuccess => {
            // What it printed as JSON is sent in a later record, which names no command.
            let print = HookPrint::new(fields).filter(|it| it.is_json);
            replay.state.awaited_hooks.extend(print);
        }
        _ => {}
    }
}

/// A notice follows the read that it is about, which then counts as cut short.
fn cut_read(replay: &mut Replay, call: &str) {
    for event in replay.window.events.iter_mut().rev() {
        if let Step::Sent(read) = &mut event.step
            && read.kind == Kind::File
            && read.call.as_deref() == Some(call)
        {
            Rc::make_mut(read).form = Form::Truncated;
            break;
        }
    }
}

pub(super) fn note_restored_skills(replay: &mut Replay, fields: &Value) {
    // Both lists name the latest invocation first.
    let restored = json::list(&fields["skills"])
        .iter()
        .rev()
        .map(|skill| (skill, SkillOrigin::Restored));
    let remembered = json::list(&fields["reloadTexts"]).iter();
    for (skill, origin) in restored.chain(remembered.map(|it| (it, SkillOrigin::Remembered))) {
        let body = json::text(&skill["content"]);
        replay.note_skill(json::text(&skill["name"]), Some(body), origin);
    }
}

fn restored_skills(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let wrappers = replay.spec.survival.wrapper_tokens;
    // The first also carries the words that introduce them all.
    let mut heading = wrappers.skills;
    let pieces = attachment.list("skills").iter().map(|skill| {
        let body = json::text(&skill["content"]);
        let mut piece = Piece::new(Kind::Skill, json::text(&skill["name"]), Cause::Restored);
        piece.path = replay.skill_path(body);
        piece.overhead = replay
            .spec
            .wrapper_tokens(mem::take(&mut heading) + wrappers.skill);
        with_form_of_text(piece.with_text(body))
    });
    pieces.collect()
}

fn note_plan(replay: &mut Replay, fields: &Value) {
    let path = fields["planFilePath"].as_str().map(|it| replay.path(it));
    let text = json::owned(&fields["planContent"]);
    replay.push(Step::Plan { path, text });
}

/// Whether a hook that succeeded had nothing for the model.
fn is_silent(success: &Attachment) -> bool {
    let speaks = hook_print::speaks(&success.fields) && !success.text("content").is_empty();
    !speaks && success.rendered.is_none()
}

fn start_files(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let spec = replay.spec;
    let wrappers = spec.loading.wrapper_tokens;
    let mut pieces = Vec::new();
    for file in attachment.list("files") {
        let written = json::text(&file["path"]);
        let path = replay.path(written);
        let (kind, block) = match file["type"].as_str() {
            Some("AutoMem") => (Kind::Memory, wrappers.memory_block),
            _ if NAMES.is_rule(&path) => (Kind::Rule, 0),
            _ => (Kind::Instructions, 0),
        };
        let mut around = wrappers.heading + block;
        if pieces.is_empty() {
            around += wrappers.preamble;
        }
        let piece = Piece::file(kind, path, Cause::Startup).with_text(json::text(&file["content"]));
        // The heading above a file spells out its path.
        let overhead = spec.wrapper_tokens(around) + spec.count(written);
        pieces.push(with_form_of_text(piece).add_overhead(overhead));
    }
    pieces
}

fn nested_file(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let spec = replay.spec;
    let written = attachment.text("path");
    let content = &attachment.fields["content"];
    let path = replay.path(written);
    let is_rule = content["globs"].is_array() || NAMES.is_rule(&path);
    let kind = if is_rule {
        Kind::PathRule
    } else {
        Kind::NestedInstructions
    };
    replay.note_access(path.clone(), AccessKind::Loaded(kind));

    let cause = if let Some(parent) = content["parent"].as_str() {
        let by = replay.path(parent);
        Cause::Import { by }
    } else {
        let globs = json::strings(&content["globs"]);
        let patterns = globs.map(|glob| as_written(glob, content)).collect();
        Cause::Touch { patterns }
    };
    let piece = Piece::file(kind, path, replay.restored_or(cause));
    let text = json::text(&content["content"]).to_owned();
    let wrapper = spec.wrapper_tokens(spec.loading.wrapper_tokens.on_demand) + spec.count(written);
    let piece = attachment.fill(piece, Some(text), wrapper);
    vec![with_form_of_text(piece)]
}

fn attached_file(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let spec = replay.spec;
    let content = &attachment.fields["content"];
    let path = replay.path(attachment.text("filename"));
    let content_type = json::text(&content["type"]);
    if TRANSCRIPT.remembered_contents.has(content_type) {
        let kind = if replay.is_restoring() {
            AccessKind::Restored
        } else {
            AccessKind::Mentioned
        };
        replay.note_access(path.clone(), kind);
    }

    let mut piece = Piece::file(Kind::File, path, replay.restored_or(Cause::Conversation));
    piece.open_ended = content_type != "text";
    let file = &content["file"];
    let shown = match file["cells"].as_array() {
        Some(cells) => cells.iter().map(json::flattened).collect(),
        None => spec.loading.read.numbered(json::text(&file["content"])),
    };
    let wrapper = spec.wrapper_tokens(spec.survival.wrapper_tokens.file);
    vec![attachment.fill(piece, Some(shown), wrapper)]
}

fn named_file(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let spec = replay.spec;
    let path = replay.path(attachment.text("filename"));
    let any_size = attachment.fields["pathOnly"] == true;
    replay.note_access(path.clone(), AccessKind::Named { any_size });

    let tokens = match &attachment.rendered {
        Some(note) => spec.count(note),
        None => spec.wrapper_tokens(spec.survival.wrapper_tokens.path),
    };
    let piece = Piece::file(Kind::File, path, Cause::Restored);
    vec![piece.with_form(Form::Reference).add_overhead(tokens)]
}

/// The client logs a pattern without its last `/**`.
fn as_written(glob: &str, rule: &Value) -> String {
    let whole = format!("{glob}/**");
    if json::text(&rule["rawContent"]).contains(&whole) {
        whole
    } else {
        glob.to_owned()
    }
}
