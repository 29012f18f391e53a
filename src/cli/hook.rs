//! `ctxplan hook`

use std::process::ExitCode;

use super::host::{self, Host, client};
use crate::query;
use crate::report;

#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  In .claude/settings.json, unless you use the plugin:
    {"hooks": {
      "PreCompact": [
        {"hooks": [{"type": "command", "command": "ctxplan hook"}]}],
      "SessionStart": [{"matcher": "compact",
        "hooks": [{"type": "command", "command": "ctxplan hook"}]}],
      "UserPromptSubmit": [
        {"hooks": [{"type": "command", "command": "ctxplan hook"}]}]}}"#)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    // A hook that fails must not block the user's prompt or the compaction.
    client::harmlessly(|| {
        if let Some(answer) = query::hook::run(&client::message()?, &host.options())? {
            host::print(report::hook::render(answer))?;
        }
        Ok(())
    });
    Ok(ExitCode::SUCCESS)
}
