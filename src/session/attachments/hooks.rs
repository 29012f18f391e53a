//! What hooks add, and which command added it. A forecast needs the command to tell whether it runs again.

use serde_json::Value;

use super::{Attachment, list, text, with_form_of_text};
use crate::piece::{Cause, Piece};
use crate::rules::{Kind, TRANSCRIPT};
use crate::session::hook;
use crate::session::replay::Replay;

/// A hook that printed context as JSON. The client sends that in a later record, which names no command.
pub struct AwaitedHook {
    command: String,
    context: String,
}

impl Replay<'_> {
    pub(super) fn await_context(&mut self, success: &Attachment) {
        let printed: Value = serde_json::from_str(success.text("stdout")).unwrap_or_default();
        if let Some(context) = printed["hookSpecificOutput"]["additionalContext"].as_str() {
            let command = success.text("command").to_owned();
            self.awaited_hooks.push(AwaitedHook { command, context: context.to_owned() });
        }
    }

    /// One piece for each hook whose context this record joins.
    pub(super) fn hook_contexts(&mut self, attachment: &Attachment) -> Vec<Piece> {
        let contexts = list(&attachment.fields["content"]).iter().map(text);
        if TRANSCRIPT.agents_hooks.iter().any(|hook| hook == attachment.text("hookName")) {
            return contexts.map(|context| self.nested_agents(context)).collect();
        }
        let awaited = std::mem::take(&mut self.awaited_hooks);
        let piece = |context: &str| {
            if context.starts_with(hook::RECORD_OPENING) {
                return hook::piece(context);
            }
            let printer = awaited.iter().rfind(|hook| hook.context == context);
            // Context that was too long is replaced by a preview.
            let printer = printer.or_else(|| awaited.iter().max_by_key(|hook| hook.context.len()));
            with_form_of_text(self.hook(attachment, printer.map(|hook| hook.command.as_str())).with_text(context))
        };
        let mut pieces: Vec<_> = contexts.map(piece).collect();
        if let Some((first, row)) = pieces.first_mut().zip(TRANSCRIPT.attachments.get(attachment.kind())) {
            first.overhead += self.rules.wording(row.wording);
        }
        pieces
    }

    /// The empty piece of a hook's output.
    pub(super) fn hook(&self, attachment: &Attachment, command: Option<&str>) -> Piece {
        let commands = Vec::from_iter(command.map(str::to_owned));
        let cause = match attachment.text("hookEvent") {
            // A restart can come between a compaction and the next prompt.
            "SessionStart" if attachment.text("hookName").ends_with(":resume") => Cause::SessionStart { commands },
            "SessionStart" => self.restored_or(Cause::SessionStart { commands }),
            "UserPromptSubmit" => Cause::EveryPrompt,
            _ => Cause::Conversation,
        };
        Piece::new(Kind::Hook, attachment.text("hookName"), cause)
    }
}

/// Whether the plain output of a hook that succeeded stays out of the window.
pub(super) fn is_silent(success: &Attachment) -> bool {
    let speaks = TRANSCRIPT.speaking_hooks.iter().any(|event| event == success.text("hookEvent"));
    success.rendered.is_none() && (!speaks || success.text("content").is_empty())
}
