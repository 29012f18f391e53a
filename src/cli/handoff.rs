//! `ctxplan handoff`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::flags::SessionFlags;
use super::host::{self, Host};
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
    // The warnings come first, since one may say why no session was found.
    let note =
        note.context("there is no session to hand off; `ctxplan sessions --all` lists them")?;
    let mut printed = handoff::render(&note);
    if let Some(out) = &args.out {
        let path = host.output(out, Some(&session))?;
        let replaces = if args.force {
            Replaces::Anything
        } else if path.exists() {
            bail!("{} exists already; --force overwrites it", path.display());
        } else {
            // Another program may yet make the file before it is saved.
            Replaces::Nothing
        };
        let text = &printed;
        save(&[Save {
            path,
            text,
            replaces,
        }])?;
        let out = out.display();
        printed = format::sanitize(&format!("Wrote {out}. After /clear, start with @{out}")) + "\n";
    }
    host.report(|| json::handoff::Handoff::new(&note), || printed)?;
    Ok(ExitCode::SUCCESS)
}
