//! The JSON of `ctxplan timeline`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Preamble;
use super::audit::Miss;
use super::compact::LostPrompt;
use crate::piece::{Form, Piece};
use crate::query::Header;
use crate::query::timeline::{self, Growth, PastCompaction, PromptGrowth};
use crate::report::timeline::{cause, describe};
use crate::spec::Category;
use crate::text::{format, one_line, paths};
use crate::tokens::Tokens;
use crate::transcript::Occasion;

/// Enough of a prompt to know it by.
const PROMPT_COLUMNS: usize = 200;

/// The output of `ctxplan timeline --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Timeline {
    #[serde(flatten)]
    pub preamble: Preamble,
    pub prompts: Vec<Prompt>,
    pub compactions: Vec<Compaction>,
    pub cache_misses: Vec<Miss>,
    /// A rewind to a prompt leaves each of these from that prompt on. With `--rewind`, only those
    /// are given.
    pub not_undone: Vec<Change>,
    #[schemars(with = "Option<String>")]
    pub checkpoints_expire_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Prompt {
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
    /// How many requests its turn took.
    pub requests: usize,
    /// Each of them, for the prompt that `--steps` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Vec<Step>>,
}

/// One request, with its response and the results of its calls.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Step {
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub growth: Tokens,
    /// The window at its end.
    pub tokens: Tokens,
    pub cause: Option<Cause>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Cause {
    #[serde(flatten)]
    pub owner: Owner,
    pub tokens: Tokens,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Owner {
    pub category: Category,
    pub name: String,
    pub path: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Compaction {
    /// The last prompt before it, or 0.
    pub after_prompt: usize,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub automatic: bool,
    /// Whether it was made because the user was away, and not because the window was full.
    pub idle: bool,
    pub tokens_before: Option<Tokens>,
    pub tokens_after: Tokens,
    pub summary_tokens: Tokens,
    /// Null if this version of Claude Code didn't log what came back.
    pub restored: Option<Vec<Restored>>,
    /// The prompts that the window after it doesn't hold word for word.
    pub dropped: Vec<LostPrompt>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Restored {
    #[serde(flatten)]
    pub owner: Owner,
    pub form: Form,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Change {
    pub prompt: usize,
    /// `command`, `subagent`, `outside` or `link`.
    pub by: &'static str,
    /// The command, the subagent's task or the file.
    pub what: String,
}

impl Timeline {
    pub(crate) fn new(
        header: &Header,
        timeline: &timeline::Timeline,
        rewind: Option<usize>,
        steps: Option<usize>,
    ) -> Self {
        let prompts = timeline.entries.iter();
        let prompts = prompts.map(|it| Prompt::new(header, it, steps == Some(it.prompt.number)));
        let compactions = timeline.compactions.iter();
        let left = timeline.left_by_rewind(rewind.unwrap_or_default());
        let changes = left.iter().map(|&(prompt, ref effect)| {
            let (by, what) = describe(header, effect);
            Change { prompt, by, what }
        });
        Self {
            preamble: Preamble::new(header),
            prompts: prompts.collect(),
            compactions: compactions.map(|it| Compaction::new(header, it)).collect(),
            cache_misses: timeline.misses.iter().map(Miss::new).collect(),
            not_undone: changes.collect(),
            checkpoints_expire_at: timeline.expires_at,
        }
    }
}

impl Prompt {
    fn new(header: &Header, entry: &PromptGrowth, with_steps: bool) -> Self {
        let steps = entry.steps.iter().map(|step| Step {
            at: step.at,
            growth: step.added,
            tokens: step.tokens,
            cause: cause_of(header, step),
        });
        Self {
            prompt: entry.prompt.number,
            at: entry.prompt.at,
            text: format::cut(&one_line(entry.prompt.shareable()), PROMPT_COLUMNS),
            growth: entry.growth.added,
            tokens: entry.growth.tokens,
            cause: cause_of(header, &entry.growth),
            requests: entry.steps.len(),
            steps: with_steps.then(|| steps.collect()),
            checkpoint: entry.is_checkpoint,
        }
    }
}

fn cause_of(header: &Header, growth: &Growth) -> Option<Cause> {
    let &(ref piece, tokens) = growth.cause.as_ref()?;
    let owner = Owner::new(header, piece);
    Some(Cause { owner, tokens })
}

impl Compaction {
    fn new(header: &Header, past: &PastCompaction) -> Self {
        let restored = past.restored.iter().flatten().map(|piece| Restored {
            owner: Owner::new(header, piece),
            form: piece.form,
        });
        let dropped = past.dropped.iter().map(|it| LostPrompt::new(it, false));
        Self {
            after_prompt: past.after_prompt,
            at: past.compaction.at,
            automatic: past.compaction.occasion.is_automatic(),
            idle: past.compaction.occasion == Occasion::Idle,
            tokens_before: past.tokens_before,
            tokens_after: past.tokens_after,
            summary_tokens: past.summary_tokens,
            restored: past.restored.is_some().then(|| restored.collect()),
            dropped: dropped.collect(),
        }
    }
}

impl Owner {
    fn new(header: &Header, piece: &Piece) -> Self {
        Self {
            category: piece.kind.category(),
            name: cause(header, piece),
            path: piece.path.as_deref().map(paths::native),
        }
    }
}
