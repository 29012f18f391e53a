//! The options that are open from where a session stands, each with its size and its cost.

use schemars::JsonSchema;
use serde::Serialize;

use super::cost::{Cache, Cost, PricedRequest, payback};
use crate::compact::{CompactRequest, Forecast, PromptRange};
use crate::query::compact::Advice;
use crate::session::Session;
use crate::spec::models::{Model, wrapper_scale};
use crate::spec::prices::Usd;
use crate::spec::{Fate, Kind};
use crate::tokens::Tokens;
use crate::window::turns::{Turn, live_prompts, turns};
use crate::window::{Item, total};
use crate::workspace::Limits;

/// A rewind is weighed for the heaviest of this many last prompts.
const REWIND_REACH: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    #[default]
    Continue,
    Compact,
    CompactInstantly,
    SummarizePart,
    Rewind,
    Clear,
    SwitchModel,
}

impl Action {
    pub(crate) fn among(self, options: &[PlanOption]) -> Option<&PlanOption> {
        options.iter().find(|option| option.action == self)
    }
}

/// One thing that the user could do: the window after it, the room in that, what is lost, and what
/// it costs.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlanOption {
    pub action: Action,
    /// What a summary or a rewind takes out of the window.
    pub range: PromptRange,
    /// What to type in Claude Code.
    pub command: Option<String>,
    /// For a partial summary, the prompt to pick in the menu and what to tell the summary.
    pub edge_prompt: Option<String>,
    pub guidance: String,
    /// The model that a switch leads to, with its alias.
    pub switch: Option<(String, Model, Limits)>,
    /// The window afterwards.
    pub tokens: Tokens,
    /// The start of it that a warm cache still holds.
    cached: Tokens,
    /// What reading files again will soon add to it.
    rebound: Tokens,
    summary_request: Option<PricedRequest>,
    /// The prompts that are no longer there word for word.
    pub lost_prompts: usize,
    /// The prompts until the next auto-compaction at the pace so far, or until the limit where
    /// there is none.
    pub prompts_left: Option<usize>,
    /// Up to the first request afterwards. None for a model with no price.
    pub cost: Option<Cost>,
    /// The prompts after which it has cost less than carrying on, if it ever has.
    pub payback: Option<usize>,
}

impl PlanOption {
    pub(crate) fn cost_when(&self, is_warm: bool) -> Option<Usd> {
        self.cost.map(|cost| cost.when(is_warm))
    }
}

/// Carrying on comes first. `whole` is the forecast of `/compact`, and `note` the size of the
/// hand-off note.
pub(super) fn all(
    session: &Session,
    whole: &Forecast,
    note: Tokens,
    cache: Cache,
) -> Vec<PlanOption> {
    let window = session.window();
    let turns = turns(session.replayed(), window);
    let mut options = vec![PlanOption {
        tokens: window.tokens(),
        cached: last_request(session),
        ..PlanOption::default()
    }];
    // Without a conversation there is nothing to summarize, rewind or clear.
    let is_message = |item: &Item| matches!(item.kind, Kind::Prompt | Kind::Reply);
    if window.items.iter().any(is_message) {
        if !session.workspace().settings.compaction_disabled() {
            options.extend(summaries(session, whole, &turns));
        }
        options.extend(rewind(session, &turns));
        options.push(clear(session, whole, note));
    }
    options.extend(switch(session));
    // A smaller window saves on each request, but a payback is counted in prompts.
    let requests_per_prompt = window.requests.len() as f64 / turns.len().max(1) as f64;
    price(&mut options, session, cache, requests_per_prompt.max(1.0));
    options
}

/// Works out each option's room and cost, and its payback against the first.
fn price(options: &mut [PlanOption], session: &Session, cache: Cache, requests_per_prompt: f64) {
    let mut carrying_on = None;
    for option in options {
        let (model, limits) = match &option.switch {
            Some((_, model, limits)) => (model, *limits),
            None => (&session.spec().model, session.workspace().limits),
        };
        let soon = option.tokens + option.rebound;
        option.prompts_left = session.window().prompts_to_fill(limits.ceiling() - soon);
        let Some(price) = &session.price_on(model) else {
            continue;
        };
        let mut requests = Vec::from_iter(option.summary_request);
        requests.push(PricedRequest {
            // The request for a summary has just put the system prompt and the tools in the cache.
            cached_anew: option.summary_request.map_or(0, |_| base(session)),
            ..PricedRequest::new(option.tokens, option.cached)
        });
        let cost = Cost::new(&requests, price, cache.is_long);
        option.cost = Some(cost);

        // The files that are read again are written to the cache once, and then read like the rest.
        let at_first = cost.when(cache.is_warm) + cache.resend(option.rebound, price).cold;
        let each = cache.resend(soon, price).warm;
        if option.action == Action::Continue {
            carrying_on = Some((at_first, each));
        } else if let Some((usual_at_first, usual_each)) = carrying_on {
            let saved_per_prompt = (usual_each - each) * requests_per_prompt;
            option.payback = payback(at_first - usual_at_first, saved_per_prompt);
        }
    }
}

/// `/compact`, the instant compaction and the best partial summary, where they can be had.
fn summaries(session: &Session, whole: &Forecast, turns: &[Turn]) -> Vec<PlanOption> {
    let mut options = vec![summarize(session, &CompactRequest::default(), whole)];
    // Only the plugin's module can leave the summary out; a hook can't.
    let has_module = session.delivery().is_some_and(|it| !it.is_by_hook);
    let instant = (has_module && !whole.is_instant).then(|| CompactRequest {
        is_instant: true,
        ..CompactRequest::default()
    });
    let part = best_part(session, turns).map(|range| CompactRequest {
        range,
        ..CompactRequest::default()
    });
    for request in instant.iter().chain(&part) {
        let forecast = session.forecast(request);
        // One that falls back would be `/compact` under another name.
        if forecast.fallback.is_none() {
            options.push(summarize(session, request, &forecast));
        }
    }
    options
}

fn summarize(session: &Session, request: &CompactRequest, forecast: &Forecast) -> PlanOption {
    let advice = Advice::new(session, request, forecast);
    // The messages that are kept before the summarized part stay in the cache, and those after it
    // aren't sent along.
    let (mut head, mut sent) = (0, session.window().tokens());
    for item in &forecast.present {
        match item.event {
            Some(event) if event < forecast.summarized.start => head += item.tokens,
            Some(event) if event >= forecast.summarized.end => sent -= item.tokens,
            _ => {}
        }
    }
    // As in `timeline`, what was typed in mid-turn is no prompt of its own.
    let lost = advice.at_risk.iter().filter(|prompt| prompt.opens_turn());
    // Nor is a prompt lost that an earlier compaction has dropped already.
    let held: Vec<_> = session.replayed().held_prompts().collect();
    let lost = lost.filter(|prompt| held.iter().any(|(number, _)| *number == prompt.number));
    PlanOption {
        action: match request.range {
            _ if request.is_instant => Action::CompactInstantly,
            PromptRange::All => Action::Compact,
            _ => Action::SummarizePart,
        },
        range: request.range,
        lost_prompts: lost.count(),
        command: Some(advice.command()),
        edge_prompt: advice.edge_prompt,
        guidance: advice.guidance,
        tokens: forecast.tokens_after(),
        cached: base(session) + head,
        rebound: forecast.rebound,
        summary_request: (!forecast.is_instant).then(|| PricedRequest {
            tokens: sent + session.spec().planning().cache.summary_request_tokens,
            cached: sent.min(last_request(session)),
            cached_anew: 0,
            summary: Some(forecast.summary_tokens()),
        }),
        ..PlanOption::default()
    }
}

/// The partial summary that keeps the most prompts and still frees half of what the turns added, or
/// else frees the most. Between equals it keeps the later prompts, on which the work in hand rests.
fn best_part(session: &Session, turns: &[Turn]) -> Option<PromptRange> {
    let start = turns.first()?.before;
    let end = session.window().tokens();
    // The rewind menu offers only the prompts that still have a checkpoint.
    let checkpoints = session.spec().planning().checkpoints.max;
    let oldest = turns.len().saturating_sub(checkpoints).max(1);
    // Each part with the tokens that it frees and the prompts that it keeps.
    let mut parts = Vec::new();
    for (earlier, turn) in turns.iter().enumerate().skip(oldest) {
        let later = turns.len() - earlier;
        parts.push((PromptRange::From(turn.prompt), end - turn.before, earlier));
        parts.push((PromptRange::UpTo(turn.prompt), turn.before - start, later));
    }
    let best = parts.into_iter().max_by_key(|&(range, freed, kept)| {
        let keeps_later = matches!(range, PromptRange::UpTo(_));
        (freed.min((end - start) / 2), kept, keeps_later)
    });
    best.map(|(range, ..)| range)
}

fn rewind(session: &Session, turns: &[Turn]) -> Option<PlanOption> {
    let live = live_prompts(session.replayed());
    let last = turns.iter().rev().take(REWIND_REACH);
    // A turn that began before the last compaction has no start in this window.
    let reachable = last.filter(|turn| live.contains(&turn.prompt));
    let turn = reachable.max_by_key(|turn| turn.growth())?;
    Some(PlanOption {
        action: Action::Rewind,
        range: PromptRange::From(turn.prompt),
        command: Some("/rewind".to_owned()),
        tokens: turn.before,
        cached: turn.before,
        lost_prompts: live.end() + 1 - turn.prompt,
        ..PlanOption::default()
    })
}

fn clear(session: &Session, whole: &Forecast, note: Tokens) -> PlanOption {
    // A new session starts with what a compaction reloads, less the plan, and with the skill
    // listing in any case.
    let reloaded = whole.next.iter().filter(|item| item.fate == Fate::Reloaded);
    let start =
        reloaded.filter(|it| !matches!(it.kind, Kind::Plan | Kind::PlanMode | Kind::Reminder));
    let dropped = whole.present.iter().filter(|it| it.fate == Fate::Dropped);
    let listing = dropped.filter(|item| item.kind == Kind::SkillEntry);
    PlanOption {
        action: Action::Clear,
        command: Some("/clear".to_owned()),
        tokens: base(session) + total(start.chain(listing)) + note,
        cached: base(session),
        rebound: whole.rebound,
        lost_prompts: session.replayed().held_prompts().count(),
        ..PlanOption::default()
    }
}

fn switch(session: &Session) -> Option<PlanOption> {
    let spec = session.spec();
    let alias = spec.planning().other_model(&spec.model.name)?;
    let (model, limits) = session.workspace().other_model(alias);
    // Another model has a cache of its own, may have another tokenizer, and is not sent this one's
    // thinking.
    let items = session.window().items.iter();
    let sent = total(items.filter(|item| item.kind != Kind::Thinking)) as f64;
    let tokens = (sent * wrapper_scale(model.family) / wrapper_scale(spec.model.family)) as Tokens;
    (tokens <= limits.model_window).then(|| PlanOption {
        action: Action::SwitchModel,
        command: Some(format!("/model {alias}")),
        tokens,
        switch: Some((alias.to_owned(), model, limits)),
        ..PlanOption::default()
    })
}

/// What the last request left in the cache.
fn last_request(session: &Session) -> Tokens {
    let last = session.window().requests.last();
    last.map_or(0, |request| request.tokens)
}

/// The system prompt and tools, which no option changes.
fn base(session: &Session) -> Tokens {
    let items = session.window().items.iter();
    total(items.filter(|item| session.spec().survival.fate(item.kind) == Fate::Stays))
}
