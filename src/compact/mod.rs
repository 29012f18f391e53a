//! From a window to its forecast: each item's fate, and the window after the compaction.
//!
//! `restore` works out what the client puts back from its own memory, `reloaded` what it sends
//! again from disk, and `summary` the rest. `evidence` lets what a session has shown outrank the
//! survival table, and `briefed` adds what ctxplan itself gives back.

pub(crate) mod briefed;
mod delivery;
pub(crate) mod evidence;
pub(crate) mod files;
mod inputs;
pub(crate) mod listings;
pub(crate) mod ongoing;
mod rebound;
mod reloaded;
mod restore;
pub(crate) mod skills;
mod slots;
mod split;
mod summary;
pub(crate) mod unlogged;

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashSet};
use std::ops::{Deref, Range};
use std::rc::Rc;

pub(crate) use self::briefed::Fallback;
pub use self::delivery::Delivery;
pub(crate) use self::inputs::Inputs;
pub use self::inputs::Source;
use self::reloaded::{FromDisk, reloaded};
use self::restore::{Remembered, Restoration};
pub(crate) use self::split::PromptRange;
use self::summary::Summary;
use crate::briefing::Briefing;
use crate::piece::{Cause, Piece};
use crate::spec::{ESTIMATES, Fate, Kind, Spec, Survival};
use crate::tokens::Tokens;
use crate::transcript::Occasion;
use crate::window;
use crate::window::{Item, Window, total};

/// The compaction that the user has in mind.
#[derive(Clone, Debug, Default)]
pub struct CompactRequest {
    pub range: PromptRange,
    pub focus: Option<String>,
    /// The summary's size, in place of its forecast.
    pub summary_tokens: Option<Tokens>,
    /// Whether the briefing is to stand alone, with no summary.
    pub is_instant: bool,
    /// Whether the client sets it off, and not the user.
    pub is_automatic: bool,
    /// How the briefing is delivered, in place of the session's own way.
    pub delivery: Option<Delivery>,
}

impl CompactRequest {
    /// The events that leave the window.
    fn summarized(&self, inputs: Inputs) -> Range<usize> {
        match self.range {
            // Only the client's own compaction keeps the last response. The plugin keeps a prompt
            // that set the compaction off.
            PromptRange::All if self.is_instant => {
                let pending = split::unanswered_from(inputs.replayed).filter(|_| self.is_automatic);
                0..pending.unwrap_or(inputs.replayed.events.len())
            }
            range => range.summarized(inputs.replayed, &inputs.spec().survival),
        }
    }
}

/// What the user's other sessions say of a forecast, and what no session can.
#[derive(Clone, Copy, Debug, Default)]
pub struct Calibration {
    /// The usual size of this user's summaries, and how many show it.
    pub summary: Option<(Tokens, usize)>,
    /// How much smaller and how much larger the start may be, where the transcript doesn't show it.
    pub start_margin: Option<(Tokens, Tokens)>,
}

/// An item of a forecast.
#[derive(Clone, Debug)]
pub struct Fated {
    pub item: Item,
    pub fate: Fate,
}

impl Deref for Fated {
    type Target = Item;

    fn deref(&self) -> &Item {
        &self.item
    }
}

impl Borrow<Item> for Fated {
    fn borrow(&self) -> &Item {
        &self.item
    }
}

/// A compaction that has not happened.
#[derive(Clone, Debug)]
pub struct Forecast {
    /// The items of the present window, each with what becomes of it.
    pub present: Vec<Fated>,
    /// The items of the first request after the compaction, each with how it got there.
    pub next: Vec<Fated>,
    /// The least and the most that `next` is likely to be.
    pub range: (Tokens, Tokens),
    /// What reading files again is likely to add within a few prompts.
    pub rebound: Tokens,
    pub calibration: Calibration,
    pub restoration: Restoration,
    /// The events that the summary replaces.
    pub summarized: Range<usize>,
    pub briefing: Option<Briefing>,
    /// Whether there is no summary, and the client restores nothing.
    pub is_instant: bool,
    /// Why it would not be instant, although that was asked for.
    pub fallback: Option<Fallback>,
}

impl Forecast {
    /// Applies the survival table to `window`, which holds the events of `inputs`.
    pub fn new(
        inputs: Inputs,
        window: &Window,
        request: &CompactRequest,
        calibration: Calibration,
    ) -> Self {
        let spec = inputs.spec();
        let summarized = request.summarized(inputs);
        let mut restoration = if request.is_instant {
            // Of all that the client remembers, only its reminder of plan mode comes back.
            Restoration {
                plan_mode: ongoing::plan_mode(&inputs.replayed.events),
                ..Restoration::default()
            }
        } else {
            Remembered::at_end(inputs, &summarized).restore(inputs)
        };
        restoration.due = restore::due_with_next_prompt(inputs);

        let sent: Vec<_> = window.items.iter().map(|item| &item.piece).collect();
        let mut again = reloaded::reloaded(&sent, FromDisk::new(inputs).as_ref(), &spec.survival);
        let kept = window
            .items
            .iter()
            .filter(|item| is_kept(item, &summarized));
        reloaded::drop_held(&mut again, kept.map(|item| &item.piece));

        let mut present = with_fates(window, &summarized, &restoration, &again, &spec.survival);
        let replaced = if request.is_instant {
            Fate::Dropped
        } else {
            Fate::Summarized
        };
        for item in present
            .iter_mut()
            .filter(|item| item.fate == Fate::Summarized)
        {
            item.fate = replaced;
        }
        let summary = Summary::new(
            &present,
            request,
            calibration
                .summary
                .map_or(spec.model.summary, |(usual, _)| usual),
        );
        let opening = summary
            .pieces(request, spec)
            .into_iter()
            .chain(lost_schemas(&present, spec))
            .chain(prompt_hooks(window));
        let opening = opening
            .map(|piece| (piece, replaced))
            .chain(last_miss(inputs, window).map(|piece| (piece, Fate::Stays)));
        let arriving = opening
            .chain(restoration.pieces(spec))
            .chain(again.into_iter().map(|piece| (piece, Fate::Reloaded)));
        let mut next: Vec<_> = present
            .iter()
            .filter(|item| item.fate == Fate::Stays)
            .cloned()
            .collect();
        // "Summarize from here" leaves the start of the window as it is, the system prompt too.
        if let Some(first) = inputs.replayed.first_model()
            && inputs.has_changed_model()
            && !matches!(request.range, PromptRange::From(_))
        {
            window::resize_base(
                next.iter_mut().map(|fated| &mut fated.item),
                spec.base_change(first, &spec.model),
            );
        }
        next.extend(arriving.map(|(piece, fate)| Fated {
            item: window.counting.item(piece, window.family),
            fate,
        }));

        let margin = if inputs.has_disk() {
            ESTIMATES.margin.from_disk
        } else {
            ESTIMATES.margin.from_transcript
        };
        let (low, high) = summary.range(total(&next), margin);
        let (less, more) = calibration.start_margin.unwrap_or_default();
        Self {
            range: ((low - less).max(0), high + more),
            rebound: rebound::tokens(&present, &restoration.files),
            calibration,
            present,
            next,
            restoration,
            summarized,
            briefing: None,
            is_instant: request.is_instant,
            fallback: None,
        }
    }

    pub fn tokens_before(&self) -> Tokens {
        total(&self.present)
    }

    pub fn tokens_after(&self) -> Tokens {
        total(&self.next)
    }

    /// Whether an item is among the messages that the compaction leaves as they are.
    pub fn keeps(&self, item: &Item) -> bool {
        is_kept(item, &self.summarized)
    }

    /// The size of the summary that it writes.
    pub fn summary_tokens(&self) -> Tokens {
        total(
            self.next
                .iter()
                .filter(|item| item.kind == Kind::Summary && item.fate != Fate::Stays),
        )
    }
}

fn is_kept(item: &Item, summarized: &Range<usize>) -> bool {
    item.event.is_some_and(|event| !summarized.contains(&event))
}

/// Each item with its fate. `again` is what the client sends anew.
fn with_fates(
    window: &Window,
    summarized: &Range<usize>,
    restoration: &Restoration,
    again: &[Rc<Piece>],
    survival: &Survival,
) -> Vec<Fated> {
    let sent: Vec<_> = window.items.iter().map(|item| &item.piece).collect();
    let outdated: HashSet<_> = reloaded::outdated(&sent, survival)
        .iter()
        .map(Rc::as_ptr)
        .collect();
    let returns: HashSet<_> = again
        .iter()
        .map(|piece| reloaded::identity(piece))
        .collect();
    let kinds: BTreeSet<_> = again.iter().map(|piece| piece.kind).collect();
    let may_return = |item: &Item| kinds.contains(&item.kind);
    let restored = restoration.fates();
    let fated = window.items.iter().map(|item| {
        let fate = match (restored(item), survival.fate(item.kind)) {
            _ if is_kept(item, summarized) => Fate::Stays,
            _ if outdated.contains(&Rc::as_ptr(&item.piece)) => Fate::Dropped,
            (Some(fate), _) => fate,
            _ if may_return(item) && returns.contains(&reloaded::identity(item)) => Fate::Reloaded,
            // A list of names that lost a few of them is still sent again.
            _ if item.kind == Kind::ToolNames && may_return(item) => Fate::Reloaded,
            // Its kind reloads and it doesn't, so its file is gone.
            (_, Fate::Reloaded) if !matches!(item.kind, Kind::Plan | Kind::PlanMode) => {
                Fate::Dropped
            }
            (_, fate) => fate,
        };
        Fated {
            item: item.clone(),
            fate,
        }
    });
    fated.collect()
}

/// What the last compaction left beyond all that the rules explain. The next is likely to leave it
/// too. After a partial summary it says more about the estimates of the kept part.
fn last_miss(inputs: Inputs, window: &Window) -> Option<Rc<Piece>> {
    inputs
        .replayed
        .compaction
        .as_ref()
        .filter(|last| last.occasion != Occasion::RewindMenu && !last.is_by_plugin)?;
    let miss = Some(window.unattributed_at_first)
        .filter(|miss| (1..=ESTIMATES.max_base).contains(&miss.abs()))?;
    let piece = Piece::new(
        Kind::Unattributed,
        "the last compaction's miss",
        Cause::Restored,
    );
    Some(Rc::new(piece.add_overhead(miss)))
}

fn lost_schemas(present: &[Fated], spec: &Spec) -> Option<Rc<Piece>> {
    present
        .iter()
        .find(|item| item.kind == Kind::LoadedSchema && item.fate == Fate::Dropped)?;
    restore::note(
        "note on lost tool definitions",
        spec.survival.wrapper_tokens.schemas_lost,
        spec,
    )
}

/// What hooks will add to the next prompt, taken to be what they added to the last. They also run
/// for a notice in mid-turn, so only one run counts.
fn prompt_hooks(window: &Window) -> Vec<Rc<Piece>> {
    let last_prompt = window.items.iter().map(|item| item.prompt).max();
    let from_hook = |item: &&Item| item.cause == Cause::EveryPrompt;
    let turn = window
        .items
        .iter()
        .filter(|item| Some(item.prompt) == last_prompt);
    let first_run = turn
        .skip_while(|item| !from_hook(item))
        .take_while(|item| item.cause != Cause::Model);
    first_run
        .filter(from_hook)
        .map(|item| Rc::clone(&item.piece))
        .collect()
}
