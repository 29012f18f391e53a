//! Reconciles estimates with what the API measured, request by request, so that the items add up to
//! the total.
//!
//! The growth between two requests is shared among the items added in between. Where growth and
//! estimates disagree by more than the estimator can err, the difference is unattributed and the
//! estimates stand.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;
use std::rc::Rc;

use super::counting::Counting;
use super::sizing::{self, fit_base, fit_growth, sum};
use super::{Basis, Item, Request, Window};
use crate::piece::{Cause, Form, Piece};
use crate::spec::models::{Model, family_of, name_of};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ESTIMATES, Kind};
use crate::tokens::{Family, Tokens};
use crate::transcript::{Event, Response, Step};

/// What the first request holds beyond the known items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The session starts here, so the rest belongs to the system prompt.
    #[default]
    Start,
    /// The rest is earlier conversation, or restored text that was not logged.
    Later,
}

/// The window after `events`. `base` is what precedes them, and starts with the system prompt.
pub(crate) fn reconcile(
    base: &[Rc<Piece>],
    events: &[Event],
    origin: Origin,
    model: &Model,
    counting: Counting,
) -> Window {
    let ledger = Ledger::run(base, events, origin, model.family, model, counting);
    match ledger.better_family() {
        Some(family) => Ledger::run(base, events, origin, family, model, counting).finish(),
        None => ledger.finish(),
    }
}

/// The last event at which the session went over to a model with another tokenizer, and the
/// tokenizer before it.
fn last_change_of_family(events: &[Event]) -> Option<(usize, Family)> {
    let families: Vec<_> = Event::since_base(events)
        .filter_map(|(index, event)| Some((index, family_of(event.model()?)?)))
        .collect();
    let [(_, before), (index, _)] = families
        .array_windows()
        .rfind(|[one, next]| one.1 != next.1)?;
    Some((*index, *before))
}

#[derive(Default)]
struct Ledger {
    items: Vec<Item>,
    /// For each item that is left out of requests for good, how many there had been by then.
    unsent: Vec<Option<usize>>,
    /// The same for each model that has been left.
    left: HashMap<ModelId, usize>,
    /// Where the items start that no request has measured yet.
    pending: usize,
    /// The sent tokens before `pending`.
    settled: Tokens,
    unattributed: Tokens,
    unattributed_at_first: Tokens,
    thoughts: Thoughts,
    model: ModelId,
    /// The results of each call among the items before `indexed`. Few windows ever need it.
    results: HashMap<String, Vec<usize>>,
    indexed: usize,
    /// The response whose blocks are pending, and where they start.
    answering: Option<(Response, usize)>,
    requests: Vec<Request>,
    /// Measured growth over its estimate, for each request that grew enough to tell the tokenizers
    /// apart.
    ratios: Vec<f64>,
    origin: Origin,
    family: Family,
    keeps_thinking: bool,
    counting: Counting,
}

impl Ledger {
    fn run(
        base: &[Rc<Piece>],
        events: &[Event],
        origin: Origin,
        last_family: Family,
        model: &Model,
        counting: Counting,
    ) -> Self {
        let change = last_change_of_family(events);
        let family = change.map_or(last_family, |(_, before)| before);
        let mut ledger = Self {
            items: base
                .iter()
                .map(|piece| Item::estimated(Rc::clone(piece), family))
                .collect(),
            unsent: vec![None; base.len()],
            origin,
            family,
            keeps_thinking: model.keeps_thinking,
            counting,
            ..Self::default()
        };
        ledger.items.reserve(events.len());
        let estimates = counting.estimates(events, |index| match change {
            Some((at, before)) if index < at => before,
            _ => last_family,
        });
        for (index, event) in events.iter().enumerate() {
            if change.is_some_and(|(at, _)| at == index) {
                ledger.count_anew(last_family);
            }
            ledger.add(index, event, estimates[index]);
        }
        ledger
    }

    fn add(&mut self, index: usize, event: &Event, estimate: Tokens) {
        match &event.step {
            Step::Sent(piece) => {
                if piece.kind == Kind::Thinking {
                    self.thoughts.add(self.items.len(), self.model.clone());
                } else if piece.kind == Kind::Prompt && !self.keeps_thinking {
                    self.settled -= self.thoughts.tokens(&self.model);
                    mem::take(&mut self.thoughts)
                        .into_items()
                        .for_each(|(thought, _)| self.leave_out(thought));
                }
                self.push(Item {
                    event: Some(index),
                    prompt: event.prompt,
                    ..Item::with_estimate(Rc::clone(piece), estimate)
                });
            }
            Step::Response(response) => self.respond(response, event),
            Step::ModelSet(id) => self.change_model(id),
            Step::Emptied { calls } => self.empty(calls),
            _ => {}
        }
    }

    fn push(&mut self, item: Item) {
        self.items.push(item);
        self.unsent.push(None);
    }

    fn leave_out(&mut self, item: usize) {
        self.unsent[item] = Some(self.requests.len());
    }

    fn respond(&mut self, response: &Response, event: &Event) {
        if let Some(id) = &response.model {
            self.change_model(id);
        }
        if response.usage.or(response.earlier_usage).is_none() {
            return;
        }
        self.size_output();
        if let Some(usage) = response.usage {
            self.notice_cleared_thinking(usage.request());
            self.settle(usage.request());
            self.requests.extend(Request::answered_by(event));
        }
        self.answering = Some((response.clone(), self.items.len()));
    }

    /// Each model is sent only its own thinking.
    fn change_model(&mut self, id: &str) {
        let name = name_of(id);
        if self.model.as_deref() != Some(name) {
            let model = Some(name.to_owned());
            self.settled += self.thoughts.tokens(&model) - self.thoughts.tokens(&self.model);
            self.left
                .insert(mem::replace(&mut self.model, model), self.requests.len());
        }
    }

    /// Turns every size into that of another tokenizer. Thinking is left as it is, since only its
    /// own model is sent it.
    fn count_anew(&mut self, family: Family) {
        if family == self.family {
            return;
        }
        self.size_output();
        for (index, item) in self
            .items
            .iter_mut()
            .enumerate()
            .filter(|(_, item)| item.kind != Kind::Thinking)
        {
            let tokens = sizing::converted(item, self.family, family);
            if index < self.pending && self.unsent[index].is_none() {
                self.settled += tokens - item.tokens;
            }
            item.tokens = tokens;
            item.basis = Basis::Estimated;
        }
        self.family = family;
        self.ratios.clear();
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
            self.leave_out(index);
            let was = &self.items[index];
            if index < self.pending {
                self.settled -= was.tokens;
            }
            let note = was.outline().with_form(Form::Truncated);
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

    /// Sizes the pending response by its output tokens.
    fn size_output(&mut self) {
        let Some((response, start)) = self.answering.take() else {
            return;
        };
        let Some(usage) = response.usage.or(response.earlier_usage) else {
            return;
        };
        let blocks = self.items[start..]
            .iter_mut()
            .filter(|item| item.cause == Cause::Model);
        sizing::fit_output(blocks.collect(), usage, response.finished);

        // What the advisor said joined the window between two passes, and no block shows its size.
        let added = usage.window() - usage.request() - usage.output;
        if added > 0
            && let Some(first) = self.items.get(start)
        {
            let piece = Piece::new(Kind::ToolResult, "advisor", Cause::Conversation);
            self.push(Item {
                piece: Rc::new(piece),
                tokens: added,
                basis: Basis::Measured,
                ..first.clone()
            });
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
                .for_each(|thought| self.leave_out(thought));
        }
    }

    /// Makes the items add up to a request of this size.
    fn settle(&mut self, request: Tokens) {
        let is_first = self.requests.is_empty();
        let mut unsent: Vec<_> = self.unsent[self.pending..]
            .iter()
            .map(Option::is_some)
            .collect();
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
            fit_growth(&mut free, growth, self.counting.error_share());
        }
        self.unattributed += growth - sum(&free);
        if is_first {
            self.unattributed_at_first = self.unattributed;
        }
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
            self.unsent[thought] = self
                .left
                .get(&thinker)
                .copied()
                .filter(|_| thinker != self.model);
        }
        let mut items = Vec::new();
        let mut gone = Vec::new();
        for (item, unsent) in self.items.into_iter().zip(self.unsent) {
            match unsent {
                None => items.push(item),
                Some(requests) => gone.push((item, requests)),
            }
        }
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
            counting: self.counting,
            items,
            gone,
            requests: self.requests,
            unattributed_at_first: self.unattributed_at_first,
            family: self.family,
        }
    }
}

/// A model's name, where the transcript names one.
pub(crate) type ModelId = Option<String>;

/// The thinking that may still be sent, by its place in the ledger. Each model is sent only its own,
/// so it is kept by model, with a running sum.
#[derive(Default)]
pub(crate) struct Thoughts {
    /// Those that no request has measured yet, each with the model that thought it.
    pending: Vec<(usize, ModelId)>,
    settled: BTreeMap<ModelId, (Vec<usize>, Tokens)>,
}

impl Thoughts {
    pub(crate) fn add(&mut self, item: usize, model: ModelId) {
        self.pending.push((item, model));
    }

    /// The size of a model's settled thinking.
    pub(crate) fn tokens(&self, model: &ModelId) -> Tokens {
        self.settled.get(model).map_or(0, |(_, tokens)| *tokens)
    }

    /// The pending items that `model` is not sent.
    pub(crate) fn pending_of_others(&self, model: &ModelId) -> impl Iterator<Item = usize> {
        self.pending
            .iter()
            .filter(move |(_, thinker)| thinker != model)
            .map(|(item, _)| *item)
    }

    /// Takes the sizes that the pending items have in `items` as final.
    pub(crate) fn settle(&mut self, items: &[Item]) {
        for (item, model) in self.pending.drain(..) {
            let (known, tokens) = self.settled.entry(model).or_default();
            known.push(item);
            *tokens += items[item].tokens;
        }
    }

    /// Gives up a model's settled items.
    pub(crate) fn take_settled(&mut self, model: &ModelId) -> Vec<usize> {
        self.settled.remove(model).unwrap_or_default().0
    }

    /// Every item, with the model that thought it.
    pub(crate) fn into_items(self) -> impl Iterator<Item = (usize, ModelId)> {
        let settled = self.settled.into_iter();
        let settled = settled.flat_map(|(model, (items, _))| {
            items.into_iter().map(move |item| (item, model.clone()))
        });
        settled.chain(self.pending)
    }
}
