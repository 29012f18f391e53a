//! `ctxplan audit`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan};

use super::host::{self, Host};
use super::html;
use crate::files::{Disk, Reader};
use crate::query::audit;
use crate::query::bill::Bill;
use crate::query::bill::groups::GroupBy;
use crate::report::bill::Locale;
use crate::report::page::Page;
use crate::report::{self, View, json};
use crate::workspace::{Overrides, Workspace};

const USUAL_DAYS: i64 = 30;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan audit                      this project's last 30 days
  ctxplan audit --by pr              what each pull request cost
  ctxplan audit --all --since 90d    every project's last 90
  ctxplan audit --every              what cost most, went unused or missed
  ctxplan audit --html audit.html    a page to share")]
pub(crate) struct Args {
    /// Take the sessions of every project
    #[arg(long, short)]
    all: bool,
    /// Where the period starts: a date such as 2026-11-01, or a time ago such as 12h, 30d or 2w
    /// [default: 30 days before its end]
    #[arg(long, value_name = "DATE|30d", value_parser = moment)]
    since: Option<Moment>,
    /// Where it ends: with a date's last moment, or a time ago [default: now]
    #[arg(long, value_name = "DATE|7d", value_parser = moment)]
    until: Option<Moment>,
    /// Split the bill, in the place of the advice
    #[arg(long, value_name = "KEY")]
    by: Option<GroupBy>,
    /// Show all advice and the figures behind it, or every group, not one screen
    #[arg(long)]
    every: bool,
    /// Take the `prices` of this file [default: the project's .ctxplan.yaml]
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
enum Moment {
    Day(Date),
    Ago(Span),
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let zone = TimeZone::system();
    let page = args.html.as_ref().map(|given| host.output(given, None));
    let page = page.transpose()?;
    let bill = read_bill(args, host, &zone)?;
    host::warn(&bill.warnings);
    let locale = Locale {
        zone: &zone,
        cwd: &host.cwd,
        home: host.machine.home.as_deref(),
    };
    let view = host.view(args.every);
    if !args.needs_replay(host)
        && let Some(table) = table(args, &bill, &locale, view)
    {
        host.print(table)?;
        return Ok(ExitCode::SUCCESS);
    }

    let progress = host::progress("Reading", bill.threads.len())?;
    let mut answer = audit::run(&host.options(), bill, args.all, || progress.inc(1));
    progress.finish_and_clear();
    let warnings = &mut answer.tally.warnings;
    warnings.retain(|warning| !answer.bill.warnings.contains(warning));
    host::warn(warnings);
    if let Some((given, path)) = args.html.as_ref().zip(page) {
        html::save_page(given, path, &report::html::audit::render(&answer, &locale)?)?;
    }
    host.report(
        || json::audit::Audit::new(&answer, args.by, &zone),
        || {
            table(args, &answer.bill, &locale, view)
                .unwrap_or_else(|| report::audit::render(&answer, &locale, view))
        },
    )?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// To split the bill takes no replay, which is most of an audit's time.
    fn needs_replay(&self, host: &Host) -> bool {
        self.by.is_none() || host.json || self.html.is_some()
    }
}

/// What is shown in the place of the advice, if anything is.
fn table(args: &Args, bill: &Bill, locale: &Locale, view: View) -> Option<Page> {
    if bill.threads.is_empty() {
        return Some(report::bill::render_empty(bill, args.all, view));
    }
    Some(report::bill::render(bill, args.by?, locale, view))
}

fn read_bill(args: &Args, host: &Host, zone: &TimeZone) -> anyhow::Result<Bill> {
    let now = host.machine.now;
    let until = args.until.map(|it| it.end(now, zone)).transpose();
    let until = until.context("--until is out of range")?;
    let since = match args.since {
        Some(since) => since.start(now, zone),
        None => Moment::Ago(USUAL_DAYS.days()).start(until.unwrap_or(now), zone),
    };
    let period = since.context("--since is out of range")?..until.unwrap_or(Timestamp::MAX);
    ensure!(!period.is_empty(), "--until is not after --since");

    let reader = Reader::new(Disk);
    let prices = host.prices(args.prices.as_deref())?;
    let files = host.options().with_store(&reader, |store| {
        let sessions = if args.all {
            store.all()
        } else {
            store.with_subfolders()
        };
        store.reaching(sessions, period.start)
    });
    // A setting is of no use in a file that the client ignores.
    let here = Workspace::on_disk(&host.machine, &host.cwd, Overrides::default());
    host::warn(&[reader.warnings(), here.reader.warnings()].concat());

    let kept_days = here.kept_days();
    let oldest = Span::new().try_days(kept_days).ok();
    let oldest = oldest.and_then(|days| Moment::Ago(days).start(now, zone).ok());
    Ok(Bill {
        cleaned_after_days: (Some(period.start) < oldest).then_some(kept_days),
        ..Bill::read(&files, prices, period, args.needs_replay(host))
    })
}

impl Moment {
    fn start(self, now: Timestamp, zone: &TimeZone) -> Result<Timestamp, jiff::Error> {
        let start = match self {
            Self::Day(day) => day.to_zoned_datetime(zone.clone()),
            Self::Ago(span) => now.to_zoned_datetime(zone.clone()).checked_sub(span.abs()),
        };
        Ok(start?.timestamp())
    }

    fn end(self, now: Timestamp, zone: &TimeZone) -> Result<Timestamp, jiff::Error> {
        match self {
            Self::Day(day) => Self::Day(day.tomorrow()?).start(now, zone),
            Self::Ago(_) => self.start(now, zone),
        }
    }
}

fn moment(text: &str) -> Result<Moment, &'static str> {
    match (text.parse(), text.parse::<Span>()) {
        (Ok(day), _) => Ok(Moment::Day(day)),
        (_, Ok(span)) if span.get_minutes() != 0 => Err("`m` is minutes, and a month is `1mo`"),
        (_, Ok(span)) => Ok(Moment::Ago(span)),
        _ => Err("expected a date such as 2026-11-01, or a time ago such as 30d"),
    }
}
