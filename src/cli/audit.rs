//! `ctxplan audit`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::host::{self, Host};
use super::html;
use crate::files::{Disk, Reader};
use crate::query::audit::{self, AuditOptions};
use crate::report::{self, json};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan audit                      this project's last 30 days
  ctxplan audit --all --since 90d    every project's last 90
  ctxplan audit --every              what cost most, went unused or missed
  ctxplan audit --html audit.html    a page to share")]
pub(crate) struct Args {
    /// Take the sessions of every project
    #[arg(long, short)]
    all: bool,
    /// Where the period starts: a date such as 2026-11-01, or a time ago such as 12h, 30d or 2w
    #[arg(long, value_name = "DATE|30d", default_value = "30d", value_parser = since)]
    since: Since,
    /// Show all advice and the figures behind it, not one screen
    #[arg(long)]
    every: bool,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
enum Since {
    Day(Date),
    Ago(Span),
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let zone = TimeZone::system();
    let start = match args.since {
        Since::Day(day) => day.to_zoned_datetime(zone.clone()),
        Since::Ago(span) => host
            .machine
            .now
            .to_zoned_datetime(zone.clone())
            .checked_sub(span.abs()),
    };
    let since: Timestamp = start.context("--since is out of range")?.timestamp();
    let page = args
        .html
        .as_ref()
        .map(|given| host.output(given, None))
        .transpose()?;

    let options = host.options();
    let reader = Reader::new(Disk);
    let mut files = options.with_store(&reader, |store| {
        store.with_subagents(if args.all {
            store.all()
        } else {
            store.of_project()
        })
    });
    files.retain(|file| file.may_reach(since));
    let progress = host::progress("Reading", files.len())?;
    let answer = audit::run(
        &options,
        &AuditOptions::new(since, zone, args.all),
        files,
        || progress.inc(1),
    );
    progress.finish_and_clear();

    host::warn(&reader.warnings());
    host::warn(&answer.tally.warnings);
    if let Some((given, path)) = args.html.as_ref().zip(page) {
        html::save_page(given, path, &report::html::audit::render(&answer)?)?;
    }
    host.report(
        || json::audit::Audit::new(&answer),
        || {
            report::audit::render(
                &answer,
                &host.cwd,
                host.machine.home.as_deref(),
                host.view(args.every),
            )
        },
    )?;
    Ok(ExitCode::SUCCESS)
}

fn since(text: &str) -> Result<Since, &'static str> {
    match (text.parse(), text.parse::<Span>()) {
        (Ok(day), _) => Ok(Since::Day(day)),
        (_, Ok(span)) if span.get_minutes() != 0 => Err("`m` is minutes, and a month is `1mo`"),
        (_, Ok(span)) => Ok(Since::Ago(span)),
        _ => Err("expected a date such as 2026-11-01, or a time ago such as 30d"),
    }
}
