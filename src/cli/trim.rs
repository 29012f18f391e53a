//! `ctxplan trim`

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::{fs, io};

use anyhow::{Context, bail, ensure};

use super::host::Host;
use super::{STANDARD_INPUT, host, lint};
use crate::files::repository::Repository;
use crate::files::{display_path, gitignore};
use crate::lint::trim::{Choice, Plan, Trimmed};
use crate::lint::{Linter, fix, trim};
use crate::report::{self, json};
use crate::workspace::{Overrides, Workspace};

const MAX_PLAN_BYTES: u64 = 1 << 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan trim                             what could move, and where to
  ctxplan trim --write                     make the moves that are sure
  ctxplan trim --diff --only 1,3           the patch for two suggestions
  ctxplan trim --write --plan plan.json    make the moves of a plan")]
pub(crate) struct Args {
    /// The folder that a session starts in
    #[arg(value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// Make the sure moves, or those of --only or --plan
    #[arg(long)]
    write: bool,
    /// Print what --write would write, as a patch
    #[arg(long, conflicts_with_all = ["write", "json"])]
    diff: bool,
    /// The moves with these numbers, sure or not
    #[arg(long, value_name = "N,M", value_delimiter = ',')]
    only: Vec<usize>,
    /// The moves in this JSON file, or in standard input for -
    #[arg(long, value_name = "FILE", conflicts_with = "only")]
    plan: Option<PathBuf>,
    /// Show every move with its reasons, not one screen
    #[arg(long, short)]
    all: bool,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let plan = args.plan.as_deref().map(|given| {
        read_plan(given, host).with_context(|| format!("can't read the plan {}", given.display()))
    });
    let plan = plan.transpose()?;
    let choice = match &plan {
        Some(plan) => Choice::Plan(plan),
        None if !args.only.is_empty() => Choice::Only(&args.only),
        // Only what is sure is written unasked.
        None if args.write || args.diff => Choice::Sure,
        None => Choice::All,
    };
    let (repository, start) = lint::find(&args.path, "trim", host)?;
    let repository = Rc::new(repository);
    let linter = Linter::new(&repository, &start)?.with_its_dir_first();
    // Once the moves are made, the lines of the sections are no longer those of the files.
    let with_sections = host.json && !args.write;
    let trimmed = Trimmed::new(&linter, &repository, choice, with_sections)?;
    let page = || report::trim::render(&trimmed, choice, args.write, host.view(args.all));

    if args.write || args.diff {
        ensure_same_readers(&trimmed, &repository, args.write)?;
    }
    if args.diff {
        lint::print_patch(&trimmed.changes)?;
        // Standard output holds the patch alone.
        for note in report::trim::notes(&trimmed) {
            host::complain("note", &note);
        }
        return Ok(ExitCode::SUCCESS);
    }

    if args.write {
        ensure_it_loads_here(&trimmed, &repository, &host.path(&args.path), host)?;
        lint::write_changes(&trimmed.changes, &repository, host)?;
    }
    let json = || json::trim::Trim::new(&trimmed, args.write);
    host.report(json, page)?;
    Ok(ExitCode::SUCCESS)
}

fn read_plan(given: &Path, host: &Host) -> anyhow::Result<Plan> {
    let source: Box<dyn Read> = if given == STANDARD_INPUT {
        Box::new(io::stdin())
    } else {
        Box::new(fs::File::open(host.path(given))?)
    };
    let mut bytes = Vec::new();
    // One byte more shows that it is too large, and a pipe without an end is not read on.
    source.take(MAX_PLAN_BYTES + 1).read_to_end(&mut bytes)?;
    let fits = bytes.len() as u64 <= MAX_PLAN_BYTES;
    ensure!(fits, "it is over {MAX_PLAN_BYTES} bytes");
    // Decoding drops a byte-order mark, which JSON forbids and some editors write.
    Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?)
}

/// What git ignores on this machine alone is no part of the repository's own facts, so it is asked
/// only when text is about to move.
fn ensure_same_readers(
    trimmed: &Trimmed,
    repository: &Repository,
    is_written: bool,
) -> anyhow::Result<()> {
    // The patch may change what the repository itself ignores.
    let after = fix::changed(repository, &trimmed.changes);
    for (_, found) in &trimmed.moves {
        let [from, to] = [&found.path, &found.target];
        let (is_private, would_be) = (repository.is_private_here(from), after.is_private_here(to));
        // Git reads no `.gitignore` in a folder that it ignores, and would once that is opened.
        for dir in to.ancestors().filter(|dir| repository.ignores(dir)) {
            let unread = dir.join(gitignore::FILE_NAME);
            ensure!(
                !repository.on_disk(&unread).exists(),
                "nothing was written, as git would then read {} on this machine, which could let in \
                 private files",
                display_path(&unread)
            );
        }
        let [from, to] = [from, to].map(|path| display_path(path));
        ensure!(
            !is_private || would_be,
            "nothing was written, as git ignores {from} on this machine and would not ignore {to}, \
             so private text could be committed"
        );
        ensure!(
            is_private || !would_be || !is_written,
            "nothing was written, as git ignores {to} on this machine, and others would lose the \
             text; with --diff in place of --write, `git apply --index` takes the patch"
        );
    }
    Ok(())
}

/// The same holds for the user's own settings.
fn ensure_it_loads_here(
    trimmed: &Trimmed,
    repository: &Repository,
    dir: &Path,
    host: &Host,
) -> anyhow::Result<()> {
    let workspace = Workspace::on_disk(&host.machine, dir, Overrides::default());
    for (_, found) in &trimmed.moves {
        let target = repository.on_disk(&found.target);
        if let Err(obstacle) = trim::ensure_it_loads(&workspace, &found.home, &target, &target) {
            let target = display_path(&found.target);
            bail!("nothing was written, as on this machine {target} is turned off: {obstacle}");
        }
    }
    Ok(())
}
