//! The JSON of `ctxplan verify`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::query::verify::Backtests;

/// The output of `ctxplan verify --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Verify<'r> {
    pub schema: u32,
    #[serde(flatten)]
    pub backtests: &'r Backtests,
}
