//! `ctxplan completions`

use std::io;
use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::host::Host;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  source <(ctxplan completions bash)
  ctxplan completions zsh > ~/.zfunc/_ctxplan
  ctxplan completions fish > ~/.config/fish/completions/ctxplan.fish")]
pub(crate) struct Args {
    /// The shell that will read it
    shell: Shell,
}

pub(crate) fn run(args: &Args, _: &Host) -> anyhow::Result<ExitCode> {
    // The generator panics where it can't write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut Cli::command(),
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
