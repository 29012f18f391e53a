//! The user's prompts: which records are prompts, their numbers, and the user's own words in them.

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Transcript;
use super::attachments::flattened;
use super::index::{Attached, Mark};
use super::record::Record;
use super::walk::Walk;
use crate::rules::{Kind, TRANSCRIPT};

/// Something that the user typed.
#[derive(Clone, Debug)]
pub struct Prompt {
    /// Its number in the session, from 1. Words typed in mid-turn have the number of that turn.
    pub number: usize,
    pub opens_turn: bool,
    /// Its position in the transcript.
    pub position: usize,
    pub at: Option<Timestamp>,
    /// The user's own words, without what the client or an editor added.
    pub words: String,
}

impl Transcript {
    /// The prompts that lead up to `end`, those of earlier windows included.
    pub fn prompts(&self, end: usize) -> Vec<Prompt> {
        let walks = self.walks(end);
        let mut number = 0;
        let typed = self.lineage(&walks).filter_map(|position| {
            let opens_turn = match self.index.entries[position].mark {
                Mark::Prompt => true,
                Mark::Attachment(Attached::Queued) => false,
                _ => return None,
            };
            number += usize::from(opens_turn);
            self.read(position, |record| {
                let at = record.at();
                let text = if opens_turn {
                    record.message?.content.into_text()
                } else {
                    typed_in_mid_turn(&record.attachment?)?
                };
                Some(Prompt { number, opens_turn, position, at, words: own_words(&text) })
            })?
        });
        typed.collect()
    }

    pub(super) fn prompt_positions(&self, walks: &[Walk]) -> impl Iterator<Item = usize> {
        self.lineage(walks).filter(|&position| self.index.entries[position].mark == Mark::Prompt)
    }

    /// The records of successive windows. One that a compaction kept counts where it first stood.
    fn lineage(&self, walks: &[Walk]) -> impl Iterator<Item = usize> {
        let mut seen = FxHashSet::default();
        let typed = |position: &usize| {
            matches!(self.index.entries[*position].mark, Mark::Prompt | Mark::Attachment(Attached::Queued))
        };
        walks
            .iter()
            .flat_map(|walk| walk.chain.iter())
            .copied()
            .filter(typed)
            .filter(move |&position| seen.insert(position))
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
        && blocks.iter().all(|block| block.kind != "tool_result")
        && blocks.last().is_some_and(|last| last.text.as_deref().and_then(other_kind).is_none())
}

/// What a user record is, if its text shows that it is no prompt.
pub(super) fn other_kind(text: &str) -> Option<Kind> {
    TRANSCRIPT.not_prompts.iter().find(|(start, _)| text.trim_start().starts_with(start)).map(|(_, kind)| *kind)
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

/// A prompt as the user typed it.
pub fn own_words(text: &str) -> String {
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
