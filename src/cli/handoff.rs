//! `ctxplan handoff`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::flags::SessionFlags;
use super::host::{self, Host};
use crate::report::{handoff, json};
use crate::save::{Replaces, Save, save};
use crate::words;

/// Write a note of at most 40 lines to restart from, in the transcript's own words
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan handoff                     print the note
  ctxplan handoff --out HANDOFF.md    then /clear, and start with @HANDOFF.md")]
pub struct Args {
    /// Write the note to this file, which must not exist yet
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Overwrite the file of --out
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let scene = args.session.scene(host)?;
    let session =
        scene.session.as_ref().context("there is no session to hand off; `ctxplan sessions --all` lists them")?;
    let note = scene.note(session);
    host::warn(scene.warnings());
    let mut printed = handoff::render(&note);
    if let Some(out) = &args.out {
        let path = host.output(out, &scene)?;
        ensure!(args.force || !path.exists(), "{} exists already; --force overwrites it", path.display());
        let replaces = if args.force { Replaces::Anything } else { Replaces::Nothing };
        save(&[Save { path, text: &printed, replaces }])?;
        printed = words::plain(&format!("Wrote {0}. After /clear, start with @{0}", out.display())) + "\n";
    }
    host.report(|| json::handoff::Handoff::of(&note), || printed)?;
    Ok(ExitCode::SUCCESS)
}
