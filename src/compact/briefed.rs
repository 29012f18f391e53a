//! Adds the briefing to a forecast: its place in the next window, and the items that it saves.

use std::rc::Rc;

use super::ongoing::{open_tasks, task_list};
use super::restore::Remembered;
use super::{CompactRequest, Delivery, Fated, Forecast, Inputs, PromptRange, rebound};
use crate::briefing::{self, Briefing, Held, Material, Ongoing};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{Fate, Kind};
use crate::tokens::Tokens;
use crate::transcript::{Channel, Prompt, TranscriptAt, hook};
use crate::window::{Item, Window};

/// An instant compaction has to free this share of the window, and to leave no more than this share
/// of the size at which the next one starts.
const MIN_FREED: f64 = 0.1;
const MAX_LEFT: f64 = 0.75;

/// Why the plugin has the model summarize after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// `--continue` would undo the compaction.
    OldClient,
    NoBriefing,
    FreesTooLittle,
}

impl Forecast {
    pub(crate) fn add_briefing<'m>(
        &mut self,
        inputs: Inputs,
        window: &Window,
        material: impl FnOnce() -> &'m Material,
        request: &CompactRequest,
        mut delivery: Delivery,
    ) {
        // A module is not told of a summary from the rewind menu.
        delivery.is_by_hook |= request.range != PromptRange::All && !self.is_instant;
        let ceiling = inputs.workspace.limits.ceiling();
        let prompts = inputs.transcript.map_or(&[][..], TranscriptAt::prompts);
        // A compaction that follows another at once may or may not keep its briefing, and to say a
        // thing twice does less harm than to lose it.
        let is_sure = |item: &&Item| request.range != PromptRange::All || !hook::is_briefing(item);
        let next = self.next.iter().map(|fated| &fated.item);
        let held = Held::new(next.filter(is_sure), &inputs.replayed.events);
        let budget = delivery.within(ceiling - self.tokens_after());
        let briefing = (budget.tokens > 0).then(|| {
            Briefing::new(&briefing::Inputs {
                material: material(),
                prompts,
                held: &held,
                focus: request.focus.as_deref(),
                budget,
                family: window.family,
                ongoing: self.is_instant.then(|| ongoing(inputs)).as_ref(),
            })
        });
        if let Some(briefing) = briefing.flatten() {
            let wrapper = inputs
                .spec()
                .wrapper_tokens(TRANSCRIPT.hook_context_tokens());
            let piece = Rc::new(hook::piece(&briefing.text).add_overhead(wrapper));
            let item = Item::with_estimate(piece, briefing.tokens + wrapper);
            self.range = (self.range.0 + item.tokens, self.range.1 + item.tokens);
            self.next.push(Fated {
                item,
                fate: Fate::Briefed,
            });
            self.mark_saved(&briefing, inputs, prompts);
            self.rebound = rebound::tokens(&self.present, &self.restoration.files);
            self.briefing = Some(briefing);
        }
        self.fallback = self
            .find_fallback(inputs, ceiling)
            .filter(|_| self.is_instant);
    }

    /// What the next window holds.
    pub(crate) fn held(&self, inputs: Inputs) -> Held<'_> {
        Held::new(
            self.next.iter().map(|fated| &fated.item),
            &inputs.replayed.events,
        )
    }

    /// Gives their fate to the items that the briefing quotes whole.
    fn mark_saved(&mut self, briefing: &Briefing, inputs: Inputs, prompts: &[Prompt]) {
        let events = &inputs.replayed.events;
        let held = self.held(inputs);
        let contents = &briefing.contents;
        let has_prompt = |item: &Item| {
            let record = item.event.and_then(|event| events[event].record);
            let start = prompts.partition_point(|prompt| Some(prompt.position) < record);
            let said = prompts
                .get(start)
                .filter(|prompt| Some(prompt.position) == record);
            said.is_some_and(|prompt| held.has_prompt(prompt))
        };
        let is_saved = |item: &Fated| match item.kind {
            _ if item.fate.lasts() || item.fate == Fate::Running => false,
            Kind::Prompt => has_prompt(item),
            Kind::Skill => contents.skills.contains(&item.name),
            Kind::Plan => contents.has_plan,
            Kind::File | Kind::ToolResult | Kind::Reply => briefing.has_all_of(item.text()),
            kind => kind.is_on_demand() && contents.rules.iter().any(|path| item.is_from(path)),
        };
        let saved: Vec<_> = self.present.iter().map(is_saved).collect();
        for (item, _) in self
            .present
            .iter_mut()
            .zip(saved)
            .filter(|(_, saved)| *saved)
        {
            item.fate = Fate::Briefed;
        }
    }

    fn find_fallback(&self, inputs: Inputs, ceiling: Tokens) -> Option<Fallback> {
        let left = self.tokens_after() as f64;
        if inputs.spec().version < TRANSCRIPT.instant_since {
            Some(Fallback::OldClient)
        } else if self.briefing.is_none() {
            Some(Fallback::NoBriefing)
        } else {
            let max =
                (self.tokens_before() as f64 * (1.0 - MIN_FREED)).min(ceiling as f64 * MAX_LEFT);
            (left > max).then_some(Fallback::FreesTooLittle)
        }
    }
}

/// What the client would have restored after a summary of its own, and the open tasks.
pub(crate) fn ongoing(inputs: Inputs) -> Ongoing {
    let remembered = Remembered::at_end(inputs, &(0..inputs.replayed.events.len()));
    let calls = inputs
        .transcript
        .map_or(&[][..], |transcript| transcript.calls(inputs.replayed));
    let prompts = inputs.transcript.map_or(&[][..], TranscriptAt::prompts);
    let handed_over = prompts
        .iter()
        .rfind(|prompt| prompt.channel == Channel::Client);
    let skills = remembered.skills.into_iter();
    Ongoing {
        skills: skills.map(|skill| (skill.name, skill.text)).collect(),
        plan: remembered
            .plan
            .text
            .or_else(|| Some(handed_over?.words.clone())),
        open_tasks: open_tasks(&task_list(calls)).into_iter().cloned().collect(),
        running: remembered.tasks,
    }
}
