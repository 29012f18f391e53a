//! One module for each command's question. Each takes a session and gives its answer as data, which `report` words.

pub mod chat_instructions;
pub mod compact;
pub mod context;
pub mod count;
pub mod growth;
pub mod handoff;
mod header;
pub mod hook;
pub mod plan;
pub mod status;
pub mod timeline;
pub mod verify;
pub mod why;
mod work;

pub use chat_instructions::ChatInstruction;
pub use growth::Growth;
pub use handoff::{Ending, HandoffNote, Quote, QuoteSource, TestRun};
pub use header::{Header, Note};
pub use hook::HookAnswer;
pub use status::{Status, StatusInput};
pub use timeline::{PastCompaction, PromptGrowth, SideEffect, SideEffectKind, Timeline};
pub use verify::{Accuracy, Backtest, Comparison, Surprise};
