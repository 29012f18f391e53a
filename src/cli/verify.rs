//! `ctxplan verify`

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use super::host;
use super::host::Host;
use crate::files::{Disk, Reader};
use crate::query::verify;
use crate::report;
use crate::report::json;
use crate::session::Options;
use crate::spec::ClientVersion;
use crate::workspace::Overrides;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
The exit status is 1 if a compaction went against the rules.

Examples:
  ctxplan verify          this project's sessions
  ctxplan verify --all    those of every project")]
pub(crate) struct Args {
    /// Replay the sessions of every project
    #[arg(long, short)]
    all: bool,
    /// Replay one: a transcript's file, or a session's id, the start of one, or its name
    #[arg(long, short, value_name = "SESSION", conflicts_with = "all")]
    session: Option<PathBuf>,
    /// Show every compaction, not one screen
    #[arg(long)]
    every: bool,
    /// Apply the rules of this version, in place of each session's own
    #[arg(long, value_name = "VERSION")]
    client_version: Option<ClientVersion>,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let options = Options {
        overrides: Overrides {
            version: args.client_version,
            ..Overrides::default()
        },
        ..host.options()
    };
    let paths = options.with_store(&Reader::new(Disk), |store| match &args.session {
        Some(name) => store.named(name).map(|transcript| vec![transcript.path]),
        None => {
            let files = if args.all {
                store.all()
            } else {
                store.of_project()
            };
            Ok(files.into_iter().map(|file| file.path).collect())
        }
    })?;
    let progress = host::progress("Replaying", paths.len())?;
    let results = verify::run(&options, &paths, || progress.inc(1));
    progress.finish_and_clear();

    let mut backtests = Vec::new();
    let mut unknown_types = BTreeSet::new();
    for result in results {
        match result {
            Ok(file) => {
                backtests.extend(file.backtests);
                unknown_types.extend(file.unknown_types);
                host::warn(&file.warnings);
            }
            Err(err) if args.session.is_some() => return Err(err.into()),
            Err(err) => host::warn(&[err.warning()]),
        }
    }
    let backtests = verify::merged(backtests);
    host.report(
        || json::verify::Verify::new(&backtests, &unknown_types, paths.len()),
        || {
            report::verify::render(
                &backtests,
                &unknown_types,
                paths.len(),
                host.view(args.every),
            )
        },
    )?;
    Ok(
        if backtests
            .iter()
            .all(|backtest| backtest.surprises.is_empty())
        {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        },
    )
}
