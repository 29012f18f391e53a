//! What the text of a user record is: a prompt, a command or a notice, and which of its words are
//! the user's own. What the user types into a dialog is logged as a tool's result, and not as a
//! prompt.

use std::sync::LazyLock;

use anstream::adapter::strip_str;
use memchr::memmem::Finder;
use serde_json::Value;

use super::record::{Block, BlockKind, Content, Record};
use super::usage;
use crate::spec::Kind;
use crate::spec::models::{family_of, name_of};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json::text;
use crate::text::{flattened, list};
use crate::tokens::Tokens;

/// A refusal's wording lies within this many bytes of the start of its message.
const REFUSAL_BYTES: usize = 600;
/// A remark is looked for within this many bytes of the end of its message.
const REMARK_BYTES: usize = 4096;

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

/// What a user record is, if its text shows that it is no prompt.
pub(crate) fn other_kind(text: &str) -> Option<Kind> {
    let text = text.trim();
    // `/goal` alone, or with a word such as "clear", only manages the goal.
    if command(text).is_some_and(|name| TRANSCRIPT.task_commands.has(name))
        && tagged(text, "command-args").is_some_and(|task| task.contains(' '))
    {
        return None;
    }
    let mut starts = TRANSCRIPT.not_prompts.iter();
    let (_, kind) =
        starts.find(|(start, _)| text.starts_with(start) || text == start.trim_end())?;
    Some(*kind)
}

/// Whether this is the prompt in which the client hands a plan to a new session.
pub(crate) fn is_plan_prompt(text: &str) -> bool {
    text.trim_start().starts_with(&TRANSCRIPT.plan_prompt_lead)
}

/// The text of a queued command, if the user typed it.
pub(crate) fn typed_in_mid_turn(attachment: &Value) -> Option<String> {
    let is = |value: &Value, usual: &str| value.as_str().is_none_or(|value| value == usual);
    let is_typed =
        is(&attachment["commandMode"], "prompt") && is(&attachment["origin"]["kind"], "human");
    Some(flattened(&attachment["prompt"]))
        .filter(|text| is_typed && attachment["isMeta"] != true && other_kind(text).is_none())
}

/// The name of the skill or command that a prompt invokes.
pub(crate) fn command(text: &str) -> Option<&str> {
    Some(client_tagged(text, "command-name")?.trim_start_matches('/'))
}

/// The command that the user ran with `!`, if this is its record.
pub(crate) fn shell_command(text: &str) -> Option<&str> {
    client_tagged(text, &TRANSCRIPT.user_shell_tag)
}

/// The client's own records start with a tag. A prompt that only mentions one is the user's.
fn client_tagged<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    text.starts_with('<').then(|| tagged(text, tag))?
}

/// The id or alias of the model that `/model` has set, if this is what it printed. It prints a
/// display name, such as "Opus 4.6 (1M context)".
pub(crate) fn model_set(text: &str) -> Option<String> {
    let printed = strip_str(text.strip_prefix(&TRANSCRIPT.model_set_lead)?).to_string();
    let shown = printed.to_lowercase().replace('`', "");
    let id = match family_of(&shown) {
        Some(_) => format!("claude-{}", name_of(&shown)),
        None => shown.split([' ', '<', '[']).next()?.to_owned(),
    };
    let is_extended = shown.contains("1m context") || shown.contains("[1m]");
    Some(if is_extended { id + "[1m]" } else { id })
}

/// A prompt as the user typed it. Of a huge paste only the two ends are given, since no quotation
/// is nearly as long.
pub(crate) fn own_words(text: &str) -> String {
    const END_BYTES: usize = 100_000;
    if text.len() > 3 * END_BYTES {
        let start = text.floor_char_boundary(END_BYTES);
        let end = text.floor_char_boundary(text.len() - END_BYTES);
        return own_words(&format!("{} […] {}", &text[..start], &text[end..]));
    }
    if let Some(name) = command(text) {
        let arguments = tagged(text, "command-args").unwrap_or_default();
        return format!("/{name} {arguments}").trim_end().to_owned();
    }
    let mut words = text.to_owned();
    for tag in &TRANSCRIPT.added_tags {
        words = without_element(&words, tag);
    }
    words.trim().to_owned()
}

/// A tool's result without what the client added to it.
pub(crate) fn without_reminders(text: String) -> String {
    if text.contains(&TRANSCRIPT.reminder_tag) {
        without_element(&text, &TRANSCRIPT.reminder_tag)
    } else {
        text
    }
}

/// `text` without each `<tag>…</tag>`. Of one that never closes, only the tag goes.
fn without_element(text: &str, tag: &str) -> String {
    let opening = format!("<{tag}>");
    let closing = format!("</{tag}>");
    let mut parts = text.split(&opening);
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        kept += part.split_once(&closing).map_or(part, |(_, after)| after);
    }
    kept
}

/// The text between `<tag>` and `</tag>`.
pub(crate) fn tagged<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inside, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inside.trim())
}

/// Whether a user record is a prompt, rather than a result, a notice or a command that the client
/// ran by itself.
pub(crate) fn opens_turn(record: &Record) -> bool {
    let Some(message) = &record.message else {
        return false;
    };
    let blocks = &message.content.blocks;
    let origin = record.origin.as_deref().unwrap_or_default();
    record.is_meta != Some(true)
        && record.is_compact_summary != Some(true)
        && !TRANSCRIPT.not_prompt_origins.has(origin)
        && blocks.iter().all(|it| it.kind != BlockKind::ToolResult)
        && blocks
            .last()
            .is_some_and(|last| last.text.as_deref().and_then(other_kind).is_none())
}

/// The notice in which a background command or agent reports that it has stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Notification<'t> {
    /// The id of its command or agent.
    pub task: &'t str,
    text: &'t str,
}

impl<'t> Notification<'t> {
    pub(crate) fn all(text: &'t str) -> impl Iterator<Item = Self> {
        let notices = text.split("<task-notification>").skip(1);
        notices.filter_map(|text| {
            let task = tagged(text, "task-id")?;
            Some(Self { task, text })
        })
    }

    pub(crate) fn status(self) -> Option<&'t str> {
        tagged(self.text, "status")
    }

    /// The client's sentence on how it ended.
    pub(crate) fn summary(self) -> &'t str {
        tagged(self.text, "summary").unwrap_or_default()
    }

    /// An agent's answer.
    pub(crate) fn result(self) -> Option<&'t str> {
        tagged(self.text, "result")
    }

    /// The description of its task, which the summary quotes: `Agent "Survey" finished`.
    pub(crate) fn description(self) -> Option<&'t str> {
        let (_, rest) = self.summary().split_once('"')?;
        Some(rest.rsplit_once('"')?.0)
    }

    /// The size of an agent's window at its end.
    pub(crate) fn agent_tokens(self) -> Option<Tokens> {
        let figure =
            tagged(self.text, "subagent_tokens").or_else(|| tagged(self.text, "total_tokens"))?;
        usage::plausible(figure.parse().ok()?)
    }
}

/// Takes the results of calls out of a user record's content.
pub(crate) fn take_results(content: &mut Content) -> impl Iterator<Item = Block> {
    let blocks = &mut content.blocks;
    blocks.extract_if(.., |block| block.kind == BlockKind::ToolResult)
}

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
