//! The events of attachments: what the client adds beside the messages.

mod files;
mod hooks;
mod state;
mod task_reminder;
mod value;

pub use hooks::AwaitedHook;
use serde_json::Value;
pub use value::{flattened, list, text};

use super::prompts;
use super::record::Record;
use super::replay::Replay;
use crate::piece::{Cause, Form, Piece};
use crate::rules::{Kind, TRANSCRIPT};
use crate::tokens::Tokens;

/// An attachment, and its text as sent where the client logs that.
struct Attachment {
    fields: Value,
    rendered: Option<String>,
}

impl Attachment {
    fn kind(&self) -> &str {
        self.text("type")
    }

    fn text(&self, key: &str) -> &str {
        text(&self.fields[key])
    }

    /// Gives `piece` the text as sent, or else `content` and the size of the client's wording around it.
    fn fill(&self, piece: Piece, content: Option<String>, wording: Tokens) -> Piece {
        match &self.rendered {
            Some(rendered) => piece.with_text(rendered),
            None => Piece { text: content, ..piece }.plus(wording),
        }
    }
}

impl Replay<'_> {
    pub fn attachment(&mut self, mut record: Record) {
        let Some(fields) = record.attachment.take() else { return };
        let answers_live_call =
            text(&fields["toolUseID"]).split('-').next().is_some_and(|id| self.calls.contains_key(id));
        if !self.now.on_chain && !answers_live_call {
            return;
        }
        let never_renders = record.client().is_none_or(|version| version < TRANSCRIPT.rendered_since);
        let attachment = Attachment { fields, rendered: rendered(record) };
        self.note_state(&attachment);
        if never_renders || attachment.rendered.is_some() {
            for piece in self.pieces(&attachment) {
                self.push(piece);
            }
        }
    }

    fn pieces(&mut self, attachment: &Attachment) -> Vec<Piece> {
        let fields = &attachment.fields;
        match attachment.kind() {
            "instructions" => self.start_files(list(&fields["files"])),
            "nested_memory" => vec![self.nested_file(attachment)],
            "file" => vec![self.attached_file(attachment)],
            "compact_file_reference" => vec![self.named_file(attachment)],
            "invoked_skills" if !list(&fields["skills"]).is_empty() => self.restored_skills(list(&fields["skills"])),
            "hook_additional_context" => self.hook_contexts(attachment),
            "hook_success" if hooks::is_silent(attachment) => Vec::new(),
            _ => self.listing(fields).unwrap_or_else(|| Vec::from_iter(self.plain(attachment))),
        }
    }

    /// An attachment that is one piece, as the table describes it. One that it doesn't know counts if it is rendered.
    fn plain(&self, attachment: &Attachment) -> Option<Piece> {
        let Some(row) = TRANSCRIPT.attachments.get(attachment.kind()) else {
            return Some(self.owner(Kind::Reminder, attachment)?.with_text(attachment.rendered.as_ref()?));
        };
        let content = row.field.as_ref().and_then(|field| attachment.fields.pointer(field));
        let content = content.map(|content| match &row.each {
            Some(key) => list(content).iter().map(|entry| text(&entry[key])).collect::<Vec<_>>().join("\n"),
            None => flattened(content),
        });
        let (piece, wording) = (self.owner(row.kind, attachment)?, self.rules.wording(row.wording));
        Some(match piece.kind {
            // A prompt holds the user's words alone, so that they can be quoted.
            Kind::Prompt => Piece { text: content, ..piece }.plus(wording),
            Kind::Hook => with_form_of_text(attachment.fill(piece, content, wording)),
            _ => attachment.fill(piece, content, wording),
        })
    }

    /// The empty piece that an attachment of this kind is counted under.
    fn owner(&self, kind: Kind, attachment: &Attachment) -> Option<Piece> {
        let fields = &attachment.fields;
        let path = |key: &str| Some(self.path(fields[key].as_str()?));
        Some(match kind {
            Kind::Hook => self.hook(attachment, fields["command"].as_str()),
            Kind::Prompt if prompts::typed_in_mid_turn(fields).is_some() => {
                Piece::new(kind, "prompts", Cause::Conversation)
            }
            Kind::Prompt => Piece::new(Kind::Reminder, "notices", Cause::Conversation),
            Kind::Edit => Piece::file(kind, path("filename")?, Cause::Conversation),
            Kind::Plan => Piece::file(kind, path("planFilePath")?, Cause::Restored),
            Kind::OutputStyle => {
                Piece::new(kind, format!("output style {}", text(&fields["style"]["name"])), Cause::Startup)
            }
            _ => Piece::new(kind, attachment.kind().replace('_', " "), Cause::Conversation),
        })
    }
}

/// The text that a newer client logs as sent. In a system message it goes without its tags.
fn rendered(record: Record) -> Option<String> {
    let parts: Vec<_> = record.rendered?.into_iter().map(|part| part.content.into_text()).collect();
    let all = Some(parts.join("\n")).filter(|all| !all.is_empty())?;
    let is_bare = record.rendered_role == Some("system");
    Some(if is_bare { all.replace("<system-reminder>\n", "").replace("\n</system-reminder>", "") } else { all })
}

/// Marks a piece as truncated if its text bears one of the client's notices of a cut.
fn with_form_of_text(piece: Piece) -> Piece {
    let is_cut = TRANSCRIPT.cut_marks.iter().any(|mark| piece.text().contains(mark));
    piece.with_form(if is_cut { Form::Truncated } else { Form::Full })
}
