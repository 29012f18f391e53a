//! The requests of a whole transcript as they were billed, without their content. Those of dead
//! branches count, since they were paid for.

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::id::Id;
use super::index::{IndexEntry, RecordKind};
use super::record::{Content, Message, Reading, StopReason};
use super::skim::{member, text_member};
use super::usage::Usage;
use crate::spec::Spec;
use crate::spec::models::Model;
use crate::spec::prices::LIST;
use crate::text::json;
use crate::tokens::Tokens;

/// One request and its response.
#[derive(Clone, Debug)]
pub(crate) struct Billed {
    pub id: Option<Id>,
    /// The position after its last record.
    pub end: usize,
    pub at: Option<Timestamp>,
    pub model: String,
    pub usage: Usage,
    /// The part of the output that is an estimate, since the logged count is a stub.
    pub estimated_output: Tokens,
    /// What each advisor that it consulted used, with that one's model.
    pub advisors: Vec<(String, Usage)>,
    /// Whether it says that a fork copied it from another session.
    pub is_copied: bool,
    /// The position at which a scheduled task began its turn.
    pub task_fired: Option<usize>,
}

/// What tells one response from all others. Some relays give them all one id, so the size of the
/// request is part of it.
pub(crate) type ResponseKey = (Option<Id>, Tokens);

impl Billed {
    pub(crate) fn key(&self) -> ResponseKey {
        (self.id, self.usage.request())
    }
}

/// Each request of the transcript's own thread, once and in order.
pub(crate) fn all(transcript: &Transcript) -> Vec<Billed> {
    let mut responses = Responses::new(transcript);
    let mut task_fired = None;
    let mut is_task_answered = false;
    let entries = &transcript.index.entries;
    let mut end = 0;
    let is_response = |entry: &IndexEntry| entry.kind == RecordKind::Assistant;
    let parse = |entry: &IndexEntry, line: &[u8]| {
        Ok(Message::read(&line[entry.message()], Reading::ForBill)?)
    };
    transcript.skim_each(is_response, parse, |position, message| {
        for (earlier, entry) in (end..).zip(&entries[end..position]) {
            if entry.is_task_fire {
                (task_fired, is_task_answered) = (Some(earlier), false);
            } else if entry.kind == RecordKind::Prompt && is_task_answered {
                task_fired = None;
            }
        }
        end = position + 1;
        let stop = message.stop_reason;
        responses.add(
            message,
            entries[position].response_id(),
            position,
            task_fired,
        );
        is_task_answered = true;
        if stop == Some(StopReason::EndOfTurn) {
            task_fired = None;
        }
    });
    responses.finish()
}

/// The requests of subagents that older clients repeat in `progress` records. Only those that call
/// a tool are there.
pub(crate) fn in_progress(transcript: &Transcript) -> Vec<Billed> {
    let mut responses = Responses::new(transcript);
    let parse = |_: &IndexEntry, line: &[u8]| {
        let repeated = member(line, "data").and_then(|data| member(data, "message"));
        let message = repeated.and_then(|record| member(record, "message"));
        let message = message.unwrap_or_default();
        let id = text_member(message, "id").map(Id::new);
        Ok((Message::read(message, Reading::ForBill)?, id))
    };
    let is_progress = |entry: &IndexEntry| entry.is_agent_progress;
    transcript.skim_each(is_progress, parse, |position, (message, id)| {
        responses.add(message, id, position, None);
    });
    responses.finish()
}

/// Merges the records of each response.
struct Responses<'t> {
    entries: &'t [IndexEntry],
    /// Each with the size of its blocks, for as long as no record has shown its end.
    found: Vec<(Billed, Option<Tokens>)>,
    places: FxHashMap<ResponseKey, usize>,
    /// Those whose output had to be estimated.
    models: FxHashMap<String, Model>,
    is_at_endpoint: bool,
}

impl<'t> Responses<'t> {
    fn new(transcript: &'t Transcript) -> Self {
        // A response names its model without the endpoint, which only the client's own note has.
        let mut notes = transcript.attachments(AttachmentType::Model, transcript.end());
        let noted = notes.next().unwrap_or_default();
        Self {
            entries: &transcript.index.entries,
            found: Vec::new(),
            places: FxHashMap::default(),
            models: FxHashMap::default(),
            is_at_endpoint: LIST.is_endpoint(json::text(&noted["identity"]["modelId"])),
        }
    }

    /// Takes the record at `position`, which has one of a response's blocks and repeats its usage.
    fn add(
        &mut self,
        message: Message,
        id: Option<Id>,
        position: usize,
        task_fired: Option<usize>,
    ) {
        let Some(mut usage) = message.measured() else {
            return;
        };
        let (entry, end) = (self.entries[position], position + 1);
        let model = message.model.unwrap_or_default();
        usage.premiums.is_at_endpoint = self.is_at_endpoint || LIST.is_endpoint(&model);
        let is_unfinished = message.stop_reason.is_none();
        let written = is_unfinished.then(|| self.size_of(message.content, &model));
        let billed = Billed {
            id,
            end,
            at: entry.at(),
            model,
            usage,
            estimated_output: 0,
            advisors: message.advisors,
            is_copied: entry.is_inherited || entry.is_branched,
            task_fired,
        };

        let place = *self.places.entry(billed.key()).or_insert(self.found.len());
        if let Some((known, so_far)) = self.found.get_mut(place) {
            *so_far = so_far.zip(written).map(|(earlier, own)| earlier + own);
            known.end = end;
            if known.usage.output <= usage.output {
                (known.usage, known.advisors) = (usage, billed.advisors);
            }
        } else {
            self.found.push((billed, written));
        }
    }

    fn size_of(&mut self, content: Content, model: &str) -> Tokens {
        let known = self.models.entry(model.to_owned());
        let model = known.or_insert_with(|| Model::new(Spec::newest_client(), Some(model)));
        let sizes = content.blocks.into_iter().map(|block| match block.input {
            Some(parameters) => {
                let call = parameters.written(&block.name.unwrap_or_default());
                model.count(&call) + parameters.overhead(model.framing)
            }
            None => model.count(&block.text.unwrap_or_default()),
        });
        sizes.sum()
    }

    /// A response that was not logged to its end has the count from the start of its stream.
    fn finish(self) -> Vec<Billed> {
        let corrected = self.found.into_iter().map(|(mut billed, written)| {
            billed.estimated_output = (written.unwrap_or(0) - billed.usage.output).max(0);
            billed.usage.output += billed.estimated_output;
            billed
        });
        corrected.collect()
    }
}
