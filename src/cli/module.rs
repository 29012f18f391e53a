//! `ctxplan module`, which answers the plugin's module. That only draws, so `/ctx` is parsed, run
//! and worded here.

use std::process::ExitCode;
use std::sync::Arc;

use anstream::adapter::strip_str;
use anyhow::ensure;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use serde::{Deserialize, Serialize};

use super::host::{self, Host, InClient, Shown, client};
use super::{audit, compact, context, overview, plan, timeline, why};
use crate::query::bar::Bar;
use crate::report::bar::BarOutput;
use crate::report::slash::{self, Offer};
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

#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

#[derive(Debug, Deserialize)]
#[serde(tag = "ask", rename_all = "kebab-case")]
enum Question {
    Bar {
        session: Running,
    },
    Ctx {
        session: Running,
        /// What follows `/ctx`.
        typed: String,
        columns: usize,
    },
}

#[derive(Debug, Default, Serialize)]
struct Report {
    /// With a terminal's codes for colour and weight.
    styled: String,
    /// The same without them, for the transcript. None where the model would be sent it.
    text: Option<String>,
    offers: Vec<Offer>,
}

/// What fills the window, and what to do about it. Only you see this, so it costs no tokens.
#[derive(Debug, Parser)]
#[command(name = "/ctx", no_binary_name = true, disable_help_subcommand = true)]
#[command(after_help = "`/ctx COMMAND --help` gives a command's flags.")]
struct Ctx {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// How full the window is, and the one move worth making [default]
    Overview(overview::Args),
    /// Every token in the window, by its owner
    Context(context::Args),
    /// What a compaction would keep and lose; one key then compacts
    Compact {
        /// What the work goes on with
        #[arg(value_name = "FOCUS", conflicts_with = "focus")]
        words: Vec<String>,
        #[command(flatten)]
        args: compact::Args,
    },
    /// Whether a file, skill or phrase is in the window, and why
    Why(why::Args),
    /// Carry on, compact, rewind or clear? Each move with its price
    Plan(plan::Args),
    /// What each prompt added, and what past compactions dropped
    Timeline(timeline::Args),
    /// What your sessions cost, and what would have saved the most
    Audit(audit::Args),
}

pub(crate) fn run(_: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    match client::message()? {
        Question::Bar { session } => {
            let session = session.open(&host.options())?;
            host::print_json(&BarOutput::new(&Bar::new(&session)))?;
        }
        Question::Ctx {
            session,
            typed,
            columns,
        } => {
            let client = Arc::new(InClient::new(session, columns));
            let report = report(&typed, &client, &host.within(&client));
            let report = report.unwrap_or_else(|err| Report {
                styled: textwrap::fill(
                    &format::sanitize(&format!("error: {err:#}")),
                    columns.max(1),
                ),
                ..Report::default()
            });
            let styled = slash::reworded(report.styled.trim_end());
            let is_private = client.session.version >= Some(TRANSCRIPT.display_only_since);
            host::print_json(&Report {
                text: is_private.then(|| strip_str(&styled).to_string()),
                styled,
                ..report
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn report(typed: &str, client: &InClient, host: &Host) -> anyhow::Result<Report> {
    let unlisted = |arg: clap::Arg| {
        let is_unlisted = UNLISTED.contains(&arg.get_id().as_str());
        arg.hide(is_unlisted)
    };
    let parser = Ctx::command()
        .bin_name("/ctx")
        .term_width(host.view(false).width)
        .mut_subcommands(|command| command.after_help(None).mut_args(unlisted));
    let parsed = parser.try_get_matches_from(words(typed));
    let command = match parsed.and_then(|matches| Ctx::from_arg_matches(&matches)) {
        Ok(ctx) => ctx.command,
        Err(help) => {
            return Ok(Report {
                styled: help.render().ansi().to_string(),
                ..Report::default()
            });
        }
    };

    match command.unwrap_or_else(|| Command::Overview(overview::Args::default())) {
        Command::Overview(args) => overview::run(&args, host),
        Command::Context(args) => {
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
    }?;
    let Shown { printed, offers } = std::mem::take(&mut *client.shown());
    Ok(Report {
        styled: printed,
        text: None,
        offers,
    })
}

/// Only double quotes group words, since a focus such as "the user's bug" is no shell's syntax.
fn words(typed: &str) -> Vec<String> {
    let typed = format::escape_controls(&typed.replace(['\n', '\t'], " "));
    let parts = typed.split('"').enumerate();
    let words = parts.flat_map(|(place, part)| match place % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    words.map(str::to_owned).collect()
}
