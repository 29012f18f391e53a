//! What requests cost.

use crate::spec::prices::{Price, Usd};
use crate::tokens::Tokens;

/// One request, by what it could find in the cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PricedRequest {
    pub tokens: Tokens,
    /// The start of it that a warm cache holds.
    pub cached: Tokens,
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
        let sum = |is_warm| {
            requests
                .iter()
                .map(|request| request.cost(price, is_long, is_warm))
                .sum()
        };
        Self {
            warm: sum(true),
            cold: sum(false),
        }
    }

    pub(crate) fn when(self, is_warm: bool) -> Usd {
        if is_warm { self.warm } else { self.cold }
    }
}

impl PricedRequest {
    /// A request that the cache holds whole.
    pub(crate) fn repeat(tokens: Tokens) -> Self {
        Self {
            tokens,
            cached: tokens,
            summary: None,
        }
    }

    fn cost(self, price: &Price, is_long: bool, is_warm: bool) -> Usd {
        let read = if is_warm {
            self.cached.min(self.tokens)
        } else {
            0
        };
        // Nothing follows a request for a summary, so the client asks for the short lifetime there.
        let write = if is_long && self.summary.is_none() {
            price.write_1h
        } else {
            price.write_5m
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
pub(crate) fn payback(extra: Usd, saved_per_prompt: Usd) -> Option<usize> {
    match extra {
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
            tokens: 102_000,
            cached: 100_000,
            summary: Some(4000),
        };
        assert_eq!(cents("opus-5", request), [16.0, 74.0]);
        assert_eq!(
            cents("opus-5", PricedRequest::repeat(100_000)),
            [5.0, 100.0]
        );
    }

    #[test]
    fn a_long_request_can_cost_more_for_every_token() {
        assert_eq!(cents("haiku-5-5", PricedRequest::repeat(100_000))[1], 2.0);
        assert_eq!(cents("haiku-5-5", PricedRequest::repeat(200_000))[1], 20.0);
    }

    #[test]
    fn what_saves_nothing_never_pays_back() {
        assert_eq!(
            [payback(1.0, 0.4), payback(-1.0, 0.4), payback(1.0, 0.0)],
            [Some(3), Some(0), None]
        );
    }
}
