//! What `why` finds out. Like a lint's finding, each cause and remedy is worded where it is found.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::piece::Piece;
use crate::spec::Fate;
use crate::tokens::Tokens;

/// All that is known of what the user asked about.
#[derive(Debug)]
pub(crate) struct Answer {
    pub subject: Subject,
    /// Where it stands, the place that decides the answer first. A phrase can stand in several, or
    /// in none.
    pub places: Vec<Place>,
    /// For a source file, the instructions that touching it loads.
    pub loads: Option<Vec<Load>>,
    /// For a phrase that stands nowhere, the lines and sentences that come closest, best first.
    pub nearest: Vec<(String, SaidIn)>,
}

#[derive(Debug)]
pub(crate) enum Subject {
    File(PathBuf),
    Skill(String),
    Phrase(String),
}

/// An instruction file or skill entry that touching a file loads.
#[derive(Debug)]
pub(crate) struct Load {
    pub piece: Piece,
    pub tokens: Tokens,
    pub in_window: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum SaidIn {
    /// With the number of the line.
    File(PathBuf, usize),
    Prompt(usize),
    /// The part of a hook's output that was not sent.
    Hook(String),
}

/// One file, skill or message that holds the subject.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub holder: Holder,
    pub path: Option<PathBuf>,
    pub line: Option<usize>,
    /// How its holder came into the window, back to the first cause. None if it isn't there.
    pub arrival: Option<String>,
    /// What keeps it, or a part of it, out.
    pub obstacles: Vec<Obstacle>,
    /// Why it loads always, although it was meant to wait for a matching file.
    pub unscoped: Option<String>,
    /// Whether it will load on demand, once the right file is touched.
    pub waits: bool,
    /// For a file that loaded on demand, the prompts that were answered without it.
    pub absent_at: Vec<RangeInclusive<usize>>,
    /// Whether it came in as a prompt or a summary.
    pub is_said: bool,
    /// Which subagents don't get it.
    pub withheld: Option<String>,
    pub tokens: Tokens,
    /// What the next compaction does to it, if it is in the window or will be then.
    pub fate: Option<Fate>,
    /// The line from which a compaction cuts it, where that is known.
    pub cut_line: Option<usize>,
    /// The one change that makes it load and last. Nothing, where it lasts already or was never
    /// meant to.
    pub remedy: Option<String>,
}

/// What a place's arrival and obstacles are about. A phrase comes and goes with the file or skill
/// that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Holder {
    #[default]
    Itself,
    File,
    Skill,
}

/// A reason that something is not in the window.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub slug: Slug,
    /// A sentence. Where the slug `is_about_holder`, it lacks its subject.
    pub text: String,
    /// What undoes it, if anything does.
    pub remedy: Option<String>,
}

/// An obstacle's name in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Slug {
    /// The client considers it and turns it down, for the `Reason` of this name.
    Rejected(&'static str),
    FolderUntouched,
    PastCut,
    InComment,
    InFrontmatter,
    BrokenFrontmatter,
    WrongEncoding,
    Newer,
    Compacted,
    OnlyNamed,
    OutOfReach,
    Misnamed,
    BrokenImport,
    NoMatch,
    MatchesElsewhere,
    ShellRead,
    ShellWrite,
    ToolWrite,
    CompactionHook,
    TextLink,
    HookCut,
    Unread,
    Missing,
    Unlogged,
    NotInvoked,
    Hidden,
    Squeezed,
    Forks,
}

impl Answer {
    pub(super) fn new(subject: Subject, places: Vec<Place>) -> Self {
        Self {
            subject,
            places,
            loads: None,
            nearest: Vec::new(),
        }
    }
}

impl Place {
    pub(crate) fn is_in_window(&self) -> bool {
        self.arrival.is_some()
    }

    pub(crate) fn has(&self, slug: Slug) -> bool {
        self.obstacles.iter().any(|obstacle| obstacle.slug == slug)
    }

    /// Adds a fault of the file itself, which has to be mended before anything else can help.
    pub(super) fn add_fault(&mut self, fault: Option<Obstacle>) {
        if let Some(fault) = fault {
            self.waits = false;
            self.remedy = fault.remedy.clone();
            self.obstacles.insert(0, fault);
        }
    }
}

/// A place that one obstacle keeps out of the window.
impl From<Obstacle> for Place {
    fn from(obstacle: Obstacle) -> Self {
        let mut place = Self::default();
        place.add_fault(Some(obstacle));
        place
    }
}

impl Obstacle {
    pub(super) fn new(slug: Slug, text: impl Into<String>) -> Self {
        Self {
            slug,
            text: text.into(),
            remedy: None,
        }
    }

    pub(super) fn undone_by(self, remedy: impl Into<String>) -> Self {
        self.with_remedy(Some(remedy.into()))
    }

    pub(super) fn with_remedy(self, remedy: Option<String>) -> Self {
        Self { remedy, ..self }
    }
}

impl Slug {
    /// Whether it keeps out a whole file or skill, and not only a phrase in that.
    pub(crate) fn is_about_holder(self) -> bool {
        matches!(
            self,
            Self::Rejected(_) | Self::FolderUntouched | Self::Misnamed | Self::Forks
        )
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rejected(reason) => reason,
            other => other.into(),
        }
    }
}
