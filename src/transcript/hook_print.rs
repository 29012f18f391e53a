//! What hooks print for the model, as the records of their output have it.

use serde_json::Value;

use crate::piece::Piece;
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;

#[derive(Clone, Debug)]
pub(crate) struct HookPrint {
    /// Such as `SessionStart:startup`.
    pub name: String,
    pub command: String,
    /// All of it, although the client sends only a preview of a long one.
    pub context: String,
    /// Whether it came as `additionalContext` in JSON. The client sends that in a later record,
    /// which names no command.
    pub is_json: bool,
}

impl HookPrint {
    /// None where the hook's plain output is not for the model.
    pub(crate) fn new(success: &Value) -> Option<Self> {
        let stdout = json::text(&success["stdout"]);
        let printed: Value = serde_json::from_str(stdout).unwrap_or_default();
        let in_json = printed["hookSpecificOutput"]["additionalContext"].as_str();
        let context = in_json.or(speaks(success).then_some(stdout))?;
        Some(Self {
            name: json::text(&success["hookName"]).to_owned(),
            command: json::text(&success["command"]).to_owned(),
            context: context.to_owned(),
            is_json: in_json.is_some(),
        })
    }
}

/// Whether a hook's plain output reaches the model, which depends on its event.
pub(crate) fn speaks(success: &Value) -> bool {
    TRANSCRIPT
        .speaking_hooks
        .has(json::text(&success["hookEvent"]))
}

/// Whether a piece is the result of a `/compact` that hooks printed into.
pub(crate) fn is_in_compact_result(piece: &Piece) -> bool {
    let is_marked = |event| piece.text().contains(&format!("{event} ["));
    piece.kind == Kind::Command && TRANSCRIPT.compaction_hooks.0.iter().any(is_marked)
}

/// The nested AGENTS.md files in a hook's attachment, if it is that of the built-in hook which brings
/// them.
pub(super) fn agents_contexts(attachment: &Value) -> Option<impl Iterator<Item = &str>> {
    let is_built_in = TRANSCRIPT
        .agents_hooks
        .has(json::text(&attachment["hookName"]));
    is_built_in.then(|| json::list(&attachment["content"]).iter().map(json::text))
}

/// The path that a context names, and the text below that.
pub(super) fn split_agents_context(context: &str) -> Option<(&str, &str)> {
    let (_, rest) = context.split_once(&TRANSCRIPT.nested_agents_lead)?;
    let (heading, text) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((heading.strip_suffix(':')?, text))
}
