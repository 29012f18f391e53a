//! How near the next reminder of the task list is. The client's count runs on through a compaction.

use crate::rules::TRANSCRIPT;
use crate::session::Transcript;
use crate::session::index::{Attached, Mark};
use crate::session::record::Record;

impl Transcript {
    /// The model's records since the task list was last changed or shown, counted up to `most`. The client holds a
    /// record that a compaction kept twice, and after a restart only those of the window.
    pub fn records_since_tasks(&self, end: usize, most: usize) -> usize {
        let (mut count, mut has_restarted) = (0, false);
        for position in (0..end).rev() {
            match self.index.entries[position].mark {
                _ if count >= most => break,
                Mark::Exit => has_restarted = true,
                Mark::Boundary if has_restarted => return count + 1,
                Mark::Assistant | Mark::Attachment(Attached::Other)
                    if self.read(position, shows_tasks) == Some(true) =>
                {
                    break;
                }
                Mark::Assistant | Mark::Boundary => count += 1,
                _ => {}
            }
        }
        count
    }
}

fn shows_tasks(record: Record) -> bool {
    let mut called = record.message.iter().flat_map(|message| &message.content.blocks).flat_map(|block| &block.name);
    called.any(|tool| TRANSCRIPT.tools.changes_tasks.contains(tool))
        || record.attachment.is_some_and(|attachment| attachment["type"] == "task_reminder")
}
