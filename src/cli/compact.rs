//! `ctxplan compact`

use std::process::ExitCode;

use super::flags::{self, SessionFlags};
use super::host::{self, Host};
use super::html::HtmlFlag;
use crate::compact::{Ask, Span};
use crate::plan::advice::Advice;
use crate::plan::turns;
use crate::report::{compact, json};
use crate::tokens::Tokens;

/// Show what the window will hold after /compact, and change nothing
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan compact                               each item's fate
  ctxplan compact --focus \"the auth bug fix\"    what matches it, and a line to paste
  ctxplan compact --up-to 12                    keep prompt 12 and all after it")]
pub struct Args {
    /// What the summary should dwell on, as in `/compact TEXT`
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Option<String>,
    /// Summarize this prompt and all after it, as the rewind menu does; `timeline` gives the numbers
    #[arg(long, value_name = "N", conflicts_with = "up_to")]
    from: Option<usize>,
    /// Summarize all before this prompt, and keep the rest
    #[arg(long, value_name = "N")]
    up_to: Option<usize>,
    /// The size of the summary, in place of its forecast
    #[arg(long, value_name = "TOKENS", value_parser = flags::tokens)]
    summary_tokens: Option<Tokens>,
    /// Show every item, not one screen
    #[arg(long, short)]
    all: bool,
    /// Include the text of each item in the JSON or the page
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    html: HtmlFlag,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let scene = args.session.scene(host)?;
    let span = args.from.map(Span::From).or(args.up_to.map(Span::UpTo)).unwrap_or_default();
    turns::check(span, &scene.stretch)?;
    let focus = args.focus.clone().filter(|focus| !focus.trim().is_empty());
    let ask = Ask { span, focus, summary_tokens: args.summary_tokens };
    let forecast = scene.forecast(&ask);
    let advice = Advice::new(&ask, &forecast, scene.history());
    host::warn(scene.warnings());
    args.html.write(host, &scene, &forecast, args.text)?;
    host.verbatim(args.text).report(
        || json::compact::Compact::of(&scene, &forecast, &advice, args.text),
        || compact::render(&scene, &forecast, &advice, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
