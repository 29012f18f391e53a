//! What `why` finds out, as data.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::piece::Piece;
use crate::spec::Fate;
use crate::tokens::Tokens;
use crate::workspace::{DefeatedScope, Loss, MeantImport, Mistake, NearMiss, Reason, TextLink};

/// All that is known of what the user asked about.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub subject: Subject,
    /// Where it stands, the occurrence that decides the answer first. A phrase can stand in
    /// several, or in none.
    pub occurrences: Vec<Occurrence>,
    /// For a source file, the instructions that touching it loads.
    pub loads: Option<Vec<Load>>,
    /// For a phrase that stands nowhere, the lines that come closest to it, best first.
    pub nearest: Vec<Nearest>,
}

/// A line of a file, or a sentence of a prompt, that says something like the phrase.
#[derive(Clone, Debug)]
pub(crate) struct Nearest {
    pub text: String,
    pub said_in: SaidIn,
}

#[derive(Clone, Debug)]
pub(crate) enum SaidIn {
    File {
        path: PathBuf,
        line: usize,
    },
    Prompt(usize),
    /// The part of a hook's output that was not sent.
    Hook(String),
}

impl Answer {
    pub(crate) fn new(subject: Subject, occurrences: Vec<Occurrence>) -> Self {
        Self {
            subject,
            occurrences,
            loads: None,
            nearest: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    File(PathBuf),
    Skill(String),
    Phrase(String),
}

/// One file, skill or message that holds the subject.
#[derive(Clone, Debug, Default)]
pub(crate) struct Occurrence {
    pub holder: Holder,
    pub path: Option<PathBuf>,
    pub line: Option<usize>,
    /// How it came into the window, from the subject back to the first cause. Empty if it isn't
    /// there.
    pub chain: Vec<Link>,
    /// What keeps it, or a part of it, out.
    pub obstacles: Vec<Obstacle>,
    /// Why it loads always, although it was meant to wait for a matching file.
    pub scope_slip: Option<ScopeSlip>,
    /// For a file that loaded on demand, the prompts that were answered without it.
    pub absent_at: Vec<RangeInclusive<usize>>,
    /// The subagents that don't get it.
    pub withheld: Option<Withheld>,
    pub tokens: Tokens,
    /// What the next compaction does to it, if it is in the window or will be then.
    pub fate: Option<Fate>,
    /// The line from which a compaction cuts it, where that is known.
    pub cut_line: Option<usize>,
    /// Nothing, where it lasts already or was never meant to.
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Withheld {
    /// No subagent is given the conversation.
    FromAll,
    /// These types start without it.
    From(Vec<String>),
}

/// What an occurrence's chain and obstacles are about. A phrase comes and goes with the file or
/// skill that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Holder {
    #[default]
    Itself,
    File,
    Skill,
}

impl Occurrence {
    /// Whether every compaction keeps it. A file that is read again and a kept message are safe
    /// only for the next.
    pub(crate) fn always_lasts(&self) -> bool {
        match self.fate {
            _ if self.needs_manual_compaction() => false,
            Some(Fate::Reloaded | Fate::Reinjected) => true,
            Some(Fate::Stays) => self.remedy.is_none(),
            _ => false,
        }
    }

    pub(crate) fn needs_manual_compaction(&self) -> bool {
        self.obstacles.contains(&Obstacle::CompactionHook)
    }

    pub(crate) fn blocked_by(obstacle: Obstacle, remedy: Option<Remedy>) -> Self {
        Self {
            obstacles: vec![obstacle],
            remedy,
            ..Self::default()
        }
    }

    /// Adds a fault of the file itself, which has to be mended before anything else can help.
    pub(crate) fn add_fault(&mut self, fault: Option<Obstacle>) {
        if let Some(fault) = fault {
            self.obstacles.insert(0, fault);
            self.remedy = Some(Remedy::Lift);
        }
    }

    pub(crate) fn is_in_window(&self) -> bool {
        !self.chain.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ScopeSlip {
    Import(DefeatedScope),
    /// It is scoped by another tool's key, such as `globs`.
    ForeignKey(String),
}

/// One step on the way into the window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Start,
    BuiltIn,
    Import {
        by: PathBuf,
        line: Option<usize>,
    },
    /// A touched file matched this pattern or, without one, lies in the folder.
    Touch {
        pattern: Option<String>,
        touched: Option<PathBuf>,
        prompt: usize,
    },
    Read {
        times: usize,
        prompt: usize,
    },
    Written {
        prompt: usize,
    },
    Listed,
    Invoked {
        prompt: usize,
    },
    Restored,
    Typed {
        prompt: usize,
    },
    Summary,
    /// It is in a reply, or in the output of a tool or hook.
    Said {
        by: String,
        prompt: usize,
    },
}

/// A reason that something is not in the window.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Obstacle {
    /// The client considers it and turns it down, perhaps at an import.
    Rejected {
        reason: Reason,
        import: Option<(PathBuf, usize)>,
    },
    /// It loads with a file of this folder, and none has been touched.
    FolderUntouched {
        dir: PathBuf,
    },
    /// The client cuts its file at this line.
    PastCut {
        line: usize,
    },
    InComment,
    InFrontmatter,
    BrokenFrontmatter {
        mistake: Mistake,
        line: usize,
    },
    /// It is not UTF-8.
    WrongEncoding,
    /// The disk has changed since the window's copy was loaded.
    Newer,
    /// The compaction during this prompt took it out.
    Compacted {
        prompt: usize,
    },
    /// A compaction brought back its path alone.
    OnlyNamed,
    /// It has the name of an instruction file, in a folder that this session doesn't load from.
    OutOfReach,
    /// The client would read it under another name, or in another folder.
    Misnamed(NearMiss),
    /// An import on this line was meant for it, and leads to nothing.
    BrokenImport {
        by: PathBuf,
        line: usize,
        written: String,
        meant: MeantImport,
    },
    /// No file matches these of its `paths`, which may be all of them. `respelt` is a like pattern
    /// that one does.
    NoMatch {
        patterns: Vec<String>,
        is_all: bool,
        respelt: Option<String>,
    },
    /// Only files outside the working folder match its `paths`.
    MatchesElsewhere,
    /// In this prompt's turn a shell command read a file that the Read tool would have loaded it
    /// with.
    ShellRead {
        path: PathBuf,
        prompt: usize,
    },
    /// The same for a shell command that wrote one.
    ShellWrite {
        path: PathBuf,
        prompt: usize,
    },
    /// The same for Write or Edit, in a client in which they load nothing.
    ToolWrite {
        path: PathBuf,
        prompt: usize,
    },
    /// A PreCompact or PostCompact hook prints it, which Claude sees only in the result of
    /// `/compact`.
    CompactionHook,
    /// The link that should lead to it is an ordinary file, or it is that file.
    TextLink(TextLink),
    /// This hook printed it, and the client sent only a preview of that long output.
    HookCut {
        hook: String,
        chars: usize,
    },
    /// An ordinary file that nothing has read or imported.
    Unread,
    Missing,
    /// The transcript doesn't show it, and the project isn't at hand to say why.
    Unlogged,
    NotInvoked,
    /// A key takes the skill out of the listing.
    Hidden {
        by: &'static str,
    },
    /// The listing cuts or drops the skill's description, at a limit of so many characters.
    Squeezed {
        loss: Loss,
        chars: usize,
    },
    /// It runs in a subagent.
    Forks,
}

/// The one change that makes something load and last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    /// Put the words in this file, the project's main one.
    MoveWords {
        to: PathBuf,
    },
    /// The file that would have to hold the words, or import them, is not UTF-8.
    Reencode {
        file: PathBuf,
    },
    /// Take `paths` out of its frontmatter.
    Unscope,
    /// Add this line to a file.
    AddImport {
        to: PathBuf,
        import: String,
    },
    /// Write an import in this way.
    RespellImport {
        file: PathBuf,
        line: usize,
        import: String,
    },
    Rename {
        to: PathBuf,
    },
    /// The file that the client reads in its place exists already.
    Merge {
        into: PathBuf,
    },
    /// Make a link of this name to it.
    Link {
        name: PathBuf,
    },
    /// Move what matters above the cut.
    MoveUp {
        line: Option<usize>,
    },
    /// Move it into the working folder. An import of the start can be approved instead.
    MoveInside {
        can_approve: bool,
    },
    /// Have the client load it anew.
    Reload {
        compaction_helps: bool,
    },
    /// Give the skill listing more room, through this key or variable.
    RaiseBudget {
        by: &'static str,
    },
    /// Undo the first obstacle that can be undone.
    Lift,
}

/// An instruction file or skill entry that touching a file loads.
#[derive(Clone, Debug)]
pub(crate) struct Load {
    pub piece: Piece,
    pub tokens: Tokens,
    pub in_window: bool,
}
