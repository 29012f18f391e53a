//! The JSON of `ctxplan recall`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::query::recall;
use crate::text::paths;

/// The output of `ctxplan recall --json`. Secrets are masked, unless `--text` is given.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Recall<'r> {
    pub schema: u32,
    /// How many passages match.
    pub matches: usize,
    pub page: usize,
    pub pages: usize,
    /// Those of this page, best first.
    pub passages: Vec<Passage<'r>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Passage<'r> {
    /// Where it is from, in words.
    pub source: &'r str,
    /// Null unless it is from a file.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// The prompt in whose turn it came.
    pub prompt: usize,
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
    pub text: &'r str,
}

impl<'r> Recall<'r> {
    pub(crate) fn new(recall: &'r recall::Recall) -> Self {
        let passages = recall.passages.iter().map(|passage| Passage {
            source: &passage.source,
            path: passage.path.as_deref().map(paths::native),
            line: passage.line,
            prompt: passage.prompt,
            at: passage.at,
            text: &passage.text,
        });
        Self {
            schema: SCHEMA,
            matches: recall.matches,
            page: recall.page,
            pages: recall.pages,
            passages: passages.collect(),
        }
    }
}
