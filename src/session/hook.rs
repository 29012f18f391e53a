//! What `ctxplan hook` needs to know of a transcript that is still being written: whether a turn is under way, and
//! whether the user's prompts have come back since the last compaction.
//!
//! The hook keeps no state. The client logs its output, and that is its memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;

use super::attachments::flattened;
use super::index::{Attached, Mark};
use super::prompts::other_kind;
use super::{Prompt, Transcript};
use crate::piece::{Cause, Piece};
use crate::rules::Kind;

/// How the record of the user's prompts opens, by which a later run knows it.
pub const RECORD_OPENING: &str = "Record of the user's messages in this session";
/// What the user is told when the record has to wait for a prompt. A later run takes it as a debt.
pub const PROMISE: &str = "ctxplan will restore your prompts with your next message.";

const OWNER: &str = "ctxplan hook";
const CHUNK_BYTES: u64 = 64 << 10;
/// Chunks overlap by this much, which is more than lies before the subtype in a boundary's line.
const OVERLAP_BYTES: u64 = 1024;
/// How far before the last response a compaction is looked for. An unpaid debt is only a turn or two old.
const REACH_BYTES: u64 = 512 << 10;

/// The record of the user's prompts, as a window holds it. No forecast repeats it, since each is written anew.
pub fn piece(record: &str) -> Piece {
    Piece::new(Kind::Hook, OWNER, Cause::Conversation).with_text(record)
}

pub fn is_record(piece: &Piece) -> bool {
    piece.kind == Kind::Hook && piece.name == OWNER
}

/// The client joins the context of all the hooks of one event.
fn holds_record(context: &str) -> bool {
    context.lines().any(|line| line.starts_with(RECORD_OPENING))
}

/// What a search of a transcript's last bytes shows. It parses nothing, so its cost is the same at any size.
#[derive(Debug, Default)]
pub struct Tail {
    /// An offset just before what may be a recent compaction.
    pub compaction: Option<u64>,
    /// An offset just before what may be a queued prompt with no response after it.
    pub queue: Option<u64>,
}

impl Tail {
    pub fn search(path: &Path) -> io::Result<Self> {
        let mut tail = Self::default();
        let metadata = path.metadata()?;
        // Opening a pipe would wait for a writer.
        if !metadata.is_file() {
            return Ok(tail);
        }
        let mut file = File::open(path)?;
        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
        let mut end = metadata.len();
        let mut last_response = None;
        loop {
            let start = end.saturating_sub(CHUNK_BYTES);
            chunk.clear();
            file.seek(SeekFrom::Start(start))?;
            file.by_ref().take(end - start).read_to_end(&mut chunk)?;
            // Inside a string the quotes are escaped, so no text that a tool printed can match.
            let last = |word: &str| memmem::find_iter(&chunk, word).last().map(|at| start + at as u64);
            if last_response.is_none() {
                last_response = last("\"assistant\"");
                if last("\"enqueue\"") > last_response {
                    tail.queue = Some(start.saturating_sub(CHUNK_BYTES));
                }
            }
            tail.compaction = last("\"compact_boundary\"").map(|at| at.saturating_sub(OVERLAP_BYTES));
            let is_out_of_reach = last_response.is_some_and(|response| response > start + REACH_BYTES);
            if start == 0 || is_out_of_reach || tail.compaction.is_some() {
                return Ok(tail);
            }
            end = start + OVERLAP_BYTES;
        }
    }
}

impl Transcript {
    /// Whether the model has more to do before the user's next prompt. `prompt_id` is the turn that the client is in.
    pub fn is_in_turn(&self, prompt_id: Option<&str>) -> bool {
        for &position in self.unkept_chain().iter().rev() {
            let verdict = match self.index.entries[position].mark {
                // A prompt that Esc took back stays last in the file, and the client has since moved on to another id.
                Mark::Prompt => self.read(position, |record| {
                    record.prompt_id.zip(prompt_id).is_none_or(|(logged, current)| logged == current)
                }),
                Mark::Assistant => self.read(position, |record| {
                    record.message.is_some_and(|reply| reply.content.blocks.iter().any(|it| it.kind == "tool_use"))
                }),
                Mark::User => self
                    .read(position, |record| {
                        let text =
                            record.message.filter(|_| record.is_compact_summary != Some(true))?.content.into_text();
                        Some(other_kind(&text) != Some(Kind::Command))
                    })
                    .flatten(),
                Mark::Boundary => self.latest_compactions(self.end()).next().map(|compaction| compaction.automatic),
                _ => None,
            };
            if let Some(is_in_turn) = verdict {
                return is_in_turn;
            }
        }
        false
    }

    /// Whether the last user record belongs to the turn with this id.
    pub fn has_reached(&self, prompt_id: &str) -> bool {
        let is_user = |position: &usize| matches!(self.index.entries[*position].mark, Mark::Prompt | Mark::User);
        let last = (0..self.end()).rfind(is_user);
        last.and_then(|last| self.read(last, |record| record.prompt_id == Some(prompt_id))) == Some(true)
    }

    /// Whether a compaction opened the live window, and the next prompt should bring the user's earlier ones back.
    pub fn is_owed_record(&self) -> bool {
        if self.walk(self.end()).boundary.is_none() {
            return false;
        }
        let mut is_promised = false;
        let mut has_response = false;
        let mut came_with_prompt = false;
        for position in self.unkept_chain() {
            match self.index.entries[position].mark {
                // Until a response follows, Esc can take a prompt back, and the record with it.
                Mark::Assistant if came_with_prompt => return false,
                Mark::Assistant => has_response = true,
                Mark::Attachment(Attached::HookOutput) => {
                    let (text, event) = self.hook_output(position);
                    is_promised |= text == PROMISE;
                    if holds_record(&text) {
                        if event == "SessionStart" {
                            return false;
                        }
                        came_with_prompt = true;
                    }
                }
                _ => {}
            }
        }
        is_promised || !has_response
    }

    /// The prompts that the next prompt should bring back. "Summarize from here" can keep an earlier record in the
    /// window, and then only those after it are missing.
    pub fn owed_prompts(&self) -> Vec<Prompt> {
        let is_record = |position: &usize| {
            self.index.entries[*position].mark == Mark::Attachment(Attached::HookOutput)
                && holds_record(&self.hook_output(*position).0)
        };
        let kept_record = self.walk(self.end()).kept.iter().copied().filter(is_record).max();
        let mut prompts = self.prompts(self.answered_end());
        prompts.retain(|prompt| Some(prompt.position) > kept_record);
        prompts
    }

    /// What hooks printed into the record at `position`, and at which event.
    fn hook_output(&self, position: usize) -> (String, String) {
        let output = self.read(position, |record| record.attachment).flatten().unwrap_or_default();
        (flattened(&output["content"]), flattened(&output["hookEvent"]))
    }

    /// The end of the transcript, less any last prompts that have no response: Esc took those back.
    pub fn answered_end(&self) -> usize {
        let marks = self.unkept_chain().into_iter().rev().map(|position| (position, self.index.entries[position].mark));
        let unanswered = marks.take_while(|(_, mark)| !matches!(mark, Mark::Assistant | Mark::User));
        unanswered.filter(|(_, mark)| *mark == Mark::Prompt).last().map_or(self.end(), |(position, _)| position)
    }

    /// Whether the file still shows a prompt as waiting although no turn is under way.
    pub fn shows_queued_prompt(&self) -> bool {
        self.queue_since_response().last() == Some(&Mark::Enqueued) && !self.is_in_turn(None)
    }

    /// Whether two prompts have waited together since the last response.
    pub fn has_queued_several(&self) -> bool {
        self.queue_since_response().windows(2).any(|pair| pair == [Mark::Enqueued; 2])
    }

    fn queue_since_response(&self) -> Vec<Mark> {
        let start = self.index.marked(Mark::Assistant, self.end()).next().unwrap_or(0);
        let marks = self.index.entries[start..].iter().map(|entry| entry.mark);
        marks.filter(|mark| matches!(mark, Mark::Enqueued | Mark::Dequeued)).collect()
    }

    /// The live window's chain, without what its compaction kept from the window before.
    fn unkept_chain(&self) -> Vec<usize> {
        let walk = self.walk(self.end());
        walk.chain.iter().copied().filter(|position| !walk.kept.contains(position)).collect()
    }
}
