//! What precedes the messages of a live window, and how its size is known.

use std::rc::Rc;

use super::{Options, precedent};
use crate::compact::Inputs;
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
    /// `logged` is the system prompt and the tools, where the transcript has them.
    pub(super) fn new(
        options: &Options,
        inputs: Inputs,
        transcript: &TranscriptAt,
        logged: Vec<Piece>,
    ) -> Self {
        let replayed = inputs.replayed;
        let is_logged = !logged.is_empty();
        let mut base = Self {
            pieces: pieces(inputs, logged),
            origin: Origin::Later,
            margin: None,
            precedent: None,
        };
        let is_measured = match replayed.compaction {
            None => replayed.is_whole && base.fits(inputs, replayed),
            Some(_) => base.measure_at_opening(inputs, transcript),
        };
        if is_measured && replayed.compaction.is_none() {
            base.origin = Origin::Start;
        } else if !is_measured && !is_logged {
            if replayed.compaction.is_some()
                && replayed.has_request()
                && base.fits(inputs, replayed)
            {
                // The first request after a compaction holds little else that is unknown.
                base.origin = Origin::Start;
            } else {
                base.guess(options, inputs, transcript);
            }
        }
        base
    }

    /// Whether the first request of `window` is small enough to hold no conversation beyond what is
    /// logged.
    fn fits(&self, inputs: Inputs, window: &WindowEvents) -> bool {
        let Some((.., usage)) = window.requests().next() else {
            return true;
        };
        let before = window
            .events
            .iter()
            .take_while(|event| event.usage().is_none());
        let known = self.pieces.iter().chain(before.filter_map(Event::piece));
        usage.request() <= ESTIMATES.max_base
            || usage.request()
                - known
                    .map(|piece| piece.estimate(inputs.spec().model.family))
                    .sum::<Tokens>()
                <= ESTIMATES.max_base
    }

    /// Sizes the pieces by the session's very first request, and tells whether the transcript has
    /// that.
    fn measure_at_opening(&mut self, inputs: Inputs, transcript: &TranscriptAt) -> bool {
        let mut opening = transcript.opening(inputs.spec());
        if !opening.is_whole
            || opening.compaction.is_some()
            || !opening.has_request()
            || !self.fits(inputs, &opening)
        {
            return false;
        }
        // The client has written them anew for the model that this window began with.
        let spec = inputs.spec();
        let then = opening.first_model().map(str::to_owned);
        let now = inputs
            .replayed
            .first_model()
            .or(transcript.metadata.model.as_deref());
        let changed = then
            .zip(now)
            .filter(|(then, now)| name_of(then) != name_of(now));
        let model = match now {
            Some(now) if changed.is_some() || inputs.has_changed_model() => {
                Model::new(spec.version, Some(now))
            }
            _ => spec.model.clone(),
        };
        if changed.is_some() {
            opening.events.push(Event {
                step: Step::ModelSet(model.id.clone()),
                at: None,
                prompt: 0,
                kept: false,
                record: None,
            });
        }

        let mut first = window::reconcile(
            &self.pieces,
            &opening.events,
            Origin::Start,
            &model,
            Counting::Whole,
        );
        if let Some((then, _)) = changed {
            window::resize_base(first.items.iter_mut(), spec.base_change(&then, &model));
        }
        for (piece, measured) in self.pieces.iter_mut().zip(&first.items) {
            Rc::make_mut(piece).overhead += measured.tokens - piece.estimate(first.family);
        }
        true
    }

    /// Sizes the start as that of another session of the project, or else as a usual one.
    fn guess(&mut self, options: &Options, inputs: Inputs, transcript: &TranscriptAt) {
        let workspace = inputs.workspace;
        let others = options.with_store(&workspace.reader, |store| {
            store.beside(&transcript.file.path)
        });
        let earlier = precedent::start(workspace, others.into_iter());
        let table = &ESTIMATES.start;
        let (usual, low, high) = match &earlier {
            Some(earlier) => {
                let margin = (earlier.tokens as f64 * table.margin) as Tokens;
                (
                    earlier.tokens,
                    earlier.tokens - margin,
                    earlier.tokens + margin,
                )
            }
            None => {
                let own = transcript
                    .metadata
                    .entrypoint
                    .as_ref()
                    .and_then(|name| table.by_entrypoint.get(name));
                (*own.unwrap_or(&table.usual), table.low, table.high)
            }
        };

        let logged = inputs
            .replayed
            .pieces()
            .filter(|piece| precedent::is_of_start(piece));
        let known: Tokens = self
            .pieces
            .iter()
            .chain(logged)
            .map(|piece| piece.estimate(workspace.spec.model.family))
            .sum();
        // No request is smaller than the start.
        let smallest = inputs
            .replayed
            .requests()
            .map(|(.., usage)| usage.request())
            .min();
        let [usual, low, high] =
            [usual, low, high].map(|size| size.min(smallest.unwrap_or(size)).max(known));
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
    let mut usual = if inputs.has_disk() && !is_logged {
        startup::pieces(inputs.workspace)
    } else {
        startup::base(inputs.workspace)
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
        "system prompt and unlogged start-up text".clone_into(&mut pieces[0].name);
    }
    pieces.into_iter().map(Rc::new).collect()
}
