//! The JSON that programs read. These types are the contract, and change apart from the engine's.
//! Where an answer of `query` or `lint` derives `JsonSchema` itself, its fields are part of the
//! contract too. The snapshots in `tests/live` show any change to it.

pub(crate) mod audit;
pub(crate) mod compact;
pub(crate) mod handoff;
pub(crate) mod lint;
pub(crate) mod plan;
pub(crate) mod sessions;
pub(crate) mod timeline;
pub(crate) mod trim;
pub(crate) mod why;

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::notes;
use crate::piece::Form;
use crate::query::verify::Backtests;
use crate::query::{Header, SessionLabel, context, recall};
use crate::spec::{Category, Fate, Kind};
use crate::text::{paths, secrets};
use crate::tokens::Tokens;
use crate::window::{self, Basis};

/// Raised when a field is removed or changes its meaning.
pub(crate) const SCHEMA: u32 = 1;

/// What every report on a window starts with.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Preamble {
    pub schema: u32,
    /// Null for a new session.
    pub session: Option<SessionLabel>,
    /// The id of the subagent whose window this is, or the type of one that has not started.
    pub agent: Option<String>,
    pub model: String,
    pub client_version: String,
    /// The assumptions behind the figures.
    pub notes: Vec<String>,
}

/// The output of `ctxplan context --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Context<'s> {
    #[serde(flatten)]
    pub preamble: Preamble,
    pub window: Window<'s>,
    pub budgets: Vec<Budget>,
    pub room: Room,
    /// The session's subagents, in the order of their calls.
    pub agents: Vec<AgentInfo<'s>>,
}

/// How long until the next auto-compaction, or until the limit where there is none.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Room {
    /// Null until the session shows a pace.
    pub prompts: Option<usize>,
    /// Only where the last turn is a long one.
    pub requests: Option<usize>,
    pub minutes: Option<i64>,
}

/// A figure that only a subagent's own transcript shows is null where that is missing.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct AgentInfo<'s> {
    pub id: &'s str,
    #[serde(rename = "type")]
    pub kind: Option<&'s str>,
    pub description: Option<&'s str>,
    /// Its first request.
    pub first: Option<Tokens>,
    /// Its largest request.
    pub peak: Option<Tokens>,
    /// Its answers to the session. Null while there is none.
    pub returned: Option<Tokens>,
    /// At list prices. Null also for a model with no price.
    pub cost_usd: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Budget {
    pub name: String,
    pub budget: Tokens,
    pub tokens: Tokens,
    pub over: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Window<'s> {
    pub tokens: Tokens,
    pub limit: Tokens,
    /// Null where Claude Code doesn't compact ahead of the limit.
    pub auto_compact_at: Option<Tokens>,
    pub items: Vec<Item<'s>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Item<'s> {
    pub category: Category,
    pub kind: Kind,
    /// The tool, skill, hook or server that owns it.
    pub name: Option<&'s str>,
    /// A narrower owner: the command whose output it is, the subagent that returned it, the file of
    /// a selection.
    pub label: Option<&'s str>,
    pub path: Option<String>,
    pub form: Form,
    pub tokens: Tokens,
    pub basis: Basis,
    /// The prompt in whose turn it came.
    pub prompt: Option<usize>,
    /// Only with `--text`, and null if unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Option<&'s str>>,
    /// Only in the present window of a forecast.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fate: Option<Fate>,
}

/// The output of `ctxplan count --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Count {
    pub schema: u32,
    pub model: String,
    pub family: String,
    pub tokens: Tokens,
    pub files: Vec<Counted>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Counted {
    pub path: String,
    pub tokens: Tokens,
}

impl Preamble {
    pub(crate) fn new(header: &Header) -> Self {
        let agent = header.subagent.as_ref();
        Self {
            schema: SCHEMA,
            session: header.session.clone(),
            agent: match header.session {
                Some(_) => agent.map(|agent| agent.id.clone()),
                None => agent.and_then(|agent| agent.kind.clone()),
            },
            model: header.spec.model.id.clone(),
            client_version: header.spec.version.to_string(),
            notes: notes::all(header),
        }
    }
}

impl<'s> Context<'s> {
    pub(crate) fn new(context: &'s context::Context<'s>, with_text: bool) -> Self {
        let budgets = context.budgets.iter().map(|budget| Budget {
            name: budget.budgeted.to_string(),
            budget: budget.limit,
            tokens: budget.spent,
            over: budget.is_over(),
        });
        let steps = context.fill.steps_left;
        let items = context.window.items.iter();
        let items = items.map(|item| Item::new(item, None, with_text));
        let agents = context.agents.iter().map(|run| AgentInfo {
            id: &run.agent.id,
            kind: run.agent.kind.as_deref(),
            description: run.agent.description.as_deref(),
            first: run.first,
            peak: run.peak,
            returned: run.returned,
            cost_usd: run.cost.map(rounded),
        });
        Self {
            preamble: Preamble::new(&context.header),
            window: Window::new(&context.header, items.collect()),
            budgets: budgets.collect(),
            room: Room {
                prompts: context.fill.prompts_left,
                requests: steps.map(|steps| steps.requests),
                minutes: steps.and_then(|steps| steps.minutes),
            },
            agents: agents.collect(),
        }
    }
}

/// Dollars to the millionth, which hides the noise of binary fractions.
fn rounded(usd: f64) -> f64 {
    (usd * 1e6).round() / 1e6
}

impl<'s> Window<'s> {
    pub(crate) fn new(header: &Header, items: Vec<Item<'s>>) -> Self {
        Self {
            tokens: items.iter().map(|item| item.tokens).sum(),
            limit: header.limits.window,
            auto_compact_at: header.limits.auto_compact_at,
            items,
        }
    }
}

impl<'s> Item<'s> {
    pub(crate) fn new(item: &'s window::Item, fate: Option<Fate>, with_text: bool) -> Self {
        Self {
            category: item.category(),
            kind: item.kind,
            name: Some(item.name.as_str()).filter(|name| !name.is_empty()),
            label: item.label.as_deref(),
            path: item.path.as_deref().map(paths::native),
            form: item.form,
            tokens: item.tokens,
            basis: item.basis,
            // What loads at the start belongs to no prompt.
            prompt: Some(item.prompt).filter(|prompt| *prompt > 0),
            text: with_text.then_some(item.text.as_deref()),
            fate,
        }
    }
}

/// Masks the secrets in every string of a report, but for those that a program needs whole to find
/// or run something.
pub(crate) fn mask_secrets(value: &mut Value) {
    // A path or an id can look like a secret, and is useless once masked.
    const EXACT: [&str; 6] = ["path", "transcript", "project", "id", "resume", "markdown"];
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = secrets::mask(text) {
                *text = masked;
            }
        }
        Value::Array(values) => values.iter_mut().for_each(mask_secrets),
        Value::Object(fields) => {
            let masked = fields
                .iter_mut()
                .filter(|(key, _)| !EXACT.contains(&key.as_str()));
            masked.for_each(|(_, value)| mask_secrets(value));
        }
        _ => {}
    }
}

/// The output of `ctxplan recall --json`. Secrets are masked, unless `--text` is given.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Recall<'r> {
    pub schema: u32,
    #[serde(flatten)]
    pub found: &'r recall::Recall,
}

/// The output of `ctxplan verify --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Verify<'r> {
    pub schema: u32,
    #[serde(flatten)]
    pub backtests: &'r Backtests,
}
