//! From a window to its forecast: each item's fate, and the window after the compaction.
//!
//! `restore` works out what the client puts back from its own memory, and `reloaded` what it sends
//! again from disk. `evidence` lets what a session has shown outrank the survival table, and
//! `briefed` adds what ctxplan itself gives back.

pub(crate) mod briefed;
pub(crate) mod evidence;
pub(crate) mod files;
mod inputs;
pub(crate) mod listings;
pub(crate) mod ongoing;
pub(crate) mod reloaded;
mod restore;
pub(crate) mod skills;
pub(crate) mod unlogged;

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashSet};
use std::ops::{Deref, Range};
use std::rc::Rc;

pub use self::briefed::Delivery;
pub(crate) use self::briefed::Fallback;
use self::files::Slot;
pub use self::inputs::Source;
pub(crate) use self::inputs::{Inputs, PromptRange};
use self::restore::Restoration;
use crate::briefing::Briefing;
use crate::piece::{Cause, Piece};
use crate::spec::{ESTIMATES, Fate, Kind, Spec, Survival};
use crate::tokens::Tokens;
use crate::transcript::{Compaction, Occasion, hook};
use crate::window::{self, Item, Window, grouped, total};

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
                let last = inputs::last_response(&inputs.replayed.events);
                let mut starts = inputs.replayed.held_prompts().map(|(_, place)| place);
                let pending = starts.find(|place| self.is_automatic && Some(*place) > last);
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
        let restoration = if request.is_instant {
            // Of all that the client remembers, only its reminder of plan mode comes back.
            Restoration {
                plan_mode: ongoing::plan_mode(&inputs.replayed.events),
                ..Restoration::default()
            }
        } else {
            unlogged::remembered_at_end(inputs, &summarized).restore(inputs)
        };
        let sent: Vec<_> = window.items.iter().map(|item| &item.piece).collect();
        let kept = window.items.iter().filter(|it| is_kept(it, &summarized));
        let again = reloaded::reloaded(inputs, &sent, kept.map(|item| &item.piece));

        let mut present = with_fates(window, &summarized, &restoration, &again, &spec.survival);
        // With no summary, what it would have stood for is simply gone.
        let (replaced, opening_fate) = if request.is_instant {
            (Fate::Dropped, Fate::Reloaded)
        } else {
            (Fate::Summarized, Fate::Summarized)
        };
        for item in present.iter_mut().filter(|it| it.fate == Fate::Summarized) {
            item.fate = replaced;
        }
        let staying = present.iter().filter(|item| item.fate == Fate::Stays);
        let mut next: Vec<_> = staying.cloned().collect();
        // "Summarize from here" leaves the start of the window as it is, the system prompt too.
        if let Some(first) = inputs.replayed.first_model()
            && inputs.has_changed_model()
            && !matches!(request.range, PromptRange::From(_))
        {
            let items = next.iter_mut().map(|fated| &mut fated.item);
            window::resize_base(items, spec.base_change(first, &spec.model));
        }

        // The summary is the one part of the next window whose size is a guess.
        let usual = calibration.summary.map_or(spec.model.summary, |it| it.0);
        let is_guessed = !request.is_instant && request.summary_tokens.is_none();
        let guess = if is_guessed {
            guess_summary(&present, usual)
        } else {
            0
        };
        let mut opening = summary_pieces(request, guess, spec);
        opening.extend(lost_schemas(&present, spec));
        opening.extend(prompt_hooks(window));
        let mut arriving = Vec::from_iter(opening.into_iter().map(|it| (it, opening_fate)));
        arriving.extend(last_miss(inputs, window).map(|piece| (piece, Fate::Stays)));
        arriving.extend(restoration.pieces(spec));
        // These come with the next prompt, whatever the compaction itself restores.
        let due = ongoing::task_reminder(inputs)
            .into_iter()
            .chain(listings::due_listing(inputs))
            .chain(listings::never_sent(inputs));
        arriving.extend(due.map(|piece| (Rc::new(piece), Fate::Reloaded)));
        let tasks = restoration.tasks.iter();
        arriving.extend(tasks.map(|task| (ongoing::note(task, spec), Fate::Running)));
        arriving.extend(again.into_iter().map(|piece| (piece, Fate::Reloaded)));
        for (piece, fate) in arriving {
            let item = window.counting.item(piece, window.family);
            next.push(Fated { item, fate });
        }

        Self {
            range: likely_range(total(&next), guess, inputs.source, calibration),
            rebound: rebound(&present, &restoration.files),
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
        let arriving = self.next.iter().filter(|item| item.fate != Fate::Stays);
        total(arriving.filter(|item| item.kind == Kind::Summary))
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
    let outdated = reloaded::outdated(&sent, survival);
    let returns: HashSet<_> = again.iter().map(|it| reloaded::identity(it)).collect();
    let kinds: BTreeSet<_> = again.iter().map(|piece| piece.kind).collect();
    // An identity may be a whole text, so the kind is asked first.
    let may_return = |item: &Item| kinds.contains(&item.kind);
    let restored = restoration.fates();
    let fated = window.items.iter().map(|item| {
        let fate = match restored(item) {
            _ if is_kept(item, summarized) => Fate::Stays,
            _ if outdated.contains(&Rc::as_ptr(&item.piece)) => Fate::Dropped,
            Some(fate) => fate,
            None if may_return(item) && returns.contains(&reloaded::identity(item)) => {
                Fate::Reloaded
            }
            // A list of names that lost a few of them is still sent again.
            None if item.kind == Kind::ToolNames && may_return(item) => Fate::Reloaded,
            // Its kind reloads and it doesn't, so its file is gone.
            None if reloaded::reloads(item, survival) => Fate::Dropped,
            None => survival.fate(item.kind),
        };
        let item = item.clone();
        Fated { item, fate }
    });
    fated.collect()
}

/// A summary's size follows the model, not the window, unless there is little to summarize.
fn guess_summary(present: &[Fated], usual: Tokens) -> Tokens {
    let size = &ESTIMATES.summary;
    let is_replaced = |item: &&Fated| !matches!(item.fate, Fate::Stays | Fate::Reloaded);
    let replaced = present.iter().filter(is_replaced);
    // An earlier summary is as dense as the new one, so it doesn't shrink.
    let earlier = total(replaced.clone().filter(|item| item.kind == Kind::Summary));
    let max = earlier + ((total(replaced) - earlier) as f64 * size.max_share) as Tokens;
    usual.min(max.max(size.min_tokens))
}

/// The bounds of a window of `tokens`, of which `guess` are the guessed summary.
fn likely_range(
    tokens: Tokens,
    guess: Tokens,
    source: Source,
    calibration: Calibration,
) -> (Tokens, Tokens) {
    // Without the disk, what reloads may have changed unseen.
    let margin = match source {
        Source::Disk => ESTIMATES.margin.from_disk,
        Source::Transcript => ESTIMATES.margin.from_transcript,
    };
    let (rest, guess) = ((tokens - guess) as f64, guess as f64);
    let low = (rest * (1.0 - margin) + guess * ESTIMATES.summary.low) as Tokens;
    let high = (rest * (1.0 + margin) + guess * ESTIMATES.summary.high).ceil() as Tokens;
    let (less, more) = calibration.start_margin.unwrap_or_default();
    ((low - less).max(0), high + more)
}

/// The summary in its wording, and the echo of the command that asked for it.
fn summary_pieces(request: &CompactRequest, guess: Tokens, spec: &Spec) -> Vec<Rc<Piece>> {
    let wrappers = spec.survival.wrapper_tokens;
    let summary = if request.is_instant {
        Piece::new(Kind::Reminder, "note on the compaction", Cause::Restored)
            .with_text(hook::INSTANT_ROW)
    } else {
        ongoing::restored(Kind::Summary, "summary", wrappers.summary, spec)
            .add_overhead(request.summary_tokens.unwrap_or(guess))
    };
    let mut command = Piece::new(Kind::Command, "commands", Cause::Conversation)
        .add_overhead(spec.wrapper_tokens(wrappers.command));
    command.text.clone_from(&request.focus);
    vec![Rc::new(summary), Rc::new(command)]
}

/// What the last compaction left beyond all that the rules explain. The next is likely to leave it
/// too. After a partial summary it says more about the estimates of the kept part.
fn last_miss(inputs: Inputs, window: &Window) -> Option<Rc<Piece>> {
    let last = inputs.replayed.compaction.as_ref()?;
    let miss = window.unattributed_at_first;
    let recurs = is_whole_and_own(last) && (1..=ESTIMATES.max_base).contains(&miss.abs());
    let name = "the last compaction's miss";
    let piece = Piece::new(Kind::Unattributed, name, Cause::Restored);
    recurs.then(|| Rc::new(piece.add_overhead(miss)))
}

/// Whether the client itself summarized the whole window, which is what the survival table tells
/// of.
pub(crate) fn is_whole_and_own(past: &Compaction) -> bool {
    past.occasion != Occasion::RewindMenu && !past.is_by_plugin
}

fn lost_schemas(present: &[Fated], spec: &Spec) -> Option<Rc<Piece>> {
    let is_lost = |item: &Fated| item.kind == Kind::LoadedSchema && item.fate == Fate::Dropped;
    let wrapper = spec.survival.wrapper_tokens.schemas_lost;
    restore::note("note on lost tool definitions", wrapper, spec)
        .filter(|_| present.iter().any(is_lost))
}

/// What hooks will add to the next prompt, taken to be what they added to the last. They also run
/// for a notice in mid-turn, so only one run counts.
fn prompt_hooks(window: &Window) -> Vec<Rc<Piece>> {
    let last_prompt = window.items.iter().map(|item| item.prompt).max();
    let from_hook = |item: &&Item| item.cause == Cause::EveryPrompt;
    let first_run = window
        .items
        .iter()
        .filter(|item| Some(item.prompt) == last_prompt)
        .skip_while(|item| !from_hook(item))
        .take_while(|item| item.cause != Cause::Model);
    let printed = first_run.filter(from_hook);
    printed.map(|item| Rc::clone(&item.piece)).collect()
}

/// What reading files again is likely to add to the window soon after a compaction. A file that is
/// read again is taken to cost what its largest read has.
fn rebound(present: &[Fated], slots: &[Slot]) -> Tokens {
    let shares = &ESTIMATES.rebound;
    let is_touch = |item: &&Fated| matches!(item.kind, Kind::File | Kind::Edit);
    let mut restored = 0.0;
    let mut lost = 0.0;
    for file in grouped(present.iter().filter(is_touch), |item| item.path.as_deref()) {
        let mut reads = file.items.clone();
        reads.retain(|item| item.kind == Kind::File && item.text.is_some());
        let is_at_hand = |read: &&Fated| matches!(read.fate, Fate::Stays | Fate::Briefed);
        if reads.iter().any(is_at_hand) || file.items.iter().all(|it| it.fate == Fate::Stays) {
            continue;
        }
        let largest = reads.iter().map(|read| read.tokens).max();
        let size = largest.unwrap_or(shares.unread) as f64;
        let slot = slots.iter().find(|slot| Some(&*slot.path) == file.key);
        match slot.map(|slot| slot.fate) {
            Some(Fate::Reference) => restored += size * shares.path,
            Some(Fate::Reread) => restored += size * shares.whole,
            _ => lost += size * shares.lost,
        }
    }
    restored as Tokens + (lost as Tokens).min(shares.max_lost)
}
