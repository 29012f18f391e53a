//! A session as a whole, across its windows: what it did, and how it stands among the others.

mod deeds;
mod overview;

pub use deeds::{Act, Deed, Outcome, Progress, Todo};
pub use overview::{Overview, PullRequest, overviews};
