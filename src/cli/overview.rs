//! `ctxplan overview`, which is what `ctxplan` alone runs.

use std::process::ExitCode;

use super::flags::SessionFlags;
use super::host::{self, Host};
use super::plan;
use crate::report::json;
use crate::{query, report};

#[derive(Debug, Default, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan                              the project's newest session
  ctxplan overview --session 5e55      another")]
pub(super) struct Args {
    #[command(flatten)]
    session: SessionFlags,
}

pub(super) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let session = args.session.open(host)?;
    let context = query::context::run(&session)?;
    let plan = plan::weigh(&session, None)?;
    host::warn(&session.warnings());
    host.report(
        || json::plan::Plan::new(&context.header, &plan),
        || report::overview::render(&context, &plan, host.view(false)),
    )?;
    Ok(ExitCode::SUCCESS)
}
