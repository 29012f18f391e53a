//! The JSON of `ctxplan timeline`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Header;
use super::compact::Instruction;
use crate::paths;
use crate::piece::{Form, Piece};
use crate::plan::quote::one_line;
use crate::plan::timeline::{self, Entry, Past, Trace};
use crate::report::timeline::{cause, describe};
use crate::rules::Category;
use crate::scene::Scene;
use crate::tokens::Tokens;
use crate::words;

/// Enough of a prompt to know it by.
const PROMPT_COLUMNS: usize = 200;

/// The output of `ctxplan timeline --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Timeline {
    #[serde(flatten)]
    pub header: Header,
    pub prompts: Vec<Prompt>,
    pub compactions: Vec<Compaction>,
    /// A rewind to a prompt leaves each of these from that prompt on. With `--rewind`, only those are given.
    pub not_undone: Vec<Change>,
    #[schemars(with = "Option<String>")]
    pub checkpoints_expire_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Prompt {
    pub prompt: usize,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    /// Its start, with secrets masked.
    pub text: String,
    pub growth: Tokens,
    /// The window at the end of its turn.
    pub tokens: Tokens,
    /// What added the most.
    pub cause: Option<Cause>,
    pub checkpoint: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Cause {
    #[serde(flatten)]
    pub owner: Owner,
    pub tokens: Tokens,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Owner {
    pub category: Category,
    pub name: String,
    pub path: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Compaction {
    /// The last prompt before it, or 0.
    pub after_prompt: usize,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub automatic: bool,
    pub tokens_before: Option<Tokens>,
    pub tokens_after: Tokens,
    pub summary_tokens: Tokens,
    /// Null if this client didn't log what came back.
    pub restored: Option<Vec<Restored>>,
    /// The standing instructions that its summary doesn't state.
    pub dropped: Vec<Instruction>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Restored {
    #[serde(flatten)]
    pub owner: Owner,
    pub form: Form,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    pub prompt: usize,
    /// `command`, `subagent`, `outside` or `link`.
    pub by: &'static str,
    /// The command, the subagent's task or the file.
    pub what: String,
}

impl Timeline {
    pub fn of(scene: &Scene, timeline: &timeline::Timeline, rewind: Option<usize>) -> Self {
        let change = |trace: &Trace| {
            let (by, what) = describe(scene, &trace.way);
            Change { prompt: trace.prompt, by, what }
        };
        Self {
            header: Header::of(scene),
            prompts: timeline.entries.iter().map(|entry| Prompt::of(scene, entry)).collect(),
            compactions: timeline.compactions.iter().map(|past| Compaction::of(scene, past)).collect(),
            not_undone: timeline.left_by_rewind(rewind.unwrap_or_default()).iter().map(change).collect(),
            checkpoints_expire_at: timeline.expires_at,
        }
    }
}

impl Prompt {
    fn of(scene: &Scene, entry: &Entry) -> Self {
        Self {
            prompt: entry.prompt.number,
            at: entry.prompt.at,
            text: words::cut(&one_line(&entry.prompt.words), PROMPT_COLUMNS),
            growth: entry.growth,
            tokens: entry.tokens,
            cause: entry.cause.as_ref().map(|it| Cause { owner: Owner::of(scene, &it.piece), tokens: it.tokens }),
            checkpoint: entry.is_checkpoint,
        }
    }
}

impl Compaction {
    fn of(scene: &Scene, past: &Past) -> Self {
        let restored = |piece: &Piece| Restored { owner: Owner::of(scene, piece), form: piece.form };
        Self {
            after_prompt: past.after_prompt,
            at: past.compaction.at,
            automatic: past.compaction.automatic,
            tokens_before: past.tokens_before,
            tokens_after: past.tokens_after,
            summary_tokens: past.summary_tokens,
            restored: past.restored.as_ref().map(|pieces| pieces.iter().map(restored).collect()),
            dropped: past.dropped.iter().map(Instruction::of).collect(),
        }
    }
}

impl Owner {
    fn of(scene: &Scene, piece: &Piece) -> Self {
        Self {
            category: piece.kind.category(),
            name: cause(scene, piece),
            path: piece.path.as_deref().map(paths::spelt),
        }
    }
}
