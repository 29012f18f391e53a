//! What hooks add, and which command added it. A forecast needs the command to tell whether it runs
//! again.

use super::attachment::{Attachment, with_form_of_text};
use super::state::Replay;
use crate::piece::{Cause, Piece};
use crate::spec::Kind;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;
use crate::transcript::{hook, nested_agents};

/// One piece for each hook whose context this record joins.
pub(crate) fn contexts(replay: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
    if let Some(files) = nested_agents::contexts(&attachment.fields) {
        return files.map(|context| agents_file(replay, context)).collect();
    }
    let contexts = attachment.list("content").iter().map(json::text);
    let awaited = std::mem::take(&mut replay.awaited_hooks);
    let mut pieces = Vec::new();
    for context in contexts {
        if hook::opens_briefing(context) {
            pieces.push(hook::piece(context));
            continue;
        }
        let printer = awaited.iter().rfind(|hook| hook.context == context);
        // Context that was too long is replaced by a preview, which matches no hook's own.
        let printer = printer.or_else(|| awaited.iter().max_by_key(|hook| hook.context.len()));
        let piece = empty_piece(
            replay,
            attachment,
            printer.map(|hook| hook.command.as_str()),
        );
        pieces.push(with_form_of_text(piece.with_text(context)));
    }
    if let Some((first, row)) = pieces
        .first_mut()
        .zip(TRANSCRIPT.attachments.get(attachment.type_name()))
    {
        first.overhead += replay.spec.wrapper_tokens(row.wrapper_tokens);
    }
    pieces
}

/// Of a hook in the background, the model gets the message as well as the context. Most have
/// neither.
pub(crate) fn late_response(_: &mut Replay, attachment: &Attachment) -> Vec<Piece> {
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

/// The empty piece of a hook's output.
pub(crate) fn empty_piece(
    replay: &Replay,
    attachment: &Attachment,
    command: Option<&str>,
) -> Piece {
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
    let piece = match nested_agents::split(context) {
        Some((path, _)) => Piece::file(
            Kind::NestedAgents,
            replay.path(path),
            Cause::Touch {
                patterns: Vec::new(),
            },
        ),
        None => Piece::new(Kind::Hook, "built-in hook", Cause::Conversation),
    };
    with_form_of_text(piece.with_text(context))
        .add_overhead(spec.wrapper_tokens(spec.loading.wrapper_tokens.on_demand))
}
