//! `ctxplan plan`

use std::process::ExitCode;

use super::host::Host;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Host) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`plan` is not built yet")
}
