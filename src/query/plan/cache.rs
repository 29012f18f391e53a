//! Whether the next request will find the window in the prompt cache.

use jiff::Timestamp;

use crate::session::Session;
use crate::spec::models::name_of;
use crate::workspace::Workspace;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cache {
    pub is_warm: bool,
    /// Whether it lasts an hour, which costs more to write.
    pub is_long: bool,
    pub minutes: i64,
    /// None if this model has not answered in this window.
    pub expires_at: Option<Timestamp>,
    /// Whether the client would compact by itself before the cache expires.
    pub compacts_when_idle: bool,
}

impl Cache {
    /// The cache as it will be at `then`. What the session wrote outranks what the settings ask
    /// for.
    pub(crate) fn at(then: Timestamp, session: &Session) -> Self {
        let Workspace { spec, settings, .. } = session.workspace();
        let replayed = session.replayed();
        let facts = spec.planning().cache;
        let written = replayed
            .requests()
            .rev()
            .find_map(|(.., usage)| usage.caches_for_an_hour());
        let is_long = written.unwrap_or_else(|| settings.asks_for_long_cache());
        let minutes = facts.minutes(is_long);
        let last = replayed.requests().next_back();
        let last = last.filter(|(_, response, _)| {
            response.model.as_deref().map(name_of) == Some(&spec.model.name)
        });
        let expires_at = last.and_then(|(event, ..)| facts.expiry(event.at?, is_long));
        let is_warm = expires_at.is_some_and(|expiry| then < expiry);
        let is_large = last
            .zip(facts.idle_compaction_over)
            .is_some_and(|((.., usage), max)| usage.request() > max);
        let compacts_when_idle =
            is_warm && is_long && is_large && !settings.idle_compaction_disabled();
        Self {
            is_warm,
            is_long,
            minutes,
            expires_at,
            compacts_when_idle,
        }
    }
}
