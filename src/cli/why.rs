//! `ctxplan why`

use std::process::ExitCode;

use super::flags::SessionFlags;
use super::host::{self, Host};
use crate::query::Header;
use crate::report::json;
use crate::{query, report};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan why .claude/rules/sql.md    did this rule load?
  ctxplan why deploy                  is this skill listed, and does it all last?
  ctxplan why \"never touch billing\"   where does this instruction stand?
  ctxplan why src/auth.ts             what does touching this file load?")]
pub(crate) struct Args {
    /// A path, a skill's name, or a phrase
    #[arg(value_name = "PATH|SKILL|TEXT", required = true)]
    subject: Vec<String>,
    /// Show every place that holds a phrase
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let subject = args.subject.join(" ");
    anyhow::ensure!(
        !subject.trim().is_empty(),
        "name a path, a skill or a phrase"
    );
    let session = args.session.open(host)?;
    let answer = query::why::run(&session, &subject, &host.cwd);
    let header = Header::new(&session);
    host::warn(&session.warnings());
    host.report(
        || json::why::Why::new(&header, &answer),
        || report::why::render(&header, &answer, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
