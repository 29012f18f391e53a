//! `ctxplan recall`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::flags;
use super::host::{self, Host};
use crate::files::{Disk, Reader};
use crate::query;
use crate::report::{json, recall};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan recall linker error        the best passages, each with its source
  ctxplan recall src/cart.ts         what Claude read or wrote of a file
  ctxplan recall prompt 3 --page 2   the rest of a long prompt")]
pub(crate) struct Args {
    /// Words, a name, a path, or `prompt N`
    #[arg(required = true)]
    query: Vec<String>,
    /// Which page of the matches to show
    #[arg(long, short, value_name = "N", default_value = "1")]
    page: NonZeroUsize,
    /// Mask no secret
    #[arg(long)]
    text: bool,
    /// A transcript's file, or a session's id, the start of one, or its name [default: the
    /// project's newest]
    #[arg(long, short, value_name = "SESSION")]
    session: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let query = args.query.join(" ");
    ensure!(!query.trim().is_empty(), "the query is empty");
    // No session is built, since a search needs neither the project nor the ledger.
    let reader = Reader::new(Disk);
    let selector = flags::selector(args.session.as_ref(), host);
    let found = host.options().find(&reader, &selector)?;
    host::warn(&reader.warnings());
    let (transcript, _) =
        found.context("there is no session to search; `ctxplan sessions --all` lists them")?;
    let mut recalled = query::recall::run(&transcript, &reader, &query, args.page.get());
    host::warn(&transcript.warnings());
    if !args.text {
        recalled.mask();
    }
    let json = || json::Recall {
        schema: json::SCHEMA,
        found: &recalled,
    };
    let host = host.verbatim(args.text);
    host.report(json, || recall::render(&recalled))?;
    Ok(ExitCode::SUCCESS)
}
