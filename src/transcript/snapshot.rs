//! The system prompt and the tools, which newer clients log.

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::tool_call::server_of;
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::text::json::text;
use crate::text::{flattened, list};

/// The system prompt and the loaded tools as last logged before `end`. Older clients log neither.
pub(crate) fn logged_base(transcript: &Transcript, end: usize) -> Vec<Piece> {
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
        if snapshot["tools"].is_array() {
            break;
        }
    }
    pieces
}
