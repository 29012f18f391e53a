//! `ctxplan verify`

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::host::{self, Host};
use crate::report::{self, json};
use crate::rules::ClientVersion;
use crate::scene::Setup;
use crate::verify;
use crate::workspace::{Disk, Reader};

/// Replay the forecast against your own past compactions
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The exit status is 1 if a compaction went against the rules.

Examples:
  ctxplan verify          this project's sessions
  ctxplan verify --all    those of every project")]
pub struct Args {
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

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let setup = Setup { version: args.client_version, ..host.setup() };
    let paths = setup.with_archive(&Reader::new(Disk), |archive| match &args.session {
        Some(name) => archive.named(name).map(|transcript| vec![transcript.path]),
        None => {
            let saved = if args.all { archive.all() } else { archive.of_project() };
            Ok(saved.into_iter().map(|saved| saved.path).collect())
        }
    })?;
    let progress = ProgressBar::new(paths.len() as u64)
        .with_style(ProgressStyle::with_template("Replaying {pos} of {len} {wide_bar}")?);
    let results: Vec<_> =
        paths.par_iter().map(|path| verify::transcript(&setup, path)).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();

    let mut replays = Vec::new();
    for result in results {
        match result {
            Ok((replayed, warnings)) => {
                replays.extend(replayed);
                host::warn(warnings);
            }
            Err(fault) if args.session.is_some() => return Err(fault.into()),
            Err(fault) => host::warn([fault.to_string()]),
        }
    }
    // A fork repeats its parent's compactions.
    let mut seen = HashSet::new();
    replays.retain(|replay| replay.at.is_none() || seen.insert((replay.at, replay.before)));
    replays.sort_by_key(|replay| Reverse(replay.at));
    host.report(
        || json::verify::Verify::of(&replays, paths.len()),
        || report::verify::render(&replays, paths.len(), host.view(args.every)),
    )?;
    Ok(if replays.iter().all(|replay| replay.surprises.is_empty()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
