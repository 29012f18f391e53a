//! `ctxplan sessions`

use std::collections::HashSet;
use std::process::ExitCode;

use super::host::{self, Host};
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
    let view = host.view(args.all);
    // A program has no screen to fit, and would not see that rows are missing.
    let is_whole = args.all || host.json;
    let usual = if is_whole { usize::MAX } else { USUAL_ROWS };
    let limit = args.limit.unwrap_or(usual);
    let prices = host.prices(None)?;
    let (found, unread, bill) = host.options().with_store(&reader, |store| {
        let mut files = if args.all {
            store.all()
        } else {
            store.of_project()
        };
        let (found, mut warnings) = overviews(store, files.clone(), limit);
        // Short of the limit, the other transcripts were read and hold no conversation.
        let is_cut = found.len() == limit;
        let unread = if is_cut { files.len() - limit } else { 0 };
        // A fork's parent pays for what the two share.
        let mut ids: HashSet<_> = found.iter().map(|it| &it.metadata.id).collect();
        ids.extend(found.iter().flat_map(|it| &it.parent));
        files.retain(|file| ids.contains(&file.id()));
        let bill = Bill::read(&store.with_subagents(files), prices, ALL_TIME, false);
        warnings.retain(|warning| !bill.warnings.contains(warning));
        host::warn(&bill.warnings);
        host::warn(&warnings);
        (found, unread, bill)
    });
    let costs = bill.by_session();
    host::warn(&reader.warnings());
    host.report(
        || json::sessions::Sessions::new(&found, &costs),
        || sessions::render(&found, &costs, unread, host.machine.now, view),
    )?;
    Ok(ExitCode::SUCCESS)
}
