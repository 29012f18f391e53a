//! What reading files again is likely to add to the window soon after a compaction.

use super::Fated;
use super::files::Slot;
use crate::spec::{ESTIMATES, Fate, Kind};
use crate::tokens::Tokens;
use crate::window::grouped;

/// A file that is read again is taken to cost what its largest read has.
pub(super) fn tokens(present: &[Fated], slots: &[Slot]) -> Tokens {
    let shares = &ESTIMATES.rebound;
    let touches = present
        .iter()
        .filter(|item| matches!(item.kind, Kind::File | Kind::Edit));
    let mut restored = 0.0;
    let mut lost = 0.0;
    for file in grouped(touches, |item| item.path.as_deref()) {
        let reads = || {
            file.items
                .iter()
                .filter(|item| item.kind == Kind::File && item.text.is_some())
        };
        if reads().any(|read| matches!(read.fate, Fate::Stays | Fate::Briefed))
            || file.items.iter().all(|item| item.fate == Fate::Stays)
        {
            continue;
        }
        let size = reads()
            .map(|read| read.tokens)
            .max()
            .unwrap_or(shares.unread) as f64;
        match slots
            .iter()
            .find(|slot| Some(&*slot.path) == file.key)
            .map(|slot| slot.fate)
        {
            Some(Fate::Reference) => restored += size * shares.path,
            Some(Fate::Reread) => restored += size * shares.whole,
            _ => lost += size * shares.lost,
        }
    }
    restored as Tokens + (lost as Tokens).min(shares.max_lost)
}
