//! A nested AGENTS.md, which arrives as the context of a built-in hook.

use serde_json::Value;

use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;

/// The contexts in a hook's attachment, if it is that hook's.
pub(super) fn contexts(attachment: &Value) -> Option<impl Iterator<Item = &str>> {
    let mut hooks = TRANSCRIPT.agents_hooks.iter();
    let is_built_in = hooks.any(|hook| attachment["hookName"] == *hook);
    is_built_in.then(|| json::list(&attachment["content"]).iter().map(json::text))
}

/// The path that a context names, and the text below that.
pub(super) fn split(context: &str) -> Option<(&str, &str)> {
    let (_, rest) = context.split_once(&TRANSCRIPT.nested_agents_lead)?;
    let (heading, text) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((heading.strip_suffix(':')?, text))
}
