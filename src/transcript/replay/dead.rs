//! The records that a rewind has left. None is sent, but the client still knows the skills that ran
//! there and the files that a compaction restored there, and puts them back at the next compaction.

use super::state::Replay;
use super::{attachments, messages, tools};
use crate::text::json;
use crate::transcript::attachment_type::AttachmentType;
use crate::transcript::event::{AccessKind, Step};
use crate::transcript::index::RecordKind;
use crate::transcript::record::Record;
use crate::transcript::user_text;

/// Whether a record of this kind shows a dead branch, if it lies beside the chain.
pub(super) fn starts_with(replay: &Replay, kind: RecordKind) -> bool {
    match kind {
        RecordKind::Prompt
        | RecordKind::Boundary
        | RecordKind::Attachment(
            AttachmentType::InvokedSkills | AttachmentType::CompactFileReference,
        ) => true,
        RecordKind::Attachment(AttachmentType::File) => replay.restoring,
        _ => false,
    }
}

pub(super) fn add(replay: &mut Replay, kind: RecordKind, record: Record) {
    replay.current.kept = false;
    replay.restoring &= kind != RecordKind::Prompt;
    match kind {
        RecordKind::Prompt | RecordKind::User => user(replay, record),
        RecordKind::Boundary => {
            replay.restoring = true;
            replay.push(Step::FilesForgotten);
        }
        RecordKind::Attachment(AttachmentType::InvokedSkills) => {
            attachments::note_restored_skills(replay, &record.attachment.unwrap_or_default())
        }
        RecordKind::Attachment(AttachmentType::File | AttachmentType::CompactFileReference)
            if replay.restoring =>
        {
            let path = replay.path(json::text(
                &record.attachment.unwrap_or_default()["filename"],
            ));
            replay.note_access(path, AccessKind::Mentioned);
        }
        _ => {}
    }
}

/// A skill's text follows the command, or the result of the call, that names it.
fn user(replay: &mut Replay, record: Record) {
    let called = tools::skill_launched_by(&record);
    let Some(content) = record.message.map(|message| message.content) else {
        return;
    };
    let is_body = content.is_list && record.is_meta == Some(true);
    let text = content.into_text();
    messages::note_command(replay, &text);
    match replay.dead_skill.take() {
        Some(name) if is_body => messages::note_skill_text(replay, name, &text),
        _ => replay.dead_skill = called.or_else(|| user_text::command(&text).map(str::to_owned)),
    }
}
