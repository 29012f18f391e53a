//! What happened in one window, in order. A transcript and a what-if both come down to these
//! events.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;

use jiff::Timestamp;

use super::id::Id;
use super::tool_call::ToolCall;
use super::usage::Usage;
use crate::piece::Piece;
use crate::spec::{ClientVersion, ESTIMATES, Kind, Spec};
use crate::tokens::Tokens;

/// One window of a session, from its start or a compaction up to some point.
#[derive(Clone, Debug, Default)]
pub struct WindowEvents {
    /// The compaction that opened it.
    pub compaction: Option<Compaction>,
    /// Whether the transcript shows how it began.
    pub is_whole: bool,
    /// How many prompts the session had when it opened.
    pub prompts_before: usize,
    pub events: Vec<Event>,
    /// The model's calls, so that a pass over the whole session need not parse them again.
    pub calls: Vec<Rc<ToolCall>>,
}

impl WindowEvents {
    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = &Rc<Piece>> {
        self.events.iter().filter_map(Event::piece)
    }

    /// Whether a request of this window has been measured.
    pub fn has_request(&self) -> bool {
        self.requests().next().is_some()
    }

    /// The model that answered first, whose system prompt and tools the window has for as long as
    /// it lasts.
    pub(crate) fn first_model(&self) -> Option<&str> {
        Event::since_base(&self.events).find_map(|(_, event)| event.response()?.model.as_deref())
    }

    /// The numbers of the prompts that it holds word for word, each with its place among the
    /// events.
    pub fn held_prompts(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let events = self.events.iter().enumerate();
        let starts = events.filter(|(_, event)| matches!(event.step, Step::TurnBegan));
        starts.map(|(place, event)| (event.prompt, place))
    }

    /// The events that came after its compaction, without those that it kept from the window
    /// before.
    pub fn own_events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.iter().filter(|event| !event.kept)
    }

    /// The measured requests, each with its event.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = (&Event, &Response, Usage)> {
        self.events
            .iter()
            .filter_map(|event| Some((event, event.response()?, event.usage()?)))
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
    pub occasion: Occasion,
    /// Whether a plugin made it with no summary. It then says nothing of what the client does.
    pub is_by_plugin: bool,
    pub tokens_before: Option<Tokens>,
    pub kept_messages: bool,
}

/// What set a compaction off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// `/compact`
    Command,
    /// The user had a part of the window summarized.
    RewindMenu,
    /// The window was full.
    Threshold,
    /// The user was away, and the cache was about to expire.
    Idle,
}

impl Occasion {
    pub fn is_automatic(self) -> bool {
        matches!(self, Self::Threshold | Self::Idle)
    }
}

/// One thing that happened in a window.
#[derive(Clone, Debug)]
pub struct Event {
    pub step: Step,
    pub at: Option<Timestamp>,
    /// The number of the prompt whose turn it belongs to, counted over the whole session. Before
    /// the first it is 0.
    pub prompt: usize,
    /// Whether the last compaction kept it from the window before.
    pub kept: bool,
    /// The position of the record that first told of it, if one does.
    pub record: Option<usize>,
}

impl Event {
    /// The events since the client last wrote the system prompt, each with its place. A compaction
    /// writes it anew, unless it keeps the start of the window, as "Summarize from here" does.
    pub(crate) fn since_base(events: &[Self]) -> impl Iterator<Item = (usize, &Self)> {
        let keeps_start = events.first().is_some_and(|event| event.kept);
        let events = events.iter().enumerate();
        events.filter(move |(_, event)| keeps_start || !event.kept)
    }

    pub fn piece(&self) -> Option<&Rc<Piece>> {
        match &self.step {
            Step::Sent(piece) => Some(piece),
            _ => None,
        }
    }

    pub fn response(&self) -> Option<&Response> {
        match &self.step {
            Step::Response(response) => Some(response),
            _ => None,
        }
    }

    /// What the API measured, if this is a response whose request is this window's.
    pub fn usage(&self) -> Option<Usage> {
        self.response()?.usage
    }

    pub fn access(&self) -> Option<&FileAccess> {
        match &self.step {
            Step::Accessed(access) => Some(access),
            _ => None,
        }
    }

    /// The model that answered here, or was chosen here.
    pub fn model(&self) -> Option<&str> {
        match &self.step {
            Step::Response(response) => response.model.as_deref(),
            Step::ModelSet(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Something joins the window.
    Sent(Rc<Piece>),
    /// All that came before was sent as a request. The response's own pieces follow.
    Response(Box<Response>),
    /// A prompt opens a turn. Its piece follows.
    TurnBegan,
    /// `/model` chose the model with this id or alias, which has yet to answer.
    ModelSet(String),
    Accessed(FileAccess),
    Skill(SkillRun),
    /// The model or the user called on a skill, an agent or a server, whatever came of it. `kind`
    /// is that of its listing.
    Used {
        kind: Kind,
        name: String,
    },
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
    /// `/branch` made a copy of the session, and the client took note of its calls once more.
    Branched,
    /// A compaction made the client forget the files that it had read, and a rewind then undid that
    /// compaction.
    FilesForgotten,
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
    pub id: Option<Id>,
    pub model: Option<String>,
    /// What the API measured, if that holds for this window.
    pub usage: Option<Usage>,
    /// The usage of a response that a compaction kept. Its request was the last window's, so only
    /// its output still holds.
    pub earlier_usage: Option<Usage>,
    /// Why the API says that the cache was missed, as in `tools_changed`.
    pub miss_reason: Option<String>,
    /// Whether it was logged to its end, without which its `output` is usually a stub.
    pub finished: bool,
}

/// The client took note of a file.
#[derive(Clone, Debug)]
pub struct FileAccess {
    pub path: PathBuf,
    pub kind: AccessKind,
    /// The position of a record that may hold a copy of the file.
    pub record: Option<usize>,
}

/// How the client came to know a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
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

/// One run of a skill or a command.
#[derive(Clone, Debug)]
pub struct SkillRun {
    pub name: String,
    pub path: Option<PathBuf>,
    /// The expanded text. Without it, that of an earlier run stands.
    pub text: Option<String>,
    pub origin: SkillOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkillOrigin {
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

/// The earlier windows that were last replayed. A forecast asks for the same one several times, and
/// with an old client the forecasts of successive windows ask for the same few.
#[derive(Debug, Default)]
pub(super) struct RecentWindows(RefCell<VecDeque<RecentWindow>>);

#[derive(Debug)]
struct RecentWindow {
    end: usize,
    /// The client and the model for which it was replayed.
    spec: (ClientVersion, String),
    events: Rc<WindowEvents>,
}

impl RecentWindows {
    pub(super) fn get_or_replay(
        &self,
        end: usize,
        spec: &Spec,
        replay: impl FnOnce() -> WindowEvents,
    ) -> Rc<WindowEvents> {
        let spec = (spec.version, spec.model.name.clone());
        let mut windows = self.0.borrow_mut();
        if let Some(known) = windows.iter().find(|it| it.end == end && it.spec == spec) {
            return Rc::clone(&known.events);
        }
        // One forecast goes back this far, and then one window more.
        windows.truncate(ESTIMATES.unlogged_windows + 1);
        let events = Rc::new(replay());
        windows.push_front(RecentWindow {
            end,
            spec,
            events: Rc::clone(&events),
        });
        events
    }

    /// The window that ends at `end`, for whichever client and model.
    pub(super) fn get(&self, end: usize) -> Option<Rc<WindowEvents>> {
        let windows = self.0.borrow();
        let known = windows.iter().find(|known| known.end == end)?;
        Some(Rc::clone(&known.events))
    }
}
