//! `ctxplan lint`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, ensure};
use clap::ValueEnum;

use super::host::{self, Host};
use crate::lint::{self, Change, Judge, Lint, Severity, Verdict};
use crate::report::json;
use crate::report::lint::{diff, github, manual, sarif, summary, text};
use crate::repository::{Repository, shown};
use crate::save::{self, Replaces, Save};

/// Check that a repository's instructions live where they load and last
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan lint                         judge a session started in this folder
  ctxplan lint --diff                  see what --fix would write
  ctxplan lint --base origin/main      fail only on what this branch brings
  ctxplan lint --explain dead-glob     read about one lint

The exit status is 1 if a finding is as grave as --fail-on, and 2 if the lint could not run.")]
pub struct Args {
    /// The folder that a session starts in
    #[arg(value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text, conflicts_with = "json")]
    format: Format,
    /// The mildest finding that fails the run
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Warning)]
    fail_on: FailOn,
    /// Report only the findings that this git revision lacks, and the tokens added since
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Mend what is mechanical and harmless, and report the rest
    #[arg(long)]
    fix: bool,
    /// Print what --fix would write, as a patch
    #[arg(long, conflicts_with_all = ["fix", "format", "json"])]
    diff: bool,
    /// Say what a lint finds, why it matters and what to do
    #[arg(long, value_name = "LINT", value_parser = Lint::named, conflicts_with_all = ["fix", "diff", "base", "format", "json"])]
    explain: Option<&'static Lint>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FailOn {
    Note,
    Warning,
    Error,
    Never,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    if let Some(lint) = args.explain {
        host::print(manual::explain(lint, host.view(true)))?;
        return Ok(ExitCode::SUCCESS);
    }
    let folder =
        dunce::canonicalize(host.path(&args.path)).with_context(|| format!("can't lint {}", args.path.display()))?;
    ensure!(
        folder.is_dir(),
        "can't lint {}: name the folder that a session starts in, not a file",
        args.path.display()
    );
    let (repository, start) = Repository::around(&folder, lint::personal_names())?;
    let repository = Rc::new(repository);
    let judge = Judge::new(&repository, &start)?;
    let earlier = args.base.as_deref().map(|revision| repository.before(revision)).transpose()?;
    let earlier = earlier.map(|earlier| judge.judge(&Rc::new(earlier)));
    let narrow = |verdict: Verdict| match earlier.as_ref().zip(args.base.as_ref()) {
        Some((earlier, revision)) => verdict.since(earlier, revision),
        None => verdict,
    };

    let mut verdict = judge.judge(&repository);
    let mended = lint::mend(&judge, &repository, &mut verdict, narrow);
    if args.fix {
        save(&mended.changes, &repository, host)?;
        verdict = mended.verdict;
    }
    let verdict = narrow(verdict);
    let changes = if args.fix || args.diff { mended.changes } else { Vec::new() };
    if args.diff && !changes.is_empty() {
        // Standard output holds the patch alone.
        verdict.startups.iter().for_each(|startup| host::complain("note", &summary::effect_of_fixes(startup)));
    }
    host::warn(verdict.warnings.iter().cloned());
    match print(args, host, &verdict, &changes) {
        // A reader that stops early must not turn a failing run into a passing one.
        Err(fault) if fault.kind() != io::ErrorKind::BrokenPipe => Err(fault.into()),
        _ => Ok(args.fail_on.status(&verdict)),
    }
}

fn print(args: &Args, host: &Host, verdict: &Verdict, changes: &[Change]) -> io::Result<()> {
    match if host.json { Format::Json } else { args.format } {
        _ if args.diff && io::stdout().is_terminal() => host::print(diff::for_terminal(changes)),
        _ if args.diff => io::stdout().write_all(diff::render(changes).as_bytes()),
        Format::Text => host::print(text::render(verdict, changes, host.view(true))),
        Format::Json => host::print_json(&json::lint::Lint::new(verdict, changes)),
        Format::Github => host::print(github::render(verdict, changes, host.view(true))),
        Format::Sarif => host::print_json(&sarif::render(verdict)),
    }
}

/// A repository may be someone's home folder, and Claude Code's own folders are never written to.
fn save(changes: &[Change], repository: &Repository, host: &Host) -> anyhow::Result<()> {
    for change in changes {
        ensure!(
            !host.is_the_clients(&repository.on_disk(&change.path)),
            "nothing was fixed, as {} is in Claude Code's own folder; --diff prints the patch",
            shown(&change.path)
        );
    }
    let files = changes.iter().map(|change| Save {
        path: repository.on_disk(&change.path),
        text: &change.after,
        replaces: change.before.as_deref().map_or(Replaces::Nothing, Replaces::Text),
    });
    save::save(&files.collect::<Vec<_>>())
}

impl FailOn {
    fn status(self, verdict: &Verdict) -> ExitCode {
        let mildest = match self {
            Self::Note => Severity::Note,
            Self::Warning => Severity::Warning,
            Self::Error => Severity::Error,
            Self::Never => return ExitCode::SUCCESS,
        };
        let fails = verdict.findings.iter().any(|reported| reported.severity >= mildest);
        if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
