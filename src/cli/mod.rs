//! The command line: one file for each command. Only this module reads the environment, the clock
//! and the terminal.

mod audit;
mod compact;
mod completions;
mod context;
mod count;
mod flags;
mod handoff;
mod hook;
mod host;
mod html;
mod lint;
mod manual;
mod overview;
mod plan;
mod schema;
mod sessions;
mod statusline;
mod timeline;
mod trim;
mod verify;
mod why;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use jiff::Timestamp;

use self::host::Host;

const COULD_NOT_RUN: u8 = 2;

/// See what is in Claude Code's context window, and what /compact will keep
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100)]
#[command(help_template = "{about}{after-help}\n\n{usage-heading} {usage}\n\n{all-args}")]
#[command(after_help = "\
Every day:
  ctxplan                              how full the window is, why, and what to do
  ctxplan compact --focus \"the fix\"    what a compaction would keep and lose
  ctxplan why .claude/rules/sql.md     whether an instruction is loaded, and why
  ctxplan audit                        what your sessions cost, and what would save the most
  ctxplan trim                         what could leave the start of every session")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    global: Global,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "General", next_display_order = 100)]
struct Global {
    /// Work in this folder
    #[arg(short = 'C', value_name = "DIR", global = true)]
    dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// The time to assume, as in 2026-11-10T13:05:00Z
    #[arg(long, value_name = "TIME", global = true)]
    now: Option<Timestamp>,
}

#[derive(Debug, Subcommand)]
enum Command {
    Overview(overview::Args),
    Context(context::Args),
    Compact(compact::Args),
    Why(why::Args),
    Plan(plan::Args),
    Audit(audit::Args),
    Trim(trim::Args),
    Timeline(timeline::Args),
    Handoff(handoff::Args),
    Sessions(sessions::Args),
    Verify(verify::Args),
    Lint(lint::Args),
    Count(count::Args),
    Statusline(statusline::Args),
    Hook(hook::Args),
    Completions(completions::Args),
    Manual(manual::Args),
    Schema(schema::Args),
}

pub fn main() -> ExitCode {
    let status = Cli::try_parse().map_or_else(
        |err| explain(&err),
        |cli| run(&cli).unwrap_or_else(|err| fail(&err)),
    );
    if is_run_by_the_client() {
        ExitCode::SUCCESS
    } else {
        status
    }
}

/// A hook's status 2 blocks the client, so these commands succeed even on a flag that this version
/// doesn't know.
fn is_run_by_the_client() -> bool {
    std::env::args_os()
        .nth(1)
        .is_some_and(|command| command == "hook" || command == "statusline")
}

/// Prints help, the version, or what is wrong with the flags.
fn explain(outcome: &clap::Error) -> ExitCode {
    _ = outcome.print();
    if outcome.use_stderr() {
        ExitCode::from(COULD_NOT_RUN)
    } else {
        ExitCode::SUCCESS
    }
}

fn fail(err: &anyhow::Error) -> ExitCode {
    // A reader that has seen enough, such as `head`, is no fault.
    if err
        .downcast_ref::<io::Error>()
        .is_some_and(|err| err.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    host::complain("error", &format!("{err:#}"));
    ExitCode::from(COULD_NOT_RUN)
}

fn run(cli: &Cli) -> anyhow::Result<ExitCode> {
    let host = &Host::new(&cli.global)?;
    let bare = Command::Overview(overview::Args::default());
    let command = cli.command.as_ref().unwrap_or(&bare);
    // This thread does its share of all parallel work, and so never waits for another to wake. The
    // hook seldom has any.
    if !matches!(command, Command::Hook(_)) {
        rayon::ThreadPoolBuilder::new()
            .use_current_thread()
            .build_global()?;
    }
    match command {
        Command::Overview(args) => overview::run(args, host),
        Command::Context(args) => context::run(args, host),
        Command::Compact(args) => compact::run(args, host),
        Command::Why(args) => why::run(args, host),
        Command::Plan(args) => plan::run(args, host),
        Command::Audit(args) => audit::run(args, host),
        Command::Trim(args) => trim::run(args, host),
        Command::Timeline(args) => timeline::run(args, host),
        Command::Handoff(args) => handoff::run(args, host),
        Command::Sessions(args) => sessions::run(args, host),
        Command::Verify(args) => verify::run(args, host),
        Command::Lint(args) => lint::run(args, host),
        Command::Count(args) => count::run(args, host),
        Command::Statusline(args) => statusline::run(args, host),
        Command::Hook(args) => hook::run(args, host),
        Command::Completions(args) => completions::run(args, host),
        Command::Manual(args) => manual::run(args, host),
        Command::Schema(args) => schema::run(args, host),
    }
}
