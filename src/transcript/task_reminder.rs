//! How near the next reminder of the task list is. The client's count runs on through a compaction.

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::Record;
use crate::spec::transcript::ToolRole;

/// How many records the model has written since the task list was last changed or shown, counted up
/// to `max`.
///
/// A compaction adds one, since the client holds the response that it kept twice. After a restart
/// the client knows only the live window, so the count ends at its boundary.
pub(crate) fn records_since_tasks(transcript: &Transcript, end: usize, max: usize) -> usize {
    let mut count = 0;
    let mut has_restarted = false;
    for position in (0..end).rev() {
        match transcript.kind(position) {
            _ if count >= max => break,
            RecordKind::Exit => has_restarted = true,
            RecordKind::Boundary if has_restarted => return count + 1,
            RecordKind::Attachment(AttachmentType::TaskReminder) => break,
            RecordKind::Assistant if transcript.read(position, changes_tasks) == Some(true) => {
                break;
            }
            RecordKind::Assistant | RecordKind::Boundary => count += 1,
            _ => {}
        }
    }
    count
}

fn changes_tasks(response: Record) -> bool {
    let blocks = response
        .message
        .iter()
        .flat_map(|message| &message.content.blocks);
    let mut roles = blocks.filter_map(|block| ToolRole::of_tool(block.name.as_ref()?));
    roles.any(|role| matches!(role, ToolRole::AddTodo | ToolRole::UpdateTodo))
}
