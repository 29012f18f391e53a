//! Finds and indexes transcripts, and replays any window of one as events.
//!
//! A position is a record's place in the index, and whatever takes an `end` describes the session as it stood there.
//! So the same code serves the live window, an earlier one and a backtest.
//!
//! The files import in one direction: `skim`, `record`, `index`, `chain`, `file`, the readers such as `prompts` and
//! `replay`, then `at` and `store`.

mod at;
mod attachment_type;
mod calls;
mod chain;
mod copies;
mod dialogs;
mod event;
mod file;
pub mod hook;
mod hook_print;
mod index;
mod limit;
mod metadata;
mod overview;
pub mod prompts;
mod record;
mod replay;
mod scan;
pub mod shell;
mod skim;
mod snapshot;
mod store;
mod task_reminder;
mod tool_call;
pub mod usage;
mod user_text;

pub use at::{LoggedWindow, TranscriptAt};
pub use calls::Outcome;
pub use copies::FileCopy;
pub use event::{
    AccessKind, Compaction, Event, FileAccess, Response, SkillOrigin, SkillRun, Step, Task,
    WindowEvents,
};
pub use file::{Error, Transcript};
pub use hook::{PROMISE, RECORD_OPENING};
pub use hook_print::HookPrint;
pub use limit::{AfterLimit, LimitHit};
pub use metadata::Metadata;
pub use overview::{Overview, overviews};
pub use prompts::Prompt;
pub use store::Store;
pub use tool_call::{Todo, TodoStatus, ToolAction, ToolCall, server_name};
pub use usage::Usage;
pub use user_text::{Channel, is_plan_prompt, own_words};
