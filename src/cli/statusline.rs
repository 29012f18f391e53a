//! `ctxplan statusline`

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::adapter::strip_str;
use anyhow::Context;
use jiff::tz::TimeZone;

use super::host::{self, Host, client};
use crate::query::status::{Status, StatusInput};
use crate::report::bar::status_line;
use crate::session::{Selector, Session};

#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  In ~/.claude/settings.json:
  {"statusLine": {"type": "command", "command": "ctxplan statusline"}}"#)]
pub(crate) struct Args {
    /// Read this session, by its file, id or name, in place of the JSON on standard input
    #[arg(long, short, value_name = "SESSION")]
    session: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let zone = &TimeZone::system();
    // A person asked for this, so a fault is an error like any other.
    if let Some(name) = &args.session {
        let session = Session::open(&host.options(), &Selector::Named(name.clone()))?;
        let status = StatusInput::default().status(&ManuallyDrop::new(session));
        host::print(status_line(&status, zone) + "\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    // The client is given a line whatever goes wrong, with as many figures as are known.
    let input = client::harmlessly(client::message).map(|it| StatusInput::new(&it));
    let whole = (input.as_ref()).and_then(|input| client::harmlessly(|| status(input, host)));
    let status = whole.unwrap_or_else(|| input.unwrap_or_default().partial_status());
    let mut line = status_line(&status, zone);
    // The client reads a pipe and draws the colours itself, so whether this is a terminal says
    // nothing.
    let no_color = host.machine.variables.get("NO_COLOR");
    if no_color.is_some_and(|value| !value.is_empty()) {
        line = strip_str(&line).to_string();
    }
    _ = writeln!(io::stdout(), "{line}");
    Ok(ExitCode::SUCCESS)
}

fn status(input: &StatusInput, host: &Host) -> anyhow::Result<Status> {
    let mut options = host.options();
    options.overrides = input.overrides.clone();
    if let Some(cwd) = &input.cwd {
        options.cwd = host.path(cwd);
    }
    let transcript = input.transcript.as_ref();
    let path = host.path(transcript.context("the input has no `transcript_path`")?);
    // A session has no transcript until its first prompt.
    let selector = match path.metadata() {
        Ok(file) if file.len() > 0 => Selector::Named(path),
        _ => Selector::Fresh,
    };
    // The exit frees it sooner than a drop would.
    let session = ManuallyDrop::new(Session::open(&options, &selector)?);
    Ok(input.status(&session))
}
