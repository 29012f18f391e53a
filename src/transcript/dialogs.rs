//! What the user typed into a dialog: a refusal's reason, a remark on an approval, or the answer to
//! a question.
//!
//! The client logs all three as the result of a tool call, and not as a prompt.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;

use super::user_text::{Channel, other_kind, own_words};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json::text;
use crate::text::{flattened, list};

/// A refusal's wording lies within this many bytes of the start of its message.
const REFUSAL_BYTES: usize = 600;
/// A remark is looked for within this many bytes of the end of its message.
const REMARK_BYTES: usize = 4096;

/// A quick test on a record's raw `message` and `toolUseResult`, which spares the parsing of nearly
/// every result.
pub(crate) fn may_hold_typed(message: &[u8], result: Option<&[u8]>) -> bool {
    static REFUSAL: LazyLock<Finder> =
        LazyLock::new(|| Finder::new(&TRANSCRIPT.refusal.words_after));
    static TEXT_BLOCK: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"text\""));
    let start = &message[..message.len().min(REFUSAL_BYTES)];
    let end = &message[message.len().saturating_sub(REMARK_BYTES)..];
    // A remark is the last block, and this is how a result that holds a list of blocks ends.
    let ends_in_result = message.ends_with(b"}]}]}");
    let first_key = result.and_then(|result| result.split(|&byte| byte == b'"').nth(1));
    matches!(first_key, Some(b"questions" | b"answers"))
        || REFUSAL.find(start).is_some()
        || (!ends_in_result && TEXT_BLOCK.find(end).is_some())
}

/// The user's words in the record of a tool's result.
pub(crate) fn typed_in(record: &Value) -> Vec<(Channel, String)> {
    let blocks = list(&record["message"]["content"]);
    let mut typed = answers(&record["toolUseResult"]);
    let refusals = blocks.iter().filter_map(refusal);
    typed.extend(refusals.map(|words| (Channel::Refusal, words)));

    // Where a result loads a tool, the text beside it is the client's.
    let mut inner = blocks.iter().flat_map(|block| list(&block["content"]));
    let loads_tool = inner.any(|block| block["type"] == "tool_reference");
    let has_result = blocks.iter().any(|block| block["type"] == "tool_result");
    if has_result && !loads_tool && record["isMeta"] != true {
        let texts = blocks.iter().map(|block| text(&block["text"]));
        let remarks = texts.filter(|remark| other_kind(remark).is_none());
        typed.extend(remarks.map(|remark| (Channel::MidTurn, own_words(remark))));
    }
    typed
}

/// A tool can print anything, so only a failed result that opens with the client's own wording
/// counts.
fn refusal(block: &Value) -> Option<String> {
    let result = flattened(&block["content"]);
    if block["is_error"] != true || !result.starts_with(&TRANSCRIPT.refusal.lead) {
        return None;
    }
    let (_, typed) = result.split_once(&TRANSCRIPT.refusal.words_after)?;
    typed.split(&TRANSCRIPT.refusal.note).next().map(own_words)
}

/// The answer to each question, with any note that the user added to it.
fn answers(result: &Value) -> Vec<(Channel, String)> {
    if !result["questions"].is_array() {
        return Vec::new();
    }
    let mut answers = Vec::new();
    for (question, answer) in result["answers"].as_object().into_iter().flatten() {
        let note = text(&result["annotations"][question]["notes"]);
        let words = format!("{}\n{note}", flattened(answer));
        let question = question.clone();
        answers.push((Channel::Answer { question }, words.trim().to_owned()));
    }
    answers
}
