//! The figures of the plugin's bar.

use std::borrow::Borrow;

use jiff::Timestamp;
use strum::{Display, EnumIter, IntoEnumIterator};

use super::plan::cost::Cache;
use crate::compact::{CompactRequest, Forecast};
use crate::session::Session;
use crate::spec::Category;
use crate::spec::prices::Usd;
use crate::tokens::Tokens;
use crate::transcript::hook;
use crate::window::{Item, total};
use crate::workspace::Limits;

/// A smaller window costs too little to be worth a word when its cache is cold.
const LARGE_WINDOW: Tokens = 50_000;

#[derive(Debug)]
pub(crate) struct Bar {
    pub tokens: Tokens,
    /// They leave out what is unattributed.
    pub parts: Vec<(Part, Tokens)>,
    pub limits: Limits,
    /// When the cache expires, or did. None if this model has cached nothing of the window.
    pub cached_until: Option<Timestamp>,
    pub when_cold: Option<ColdStart>,
}

/// The categories, in few enough groups for a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Part {
    Setup,
    Files,
    Output,
    Chat,
}

/// What the next prompt costs on a cold cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColdStart {
    pub as_it_is: Usd,
    /// None where an instant compaction would fall back to a summary.
    pub after_instant: Option<Usd>,
}

impl Part {
    pub(crate) fn of(category: Category) -> Self {
        use Category as C;
        match category {
            C::System | C::Tools | C::Mcp | C::Listings | C::Unattributed => Self::Setup,
            C::Instructions | C::Rules | C::Memory | C::Skills => Self::Setup,
            C::Files => Self::Files,
            C::ToolOutput | C::Hooks => Self::Output,
            C::Conversation | C::Thinking | C::Plan | C::Summary | C::Reminders => Self::Chat,
        }
    }
}

impl Bar {
    pub(crate) fn new(session: &Session) -> Self {
        let window = session.window();
        let cache = Cache::at(session.workspace().machine.now, session);
        let is_large = !window.requests.is_empty() && window.tokens() >= LARGE_WINDOW;
        Self {
            tokens: window.tokens(),
            parts: parts(&window.items),
            limits: session.workspace().limits,
            cached_until: cache.expires_at,
            when_cold: is_large.then(|| cold_start(session, cache)).flatten(),
        }
    }

    /// The bar as it will be after a compaction, which is logged only later.
    pub(crate) fn after(session: &Session, forecast: &Forecast) -> Self {
        Self {
            tokens: forecast.tokens_after(),
            parts: parts(&forecast.next),
            limits: session.workspace().limits,
            // A compaction rewrites the conversation, so little of the cache serves the next
            // request.
            cached_until: None,
            when_cold: None,
        }
    }
}

fn parts<T: Borrow<Item>>(items: &[T]) -> Vec<(Part, Tokens)> {
    let part_of = |item: &Item| match item.category() {
        Category::Unattributed => None,
        // A hook delivers the briefing, but it stands for the conversation.
        _ if hook::is_briefing(item) => Some(Part::Chat),
        category => Some(Part::of(category)),
    };
    let items = items.iter().map(Borrow::borrow);
    let tokens = |part| total(items.clone().filter(|item| part_of(item) == Some(part)));
    Part::iter().map(|part| (part, tokens(part))).collect()
}

fn cold_start(session: &Session, cache: Cache) -> Option<ColdStart> {
    let price = &session.price_on(&session.spec().model)?;
    let instant = session.forecast(&CompactRequest {
        is_instant: true,
        delivery: Some(session.delivery().unwrap_or_default()),
        ..CompactRequest::default()
    });
    let after = cache.resend(instant.tokens_after(), price).cold;
    Some(ColdStart {
        as_it_is: cache.resend(session.window().tokens(), price).cold,
        after_instant: instant.fallback.is_none().then_some(after),
    })
}
