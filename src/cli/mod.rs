//! The command line: one file for each command. Only this module reads the environment, the clock
//! and the terminal.

mod about;
mod audit;
mod compact;
mod context;
mod count;
mod flags;
mod handoff;
mod hook;
mod host;
mod html;
mod lint;
mod module;
mod plan;
mod recall;
mod sessions;
mod statusline;
mod timeline;
mod trim;
mod verify;
mod why;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use jiff::Timestamp;

use self::flags::SessionFlags;
use self::host::Host;

const COULD_NOT_RUN: u8 = 2;
/// What stands for standard input in the place of a file.
const STANDARD_INPUT: &str = "-";

/// Keep what Claude needs through a compaction, and see what fills its window
#[derive(Debug, Parser)]
#[command(version, max_term_width = 80)]
#[command(after_help = "\
Examples:
  ctxplan --session 5e55    another session; every session flag works here
  ctxplan COMMAND --help    a command's flags, with examples")]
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

// Help, `/ctx`, the manual and the completions all take a command's description from here. It must
// fit in the 57 columns that help leaves it. Only the flags of the command that is run are built.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    /// Show how full the window is, and the move worth making
    #[command(hide = true)]
    Overview(SessionFlags),
    /// Account for every token in the window
    Context(context::Args),
    /// Preview what /compact will keep, and change nothing
    Compact(compact::Args),
    /// Search a whole session, even what was compacted away
    Recall(recall::Args),
    /// Tell whether a file, skill or phrase is loaded, and why
    Why(why::Args),
    /// Show what your sessions cost, and what would save most
    Audit(audit::Args),
    /// Weigh carrying on, compacting, rewinding and clearing
    Plan(plan::Args),
    /// Show what each prompt added and each compaction dropped
    Timeline(timeline::Args),
    /// Write a note to restart from, in the session's words
    Handoff(handoff::Args),
    /// List the project's sessions with their size, cost and age
    Sessions(sessions::Args),
    /// Check that instructions live where they load and last
    Lint(lint::Args),
    /// Move start-up text into path rules and skills
    Trim(trim::Args),
    /// Estimate the tokens of files, folders or standard input
    Count(count::Args),
    /// Brief Claude after each compaction
    Hook(hook::Args),
    /// Print the status line
    Statusline(statusline::Args),
    /// Answer the plugin's module
    #[command(hide = true)]
    Module,
    /// Replay the forecast against your own past compactions
    Verify(verify::Args),
    /// Print the JSON Schema of a report, or of .ctxplan.yaml
    Schema(about::SchemaArgs),
    /// Print a shell's completion script
    Completions(about::CompletionsArgs),
    /// Print the manual page
    #[command(after_help = "Examples:\n  ctxplan manual > ~/.local/share/man/man1/ctxplan.1")]
    Manual,
}

pub fn main() -> ExitCode {
    let status = match parse() {
        Ok(cli) => run(&cli).unwrap_or_else(|err| fail(&err)),
        // Help and the version come this way too.
        Err(outcome) => {
            _ = outcome.print();
            ExitCode::from(outcome.exit_code() as u8)
        }
    };
    // A hook's status 2 blocks the client, so the commands that it runs succeed even on a flag that
    // this version doesn't know.
    match std::env::args_os().nth(1) {
        Some(command) if command == "hook" || command == "statusline" => ExitCode::SUCCESS,
        _ => status,
    }
}

/// The whole command line: `Cli`, and the session flags of `ctxplan` alone.
fn program() -> clap::Command {
    SessionFlags::augment_args(Cli::command())
}

fn parse() -> Result<Cli, clap::Error> {
    // Most runs need neither those flags nor the help, and start sooner without building them.
    if let Ok(cli) = Cli::try_parse() {
        return Ok(cli);
    }
    let mut parser = about::with_grouped_help(program());
    let given = parser.try_get_matches_from_mut(std::env::args_os())?;
    // Before a command, a session flag would be that of `ctxplan` alone, and so be ignored.
    let is_misplaced = |arg: &&Arg| {
        let source = given.value_source(arg.get_id().as_str());
        flags::is_for_session(arg) && source == Some(ValueSource::CommandLine)
    };
    let flag = parser.get_arguments().find(is_misplaced);
    if let Some((flag, command)) = flag.zip(given.subcommand_name()) {
        let message = format!(
            "{flag} can't stand before a command; `ctxplan {command} --help` has its flags"
        );
        return Err(parser.error(ErrorKind::ArgumentConflict, message));
    }
    let mut cli = Cli::from_arg_matches(&given)?;
    let alone = Command::Overview(SessionFlags::from_arg_matches(&given)?);
    cli.command.get_or_insert(alone);
    Ok(cli)
}

fn fail(err: &anyhow::Error) -> ExitCode {
    // A reader that has seen enough, such as `head`, is no fault.
    let kind = err.downcast_ref::<io::Error>().map(io::Error::kind);
    if kind == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    host::complain("error", &format!("{err:#}"));
    ExitCode::from(COULD_NOT_RUN)
}

fn run(cli: &Cli) -> anyhow::Result<ExitCode> {
    let host = &Host::new(&cli.global)?;
    let alone = Command::Overview(SessionFlags::default());
    let command = cli.command.as_ref().unwrap_or(&alone);
    // This thread does its share of all parallel work, and so never waits for another to wake. The
    // hook seldom has any.
    if !matches!(command, Command::Hook(_)) {
        rayon::ThreadPoolBuilder::new()
            .use_current_thread()
            .build_global()?;
    }
    match command {
        Command::Overview(args) => plan::run_short(args, host),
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
        Command::Module => module::run(host),
        Command::Completions(args) => about::completions(args),
        Command::Manual => about::manual(),
        Command::Schema(args) => about::schema(args),
    }
}
