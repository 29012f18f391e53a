//! The attachments that carry a file: instructions, mentions, and what a compaction restores.

use serde_json::Value;

use super::attachment::{Attachment, with_form_of_text};
use super::state::Replay;
use crate::piece::{Cause, Form, Piece};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{Kind, NAMES};
use crate::text::json;
use crate::transcript::event::AccessKind;

pub(crate) fn start_files(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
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
        let around = wrappers.heading
            + block
            + if pieces.is_empty() {
                wrappers.preamble
            } else {
                0
            };
        let piece = Piece::file(kind, path, Cause::Startup).with_text(json::text(&file["content"]));
        pieces.push(
            with_form_of_text(piece)
                .add_overhead(spec.wrapper_tokens(around) + spec.count(written)),
        );
    }
    pieces
}

pub(crate) fn nested_file(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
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

    let cause = match content["parent"].as_str() {
        Some(by) => Cause::Import {
            by: replay.path(by),
        },
        None => Cause::Touch {
            patterns: json::strings(&content["globs"])
                .map(|glob| as_written(glob, content))
                .collect(),
        },
    };
    let piece = Piece::file(kind, path, replay.restored_or(cause));
    let wrapper = spec.wrapper_tokens(spec.loading.wrapper_tokens.on_demand) + spec.count(written);
    vec![with_form_of_text(attachment.fill(
        piece,
        Some(json::text(&content["content"]).to_owned()),
        wrapper,
    ))]
}

pub(crate) fn attached_file(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let spec = replay.spec;
    let content = &attachment.fields["content"];
    let path = replay.path(attachment.text("filename"));
    if TRANSCRIPT
        .remembered_contents
        .iter()
        .any(|kind| content["type"] == **kind)
    {
        let kind = if replay.is_restoring() {
            AccessKind::Restored
        } else {
            AccessKind::Mentioned
        };
        replay.note_access(path.clone(), kind);
    }

    let piece = Piece::file(Kind::File, path, replay.restored_or(Cause::Conversation));
    let piece = Piece {
        open_ended: content["type"] != "text",
        ..piece
    };
    let shown = match content["file"]["cells"].as_array() {
        Some(cells) => cells.iter().map(json::flattened).collect(),
        None => spec
            .loading
            .read
            .numbered(json::text(&content["file"]["content"])),
    };
    vec![attachment.fill(
        piece,
        Some(shown),
        spec.wrapper_tokens(spec.survival.wrapper_tokens.file),
    )]
}

pub(crate) fn named_file(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let spec = replay.spec;
    let path = replay.path(attachment.text("filename"));
    replay.note_access(
        path.clone(),
        AccessKind::Named {
            any_size: attachment.fields["pathOnly"] == true,
        },
    );

    let tokens = match &attachment.rendered {
        Some(note) => spec.count(note),
        None => spec.wrapper_tokens(spec.survival.wrapper_tokens.path),
    };
    vec![
        Piece::file(Kind::File, path, Cause::Restored)
            .with_form(Form::Reference)
            .add_overhead(tokens),
    ]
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
