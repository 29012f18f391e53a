//! What ctxplan says of itself: help, the manual page, the completions and the schemas. All are
//! made from the definitions of the commands and of their JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, schema_for};

use super::{Cli, flags, host};
use crate::config::Config;
use crate::report::json;

/// The hidden command that `ctxplan` alone runs.
const ALONE: &str = "overview";
/// The commands as help lists them, those that a person types most first.
const GROUPS: [(&str, &str); 5] = [
    ("Every day", "overview context compact recall why audit"),
    ("When the window is large", "plan timeline handoff sessions"),
    ("For a repository's instructions", "lint trim count"),
    ("Run by Claude Code", "hook statusline"),
    ("About ctxplan", "verify schema completions manual"),
];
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
  source <(ctxplan completions bash)
  ctxplan completions zsh > ~/.zfunc/_ctxplan
  ctxplan completions fish > ~/.config/fish/completions/ctxplan.fish")]
pub(crate) struct CompletionsArgs {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan schema compact
  ctxplan schema config > ctxplan.schema.json    for your editor")]
pub(crate) struct SchemaArgs {
    /// A command, or `config` for .ctxplan.yaml
    name: SchemaName,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum SchemaName {
    Context,
    Compact,
    Recall,
    Why,
    Plan,
    Audit,
    Trim,
    Timeline,
    Handoff,
    Sessions,
    Verify,
    Lint,
    Count,
    Config,
}

/// Lists the commands by group, as clap can't, and leaves the session flags to the commands' help.
pub(super) fn with_grouped_help(program: Command) -> Command {
    let heading = *program.get_styles().get_header();
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (title, names) in GROUPS {
        template += &format!("{heading}{title}:{heading:#}\n");
        for name in names.split(' ') {
            let typed = if name == ALONE { "" } else { name };
            template += &format!("  ctxplan {typed:11}  {}\n", description(&program, name));
        }
        template += "\n";
    }
    template += &format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    // The template's `{options}` has the flags of every heading. A hidden flag still parses.
    program.help_template(template).mut_args(|arg| {
        let is_for_session = flags::is_for_session(&arg);
        arg.hide(is_for_session)
    })
}

/// The doc comment of one of the program's commands.
pub(super) fn description(program: &Command, name: &str) -> String {
    let about = program.find_subcommand(name).and_then(Command::get_about);
    about.map(ToString::to_string).unwrap_or_default()
}

/// The program without its hidden commands, which the generators would list all the same.
fn public_program() -> Command {
    let all = super::program();
    Command::new(env!("CARGO_PKG_NAME"))
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .after_help(all.get_after_help().cloned().unwrap_or_default())
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|it| !it.is_hide_set()))
}

pub(super) fn completions(args: &CompletionsArgs) -> anyhow::Result<ExitCode> {
    // The generator panics where it can't write, as to a closed pipe.
    let mut script = Vec::new();
    let name = env!("CARGO_PKG_NAME");
    clap_complete::generate(args.shell, &mut public_program(), name, &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// One page for all commands.
pub(super) fn manual() -> anyhow::Result<ExitCode> {
    let mut program = public_program().disable_help_subcommand(true);
    // Only this builds the flags of the commands, which are otherwise left until one is run.
    program.build();
    let man = Man::new(program.clone());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    let alone = format!("With no command: {}.", description(&Cli::command(), ALONE));
    writeln!(page, ".PP\n{alone}")?;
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
    // The flags that all commands share are given once, at the top.
    let man = Man::new(command.clone().mut_args(|flag| {
        let is_shared = flag.is_global_set() || flag.get_id() == "help";
        let is_hidden = is_shared || flag.is_hide_set();
        flag.hide(is_hidden)
    }));
    let mut own = Vec::new();
    man.render_description_section(&mut own)?;
    man.render_synopsis_section(&mut own)?;
    man.render_options_section(&mut own)?;
    examples(command).to_writer(&mut own)?;
    // The generator makes a page for each command, and has no way to nest one in another.
    let own = String::from_utf8_lossy(&own).replace(".SH DESCRIPTION\n", "");
    let title = format!("CTXPLAN {}", command.get_name().to_uppercase());
    Roff::new().control("SH", [&*title]).to_writer(page)?;
    page.write_all(own.replace("\n.SH ", "\n.SS ").as_bytes())
}

/// What follows the flags in `--help`, with its lines kept as they are.
fn examples(command: &Command) -> Roff {
    let mut roff = Roff::new();
    if let Some(help) = command.get_after_long_help().or(command.get_after_help()) {
        // `nf` and `fi` turn off the filling of lines, which would run the examples together.
        roff.control("SH", ["EXAMPLES"]).control("nf", []);
        for line in help.to_string().lines().filter(|it| *it != "Examples:") {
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
        roff.control("TP", []).text([bold(*term)]);
        roff.text([roman(*meaning)]);
    }
    roff
}

pub(super) fn schema(args: &SchemaArgs) -> anyhow::Result<ExitCode> {
    host::print_json(&match args.name {
        SchemaName::Context => output::<json::Context>(),
        SchemaName::Compact => output::<json::compact::Compact>(),
        SchemaName::Recall => output::<json::Recall>(),
        SchemaName::Why => output::<json::why::Why>(),
        SchemaName::Plan => output::<json::plan::Plan>(),
        SchemaName::Audit => output::<json::audit::Audit>(),
        SchemaName::Trim => output::<json::trim::Trim>(),
        SchemaName::Timeline => output::<json::timeline::Timeline>(),
        SchemaName::Handoff => output::<json::handoff::Handoff>(),
        SchemaName::Sessions => output::<json::sessions::Sessions>(),
        SchemaName::Verify => output::<json::Verify>(),
        SchemaName::Lint => output::<json::lint::Lint>(),
        SchemaName::Count => output::<json::Count>(),
        // It is read and not written, so a field with a default may be left out.
        SchemaName::Config => schema_for!(Config),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The schema of what is written, in which a field that may be null is there all the same.
fn output<Report: JsonSchema>() -> Schema {
    let generator = SchemaSettings::default().for_serialize().into_generator();
    generator.into_root_schema_for::<Report>()
}
