//! A move: the window after it, the room in that, what is lost, and what it costs.

use schemars::JsonSchema;
use serde::Serialize;

use super::cost::Cost;
use crate::compact::Span;
use crate::tokens::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Continue,
    Compact,
    SummarizePart,
    Rewind,
    Clear,
    SwitchModel,
}

/// What an action is applied to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Window,
    /// What is summarized, with what to type and what to tell the summary.
    Summary {
        span: Span,
        command: String,
        guidance: String,
    },
    Prompt(usize),
    Model {
        alias: String,
        name: String,
    },
}

#[derive(Clone, Debug)]
pub struct Move {
    pub action: Action,
    pub target: Target,
    /// The window afterwards.
    pub tokens: Tokens,
    /// The prompts until the next auto-compaction at the pace so far, or until the limit where there is none.
    pub prompts_left: Option<usize>,
    /// The prompts that are no longer there word for word, and the standing instructions among them.
    pub lost_prompts: usize,
    pub lost_instructions: usize,
    /// Up to the first request afterwards. None for a model with no price.
    pub cost: Option<Cost>,
    /// The prompts after which it has cost less than carrying on, if it ever has.
    pub payback: Option<usize>,
}

impl Move {
    /// What to type in Claude Code.
    pub fn command(&self) -> Option<String> {
        match &self.target {
            Target::Window => (self.action == Action::Clear).then(|| "/clear".to_owned()),
            Target::Summary { command, .. } => Some(command.clone()),
            Target::Prompt(_) => Some("/rewind".to_owned()),
            Target::Model { alias, .. } => Some(format!("/model {alias}")),
        }
    }
}

pub fn find(moves: &[Move], action: Action) -> Option<&Move> {
    moves.iter().find(|open| open.action == action)
}
