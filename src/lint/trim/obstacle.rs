//! Why a move can't be made. A suggestion is then left out, and a plan is refused.

use std::path::PathBuf;

use super::pins::Pin;
use crate::files::display_path;

/// A file or a section that stays, though it might have moved.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place} stays: {obstacle}.")]
pub(crate) struct LeftOut {
    pub place: String,
    pub obstacle: Obstacle,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Obstacle {
    #[error("git ignores it, so it is personal, and trim changes only what a repository shares")]
    Personal,
    #[error("it lies outside the folder that is trimmed")]
    Above,
    #[error(
        "it has comments, which are hidden now, and which Claude would see as it read the file"
    )]
    Comments,
    #[error("`lint.ignore` names it")]
    Unlinted,
    #[error("it is not saved as UTF-8")]
    NotUtf8,
    #[error("git stores it through a filter, which may encrypt it, and would not a new file")]
    Filtered,
    #[error("{0}")]
    Pinned(Pin),
    #[error("it would part text from its `{0}`")]
    CutsPair(String),
    #[error("it is longer than a path rule may be")]
    TooLong,
    #[error("its frontmatter says already when it loads")]
    HasScope,
    #[error("its import can't be taken out")]
    ImportStays,
    #[error("the name `{0}` is taken")]
    NameTaken(String),
    #[error("a skill of that name would take over Claude Code's own /{0}")]
    Command(String),
    #[error("`claudeMdExcludes` has `{0}`, so it would never load")]
    Excluded(String),
    #[error("the settings keep Claude from using the skill")]
    SkillDenied,
    #[error("the listing of skills has no room for its description")]
    ListingFull,
    #[error("a CLAUDE.md in its folder would turn off the AGENTS.md there")]
    ShadowsAgents,
    #[error("{} would not be a file of this repository", display_path(.0))]
    Unshared(PathBuf),
    #[error("afterwards `lint --base` would report {lint}: {message}")]
    NewFinding { lint: &'static str, message: String },
    #[error("too many other moves had to be tried before it")]
    Untried,
}
