//! The shape of a transcript's lines: only the fields that an answer needs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::{Captures, Regex};
use serde::de::{DeserializeOwned, Deserializer, SeqAccess};
use serde::{Deserialize, de};
use serde_json::Value;
use serde_json::value::RawValue;

use super::id::Id;
use super::skim::{Members, from_text, member};
use super::usage::{LoggedUsage, Usage};
use crate::spec::ClientVersion;
use crate::spec::models::Framing;
use crate::tokens::Tokens;

/// The model named by a message that the client wrote itself.
pub(crate) const SYNTHETIC: &str = "<synthetic>";

/// One line, less what its `IndexEntry` has.
#[derive(Debug, Default)]
pub(crate) struct Record {
    pub version: Option<ClientVersion>,
    pub cwd: Option<String>,
    pub permission_mode: Option<String>,
    pub prompt_id: Option<Id>,
    /// Who sent a user record, such as `human` or `peer`. Older clients don't say.
    pub origin: Option<String>,
    pub logical_parent_uuid: Option<String>,
    pub is_meta: Option<bool>,
    /// Whether a command's output was for the user alone.
    pub is_display_only: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub message: Option<Message>,
    pub source_tool_use_id: Option<String>,

    pub result: Option<Box<ResultFields>>,
    pub plan_content: Option<String>,
    pub attachment: Option<Value>,
    pub rendered: Option<Vec<Rendered>>,
    pub rendered_role: Option<String>,
    pub subtype: Option<String>,
    pub tag: Option<String>,
    /// Whether it is the summary of only a part of a window.
    pub is_partial_summary: bool,
    pub content: Content,
    pub compact_metadata: Option<Box<CompactMetadata>>,
    pub microcompact_metadata: Option<MicrocompactMetadata>,
}

impl Record {
    /// Most members are of no use here, and to skim past them takes a fraction of a parser's time.
    pub(super) fn read(line: &[u8]) -> serde_json::Result<Self> {
        let mut record = Self::default();
        for (key, value) in Members::new(line).filter(|(_, value)| *value != b"null") {
            record.set(key, value).map_err(|err| naming(key, &err))?;
        }
        Ok(record)
    }

    fn set(&mut self, key: &[u8], value: &[u8]) -> serde_json::Result<()> {
        match key {
            b"version" => self.version = from_text(value),
            b"cwd" => self.cwd = json(value)?,
            b"permissionMode" => self.permission_mode = json(value)?,
            b"promptId" => self.prompt_id = from_text(value),
            b"origin" => self.origin = member(value, "kind").and_then(from_text),
            b"logicalParentUuid" => self.logical_parent_uuid = json(value)?,
            b"isMeta" => self.is_meta = json(value)?,
            b"isDisplayOnly" => self.is_display_only = json(value)?,
            b"isCompactSummary" => self.is_compact_summary = json(value)?,
            b"isApiErrorMessage" => self.is_api_error_message = json(value)?,
            b"message" => self.message = Some(Message::read(value, Reading::Whole)?),
            b"sourceToolUseID" => self.source_tool_use_id = json(value)?,
            b"planContent" => self.plan_content = json(value)?,
            b"attachment" => self.attachment = json(value)?,
            b"rendered" => self.rendered = json(value)?,
            b"renderedRole" => self.rendered_role = json(value)?,
            b"subtype" => self.subtype = json(value)?,
            b"tag" => self.tag = from_text(value),
            b"summarizeMetadata" => self.is_partial_summary = true,
            b"content" => self.content = json(value)?,
            b"compactMetadata" => self.compact_metadata = json(value)?,
            b"microcompactMetadata" => self.microcompact_metadata = json(value)?,
            _ => {}
        }
        Ok(())
    }

    /// See [`Message::measured`].
    pub(crate) fn usage(&self) -> Option<Usage> {
        self.message.as_ref()?.measured()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Message {
    pub model: Option<String>,
    pub content: Content,
    /// None until the response has been logged to its end.
    pub stop_reason: Option<StopReason>,
    pub usage: Option<LoggedUsage>,
    /// What each advisor that it consulted used, with that one's model.
    pub advisors: Vec<(String, Usage)>,
    /// Why the cache missed, where the API says.
    pub miss_reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StopReason {
    EndOfTurn,
    Other,
}

/// How much of a message is parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Whole,
    /// Its usage, with the advisors, and the content only if the logged output may be a stub.
    ForBill,
}

impl Message {
    pub(super) fn read(object: &[u8], reading: Reading) -> serde_json::Result<Self> {
        if !object.starts_with(b"{") {
            return Err(de::Error::custom("it is not an object"));
        }
        let mut message = Self::default();
        let mut content = None;
        for (key, value) in Members::new(object).filter(|(_, value)| *value != b"null") {
            match key {
                b"model" => message.model = json(value)?,
                b"content" => content = Some(value),
                b"stop_reason" if value == b"\"end_turn\"" => {
                    message.stop_reason = Some(StopReason::EndOfTurn)
                }
                b"stop_reason" => message.stop_reason = Some(StopReason::Other),
                b"usage" => {
                    let usage = LoggedUsage::read(value);
                    if let (Some(usage), Reading::ForBill) = (usage.0, reading) {
                        message.advisors = usage.advisors(value);
                    }
                    message.usage = Some(usage);
                }
                b"diagnostics" => {
                    let reason = member(value, "cache_miss_reason");
                    message.miss_reason = reason.and_then(|it| from_text(member(it, "type")?));
                }
                _ => {}
            }
        }
        message.content = match (content, reading) {
            (Some(content), Reading::Whole) => json(content)?,
            // A block that can't be read was paid for all the same.
            (Some(content), _) if message.stop_reason.is_none() => {
                json(content).unwrap_or_default()
            }
            _ => Content::default(),
        };
        Ok(message)
    }

    /// What the API measured, unless the figures are missing or impossible, or this is the client's
    /// own filler.
    pub(super) fn measured(&self) -> Option<Usage> {
        self.usage?.0.filter(|usage| usage.request() > 0)
    }
}

/// The fields of `toolUseResult` that say what a call set in motion.
#[derive(Clone, Debug, Default)]
pub(crate) struct ResultFields {
    kind: Option<String>,
    pub status: Option<String>,
    pub command_name: Option<String>,
    background_task_id: Option<String>,
    pub agent_id: Option<String>,
    pub plan: Option<String>,
    pub file_path: Option<String>,
    /// Why a command's exit status is no failure, such as that a search found nothing.
    return_code_interpretation: Option<String>,
}

impl ResultFields {
    fn new(result: &[u8]) -> Self {
        let mut fields = Self::default();
        for (key, value) in Members::new(result) {
            let field = match key {
                b"type" => &mut fields.kind,
                b"status" => &mut fields.status,
                b"commandName" => &mut fields.command_name,
                b"backgroundTaskId" => &mut fields.background_task_id,
                b"agentId" => &mut fields.agent_id,
                b"plan" => &mut fields.plan,
                b"filePath" => &mut fields.file_path,
                b"returnCodeInterpretation" => &mut fields.return_code_interpretation,
                _ => continue,
            };
            *field = json(value).unwrap_or_default();
        }
        fields
    }

    /// The id of the command or the agent that the call left running in the background.
    pub(crate) fn started_task(&self) -> Option<&str> {
        let is_launched = self.status.as_deref() == Some("async_launched");
        let agent = self.agent_id.as_deref().filter(|_| is_launched);
        self.background_task_id.as_deref().or(agent)
    }

    /// Whether a call that names a file came to show or change it. A repeated Read can get a note
    /// instead.
    pub(crate) fn has_touched(&self) -> bool {
        self.background_task_id.is_none()
            && self.return_code_interpretation.is_none()
            && self.kind.as_deref() != Some("file_unchanged")
    }
}

/// A call's parameters as the model writes them: a string bare, and anything else as JSON.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Value")]
pub(crate) struct Parameters(pub BTreeMap<String, String>);

impl Parameters {
    /// The text of a call of `tool` with these.
    pub(super) fn written(&self, tool: &str) -> String {
        let lines = self.0.iter();
        let lines = lines.flat_map(|(key, value)| ["\n", key, ": ", value]);
        [tool].into_iter().chain(lines).collect::<Vec<_>>().concat()
    }

    /// What the API charges around that text.
    pub(super) fn overhead(&self, framing: Framing) -> Tokens {
        framing.call + framing.parameter * self.0.len() as Tokens
    }
}

impl From<Value> for Parameters {
    fn from(input: Value) -> Self {
        let Value::Object(input) = input else {
            return Self::default();
        };
        let written = input.into_iter().map(|(key, value)| match value {
            Value::String(text) => (key, text),
            value => (key, value.to_string()),
        });
        Self(written.collect())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Rendered {
    pub content: Content,
}

/// A string, or a list of blocks.
#[derive(Debug, Default)]
pub(crate) struct Content {
    pub blocks: Vec<Block>,
    pub is_list: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Block {
    #[serde(rename = "type")]
    pub kind: BlockKind,
    #[serde(alias = "thinking")]
    pub text: Option<String>,
    #[serde(alias = "tool_use_id")]
    pub id: Option<String>,
    #[serde(alias = "tool_name")]
    pub name: Option<String>,
    pub input: Option<Parameters>,
    pub content: Content,
    pub is_error: Option<bool>,
    pub source: Option<Box<RawValue>>,
}

/// A block's `type`.
#[derive(Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum BlockKind {
    #[default]
    Text,
    #[strum(serialize = "thinking", serialize = "redacted_thinking")]
    Thinking,
    ToolUse,
    ToolResult,
    ToolReference,
    Image,
    Document,
    #[strum(default)]
    Other(String),
}

impl<'de> Deserialize<'de> for BlockKind {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = <&RawValue>::deserialize(from)?;
        Ok(from_text(name.get().as_bytes()).unwrap_or_default())
    }
}

/// An error with the member that has it, in the place of its position within that member.
fn naming(key: &[u8], err: &serde_json::Error) -> serde_json::Error {
    let text = err.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(it, _)| it);
    de::Error::custom(format!("in `{}`, {cause}", key.escape_ascii()))
}

pub(super) fn json<T: DeserializeOwned>(value: &[u8]) -> serde_json::Result<T> {
    serde_json::from_str(&repaired(value))
}

impl Content {
    /// The text of all its blocks.
    pub(crate) fn into_text(self) -> String {
        let texts = self.blocks.into_iter().filter_map(|block| block.text);
        texts
            .reduce(|all, text| all + "\n" + &text)
            .unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(ContentVisitor)
    }
}

/// An untagged enum would buffer every block, which a `RawValue` can't be read from.
struct ContentVisitor;

impl<'de> de::Visitor<'de> for ContentVisitor {
    type Value = Content;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("text or a list of blocks")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        let block = Block {
            kind: BlockKind::Text,
            text: Some(text.to_owned()),
            ..Block::default()
        };
        Ok(Content {
            blocks: vec![block],
            is_list: false,
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Ok(Content {
            blocks: Vec::deserialize(de::value::SeqAccessDeserializer::new(list))?,
            is_list: true,
        })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, block: A) -> Result<Self::Value, A::Error> {
        Ok(Content {
            blocks: vec![Block::deserialize(de::value::MapAccessDeserializer::new(
                block,
            ))?],
            is_list: true,
        })
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CompactMetadata {
    pub trigger: Option<String>,
    pub pre_tokens: Option<f64>,
    pub preserved_messages: Option<Preserved>,
    pub preserved_segment: Option<Preserved>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Preserved {
    pub anchor_uuid: String,
    pub uuids: Vec<String>,
    pub head_uuid: String,
    pub tail_uuid: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MicrocompactMetadata {
    pub compacted_tool_ids: Vec<String>,
}

/// Parses a line whose `message` and `toolUseResult` lie at these places, so that neither has to be
/// skimmed for its end.
pub(super) fn parse_parts(
    line: &[u8],
    message: Range<usize>,
    result: Range<usize>,
) -> serde_json::Result<Record> {
    let mut parts = [&message, &result];
    parts.sort_by_key(|part| part.start);
    let mut rest = Vec::with_capacity(line.len() - message.len() - result.len() + 8);
    let mut start = 0;
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        rest.extend_from_slice(&line[start..part.start]);
        rest.extend_from_slice(b"null");
        start = part.end;
    }
    rest.extend_from_slice(&line[start..]);

    let mut record = Record::read(&rest)?;
    if !matches!(&line[message.clone()], b"" | b"null") {
        let read = Message::read(&line[message], Reading::Whole);
        record.message = Some(read.map_err(|err| naming(b"message", &err))?);
    }
    // A result repeats output and whole files, so only a few of its members are parsed.
    record.result = (!result.is_empty()).then(|| Box::new(ResultFields::new(&line[result])));
    Ok(record)
}

/// A line as the client sends it: with U+FFFD for half of a surrogate pair, which JSON parsers
/// refuse.
pub(crate) fn repaired(line: &[u8]) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        // An escaped backslash and a whole pair are matched too, so that they are passed over.
        let pattern = concat!(
            r"\\\\",
            r"|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}",
            r"|(\\u[dD][89a-fA-F][[:xdigit:]]{2})"
        );
        Regex::new(pattern).expect("the pattern is valid")
    });
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\\u"));
    let text = encoding_rs::UTF_8.decode_with_bom_removal(line).0;
    if !ESCAPE
        .find_iter(line)
        .any(|at| matches!(line.get(at + 2), Some(b'd' | b'D')))
    {
        return text;
    }
    let repaired = ESCAPES.replace_all(&text, |found: &Captures| {
        if found.get(1).is_some() {
            "\u{fffd}".to_owned()
        } else {
            found[0].to_owned()
        }
    });
    Cow::Owned(repaired.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_surrogate_is_replaced() {
        let line = br#""\ud83d \ud83d\ude80 \\ud83d \ude80""#;
        assert_eq!(
            serde_json::from_str::<String>(&repaired(line)).unwrap(),
            "\u{fffd} 🚀 \\ud83d \u{fffd}"
        );
    }
}
