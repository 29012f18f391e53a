//! The JSON that programs read. These types are the contract, and change apart from the engine's.

pub mod compact;
pub mod handoff;
pub mod lint;
pub mod plan;
pub mod sessions;
pub mod timeline;
pub mod verify;
pub mod why;

use std::borrow::Cow;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::paths;
use crate::piece::Form;
use crate::rules::{Category, Fate, Kind};
use crate::scene::Scene;
use crate::secrets;
use crate::tokens::Tokens;
use crate::window::{self, Basis};

/// Raised when a field is removed or changes its meaning.
pub const SCHEMA: u32 = 1;

/// What every report on a window starts with.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Header {
    pub schema: u32,
    /// Null for a new session.
    pub session: Option<Session>,
    pub model: String,
    pub client_version: String,
    /// The assumptions behind the figures.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Session {
    pub id: String,
    pub name: Option<String>,
    pub path: String,
    #[schemars(with = "Option<String>")]
    pub last_active: Option<Timestamp>,
}

/// The output of `ctxplan context --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Context<'s> {
    #[serde(flatten)]
    pub header: Header,
    pub window: Window<'s>,
    pub budgets: Vec<Budget>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Budget {
    pub name: String,
    pub budget: Tokens,
    pub tokens: Tokens,
    pub over: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Window<'s> {
    pub tokens: Tokens,
    pub limit: Tokens,
    /// Null where the client doesn't compact ahead of the limit.
    pub auto_compact_at: Option<Tokens>,
    pub items: Vec<Item<'s>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Item<'s> {
    pub category: Category,
    pub kind: Kind,
    /// The tool, skill, hook or server that owns it.
    pub name: Option<&'s str>,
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
pub struct Count {
    pub schema: u32,
    pub model: String,
    pub family: String,
    pub tokens: Tokens,
    pub files: Vec<Counted>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Counted {
    pub path: String,
    pub tokens: Tokens,
}

impl Header {
    pub fn of(scene: &Scene) -> Self {
        let session = scene.session.as_ref().map(|session| Session {
            id: session.about.id.clone(),
            name: session.about.name.clone(),
            path: paths::spelt(&session.transcript.path),
            last_active: session.about.last_active,
        });
        let (model, client_version) = (scene.rules().model.id.clone(), scene.rules().version.to_string());
        Self { schema: SCHEMA, session, model, client_version, notes: scene.notes.clone() }
    }
}

impl<'s> Context<'s> {
    pub fn of(scene: &'s Scene, with_text: bool) -> Self {
        let budgets = scene.config.budgets.iter().map(|(&budgeted, &budget)| {
            let (budget, tokens) = (budget.into(), scene.window.spent(budgeted));
            Budget { name: budgeted.to_string(), budget, tokens, over: tokens > budget }
        });
        Self {
            header: Header::of(scene),
            window: Window::of(scene, &scene.window, with_text),
            budgets: budgets.collect(),
        }
    }
}

impl<'s> Window<'s> {
    pub fn of(scene: &Scene, window: &'s window::Window, with_text: bool) -> Self {
        let item = |item: &'s window::Item| Item {
            category: item.category(),
            kind: item.kind,
            name: Some(item.name.as_str()).filter(|name| !name.is_empty()),
            path: item.path.as_deref().map(paths::spelt),
            form: item.form,
            tokens: item.tokens,
            basis: item.basis,
            prompt: Some(item.prompt).filter(|prompt| *prompt > 0),
            text: with_text.then_some(item.text.as_deref()),
            fate: item.fate,
        };
        let limits = scene.workspace.limits;
        let items = window.items.iter().map(item).collect();
        Self { tokens: window.tokens(), limit: limits.window, auto_compact_at: limits.auto_compact_at, items }
    }
}

/// Masks the secrets in every string of a report, but for those that a program needs whole to find or run something.
pub fn mask_secrets(value: &mut Value) {
    const EXACT: [&str; 6] = ["path", "transcript", "project", "id", "resume", "markdown"];
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = secrets::mask(text) {
                *text = masked;
            }
        }
        Value::Array(values) => values.iter_mut().for_each(mask_secrets),
        Value::Object(fields) => {
            let masked = fields.iter_mut().filter(|(key, _)| !EXACT.contains(&key.as_str()));
            masked.for_each(|(_, value)| mask_secrets(value));
        }
        _ => {}
    }
}
