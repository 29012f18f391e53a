//! `ctxplan compact`

use std::process::ExitCode;

use super::flags::{self, SessionFlags};
use super::host::{self, Host};
use super::html::HtmlFlag;
use crate::compact::{Ask, Span};
use crate::report::{compact, json};
use crate::tokens::Tokens;

/// Show what the window will hold after /compact, and change nothing
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan compact
  ctxplan compact --focus \"the auth bug fix\"")]
pub struct Args {
    /// What the summary should dwell on, as in `/compact TEXT`
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Option<String>,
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
    let forecast =
        scene.forecast(&Ask { span: Span::All, focus: args.focus.clone(), summary_tokens: args.summary_tokens });
    host::warn(scene.warnings());
    args.html.write(host, &scene, &forecast, args.text)?;
    host.report(
        || json::compact::Compact::of(&scene, &forecast, args.text),
        || compact::render(&scene, &forecast, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
