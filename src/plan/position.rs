//! Where a session stands, and the moves that are open from there.

use super::advice::{Advice, History};
use super::cache::Cache;
use super::cost::{self, Cost, Request, Usd};
use super::moves::{Action, Move, Target};
use super::standing::{self, Standing};
use super::turns::{self, Turn};
use crate::compact::{Ask, Forecast, Span};
use crate::rules::planning::Planning;
use crate::rules::{Fate, Kind, Model, Rules};
use crate::session::Stretch;
use crate::tokens::Tokens;
use crate::window::{Item, Window, total};
use crate::workspace::Limits;

/// A rewind is weighed for the heaviest of this many last prompts.
const REWIND_REACH: usize = 3;

/// A window, with the forecasts that its moves rest on.
pub struct Position<'p> {
    pub stretch: &'p Stretch,
    pub window: &'p Window,
    pub rules: &'p Rules,
    pub limits: Limits,
    pub history: History<'p>,
    pub whole: &'p Forecast,
    pub part: Option<(Span, &'p Forecast)>,
    pub may_compact: bool,
    /// The size of the hand-off note.
    pub note: Tokens,
    /// The alias, model and limits that a switch leads to.
    pub other: Option<(&'p str, &'p Model, Limits)>,
}

/// A move before it is priced.
struct Outline<'p> {
    action: Action,
    target: Target,
    model: &'p Model,
    limits: Limits,
    /// The request for a summary, if there is one.
    summarizing: Option<Request>,
    first: Request,
    lost_prompts: usize,
    lost_instructions: usize,
}

/// What a move costs up to its first request, and what each request costs from then on.
#[derive(Clone, Copy)]
struct Bill {
    now: Cost,
    each_request: Usd,
}

impl Outline<'_> {
    fn bill(&self, cache: &Cache) -> Option<Bill> {
        let price = Planning::latest().prices.get(&self.model.name)?;
        let cost = |requests: &[Request]| Cost::of(requests, price, cache.is_long);
        let now: Vec<_> = self.summarizing.into_iter().chain([self.first]).collect();
        Some(Bill { now: cost(&now), each_request: cost(&[Request::repeat(self.first.tokens)]).warm })
    }
}

/// The alias of the model that is weighed against this one.
pub fn other_model(model: &Model) -> Option<&'static str> {
    let mut families = Planning::latest().other_model.iter();
    families.find(|(family, _)| model.name.contains(*family)).map(|(_, alias)| alias.as_str())
}

impl<'p> Position<'p> {
    /// The size at which the client compacts, or else refuses.
    pub fn ceiling(&self) -> Tokens {
        ceiling(self.limits)
    }

    pub fn moves(&self, cache: &Cache) -> Vec<Move> {
        let has_talk = self.window.items.iter().any(|item| matches!(item.kind, Kind::Prompt | Kind::Reply));
        let summaries = [(Span::All, self.whole)].into_iter().chain(self.part).filter(|_| self.may_compact);
        let summaries = summaries.map(|(span, forecast)| self.summarize(span, forecast));
        let shrinking = summaries.chain(self.rewind()).chain([self.clear()]).filter(|_| has_talk);
        let outlines = [self.carry_on()].into_iter().chain(shrinking).chain(self.switch());
        outlines.map(|outline| self.priced(outline, cache)).collect()
    }

    fn carry_on(&self) -> Outline<'p> {
        Outline {
            action: Action::Continue,
            target: Target::Window,
            model: &self.rules.model,
            limits: self.limits,
            summarizing: None,
            first: Request { tokens: self.window.tokens(), cached: self.cached(), summary: None },
            lost_prompts: 0,
            lost_instructions: 0,
        }
    }

    fn summarize(&self, span: Span, forecast: &Forecast) -> Outline<'p> {
        let advice = Advice::new(&Ask { span, ..Ask::default() }, forecast, self.history);
        let items = &forecast.window.items;
        let kept =
            |is_on_side: &dyn Fn(usize) -> bool| total(items.iter().filter(|it| it.event.is_some_and(is_on_side)));
        let (head, tail) = (kept(&|at| at < forecast.summarized.start), kept(&|at| at >= forecast.summarized.end));
        let sent = self.window.tokens() - tail;
        let is_new_summary = |item: &&Item| item.kind == Kind::Summary && item.fate == Some(Fate::Summarized);
        let is_lost_prompt = |item: &&Item| item.kind == Kind::Prompt && item.fate != Some(Fate::Stays);
        Outline {
            action: if span == Span::All { Action::Compact } else { Action::SummarizePart },
            target: Target::Summary { span, command: advice.command(), guidance: advice.guidance.clone() },
            summarizing: Some(Request {
                tokens: sent + Planning::of(self.rules.version).cache.summary_request_tokens,
                cached: sent.min(self.cached()),
                summary: Some(total(forecast.next.items.iter().filter(is_new_summary))),
            }),
            first: Request { tokens: forecast.next.tokens(), cached: self.base() + head, summary: None },
            lost_prompts: items.iter().filter(is_lost_prompt).count(),
            lost_instructions: advice.unrestored(),
            ..self.carry_on()
        }
    }

    fn rewind(&self) -> Option<Outline<'p>> {
        let live = turns::live_prompts(self.stretch);
        let last = turns::turns(self.stretch, self.window).into_iter().rev().take(REWIND_REACH);
        let turn = last.filter(|turn| live.contains(&turn.prompt)).max_by_key(Turn::growth)?;
        let is_undone = |standing: &&Standing| standing.prompt >= turn.prompt;
        Some(Outline {
            action: Action::Rewind,
            target: Target::Prompt(turn.prompt),
            first: Request::repeat(turn.before),
            lost_prompts: live.end() + 1 - turn.prompt,
            lost_instructions: self.only_in_chat().iter().filter(is_undone).count(),
            ..self.carry_on()
        })
    }

    /// A new session starts with what a compaction reloads, less the plan, and with the skill listing in any case.
    fn clear(&self) -> Outline<'p> {
        let reloads = |item: &&Item| {
            item.fate == Some(Fate::Reloaded) && !matches!(item.kind, Kind::Plan | Kind::PlanMode | Kind::Reminder)
        };
        let is_dropped_listing = |item: &&Item| item.kind == Kind::SkillEntry && item.fate == Some(Fate::Dropped);
        let listing = self.whole.window.items.iter().filter(is_dropped_listing);
        let start = total(self.whole.next.items.iter().filter(reloads).chain(listing));
        Outline {
            action: Action::Clear,
            first: Request { tokens: self.base() + start + self.note, cached: self.base(), summary: None },
            lost_prompts: self.window.items.iter().filter(|item| item.kind == Kind::Prompt).count(),
            ..self.carry_on()
        }
    }

    /// Another model has a cache of its own, may have another tokenizer, and is not sent this one's thinking.
    fn switch(&self) -> Option<Outline<'p>> {
        let (alias, model, limits) = self.other?;
        let sent = total(self.window.items.iter().filter(|item| item.kind != Kind::Thinking));
        let tokens = (sent as f64 * model.wording_scale / self.rules.model.wording_scale) as Tokens;
        Some(Outline {
            action: Action::SwitchModel,
            target: Target::Model { alias: alias.to_owned(), name: model.name.clone() },
            first: Request { tokens, cached: 0, summary: None },
            model,
            limits,
            ..self.carry_on()
        })
    }

    fn priced(&self, outline: Outline, cache: &Cache) -> Move {
        let (tokens, turns) = (outline.first.tokens, turns::turns(self.stretch, self.window).len());
        let requests_per_prompt = (self.window.requests.len() as f64 / turns.max(1) as f64).max(1.0);
        let (own, usual) = (outline.bill(cache), self.carry_on().bill(cache));
        let payback = own.zip(usual).filter(|_| outline.action != Action::Continue).and_then(|(own, usual)| {
            let extra = own.now.when(cache.is_warm) - usual.now.when(cache.is_warm);
            cost::payback(extra, (usual.each_request - own.each_request) * requests_per_prompt)
        });
        Move {
            action: outline.action,
            target: outline.target,
            tokens,
            prompts_left: turns::prompts_to_fill(ceiling(outline.limits) - tokens, self.window),
            lost_prompts: outline.lost_prompts,
            lost_instructions: outline.lost_instructions,
            cost: own.map(|bill| bill.now),
            payback,
        }
    }

    fn only_in_chat(&self) -> Vec<Standing> {
        standing::only_in_chat(self.history.prompts, self.window.items.iter().map(|item| &*item.piece))
    }

    /// What the last request left in the cache.
    fn cached(&self) -> Tokens {
        self.window.requests.last().map_or(0, |request| request.tokens)
    }

    /// The system prompt and tools, which no move changes.
    fn base(&self) -> Tokens {
        let stays = |item: &&Item| self.rules.survival.fate(item.kind) == Fate::Stays;
        total(self.window.items.iter().filter(stays))
    }
}

fn ceiling(limits: Limits) -> Tokens {
    limits.auto_compact_at.unwrap_or(limits.window)
}
