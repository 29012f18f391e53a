//! The figures of the status line, from what the client sends and from the session.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;

use super::plan::cost::{Cache, Cost};
use crate::compact::CompactRequest;
use crate::session::Session;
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

impl Quota {
    fn new(period: &'static str, limit: &Value) -> Option<Self> {
        let used_percent = limit["used_percentage"].as_f64()?;
        // A share can pass 100, but one far beyond that is no percentage.
        (0.0..1000.0).contains(&used_percent).then(|| Self {
            period,
            used_percent,
            resets_at: time(&limit["resets_at"]),
        })
    }
}

/// What the client tells the status line of its session.
#[derive(Debug, Default)]
pub(crate) struct StatusInput {
    pub transcript: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub overrides: Overrides,
    /// The last request and its reply. There is none at the start, or just after a compaction.
    usage: Option<Usage>,
    prompt_cache: Value,
    quotas: Vec<Quota>,
}

impl StatusInput {
    pub(crate) fn new(message: &Value) -> Self {
        // Each field is read by itself, so that an odd one costs only its own figure.
        let window = &message["context_window"];
        let size = window["context_window_size"].as_f64();
        let five_hours = Quota::new("5h", &message["rate_limits"]["five_hour"]);
        let week = Quota::new("week", &message["rate_limits"]["seven_day"]);
        Self {
            transcript: message["transcript_path"].as_str().map(PathBuf::from),
            cwd: message["cwd"].as_str().map(PathBuf::from),
            overrides: Overrides {
                model: message["model"]["id"].as_str().map(str::to_owned),
                version: message["version"].as_str().and_then(|it| it.parse().ok()),
                model_window: size.and_then(usage::plausible).filter(|size| *size > 0),
                window: None,
            },
            usage: Usage::parse(&window["current_usage"]).filter(|usage| usage.request() > 0),
            prompt_cache: message["prompt_cache"].clone(),
            quotas: five_hours.into_iter().chain(week).collect(),
        }
    }

    /// What the client's own figures give, for when the session can't be read.
    pub(crate) fn partial_status(self) -> Status {
        Status {
            tokens: self.usage.map(Usage::window),
            window: self.overrides.model_window,
            quotas: self.quotas,
            is_partial: true,
            ..Status::default()
        }
    }

    pub(crate) fn status(&self, session: &Session) -> Status {
        let rewound = self.rewound(session);
        let live = rewound.as_ref().unwrap_or(session);
        let window = live.window();
        // The client's figure is the better one only while the transcript lags behind it.
        let logged = window.requests.last().map(|last| last.tokens);
        let unlogged = self.usage.filter(|usage| Some(usage.request()) != logged);
        let tokens = unlogged.map_or_else(|| window.tokens(), Usage::window);
        // The requests that a rewind took back have kept the cache warm too.
        let cache = self.cache(session, unlogged.is_some());
        // Before the first request, nothing is sent again.
        let has_begun = self.usage.is_some() || logged.is_some();
        let price = live.price_on(&live.spec().model).filter(|_| has_begun);
        let forecast = live.forecast(&CompactRequest::default());
        let workspace = live.workspace();
        Status {
            tokens: Some(tokens),
            window: Some(workspace.limits.window),
            auto_compact_at: workspace.limits.auto_compact_at,
            after_compaction: logged.map(|_| forecast.tokens_after()),
            next_request: price.map(|price| cache.resend(tokens, &price)),
            is_cache_warm: cache.is_warm,
            warm_until: cache.expires_at.filter(|at| workspace.machine.now < *at),
            quotas: self.quotas.clone(),
            at_risk: live.at_risk(&forecast).len(),
            is_partial: false,
        }
    }

    /// The client's word on the cache outranks what the transcript shows.
    fn cache(&self, session: &Session, is_unlogged: bool) -> Cache {
        let now = session.workspace().machine.now;
        let mut cache = Cache::at(now, session);
        let is_long = self.prompt_cache["ttl"].as_str().map(|ttl| ttl == "1h");
        let is_long = is_long.or(self.usage.and_then(Usage::caches_for_an_hour));
        cache.is_long = is_long.unwrap_or(cache.is_long);
        // A response that is not yet logged has only just come.
        if is_unlogged {
            cache.expires_at = session.spec().planning().cache.expiry(now, cache.is_long);
        }
        let expiry = time(&self.prompt_cache["expires_at"]);
        cache.expires_at = expiry.or(cache.expires_at);
        cache.is_warm = match self.prompt_cache["warm"].as_bool() {
            // With a time to go by, the clock decides, as the client's message may be old.
            Some(true) if expiry.is_none() => true,
            Some(false) => false,
            _ => cache.expires_at > Some(now),
        };
        cache
    }

    /// A rewind is not logged until the next prompt, but the client's usage goes back at once to
    /// that of the last response that is kept.
    fn rewound(&self, session: &Session) -> Option<Session> {
        let tokens = self.usage?.request();
        let requests = &session.window().requests;
        let place = requests.iter().rposition(|it| it.tokens == tokens)?;
        let kept = requests[place].prompt;
        // Within a turn, an earlier size only means that the client's figure lags.
        requests.get(place + 1).filter(|next| next.prompt > kept)?;
        session.rewound_to(session.prompts().iter().find(|it| it.number > kept)?)
    }
}

fn time(seconds: &Value) -> Option<Timestamp> {
    Timestamp::from_second(seconds.as_f64()? as i64).ok()
}
