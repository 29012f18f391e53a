//! `ctxplan plan`

use std::process::ExitCode;

use jiff::tz::TimeZone;

use super::flags::SessionFlags;
use super::host;
use super::host::Host;
use crate::query::Header;
use crate::query::plan::Plan;
use crate::report::json;
use crate::session::Session;
use crate::{query, report};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan plan                 carry on, compact, rewind, clear or switch model?
  ctxplan plan --cache cold    the same, as it would stand after a break")]
pub(crate) struct Args {
    /// Price the moves for this state of the prompt cache [default: as the transcript shows it]
    #[arg(long, value_name = "STATE")]
    cache: Option<CacheState>,
    /// Show all avoidable weight, not one screen
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    session: SessionFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum CacheState {
    Warm,
    Cold,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let session = args.session.open(host)?;
    let plan = weigh(&session, args.cache.map(|asked| asked == CacheState::Warm))?;
    let header = Header::new(&session);
    host::warn(&session.warnings());
    host.report(
        || json::plan::Plan::new(&header, &plan),
        || report::plan::render(&header, &plan, &TimeZone::system(), host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn weigh(session: &Session, is_warm: Option<bool>) -> anyhow::Result<Plan> {
    anyhow::ensure!(
        !session.workspace().is_subagent(),
        "a subagent takes no commands, so there is no move to weigh; `ctxplan context` and `ctxplan compact` show its window"
    );
    let note = query::handoff::run(session).map(|note| report::handoff::render(&note));
    Ok(query::plan::run(
        session,
        &note.unwrap_or_default(),
        is_warm,
    ))
}
