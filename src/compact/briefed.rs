//! Adds the briefing to a forecast: how it is delivered, its place in the next window, and the
//! items that it saves.

use std::rc::Rc;

use super::ongoing::open_tasks;
use super::{CompactRequest, Fated, Forecast, Inputs, PromptRange, rebound, unlogged};
use crate::briefing::{self, Briefing, Budget, Held, Material, Ongoing, hook_tokens};
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{Fate, Kind};
use crate::tokens::Tokens;
use crate::transcript::{Channel, hook};
use crate::window::{Item, Window};
use crate::workspace::hooks;

const DEFAULT_BUDGET: Tokens = 20_000;
/// A briefing takes no more than this part of the room that the compaction leaves, or the next
/// compaction would follow too soon.
const PARTS_OF_ROOM: Tokens = 4;

/// How a session is briefed after a compaction: by the plugin or by the hook, and on what budget.
#[derive(Clone, Copy, Debug)]
pub struct Delivery {
    /// With 0 there is no briefing.
    pub budget: Tokens,
    /// Whether only a hook can deliver it, and so not much.
    pub is_by_hook: bool,
    pub is_always_instant: bool,
}

impl Default for Delivery {
    fn default() -> Self {
        Self {
            budget: DEFAULT_BUDGET,
            is_by_hook: false,
            is_always_instant: false,
        }
    }
}

impl Delivery {
    /// None if the session has neither the plugin nor the hook.
    pub(crate) fn of_session(inputs: Inputs) -> Option<Self> {
        // A subagent is not briefed.
        if inputs.transcript?.file.subagent.is_some() {
            return None;
        }
        let installed = inputs.disk().map(hooks::of_ctxplan).unwrap_or_default();
        // A plugin that `--plugin-dir` loaded shows only by its tool, or by an earlier briefing.
        let pieces = || inputs.replayed.pieces();
        let has_tool = pieces().any(|piece| {
            matches!(piece.kind, Kind::McpListing | Kind::McpTools)
                && piece.name == hook::RECALL_SERVER
        });
        let has_module = has_tool
            || installed.iter().any(|hook| hook.is_of_plugin)
                && inputs.spec().version >= TRANSCRIPT.modules_since;
        // An earlier briefing shows a hook that the settings at hand don't.
        if !has_module && installed.is_empty() && !pieces().any(|piece| hook::is_briefing(piece)) {
            return None;
        }
        let settings = &inputs.workspace.settings;
        Some(Self {
            budget: settings.briefing_budget().unwrap_or(DEFAULT_BUDGET),
            is_by_hook: !has_module,
            is_always_instant: has_module && settings.compacts_instantly(),
        })
    }

    /// The limits of a briefing that joins a window with this much `room`.
    pub(crate) fn within(self, room: Tokens) -> Budget {
        Budget {
            tokens: self.budget.min(room / PARTS_OF_ROOM),
            chars: self.is_by_hook.then_some(TRANSCRIPT.max_hook_chars),
        }
    }

    /// The size of a briefing that uses all of its budget.
    pub(crate) fn full_size(self, room: Tokens) -> Tokens {
        let tokens = self.within(room).tokens.max(0);
        if self.is_by_hook {
            tokens.min(hook_tokens())
        } else {
            tokens
        }
    }
}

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

        // A compaction that follows another at once may or may not keep its briefing, and to say a
        // thing twice does less harm than to lose it.
        let is_sure = |item: &&Item| request.range != PromptRange::All || !hook::is_briefing(item);
        let next = self.next.iter().map(|fated| &fated.item);
        let held = Held::new(next.filter(is_sure), &inputs.replayed.events);
        let budget = delivery.within(ceiling - self.tokens_after());
        // To gather the material reads the whole transcript again, so it waits until there is room.
        let briefing = (budget.tokens > 0).then(|| {
            Briefing::new(&briefing::Inputs {
                material: material(),
                prompts: inputs.prompts(),
                held: &held,
                focus: request.focus.as_deref(),
                budget,
                family: window.family,
                ongoing: self.is_instant.then(|| ongoing(inputs)),
            })
        });
        if let Some(briefing) = briefing.flatten() {
            let wrapper = TRANSCRIPT.hook_context_tokens();
            let wrapper = inputs.spec().wrapper_tokens(wrapper);
            let piece = Rc::new(hook::piece(&briefing.text).add_overhead(wrapper));
            let item = Item::with_estimate(piece, briefing.tokens + wrapper);
            self.range = (self.range.0 + item.tokens, self.range.1 + item.tokens);
            let fate = Fate::Briefed;
            self.next.push(Fated { item, fate });
            self.mark_saved(&briefing, inputs);
            // A file that the briefing quotes need not be read again.
            self.rebound = rebound(&self.present, &self.restoration.files);
            self.briefing = Some(briefing);
        }
        if self.is_instant {
            self.fallback = self.find_fallback(inputs, ceiling);
        }
    }

    /// What the next window holds.
    pub(crate) fn held(&self, inputs: Inputs) -> Held<'_> {
        let next = self.next.iter().map(|fated| &fated.item);
        Held::new(next, &inputs.replayed.events)
    }

    /// Gives their fate to the items that the briefing quotes whole.
    fn mark_saved(&mut self, briefing: &Briefing, inputs: Inputs) {
        let prompts = inputs.prompts();
        let events = &inputs.replayed.events;
        let held = self.held(inputs);
        let contents = &briefing.contents;
        let has_prompt = |item: &Item| {
            let record = item.event.and_then(|event| events[event].record);
            let start = prompts.partition_point(|prompt| Some(prompt.position) < record);
            let said = prompts.get(start).filter(|it| Some(it.position) == record);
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
        for (item, is_saved) in self.present.iter_mut().zip(saved) {
            item.fate = if is_saved { Fate::Briefed } else { item.fate };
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
    let remembered = unlogged::remembered_at_end(inputs, &(0..inputs.replayed.events.len()));
    // A session that was started from a plan has it as a prompt of the client's, and in no file.
    let mut prompts = inputs.prompts().iter();
    let handed_over = prompts.rfind(|prompt| prompt.channel == Channel::Client);
    let handed_over = handed_over.map(|prompt| prompt.words.clone());
    let skills = remembered.skills.into_iter();
    Ongoing {
        skills: skills.map(|skill| (skill.name, skill.text)).collect(),
        plan: remembered.plan.text.or(handed_over),
        open_tasks: open_tasks(inputs.calls()),
        running: remembered.tasks,
    }
}
