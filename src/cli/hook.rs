//! `ctxplan hook`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use serde::Deserialize;

use super::host::{self, Host, client};
use crate::plan::reminder::Reminder;
use crate::plan::standing;
use crate::report::hook::Answer;
use crate::rules::Rules;
use crate::session::{About, Transcript};
use crate::workspace::{Disk, Known, Project, Reader, Settings, Workspace};

/// Give Claude your standing chat instructions again after a compaction
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  In .claude/settings.json, unless you use the plugin:
  {"hooks": {"SessionStart": [{"matcher": "compact", "hooks": [
    {"type": "command", "command": "ctxplan hook"}]}]}}"#)]
pub struct Args {}

/// What the client tells a hook.
#[derive(Debug, Deserialize)]
struct Call {
    hook_event_name: String,
    source: Option<String>,
    transcript_path: PathBuf,
}

impl Call {
    fn follows_compaction(&self) -> bool {
        self.hook_event_name == "SessionStart" && self.source.as_deref() == Some("compact")
    }
}

pub fn run(_: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    client::harmlessly(|| {
        let call: Call = client::message()?;
        if call.follows_compaction()
            && let Some(answer) = answer(&call.transcript_path, host)?
        {
            host::print_json(&answer)?;
        }
        Ok(())
    });
    Ok(ExitCode::SUCCESS)
}

/// Builds no scene: the new window may be half on disk, and a fault in `.ctxplan.yaml` must not cost an instruction.
fn answer(path: &Path, host: &Host) -> anyhow::Result<Option<Answer>> {
    let transcript = Transcript::open(&host.path(path))?;
    let workspace = workspace(transcript.about(transcript.end()), host);
    let standing = standing::only_in_chat(&transcript.prompts(transcript.end()), &workspace.start_files());
    Ok(Reminder::of(&standing, &workspace.rules).as_ref().map(Answer::of))
}

fn workspace(about: About, host: &Host) -> Workspace {
    let reader = Rc::new(Reader::new(Disk));
    let project = Project { added: about.added, ..Project::around(&reader, about.cwd.as_ref().unwrap_or(&host.cwd)) };
    let settings = Settings::load(&reader, &host.machine, &project);
    let rules = Rules::new(about.version.unwrap_or_else(Rules::newest_client), about.model.as_deref());
    Workspace::new(reader, host.machine.clone(), project, settings, rules, Known::default())
}
