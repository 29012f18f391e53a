//! The environment, the clock and the terminal, read once at the edge.

pub mod client;

use std::env;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use path_clean::PathClean;
use serde::Serialize;

use super::Global;
use crate::report::{View, json};
use crate::scene::{Scene, Setup};
use crate::words;
use crate::workspace::Machine;

/// The width of a report that isn't going to a terminal, and the most that one takes of a terminal.
const USUAL_WIDTH: usize = 80;
const LARGEST_WIDTH: usize = 110;

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The surroundings of this run.
#[derive(Clone, Debug)]
pub struct Host {
    pub machine: Machine,
    pub cwd: PathBuf,
    cwd_was_named: bool,
    /// Whether the report is for a program.
    pub json: bool,
    is_verbatim: bool,
}

impl Host {
    pub fn new(global: &Global) -> anyhow::Result<Self> {
        let asked = global.folder.as_deref().unwrap_or(Path::new("."));
        let cwd = dunce::canonicalize(asked).with_context(|| format!("can't work in {}", asked.display()))?;
        ensure!(cwd.is_dir(), "can't work in {}: it is not a folder", asked.display());
        let folder = |name| std::path::absolute(env::var_os(name)?).ok().map(|folder| folder.clean());
        let variables =
            env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let machine = Machine {
            home: env::home_dir(),
            moved_config: folder("CLAUDE_CONFIG_DIR"),
            managed: folder("CTXPLAN_MANAGED_DIR").or_else(|| Some(MANAGED_FOLDER.into())),
            variables: variables.collect(),
            now: global.now.unwrap_or_else(Timestamp::now),
        };
        Ok(Self { machine, cwd, cwd_was_named: global.folder.is_some(), json: global.json, is_verbatim: false })
    }

    /// A setup with no flag of its own.
    pub fn setup(&self) -> Setup {
        Setup {
            machine: self.machine.clone(),
            cwd: self.cwd.clone(),
            cwd_was_named: self.cwd_was_named,
            ..Setup::default()
        }
    }

    /// A path from the command line, made absolute.
    pub fn path(&self, given: &Path) -> PathBuf {
        self.cwd.join(given).clean()
    }

    /// Whether a path leads into Claude Code's own folders, through links too. Nothing is ever written there.
    pub fn is_the_clients(&self, path: &Path) -> bool {
        self.machine.config().iter().chain(&self.machine.managed).any(|folder| leads_into(path, folder))
    }

    /// The file that a flag names for output, unless it is a link, Claude Code's own or the scene's transcript.
    pub fn output(&self, given: &Path, scene: &Scene) -> anyhow::Result<PathBuf> {
        let path = self.path(given);
        ensure!(!path.is_symlink(), "{} is a link, so it is left alone", given.display());
        ensure!(path.is_file() || !path.exists(), "{} is not a regular file, so it is left alone", given.display());
        let is_transcript = scene.session.as_ref().is_some_and(|session| leads_into(&path, &session.transcript.path));
        let is_free = !is_transcript && !self.is_the_clients(&path);
        ensure!(is_free, "{} is Claude Code's own, so it is left alone", given.display());
        Ok(path)
    }

    pub fn view(&self, all: bool) -> View {
        let terminal = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        let asked = || self.machine.variables.get("COLUMNS")?.parse().ok().filter(|columns| *columns > 0);
        View { width: terminal.or_else(asked).unwrap_or(USUAL_WIDTH).min(LARGEST_WIDTH), all }
    }

    /// Whether `NO_COLOR` is set, for output whose reader draws colours without being a terminal.
    pub fn refuses_colour(&self) -> bool {
        self.machine.variables.get("NO_COLOR").is_some_and(|value| !value.is_empty())
    }

    /// Prints the report in the form that was asked for.
    pub fn report<J: Serialize, P: Display>(
        &self,
        json: impl FnOnce() -> J,
        page: impl FnOnce() -> P,
    ) -> io::Result<()> {
        if self.json { print_json(&self.shareable(json())?) } else { print(page()) }
    }

    /// A report's JSON, with its secrets masked unless `--text` asked for the session's text as it is.
    pub fn shareable(&self, report: impl Serialize) -> serde_json::Result<serde_json::Value> {
        let mut report = serde_json::to_value(report)?;
        if !self.is_verbatim {
            json::mask_secrets(&mut report);
        }
        Ok(report)
    }

    /// This host for a command that was given `--text`, or not.
    pub fn verbatim(&self, is_verbatim: bool) -> Self {
        Self { is_verbatim, ..self.clone() }
    }
}

/// A path that isn't there yet is judged by its nearest parent that is.
fn leads_into(path: &Path, place: &Path) -> bool {
    let real = |path: &Path| dunce::canonicalize(path).ok();
    path.ancestors().find_map(real).zip(real(place)).is_some_and(|(path, place)| path.starts_with(place))
}

/// Prints text, with its colours only where they are wanted.
pub fn print(text: impl Display) -> io::Result<()> {
    anstream::stdout().lock().write_all(text.to_string().as_bytes())
}

pub fn print_json(report: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, report)?;
    writeln!(out)?;
    out.flush()
}

pub fn warn(warnings: impl IntoIterator<Item = String>) {
    for warning in warnings {
        complain("warning", &warning);
    }
}

pub fn complain(level: &str, message: &str) {
    _ = writeln!(io::stderr(), "{level}: {}", words::plain(message));
}
