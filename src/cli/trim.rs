//! `ctxplan trim`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use super::host::Host;
use super::lint;
use crate::files::display_path;
use crate::lint::trim;
use crate::report::{self, json};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan trim                       what could move, where to, and why
  ctxplan trim --diff                the patch
  ctxplan trim --write --only 1,3    make two of the moves")]
pub(crate) struct Args {
    /// The folder that a session starts in
    #[arg(value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// Make the moves
    #[arg(long)]
    write: bool,
    /// Print what --write would write, as a patch
    #[arg(long, conflicts_with_all = ["write", "json"])]
    diff: bool,
    /// Only the moves with these numbers
    #[arg(long, value_name = "N,M", value_delimiter = ',')]
    only: Vec<usize>,
    /// Show every move with its reason, not one screen
    #[arg(long, short)]
    all: bool,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let (repository, linter) = lint::open(&args.path, "trim", host)?;
    let trimmed = trim::run(&linter.for_its_dir(), &repository, &args.only)?;
    if args.diff {
        lint::print_patch(&trimmed.changes)?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.write {
        for change in trimmed
            .changes
            .iter()
            .filter(|change| change.before.is_none())
        {
            ensure!(
                !repository.is_ignored_only_here(&change.path),
                "nothing was written, as git ignores {} on this machine, and others would lose the text; \
                 `ctxplan trim --diff | git apply --index` makes the moves and adds the files",
                display_path(&change.path)
            );
        }
        lint::write_changes(&trimmed.changes, &repository, host)?;
    }
    host.report(
        || json::trim::Trim::new(&trimmed, args.write),
        || report::trim::render(&trimmed, args.write, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
