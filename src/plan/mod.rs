//! What the user can do about a window: the options and their cost, usage limits, and the hand-off note.
//!
//! Everything here takes values and does no I/O.

pub mod advice;
pub mod cache;
pub mod choice;
pub mod cost;
pub mod focus;
pub mod handoff;
pub mod moves;
pub mod pause;
pub mod position;
pub mod quote;
pub mod record;
mod selection;
mod shorten;
pub mod standing;
pub mod timeline;
pub mod turns;
pub mod weight;
pub mod work;

use cache::Cache;
use choice::Choice;
use moves::{Action, Move};
use pause::Pause;
use position::Position;
use weight::Weight;

/// The moves that are open, and the one to make.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Carrying on comes first.
    pub moves: Vec<Move>,
    pub choice: Choice,
    pub cache: Cache,
    pub pause: Option<Pause>,
    /// Largest first.
    pub weight: Vec<Weight>,
}

impl Plan {
    pub fn new(position: &Position, cache: Cache, pause: Option<Pause>) -> Self {
        let moves = position.moves(&cache);
        let choice = choice::choose(&moves, position.ceiling(), &cache, pause.as_ref());
        Self { moves, choice, cache, pause, weight: weight::avoidable(position, position.history.deeds) }
    }

    pub fn get(&self, action: Action) -> Option<&Move> {
        moves::find(&self.moves, action)
    }

    pub fn recommended(&self) -> &Move {
        self.get(self.choice.action).unwrap_or(&self.moves[0])
    }
}
