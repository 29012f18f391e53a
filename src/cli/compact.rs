//! `ctxplan compact`

use std::process::ExitCode;

use anyhow::Context;

use super::flags::{self, SessionFlags};
use super::host::{self, Host};
use super::html::HtmlFlag;
use crate::compact::{CompactRequest, Delivery, PromptRange};
use crate::query::Header;
use crate::query::compact::Advice;
use crate::report::slash::Offer;
use crate::report::{compact, json};
use crate::session::Session;
use crate::text::format;
use crate::tokens::Tokens;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan compact                               each item's fate
  ctxplan compact --focus \"the auth bug fix\"    its matches, and a line to paste
  ctxplan compact --briefing                    what Claude will be told
  ctxplan compact --instant                     with the briefing and no summary
  ctxplan compact --up-to 12                    keep prompt 12 and all after it")]
pub(crate) struct Args {
    /// What the summary and the briefing should dwell on, as in `/compact TEXT`
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    pub focus: Option<String>,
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
    /// The most tokens for the briefing [default: the plugin's option, or 20k]
    #[arg(long, value_name = "TOKENS", value_parser = flags::tokens)]
    budget: Option<Tokens>,
    /// Compact with the briefing alone, as `/compact --instant` does
    #[arg(long, conflicts_with_all = ["from", "up_to", "summary_tokens"])]
    instant: bool,
    /// Print the briefing itself
    #[arg(long, short)]
    briefing: bool,
    /// Show every item, not one screen
    #[arg(long, short)]
    all: bool,
    /// Include the text of each item and of the briefing in the JSON or the page, with no secret masked
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    html: HtmlFlag,
    #[command(flatten)]
    session: SessionFlags,
}

impl Args {
    /// Whether this is what `/compact` would do now, and no what-if.
    fn previews_the_command(&self) -> bool {
        self.from.or(self.up_to).is_none() && self.budget.is_none() && self.session.is_as_it_runs()
    }

    /// These flags ask what the plugin would do, whether or not the session has it.
    fn delivery(&self, own: Option<Delivery>) -> Option<Delivery> {
        if self.budget.is_none() && !self.instant {
            return own.or(self.briefing.then(Delivery::default));
        }
        let own = own.unwrap_or_default();
        Some(Delivery {
            budget: self.budget.unwrap_or(own.budget),
            is_by_hook: false,
            ..own
        })
    }
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let session = args.session.open(host)?;
    let range = match (args.from, args.up_to) {
        (Some(prompt), _) => PromptRange::From(prompt),
        (_, Some(prompt)) => PromptRange::UpTo(prompt),
        _ => PromptRange::All,
    };
    range.check(session.replayed())?;
    let focus = args.focus.clone().filter(|focus| !focus.trim().is_empty());
    let request = CompactRequest {
        range,
        focus,
        summary_tokens: args.summary_tokens,
        is_instant: args.instant,
        is_automatic: false,
        delivery: args.delivery(session.delivery()),
    };
    let forecast = session.forecast(&request);
    let advice = Advice::new(&session, &request, &forecast);
    // Inside the client the preview ends in commands to run, which must do just what was shown.
    if let Some(client) = host.client.as_ref().filter(|_| args.previews_the_command()) {
        client.shown().offers = offers(&session, &request);
    }
    let header = Header::new(&session);
    host::warn(&session.warnings());
    args.html.write(host, &session, &forecast, args.text)?;
    if args.briefing && !host.json {
        let briefing = forecast
            .briefing
            .context("there is nothing to brief Claude on, or no room for it")?;
        if let Some(reason) = forecast.fallback.map(compact::fallback) {
            host::complain("warning", &format!("it won't be instant: {reason}"));
        }
        // `--text` gives just what Claude gets. Without it, the output is safe to share.
        let text = match args.text {
            true => briefing.text,
            false => briefing.masked(),
        };
        host.print(format::escape_in_lines(text.trim_end()) + "\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    host.verbatim(args.text).report(
        || json::compact::Compact::new(&header, &forecast, &advice, args.text),
        || compact::render(&header, &forecast, &advice, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}

/// The compactions with this focus that can be had: with a summary, and instantly.
fn offers(session: &Session, previewed: &CompactRequest) -> Vec<Offer> {
    let offer = |is_instant| {
        let request = CompactRequest {
            is_instant,
            delivery: Some(session.delivery().unwrap_or_default()),
            ..previewed.clone()
        };
        let forecast = session.forecast(&request);
        // The plugin's setting or a fallback can turn one kind into the other.
        let is_as_asked = forecast.is_instant == is_instant && forecast.fallback.is_none();
        let advice = Advice::new(session, &request, &forecast);
        is_as_asked.then(|| Offer::new(&format::sanitize(&advice.command()), is_instant))
    };
    let has_begun = !session.prompts().is_empty();
    let kinds = [false, true].into_iter().filter(|_| has_begun);
    kinds.filter_map(offer).collect()
}
