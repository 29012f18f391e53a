//! `ctxplan hook`
//!
//! A compaction's hooks run before the client logs it, and before it logs a rewind that came just before. So the
//! user's prompts come back with the next prompt, when the transcript is right. Only a compaction in mid-turn, which
//! has no next prompt and can follow no rewind, is answered at once.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use serde::Deserialize;

use super::host::{self, Host, client};
use crate::plan::record::{Record, SUMMARY_REQUEST};
use crate::report::hook::Answer;
use crate::rules::Rules;
use crate::session::Transcript;
use crate::session::hook::Tail;
use crate::workspace::{Disk, Hook, Known, Project, Reader, Settings, Workspace};

const SESSION_START: &str = "SessionStart";
const PROMPT_SUBMIT: &str = "UserPromptSubmit";
const PRE_COMPACT: &str = "PreCompact";

/// The client writes its transcript about ten times a second. This outlasts two such delays.
const POLLS: usize = 12;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Give Claude your own prompts again after each compaction
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  In .claude/settings.json, unless you use the plugin:
    {"hooks": {
      "PreCompact": [{"hooks": [{"type": "command", "command": "ctxplan hook"}]}],
      "SessionStart": [{"matcher": "compact", "hooks": [{"type": "command", "command": "ctxplan hook"}]}],
      "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "ctxplan hook"}]}]}}"#)]
pub struct Args {}

/// What the client tells a hook.
#[derive(Debug, Deserialize)]
struct Call {
    hook_event_name: String,
    source: Option<String>,
    transcript_path: PathBuf,
    cwd: Option<PathBuf>,
    /// The turn that the client is in. `/compact` has one of its own.
    prompt_id: Option<String>,
    /// Set where the event is a subagent's, to which the user said nothing.
    agent_id: Option<String>,
}

pub fn run(_: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    client::harmlessly(|| {
        let call: Call = client::message()?;
        let path = host.path(&call.transcript_path);
        let answer = match (call.hook_event_name.as_str(), call.source.as_deref()) {
            _ if call.agent_id.is_some() => None,
            (PRE_COMPACT, _) => {
                if !call.is_repeat(host) {
                    host::print(format_args!("{SUMMARY_REQUEST}\n"))?;
                }
                None
            }
            (SESSION_START, Some("compact")) => call.after_compaction(&path, host)?,
            (PROMPT_SUBMIT, _) => before_prompt(&path)?,
            _ => None,
        };
        if let Some(answer) = answer.filter(|_| !call.is_repeat(host)) {
            host::print_json(&answer)?;
        }
        Ok(())
    });
    Ok(ExitCode::SUCCESS)
}

impl Call {
    fn after_compaction(&self, path: &Path, host: &Host) -> anyhow::Result<Option<Answer>> {
        let mut transcript = Transcript::open(path)?;
        let prompt_id = self.prompt_id.as_deref();
        if let Some(prompt_id) = prompt_id {
            wait_for(&mut transcript, |transcript| transcript.has_reached(prompt_id))?;
        }
        let is_in_turn = transcript.is_in_turn(prompt_id);
        let end = if is_in_turn { transcript.end() } else { transcript.answered_end() };
        let Some(record) = Record::new(&transcript.prompts(end), is_in_turn) else { return Ok(None) };
        let can_wait = !is_in_turn && self.runs_at_prompts(host);
        Ok(Some(if can_wait { Answer::promising() } else { Answer::restoring(record, SESSION_START) }))
    }

    /// False where the hook is seen to be set up for other events only, so that waiting would restore nothing.
    fn runs_at_prompts(&self, host: &Host) -> bool {
        let hooks = self.installed(host);
        hooks.is_empty() || hooks.iter().any(|hook| hook.event == PROMPT_SUBMIT)
    }

    /// Whether this is the plugin's run, and the settings run the hook at the same event too.
    fn is_repeat(&self, host: &Host) -> bool {
        let is_in_settings = |hook: &Hook| !hook.is_of_plugin && hook.event == self.hook_event_name;
        host.machine.variables.contains_key("CLAUDE_PLUGIN_ROOT") && self.installed(host).iter().any(is_in_settings)
    }

    /// Builds no scene: a fault in `.ctxplan.yaml` must not cost an instruction.
    fn installed(&self, host: &Host) -> Vec<Hook> {
        // `cwd` follows the shell, and the settings are those of the folder in which the session started.
        let start = host.machine.variables.get("CLAUDE_PROJECT_DIR").map(PathBuf::from).or(self.cwd.clone());
        let reader = Rc::new(Reader::new(Disk));
        let project = Project::around(&reader, &host.path(&start.unwrap_or_default()));
        let settings = Settings::load(&reader, &host.machine, &project);
        let rules = Rules::new(Rules::newest_client(), None);
        Workspace::new(reader, host.machine.clone(), project, settings, rules, Known::default()).ctxplan_hooks()
    }
}

/// This runs at every prompt, so it reads only the end of the transcript unless the record is due.
fn before_prompt(path: &Path) -> anyhow::Result<Option<Answer>> {
    // A session has no transcript until its first prompt.
    if !path.exists() {
        return Ok(None);
    }
    let mut tail = Tail::search(path)?;
    // A prompt that was typed during `/compact` is sent before the compaction is on disk.
    let mut has_waited = false;
    if let Some(offset) = tail.queue {
        has_waited = wait_for(&mut Transcript::open_from(path, offset)?, |end| !end.shows_queued_prompt())?;
        tail = Tail::search(path)?;
    }
    let Some(offset) = tail.compaction else { return Ok(None) };
    if !Transcript::open_from(path, offset)?.is_owed_record() {
        return Ok(None);
    }
    let transcript = Transcript::open(path)?;
    // Of several such prompts, the first has waited and has restored, although that is not on disk yet either.
    if !transcript.is_owed_record() || transcript.has_queued_several() && !has_waited {
        return Ok(None);
    }
    let record = Record::new(&transcript.owed_prompts(), false);
    Ok(record.map(|record| Answer::restoring(record, PROMPT_SUBMIT)))
}

/// Gives the client a moment to write what `is_current` looks for, and tells whether that was needed.
fn wait_for(transcript: &mut Transcript, is_current: impl Fn(&Transcript) -> bool) -> anyhow::Result<bool> {
    for poll in 0..POLLS {
        if is_current(transcript) {
            return Ok(poll > 0);
        }
        thread::sleep(POLL_INTERVAL);
        transcript.refresh()?;
    }
    Ok(true)
}
