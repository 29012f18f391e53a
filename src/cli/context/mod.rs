//! `ctxplan context`

mod watch;

use std::process::ExitCode;

use super::flags::SessionFlags;
use super::host;
use super::host::Host;
use super::html::HtmlFlag;
use crate::compact::CompactRequest;
use crate::query;
use crate::report::{context, json};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan context                            the project's newest session
  ctxplan context --watch                    keep it current in a side pane
  ctxplan context --html window.html         a page to share
  ctxplan context --fresh                    what every new session starts with
  ctxplan context --fresh --read src/a.ts    what reading a file would load
  ctxplan context --agent a6948de8           a subagent's own window
  ctxplan context --fresh --agent Explore    what such a subagent starts with")]
pub(crate) struct Args {
    /// Show every row, not one screen
    #[arg(long, short)]
    all: bool,
    /// Include the text of each item in the JSON or the page
    #[arg(long)]
    text: bool,
    /// Redraw as the session grows, until Ctrl-C; with --json, print a line for each change
    #[arg(long, short, conflicts_with_all = ["fresh", "html"])]
    pub watch: bool,
    #[command(flatten)]
    html: HtmlFlag,
    #[command(flatten)]
    session: SessionFlags,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let host = &host.verbatim(args.text);
    if args.watch {
        return watch::run(args, host);
    }
    let session = args.session.open(host)?;
    let context = query::context::run(&session)?;
    host::warn(&session.warnings());
    if args.html.html.is_some() {
        let forecast = session.forecast(&CompactRequest::default());
        args.html.write(host, &session, &forecast, args.text)?;
    }
    host.report(
        || json::Context::new(&context, args.text),
        || context::render(&context, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
