//! `ctxplan verify`

use std::path::PathBuf;
use std::process::ExitCode;

use super::host::{self, Host};
use crate::files::{Disk, Reader};
use crate::query::verify;
use crate::report::{self, json};
use crate::spec::ClientVersion;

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
    let mut options = host.options();
    options.overrides.version = args.client_version;
    let paths = options.with_store(&Reader::new(Disk), |store| {
        let files = match &args.session {
            Some(name) => return store.named(name).map(|transcript| vec![transcript.path]),
            None if args.all => store.all(),
            None => store.of_project(),
        };
        Ok(files.into_iter().map(|file| file.path).collect())
    })?;
    let progress = host::progress("Replaying", paths.len())?;
    let (backtests, mut errors) = verify::run(&options, &paths, || progress.inc(1));
    progress.finish_and_clear();
    // One bad file among many is only a warning.
    if let Some(err) = errors.pop().filter(|_| args.session.is_some()) {
        return Err(err.into());
    }
    host::warn(&backtests.warnings);
    let json = || json::Verify {
        schema: json::SCHEMA,
        backtests: &backtests,
    };
    let view = host.view(args.every);
    host.report(json, || report::verify::render(&backtests, view))?;
    let has_findings = backtests
        .compactions
        .iter()
        .any(|it| !it.findings.is_empty());
    Ok(ExitCode::from(u8::from(has_findings)))
}
