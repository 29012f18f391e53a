//! `ctxplan lint`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, ensure};
use clap::ValueEnum;

use super::host::{self, Host};
use crate::files::repository::{HEAD, Repository};
use crate::files::{Replaces, Save, canonicalize, display_path, save};
use crate::lint::{self, Change, Lint, LintReport, Linter, Severity};
use crate::report::lint::{ci, effect_of_fixes, text};
use crate::report::{json, warnings};
use crate::spec::{self, NAMES};
use crate::text::format::escape_controls;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan lint                         judge a session started in this folder
  ctxplan lint --diff                  see what --fix would write
  ctxplan lint --base origin/main      fail only on what this branch brings
  ctxplan lint --explain dead-glob     read about one lint

The exit status is 1 if a finding is as grave as --fail-on, and 2 if the lint could not run.")]
pub(crate) struct Args {
    /// The folder that a session starts in
    #[arg(value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = OutputFormat::Text, conflicts_with = "json")]
    format: OutputFormat,
    /// The mildest finding that fails the run
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Warning)]
    fail_on: FailOn,
    /// Report only the findings that this git revision lacks, and the tokens added since
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Judge what is staged in git, and report only the findings that the commit would bring
    #[arg(long, conflicts_with_all = ["base", "fix", "diff"])]
    staged: bool,
    /// Mend what is mechanical and harmless, and report the rest
    #[arg(long)]
    fix: bool,
    /// Print what --fix would write, as a patch
    #[arg(long, conflicts_with_all = ["fix", "format", "json"])]
    diff: bool,
    /// Show each finding, not one for all that share a cause
    #[arg(long, short)]
    all: bool,
    /// Say what a lint finds, why it matters and what to do
    #[arg(long, value_name = "LINT", value_parser = Lint::named)]
    #[arg(conflicts_with_all = ["fix", "diff", "base", "staged", "format", "json"])]
    explain: Option<&'static Lint>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum OutputFormat {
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

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    if let Some(lint) = args.explain {
        host::print(text::explain(lint, host.view(true)))?;
        return Ok(ExitCode::SUCCESS);
    }
    let (mut repository, start) = find(&args.path, "lint", host)?;
    let mut base = args.base.as_deref();
    if args.staged {
        // For `git commit --all`, git gives its hook an index other than the usual one.
        let other_index = host.machine.variables.get("GIT_INDEX_FILE");
        repository = repository.staged(other_index.map(Path::new))?;
        base = Some(HEAD);
    }
    let repository = Rc::new(repository);
    let linter = Linter::new(&repository, &start)?;
    let mut earlier = None;
    if let Some(revision) = base {
        let before = Rc::new(repository.before(revision)?);
        earlier = Some(linter.run(&before));
        // Only the run shows which files are needed, and a partial clone may lack them.
        before.ensure_whole(revision)?;
    }
    let narrow = |report: LintReport| match earlier.as_ref().zip(base) {
        Some((earlier, revision)) => linter.since(report, earlier, revision),
        None => report,
    };

    let mut report = linter.run(&repository);
    // The fixes are tried in every run, so that no finding promises one that would do harm.
    let mut changes = lint::apply_fixes(&linter, &repository, &mut report, narrow);
    if args.fix {
        write_changes(&changes, &repository, host)?;
        report = lint::left_after(&linter, &repository, &changes, report);
    } else if !args.diff {
        changes.clear();
    }
    let report = narrow(report);
    if args.diff && !changes.is_empty() {
        // Standard output holds the patch alone.
        for startup in &report.startups {
            host::complain("note", &effect_of_fixes(startup));
        }
    }
    for warning in &report.warnings {
        host::complain("warning", &warnings::with_path(warning, display_path));
    }
    match print(args, host, &report, &changes) {
        // A reader that stops early must not turn a failing run into a passing one.
        Err(err) if err.kind() != io::ErrorKind::BrokenPipe => Err(err.into()),
        _ => Ok(args.fail_on.status(&report)),
    }
}

/// The repository around the folder `given`, and that folder's path in it. `verb` is what is to be
/// done there.
pub(super) fn find(given: &Path, verb: &str, host: &Host) -> anyhow::Result<(Repository, PathBuf)> {
    // Another core parses the tables while this one opens the repository.
    rayon::spawn(spec::preload_for_lint);
    let dir = canonicalize(&host.path(given))
        .with_context(|| format!("can't {verb} {}", given.display()))?;
    ensure!(
        dir.is_dir(),
        "can't {verb} {}: name the folder that a session starts in, not a file",
        given.display()
    );
    Ok(Repository::around(&dir, &NAMES.personal())?)
}

/// A patch goes out byte for byte, unless a terminal would act on it.
pub(super) fn print_patch(changes: &[Change]) -> io::Result<()> {
    let patch: String = changes.iter().map(Change::patch).collect();
    if io::stdout().is_terminal() {
        let lines = patch.lines().map(|line| escape_controls(line) + "\n");
        host::print(lines.collect::<String>())
    } else {
        io::stdout().write_all(patch.as_bytes())
    }
}

fn print(args: &Args, host: &Host, report: &LintReport, changes: &[Change]) -> io::Result<()> {
    let view = host.view(args.all);
    match (args.format, host.json) {
        _ if args.diff => print_patch(changes),
        (OutputFormat::Json, _) | (_, true) => {
            host::print_json(&host.shareable(json::lint::Lint::new(report, changes))?)
        }
        (OutputFormat::Text, _) => host::print(text::render(report, changes, view)),
        (OutputFormat::Github, _) => host::print(ci::github(report, changes, view)),
        (OutputFormat::Sarif, _) => host::print_json(&ci::sarif(report)),
    }
}

/// A repository may be someone's home folder, and Claude Code's own folders are never written to.
pub(super) fn write_changes(
    changes: &[Change],
    repository: &Repository,
    host: &Host,
) -> anyhow::Result<()> {
    let mut files = Vec::new();
    for change in changes {
        let path = repository.on_disk(&change.path);
        ensure!(
            !host.is_the_clients(&path),
            "nothing was written, as {} is in Claude Code's own folder; --diff prints the patch",
            display_path(&change.path)
        );
        let before = change.before.as_deref();
        files.push(Save {
            path,
            text: &change.after,
            replaces: before.map_or(Replaces::Nothing, Replaces::Text),
        });
    }
    save::save(&files)
}

impl FailOn {
    fn status(self, report: &LintReport) -> ExitCode {
        let mildest = match self {
            Self::Note => Severity::Note,
            Self::Warning => Severity::Warning,
            Self::Error => Severity::Error,
            Self::Never => return ExitCode::SUCCESS,
        };
        let fails = report.findings.iter().any(|it| it.severity >= mildest);
        ExitCode::from(u8::from(fails))
    }
}
