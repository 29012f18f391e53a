//! `ctxplan statusline`

use std::io;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::adapter::strip_str;
use anyhow::Context;
use jiff::tz::TimeZone;

use super::host::{Host, client};
use super::{flags, host};
use crate::query::{Status, StatusInput, status};
use crate::report::statusline;
use crate::session::{Options, Selector, Session};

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
    if let Some(name) = &args.session {
        let session = flags::open_session(&host.options(), &Selector::Named(name.clone()))?;
        let status = status::run(&session, &StatusInput::default());
        host::print(statusline::render(&status, &TimeZone::system()) + "\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    let status = match client::harmlessly(client::message) {
        Some(message) => {
            let input = StatusInput::new(&message);
            client::harmlessly(|| Ok(status::run(&*open(&input, host)?, &input)))
                .unwrap_or_else(|| input.own_status())
        }
        None => Status {
            is_partial: true,
            ..Status::default()
        },
    };
    let line = statusline::render(&status, &TimeZone::system());
    // The client reads a pipe and draws the colours itself, so whether this is a terminal says
    // nothing.
    let line = if host.refuses_colour() {
        strip_str(&line).to_string()
    } else {
        line
    };
    _ = writeln!(io::stdout(), "{line}");
    Ok(ExitCode::SUCCESS)
}

/// A session has no transcript until its first prompt.
fn open(input: &StatusInput, host: &Host) -> anyhow::Result<ManuallyDrop<Session>> {
    let cwd = input
        .cwd
        .as_ref()
        .map_or_else(|| host.cwd.clone(), |cwd| host.path(cwd));
    let options = Options {
        cwd,
        overrides: input.overrides(),
        ..host.options()
    };
    let path = host.path(
        input
            .transcript
            .as_ref()
            .context("the input has no `transcript_path`")?,
    );
    let has_begun = path.metadata().is_ok_and(|file| file.len() > 0);
    flags::open_session(
        &options,
        &if has_begun {
            Selector::Named(path)
        } else {
            Selector::Fresh
        },
    )
}
