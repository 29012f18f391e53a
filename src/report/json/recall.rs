//! The JSON of `ctxplan recall`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::query::recall;

/// The output of `ctxplan recall --json`. Secrets are masked, unless `--text` is given.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Recall<'r> {
    pub schema: u32,
    #[serde(flatten)]
    pub found: &'r recall::Recall,
}
