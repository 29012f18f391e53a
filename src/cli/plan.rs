//! `ctxplan plan`, and its short form, which is `ctxplan` alone.

use std::process::ExitCode;

use jiff::tz::TimeZone;

use super::flags::SessionFlags;
use super::host::{self, Host};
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
    /// Show all advice, not one screen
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

pub(super) fn run_short(flags: &SessionFlags, host: &Host) -> anyhow::Result<ExitCode> {
    let session = flags.open(host)?;
    let context = query::context::run(&session)?;
    let plan = weigh(&session, None)?;
    host::warn(&session.warnings());
    host.report(
        || json::plan::Plan::new(&context.header, &plan),
        || report::plan::render_short(&context, &plan, host.view(false)),
    )?;
    Ok(ExitCode::SUCCESS)
}

fn weigh(session: &Session, is_warm: Option<bool>) -> anyhow::Result<Plan> {
    anyhow::ensure!(
        !session.workspace().is_subagent(),
        "a subagent takes no commands, so there is no move to weigh; `ctxplan context` and \
         `ctxplan compact` show its window"
    );
    // A cleared window starts with the note, so its wording decides that option's size.
    let note = query::handoff::run(session).map(|note| report::handoff::render(&note));
    let note = note.unwrap_or_default();
    Ok(query::plan::run(session, &note, is_warm))
}
