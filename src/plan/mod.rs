//! What the user can do about a window: the options and their cost, usage limits, and the hand-off note.
//!
//! Everything here takes values and does no I/O.

pub mod advice;
pub mod focus;
pub mod quote;
pub mod standing;
pub mod turns;
