//! Reconciles estimates with what the API measured, request by request, so that the items add up to
//! the total.
//!
//! The growth between two requests is shared among the items added in between. Where growth and
//! estimates disagree by more than the estimator can err, the difference is unattributed and the
//! estimates stand.

use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::rc::Rc;

use super::thinking::{ModelId, Thoughts};
use super::{Basis, Item, Request, Window, total};
use crate::piece::{Cause, Form, Piece};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ESTIMATES, Kind, Spec, Tolerances};
use crate::tokens::{Family, Tokens};
use crate::transcript::{Event, Response, Step};

/// What the first request holds beyond the known items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The session starts here, so the rest belongs to the system prompt.
    Start,
    /// The rest is earlier conversation, or restored text that was not logged.
    Later,
}

/// The window after `events`. `base` is what precedes them, and starts with the system prompt.
pub(crate) fn reconcile(
    base: &[Rc<Piece>],
    events: &[Event],
    origin: Origin,
    spec: &Spec,
) -> Window {
    let ledger = Ledger::run(base, events, origin, spec.model.family, spec);
    match ledger.better_family() {
        Some(family) => Ledger::run(base, events, origin, family, spec).finish(),
        None => ledger.finish(),
    }
}

struct Ledger {
    items: Vec<Item>,
    /// Whether each item is left out of requests for good.
    unsent: Vec<bool>,
    /// Where the items start that no request has measured yet.
    pending: usize,
    /// The sent tokens before `pending`.
    settled: Tokens,
    unattributed: Tokens,
    thoughts: Thoughts,
    model: ModelId,
    /// The results of each call among the items before `indexed`. Few windows ever need it.
    results: HashMap<String, Vec<usize>>,
    indexed: usize,
    /// The response whose blocks are pending.
    answering: Option<Response>,
    requests: Vec<Request>,
    /// Measured growth over its estimate, for each request that grew enough to tell the tokenizers apart.
    ratios: Vec<f64>,
    origin: Origin,
    family: Family,
    keeps_thinking: bool,
}

impl Ledger {
    fn run(
        base: &[Rc<Piece>],
        events: &[Event],
        origin: Origin,
        family: Family,
        spec: &Spec,
    ) -> Self {
        let mut ledger = Self {
            items: base
                .iter()
                .map(|piece| Item::estimated(Rc::clone(piece), family))
                .collect(),
            unsent: vec![false; base.len()],
            pending: 0,
            settled: 0,
            unattributed: 0,
            thoughts: Thoughts::default(),
            model: None,
            results: HashMap::new(),
            indexed: 0,
            answering: None,
            requests: Vec::new(),
            ratios: Vec::new(),
            origin,
            family,
            keeps_thinking: spec.model.keeps_thinking,
        };
        for (index, event) in events.iter().enumerate() {
            ledger.add(index, event);
        }
        ledger
    }

    fn add(&mut self, index: usize, event: &Event) {
        match &event.step {
            Step::Sent(piece) => {
                if piece.kind == Kind::Thinking {
                    self.thoughts.add(self.items.len(), self.model.clone());
                } else if piece.kind == Kind::Prompt && !self.keeps_thinking {
                    self.settled -= self.thoughts.tokens(&self.model);
                    mem::take(&mut self.thoughts)
                        .into_items()
                        .for_each(|(thought, _)| self.unsent[thought] = true);
                }
                self.push(Item {
                    event: Some(index),
                    prompt: event.prompt,
                    ..Item::estimated(Rc::clone(piece), self.family)
                });
            }
            Step::Response(response) => self.respond(response, event),
            Step::Emptied { calls } => self.empty(calls),
            _ => {}
        }
    }

    fn push(&mut self, item: Item) {
        self.items.push(item);
        self.unsent.push(false);
    }

    fn respond(&mut self, response: &Response, event: &Event) {
        // Each model is sent only its own thinking.
        if response.model.is_some() && response.model != self.model {
            self.settled +=
                self.thoughts.tokens(&response.model) - self.thoughts.tokens(&self.model);
            self.model.clone_from(&response.model);
        }
        if let Some(usage) = response.usage {
            self.size_output();
            self.notice_cleared_thinking(usage.request());
            self.settle(usage.request());
            self.answering = Some(response.clone());
            self.requests.extend(Request::answered_by(event));
        }
    }

    /// Replaces the results of these calls by the short note that the client leaves.
    fn empty(&mut self, calls: &[String]) {
        for (index, item) in self.items.iter().enumerate().skip(self.indexed) {
            if let Some(call) = &item.call
                && item.cause != Cause::Model
            {
                self.results.entry(call.clone()).or_default().push(index);
            }
        }
        self.indexed = self.items.len();
        let emptied: BTreeSet<_> = calls
            .iter()
            .filter_map(|call| self.results.remove(call))
            .flatten()
            .collect();
        for index in emptied {
            let was = &self.items[index];
            self.unsent[index] = true;
            if index < self.pending {
                self.settled -= was.tokens;
            }
            let note = Piece::new(was.kind, &was.name, Cause::Conversation)
                .with_path(was.path.clone())
                .with_form(Form::Truncated);
            let note = Item::estimated(
                Rc::new(note.add_overhead(TRANSCRIPT.emptied_result)),
                self.family,
            );
            self.push(Item {
                event: was.event,
                prompt: was.prompt,
                ..note
            });
        }
    }

    /// Sizes the pending response by its output tokens. What its visible blocks don't explain is
    /// thinking.
    fn size_output(&mut self) {
        let Some(Response {
            usage: Some(usage),
            finished,
            ..
        }) = self.answering.take()
        else {
            return;
        };
        let Tolerances {
            output_factor,
            error_per_item,
            ..
        } = ESTIMATES.ledger;
        let blocks = self.items[self.pending..]
            .iter_mut()
            .filter(|item| item.cause == Cause::Model);
        let (mut thinking, mut visible): (Vec<_>, Vec<_>) =
            blocks.partition(|item| item.kind == Kind::Thinking);
        let thought = sum(&thinking);
        let shown = sum(&visible);
        let is_credible =
            finished && usage.output * output_factor + error_per_item >= thought + shown;
        if !is_credible && usage.output <= thought + shown {
            return;
        }
        if thinking.is_empty() || usage.output < shown {
            visible.append(&mut thinking);
            // A response far larger than its blocks had some that the transcript lacks.
            if usage.output <= output_factor * (thought + shown) {
                share(&mut visible, usage.output);
            }
        } else {
            share(&mut thinking, usage.output - shown);
            visible.append(&mut thinking);
        }
        if is_credible && sum(&visible) == usage.output {
            visible
                .into_iter()
                .for_each(|item| item.basis = Basis::Measured);
        }
    }

    /// After a long pause a client may clear the earlier thinking, with no record. The total then
    /// falls by about as much.
    fn notice_cleared_thinking(&mut self, request: Tokens) {
        let fall = self.settled + self.unattributed.min(0) - request;
        if fall < ESTIMATES.ledger.min_evidence_tokens {
            return;
        }
        let thought = self.thoughts.tokens(&self.model);
        if ((fall - thought).abs() as f64)
            < thought as f64 * ESTIMATES.ledger.cleared_thinking_share
        {
            self.settled -= thought;
            self.thoughts
                .take_settled(&self.model)
                .into_iter()
                .for_each(|thought| self.unsent[thought] = true);
        }
    }

    /// Makes the items add up to a request of this size.
    fn settle(&mut self, request: Tokens) {
        let is_first = self.requests.is_empty();
        let mut unsent = self.unsent[self.pending..].to_vec();
        self.thoughts
            .pending_of_others(&self.model)
            .for_each(|thought| unsent[thought - self.pending] = true);
        let sent = self.items[self.pending..]
            .iter_mut()
            .zip(unsent)
            .filter(|(_, unsent)| !unsent)
            .map(|(item, _)| item);
        let (fixed, mut free): (Vec<_>, Vec<_>) =
            sent.partition(|item| item.basis == Basis::Measured);
        let growth = request - self.settled - self.unattributed - sum(&fixed);
        let estimate = sum(&free);
        if !is_first
            && estimate >= ESTIMATES.ledger.min_evidence_tokens
            && !free.iter().any(|item| item.open_ended)
        {
            self.ratios.push(growth as f64 / estimate as f64);
        }
        if is_first && self.origin == Origin::Start {
            fit_base(&mut free, growth);
        } else {
            fit_growth(&mut free, growth);
        }
        self.unattributed += growth - sum(&free);
        self.settled += sum(&fixed) + sum(&free);
        self.pending = self.items.len();
        self.thoughts.settle(&self.items);
    }

    /// The other tokenizer, if the measured growth fits it better.
    fn better_family(&self) -> Option<Family> {
        if self.ratios.len() < ESTIMATES.ledger.min_evidence_requests {
            return None;
        }
        let mut ratios = self.ratios.clone();
        ratios.sort_by(f64::total_cmp);
        let median = ratios[ratios.len() / 2];
        match self.family {
            Family::Claude3 => {
                (median > ESTIMATES.ledger.other_tokenizer_factor).then_some(Family::Claude47)
            }
            Family::Claude47 => {
                (median < 1.0 / ESTIMATES.ledger.other_tokenizer_factor).then_some(Family::Claude3)
            }
        }
    }

    fn finish(mut self) -> Window {
        self.size_output();
        for (thought, thinker) in self.thoughts.into_items() {
            self.unsent[thought] = thinker != self.model;
        }
        let sent = self
            .items
            .into_iter()
            .zip(self.unsent)
            .filter(|(_, unsent)| !unsent);
        let mut items: Vec<_> = sent.map(|(item, _)| item).collect();
        if self.unattributed != 0 {
            let piece = Piece::new(
                Kind::Unattributed,
                "not in the transcript",
                Cause::Conversation,
            )
            .add_overhead(self.unattributed);
            items.push(Item {
                basis: Basis::Measured,
                ..Item::estimated(Rc::new(piece), self.family)
            });
        }
        Window {
            items,
            requests: self.requests,
            family: self.family,
        }
    }
}

/// A session's first request, less what is known of it, is the system prompt.
fn fit_base(items: &mut [&mut Item], request: Tokens) {
    let unknown = request - sum(items);
    match items.first_mut() {
        Some(_) if unknown > ESTIMATES.max_base => {}
        Some(system) if system.tokens + unknown > 0 => {
            system.tokens += unknown;
            system.basis = Basis::Measured;
        }
        _ => share(items, request),
    }
}

/// Fits items to measured growth, as far as their uncertainty allows.
fn fit_growth(items: &mut [&mut Item], growth: Tokens) {
    let error = (sum(items) as f64 * ESTIMATES.ledger.error_share) as Tokens
        + ESTIMATES.ledger.error_per_item * items.len() as Tokens;
    let excess = growth - sum(items);
    let mut guessed: Vec<_> = items
        .iter_mut()
        .filter(|item| item.open_ended)
        .map(|item| &mut **item)
        .collect();
    let logged: Tokens = guessed.iter().map(|item| item.tokens - item.overhead).sum();
    // The excess goes first to the items whose size is a guess. Logged thinking bounds what it can
    // have been.
    let is_bounded = guessed
        .iter()
        .all(|item| item.kind == Kind::Thinking && item.text.is_some());
    let max = if is_bounded {
        (logged as f64 / ESTIMATES.ledger.min_logged_thinking) as Tokens
    } else {
        Tokens::MAX
    };
    let wanted = (sum(&guessed) + excess).min(max).max(logged);
    share(&mut guessed, wanted);
    if growth >= 0 && (growth - sum(items)).abs() <= error {
        share(items, growth);
        items
            .iter_mut()
            .for_each(|item| item.basis = Basis::Measured);
    }
}

/// Shares `tokens` among items in proportion to their sizes, to the last token.
fn share(items: &mut [&mut Item], tokens: Tokens) {
    let is_blank = sum(items) == 0;
    let weight = |item: &Item| if is_blank { 1 } else { i128::from(item.tokens) };
    let mut weight_left: i128 = items.iter().map(|item| weight(item)).sum();
    let mut tokens_left = tokens;
    // Each share is taken from what is left, so that rounding loses nothing.
    for item in items {
        let own = weight(item);
        item.tokens = (i128::from(tokens_left) * own / weight_left.max(1)) as Tokens;
        weight_left -= own;
        tokens_left -= item.tokens;
    }
}

fn sum(items: &[&mut Item]) -> Tokens {
    total(items.iter().map(|item| &**item))
}
