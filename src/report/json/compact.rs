//! The JSON of `ctxplan compact`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Header, Window};
use crate::compact::Forecast;
use crate::scene::Scene;
use crate::tokens::Tokens;

/// The output of `ctxplan compact --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Compact<'s> {
    #[serde(flatten)]
    pub header: Header,
    pub window: Window<'s>,
    pub next: Next<'s>,
}

/// The first request after the compaction.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Next<'s> {
    #[serde(flatten)]
    pub window: Window<'s>,
    pub range: [Tokens; 2],
}

impl<'s> Compact<'s> {
    pub fn of(scene: &Scene, forecast: &'s Forecast, with_text: bool) -> Self {
        let mut next = Window::of(scene, &forecast.next, with_text);
        next.items.iter_mut().for_each(|item| item.fate = None);
        Self {
            header: Header::of(scene),
            window: Window::of(scene, &forecast.window, with_text),
            next: Next { window: next, range: forecast.range.into() },
        }
    }
}
