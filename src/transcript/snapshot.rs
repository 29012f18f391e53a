//! The system prompt and the tools, which newer clients log.

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::index::RecordKind;
use super::tool_call::server_of;
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::text::json::text;
use crate::text::{flattened, list};
use crate::workspace::tools::{AGENT_TOOL, SKILL_TOOL};

/// What precedes the messages.
#[derive(Clone, Debug, Default)]
pub struct LoggedBase {
    pub pieces: Vec<Piece>,
    /// The names of the built-in tools that the session had, once it has logged them.
    pub tools: Option<Vec<String>>,
}

/// The system prompt and the loaded tools as last logged before `end`. Older clients log neither.
pub(crate) fn logged_base(transcript: &Transcript, end: usize) -> LoggedBase {
    let mut pieces = Vec::new();
    for snapshot in transcript.attachments(AttachmentType::PromptSnapshot, end) {
        if pieces.is_empty() {
            let prompt = flattened(&snapshot["systemPrompt"]);
            pieces.push(
                Piece::new(Kind::SystemPrompt, "system prompt", Cause::BuiltIn).with_text(prompt),
            );
        }
        let tools = list(&snapshot["tools"])
            .iter()
            .filter(|tool| tool["schema"]["defer_loading"] != true);
        pieces.extend(tools.map(|tool| {
            let name = text(&tool["name"]);
            let (kind, owner) =
                server_of(name).map_or((Kind::Tools, name), |server| (Kind::McpTools, server));
            Piece::new(kind, owner, Cause::BuiltIn).with_text(tool["schema"].to_string())
        }));
        if let Some(tools) = snapshot["tools"].as_array() {
            let names = tools.iter().map(|tool| text(&tool["name"]));
            // A tool that loads on demand is not among them, and its listing shows that it is
            // there.
            let listings = [
                (AttachmentType::SkillListing, SKILL_TOOL),
                (AttachmentType::AgentListingDelta, AGENT_TOOL),
            ];
            let is_logged = |listing| {
                transcript
                    .index
                    .latest(RecordKind::Attachment(listing), end)
                    .next()
                    .is_some()
            };
            let listed = listings
                .into_iter()
                .filter(|(listing, _)| is_logged(*listing))
                .map(|(_, tool)| tool);
            return LoggedBase {
                pieces,
                tools: Some(names.chain(listed).map(str::to_owned).collect()),
            };
        }
    }
    LoggedBase {
        pieces,
        tools: None,
    }
}
