//! Finds and indexes transcripts, and replays any window of one as events.
//!
//! A position is a record's place in the index, and whatever takes an `end` describes the session
//! as it stood there. So the same code serves the live window, an earlier one and a backtest.
//!
//! The files import in one direction: `skim`, `record`, `index`, `chain`, `file`, the readers such
//! as `prompts` and `replay`, then `at` and `store`.

mod at;
mod attachment_type;
mod bytes;
mod calls;
mod chain;
mod event;
mod file;
mod file_copy;
pub(crate) mod history;
pub(crate) mod hook;
pub(crate) mod hook_print;
mod id;
mod index;
mod limit;
mod metadata;
mod overview;
mod prompts;
mod read_ahead;
mod record;
mod replay;
pub(crate) mod requests;
mod scan;
pub(crate) mod shell;
mod skim;
pub(crate) mod spending;
mod store;
pub(crate) mod subagents;
pub(crate) mod summaries;
mod tool_call;
pub(crate) mod usage;
mod user_text;

pub use self::at::TranscriptAt;
pub(crate) use self::at::{Followed, LoggedWindow};
pub(crate) use self::event::{
    AccessKind, Compaction, Event, FileAccess, Occasion, Response, SkillOrigin, SkillRun, Step,
    Task, WindowEvents,
};
pub use self::file::Transcript;
pub(crate) use self::file::{Closed, Error, Subagent};
pub(crate) use self::file_copy::FileCopy;
pub(crate) use self::hook_print::HookPrint;
pub(crate) use self::limit::{AfterLimit, LimitHit};
pub use self::metadata::Metadata;
pub(crate) use self::overview::{Overview, PullRequest, overviews};
pub(crate) use self::prompts::Prompt;
pub(crate) use self::store::{Store, TranscriptFile};
pub(crate) use self::tool_call::{CallStatus, Todo, TodoStatus, ToolAction, ToolCall, server_of};
pub(crate) use self::usage::Usage;
pub(crate) use self::user_text::{Channel, is_plan_prompt, own_words};
