//! What the hook says at each of Claude Code's events.
//!
//! A compaction's hooks run before the client logs it, and before it logs a rewind that came just
//! before. So the briefing comes with the next prompt, when the transcript is right. Only
//! a compaction in mid-turn, which has no next prompt and can follow no rewind, is answered at
//! once. The plugin's module knows the last message, and so need not wait.

mod plugin;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Context;
use path_clean::PathClean;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::plugin::PluginAnswer;
use self::plugin::PluginInput;
use crate::briefing::Briefing;
use crate::compact::{CompactRequest, Delivery, Source};
use crate::files::{Disk, Reader};
use crate::session::{Options, Session};
use crate::transcript::hook::TailSearch;
use crate::transcript::{Error, Transcript, TranscriptAt, hook};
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
    Brief {
        briefing: Box<Briefing>,
        event: &'static str,
    },
    ForPlugin(Box<PluginAnswer>),
}

/// None where the hook has nothing to say.
pub(crate) fn run(message: &Value, options: &Options) -> anyhow::Result<Option<HookAnswer>> {
    if message["hook_event_name"] == plugin::EVENT {
        let answer = plugin::run(&PluginInput::deserialize(message)?, options)?;
        return Ok(answer.map(|answer| HookAnswer::ForPlugin(Box::new(answer))));
    }
    let input = HookInput::deserialize(message).context("the input is not a hook's")?;
    let variables = &options.machine.variables;
    let path = options.cwd.join(&input.transcript_path);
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
        hook::wait_for(&mut transcript, |transcript| {
            hook::has_reached(transcript, prompt_id)
        })?;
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
    Ok(brief(briefing, SESSION_START))
}

/// The session up to `end`, and how a hook briefs it.
fn open(transcript: Transcript, end: usize, options: &Options) -> (Session, Delivery) {
    let transcript = TranscriptAt::new(Rc::new(transcript), end);
    let session = Session::at(
        options,
        Rc::new(Reader::new(Disk)),
        transcript,
        Source::Disk,
    );
    let delivery = Delivery {
        is_by_hook: true,
        is_always_instant: false,
        ..session.delivery().unwrap_or_default()
    };
    (session, delivery)
}

fn brief(briefing: Option<Briefing>, event: &'static str) -> Option<HookAnswer> {
    let briefing = Box::new(briefing?);
    Some(HookAnswer::Brief { briefing, event })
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
        has_waited = hook::wait_for(&mut Transcript::open_from(path, offset)?, |end| {
            !hook::shows_queued_prompt(end)
        })?;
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
    Ok(brief(session.late_briefing(delivery), PROMPT_SUBMIT))
}

fn workspace(input: &HookInput, options: &Options) -> Workspace {
    // The input's `cwd` follows the shell, and the settings are those of the folder in which the
    // session started.
    let start = options.machine.variables.get("CLAUDE_PROJECT_DIR");
    let start = start.map(PathBuf::from).or(input.cwd.clone());
    let start = options.cwd.join(start.unwrap_or_default()).clean();
    Workspace::on_disk(&options.machine, &start, Overrides::default())
}
