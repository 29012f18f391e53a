//! `ctxplan handoff`

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::flags::SessionFlags;
use super::host::{self, Host};
use crate::report::{handoff, json};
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
    let transcript = &session.transcript;
    let note = scene.note(session, &transcript.prompts(session.end), &transcript.deeds(session.end));
    host::warn(scene.warnings());
    let mut printed = handoff::render(&note);
    if let Some(out) = &args.out {
        write(&host.output(out, &scene)?, &printed, args.force)?;
        printed = words::plain(&format!("Wrote {0}. After /clear, start with @{0}", out.display())) + "\n";
    }
    host.report(|| json::handoff::Handoff::of(&note), || printed)?;
    Ok(ExitCode::SUCCESS)
}

fn write(path: &Path, text: &str, may_overwrite: bool) -> anyhow::Result<()> {
    match if may_overwrite { File::create(path) } else { File::create_new(path) } {
        Err(fault) if fault.kind() == ErrorKind::AlreadyExists => {
            bail!("{} exists already; --force overwrites it", path.display())
        }
        opened => opened
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("can't write {}", path.display())),
    }
}
