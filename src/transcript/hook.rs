//! What `ctxplan hook` needs to know of a transcript that is still being written: whether a turn is
//! under way, and whether Claude has been briefed since the last compaction.
//!
//! The hook keeps no state. The client logs its output, and that is its memory.

use std::fs::File;
use std::io;
use std::path::Path;
use std::thread;
use std::time::Duration;

use super::attachment_type::AttachmentType;
use super::bytes;
use super::file::{Error, Transcript};
use super::history::{Entry, Origin};
use super::id::Id;
use super::index::RecordKind;
use super::record::BlockKind;
use super::user_text::{self, other_kind};
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::text::flattened;

/// How a briefing opens, by which a later run knows it.
pub(crate) const OPENING: &str = "ctxplan briefing";
/// How it opened in the transcripts of ctxplan 0.2, when it held only the prompts.
const EARLIER_OPENING: &str = "Record of the user's messages in this session";
/// What the user is told when the briefing has to wait for a prompt. A later run takes it as a debt.
pub(crate) const PROMISE: &str = "ctxplan will brief Claude with your next message.";
pub(crate) const INSTANT_FLAG: &str = "--instant";
/// What stands in the summary's place after an instant compaction.
pub(crate) const INSTANT_ROW: &str = "[ctxplan compacted this conversation. Its briefing follows.]";
/// The plugin's tool, as the client names it.
const RECALL_TOOL: &str = "mcp__ctxplan__recall";
/// The client lists it as a tool of this server.
pub(crate) const RECALL_SERVER: &str = "ctxplan";

pub(crate) const OWNER: &str = "ctxplan hook";
/// How far before the last response a compaction is looked for. An unpaid debt is only a turn or
/// two old.
const REACH_BYTES: u64 = 512 << 10;

/// A briefing, as a window holds it. No forecast repeats it, since each is written anew.
pub(crate) fn piece(briefing: &str) -> Piece {
    Piece::new(Kind::Hook, OWNER, Cause::Conversation).with_text(briefing)
}

pub(crate) fn is_briefing(piece: &Piece) -> bool {
    piece.kind == Kind::Hook && piece.name == OWNER
}

pub(super) fn opens_briefing(context: &str) -> bool {
    [OPENING, EARLIER_OPENING]
        .iter()
        .any(|opening| context.starts_with(opening))
}

/// The client joins the context of all the hooks of one event.
fn holds_briefing(context: &str) -> bool {
    context.lines().any(opens_briefing)
}

/// Whether it is a call of `recall` or its answer, which only repeat what stands elsewhere.
pub(crate) fn is_recall(entry: &Entry) -> bool {
    let (Origin::Call(call) | Origin::Output { call, .. }) = &entry.origin else {
        return false;
    };
    call.tool == RECALL_TOOL
        || call
            .action
            .command()
            .is_some_and(|it| it.contains("ctxplan recall"))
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

/// Whether a compaction opened the live window, and the next prompt should bring the briefing.
pub(crate) fn is_owed_briefing(transcript: &Transcript) -> bool {
    if transcript.chain(transcript.end()).boundary.is_none() {
        return false;
    }
    let mut is_promised = false;
    let mut has_response = false;
    let mut came_with_prompt = false;
    for position in transcript.chain(transcript.end()).unkept() {
        match transcript.kind(position) {
            // Until a response follows, Esc can take a prompt back, and the briefing with it.
            RecordKind::Assistant if came_with_prompt => return false,
            RecordKind::Assistant => has_response = true,
            kind if is_hook_output(kind) => {
                let (text, event) = hook_output(transcript, position);
                is_promised |= text == PROMISE;
                if holds_briefing(&text) {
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

/// Where the conversation ends whose last message has this id, once that is logged. Any later
/// message is one that a rewind or Esc has taken back.
pub(crate) fn end_at(
    transcript: &mut Transcript,
    last_message: &str,
) -> Result<Option<usize>, Error> {
    let find = |transcript: &Transcript| transcript.index.position(Id::new(last_message));
    wait_for(transcript, |transcript| find(transcript).is_some())?;
    let is_undone = |later: &usize| {
        matches!(
            transcript.kind(*later),
            RecordKind::Prompt | RecordKind::Assistant | RecordKind::Boundary
        )
    };
    let end = transcript.end();
    Ok(find(transcript).map(|last| (last + 1..end).find(is_undone).unwrap_or(end)))
}

/// Gives the client a moment to write what `is_current` looks for, and tells whether that was
/// needed.
pub(crate) fn wait_for(
    transcript: &mut Transcript,
    is_current: impl Fn(&Transcript) -> bool,
) -> Result<bool, Error> {
    // The client writes its transcript about ten times a second. This outlasts two such delays.
    const POLLS: usize = 12;
    const POLL_INTERVAL: Duration = Duration::from_millis(20);
    for poll in 0..POLLS {
        if is_current(transcript) {
            return Ok(poll > 0);
        }
        thread::sleep(POLL_INTERVAL);
        transcript.refresh()?;
    }
    Ok(true)
}

/// Whether what follows `/compact` asks for an instant compaction, and the focus in it.
pub(crate) fn split_instructions(typed: &str) -> (bool, Option<String>) {
    let typed = typed.trim();
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let is_instant = first == INSTANT_FLAG;
    let focus = if is_instant { rest.trim_start() } else { typed };
    (is_instant, (!focus.is_empty()).then(|| focus.to_owned()))
}

/// The focus that the user gave the compaction which opened the window that ends at `end`.
pub(crate) fn focus(transcript: &Transcript, end: usize) -> Option<String> {
    let records = transcript.chain(end).unkept().into_iter();
    let opening = records.take_while(|&position| {
        !matches!(
            transcript.kind(position),
            RecordKind::Prompt | RecordKind::Assistant
        )
    });
    let mut texts = opening.filter_map(|position| {
        transcript.read(position, |record| Some(record.message?.content.into_text()))?
    });
    let command = texts.find(|text| user_text::command(text) == Some("compact"))?;
    split_instructions(user_text::tagged(&command, "command-args")?).1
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
