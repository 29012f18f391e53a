//! Whether the next request will find the window in the prompt cache.

use jiff::{SignedDuration, Timestamp};

use crate::rules::Rules;
use crate::rules::models::name_of;
use crate::rules::planning::Planning;
use crate::session::Stretch;
use crate::workspace::Settings;

#[derive(Clone, Copy, Debug)]
pub struct Cache {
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
    /// The cache as it will be at `then`. What the session wrote outranks what the settings ask for.
    pub fn at(then: Timestamp, stretch: &Stretch, rules: &Rules, settings: &Settings) -> Self {
        let facts = Planning::of(rules.version).cache;
        let asked = settings.variable("CLAUDE_CODE_PROMPT_CACHE_TTL");
        let asks_long = asked.as_deref().or(settings.text(&["promptCacheTtl"])) == Some("1h");
        let is_long = stretch.requests().rev().find_map(|(.., usage)| usage.cached_for_an_hour).unwrap_or(asks_long);
        let minutes = if is_long { facts.long_minutes } else { facts.short_minutes };
        let last = stretch.requests().next_back();
        let last = last.filter(|(_, response, _)| response.model.as_deref().map(name_of) == Some(&rules.model.name));
        let expires_at = last.and_then(|(event, ..)| event.at?.checked_add(SignedDuration::from_mins(minutes)).ok());
        let is_warm = expires_at.is_some_and(|expiry| then < expiry);
        let is_large = last.zip(facts.idle_compaction_over).is_some_and(|((.., usage), most)| usage.input > most);
        let compacts_when_idle = is_warm && is_long && is_large && settings.flag("idleCompaction") != Some(false);
        Self { is_warm, is_long, minutes, expires_at, compacts_when_idle }
    }
}
