//! The options that are open from where a session stands, each with its size and its cost.

use super::cache::Cache;
use super::cost::{Cost, PricedRequest};
use super::{Action, PlanOption, Target, cost};
use crate::compact::{CompactRequest, Fated, Forecast, PromptRange};
use crate::query::compact::Advice;
use crate::session::Session;
use crate::spec::models::{Model, wrapper_scale};
use crate::spec::prices::Usd;
use crate::spec::{Fate, Kind, Spec};
use crate::tokens::Tokens;
use crate::window::turns::Turn;
use crate::window::{Item, Window, total, turns};
use crate::workspace::Limits;

/// A rewind is weighed for the heaviest of this many last prompts.
const REWIND_REACH: usize = 3;

/// A session, with the forecasts that its options rest on.
pub(crate) struct PlanInput<'p> {
    session: &'p Session,
    window: &'p Window,
    spec: &'p Spec,
    /// The forecast of `/compact`.
    pub whole: Forecast,
    /// The other ways to compact that are open: instantly, and the best partial summary.
    others: Vec<(CompactRequest, Forecast)>,
    /// The size of the hand-off note.
    note: Tokens,
}

/// An option before it is priced.
struct Unpriced {
    action: Action,
    target: Target,
    model: Model,
    limits: Limits,
    /// The request for a summary, if there is one.
    summarizing: Option<PricedRequest>,
    first: PricedRequest,
    /// What reading files again will soon add.
    rebound: Tokens,
    lost_prompts: usize,
}

/// What an option costs up to its first request, and what each request costs from then on.
#[derive(Clone, Copy)]
struct Bill {
    now: Cost,
    /// For writing the files that are read again to the cache.
    rebound: Usd,
    each_request: Usd,
}

impl<'p> PlanInput<'p> {
    pub(crate) fn new(session: &'p Session, note: Tokens) -> Self {
        let whole = session.forecast(&CompactRequest::default());
        let has_module = session
            .delivery()
            .is_some_and(|delivery| !delivery.is_by_hook);
        let instant = (has_module && !whole.is_instant).then(|| CompactRequest {
            is_instant: true,
            ..CompactRequest::default()
        });
        let part = best_part(session).map(|range| CompactRequest {
            range,
            ..CompactRequest::default()
        });
        let others = instant.into_iter().chain(part).filter_map(|request| {
            let forecast = session.forecast(&request);
            forecast.fallback.is_none().then_some((request, forecast))
        });
        Self {
            session,
            window: session.window(),
            spec: session.spec(),
            whole,
            others: others.collect(),
            note,
        }
    }

    /// Carrying on comes first.
    pub(crate) fn options(&self, cache: &Cache) -> Vec<PlanOption> {
        let mut options = vec![self.carry_on()];
        if self
            .window
            .items
            .iter()
            .any(|item| matches!(item.kind, Kind::Prompt | Kind::Reply))
        {
            if !self.session.workspace().settings.compaction_disabled() {
                options.push(self.summarize(&CompactRequest::default(), &self.whole));
                let others = self.others.iter();
                options.extend(others.map(|(request, forecast)| self.summarize(request, forecast)));
            }
            options.extend(self.rewind());
            options.push(self.clear());
        }
        options.extend(self.switch());
        options
            .into_iter()
            .map(|option| self.priced(option, cache))
            .collect()
    }

    fn carry_on(&self) -> Unpriced {
        Unpriced {
            action: Action::Continue,
            target: Target::Window,
            model: self.spec.model.clone(),
            limits: self.session.workspace().limits,
            summarizing: None,
            rebound: 0,
            first: PricedRequest {
                tokens: self.window.tokens(),
                cached: self.cached(),
                summary: None,
            },
            lost_prompts: 0,
        }
    }

    fn summarize(&self, request: &CompactRequest, forecast: &Forecast) -> Unpriced {
        let range = request.range;
        let advice = Advice::new(self.session, request, forecast);
        let items = &forecast.present;
        // The messages that are kept before the summarized part stay in the cache, and those after
        // it aren't sent along.
        let head = total(items.iter().filter(|item| {
            item.event
                .is_some_and(|event| event < forecast.summarized.start)
        }));
        let tail = total(items.iter().filter(|item| {
            item.event
                .is_some_and(|event| event >= forecast.summarized.end)
        }));
        let sent = self.window.tokens() - tail;
        let held: Vec<_> = self.session.replayed().held_prompts().collect();
        let mut lost = self.session.at_risk(forecast);
        // As in `timeline`, what was typed in mid-turn is no prompt of its own.
        lost.retain(|lost| lost.opens_turn() && held.iter().any(|(it, _)| *it == lost.number));
        Unpriced {
            action: match range {
                _ if request.is_instant => Action::CompactInstantly,
                PromptRange::All => Action::Compact,
                _ => Action::SummarizePart,
            },
            target: Target::Summary {
                range,
                edge_prompt: advice.edge_prompt.clone(),
                command: advice.command(),
                guidance: advice.guidance.clone(),
            },
            summarizing: (!forecast.is_instant).then(|| PricedRequest {
                tokens: sent + self.spec.planning().cache.summary_request_tokens,
                cached: sent.min(self.cached()),
                summary: Some(forecast.summary_tokens()),
            }),
            first: PricedRequest {
                tokens: forecast.tokens_after(),
                cached: self.base() + head,
                summary: None,
            },
            lost_prompts: lost.len(),
            rebound: forecast.rebound,
            ..self.carry_on()
        }
    }

    fn rewind(&self) -> Option<Unpriced> {
        let live = turns::live_prompts(self.session.replayed());
        let last = turns::turns(self.session.replayed(), self.window)
            .into_iter()
            .rev()
            .take(REWIND_REACH);
        let turn = last
            .filter(|turn| live.contains(&turn.prompt))
            .max_by_key(Turn::growth)?;
        Some(Unpriced {
            action: Action::Rewind,
            target: Target::Prompt(turn.prompt),
            first: PricedRequest::repeat(turn.before),
            lost_prompts: live.end() + 1 - turn.prompt,
            ..self.carry_on()
        })
    }

    /// A new session starts with what a compaction reloads, less the plan, and with the skill
    /// listing in any case.
    fn clear(&self) -> Unpriced {
        let reloads = |item: &&Fated| {
            item.fate == Fate::Reloaded
                && !matches!(item.kind, Kind::Plan | Kind::PlanMode | Kind::Reminder)
        };
        let is_dropped_listing =
            |item: &&Fated| item.kind == Kind::SkillEntry && item.fate == Fate::Dropped;
        let listing = self.whole.present.iter().filter(is_dropped_listing);
        let start = total(self.whole.next.iter().filter(reloads).chain(listing));
        Unpriced {
            action: Action::Clear,
            rebound: self.whole.rebound,
            first: PricedRequest {
                tokens: self.base() + start + self.note,
                cached: self.base(),
                summary: None,
            },
            lost_prompts: self.session.replayed().held_prompts().count(),
            ..self.carry_on()
        }
    }

    /// Another model has a cache of its own, may have another tokenizer, and is not sent this one's
    /// thinking.
    fn switch(&self) -> Option<Unpriced> {
        let alias = self.spec.planning().other_model(&self.spec.model.name)?;
        let (model, limits) = self.session.workspace().other_model(alias);
        let sent = total(
            self.window
                .items
                .iter()
                .filter(|item| item.kind != Kind::Thinking),
        );
        let tokens = (sent as f64 * wrapper_scale(model.family)
            / wrapper_scale(self.spec.model.family)) as Tokens;
        Some(Unpriced {
            action: Action::SwitchModel,
            target: Target::Model {
                alias: alias.to_owned(),
                name: model.name.clone(),
            },
            first: PricedRequest {
                tokens,
                cached: 0,
                summary: None,
            },
            model,
            limits,
            ..self.carry_on()
        })
    }

    fn priced(&self, draft: Unpriced, cache: &Cache) -> PlanOption {
        let tokens = draft.first.tokens;
        let turns = turns::turns(self.session.replayed(), self.window).len();
        let requests_per_prompt =
            (self.window.requests.len() as f64 / turns.max(1) as f64).max(1.0);
        let own = self.bill(&draft, cache);
        let payback = match own.zip(self.bill(&self.carry_on(), cache)) {
            Some((own, usual)) if draft.action != Action::Continue => {
                let extra =
                    own.now.when(cache.is_warm) + own.rebound - usual.now.when(cache.is_warm);
                cost::payback(
                    extra,
                    (usual.each_request - own.each_request) * requests_per_prompt,
                )
            }
            _ => None,
        };
        PlanOption {
            action: draft.action,
            target: draft.target,
            tokens,
            prompts_left: self
                .window
                .prompts_to_fill(draft.limits.ceiling() - tokens - draft.rebound),
            lost_prompts: draft.lost_prompts,
            cost: own.map(|bill| bill.now),
            payback,
        }
    }

    fn bill(&self, draft: &Unpriced, cache: &Cache) -> Option<Bill> {
        let price = &self.session.price_on(&draft.model)?;
        let cost = |requests: &[PricedRequest]| Cost::new(requests, price, cache.is_long);
        let now: Vec<_> = draft.summarizing.into_iter().chain([draft.first]).collect();
        Some(Bill {
            now: cost(&now),
            rebound: cost(&[PricedRequest::repeat(draft.rebound)]).cold,
            each_request: cost(&[PricedRequest::repeat(draft.first.tokens + draft.rebound)]).warm,
        })
    }

    /// What the last request left in the cache.
    fn cached(&self) -> Tokens {
        self.window
            .requests
            .last()
            .map_or(0, |request| request.tokens)
    }

    /// The system prompt and tools, which no option changes.
    fn base(&self) -> Tokens {
        let stays = |item: &&Item| self.spec.survival.fate(item.kind) == Fate::Stays;
        total(self.window.items.iter().filter(stays))
    }
}

/// The partial summary that keeps the most prompts and still frees half of what the turns added, or
/// else frees the most. Between equals it keeps the later prompts, on which the work in hand rests.
fn best_part(session: &Session) -> Option<PromptRange> {
    let turns = turns::turns(session.replayed(), session.window());
    let start = turns.first()?.before;
    let end = session.window().tokens();
    let oldest = turns
        .len()
        .saturating_sub(session.spec().planning().checkpoints.max)
        .max(1);
    // Each part with the tokens that it frees and the prompts that it keeps.
    let mut parts = Vec::new();
    for (earlier, turn) in turns.iter().enumerate().skip(oldest) {
        parts.push((PromptRange::From(turn.prompt), end - turn.before, earlier));
        parts.push((
            PromptRange::UpTo(turn.prompt),
            turn.before - start,
            turns.len() - earlier,
        ));
    }
    let enough = (end - start) / 2;
    let best = parts.into_iter().max_by_key(|&(range, freed, kept)| {
        (
            freed.min(enough),
            kept,
            matches!(range, PromptRange::UpTo(_)),
        )
    });
    best.map(|(range, ..)| range)
}
