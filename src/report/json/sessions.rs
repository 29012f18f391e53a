//! The JSON of `ctxplan sessions`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{SCHEMA, rounded};
use crate::query::bill::groups::SessionCosts;
use crate::text::paths;
use crate::tokens::Tokens;
use crate::transcript::Overview;

/// The output of `ctxplan sessions --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Sessions {
    pub schema: u32,
    /// Last active first.
    pub sessions: Vec<Listed>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Listed {
    pub id: String,
    pub name: Option<String>,
    /// The transcript.
    pub path: String,
    /// The folder that it started in.
    pub project: Option<String>,
    pub branch: Option<String>,
    pub pull_request: Option<PullRequest>,
    pub model: Option<String>,
    /// The last request and its reply, estimated if they have no usage. Null if there has been none since the last compaction.
    pub tokens: Option<Tokens>,
    pub compactions: usize,
    /// As in `audit --by session`, over its whole life. A model with no price adds nothing.
    pub cost_usd: f64,
    #[schemars(with = "Option<String>")]
    pub last_active: Option<Timestamp>,
    /// The id of the session that it was forked from, where that is known.
    pub forked_from: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PullRequest {
    pub number: u64,
    pub url: Option<String>,
}

impl Sessions {
    pub(crate) fn new(sessions: &[Overview], costs: &SessionCosts) -> Self {
        let listed = sessions.iter().map(|session| {
            let metadata = &session.metadata;
            Listed {
                id: metadata.id.clone(),
                name: metadata.name.clone(),
                path: paths::native(&session.path),
                project: metadata.cwd.as_deref().map(paths::native),
                branch: metadata.branch.clone(),
                pull_request: session.pull_request.clone().map(|it| PullRequest {
                    number: it.number,
                    url: it.url,
                }),
                model: metadata.model.clone(),
                tokens: session.tokens,
                compactions: session.compactions,
                cost_usd: costs.get(&metadata.id).map_or(0.0, |it| rounded(it.cost)),
                last_active: metadata.last_active,
                forked_from: session.parent.clone(),
            }
        });
        Self {
            schema: SCHEMA,
            sessions: listed.collect(),
        }
    }
}
