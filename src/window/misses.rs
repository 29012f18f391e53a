//! The requests that wrote to the prompt cache what it should have held, and why.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::spec::models::name_of;
use crate::spec::prices::{Prices, Usd};
use crate::spec::{ESTIMATES, Spec};
use crate::tokens::Tokens;
use crate::transcript::WindowEvents;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CacheMiss {
    pub at: Option<Timestamp>,
    pub prompt: usize,
    /// The part of the request before that was not read from the cache.
    pub tokens: Tokens,
    pub cause: MissCause,
    /// Whether it would have missed even a cache that had not expired.
    pub has_other_cause: bool,
    /// Since the request before.
    pub minutes: i64,
    /// What it cost above a read. None for a model with no price.
    pub cost: Option<Usd>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all(serialize = "kebab-case", deserialize = "snake_case"))]
pub(crate) enum MissCause {
    /// The cache had expired.
    Idle,
    SystemChanged,
    ToolsChanged,
    MessagesChanged,
    ModelChanged,
    Unknown,
}

/// For each measured request of a window, its miss if it had one. The first has none, since there
/// was nothing to find.
pub(crate) fn find(
    replayed: &WindowEvents,
    spec: &Spec,
    prices: &Prices,
) -> Vec<Option<CacheMiss>> {
    let requests: Vec<_> = replayed.requests().collect();
    let mut is_long = false;
    let later =
        requests
            .array_windows()
            .map(|[(then, earlier, last), (event, response, usage)]| {
                is_long = last.caches_for_an_hour().unwrap_or(is_long);
                let tokens = last.cached().min(usage.request()) - usage.read();
                if tokens < ESTIMATES.audit.min_miss {
                    return None;
                }

                let pause = event
                    .at
                    .zip(then.at)
                    .map(|(now, then)| now.duration_since(then))
                    .unwrap_or_default();
                let said = response
                    .miss_reason
                    .as_deref()
                    .and_then(|said| MissCause::deserialize(serde_json::Value::from(said)).ok());
                let [was, model] =
                    [earlier, response].map(|response| response.model.as_deref().map(name_of));
                let cause = match said {
                    _ if pause.as_secs() > spec.planning().cache.minutes(is_long) * 60 => {
                        MissCause::Idle
                    }
                    Some(cause) => cause,
                    None if was != model => MissCause::ModelChanged,
                    None => MissCause::Unknown,
                };
                let price = model.and_then(|model| prices.get(model, usage.premiums));
                Some(CacheMiss {
                    at: event.at,
                    prompt: event.prompt,
                    tokens,
                    cause,
                    has_other_cause: said.is_some() || was != model,
                    minutes: pause.as_mins(),
                    cost: price.map(|price| {
                        price.charge(
                            usage.request(),
                            &[(tokens, usage.fresh_rate(&price) - price.read)],
                        )
                    }),
                })
            });
    requests
        .first()
        .map(|_| None)
        .into_iter()
        .chain(later)
        .collect()
}
