//! `ctxplan sessions`

use std::collections::HashSet;
use std::process::ExitCode;

use super::host;
use super::host::Host;
use crate::files::{Disk, Reader};
use crate::query::bill::{ALL_TIME, Bill};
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
    let usual = if args.all || host.json {
        usize::MAX
    } else {
        USUAL_ROWS
    };
    let limit = args.limit.unwrap_or(usual);
    let prices = host.prices(None)?;
    let (count, (found, warnings), bill) = host.options().with_store(&reader, |store| {
        let mut files = if args.all {
            store.all()
        } else {
            store.of_project()
        };
        let count = files.len();
        let listed = overviews(store, files.clone(), limit);
        // A fork's parent pays for what the two share.
        let ids = listed
            .0
            .iter()
            .flat_map(|it| it.parent.iter().chain([&it.metadata.id]));
        let ids: HashSet<_> = ids.collect();
        files.retain(|file| ids.contains(&file.id()));
        let bill = Bill::read(&store.with_subagents(files), prices, ALL_TIME);
        (count, listed, bill)
    });
    host::warn(&[warnings, reader.warnings()].concat());
    let costs = bill.by_session();
    let unread = if found.len() == limit {
        count - limit
    } else {
        0
    };
    host.report(
        || json::sessions::Sessions::new(&found, &costs),
        || {
            sessions::render(
                &found,
                &costs,
                unread,
                host.machine.now,
                host.view(args.all),
            )
        },
    )?;
    Ok(ExitCode::SUCCESS)
}
