//! What a request costs, which turns on how much of it the prompt cache holds.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::session::Session;
use crate::spec::models::name_of;
use crate::spec::prices::{Price, Usd};
use crate::tokens::Tokens;
use crate::workspace::CacheSetting;
use crate::workspace::Workspace;

/// The cache as the next request will find it.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub(crate) struct Cache {
    #[serde(rename = "warm")]
    pub is_warm: bool,
    pub minutes: i64,
    // None if this model has not answered in this window.
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
    /// Whether it lasts an hour, which costs more to write.
    #[serde(skip)]
    pub is_long: bool,
    /// Whether the client would compact by itself before the cache expires.
    #[serde(skip)]
    pub compacts_when_idle: bool,
}

impl Cache {
    /// The cache as it will be at `then`.
    pub(crate) fn at(then: Timestamp, session: &Session) -> Self {
        let Workspace { spec, settings, .. } = session.workspace();
        let facts = spec.planning().cache;
        let latest_first = || session.replayed().requests().rev();
        // What the session wrote outranks what the settings ask for.
        let written = latest_first().find_map(|(.., usage)| usage.caches_for_an_hour());
        let is_long = written.unwrap_or_else(|| settings.asks_for_long_cache(CacheSetting::Main));
        // Each model has a cache of its own.
        let last = latest_first().next().filter(|(_, response, _)| {
            response.model.as_deref().map(name_of) == Some(&spec.model.name)
        });
        let expires_at = last.and_then(|(event, ..)| facts.expiry(event.at?, is_long));
        let is_warm = expires_at.is_some_and(|expiry| then < expiry);
        let size = last.map(|(.., usage)| usage.request());
        let is_large = (facts.idle_compaction_over).is_some_and(|max| size > Some(max));
        let compacts = is_warm && is_long && is_large && !settings.idle_compaction_disabled();
        Self {
            is_warm,
            minutes: facts.minutes(is_long),
            expires_at,
            is_long,
            compacts_when_idle: compacts,
        }
    }

    /// What it costs to send `tokens` that were all sent before.
    pub(crate) fn resend(self, tokens: Tokens, price: &Price) -> Cost {
        Cost::new(&[PricedRequest::new(tokens, tokens)], price, self.is_long)
    }
}

/// One request, by what it could find in the cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PricedRequest {
    pub tokens: Tokens,
    /// The start of it that a warm cache holds.
    pub cached: Tokens,
    /// The start of it that is cached by then even if the cache is cold now.
    pub cached_anew: Tokens,
    /// The summary that it asks for, if it is a compaction's.
    pub summary: Option<Tokens>,
}

/// A cost with a warm cache, and with a cold one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub warm: Usd,
    pub cold: Usd,
}

impl Cost {
    /// `is_long` says that the session writes to the one-hour cache.
    pub(crate) fn new(requests: &[PricedRequest], price: &Price, is_long: bool) -> Self {
        let (mut warm, mut cold) = (0.0, 0.0);
        for request in requests {
            warm += request.cost(price, is_long, request.cached.min(request.tokens));
            cold += request.cost(price, is_long, request.cached_anew.min(request.tokens));
        }
        Self { warm, cold }
    }

    pub(crate) fn when(self, is_warm: bool) -> Usd {
        if is_warm { self.warm } else { self.cold }
    }
}

impl PricedRequest {
    pub(crate) fn new(tokens: Tokens, cached: Tokens) -> Self {
        Self {
            tokens,
            cached,
            cached_anew: 0,
            summary: None,
        }
    }

    fn cost(self, price: &Price, is_long: bool, read: Tokens) -> Usd {
        // Nothing follows a request for a summary, so the client asks for the short lifetime there.
        let write = match self.summary {
            None if is_long => price.write_1h,
            _ => price.write_5m,
        };
        let parts = [
            (read, price.read),
            (self.tokens - read, write),
            (self.summary.unwrap_or(0), price.output),
        ];
        price.charge(self.tokens, &parts)
    }
}

/// The prompts after which an `extra` cost is won back, if it ever is.
pub(super) fn payback(extra: Usd, saved_per_prompt: Usd) -> Option<usize> {
    match extra {
        // What costs less at first and more for each prompt after it is no saving.
        ..=0.0 if saved_per_prompt >= 0.0 => Some(0),
        _ => (saved_per_prompt > 0.0).then(|| (extra / saved_per_prompt).ceil() as usize),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::prices::LIST;

    fn cents(model: &str, request: PricedRequest) -> [f64; 2] {
        let cost = Cost::new(&[request], &LIST.get(model).unwrap(), true);
        [cost.warm, cost.cold].map(|usd| (usd * 100.0).round())
    }

    #[test]
    fn a_summary_is_output_and_its_request_is_cached_briefly() {
        let request = PricedRequest {
            summary: Some(4000),
            ..PricedRequest::new(102_000, 100_000)
        };
        assert_eq!(cents("opus-5", request), [16.0, 74.0]);
        let all_cached = PricedRequest::new(100_000, 100_000);
        assert_eq!(cents("opus-5", all_cached), [5.0, 100.0]);
    }

    #[test]
    fn a_long_request_can_cost_more_for_every_token() {
        assert_eq!(cents("haiku-5-5", PricedRequest::new(100_000, 0))[1], 2.0);
        assert_eq!(cents("haiku-5-5", PricedRequest::new(200_000, 0))[1], 20.0);
    }

    #[test]
    fn what_saves_nothing_never_pays_back() {
        assert_eq!(payback(1.0, 0.4), Some(3));
        assert_eq!(payback(-1.0, 0.4), Some(0));
        assert_eq!(payback(1.0, 0.0), None);
    }
}
