//! `ctxplan sessions`

use std::process::ExitCode;

use super::host;
use super::host::Host;
use crate::files::{Disk, Reader};
use crate::report::{json, sessions};
use crate::transcript::overviews;

/// The sessions of one project that fit on a screen.
const USUAL_ROWS: usize = 18;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan sessions                this project's latest
  ctxplan sessions --all -n 10    the last ten of any project")]
pub(crate) struct Args {
    /// List all sessions of every project
    #[arg(long, short)]
    all: bool,
    /// List only this many, last active first [default: one screen, or all with --all or --json]
    #[arg(long, short = 'n', value_name = "COUNT")]
    limit: Option<usize>,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let reader = Reader::new(Disk);
    let files = host.options().with_store(&reader, |store| {
        if args.all {
            store.all()
        } else {
            store.of_project()
        }
    });
    let (found, warnings) = overviews(&files);
    host::warn(&[warnings, reader.warnings()].concat());
    let max = args
        .limit
        .unwrap_or(if args.all || host.json {
            usize::MAX
        } else {
            USUAL_ROWS
        })
        .min(found.len());
    host.report(
        || json::sessions::Sessions::new(&found[..max]),
        || sessions::render(&found, max, host.machine.now, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
