//! The environment, the clock and the terminal, read once at the edge.

pub(crate) mod client;

use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, io};

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use path_clean::PathClean;
use serde::Serialize;
use serde_json::Value;

use self::client::InClient;
use super::Global;
use crate::config;
use crate::files::{Disk, Machine, Project, Reader, Warning, canonicalize, leads_into};
use crate::report::{View, json, warnings};
use crate::session::{Options, Session};
use crate::spec::prices::Prices;
use crate::text::format;

/// The width of a report that isn't going to a terminal, and the most that one takes of a terminal.
const USUAL_WIDTH: usize = 80;
const MAX_WIDTH: usize = 110;

const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The surroundings of this run.
#[derive(Clone, Debug)]
pub(crate) struct Host {
    pub machine: Machine,
    pub cwd: PathBuf,
    cwd_was_named: bool,
    /// Whether the report is for a program.
    pub json: bool,
    is_verbatim: bool,
    pub client: Option<Arc<InClient>>,
}

impl Host {
    pub(crate) fn new(global: &Global) -> anyhow::Result<Self> {
        let asked = global.dir.as_deref().unwrap_or(Path::new("."));
        let refusal = || format!("can't work in {}", asked.display());
        let cwd = canonicalize(asked).with_context(refusal)?;
        ensure!(cwd.is_dir(), "{}: it is not a folder", refusal());
        // `env::vars` would panic on one that is not Unicode.
        let variables = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let machine = Machine {
            home: env::home_dir(),
            moved_config: dir_in("CLAUDE_CONFIG_DIR"),
            // The variable keeps a test or a CI job from the machine's own managed settings.
            managed: dir_in("CTXPLAN_MANAGED_DIR").or_else(|| Some(MANAGED_DIR.into())),
            variables: variables.collect(),
            now: global.now.unwrap_or_else(Timestamp::now),
        };
        Ok(Self {
            machine,
            cwd,
            cwd_was_named: global.dir.is_some(),
            json: global.json,
            is_verbatim: false,
            client: None,
        })
    }

    /// The options of a command with no flag of its own.
    pub(crate) fn options(&self) -> Options {
        Options {
            machine: self.machine.clone(),
            cwd: self.cwd.clone(),
            cwd_was_named: self.cwd_was_named,
            ..Options::default()
        }
    }

    /// A path from the command line, made absolute.
    pub(crate) fn path(&self, given: &Path) -> PathBuf {
        self.cwd.join(given).clean()
    }

    /// The prices in the file that a flag names, or else those of the project.
    pub(crate) fn prices(&self, given: Option<&Path>) -> anyhow::Result<Prices> {
        let reader = Reader::new(Disk);
        let path = match given.map(|given| self.path(given)) {
            // The project need not have a file, but one that was named must be there.
            Some(path) if reader.text(&path).is_none() => {
                bail!("can't read the prices in {}", path.display())
            }
            Some(path) => path,
            None => (Project::around(&reader, &self.cwd).root()).join(config::FILE_NAME),
        };
        Ok(config::load_prices(&reader, &path)?)
    }

    /// Whether a path leads into Claude Code's own folders, through links too. Nothing is ever
    /// written there.
    pub(crate) fn is_the_clients(&self, path: &Path) -> bool {
        let config = self.machine.config();
        let mut dirs = config.iter().chain(&self.machine.managed);
        dirs.any(|dir| leads_into(path, dir))
    }

    /// The file that a flag names for output, unless it is a link, Claude Code's own or the
    /// session's transcript.
    pub(crate) fn output(
        &self,
        given: &Path,
        session: Option<&Session>,
    ) -> anyhow::Result<PathBuf> {
        let path = self.path(given);
        let transcript = session.and_then(Session::transcript);
        // A transcript that was named by its file can lie outside Claude Code's folders.
        let is_transcript = transcript.is_some_and(|it| leads_into(&path, &it.file.path));
        let what = if path.is_symlink() {
            "a link"
        } else if path.exists() && !path.is_file() {
            "not a regular file"
        } else if is_transcript || self.is_the_clients(&path) {
            "Claude Code's own"
        } else {
            return Ok(path);
        };
        bail!("{} is {what}, so it is left alone", given.display())
    }

    pub(crate) fn view(&self, all: bool) -> View {
        // Inside Claude Code the output is a pipe, and only the plugin knows the width.
        let in_client = self.client.as_ref().map(|client| client.columns);
        let terminal = terminal_size().map(|(width, _)| width.into());
        let asked = self.machine.variables.get("COLUMNS");
        let asked = asked.and_then(|it| it.parse().ok()).filter(|it| *it > 0);
        let width = in_client.or(terminal).or(asked).unwrap_or(USUAL_WIDTH);
        let width = width.min(MAX_WIDTH);
        View { width, all }
    }

    /// Prints the report in the form that was asked for.
    pub(crate) fn report<J: Serialize, P: Display>(
        &self,
        json: impl FnOnce() -> J,
        page: impl FnOnce() -> P,
    ) -> io::Result<()> {
        if self.json {
            print_json(&self.shareable(json())?)
        } else {
            self.print(page())
        }
    }

    /// Prints text for a person, or keeps it for the plugin to draw.
    pub(crate) fn print(&self, text: impl Display) -> io::Result<()> {
        match &self.client {
            Some(client) => client.shown().styled += &text.to_string(),
            None => print(text)?,
        }
        Ok(())
    }

    /// A report's JSON, with its secrets masked unless `--text` asked for the session's text as it
    /// is.
    pub(crate) fn shareable(&self, report: impl Serialize) -> serde_json::Result<Value> {
        let mut report = serde_json::to_value(report)?;
        if !self.is_verbatim {
            json::mask_secrets(&mut report);
        }
        Ok(report)
    }

    /// This host for a command that was given `--text`, or not.
    pub(crate) fn verbatim(&self, is_verbatim: bool) -> Self {
        Self {
            is_verbatim,
            ..self.clone()
        }
    }
}

/// The folder that a variable names.
fn dir_in(variable: &str) -> Option<PathBuf> {
    Some(std::path::absolute(env::var_os(variable)?).ok()?.clean())
}

/// The columns and rows of the terminal, if the output goes to one.
pub(crate) fn terminal_size() -> Option<(u16, u16)> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, height)| (width.0, height.0))
}

/// Prints text, with its colours only where they are wanted.
pub(crate) fn print(text: impl Display) -> io::Result<()> {
    // One write for all, since standard output is flushed at each line.
    let text = text.to_string();
    anstream::stdout().lock().write_all(text.as_bytes())
}

pub(crate) fn print_json(report: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, report)?;
    writeln!(out)?;
    out.flush()
}

/// A bar on standard error, if that is a terminal. `verb` is what is done to each of `count` files.
pub(crate) fn progress(verb: &str, count: usize) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!("{verb} {{pos}} of {{len}} {{wide_bar}}"))?;
    Ok(ProgressBar::new(count as u64).with_style(style))
}

pub(crate) fn warn(warnings: &[Warning]) {
    for warning in warnings {
        complain("warning", &warnings::render(warning));
    }
}

pub(crate) fn complain(level: &str, message: &str) {
    // `eprintln!` would panic on a closed pipe. A message can quote a transcript or a file's name.
    _ = writeln!(io::stderr(), "{level}: {}", format::sanitize(message));
}
