//! What precedes the messages of a live window, and how its size is known.

use std::rc::Rc;

use super::Options;
use super::precedent::{self, EarlierStart};
use crate::compact::{Inputs, unlogged};
use crate::piece::Piece;
use crate::spec::models::{Model, name_of};
use crate::spec::{ESTIMATES, Kind};
use crate::tokens::Tokens;
use crate::transcript::{Event, Step, TranscriptAt, WindowEvents};
use crate::window::{self, Counting, Origin};
use crate::workspace::startup;

/// The system prompt, the tools, and any start files that the transcript doesn't log.
pub(super) struct Base {
    /// The system prompt comes first.
    pub pieces: Vec<Rc<Piece>>,
    pub origin: Origin,
    /// How much smaller and how much larger it may be, if no request has measured it.
    pub margin: Option<(Tokens, Tokens)>,
    /// The session from which its size was then taken.
    pub precedent: Option<String>,
}

impl Base {
    /// The base of a window whose first request, if it has one, measures it.
    pub(super) fn from_start(pieces: Vec<Rc<Piece>>) -> Self {
        Self {
            pieces,
            origin: Origin::Start,
            margin: None,
            precedent: None,
        }
    }

    /// `logged` is the system prompt and the tools, where the transcript has them.
    pub(super) fn new(
        options: &Options,
        inputs: Inputs,
        transcript: &TranscriptAt,
        logged: Vec<Piece>,
    ) -> Self {
        let replayed = inputs.replayed;
        let is_logged = !logged.is_empty();
        let mut base = Self::from_start(pieces(inputs, logged));
        base.origin = Origin::Later;
        let is_compacted = replayed.compaction.is_some();
        if is_compacted && base.measure_at_opening(inputs, transcript) {
            return base;
        }
        // The first request after a compaction holds little else that is unknown.
        let shows_start = if is_compacted {
            !is_logged && replayed.has_request()
        } else {
            replayed.is_whole
        };
        if shows_start && base.fits(inputs, replayed) {
            base.origin = Origin::Start;
        } else if !is_logged {
            base.guess(options, inputs, transcript);
        }
        base
    }

    /// Whether the first request of `window` is small enough to hold no conversation beyond what is
    /// logged.
    fn fits(&self, inputs: Inputs, window: &WindowEvents) -> bool {
        let Some((.., usage)) = window.requests().next() else {
            return true;
        };
        let before = window.events.iter().take_while(|it| it.usage().is_none());
        // The estimate takes time, and most requests are small enough without it.
        let excess = usage.request() - ESTIMATES.max_base;
        excess <= 0 || excess <= self.size_with(before.filter_map(Event::piece), inputs)
    }

    fn size_with<'p>(
        &'p self,
        others: impl Iterator<Item = &'p Rc<Piece>>,
        inputs: Inputs,
    ) -> Tokens {
        let family = inputs.spec().model.family;
        let pieces = self.pieces.iter().chain(others);
        pieces.map(|piece| piece.estimate(family)).sum()
    }

    /// Sizes the pieces by the session's very first request, and tells whether the transcript has
    /// that.
    fn measure_at_opening(&mut self, inputs: Inputs, transcript: &TranscriptAt) -> bool {
        let mut opening = transcript.opening(inputs.spec());
        let is_first = opening.is_whole && opening.compaction.is_none();
        if !(is_first && opening.has_request() && self.fits(inputs, &opening)) {
            return false;
        }
        // The client has written them anew for the model that this window began with.
        let spec = inputs.spec();
        let then = opening.first_model().map(str::to_owned);
        let now = inputs.replayed.first_model();
        let now = now.or(transcript.metadata.model.as_deref());
        let changed = then.filter(|then| now.is_some_and(|now| name_of(then) != name_of(now)));
        let model = match now {
            Some(now) if changed.is_some() || inputs.has_changed_model() => {
                Model::new(spec.version, Some(now))
            }
            _ => spec.model.clone(),
        };
        if changed.is_some() {
            let step = Step::ModelSet(model.id.clone());
            opening.events.push(unlogged::event(step, 0));
        }

        let events = &opening.events;
        let mut first =
            window::reconcile(&self.pieces, events, Origin::Start, &model, Counting::Whole);
        if let Some(then) = changed {
            window::resize_base(first.items.iter_mut(), spec.base_change(&then, &model));
        }
        // The difference goes into the overhead, so that each piece's estimate is its measured
        // size.
        for (piece, measured) in self.pieces.iter_mut().zip(&first.items) {
            Rc::make_mut(piece).overhead += measured.tokens - piece.estimate(first.family);
        }
        true
    }

    /// Sizes the start as that of another session of the project, or else as a usual one.
    fn guess(&mut self, options: &Options, inputs: Inputs, transcript: &TranscriptAt) {
        let others = options.beside(&inputs.workspace.reader, transcript);
        let earlier = precedent::start(inputs.workspace, others.into_iter());
        let table = &ESTIMATES.start;
        let sizes = if let Some(EarlierStart { tokens, .. }) = earlier {
            let margin = (tokens as f64 * table.margin) as Tokens;
            [tokens, tokens - margin, tokens + margin]
        } else {
            let entrypoint = transcript.metadata.entrypoint.as_ref();
            let own = entrypoint.and_then(|name| table.by_entrypoint.get(name));
            [*own.unwrap_or(&table.usual), table.low, table.high]
        };

        let logged = inputs.replayed.pieces();
        let known = self.size_with(logged.filter(|it| precedent::is_of_start(it)), inputs);
        // No request is smaller than the start.
        let requests = inputs.replayed.requests();
        let smallest = requests.map(|(.., usage)| usage.request()).min();
        let [usual, low, high] = sizes.map(|size| size.min(smallest.unwrap_or(size)).max(known));
        // What can't be seen is put down to the system prompt.
        Rc::make_mut(&mut self.pieces[0]).overhead += usual - known;
        self.margin = Some((usual - low, high - usual));
        self.precedent = earlier.map(|earlier| earlier.id);
    }
}

/// The pieces as logged, or else from the disk and the tables.
fn pieces(inputs: Inputs, mut pieces: Vec<Piece>) -> Vec<Rc<Piece>> {
    let replayed = inputs.replayed;
    let is_logged = !pieces.is_empty();
    let has_begun = replayed.compaction.is_some() || replayed.has_request();
    let mut usual = match inputs.disk() {
        Some(disk) if !is_logged => startup::pieces(disk),
        _ => startup::base(inputs.workspace),
    };
    usual.retain(|Piece { kind, .. }| {
        // Once a session has begun, a listing that it lacks was never sent. These kinds are sent
        // and not always logged.
        let goes_unlogged = kind.is_start_file()
            || matches!(kind, Kind::SystemPrompt | Kind::Tools | Kind::OutputStyle);
        let is_same = |piece: &Piece| {
            piece.kind == *kind || (piece.kind.is_start_file() && kind.is_start_file())
        };
        (goes_unlogged || !has_begun)
            && !pieces.iter().any(is_same)
            && !replayed.pieces().any(|piece| is_same(piece))
    });
    pieces.extend(usual);
    if !is_logged && has_begun {
        // Its measured size takes in whatever else was sent without a record.
        "system prompt and unlogged start-up text".clone_into(&mut pieces[0].name);
    }
    pieces.into_iter().map(Rc::new).collect()
}
