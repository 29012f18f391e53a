//! `ctxplan sessions`

use std::process::ExitCode;

use super::host::{self, Host};
use crate::report::{json, sessions};
use crate::session::history;
use crate::workspace::{Disk, Reader};

/// The sessions of one project that fit on a screen.
const USUAL_ROWS: usize = 18;

/// List the project's sessions with their name, size and age
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan sessions                this project's latest
  ctxplan sessions --all -n 10    the last ten of any project")]
pub struct Args {
    /// List all sessions of every project
    #[arg(long, short)]
    all: bool,
    /// List only this many, last active first [default: one screen, or all with --all or --json]
    #[arg(long, short = 'n', value_name = "COUNT")]
    limit: Option<usize>,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let reader = Reader::new(Disk);
    let saved =
        host.setup().with_archive(&reader, |archive| if args.all { archive.all() } else { archive.of_project() });
    let (found, faults) = history::overviews(&saved);
    host::warn(faults.iter().map(ToString::to_string).chain(reader.warnings()));
    let most = args.limit.unwrap_or(if args.all || host.json { usize::MAX } else { USUAL_ROWS }).min(found.len());
    host.report(
        || json::sessions::Sessions::of(&found[..most]),
        || sessions::render(&found, most, host.machine.now, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
