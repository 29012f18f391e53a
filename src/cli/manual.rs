//! `ctxplan manual`: one page for all commands, made from the same text as `--help`.

use std::io;
use std::io::Write;
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::host::Host;
use super::{Cli, host};

const ENVIRONMENT: &[(&str, &str)] = &[
    (
        "CLAUDE_CODE_SESSION_ID",
        "The session to use where no flag names one. Claude Code sets it for its own shell.",
    ),
    (
        "CLAUDE_CONFIG_DIR",
        "Claude Code's configuration folder, in place of ~/.claude.",
    ),
    (
        "CTXPLAN_MANAGED_DIR",
        "The folder of managed settings, in place of the system's.",
    ),
    (
        "COLUMNS",
        "The width of a report that isn't going to a terminal.",
    ),
    ("NO_COLOR", "Turns colours off."),
];
const EXIT_STATUS: &[(&str, &str)] = &[
    ("0", "The command ran."),
    ("1", "lint or verify has findings."),
    ("2", "The command could not run."),
];

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan manual > ~/.local/share/man/man1/ctxplan.1")]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args, _: &Host) -> anyhow::Result<ExitCode> {
    let mut program = Cli::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    program.build();
    let man = Man::new(program.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    examples(&program).to_writer(&mut page)?;
    for command in program.get_subcommands() {
        section(command, &mut page)?;
    }
    terms("ENVIRONMENT", ENVIRONMENT).to_writer(&mut page)?;
    terms("EXIT STATUS", EXIT_STATUS).to_writer(&mut page)?;
    host::print(String::from_utf8(page)?)?;
    Ok(ExitCode::SUCCESS)
}

/// A command's own page, less its first heading and with the others one level down.
fn section(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let name = format!("{} {}", env!("CARGO_PKG_NAME"), command.get_name());
    // The flags that all commands share are given once, at the top.
    let own_flags = command.clone().mut_args(|flag| {
        let is_shown_elsewhere = flag.is_global_set() || flag.get_id() == "help";
        if is_shown_elsewhere {
            flag.hide(true)
        } else {
            flag
        }
    });
    let man = Man::new(own_flags);
    let mut own = Vec::new();
    man.render_description_section(&mut own)?;
    man.render_synopsis_section(&mut own)?;
    man.render_options_section(&mut own)?;
    examples(command).to_writer(&mut own)?;
    Roff::new()
        .control("SH", [name.to_uppercase().as_str()])
        .to_writer(page)?;
    page.write_all(
        String::from_utf8_lossy(&own)
            .replace(".SH DESCRIPTION\n", "")
            .replace("\n.SH ", "\n.SS ")
            .as_bytes(),
    )
}

/// What follows the flags in `--help`, with its lines kept as they are.
fn examples(command: &Command) -> Roff {
    let mut roff = Roff::new();
    if let Some(help) = command
        .get_after_long_help()
        .or(command.get_after_help())
        .map(ToString::to_string)
    {
        roff.control("SH", ["EXAMPLES"]).control("nf", []);
        for line in help.lines().filter(|line| *line != "Examples:") {
            roff.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
        }
        roff.control("fi", []);
    }
    roff
}

fn terms(heading: &str, terms: &[(&str, &str)]) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", [heading]);
    for (term, meaning) in terms {
        roff.control("TP", [])
            .text([bold(*term)])
            .text([roman(*meaning)]);
    }
    roff
}
