//! What the hook says at each of Claude Code's events.
//!
//! A compaction's hooks run before the client logs it, and before it logs a rewind that came just
//! before. So the briefing comes with the next prompt, when the transcript is right. Only
//! a compaction in mid-turn, which has no next prompt and can follow no rewind, is answered at
//! once. The plugin's module knows the last message, and so need not wait.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Context;
use path_clean::PathClean;
use serde::Deserialize;
use serde_json::Value;

use crate::briefing::Briefing;
use crate::compact::{CompactRequest, Delivery, Forecast, Source};
use crate::files::{Disk, Reader};
use crate::query::bar::Bar;
use crate::session::{Options, Selector, Session};
use crate::spec::ClientVersion;
use crate::tokens::Tokens;
use crate::transcript::hook::{self, TailSearch};
use crate::transcript::{Error, Transcript, TranscriptAt};
use crate::workspace::{Hook, Overrides, Workspace, hooks};

const SESSION_START: &str = "SessionStart";

const PROMPT_SUBMIT: &str = "UserPromptSubmit";

const PRE_COMPACT: &str = "PreCompact";

/// The plugin's module sets this while the hooks of a compaction run: to `LATER` if it will ask for
/// the briefing at the next prompt, and else because it has given one.
const BRIEFED_VARIABLE: &str = "CTXPLAN_BRIEFED";

const LATER: &str = "later";

/// What the client tells a hook.
#[derive(Debug, Deserialize)]
struct HookInput {
    hook_event_name: String,
    source: Option<String>,
    transcript_path: PathBuf,
    cwd: Option<PathBuf>,
    /// The turn that the client is in. `/compact` has one of its own.
    prompt_id: Option<String>,
    /// Set where the event is a subagent's, to which the user said nothing.
    agent_id: Option<String>,
}

#[derive(Debug)]
pub(crate) enum HookAnswer {
    /// Ask the summary to keep the user's instructions.
    GuideSummary,
    /// Tell the user that the briefing will come with their next prompt.
    Promise,
    /// With the name of the event that it answers.
    Brief(Box<Briefing>, &'static str),
    ForPlugin(Box<PluginAnswer>),
}

/// None where the hook has nothing to say.
pub(crate) fn run(message: &Value, options: &Options) -> anyhow::Result<Option<HookAnswer>> {
    if message["hook_event_name"] == PLUGIN_EVENT {
        return Ok(for_plugin(PluginInput::deserialize(message)?, options)?);
    }
    let input = HookInput::deserialize(message).context("the input is not a hook's")?;
    let variables = &options.machine.variables;
    let path = options.cwd.join(&input.transcript_path);
    // Most events need neither, and the hook runs at every prompt.
    let workspace = LazyCell::new(|| workspace(&input, options));
    let installed = LazyCell::new(|| hooks::of_ctxplan(&workspace));
    let briefed = variables.get(BRIEFED_VARIABLE).map_or("", String::as_str);
    let is_briefed = !["", LATER].contains(&briefed);
    let is_of_plugin = variables.contains_key("CLAUDE_PLUGIN_ROOT");
    let answer = match (input.hook_event_name.as_str(), input.source.as_deref()) {
        _ if input.agent_id.is_some() => None,
        (PRE_COMPACT, _) => Some(HookAnswer::GuideSummary),
        (SESSION_START, Some("compact"))
            if !is_briefed && workspace.settings.briefing_budget() != Some(0) =>
        {
            // Where nothing runs at a prompt, waiting would be in vain. The plugin's hooks don't.
            let runs_at_prompts = briefed == LATER
                || (installed.is_empty() && !is_of_plugin)
                || installed.iter().any(|hook| hook.event == PROMPT_SUBMIT);
            after_compaction(&path, input.prompt_id.as_deref(), runs_at_prompts, options)?
        }
        (PROMPT_SUBMIT, _) => before_prompt(&path, options)?,
        _ => None,
    };
    // Where the plugin and the settings both run the hook, the plugin's run keeps quiet.
    let is_in_settings = |hook: &Hook| !hook.is_of_plugin && hook.event == input.hook_event_name;
    let is_repeat = answer.is_some() && is_of_plugin && installed.iter().any(is_in_settings);
    Ok(if is_repeat { None } else { answer })
}

fn after_compaction(
    path: &Path,
    prompt_id: Option<&str>,
    can_wait: bool,
    options: &Options,
) -> Result<Option<HookAnswer>, Error> {
    let mut transcript = Transcript::open(path)?;
    if let Some(prompt_id) = prompt_id {
        hook::wait_for(&mut transcript, |it| hook::has_reached(it, prompt_id))?;
    }
    let is_in_turn = hook::is_in_turn(&transcript, prompt_id);
    if can_wait && !is_in_turn {
        return Ok(transcript.has_messages().then_some(HookAnswer::Promise));
    }
    let end = if is_in_turn {
        transcript.end()
    } else {
        hook::answered_end(&transcript)
    };
    let (session, delivery) = open(transcript, end, options);
    let replayed = session.replayed();
    // Now and then the compaction is on disk already, and then there is nothing left to forecast.
    let is_logged = replayed.compaction.is_some()
        && !replayed.has_request()
        && !replayed.pieces().any(|piece| hook::is_briefing(piece));
    let briefing = if is_logged {
        session.late_briefing(delivery)
    } else {
        let request = CompactRequest {
            delivery: Some(delivery),
            ..CompactRequest::default()
        };
        session.forecast(&request).briefing
    };
    Ok(briefing.map(|it| HookAnswer::Brief(Box::new(it), SESSION_START)))
}

/// The session up to `end`, and how a hook briefs it.
fn open(transcript: Transcript, end: usize, options: &Options) -> (Session, Delivery) {
    let transcript = TranscriptAt::new(Rc::new(transcript), end);
    let reader = Rc::new(Reader::new(Disk));
    let session = Session::at(options, reader, transcript, Source::Disk);
    let delivery = Delivery {
        is_by_hook: true,
        is_always_instant: false,
        ..session.delivery().unwrap_or_default()
    };
    (session, delivery)
}

/// This runs at every prompt, so it reads only the end of the transcript unless a briefing is due.
fn before_prompt(path: &Path, options: &Options) -> Result<Option<HookAnswer>, Error> {
    // A session has no transcript until its first prompt.
    if !path.exists() {
        return Ok(None);
    }
    let mut tail = TailSearch::new(path)?;
    // A prompt that was typed during `/compact` is sent before the compaction is on disk.
    let mut has_waited = false;
    if let Some(offset) = tail.queue {
        let mut end = Transcript::open_from(path, offset)?;
        has_waited = hook::wait_for(&mut end, |end| !hook::shows_queued_prompt(end))?;
        tail = TailSearch::new(path)?;
    }
    let Some(offset) = tail.compaction else {
        return Ok(None);
    };
    if !hook::is_owed_briefing(&Transcript::open_from(path, offset)?) {
        return Ok(None);
    }
    let transcript = Transcript::open(path)?;
    // Of several such prompts, the first has waited and has briefed, although that is not on disk
    // yet either.
    if !hook::is_owed_briefing(&transcript) || hook::has_queued_several(&transcript) && !has_waited
    {
        return Ok(None);
    }
    let end = hook::answered_end(&transcript);
    let (session, delivery) = open(transcript, end, options);
    let briefing = session.late_briefing(delivery);
    Ok(briefing.map(|it| HookAnswer::Brief(Box::new(it), PROMPT_SUBMIT)))
}

fn workspace(input: &HookInput, options: &Options) -> Workspace {
    // The input's `cwd` follows the shell, and the settings are those of the folder in which the
    // session started.
    let start = options.machine.variables.get("CLAUDE_PROJECT_DIR");
    let start = start.map(PathBuf::from).or(input.cwd.clone());
    let start = options.cwd.join(start.unwrap_or_default()).clean();
    Workspace::on_disk(&options.machine, &start, Overrides::default())
}

/// The name of the module's event, which no hook has.
const PLUGIN_EVENT: &str = "session.compact";

/// What the plugin's module asks just before a compaction.
#[derive(Debug, Deserialize)]
struct PluginInput {
    session_id: PathBuf,
    version: Option<ClientVersion>,
    /// What follows `/compact`.
    #[serde(default)]
    instructions: String,
    is_automatic: bool,
    /// The id of the last message, as the client has it in memory.
    last_row: String,
    budget: Option<f64>,
    #[serde(default)]
    instant: bool,
}

#[derive(Debug)]
pub(crate) struct PluginAnswer {
    pub forecast: Forecast,
    pub bar: Bar,
    /// What to tell the summary.
    pub focus: Option<String>,
    pub is_automatic: bool,
}

/// The briefing, and whether it is to stand alone.
fn for_plugin(input: PluginInput, options: &Options) -> Result<Option<HookAnswer>, Error> {
    let reader = Rc::new(Reader::new(Disk));
    let Some((mut file, _)) = options.find(&reader, &Selector::Named(input.session_id))? else {
        return Ok(None);
    };
    // A briefing that lacks the last steps would mislead, and the hook gives one later.
    let Some(end) = hook::end_at(&mut file, &input.last_row)? else {
        return Ok(None);
    };
    let transcript = TranscriptAt::new(Rc::new(file), end);

    let mut options = options.clone();
    options.overrides.version = input.version;
    let (is_instant, focus) = hook::split_instructions(&input.instructions);
    let usual = Delivery::default();
    let request = CompactRequest {
        focus,
        is_automatic: input.is_automatic,
        delivery: Some(Delivery {
            budget: input.budget.map_or(usual.budget, |budget| budget as Tokens),
            is_always_instant: is_instant || input.instant,
            ..usual
        }),
        ..CompactRequest::default()
    };
    let session = Session::at(&options, reader, transcript, Source::Disk);
    let forecast = session.forecast(&request);
    Ok(Some(HookAnswer::ForPlugin(Box::new(PluginAnswer {
        bar: Bar::after(&session, &forecast),
        forecast,
        focus: request.focus,
        is_automatic: input.is_automatic,
    }))))
}
