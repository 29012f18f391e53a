//! The figures of the status line.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;

use super::plan::cache::Cache;
use super::plan::cost::{Cost, PricedRequest};
use crate::compact::CompactRequest;
use crate::session::Session;
use crate::spec::{ClientVersion, Spec};
use crate::tokens::Tokens;
use crate::transcript::{Usage, usage};
use crate::workspace::Overrides;

/// The figures of the status line. One that isn't known is left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub tokens: Option<Tokens>,
    pub window: Option<Tokens>,
    pub auto_compact_at: Option<Tokens>,
    pub after_compaction: Option<Tokens>,
    /// What it costs to send the window again, and until when the cache holds it.
    pub next_request: Option<Cost>,
    pub is_cache_warm: bool,
    pub warm_until: Option<Timestamp>,
    pub quotas: Vec<Quota>,
    /// How many prompts the window after a compaction won't hold word for word.
    pub at_risk: usize,
    /// Whether a fault kept some figures from being known.
    pub is_partial: bool,
}

/// A subscription's limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quota {
    /// Such as `5h`.
    pub period: &'static str,
    pub used_percent: f64,
    pub resets_at: Option<Timestamp>,
}

/// What the client says of its session. Each field is read by itself, so that an odd one costs only
/// its own figure.
#[derive(Debug, Default)]
pub(crate) struct StatusInput {
    pub transcript: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub version: Option<ClientVersion>,
    pub model: Option<String>,
    pub model_window: Option<Tokens>,
    /// The last request and its reply. There is none at the start, or just after a compaction.
    pub usage: Option<Usage>,
    is_cache_warm: Option<bool>,
    is_cache_long: Option<bool>,
    cache_expires_at: Option<Timestamp>,
    quotas: Vec<Quota>,
}

impl StatusInput {
    pub(crate) fn new(message: &Value) -> Self {
        let window = &message["context_window"];
        let time = |seconds: &Value| Timestamp::from_second(seconds.as_f64()? as i64).ok();
        let quota = |(key, period)| {
            let limit: &Value = &message["rate_limits"][key];
            let used_percent = limit["used_percentage"]
                .as_f64()
                .filter(|used| (0.0..1000.0).contains(used))?;
            Some(Quota {
                period,
                used_percent,
                resets_at: time(&limit["resets_at"]),
            })
        };
        Self {
            transcript: message["transcript_path"].as_str().map(PathBuf::from),
            cwd: message["cwd"].as_str().map(PathBuf::from),
            version: message["version"]
                .as_str()
                .and_then(|version| version.parse().ok()),
            model: message["model"]["id"].as_str().map(str::to_owned),
            model_window: window["context_window_size"]
                .as_f64()
                .and_then(usage::plausible)
                .filter(|size| *size > 0),
            usage: Usage::parse(&window["current_usage"]).filter(|usage| usage.request() > 0),
            is_cache_warm: message["prompt_cache"]["warm"].as_bool(),
            is_cache_long: message["prompt_cache"]["ttl"]
                .as_str()
                .map(|ttl| ttl == "1h"),
            cache_expires_at: time(&message["prompt_cache"]["expires_at"]),
            quotas: [("five_hour", "5h"), ("seven_day", "week")]
                .into_iter()
                .filter_map(quota)
                .collect(),
        }
    }

    pub(crate) fn overrides(&self) -> Overrides {
        Overrides {
            model: self.model.clone(),
            version: self.version,
            model_window: self.model_window,
            ..Overrides::default()
        }
    }

    /// What the client's own figures give, for when the session can't be read.
    pub(crate) fn own_status(&self) -> Status {
        Status {
            tokens: self.tokens(),
            window: self.model_window,
            quotas: self.quotas.clone(),
            is_partial: true,
            ..Status::default()
        }
    }

    /// The client's word on the cache outranks what the transcript shows. `answered_at` is the time
    /// of a response that the transcript lacks.
    fn corrected(
        &self,
        logged: Cache,
        answered_at: Option<Timestamp>,
        now: Timestamp,
        spec: &Spec,
    ) -> Cache {
        let facts = spec.planning().cache;
        let is_long = self
            .is_cache_long
            .or(self.usage.and_then(Usage::caches_for_an_hour))
            .unwrap_or(logged.is_long);
        let own_expiry = answered_at.map_or(logged.expires_at, |at| facts.expiry(at, is_long));
        let expires_at = self.cache_expires_at.or(own_expiry);
        let is_warm = match self.is_cache_warm {
            Some(true) if self.cache_expires_at.is_none() => true,
            Some(false) => false,
            _ => expires_at.is_some_and(|expiry| now < expiry),
        };
        Cache {
            is_warm,
            is_long,
            minutes: facts.minutes(is_long),
            expires_at,
            ..logged
        }
    }

    fn tokens(&self) -> Option<Tokens> {
        self.usage.map(Usage::window)
    }
}

pub(crate) fn run(session: &Session, input: &StatusInput) -> Status {
    let now = session.workspace().machine.now;
    // The requests that a rewind took back have kept the cache warm too.
    let cache = Cache::at(now, session);
    let rewound = rewound(session, input);
    let session = rewound.as_ref().unwrap_or(session);
    let window = session.window();
    let limits = session.workspace().limits;
    // The client's figure is the better one only while the transcript lags behind it.
    let is_logged =
        window.requests.last().map(|last| last.tokens) == input.usage.map(Usage::request);
    let tokens = input
        .tokens()
        .filter(|_| !is_logged)
        .unwrap_or_else(|| window.tokens());

    // A response that is not yet logged has only just come.
    let answered_at = if is_logged || input.usage.is_none() {
        None
    } else {
        Some(now)
    };
    let spec = session.spec();
    let cache = input.corrected(cache, answered_at, now, spec);
    let price = session
        .price_on(&spec.model)
        .filter(|_| input.usage.is_some() || !window.requests.is_empty());
    let forecast = session.forecast(&CompactRequest::default());
    Status {
        tokens: Some(tokens),
        next_request: price
            .map(|price| Cost::new(&[PricedRequest::repeat(tokens)], &price, cache.is_long)),
        is_cache_warm: cache.is_warm,
        warm_until: cache.expires_at.filter(|expiry| now < *expiry),
        quotas: input.quotas.clone(),
        window: Some(limits.window),
        auto_compact_at: limits.auto_compact_at,
        after_compaction: (!window.requests.is_empty()).then(|| forecast.tokens_after()),
        at_risk: session.at_risk(&forecast).len(),
        is_partial: false,
    }
}

/// A rewind is not logged until the next prompt, but the client's usage goes back at once to that
/// of the last response that is kept.
fn rewound(session: &Session, input: &StatusInput) -> Option<Session> {
    let tokens = input.usage?.request();
    let requests = &session.window().requests;
    let place = requests
        .iter()
        .rposition(|request| request.tokens == tokens)?;
    let kept = requests[place].prompt;
    requests.get(place + 1).filter(|next| next.prompt > kept)?;
    session.rewound_to(
        session
            .prompts()
            .iter()
            .find(|prompt| prompt.number > kept)?,
    )
}
