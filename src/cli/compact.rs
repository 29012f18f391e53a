//! `ctxplan compact`

use std::process::ExitCode;

use super::flags::SessionFlags;
use super::host::Host;
use super::html::HtmlFlag;
use super::{flags, host};
use crate::compact::{CompactRequest, PromptRange};
use crate::query::Header;
use crate::query::compact::Advice;
use crate::report::{compact, json};
use crate::tokens::Tokens;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan compact                               each item's fate
  ctxplan compact --focus \"the auth bug fix\"    its matches, and a line to paste
  ctxplan compact --up-to 12                    keep prompt 12 and all after it")]
pub(crate) struct Args {
    /// What the summary should dwell on, as in `/compact TEXT`
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Option<String>,
    /// Summarize this prompt and all after it, as the rewind menu does; `timeline` gives the
    /// numbers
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

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let session = args.session.open(host)?;
    let range = args
        .from
        .map(PromptRange::From)
        .or(args.up_to.map(PromptRange::UpTo))
        .unwrap_or_default();
    range.check(session.replayed())?;
    let focus = args.focus.clone().filter(|focus| !focus.trim().is_empty());
    let request = CompactRequest {
        range,
        focus,
        summary_tokens: args.summary_tokens,
    };
    let forecast = session.forecast(&request);
    let advice = Advice::new(&session, &request, &forecast);
    let header = Header::new(&session);
    host::warn(&session.warnings());
    args.html.write(host, &session, &forecast, args.text)?;
    host.verbatim(args.text).report(
        || json::compact::Compact::new(&header, &forecast, &advice, args.text),
        || compact::render(&header, &forecast, &advice, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
