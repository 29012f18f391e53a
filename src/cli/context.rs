//! `ctxplan context`

use std::process::ExitCode;

use super::flags::SessionFlags;
use super::host::{self, Host};
use crate::report::{context, json};

/// Account for every token in the live window
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan context                            the project's newest session
  ctxplan context --fresh                    what every new session starts with
  ctxplan context --fresh --read src/a.ts    what reading a file would load")]
pub struct Args {
    /// Show every row, not one screen
    #[arg(long, short)]
    all: bool,
    /// Include the text of each item in the JSON
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let scene = args.session.scene(host)?;
    host::warn(scene.warnings());
    host.report(|| json::Context::of(&scene, args.text), || context::render(&scene, host.view(args.all)))?;
    Ok(ExitCode::SUCCESS)
}
