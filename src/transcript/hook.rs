//! What `ctxplan hook` needs to know of a transcript that is still being written: whether a turn is
//! under way, and whether the user's prompts have come back since the last compaction.
//!
//! The hook keeps no state. The client logs its output, and that is its memory.

use std::fs::File;
use std::io;
use std::path::Path;

use super::attachment_type::AttachmentType;
use super::file::{Error, Transcript};
use super::id::Id;
use super::index::RecordKind;
use super::prompts::Prompt;
use super::record::BlockKind;
use super::user_text::other_kind;
use super::{bytes, prompts};
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::text::flattened;

/// How the record of the user's prompts opens, by which a later run knows it.
pub(crate) const RECORD_OPENING: &str = "Record of the user's messages in this session";
/// What the user is told when the record has to wait for a prompt. A later run takes it as a debt.
pub(crate) const PROMISE: &str = "ctxplan will restore your prompts with your next message.";

pub(crate) const OWNER: &str = "ctxplan hook";
/// How far before the last response a compaction is looked for. An unpaid debt is only a turn or
/// two old.
const REACH_BYTES: u64 = 512 << 10;

/// The record of the user's prompts, as a window holds it. No forecast repeats it, since each is
/// written anew.
pub(crate) fn piece(record: &str) -> Piece {
    Piece::new(Kind::Hook, OWNER, Cause::Conversation).with_text(record)
}

pub(crate) fn is_record(piece: &Piece) -> bool {
    piece.kind == Kind::Hook && piece.name == OWNER
}

/// The client joins the context of all the hooks of one event.
fn holds_record(context: &str) -> bool {
    context.lines().any(|line| line.starts_with(RECORD_OPENING))
}

/// What a search of a transcript's last bytes shows. It parses nothing, so its cost is the same at
/// any size.
#[derive(Debug, Default)]
pub(crate) struct TailSearch {
    /// An offset just before what may be a recent compaction.
    pub compaction: Option<u64>,
    /// An offset just before what may be a queued prompt with no response after it.
    pub queue: Option<u64>,
}

impl TailSearch {
    pub(crate) fn new(path: &Path) -> Result<Self, Error> {
        Self::search(path).map_err(|err| Error::Unreadable {
            path: path.to_owned(),
            err,
        })
    }

    fn search(path: &Path) -> io::Result<Self> {
        let mut tail = Self::default();
        let metadata = path.metadata()?;
        // Opening a pipe would wait for a writer.
        if !metadata.is_file() {
            return Ok(tail);
        }
        let mut last_response = None;
        for stretch in bytes::backwards(&File::open(path)?, metadata.len()) {
            let stretch = stretch?;
            if last_response.is_none() {
                last_response = stretch.last("\"assistant\"");
                if stretch.last("\"enqueue\"") > last_response {
                    tail.queue = Some(stretch.start.saturating_sub(bytes::CHUNK_BYTES));
                }
            }
            tail.compaction = stretch.last_compaction();
            let is_out_of_reach =
                last_response.is_some_and(|response| response > stretch.start + REACH_BYTES);
            if is_out_of_reach || tail.compaction.is_some() {
                break;
            }
        }
        Ok(tail)
    }
}

/// Whether the model has more to do before the user's next prompt. `prompt_id` is the turn that the
/// client is in.
pub(crate) fn is_in_turn(transcript: &Transcript, prompt_id: Option<&str>) -> bool {
    let records = transcript.chain(transcript.end()).unkept();
    records
        .into_iter()
        .rev()
        .find_map(|position| continues_turn(transcript, position, prompt_id))
        .unwrap_or(false)
}

/// Whether the turn goes on after the record at `position`, if that record shows it.
fn continues_turn(
    transcript: &Transcript,
    position: usize,
    prompt_id: Option<&str>,
) -> Option<bool> {
    match transcript.kind(position) {
        // A prompt that Esc took back stays last in the file, and the client has since moved on to
        // another id.
        RecordKind::Prompt => transcript.read(position, |record| {
            record
                .prompt_id
                .zip(prompt_id)
                .is_none_or(|(logged, current)| logged == Id::new(current))
        }),
        RecordKind::Assistant => transcript.read(position, |record| {
            record.message.is_some_and(|reply| {
                reply
                    .content
                    .blocks
                    .iter()
                    .any(|block| block.kind == BlockKind::ToolUse)
            })
        }),
        RecordKind::User => transcript.read(position, |record| {
            if record.is_compact_summary == Some(true) {
                return None;
            }
            Some(other_kind(&record.message?.content.into_text()) != Some(Kind::Command))
        })?,
        RecordKind::Boundary => Some(
            transcript
                .latest_compactions(transcript.end())
                .next()?
                .occasion
                .is_automatic(),
        ),
        _ => None,
    }
}

/// Whether the last user record belongs to the turn with this id.
pub(crate) fn has_reached(transcript: &Transcript, prompt_id: &str) -> bool {
    let is_user = |position: &usize| {
        matches!(
            transcript.kind(*position),
            RecordKind::Prompt | RecordKind::User
        )
    };
    let last = (0..transcript.end()).rfind(is_user);
    last.and_then(|last| {
        transcript.read(last, |record| record.prompt_id == Some(Id::new(prompt_id)))
    }) == Some(true)
}

/// Whether a compaction opened the live window, and the next prompt should bring the user's earlier
/// ones back.
pub(crate) fn is_owed_record(transcript: &Transcript) -> bool {
    if transcript.chain(transcript.end()).boundary.is_none() {
        return false;
    }
    let mut is_promised = false;
    let mut has_response = false;
    let mut came_with_prompt = false;
    for position in transcript.chain(transcript.end()).unkept() {
        match transcript.kind(position) {
            // Until a response follows, Esc can take a prompt back, and the record with it.
            RecordKind::Assistant if came_with_prompt => return false,
            RecordKind::Assistant => has_response = true,
            kind if is_hook_output(kind) => {
                let (text, event) = hook_output(transcript, position);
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

/// The prompts that the next prompt should bring back. "Summarize from here" can keep an earlier
/// record in the window, and then only those after it are missing.
pub(crate) fn owed_prompts(transcript: &Transcript) -> Vec<Prompt> {
    let is_record = |position: &usize| {
        is_hook_output(transcript.kind(*position))
            && holds_record(&hook_output(transcript, *position).0)
    };
    let kept_record = transcript
        .chain(transcript.end())
        .kept
        .iter()
        .copied()
        .filter(is_record)
        .max();
    let mut prompts = prompts::read(transcript, answered_end(transcript));
    prompts.retain(|prompt| Some(prompt.position) > kept_record);
    prompts
}

/// What hooks printed into the record at `position`, and at which event.
fn hook_output(transcript: &Transcript, position: usize) -> (String, String) {
    let output = transcript
        .read(position, |record| record.attachment)
        .flatten()
        .unwrap_or_default();
    (
        flattened(&output["content"]),
        flattened(&output["hookEvent"]),
    )
}

/// The end of the transcript, less any last prompts that have no response: Esc took those back.
pub(crate) fn answered_end(transcript: &Transcript) -> usize {
    let kinds = transcript
        .chain(transcript.end())
        .unkept()
        .into_iter()
        .rev()
        .map(|position| (position, transcript.kind(position)));
    let unanswered =
        kinds.take_while(|(_, kind)| !matches!(kind, RecordKind::Assistant | RecordKind::User));
    unanswered
        .filter(|(_, kind)| *kind == RecordKind::Prompt)
        .last()
        .map_or(transcript.end(), |(position, _)| position)
}

/// Whether the file still shows a prompt as waiting although no turn is under way.
pub(crate) fn shows_queued_prompt(transcript: &Transcript) -> bool {
    queue_since_response(transcript).last() == Some(&RecordKind::Enqueued)
        && !is_in_turn(transcript, None)
}

/// Whether two prompts have waited together since the last response.
pub(crate) fn has_queued_several(transcript: &Transcript) -> bool {
    queue_since_response(transcript)
        .windows(2)
        .any(|pair| pair == [RecordKind::Enqueued; 2])
}

fn queue_since_response(transcript: &Transcript) -> Vec<RecordKind> {
    let start = transcript
        .index
        .latest(RecordKind::Assistant, transcript.end())
        .next()
        .unwrap_or(0);
    let kinds = transcript.index.entries[start..]
        .iter()
        .map(|entry| entry.kind);
    kinds
        .filter(|kind| matches!(kind, RecordKind::Enqueued | RecordKind::Dequeued))
        .collect()
}

fn is_hook_output(kind: RecordKind) -> bool {
    matches!(
        kind,
        RecordKind::Attachment(
            AttachmentType::HookAdditionalContext | AttachmentType::HookSystemMessage
        )
    )
}
