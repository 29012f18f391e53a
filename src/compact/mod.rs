//! From a window to its forecast: each item's fate, and the window after the compaction.

pub mod files;
pub mod ongoing;
mod reloaded;
pub mod skills;
mod split;

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

pub use reloaded::{FromDisk, reloaded};
pub use split::Span;

use crate::piece::{Cause, Piece};
use crate::rules::{Fate, Kind, Rules};
use crate::session::Task;
use crate::tokens::Tokens;
use crate::window::{Item, Window, total};

/// The compaction that the user has in mind.
#[derive(Clone, Debug, Default)]
pub struct Ask {
    pub span: Span,
    pub focus: Option<String>,
    /// The summary's size, in place of its forecast.
    pub summary_tokens: Option<Tokens>,
}

/// What the client puts back from its own memory.
#[derive(Clone, Debug, Default)]
pub struct Restoration {
    pub files: Vec<files::Slot>,
    pub skills: Vec<skills::Invoked>,
    pub plan: ongoing::Plan,
    pub plan_mode: Option<Rc<Piece>>,
    pub tasks: Vec<Task>,
}

impl Restoration {
    /// Its pieces, each with the fate that brings it back.
    pub fn pieces(&self, rules: &Rules) -> Vec<(Rc<Piece>, Fate)> {
        let files = self.files.iter().filter_map(|slot| Some((slot.piece.clone()?, slot.fate)));
        let skills = self.skills.iter().filter_map(|skill| Some((skill.piece.clone()?, skill.fate)));
        let losses = rules.wording(rules.survival.wording.skills_lost);
        let has_losses = losses > 0 && self.skills.iter().any(|skill| skill.fate != Fate::Reinjected);
        let losses = has_losses
            .then(|| Rc::new(Piece::new(Kind::Reminder, "note on lost skills", Cause::Restored).plus(losses)));
        let plan = self.plan.piece(rules).into_iter().chain(self.plan_mode.clone()).chain(losses);
        let tasks = self.tasks.iter().map(|task| (ongoing::note(task, rules), Fate::Running));
        files.chain(skills).chain(plan.map(|piece| (piece, Fate::Reloaded))).chain(tasks).collect()
    }

    /// The fate of an item, where this decides it.
    fn fate(&self, item: &Item) -> Option<Fate> {
        let started = |task: &Task| {
            (task.call.is_some() && task.call == item.call)
                || (item.kind == Kind::Task && item.text().contains(&task.description))
        };
        match item.kind {
            Kind::Skill => {
                Some(self.skills.iter().find(|skill| skill.name == item.name).map_or(Fate::Dropped, |skill| skill.fate))
            }
            Kind::File | Kind::Edit | Kind::NestedInstructions | Kind::PathRule => {
                self.files.iter().find(|slot| item.is_from(&slot.path) && slot.piece.is_some()).map(|slot| slot.fate)
            }
            Kind::ToolResult | Kind::Task => self.tasks.iter().any(started).then_some(Fate::Running),
            Kind::PlanMode => self.plan_mode.is_none().then_some(Fate::Summarized),
            Kind::Plan => self.plan.text.is_none().then_some(Fate::Dropped),
            _ => None,
        }
    }
}

/// A compaction that has not happened.
#[derive(Clone, Debug)]
pub struct Forecast {
    /// The present window, with each item's fate.
    pub window: Window,
    /// The first request after the compaction.
    pub next: Window,
    /// The least and the most that `next` is likely to be.
    pub range: (Tokens, Tokens),
    pub restoration: Restoration,
    /// The events that the summary replaces.
    pub summarized: Range<usize>,
}

/// Applies the survival table to a window. Without `disk`, what reloads is taken to be as it was.
pub fn forecast(
    window: &Window,
    ask: &Ask,
    summarized: Range<usize>,
    restoration: Restoration,
    disk: Option<&FromDisk>,
    rules: &Rules,
) -> Forecast {
    let is_kept = |item: &Item| item.event.is_some_and(|event| !summarized.contains(&event));
    let sent: Vec<_> = window.items.iter().map(|item| &item.piece).collect();
    let held: HashSet<_> =
        window.items.iter().filter(|item| is_kept(item)).map(|item| reloaded::identity(item)).collect();
    let mut again = reloaded(&sent, disk, &rules.survival);
    again.retain(|piece| !held.contains(&reloaded::identity(piece)));
    let returns: HashSet<_> = again.iter().map(|piece| reloaded::identity(piece)).collect();
    let fate = |item: &Item| match (restoration.fate(item), rules.survival.fate(item.kind)) {
        _ if is_kept(item) => Fate::Stays,
        (Some(fate), _) => fate,
        _ if returns.contains(&reloaded::identity(item)) => Fate::Reloaded,
        (_, Fate::Reloaded) if !matches!(item.kind, Kind::Plan | Kind::PlanMode) => Fate::Dropped,
        (_, fate) => fate,
    };
    let items = window.items.iter().map(|item| Item { fate: Some(fate(item)), ..item.clone() }).collect();
    let window = Window { items, requests: window.requests.clone(), family: window.family };

    let summary = ask.summary_tokens.unwrap_or_else(|| summary_size(&window, rules));
    let arriving = summary_pieces(summary, ask, &window, rules).map(|piece| (piece, Fate::Summarized));
    let arriving =
        arriving.chain(restoration.pieces(rules)).chain(again.into_iter().map(|piece| (piece, Fate::Reloaded)));
    let staying = window.items.iter().filter(|item| item.fate == Some(Fate::Stays)).cloned();
    let arriving = arriving.map(|(piece, fate)| Item { fate: Some(fate), ..Item::estimated(piece, window.family) });
    let next = Window { items: staying.chain(arriving).collect(), requests: Vec::new(), family: window.family };

    let (size, doubt) = (rules.survival.summary, rules.survival.doubt);
    let forecast = if ask.summary_tokens.is_some() { 0.0 } else { summary as f64 };
    let rest = next.tokens() as f64 - forecast;
    let doubt = rest * if disk.is_some() { doubt.from_disk } else { doubt.from_transcript };
    let range =
        ((rest - doubt + forecast * size.low) as Tokens, (rest + doubt + forecast * size.high).ceil() as Tokens);
    Forecast { window, next, range, restoration, summarized }
}

/// A summary's size follows the model, not the window, unless there is little to summarize.
fn summary_size(window: &Window, rules: &Rules) -> Tokens {
    let size = rules.survival.summary;
    let replaced = total(window.items.iter().filter(|item| !matches!(item.fate, Some(Fate::Stays | Fate::Reloaded))));
    let earlier =
        total(window.items.iter().filter(|item| item.kind == Kind::Summary && item.fate != Some(Fate::Stays)));
    let most = earlier + ((replaced - earlier) as f64 * size.largest_share) as Tokens;
    rules.model.summary.min(most.max(size.least_tokens))
}

/// The summary, the echoed command, and what hooks will add to the next prompt.
fn summary_pieces(summary: Tokens, ask: &Ask, window: &Window, rules: &Rules) -> impl Iterator<Item = Rc<Piece>> {
    let wording = rules.survival.wording;
    let summary = Piece::new(Kind::Summary, "summary", Cause::Restored).plus(summary + rules.wording(wording.summary));
    let command = Piece { text: ask.focus.clone(), ..Piece::new(Kind::Command, "commands", Cause::Conversation) };
    let last_prompt = window.items.iter().map(|item| item.prompt).max();
    let hooks =
        window.items.iter().filter(move |item| item.cause == Cause::EveryPrompt && Some(item.prompt) == last_prompt);
    [summary, command.plus(rules.wording(wording.command))]
        .map(Rc::new)
        .into_iter()
        .chain(hooks.map(|item| Rc::clone(&item.piece)))
}
