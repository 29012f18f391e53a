//! One attachment's fields and the text that was sent for it, and the pieces of those that hooks
//! add.

use serde_json::Value;

use super::state::Replay;
use crate::piece::{Cause, Form, Piece};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;
use crate::tokens::Tokens;
use crate::transcript::record::Record;
use crate::transcript::{hook, hook_print};

pub(crate) struct Attachment {
    pub fields: Value,
    /// Its text as sent, where the client logs that.
    pub rendered: Option<String>,
    /// Whether it reached the model. Some only record what the client knows.
    pub is_sent: bool,
}

impl Attachment {
    pub(crate) fn new(mut record: Record) -> Option<Self> {
        let fields = record.attachment.take()?;
        // A client that logs what it sends has not sent an attachment without that.
        let never_renders = record.version < Some(TRANSCRIPT.rendered_since);
        let rendered = rendered(record);
        Some(Self {
            fields,
            is_sent: never_renders || rendered.is_some(),
            rendered,
        })
    }

    pub(crate) fn text(&self, key: &str) -> &str {
        json::text(&self.fields[key])
    }

    pub(crate) fn list(&self, key: &str) -> &[Value] {
        json::list(&self.fields[key])
    }

    /// Gives `piece` the text as sent, or else `content` and the size of the client's wording
    /// around it.
    pub(crate) fn fill(&self, mut piece: Piece, content: Option<String>, wrapper: Tokens) -> Piece {
        if let Some(rendered) = &self.rendered {
            return piece.with_text(rendered);
        }
        piece.text = content;
        piece.add_overhead(wrapper)
    }
}

/// The text that a newer client logs as sent. In a system message it goes without its tags.
fn rendered(record: Record) -> Option<String> {
    let parts = record.rendered?.into_iter();
    let mut all = Vec::from_iter(parts.map(|part| part.content.into_text())).join("\n");
    if all.is_empty() {
        return None;
    }
    if record.rendered_role.as_deref() == Some("system") {
        all = all.replace("<system-reminder>\n", "");
        all = all.replace("\n</system-reminder>", "");
    }
    Some(all)
}

/// Marks a piece as truncated if its text bears one of the client's notices of a cut.
pub(crate) fn with_form_of_text(piece: Piece) -> Piece {
    let mut marks = TRANSCRIPT.cut_marks.iter();
    let is_cut = marks.any(|mark| piece.text().contains(mark));
    piece.with_form(if is_cut { Form::Truncated } else { Form::Full })
}

/// One piece for each hook whose context this record joins.
pub(crate) fn hook_contexts(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    if let Some(files) = hook_print::agents_contexts(&attachment.fields) {
        return files.map(|context| agents_file(replay, context)).collect();
    }
    let contexts = attachment.list("content").iter().map(json::text);
    let awaited = std::mem::take(&mut replay.state.awaited_hooks);
    let mut pieces = Vec::new();
    for context in contexts {
        if hook::opens_briefing(context) {
            pieces.push(hook::piece(context));
            continue;
        }
        let printer = awaited.iter().rfind(|hook| hook.context == context);
        // Context that was too long is replaced by a preview, which matches no hook's own.
        let printer = printer.or_else(|| awaited.iter().max_by_key(|hook| hook.context.len()));
        let command = printer.map(|hook| hook.command.as_str());
        let piece = hook_piece(replay, attachment, command);
        pieces.push(with_form_of_text(piece.with_text(context)));
    }
    if let Some(first) = pieces.first_mut() {
        first.overhead += replay.spec.wrapper_tokens(TRANSCRIPT.hook_context_tokens());
    }
    pieces
}

/// Of a hook in the background, the model gets the message as well as the context. Most have
/// neither.
pub(crate) fn late_hook_response(_: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    let response = &attachment.fields["response"];
    let texts = [
        &response["systemMessage"],
        &response["hookSpecificOutput"]["additionalContext"],
    ];
    let text = texts.map(json::text).join("\n").trim().to_owned();
    if text.is_empty() && attachment.rendered.is_none() {
        return Vec::new();
    }
    let piece = Piece::new(Kind::Hook, attachment.text("hookName"), Cause::Conversation);
    vec![attachment.fill(piece, Some(text), 0)]
}

/// The empty piece of a hook's output. A forecast needs the command to tell whether it runs again.
pub(crate) fn hook_piece(replay: &Replay, attachment: &Attachment, command: Option<&str>) -> Piece {
    let commands = Vec::from_iter(command.map(str::to_owned));
    let cause = match attachment.text("hookEvent") {
        // A restart can come between a compaction and the next prompt.
        "SessionStart" if attachment.text("hookName").ends_with(":resume") => {
            Cause::SessionStart { commands }
        }
        "SessionStart" => replay.restored_or(Cause::SessionStart { commands }),
        "UserPromptSubmit" => Cause::EveryPrompt,
        _ => Cause::Conversation,
    };
    Piece::new(Kind::Hook, attachment.text("hookName"), cause)
}

fn agents_file(replay: &Replay, context: &str) -> Piece {
    let spec = replay.spec;
    let patterns = Vec::new();
    let cause = Cause::Touch { patterns };
    let piece = match hook_print::split_agents_context(context) {
        Some((path, _)) => Piece::file(Kind::NestedAgents, replay.path(path), cause),
        None => Piece::new(Kind::Hook, "built-in hook", Cause::Conversation),
    };
    with_form_of_text(piece.with_text(context))
        .add_overhead(spec.wrapper_tokens(spec.loading.wrapper_tokens.on_demand))
}
