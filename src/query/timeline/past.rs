//! What a compaction that took place brought back, and which prompts it dropped.

use rustc_hash::FxHashSet;

use crate::briefing::Held;
use crate::compact::unlogged;
use crate::piece::{Cause, Piece};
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
    /// The prompts that its window doesn't hold word for word, less those that an earlier one had
    /// dropped.
    pub dropped: Vec<Prompt>,
}

impl PastCompaction {
    /// The compaction that opened a window. `last_size` is that of the window before.
    pub(crate) fn new(
        replayed: &WindowEvents,
        window: &Window,
        prompts: &[Prompt],
        last_size: Option<Tokens>,
        earlier: &[Self],
    ) -> Option<Self> {
        let compaction = replayed.compaction.clone()?;
        let summaries: Vec<_> = window
            .items
            .iter()
            .filter(|item| item.kind == Kind::Summary)
            .collect();
        let held = Held::new(&window.items, &replayed.events);
        let briefings = window.items.iter().filter(|item| hook::is_briefing(item));
        let texts: Vec<_> = briefings
            .chain(summaries.iter().copied())
            .map(|item| item.text())
            .collect();
        let known = earlier.iter().flat_map(|past| &past.dropped);
        let known: FxHashSet<_> = known.map(|prompt| prompt.position).collect();
        let is_dropped = |prompt: &&Prompt| {
            prompt.is_by_user()
                && !known.contains(&prompt.position)
                && !held.has_prompt(prompt)
                && !texts.iter().any(|text| text.contains(&prompt.words))
        };
        let before = prompts
            .iter()
            .take_while(|prompt| prompt.position < compaction.position);
        let dropped = before.filter(is_dropped).cloned().collect();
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
