//! The records that a rewind has left. None is sent, but the client still knows the skills that ran
//! there, and puts them back at the next compaction.

use super::state::Replay;
use super::{attachments, messages, tools};
use crate::transcript::attachment_type::AttachmentType;
use crate::transcript::index::RecordKind;
use crate::transcript::record::Record;
use crate::transcript::user_text;

pub(super) fn add(replay: &mut Replay, kind: RecordKind, position: usize) {
    let transcript = replay.transcript;
    replay.current.kept = false;
    match kind {
        RecordKind::Prompt | RecordKind::User => {
            _ = transcript.read(position, |record| user(replay, record))
        }
        RecordKind::Attachment(AttachmentType::InvokedSkills) => {
            if let Some(Some(fields)) = transcript.read(position, |record| record.attachment) {
                attachments::note_restored_skills(replay, &fields);
            }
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
    match replay.dead_skill.take() {
        Some(name) if is_body => messages::note_skill_text(replay, name, &text),
        _ => replay.dead_skill = called.or_else(|| user_text::command(&text).map(str::to_owned)),
    }
}
