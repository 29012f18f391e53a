//! The user's prompts, each with its number and the way that it was said.

use jiff::Timestamp;

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::Record;
use super::user_text::{self, Channel, is_plan_prompt, own_words, typed_in_mid_turn};
use crate::text::secrets;

/// A longer prompt speaks for itself.
const MAX_ANSWER_BYTES: usize = 200;
/// A reply lies within this many parents of the prompt that follows it.
const FARTHEST_REPLY: usize = 8;
/// A question may be followed by a few lines of choices.
const FARTHEST_QUESTION: usize = 4;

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
    /// The question on which the reply before a short prompt ended. "Yes" says nothing without it.
    pub follows: Option<String>,
}

impl Prompt {
    pub fn opens_turn(&self) -> bool {
        matches!(self.channel, Channel::Turn | Channel::Client)
    }

    /// The question that it answers, in a dialog or in the chat.
    pub(crate) fn question(&self) -> Option<&str> {
        match &self.channel {
            Channel::Answer { question } => Some(question),
            _ => self.follows.as_deref(),
        }
    }

    /// Whether its words answer a question for a password. Nothing in them would show that.
    pub(super) fn is_secret(&self) -> bool {
        let question = self.question();
        question.is_some_and(|it| secrets::is_answer_to(it, &self.words))
    }

    /// Its words, unless they are a password.
    pub(crate) fn shareable(&self) -> &str {
        if self.is_secret() {
            secrets::MASK
        } else {
            &self.words
        }
    }

    /// Whether the words are the user's, and there are any. A prompt can be an image alone.
    pub fn is_by_user(&self) -> bool {
        self.channel != Channel::Client && !self.words.is_empty()
    }
}

/// The prompts that lead up to `end`, those of earlier windows included.
pub(crate) fn read(transcript: &Transcript, end: usize) -> Vec<Prompt> {
    let mut prompts = Vec::new();
    let mut number = 0;
    for position in transcript.live_records(end) {
        let opens_turn = transcript.kind(position) == RecordKind::Prompt;
        number += usize::from(opens_turn);
        let said = said_at(transcript, position, number).into_iter().flatten();
        // A turn keeps its number even if its prompt is an image alone.
        prompts.extend(said.filter(|prompt| opens_turn || !prompt.words.is_empty()));
    }
    prompts
}

/// The last line with a question, at the end of the reply before the short prompt at `position`.
fn question_before(transcript: &Transcript, position: usize, words: &str) -> Option<String> {
    if transcript.kind(position) != RecordKind::Prompt || words.len() > MAX_ANSWER_BYTES {
        return None;
    }
    let index = &transcript.index;
    let parents = std::iter::successors(Some(position), |&child| {
        index.position(index.entries[child].parent?)
    });
    let mut near = parents.skip(1).take(FARTHEST_REPLY);
    let message = near.find(|&parent| transcript.is_message(parent));
    let reply = message.filter(|&it| transcript.kind(it) == RecordKind::Assistant);
    let text = transcript.text(reply?)?;
    let lines = text.lines().rev().filter(|line| !line.trim().is_empty());
    let mut last = lines.take(FARTHEST_QUESTION);
    let asks = |word: &str| word.trim_end_matches(['*', '_', ')']).ends_with('?') && word.len() > 1;
    let question = last.find(|line| line.contains('？') || line.split(' ').any(asks))?;
    Some(question.trim().to_owned())
}

/// Each thing that a record in the turn with this `number` says in the user's name.
pub(super) fn said_at(
    transcript: &Transcript,
    position: usize,
    number: usize,
) -> Option<Vec<Prompt>> {
    let entry = transcript.index.entries[position];
    let said = match entry.kind {
        RecordKind::Prompt => vec![transcript.read(position, opening)??],
        RecordKind::Attachment(AttachmentType::QueuedCommand) => {
            let words = typed_in_mid_turn(&transcript.attachment(position)?)?;
            vec![(Channel::MidTurn, own_words(&words))]
        }
        RecordKind::User if entry.may_hold_typed => {
            user_text::typed_in(&transcript.value(position)?)
        }
        _ => return None,
    };
    let prompts = said.into_iter().map(|(channel, words)| Prompt {
        number,
        channel,
        position,
        at: entry.at(),
        follows: question_before(transcript, position, &words),
        words,
    });
    Some(prompts.collect())
}

/// The words of a record that opens a turn, and whose they are.
fn opening(record: Record) -> Option<(Channel, String)> {
    let is_human = record.origin.as_ref().map(|origin| origin == "human");
    let has_plan = record.plan_content.is_some();
    let words = own_words(&record.message?.content.into_text());
    // An older client doesn't say who sent it, so only its wording shows a plan that was handed over.
    if has_plan || !is_human.unwrap_or_else(|| !is_plan_prompt(&words)) {
        return Some((Channel::Client, words));
    }
    Some((Channel::Turn, words))
}
