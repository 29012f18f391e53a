//! What the hook says at each of Claude Code's events.
//!
//! A compaction's hooks run before the client logs it, and before it logs a rewind that came just
//! before. So the user's prompts come back with the next prompt, when the transcript is right. Only
//! a compaction in mid-turn, which has no next prompt and can follow no rewind, is answered at
//! once.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use path_clean::PathClean;
use serde::Deserialize;

use crate::compact::PromptRecord;
use crate::files::Machine;
use crate::transcript::hook::TailSearch;
use crate::transcript::{Error, Transcript, hook, prompts};
use crate::workspace::{Hook, Overrides, Workspace, hooks};

const SESSION_START: &str = "SessionStart";

const PROMPT_SUBMIT: &str = "UserPromptSubmit";

const PRE_COMPACT: &str = "PreCompact";

/// The client writes its transcript about ten times a second. This outlasts two such delays.
const POLLS: usize = 12;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What the client tells a hook.
#[derive(Debug, Deserialize)]
pub(crate) struct HookInput {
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
    /// Tell the user that their prompts will come back with the next one.
    Promise,
    Restore {
        record: PromptRecord,
        event: &'static str,
    },
}

/// None where the hook has nothing to say. `cwd` is the folder that the paths of `input` count
/// from.
pub(crate) fn run(
    input: &HookInput,
    machine: &Machine,
    cwd: &Path,
) -> Result<Option<HookAnswer>, Error> {
    let path = cwd.join(&input.transcript_path);
    let installed = LazyCell::new(|| installed(input, machine, cwd));
    let answer = match (input.hook_event_name.as_str(), input.source.as_deref()) {
        _ if input.agent_id.is_some() => None,
        (PRE_COMPACT, _) => Some(HookAnswer::GuideSummary),
        (SESSION_START, Some("compact")) => {
            // Where the hook is seen to be set up for other events only, waiting would restore
            // nothing.
            let runs_at_prompts =
                || installed.is_empty() || installed.iter().any(|hook| hook.event == PROMPT_SUBMIT);
            after_compaction(&path, input.prompt_id.as_deref(), runs_at_prompts)?
        }
        (PROMPT_SUBMIT, _) => before_prompt(&path)?,
        _ => None,
    };
    // Where the plugin and the settings both run the hook, the plugin's run keeps quiet.
    let is_in_settings = |hook: &Hook| !hook.is_of_plugin && hook.event == input.hook_event_name;
    let is_repeat = answer.is_some()
        && machine.variables.contains_key("CLAUDE_PLUGIN_ROOT")
        && installed.iter().any(is_in_settings);
    Ok(if is_repeat { None } else { answer })
}

fn after_compaction(
    path: &Path,
    prompt_id: Option<&str>,
    runs_at_prompts: impl Fn() -> bool,
) -> Result<Option<HookAnswer>, Error> {
    let mut transcript = Transcript::open(path)?;
    if let Some(prompt_id) = prompt_id {
        wait_for(&mut transcript, |transcript| {
            hook::has_reached(transcript, prompt_id)
        })?;
    }
    let is_in_turn = hook::is_in_turn(&transcript, prompt_id);
    let end = if is_in_turn {
        transcript.end()
    } else {
        hook::answered_end(&transcript)
    };
    let Some(record) = PromptRecord::new(&prompts::read(&transcript, end), is_in_turn) else {
        return Ok(None);
    };
    let can_wait = !is_in_turn && runs_at_prompts();
    Ok(Some(if can_wait {
        HookAnswer::Promise
    } else {
        HookAnswer::Restore {
            record,
            event: SESSION_START,
        }
    }))
}

/// This runs at every prompt, so it reads only the end of the transcript unless the record is due.
fn before_prompt(path: &Path) -> Result<Option<HookAnswer>, Error> {
    // A session has no transcript until its first prompt.
    if !path.exists() {
        return Ok(None);
    }
    let mut tail = TailSearch::new(path)?;
    // A prompt that was typed during `/compact` is sent before the compaction is on disk.
    let mut has_waited = false;
    if let Some(offset) = tail.queue {
        has_waited = wait_for(&mut Transcript::open_from(path, offset)?, |end| {
            !hook::shows_queued_prompt(end)
        })?;
        tail = TailSearch::new(path)?;
    }
    let Some(offset) = tail.compaction else {
        return Ok(None);
    };
    if !hook::is_owed_record(&Transcript::open_from(path, offset)?) {
        return Ok(None);
    }
    let transcript = Transcript::open(path)?;
    // Of several such prompts, the first has waited and has restored, although that is not on disk
    // yet either.
    if !hook::is_owed_record(&transcript) || hook::has_queued_several(&transcript) && !has_waited {
        return Ok(None);
    }
    let record = PromptRecord::new(&hook::owed_prompts(&transcript), false);
    Ok(record.map(|record| HookAnswer::Restore {
        record,
        event: PROMPT_SUBMIT,
    }))
}

/// Gives the client a moment to write what `is_current` looks for, and tells whether that was
/// needed.
fn wait_for(
    transcript: &mut Transcript,
    is_current: impl Fn(&Transcript) -> bool,
) -> Result<bool, Error> {
    for poll in 0..POLLS {
        if is_current(transcript) {
            return Ok(poll > 0);
        }
        thread::sleep(POLL_INTERVAL);
        transcript.refresh()?;
    }
    Ok(true)
}

/// The places where the hook is set up.
fn installed(input: &HookInput, machine: &Machine, cwd: &Path) -> Vec<Hook> {
    // The input's `cwd` follows the shell, and the settings are those of the folder in which the
    // session started.
    let start = machine
        .variables
        .get("CLAUDE_PROJECT_DIR")
        .map(PathBuf::from)
        .or(input.cwd.clone());
    let start = cwd.join(start.unwrap_or_default()).clean();
    hooks::of_ctxplan(&Workspace::on_disk(machine, &start, Overrides::default()))
}
