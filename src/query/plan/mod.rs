//! Which of the open options to recommend.
//!
//! A summary nearly always pays back in money, and always loses detail, so it is recommended only
//! where the window is near its end or is a real burden. A rewind never is: only the user knows
//! which work can go. Nor is an instant compaction, on which no real model has been tried.

pub(crate) mod cost;
mod options;
pub(crate) mod pause;

use schemars::JsonSchema;
use serde::Serialize;

use self::cost::Cache;
pub(crate) use self::options::{Action, PlanOption};
use self::pause::Pause;
use super::audit::{self, advice::Suggestion};
use super::compact::CompactionLoop;
use super::context::Fill;
use crate::compact::CompactRequest;
use crate::session::Session;
use crate::spec::prices::PriceSource;
use crate::tokens::Tokens;

/// The window is nearly full at this share of its ceiling, or past half of it with this few prompts
/// left.
const NEARLY_FULL: f64 = 0.9;
pub(crate) const FEW_PROMPTS: usize = 2;
/// A summary is worth its losses if it frees this much, and pays back this soon.
const WORTH_FREEING: Tokens = 100_000;
const WORTH_FREEING_COLD: Tokens = 50_000;
const SOON_PROMPTS: usize = 3;
/// A partial summary wins if it frees this share of what a whole one does, keeps more prompts, and
/// costs no more.
const NEARLY_AS_MUCH: f64 = 0.75;

/// The options that are open, and the one to choose.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// Carrying on comes first.
    pub options: Vec<PlanOption>,
    pub best: PlanOption,
    pub reason: Reason,
    pub fill: Fill,
    pub cache: Cache,
    pub pause: Option<Pause>,
    pub looping: Option<CompactionLoop>,
    /// What `audit` would advise on this session alone.
    pub advice: Vec<Suggestion>,
    /// None for a model with no price.
    pub price_source: Option<PriceSource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reason {
    /// There is room, and too little to gain.
    Room,
    /// The window is close to where it would compact by itself, and no option would free much of it.
    NoRelief,
    /// The window is close to where it would compact by itself.
    NearlyFull,
    /// The whole window must be sent again anyway.
    ColdCache,
    /// Every request carries far more than a summary would.
    Burden,
    /// A summary would leave the window nearly full.
    SummaryTooLarge,
    /// Claude Code will wait out the usage limit.
    ContinuesByItself,
    /// The usage limit is on this family of models only.
    OtherModelIsFree,
    /// The usage limit ends in over a day.
    LongWait,
}

/// `note` is the text of the hand-off note, which a cleared window would start with. `is_warm` sets
/// the state of the cache, in place of what the transcript shows.
pub(crate) fn run(session: &Session, note: &str, is_warm: Option<bool>) -> Plan {
    let spec = session.spec();
    let fill = Fill::new(session);
    let pause = Pause::new(session);
    let now = session.workspace().machine.now;
    // At a usage limit, what counts is the cache as it will be at the reset.
    let next_request_at = pause.as_ref().map_or(now, |pause| pause.resumes_at(now));
    let mut cache = Cache::at(next_request_at, session);
    cache.is_warm = is_warm.unwrap_or(cache.is_warm);

    let whole = session.forecast(&CompactRequest::default());
    let mut options = options::all(session, &whole, spec.count(note), cache);
    // A move that makes the window larger is offered only where it gets round a usage limit.
    options.retain(|option| match option.action {
        Action::SwitchModel | Action::Clear if pause.is_some() => true,
        _ => option.tokens <= fill.tokens,
    });
    let (best, reason) = (pause.as_ref().and_then(at_limit))
        .and_then(|(action, reason)| Some((action.among(&options)?, reason)))
        .unwrap_or_else(|| by_size(&options, fill.limits.ceiling(), cache));
    Plan {
        best: best.clone(),
        reason,
        options,
        fill,
        cache,
        pause,
        looping: CompactionLoop::find(session, &whole),
        advice: audit::of_session(session),
        price_source: session.prices().source(&spec.model.name),
    }
}

impl Plan {
    /// Whether the recommended option needs a model that a usage limit still holds back.
    pub(crate) fn must_wait(&self) -> bool {
        let is_held = |pause: &Pause| !pause.is_over && !pause.is_on_other_family;
        self.pause.as_ref().is_some_and(is_held)
            && !matches!(self.best.action, Action::Clear | Action::SwitchModel)
    }
}

fn at_limit(pause: &Pause) -> Option<(Action, Reason)> {
    match pause.family() {
        _ if pause.is_over => None,
        _ if pause.auto_continue.continues() => Some((Action::Continue, Reason::ContinuesByItself)),
        // That limit doesn't hold this session back, so the size decides as usual.
        _ if pause.is_on_other_family => None,
        Some(_) => Some((Action::SwitchModel, Reason::OtherModelIsFree)),
        None => pause.is_long.then_some((Action::Clear, Reason::LongWait)),
    }
}

fn by_size(options: &[PlanOption], ceiling: Tokens, cache: Cache) -> (&PlanOption, Reason) {
    let now = &options[0];
    let is_full = |option: &PlanOption| option.tokens as f64 >= ceiling as f64 * NEARLY_FULL;
    let has_few_left = now.prompts_left.is_some_and(|left| left <= FEW_PROMPTS);
    let is_pressing = is_full(now) || (now.tokens * 2 > ceiling && has_few_left);
    let freed = |option: &PlanOption| now.tokens - option.tokens;
    let helping =
        |action: Action| (action.among(options)).filter(|it| !is_full(it) && freed(it) > 0);
    // Clearing loses the most, so it is the last resort.
    let Some(whole) = helping(Action::Compact) else {
        return match helping(Action::Clear) {
            _ if !is_pressing => (now, Reason::Room),
            Some(clear) => (clear, Reason::SummaryTooLarge),
            None => (now, Reason::NoRelief),
        };
    };
    let part = helping(Action::SummarizePart).filter(|part| {
        freed(part) as f64 >= freed(whole) as f64 * NEARLY_AS_MUCH
            && part.lost_prompts < whole.lost_prompts
            && part.cost_when(cache.is_warm) <= whole.cost_when(cache.is_warm)
    });
    let summary = part.unwrap_or(whole);
    // For a model with no price, the size alone decides.
    let pays = summary.cost.is_none() || summary.payback.is_some_and(|after| after <= SOON_PROMPTS);
    match freed(summary) {
        _ if is_pressing => (summary, Reason::NearlyFull),
        // A cold cache is paid for anyway, so less is worth freeing.
        WORTH_FREEING_COLD.. if pays && !cache.is_warm => (summary, Reason::ColdCache),
        WORTH_FREEING.. if pays => (summary, Reason::Burden),
        _ => (now, Reason::Room),
    }
}
