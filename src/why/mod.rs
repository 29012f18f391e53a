//! Why a file, a skill or a phrase is in the window or is not, what a compaction does to it, and how to make it last.

mod chain;
mod file;
mod phrase;
mod skill;
mod survey;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use survey::Survey;

use crate::compact::{Ask, Forecast};
use crate::piece::Piece;
use crate::rules::Fate;
use crate::rules::loading::NAMES;
use crate::scene::Scene;
use crate::tokens::Tokens;
use crate::workspace::{Loss, Reason};

/// All that is known of what the user asked about.
#[derive(Clone, Debug)]
pub struct Answer {
    pub subject: Subject,
    /// Where it stands, the place that decides the answer first. A phrase can stand in several, or in none.
    pub places: Vec<Place>,
    /// For a source file, the instructions that touching it loads.
    pub loads: Option<Vec<Load>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    File(PathBuf),
    Skill(String),
    Phrase(String),
}

/// One file, skill or message that holds the subject.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub holder: Holder,
    pub path: Option<PathBuf>,
    pub line: Option<usize>,
    /// How it came into the window, from the subject back to the first cause. Empty if it isn't there.
    pub chain: Vec<Link>,
    /// What keeps it, or a part of it, out.
    pub obstacles: Vec<Obstacle>,
    pub tokens: Tokens,
    /// What the next compaction does to it, if it is in the window or will be then.
    pub fate: Option<Fate>,
    /// The line from which a compaction cuts it, where that is known.
    pub cut_line: Option<usize>,
    /// Nothing, where it lasts already or was never meant to.
    pub remedy: Option<Remedy>,
}

/// What a place's chain and obstacles are about. A phrase comes and goes with the file or skill that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Holder {
    #[default]
    Itself,
    File,
    Skill,
}

impl Place {
    /// Whether every compaction keeps it. A file that is read again and a kept message are safe only for the next.
    pub fn always_lasts(&self) -> bool {
        match self.fate {
            Some(Fate::Reloaded | Fate::Reinjected) => true,
            Some(Fate::Stays) => self.remedy.is_none(),
            _ => false,
        }
    }

    pub fn is_in_window(&self) -> bool {
        !self.chain.is_empty()
    }
}

/// One step on the way into the window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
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
pub enum Obstacle {
    /// The client considers it and turns it down, perhaps at an import.
    Rejected {
        reason: Reason,
        import: Option<(PathBuf, usize)>,
    },
    /// It loads with a file of this folder, and none has been touched.
    FolderUntouched {
        folder: PathBuf,
    },
    /// The client cuts its file at this line.
    PastCut {
        line: usize,
    },
    InComment,
    InFrontmatter,
    /// The client can't parse its frontmatter, and loses every key.
    BrokenFrontmatter {
        fault: String,
    },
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
    /// The client would read it under this name.
    Misnamed {
        should_be: String,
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
    /// The listing cuts or drops the skill's description.
    Squeezed(Loss),
    /// It runs in a subagent.
    Forks,
}

/// The one change that makes something load and last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Put the words in the project's CLAUDE.md.
    MoveToRoot,
    /// Take `paths` out of its frontmatter.
    Unscope,
    /// Import this file from the project's CLAUDE.md.
    Import(PathBuf),
    /// Move what matters above the cut.
    MoveUp { line: Option<usize> },
    /// Undo the place's first obstacle.
    Lift,
}

/// An instruction file or skill entry that touching a file loads.
#[derive(Clone, Debug)]
pub struct Load {
    pub piece: Piece,
    pub tokens: Tokens,
    pub in_window: bool,
}

/// Answers for `asked`: a path from `cwd` if there is one, else a skill's name, else a phrase.
pub fn answer(scene: &Scene, asked: &str, cwd: &Path) -> Answer {
    let inquiry = Inquiry { scene, forecast: scene.forecast(&Ask::default()), survey: OnceCell::new() };
    let path = scene.workspace.machine.resolve(asked, cwd).unwrap_or_else(|| cwd.join(asked).clean());
    let is_file = scene.workspace.reader.entry(&path).is_some() && !scene.workspace.reader.is_folder(&path);
    let in_window = || {
        let paths = scene.window.items.iter().filter_map(|item| item.path.as_deref());
        paths.filter(|known| known.ends_with(asked.replace('\\', "/"))).min_by_key(|known| known.as_os_str().len())
    };
    let found = if is_file { Some(inquiry.file(&path)) } else { inquiry.skill_named(asked.trim_start_matches('/')) };
    let found =
        found.or_else(|| inquiry.skill_at(&path.join(&NAMES.skill))).or_else(|| Some(inquiry.file(in_window()?)));
    let looks_like_a_path = !asked.contains(char::is_whitespace) && asked.contains('/') && path.extension().is_some();
    found.unwrap_or_else(|| if looks_like_a_path { inquiry.file(&path) } else { inquiry.phrase(asked) })
}

/// What the three kinds of question share.
struct Inquiry<'s> {
    scene: &'s Scene,
    forecast: Forecast,
    survey: OnceCell<Survey>,
}

impl Inquiry<'_> {
    fn survey(&self) -> &Survey {
        self.survey.get_or_init(|| Survey::of(self.scene))
    }

    /// The compaction that took out the last earlier piece for which `holds` is true.
    fn compacted(&self, holds: impl Fn(&Piece) -> bool) -> Option<Obstacle> {
        let session = self.scene.session.as_ref()?;
        session.transcript.compactions(session.end).iter().rev().find_map(|past| {
            let before = session.transcript.stretch(past.position, self.scene.rules());
            let prompt = before.events.last()?.prompt;
            before.pieces().any(|piece| holds(piece)).then_some(Obstacle::Compacted { prompt })
        })
    }
}
