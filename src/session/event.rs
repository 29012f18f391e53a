//! What happened in one window, in order. A transcript and a what-if both come down to these events.

use std::path::PathBuf;
use std::rc::Rc;

use jiff::Timestamp;

use crate::piece::Piece;
use crate::rules::{ClientVersion, Kind};
use crate::tokens::Tokens;

/// One window of a session, from its start or a compaction up to some point.
#[derive(Clone, Debug, Default)]
pub struct Stretch {
    /// The compaction that opened it.
    pub compaction: Option<Compaction>,
    /// Whether the transcript shows how it began.
    pub is_whole: bool,
    pub events: Vec<Event>,
}

impl Stretch {
    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = &Rc<Piece>> {
        self.events.iter().filter_map(Event::piece)
    }

    /// The measured requests, each with its event.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = (&Event, &Response, Usage)> {
        self.events.iter().filter_map(|event| match &event.step {
            Step::Response(response) => Some((event, response, response.usage?)),
            _ => None,
        })
    }
}

/// A compaction that took place.
#[derive(Clone, Debug)]
pub struct Compaction {
    /// The position in the transcript at which the window before it ends.
    pub position: usize,
    pub line: u32,
    pub at: Option<Timestamp>,
    pub version: Option<ClientVersion>,
    pub automatic: bool,
    pub tokens_before: Option<Tokens>,
    pub kept_messages: bool,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub step: Step,
    pub at: Option<Timestamp>,
    /// The number of the prompt whose turn it belongs to, counted over the whole session. Before the first it is 0.
    pub prompt: usize,
    /// Whether the last compaction kept it from the window before.
    pub kept: bool,
}

impl Event {
    pub fn piece(&self) -> Option<&Rc<Piece>> {
        if let Step::Sent(piece) = &self.step { Some(piece) } else { None }
    }

    pub fn touch(&self) -> Option<&Touch> {
        if let Step::Touched(touch) = &self.step { Some(touch) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Something joins the window.
    Sent(Rc<Piece>),
    /// All that came before was sent as a request. The response's own pieces follow.
    Response(Response),
    Touched(Touch),
    Skill(SkillRun),
    TaskStarted(Task),
    TaskEnded {
        id: String,
    },
    /// The session has a plan file, or the transcript shows its text.
    Plan {
        path: Option<PathBuf>,
        text: Option<String>,
    },
    PlanModeEnded,
    /// A fork begins. It is given a plan file of its own, which starts out missing.
    Forked,
    /// The client emptied the results of these calls.
    Emptied {
        calls: Vec<String>,
    },
    /// The client exited, and forgot what it held in memory.
    Restart,
}

impl From<Piece> for Step {
    fn from(piece: Piece) -> Self {
        Self::Sent(Rc::new(piece))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Response {
    pub model: Option<String>,
    /// What the API measured, if that holds for this window.
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The size of the request.
    pub input: Tokens,
    pub output: Tokens,
    /// Whether the response was logged to its end, without which `output` is usually a stub.
    pub finished: bool,
    /// Whether it wrote to the one-hour cache rather than the five-minute one, if it wrote to either.
    pub cached_for_an_hour: Option<bool>,
}

/// The client took note of a file.
#[derive(Clone, Debug)]
pub struct Touch {
    pub path: PathBuf,
    pub way: Way,
    /// The position of a record that may hold a copy of the file.
    pub record: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Read,
    Mentioned,
    /// A shell command printed it.
    Printed,
    Written,
    /// It loaded on demand, as instructions of this kind.
    Loaded(Kind),
    /// The client noticed that another program had changed it.
    Changed,
    /// A compaction brought back its text.
    Restored,
    /// A compaction brought back its path, and may have said that it does so whatever the size.
    Named {
        any_size: bool,
    },
}

#[derive(Clone, Debug)]
pub struct SkillRun {
    pub name: String,
    pub path: Option<PathBuf>,
    /// The expanded text. Without it, that of an earlier run stands.
    pub text: Option<String>,
    pub how: Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Invoked,
    /// The last compaction brought it back.
    Restored,
    /// The last compaction cut it or left it out, and the client still has its text.
    Remembered,
}

/// A command or agent that runs in the background.
#[derive(Clone, Debug)]
pub struct Task {
    pub id: String,
    pub description: String,
    pub command: Option<String>,
    /// The call that started it.
    pub call: Option<String>,
}
