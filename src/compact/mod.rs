//! From a window to its forecast: each item's fate, and the window after the compaction.

pub mod files;
pub mod ongoing;
mod reloaded;
pub mod skills;
mod split;
mod summary;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

pub use reloaded::{FromDisk, reloaded, standing};
pub use split::Span;

use crate::piece::{Cause, Piece};
use crate::rules::{Fate, Kind, Rules};
use crate::session::Task;
use crate::tokens::Tokens;
use crate::window::{Item, Window};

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
    /// What is due with the next prompt in any case, such as a reminder of the task list.
    pub due: Vec<Rc<Piece>>,
}

impl Restoration {
    /// Its pieces, each with the fate that brings it back.
    pub fn pieces(&self, rules: &Rules) -> Vec<(Rc<Piece>, Fate)> {
        let files = self.files.iter().filter_map(|slot| Some((slot.piece.clone()?, slot.fate)));
        let skills = self.skills.iter().filter_map(|skill| Some((skill.piece.clone()?, skill.fate)));
        let has_losses = self.skills.iter().any(|skill| skill.fate != Fate::Reinjected);
        let losses = note("note on lost skills", rules.survival.wording.skills_lost, rules).filter(|_| has_losses);
        let others = [self.plan.piece(rules), self.plan_mode.clone(), losses];
        let others = others.into_iter().flatten().chain(self.due.clone()).map(|piece| (piece, Fate::Reloaded));
        let tasks = self.tasks.iter().map(|task| (ongoing::note(task, rules), Fate::Running));
        files.chain(skills).chain(others).chain(tasks).collect()
    }

    /// Tells the fate of an item, where this decides it.
    fn fates(&self) -> impl Fn(&Item) -> Option<Fate> {
        // Of two skills with one name or file, the first counts.
        let skills = || self.skills.iter().enumerate().rev();
        let by_name: HashMap<_, _> = skills().map(|(place, skill)| (&skill.name, place)).collect();
        let by_path: HashMap<_, _> =
            skills().filter_map(|(place, skill)| Some((skill.path.as_ref()?, place))).collect();
        let starts: HashSet<_> = self.tasks.iter().filter_map(|task| task.call.as_ref()).collect();
        move |item| match item.kind {
            Kind::Skill => {
                let places = [by_name.get(&item.name), item.path.as_ref().and_then(|path| by_path.get(path))];
                Some(places.into_iter().flatten().min().map_or(Fate::Dropped, |&place| self.skills[place].fate))
            }
            Kind::File | Kind::Edit | Kind::NestedInstructions | Kind::PathRule => {
                self.files.iter().find(|slot| item.is_from(&slot.path) && slot.piece.is_some()).map(|slot| slot.fate)
            }
            Kind::ToolResult | Kind::Task if item.call.as_ref().is_some_and(|call| starts.contains(call)) => {
                Some(Fate::Running)
            }
            Kind::Task => {
                self.tasks.iter().any(|task| item.text().contains(&task.description)).then_some(Fate::Running)
            }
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
    // The client doesn't list again what the kept messages list, but its hooks run regardless.
    let held = window.items.iter().filter(|item| is_kept(item) && !matches!(item.kind, Kind::Hook | Kind::Command));
    let held: HashSet<_> = held.map(|item| reloaded::identity(item)).collect();
    let mut again = reloaded(&sent, disk, &rules.survival);
    again.retain(|piece| !held.contains(&reloaded::identity(piece)));
    let returns: HashSet<_> = again.iter().map(|piece| reloaded::identity(piece)).collect();
    let outdated: HashSet<_> = reloaded::outdated(&sent, &rules.survival).iter().map(Rc::as_ptr).collect();
    let restored = restoration.fates();
    let fate = move |item: &Item| match (restored(item), rules.survival.fate(item.kind)) {
        _ if is_kept(item) => Fate::Stays,
        _ if outdated.contains(&Rc::as_ptr(&item.piece)) => Fate::Dropped,
        (Some(fate), _) => fate,
        _ if returns.contains(&reloaded::identity(item)) => Fate::Reloaded,
        // A list of names that lost a few of them is still sent again.
        _ if item.kind == Kind::ToolNames && returns.iter().any(|(kind, _)| *kind == item.kind) => Fate::Reloaded,
        (_, Fate::Reloaded) if !matches!(item.kind, Kind::Plan | Kind::PlanMode) => Fate::Dropped,
        (_, fate) => fate,
    };
    let items = window.items.iter().map(move |item| Item { fate: Some(fate(item)), ..item.clone() }).collect();
    let window = Window { items, requests: window.requests.clone(), family: window.family };

    let summary = summary::Summary::of(&window, ask, rules);
    let opening = summary.pieces(ask, rules).into_iter().chain(lost_schemas(&window, rules));
    let opening = opening.chain(prompt_hooks(&window)).map(|piece| (piece, Fate::Summarized));
    let arriving =
        opening.chain(restoration.pieces(rules)).chain(again.into_iter().map(|piece| (piece, Fate::Reloaded)));
    let arriving = arriving.map(|(piece, fate)| Item { fate: Some(fate), ..Item::estimated(piece, window.family) });
    let staying = window.items.iter().filter(|item| item.fate == Some(Fate::Stays)).cloned();
    let next = Window { items: staying.chain(arriving).collect(), requests: Vec::new(), family: window.family };

    let doubt = rules.survival.doubt;
    let range =
        summary.range(next.tokens(), if disk.is_some() { doubt.from_disk } else { doubt.from_transcript }, rules);
    Forecast { window, next, range, restoration, summarized }
}

/// A note in the client's own words, if this client writes it.
fn note(name: &str, wording: Tokens, rules: &Rules) -> Option<Rc<Piece>> {
    (wording > 0).then(|| Rc::new(Piece::new(Kind::Reminder, name, Cause::Restored).plus(rules.wording(wording))))
}

fn lost_schemas(window: &Window, rules: &Rules) -> Option<Rc<Piece>> {
    let is_lost = |item: &Item| item.kind == Kind::LoadedSchema && item.fate == Some(Fate::Dropped);
    note("note on lost tool definitions", rules.survival.wording.schemas_lost, rules)
        .filter(|_| window.items.iter().any(is_lost))
}

/// What hooks will add to the next prompt, taken to be what they added to the last. They also run for a notice in
/// mid-turn, so only one run counts.
fn prompt_hooks(window: &Window) -> Vec<Rc<Piece>> {
    let last_prompt = window.items.iter().map(|item| item.prompt).max();
    let from_hook = |item: &&Item| item.cause == Cause::EveryPrompt;
    let turn = window.items.iter().filter(|item| Some(item.prompt) == last_prompt);
    let first_run = turn.skip_while(|item| !from_hook(item)).take_while(|item| item.cause != Cause::Model);
    first_run.filter(from_hook).map(|item| Rc::clone(&item.piece)).collect()
}
