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
mod module;
mod overview;
mod plan;
mod recall;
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
/// What stands for standard input in the place of a file.
const STANDARD_INPUT: &str = "-";

/// See what is in Claude Code's context window, and what /compact will keep
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100)]
#[command(help_template = "{about}{after-help}\n\n{usage-heading} {usage}\n\n{all-args}")]
#[command(after_help = "\
Every day:
  ctxplan                              how full the window is, and what to do
  ctxplan compact --focus \"the fix\"    what a compaction would keep and lose
  ctxplan why .claude/rules/sql.md     whether an instruction is loaded, and why
  ctxplan audit                        what would cut your bill
  ctxplan trim                         what could leave each session's start")]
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

// Only the flags of the command that is run are built.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    /// How full the window is, why, and the one move worth making [default]
    Overview(overview::Args),
    /// Account for every token in the live window
    Context(context::Args),
    /// Show what the window will hold after /compact, and change nothing
    Compact(compact::Args),
    /// Find passages in every window of a session, even those that were compacted away
    Recall(recall::Args),
    /// Tell whether a file, skill or phrase is in the window, why, and how to make it last
    Why(why::Args),
    /// Weigh the moves that are open now, and recommend one
    Plan(plan::Args),
    /// Show what your sessions cost, and the changes that would have saved the most
    Audit(audit::Args),
    /// Move start-up text into path rules and skills, and lose no sentence
    Trim(trim::Args),
    /// Show the growth at each prompt, the checkpoints, and what past compactions dropped
    Timeline(timeline::Args),
    /// Write a note to restart from, in the transcript's own words
    Handoff(handoff::Args),
    /// List the project's sessions with their name, size, cost and age
    Sessions(sessions::Args),
    /// Replay the forecast against your own past compactions
    Verify(verify::Args),
    /// Check that a repository's instructions live where they load and last
    Lint(lint::Args),
    /// Estimate the Claude tokens of files, folders or standard input
    Count(count::Args),
    /// Print one line for Claude Code's status bar
    Statusline(statusline::Args),
    /// Brief Claude after each compaction
    Hook(hook::Args),
    /// Answer the plugin's module
    #[command(hide = true)]
    Module(module::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page
    Manual(manual::Args),
    /// Print the JSON Schema of a command's --json output, or of .ctxplan.yaml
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
        Command::Recall(args) => recall::run(args, host),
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
        Command::Module(args) => module::run(args, host),
        Command::Completions(args) => completions::run(args, host),
        Command::Manual(args) => manual::run(args, host),
        Command::Schema(args) => schema::run(args, host),
    }
}
