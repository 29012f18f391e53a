//! What a compaction of a session would do, with the briefing that the session gets.

use super::{Session, precedent};
use crate::briefing::{self, Briefing, Held, Material};
use crate::compact::{Calibration, CompactRequest, Delivery, Forecast, PromptRange, briefed};
use crate::tokens::Tokens;
use crate::transcript::{Prompt, TranscriptAt, hook};

impl Session {
    /// What a compaction now would do.
    pub fn forecast(&self, request: &CompactRequest) -> Forecast {
        let delivery = request.delivery.or_else(|| self.delivery());
        let is_always_instant = delivery.is_some_and(|delivery| delivery.is_always_instant);
        if !is_always_instant || request.is_instant || request.range != PromptRange::All {
            return self.forecast_with(request, delivery);
        }
        let instant = CompactRequest {
            is_instant: true,
            ..request.clone()
        };
        match self.forecast_with(&instant, delivery) {
            Forecast {
                fallback: fallback @ Some(_),
                ..
            } => Forecast {
                fallback,
                ..self.forecast_with(request, delivery)
            },
            forecast => forecast,
        }
    }

    fn forecast_with(&self, request: &CompactRequest, delivery: Option<Delivery>) -> Forecast {
        let calibration = Calibration {
            summary: *self.usual_summary.get_or_init(|| self.find_usual_summary()),
            start_margin: self.start_margin,
        };
        let inputs = self.inputs();
        let mut forecast = Forecast::new(inputs, &self.window, request, calibration);
        if let Some((delivery, transcript)) = delivery.zip(self.transcript()) {
            let material = || {
                self.material
                    .get_or_init(|| Material::new(transcript, &self.workspace, self.has_disk()))
            };
            forecast.add_briefing(inputs, &self.window, material, request, delivery);
        }
        forecast
    }

    /// What `/compact` would do by this session's evidence alone, less any briefing.
    pub(crate) fn forecast_alone(&self) -> Forecast {
        let request = CompactRequest {
            is_instant: self
                .delivery()
                .is_some_and(|delivery| delivery.is_always_instant),
            ..CompactRequest::default()
        };
        Forecast::new(
            self.inputs(),
            &self.window,
            &request,
            Calibration::default(),
        )
    }

    /// How it is briefed after a compaction, if it is.
    pub(crate) fn delivery(&self) -> Option<Delivery> {
        Delivery::of_session(self.inputs())
    }

    /// The user's prompts that the window after `forecast` won't hold word for word.
    pub(crate) fn at_risk(&self, forecast: &Forecast) -> Vec<&Prompt> {
        let held = forecast.held(self.inputs());
        let prompts = self.prompts().iter();
        prompts
            .filter(|prompt| prompt.is_by_user() && !held.has_prompt(prompt))
            .collect()
    }

    /// The briefing that the compaction which opened this window still lacks. It is made from the
    /// transcript as that stood then, as the preview was.
    pub(crate) fn late_briefing(&self, delivery: Delivery) -> Option<Briefing> {
        let (transcript, compaction) = self.inputs().last_compaction()?;
        let before = TranscriptAt::new(transcript.file.clone(), compaction.position);
        Briefing::new(&briefing::Inputs {
            material: &Material::new(&before, &self.workspace, self.has_disk()),
            prompts: before.prompts(),
            held: &Held::new(&self.window.items, &self.replayed.events),
            focus: hook::focus(&transcript.file, transcript.end).as_deref(),
            budget: delivery.within(self.workspace.limits.ceiling() - self.window.tokens()),
            family: self.window.family,
            ongoing: compaction
                .is_by_plugin
                .then(|| briefed::ongoing(self.inputs()))
                .as_ref(),
        })
    }

    /// An earlier moment of a session learns from no other, since that may be of later date.
    fn find_usual_summary(&self) -> Option<(Tokens, usize)> {
        let live = self
            .transcript
            .as_ref()
            .filter(|transcript| transcript.end == transcript.file.end())?;
        let others = self.options.with_store(&self.workspace.reader, |store| {
            store.beside(&live.file.path)
        });
        precedent::summary(self.spec(), &others)
    }
}
