//! `ctxplan handoff`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::flags::SessionFlags;
use super::host;
use super::host::Host;
use crate::files::{Replaces, Save, save};
use crate::query;
use crate::report::{handoff, json};
use crate::text::format;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan handoff                     print the note
  ctxplan handoff --out HANDOFF.md    then /clear, and start with @HANDOFF.md")]
pub(crate) struct Args {
    /// Write the note to this file, which must not exist yet
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Overwrite the file of --out
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let session = args.session.open(host)?;
    let note = query::handoff::run(&session);
    host::warn(&session.warnings());
    let note =
        note.context("there is no session to hand off; `ctxplan sessions --all` lists them")?;
    let mut printed = handoff::render(&note);
    if let Some(out) = &args.out {
        let path = host.output(out, Some(&session))?;
        ensure!(
            args.force || !path.exists(),
            "{} exists already; --force overwrites it",
            path.display()
        );
        let replaces = if args.force {
            Replaces::Anything
        } else {
            Replaces::Nothing
        };
        save(&[Save {
            path,
            text: &printed,
            replaces,
        }])?;
        printed = format::sanitize(&format!(
            "Wrote {0}. After /clear, start with @{0}",
            out.display()
        )) + "\n";
    }
    host.report(|| json::handoff::Handoff::new(&note), || printed)?;
    Ok(ExitCode::SUCCESS)
}
