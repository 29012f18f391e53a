//! The user's prompts: which records are prompts, their numbers, and the user's own words in them.

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::attachments::flattened;
use super::index::{Attached, Mark};
use super::record::Record;
use super::walk::Walk;
use super::{Transcript, dialogs};
use crate::rules::{Kind, TRANSCRIPT};

/// Something that was said to the model in the user's name.
#[derive(Clone, Debug)]
pub struct Prompt {
    /// Its number in the session, from 1. Words typed in mid-turn have the number of that turn.
    pub number: usize,
    pub channel: Channel,
    /// Its position in the transcript.
    pub position: usize,
    pub at: Option<Timestamp>,
    /// The user's own words, without what the client or an editor added.
    pub words: String,
}

/// How a prompt reached the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The user typed it, and it opened a turn.
    Turn,
    /// The client wrote it and opened a turn with it, as it does to hand over a plan.
    Client,
    /// The user typed it while the model was working.
    MidTurn,
    /// The user typed it when refusing a tool call.
    Refusal,
    /// The user chose or typed it in answer to this question of the model's.
    Answer { question: String },
}

impl Prompt {
    pub fn opens_turn(&self) -> bool {
        matches!(self.channel, Channel::Turn | Channel::Client)
    }

    /// Whether the words are the user's, and there are any. A prompt can be an image alone.
    pub fn is_by_user(&self) -> bool {
        self.channel != Channel::Client && !self.words.is_empty()
    }
}

impl Transcript {
    /// The prompts that lead up to `end`, those of earlier windows included.
    pub fn prompts(&self, end: usize) -> Vec<Prompt> {
        let mut prompts = Vec::new();
        let mut number = 0;
        for position in self.live_records(&self.walks(end)) {
            let entry = self.index.entries[position];
            number += usize::from(entry.mark == Mark::Prompt);
            let said = match entry.mark {
                Mark::Prompt => self.read(position, |record| (record.at(), Vec::from_iter(opening(record)))),
                Mark::Attachment(Attached::Queued) => self.read(position, |record| {
                    let words = record.attachment.as_ref().and_then(typed_in_mid_turn);
                    (record.at(), words.iter().map(|words| (Channel::MidTurn, own_words(words))).collect())
                }),
                Mark::User if entry.may_hold_typed => self.value(position).map(|record| {
                    (record["timestamp"].as_str().and_then(|at| at.parse().ok()), dialogs::typed_in(&record))
                }),
                _ => None,
            };
            let Some((at, said)) = said else { continue };
            let said = said.into_iter().filter(|(_, words)| entry.mark == Mark::Prompt || !words.is_empty());
            prompts.extend(said.map(|(channel, words)| Prompt { number, channel, position, at, words }));
        }
        prompts
    }

    /// The positions of the prompts that open a turn. One that a compaction kept counts where it first stood.
    pub(super) fn prompt_positions(&self, walks: &[Walk]) -> impl Iterator<Item = usize> {
        let mut seen = FxHashSet::default();
        let chains = walks.iter().flat_map(|walk| walk.chain.iter()).copied();
        chains.filter(move |&position| self.index.entries[position].mark == Mark::Prompt && seen.insert(position))
    }

    /// Whether the turn of the prompt at `position` was copied from the session that this one was forked from.
    pub(super) fn is_copied_turn(&self, position: usize) -> bool {
        let entries = &self.index.entries;
        let reply = (position..entries.len()).find(|&later| entries[later].mark == Mark::Assistant);
        reply.and_then(|reply| self.read(reply, |record| record.is_copied())) == Some(true)
    }
}

/// Whether a user record is a prompt, rather than a result, a notice or a command that the client ran by itself.
pub(super) fn opens_turn(record: &Record) -> bool {
    let blocks = record.message.as_ref().map(|message| message.content.blocks.as_slice()).unwrap_or_default();
    record.is_meta != Some(true)
        && record.is_compact_summary != Some(true)
        && !TRANSCRIPT.not_prompt_origins.iter().any(|origin| record.origin() == Some(origin))
        && blocks.iter().all(|block| block.kind != "tool_result")
        && blocks.last().is_some_and(|last| last.text.as_deref().and_then(other_kind).is_none())
}

/// What a user record is, if its text shows that it is no prompt.
pub(super) fn other_kind(text: &str) -> Option<Kind> {
    let text = text.trim();
    let sets_task = |name: &str| TRANSCRIPT.task_commands.iter().any(|known| known == name);
    // `/goal` alone, or with a word such as "clear", only manages the goal.
    if command(text).is_some_and(sets_task) && tagged(text, "command-args").is_some_and(|task| task.contains(' ')) {
        return None;
    }
    let fits = |start: &str| text.starts_with(start) || text == start.trim_end();
    TRANSCRIPT.not_prompts.iter().find(|(start, _)| fits(start)).map(|(_, kind)| *kind)
}

/// The words of a record that opens a turn, and whose they are.
fn opening(record: Record) -> Option<(Channel, String)> {
    let is_human = record.origin().map(|origin| origin == "human");
    let has_plan = record.plan_content.is_some();
    let words = own_words(&record.message?.content.into_text());
    let is_by_user = !has_plan && is_human.unwrap_or_else(|| !is_plan_prompt(&words));
    Some((if is_by_user { Channel::Turn } else { Channel::Client }, words))
}

/// Whether this is the prompt in which the client hands a plan to a new session.
pub fn is_plan_prompt(text: &str) -> bool {
    text.trim_start().starts_with(&TRANSCRIPT.plan_prompt_lead)
}

/// The text of a queued command, if the user typed it.
pub(super) fn typed_in_mid_turn(attachment: &Value) -> Option<String> {
    let is = |value: &Value, usual: &str| value.as_str().is_none_or(|value| value == usual);
    let is_typed = is(&attachment["commandMode"], "prompt") && is(&attachment["origin"]["kind"], "human");
    Some(flattened(&attachment["prompt"]))
        .filter(|text| is_typed && attachment["isMeta"] != true && other_kind(text).is_none())
}

/// The name of the skill or command that a prompt invokes.
pub(super) fn command(text: &str) -> Option<&str> {
    tagged(text, "command-name").filter(|_| text.starts_with('<')).map(|name| name.trim_start_matches('/'))
}

/// A prompt as the user typed it. Of a huge paste only the two ends are given, since no quotation is nearly as long.
pub fn own_words(text: &str) -> String {
    const END_BYTES: usize = 100_000;
    if text.len() > 3 * END_BYTES {
        let (start, end) = (text.floor_char_boundary(END_BYTES), text.floor_char_boundary(text.len() - END_BYTES));
        return own_words(&format!("{} […] {}", &text[..start], &text[end..]));
    }
    if let Some(name) = command(text) {
        return format!("/{name} {}", tagged(text, "command-args").unwrap_or_default()).trim_end().to_owned();
    }
    let without = |text: String, tag: &String| {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        let mut parts = text.split(&open);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |kept, part| kept + part.split_once(&close).map_or(part, |(_, after)| after))
    };
    TRANSCRIPT.added_tags.iter().fold(text.to_owned(), without).trim().to_owned()
}

/// The text between `<tag>` and `</tag>`.
pub(super) fn tagged<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim())
}
