//! `ctxplan timeline`

use std::process::ExitCode;

use anyhow::Context;

use super::flags::SessionFlags;
use super::host::{self, Host};
use crate::query::{self, Header};
use crate::report::{json, timeline};
use crate::text::format;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan timeline                the numbers for `compact --from` and `--up-to`
  ctxplan timeline --steps 3      what each request of prompt 3 added
  ctxplan timeline --rewind 12    what a rewind to prompt 12 would not undo")]
pub(crate) struct Args {
    /// List what a rewind to this prompt would not undo
    #[arg(long, value_name = "N")]
    rewind: Option<usize>,
    /// Show each request of this prompt's turn, and what it added
    #[arg(long, value_name = "N", conflicts_with = "rewind")]
    steps: Option<usize>,
    /// Show every prompt and compaction, not one screen
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let session = args.session.open(host)?;
    let answer = query::timeline::run(&session);
    let header = Header::new(&session);
    let target = args.rewind.or(args.steps).map(|asked| {
        let found = answer.entries.iter().find(|it| it.prompt.number == asked);
        let count = format::counted(answer.entries.len(), "prompt");
        found.with_context(|| format!("there is no prompt {asked}: the session has {count}"))
    });
    let target = target.transpose()?;
    let view = host.view(args.all);
    host::warn(&session.warnings());
    host.report(
        || json::timeline::Timeline::new(&header, &answer, args.rewind, args.steps),
        || match target {
            Some(entry) if args.steps.is_some() => timeline::render_steps(&header, entry, view),
            Some(entry) => timeline::render_rewind(&header, &answer, entry, view),
            None => timeline::render(&header, &answer, view),
        },
    )?;
    Ok(ExitCode::SUCCESS)
}
