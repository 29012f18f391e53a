//! What a compaction that took place brought back, and which instructions its summary dropped.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::compact::unlogged;
use crate::piece::{Cause, Piece};
use crate::prose::standing::{Gist, Statements};
use crate::query::ChatInstruction;
use crate::query::chat_instructions::InstructionLog;
use crate::spec::Kind;
use crate::tokens::Tokens;
use crate::transcript::{Compaction, Prompt, WindowEvents, hook};
use crate::window::turns::{live_prompts, turns};
use crate::window::{Item, Window, total};

#[derive(Clone, Debug)]
pub(crate) struct PastCompaction {
    pub compaction: Compaction,
    /// The last prompt before it.
    pub after_prompt: usize,
    pub tokens_before: Option<Tokens>,
    pub tokens_after: Tokens,
    pub summary_tokens: Tokens,
    /// The files, skills and plan that came back, without their text. None if this client didn't
    /// log them.
    pub restored: Option<Vec<Piece>>,
    /// The standing instructions that neither its summary nor the hook brought back, less those
    /// that an earlier one had dropped.
    pub dropped: Vec<ChatInstruction>,
}

impl PastCompaction {
    /// The compaction that opened a window. `last_size` is that of the window before.
    pub(crate) fn new(
        replayed: &WindowEvents,
        window: &Window,
        prompts: &[Prompt],
        last_size: Option<Tokens>,
        earlier: &[Self],
        said: &mut InstructionLog,
    ) -> Option<Self> {
        let compaction = replayed.compaction.clone()?;
        let summaries: Vec<_> = window
            .items
            .iter()
            .filter(|item| item.kind == Kind::Summary)
            .collect();
        let summary: String = summaries
            .iter()
            .flat_map(|item| [item.text(), "\n"])
            .collect();
        let stated = LazyCell::new(|| Statements::new([summary.as_str()]));
        let before =
            &prompts[..prompts.partition_point(|prompt| prompt.position < compaction.position)];
        let kept = || {
            replayed
                .events
                .iter()
                .filter(|event| event.kept)
                .filter_map(|event| Some(&**event.piece()?))
        };
        let mut dropped = said.only_in_chat(before, window.items.iter().map(|item| &*item.piece));
        let known: FxHashSet<_> = earlier.iter().flat_map(|past| &past.dropped).collect();
        dropped.retain(|rule| !known.contains(rule));
        dropped.retain(|rule| {
            let is_kept = summary.contains(&rule.text)
                || stated.mention(&Gist::new(&rule.text))
                || rule.is_among(kept());
            let is_restored = rule.is_among(
                replayed
                    .pieces()
                    .map(|piece| &**piece)
                    .filter(|piece| hook::is_record(piece)),
            );
            !is_kept && !is_restored
        });
        let is_logged = !unlogged::hides_what_it_restored(&compaction);
        Some(Self {
            after_prompt: live_prompts(replayed).start() - 1,
            tokens_before: compaction.tokens_before.or(last_size),
            tokens_after: turns(replayed, window)
                .first()
                .map_or(window.tokens(), |turn| turn.before),
            summary_tokens: total(summaries),
            restored: is_logged.then(|| window.items.iter().filter_map(restored).collect()),
            dropped,
            compaction,
        })
    }
}

fn restored(item: &Item) -> Option<Piece> {
    let is_content =
        matches!(item.kind, Kind::File | Kind::Skill | Kind::Plan) || item.kind.is_on_demand();

    (is_content && item.cause == Cause::Restored).then(|| item.outline())
}
