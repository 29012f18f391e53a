//! The JSON of `ctxplan plan`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Preamble, rounded};
use crate::compact::PromptRange;
use crate::query::audit::advice::{Saving, Suggestion};
use crate::query::audit::unused::Switch;
use crate::query::compact::CompactionLoop;
use crate::query::plan::cost::Cache;
use crate::query::plan::{Action, PlanOption, Reason};
use crate::query::{Header, plan};
use crate::report;
use crate::spec::prices::PriceSource;
use crate::text::{format, paths};
use crate::tokens::Tokens;

/// The output of `ctxplan plan --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Plan {
    #[serde(flatten)]
    pub preamble: Preamble,
    /// The options that are open, of which one is recommended.
    pub options: Vec<Choice>,
    pub reason: Reason,
    /// The recommendation in a sentence.
    pub advice: String,
    /// Null unless the session stands at a usage limit.
    pub pause: Option<Pause>,
    pub cache: Cache,
    /// The month of the list prices of the session's model, if it has any.
    pub prices_dated: Option<String>,
    pub avoidable: Vec<Weight>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Choice {
    pub action: Action,
    /// The window afterwards.
    pub tokens: Tokens,
    /// Up to the first request afterwards, at list prices. Null for a model with no price.
    pub cost_usd: Option<f64>,
    pub recommended: bool,
    pub cost_warm_usd: Option<f64>,
    pub cost_cold_usd: Option<f64>,
    /// Until the next auto-compaction. Null until the session shows a pace.
    pub prompts_left: Option<usize>,
    /// Null if it never pays back, or has no price.
    pub payback_prompts: Option<usize>,
    pub lost_prompts: usize,
    /// What to type in Claude Code.
    pub command: Option<String>,
    /// The prompt that a rewind or a partial summary starts at.
    pub from: Option<usize>,
    /// The prompt that a partial summary ends before.
    pub up_to: Option<usize>,
    /// The model that a switch leads to.
    pub model: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Pause {
    /// `five_hour`, `seven_day`, `seven_day_opus`, `seven_day_sonnet`, `overage` or `unknown`.
    pub limit: String,
    #[schemars(with = "Option<String>")]
    pub resets_at: Option<Timestamp>,
    pub continues_by_itself: bool,
    pub why: String,
    pub has_reset: bool,
    pub other_model_helps: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Weight {
    pub kind: WeightKind,
    pub tokens: Tokens,
    pub path: Option<String>,
    pub message: String,
    pub remedy: String,
    /// What it would have saved this session. Null for a loop.
    pub saves_usd: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WeightKind {
    CompactionLoop,
    Threshold,
    ShortCache,
    ColdReturn,
    UnusedServer,
    UnusedListing,
    Hook,
    Model,
    FastMode,
    ScheduledTask,
    ModelSwitches,
}

impl Plan {
    pub(crate) fn new(header: &Header, plan: &plan::Plan) -> Self {
        let pause = plan.pause.as_ref().map(|pause| {
            let limit = pause.hit.limit.as_ref();
            Pause {
                limit: limit.map_or("unknown", |limit| &limit.id).to_owned(),
                resets_at: pause.hit.resets_at,
                continues_by_itself: pause.auto_continue.continues(),
                why: report::plan::pause_reason(header, pause),
                has_reset: pause.is_over,
                other_model_helps: pause.family().is_some(),
            }
        });
        let options = plan.options.iter().map(|option| Choice::new(plan, option));
        let month = plan.price_source.and_then(PriceSource::month);
        let looping = plan.looping.iter().map(|it| Weight::of_loop(header, it));
        Self {
            preamble: Preamble::new(header),
            options: options.collect(),
            reason: plan.reason,
            advice: report::plan::recommendation(plan),
            pause,
            cache: plan.cache,
            prices_dated: month.map(str::to_owned),
            avoidable: looping.chain(plan.advice.iter().map(Weight::new)).collect(),
        }
    }
}

impl Choice {
    fn new(plan: &plan::Plan, option: &PlanOption) -> Self {
        let (from, up_to) = match option.range {
            PromptRange::All => (None, None),
            PromptRange::From(prompt) => (Some(prompt), None),
            PromptRange::UpTo(prompt) => (None, Some(prompt)),
        };
        Self {
            action: option.action,
            tokens: option.tokens,
            cost_usd: option.cost_when(plan.cache.is_warm).map(rounded),
            recommended: option.action == plan.best.action,
            cost_warm_usd: option.cost_when(true).map(rounded),
            cost_cold_usd: option.cost_when(false).map(rounded),
            prompts_left: option.prompts_left,
            payback_prompts: option.payback,
            lost_prompts: option.lost_prompts,
            // It can quote the session, and may be pasted into a terminal.
            command: option.command.as_deref().map(format::sanitize),
            from,
            up_to,
            model: option.switch.as_ref().map(|(_, to, _)| to.name.clone()),
        }
    }
}

impl Weight {
    fn of_loop(header: &Header, found: &CompactionLoop) -> Self {
        let (message, remedy) = report::compact::looping(header, found);
        let cause = found.cause.as_ref();
        let path = cause.and_then(|(piece, _)| piece.path.as_deref());
        Self {
            kind: WeightKind::CompactionLoop,
            tokens: found.tokens,
            path: path.map(paths::native),
            message,
            remedy: remedy.to_owned(),
            saves_usd: None,
        }
    }

    fn new(advice: &Suggestion) -> Self {
        let (kind, tokens) = match &advice.change {
            Saving::Threshold { at, .. } => (WeightKind::Threshold, *at),
            Saving::LongCache { .. } => (WeightKind::ShortCache, 0),
            Saving::Breaks { .. } => (WeightKind::ColdReturn, 0),
            Saving::Unused(group) if matches!(group.switch, Switch::Server(_)) => {
                (WeightKind::UnusedServer, group.tokens())
            }
            Saving::Unused(group) => (WeightKind::UnusedListing, group.tokens()),
            Saving::Model { .. } | Saving::Scripted { .. } => (WeightKind::Model, 0),
            Saving::FastMode { .. } => (WeightKind::FastMode, 0),
            Saving::Scheduled { .. } => (WeightKind::ScheduledTask, 0),
            Saving::Switching { .. } => (WeightKind::ModelSwitches, 0),
            Saving::NoisyHook { output, .. } => (WeightKind::Hook, output.tokens),
        };
        let words = report::audit::advice::AdviceText::new(advice, false);
        Self {
            kind,
            tokens,
            path: None,
            message: words.message,
            remedy: words.command,
            saves_usd: Some(rounded(advice.saves)),
        }
    }
}
