//! What the user can do about a window: the options and their cost, usage limits, and the hand-off note.

pub mod standing;
