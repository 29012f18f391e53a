//! What `ctxplan hook` needs to know of a transcript that is still being written: whether a turn is
//! under way, and whether Claude has been briefed since the last compaction.
//!
//! The hook keeps no state. The client logs its output, and that is its memory.

use std::fs::File;
use std::path::Path;
use std::time::Duration;
use std::{io, thread};

use super::attachment_type::AttachmentType;
use super::file::{Error, Transcript};
use super::history::{Entry, Origin};
use super::id::Id;
use super::index::RecordKind::{self, Assistant, Boundary, Dequeued, Enqueued, Prompt, User};
use super::record::BlockKind;
use super::user_text::other_kind;
use super::{bytes, user_text};
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::text::flattened;
use crate::tokens::Tokens;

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
    context.starts_with(OPENING) || context.starts_with(EARLIER_OPENING)
}

/// Whether it is a call of `recall` or its answer, which only repeat what stands elsewhere.
pub(crate) fn is_recall(entry: &Entry) -> bool {
    let (Origin::Call(call) | Origin::Output { call, .. }) = &entry.origin else {
        return false;
    };
    let command = call.action.command().unwrap_or_default();
    // A few flags may stand before the command.
    let mut rests = command.split("ctxplan").skip(1).map(str::split_whitespace);
    call.tool == RECALL_TOOL || rests.any(|words| words.take(7).any(|word| word == "recall"))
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
        Self::search(path).map_err(|err| Error::unreadable(path, err))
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
    let mut records = latest_records(transcript);
    records.find_map(|position| continues_turn(transcript, position, prompt_id)) == Some(true)
}

/// The records that were written in the live window, latest first.
fn latest_records(transcript: &Transcript) -> impl Iterator<Item = usize> {
    let chain = transcript.chain(transcript.end());
    chain.unkept().into_iter().rev()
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
        Prompt => transcript.read(position, |record| {
            let ids = record.prompt_id.zip(prompt_id);
            ids.is_none_or(|(logged, current)| logged == Id::new(current))
        }),
        Assistant => transcript.read(position, |record| {
            let blocks = record.message.unwrap_or_default().content.blocks;
            blocks.iter().any(|block| block.kind == BlockKind::ToolUse)
        }),
        User => transcript.read(position, |record| {
            if record.is_compact_summary == Some(true) {
                return None;
            }
            // The model answers a result or a notice, but not a command such as `/model`.
            Some(other_kind(&record.message?.content.into_text()) != Some(Kind::Command))
        })?,
        Boundary => {
            let compaction = transcript.latest_compactions(transcript.end()).next()?;
            Some(compaction.occasion.is_automatic())
        }
        _ => None,
    }
}

/// Whether the last user record belongs to the turn with this id.
pub(crate) fn has_reached(transcript: &Transcript, prompt_id: &str) -> bool {
    let last = |kind| transcript.last(kind, transcript.end());
    let last = last(Prompt).max(last(User));
    last.is_some_and(|last| transcript.has(last, |it| it.prompt_id == Some(Id::new(prompt_id))))
}

/// Whether a compaction opened the live window, and the next prompt should bring the briefing.
pub(crate) fn is_owed_briefing(transcript: &Transcript) -> bool {
    let chain = transcript.chain(transcript.end());
    if chain.boundary.is_none() {
        return false;
    }
    let mut is_promised = false;
    let mut has_response = false;
    let mut came_with_prompt = false;
    for position in chain.unkept() {
        match transcript.kind(position) {
            // Until a response follows, Esc can take a prompt back, and the briefing with it.
            Assistant if came_with_prompt => return false,
            Assistant => has_response = true,
            RecordKind::Attachment(
                AttachmentType::HookAdditionalContext | AttachmentType::HookSystemMessage,
            ) => {
                let output = transcript.attachment(position).unwrap_or_default();
                let text = flattened(&output["content"]);
                is_promised |= text == PROMISE;
                // The client joins the context of all the hooks of one event.
                if text.lines().any(opens_briefing) {
                    // That comes with no prompt, so nothing can take it back.
                    if output["hookEvent"] == "SessionStart" {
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

/// The end of the transcript, less any last prompts that have no response: Esc took those back.
pub(crate) fn answered_end(transcript: &Transcript) -> usize {
    let mut end = transcript.end();
    for position in latest_records(transcript) {
        match transcript.kind(position) {
            Assistant | User => break,
            Prompt => end = position,
            _ => {}
        }
    }
    end
}

/// Where the conversation ends whose last message has this id, once that is logged. Any later
/// message is one that a rewind or Esc has taken back.
pub(crate) fn end_at(
    transcript: &mut Transcript,
    last_message: &str,
) -> Result<Option<usize>, Error> {
    let find = |transcript: &Transcript| transcript.index.position(Id::new(last_message));
    wait_for(transcript, |transcript| find(transcript).is_some())?;
    let is_undone =
        |&later: &usize| matches!(transcript.kind(later), Prompt | Assistant | Boundary);
    let end = transcript.end();
    Ok(find(transcript).map(|last| (last + 1..end).find(is_undone).unwrap_or(end)))
}

/// Whether the last response that is logged answered a request of this size.
pub(crate) fn ends_with_request(transcript: &Transcript, tokens: Tokens) -> bool {
    let last = transcript.last(Assistant, transcript.end());
    let usage = last.and_then(|last| transcript.read(last, |record| record.message?.usage?.0)?);
    usage.is_some_and(|usage| usage.request() == tokens)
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
    let opening = records.take_while(|&it| !matches!(transcript.kind(it), Prompt | Assistant));
    let mut texts = opening.filter_map(|position| transcript.text(position));
    let command = texts.find(|text| user_text::command(text) == Some("compact"))?;
    split_instructions(user_text::tagged(&command, "command-args")?).1
}

/// Whether the file still shows a prompt as waiting although no turn is under way.
pub(crate) fn shows_queued_prompt(transcript: &Transcript) -> bool {
    queue_since_response(transcript).last() == Some(&Enqueued) && !is_in_turn(transcript, None)
}

/// Whether two prompts have waited together since the last response.
pub(crate) fn has_queued_several(transcript: &Transcript) -> bool {
    let queue = queue_since_response(transcript);
    queue.windows(2).any(|it| it == [Enqueued; 2])
}

fn queue_since_response(transcript: &Transcript) -> Vec<RecordKind> {
    let end = transcript.end();
    let start = transcript.last(Assistant, end).unwrap_or(0);
    (start..end)
        .map(|position| transcript.kind(position))
        .filter(|kind| matches!(kind, Enqueued | Dequeued))
        .collect()
}
