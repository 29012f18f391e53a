//! `ctxplan module`, which answers the plugin's module. That only draws, so `/ctx` is parsed, run
//! and worded here.

use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use anstream::adapter::strip_str;
use anyhow::ensure;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use serde::Deserialize;

use super::flags::SessionFlags;
use super::host::client::{self, InClient, Shown};
use super::host::{self, Host};
use super::{Cli, about, audit, compact, context, plan, timeline, why};
use crate::query::bar::Bar;
use crate::report::bar::BarOutput;
use crate::report::slash;
use crate::session::Running;
use crate::spec::transcript::TRANSCRIPT;
use crate::text::format;

/// The flags that choose another session or describe another client. They work, but `/ctx` is about
/// this one.
const UNLISTED: [&str; 7] = [
    "session",
    "fresh",
    "client_version",
    "window",
    "append_system_prompt",
    "add_dir",
    "watch",
];

#[derive(Debug, Deserialize)]
#[serde(tag = "ask", rename_all = "kebab-case")]
enum Question {
    Bar { session: Running },
    Ctx(CtxQuestion),
}

#[derive(Debug, Deserialize)]
struct CtxQuestion {
    session: Running,
    /// What follows `/ctx`.
    typed: String,
    columns: usize,
}

/// What fills the window, and what to do about it. Only you see this, so it costs no tokens.
#[derive(Debug, Parser)]
#[command(name = "/ctx", no_binary_name = true, disable_help_subcommand = true)]
#[command(after_help = "\
After `/ctx compact`, one key compacts.
`/ctx COMMAND --help` gives a command's flags.")]
struct Ctx {
    #[command(subcommand)]
    command: Option<Command>,
}

// Each has the description of the command of its name in a shell.
#[derive(Debug, Subcommand)]
enum Command {
    #[command(hide = true)]
    Overview(SessionFlags),
    Context(context::Args),
    Compact {
        /// What the work goes on with
        #[arg(value_name = "FOCUS", conflicts_with = "focus")]
        words: Vec<String>,
        #[command(flatten)]
        args: compact::Args,
    },
    Why(why::Args),
    Plan(plan::Args),
    Timeline(timeline::Args),
    Audit(audit::Args),
}

pub(crate) fn run(host: &Host) -> anyhow::Result<ExitCode> {
    match client::message()? {
        Question::Bar { session } => {
            let session = session.open(&host.options())?;
            host::print_json(&BarOutput::new(&Bar::new(&session)))?;
        }
        Question::Ctx(question) => host::print_json(&answer(question, host))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn answer(question: CtxQuestion, host: &Host) -> Shown {
    let client = Arc::new(InClient {
        session: question.session,
        columns: question.columns,
        shown: Mutex::default(),
    });
    let mut host = host.clone();
    host.client = Some(Arc::clone(&client));
    let mut shown = Shown::default();
    match run_typed(&question.typed, &host) {
        Ok(_) => shown = std::mem::take(&mut client.shown()),
        Err(err) => {
            let error = format::sanitize(&format!("error: {err:#}"));
            shown.styled = textwrap::fill(&error, client.columns.max(1));
        }
    }
    shown.styled = slash::reworded(shown.styled.trim_end());
    // An older client sends the model whatever a command leaves in the transcript.
    let is_private = client.session.version >= Some(TRANSCRIPT.display_only_since);
    shown.text = is_private.then(|| strip_str(&shown.styled).to_string());
    shown
}

fn run_typed(typed: &str, host: &Host) -> anyhow::Result<ExitCode> {
    let parsed = parser(host.view(false).width).try_get_matches_from(words(typed));
    let command = match parsed.and_then(|matches| Ctx::from_arg_matches(&matches)) {
        Ok(ctx) => ctx.command,
        // Help and a mistyped flag are both for the user to read, and no fault of the module.
        Err(help) => {
            host.print(help.render().ansi())?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    match command.unwrap_or(Command::Overview(SessionFlags::default())) {
        Command::Overview(flags) => plan::run_short(&flags, host),
        Command::Context(args) => {
            // The plugin waits for one answer, and this would never end.
            ensure!(!args.watch, "--watch needs a terminal of its own");
            context::run(&args, host)
        }
        Command::Compact { words, mut args } => {
            args.focus = args.focus.or(Some(words.join(" ")));
            compact::run(&args, host)
        }
        Command::Why(args) => why::run(&args, host),
        Command::Plan(args) => plan::run(&args, host),
        Command::Timeline(args) => timeline::run(&args, host),
        Command::Audit(args) => audit::run(&args, host),
    }
}

fn parser(width: usize) -> clap::Command {
    let program = Cli::command();
    let parser = Ctx::command().bin_name("/ctx").term_width(width);
    parser.mut_subcommands(|command| {
        let description = about::description(&program, command.get_name());
        // The examples are for a shell.
        command.about(description).after_help(None).mut_args(|arg| {
            let is_unlisted = UNLISTED.contains(&arg.get_id().as_str());
            arg.hide(is_unlisted)
        })
    })
}

/// Only double quotes group words, since a focus such as "the user's bug" is no shell's syntax.
fn words(typed: &str) -> Vec<String> {
    let typed = format::escape_controls(&typed.replace(['\n', '\t'], " "));
    let parts = typed.split('"').enumerate();
    // Every other part lies between quotes.
    let words = parts.flat_map(|(place, part)| match place % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    words.map(str::to_owned).collect()
}
