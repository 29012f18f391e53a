//! What the user can do about a window: the options, what each costs, and the one to choose.

pub(crate) mod cache;
pub(crate) mod choice;
pub(crate) mod cost;
mod options;
pub(crate) mod pause;

use schemars::JsonSchema;
use serde::Serialize;

use self::cache::Cache;
use self::choice::Choice;
use self::cost::Cost;
pub(crate) use self::options::PlanInput;
use self::pause::Pause;
use super::audit;
use super::audit::advice::Suggestion;
use super::compact::CompactionLoop;
use super::context::Fill;
use crate::compact::PromptRange;
use crate::session::Session;
use crate::spec::prices::PriceSource;
use crate::tokens::Tokens;
use crate::window::pace::StepsLeft;
use crate::workspace::Limits;

/// The options that are open, and the one to choose.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// Carrying on comes first.
    pub options: Vec<PlanOption>,
    pub choice: Choice,
    /// The room as it is, in steps, if the last turn is a long one.
    pub steps_left: Option<StepsLeft>,
    pub cache: Cache,
    pub pause: Option<Pause>,
    pub looping: Option<CompactionLoop>,
    /// What `audit` would advise on this session alone.
    pub advice: Vec<Suggestion>,
    /// None for a model with no price.
    pub price_source: Option<PriceSource>,
    pub limits: Limits,
}

/// `note` is the text of the hand-off note, which a cleared window would start with. `is_warm` sets
/// the state of the cache, in place of what the transcript shows.
pub(crate) fn run(session: &Session, note: &str, is_warm: Option<bool>) -> Plan {
    let spec = session.spec();
    let pause = Pause::new(session);
    let now = session.workspace().machine.now;
    let mut cache = Cache::at(
        pause.as_ref().map_or(now, |pause| pause.resumes_at(now)),
        session,
    );
    cache.is_warm = is_warm.unwrap_or(cache.is_warm);

    let input = PlanInput::new(session, spec.count(note));
    let mut options = input.options(&cache);
    // A move that makes the window larger is offered only where it gets round a usage limit.
    let tokens = session.window().tokens();
    options.retain(|option| match option.action {
        Action::Continue => true,
        Action::SwitchModel | Action::Clear if pause.is_some() => true,
        _ => option.tokens <= tokens,
    });
    Plan {
        choice: choice::choose(
            &options,
            session.workspace().limits.ceiling(),
            &cache,
            pause.as_ref(),
        ),
        options,
        steps_left: Fill::new(session).steps_left,
        cache,
        pause,
        looping: CompactionLoop::find(session, &input.whole),
        advice: audit::of_session(session),
        price_source: session.prices().source(&spec.model.name),
        limits: session.workspace().limits,
    }
}

impl Plan {
    pub(crate) fn get(&self, action: Action) -> Option<&PlanOption> {
        find(&self.options, action)
    }

    pub(crate) fn recommended(&self) -> &PlanOption {
        self.get(self.choice.action).unwrap_or(&self.options[0])
    }

    /// Whether the recommended option needs a model that a usage limit still holds back.
    pub(crate) fn must_wait(&self) -> bool {
        let is_held = self
            .pause
            .as_ref()
            .is_some_and(|pause| !pause.is_over && !pause.is_on_other_family);
        is_held && !matches!(self.choice.action, Action::Clear | Action::SwitchModel)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    Continue,
    Compact,
    CompactInstantly,
    SummarizePart,
    Rewind,
    Clear,
    SwitchModel,
}

/// What an action is applied to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Window,
    /// What is summarized, with what to type and what to tell the summary.
    Summary {
        range: PromptRange,
        edge_prompt: Option<String>,
        command: String,
        guidance: String,
    },
    Prompt(usize),
    Model {
        alias: String,
        name: String,
    },
}

/// One thing that the user could do: the window after it, the room in that, what is lost, and what
/// it costs.
#[derive(Clone, Debug)]
pub(crate) struct PlanOption {
    pub action: Action,
    pub target: Target,
    /// The window afterwards.
    pub tokens: Tokens,
    /// The prompts until the next auto-compaction at the pace so far, or until the limit where
    /// there is none.
    pub prompts_left: Option<usize>,
    /// The prompts that are no longer there word for word.
    pub lost_prompts: usize,
    /// Up to the first request afterwards. None for a model with no price.
    pub cost: Option<Cost>,
    /// The prompts after which it has cost less than carrying on, if it ever has.
    pub payback: Option<usize>,
}

impl PlanOption {
    /// What to type in Claude Code.
    pub(crate) fn command(&self) -> Option<String> {
        match &self.target {
            Target::Window => (self.action == Action::Clear).then(|| "/clear".to_owned()),
            Target::Summary { command, .. } => Some(command.clone()),
            Target::Prompt(_) => Some("/rewind".to_owned()),
            Target::Model { alias, .. } => Some(format!("/model {alias}")),
        }
    }
}

pub(crate) fn find(options: &[PlanOption], action: Action) -> Option<&PlanOption> {
    options.iter().find(|option| option.action == action)
}
