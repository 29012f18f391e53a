//! `ctxplan statusline`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::adapter::strip_str;
use anyhow::Context;
use serde_json::Value;

use super::host::{Host, client};
use crate::compact::Ask;
use crate::plan::standing;
use crate::report::statusline::Status;
use crate::rules::ClientVersion;
use crate::rules::models::{Size, Sizes};
use crate::scene::{Pick, Scene, Setup};
use crate::tokens::Tokens;
use crate::workspace::{Known, Limits};

/// Print one line for Claude Code's status bar
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  In ~/.claude/settings.json:
  {"statusLine": {"type": "command", "command": "ctxplan statusline"}}"#)]
pub struct Args {}

/// What the client says of its session. Each field is read by itself, so that an odd one costs only its own figure.
#[derive(Debug)]
struct Told {
    transcript: Option<PathBuf>,
    cwd: Option<PathBuf>,
    version: Option<ClientVersion>,
    model: Option<String>,
    model_window: Option<Tokens>,
    /// The size of the last request. There is none at the start, or just after a compaction.
    request: Option<Tokens>,
    reply: Tokens,
}

pub fn run(_: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let told = client::harmlessly(client::message).map(|message| Told::from(&message));
    let status = told.map(|told| client::harmlessly(|| told.status(host)).unwrap_or_else(|| told.own_figures()));
    let line = status.unwrap_or(Status { is_partial: true, ..Status::default() }).line();
    // The client reads a pipe and draws the colours itself, so whether this is a terminal says nothing.
    let line = if host.refuses_colour() { strip_str(&line).to_string() } else { line };
    _ = writeln!(io::stdout(), "{line}");
    Ok(ExitCode::SUCCESS)
}

impl From<&Value> for Told {
    fn from(message: &Value) -> Self {
        let size = |value: &Value| Some(Tokens::from(u32::try_from(value.as_u64()?).ok()?)).filter(|size| *size > 0);
        let (window, usage) = (&message["context_window"], &message["context_window"]["current_usage"]);
        let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        Self {
            transcript: message["transcript_path"].as_str().map(PathBuf::from),
            cwd: message["cwd"].as_str().map(PathBuf::from),
            version: message["version"].as_str().and_then(|version| version.parse().ok()),
            model: message["model"]["id"].as_str().map(str::to_owned),
            model_window: size(&window["context_window_size"]),
            request: inputs.iter().filter_map(|key| size(&usage[key])).reduce(|sum, part| sum + part),
            reply: size(&usage["output_tokens"]).unwrap_or_default(),
        }
    }
}

impl Told {
    fn status(&self, host: &Host) -> anyhow::Result<Status> {
        let scene = self.scene(host)?;
        let limits = self.limits(&scene);
        // The client's figure is the better one only while the transcript lags behind it.
        let is_logged = scene.window.requests.last().map(|last| last.tokens) == self.request;
        let forecast = scene.forecast(&Ask::default());
        let rules = standing::at_risk(scene.prompts(), &forecast);
        let restored = rules.iter().filter(|rule| rule.is_restored).count();
        Ok(Status {
            tokens: self.tokens().filter(|_| !is_logged).or(Some(scene.window.tokens())),
            window: Some(limits.window),
            auto_compact_at: limits.auto_compact_at,
            after_compaction: Some(forecast.next.tokens()).filter(|_| !scene.window.requests.is_empty()),
            at_risk: rules.len() - restored,
            restored,
            is_partial: false,
        })
    }

    fn own_figures(&self) -> Status {
        Status { tokens: self.tokens(), window: self.model_window, is_partial: true, ..Status::default() }
    }

    fn tokens(&self) -> Option<Tokens> {
        Some(self.request? + self.reply)
    }

    /// A session has no transcript until its first prompt.
    fn scene(&self, host: &Host) -> anyhow::Result<Scene> {
        let cwd = self.cwd.as_ref().map_or_else(|| host.cwd.clone(), |cwd| host.path(cwd));
        let setup = Setup { cwd, model: self.model.clone(), version: self.version, ..host.setup() };
        let path = host.path(self.transcript.as_ref().context("the input has no `transcript_path`")?);
        let has_begun = path.metadata().is_ok_and(|file| file.len() > 0);
        Ok(Scene::open(&setup, &if has_begun { Pick::Named(path) } else { Pick::Fresh })?)
    }

    /// The client names the model's window, within which the tables and the user's settings still place the threshold.
    fn limits(&self, scene: &Scene) -> Limits {
        let workspace = &scene.workspace;
        let Some(told) = self.model_window.filter(|told| *told != workspace.limits.model_window) else {
            return workspace.limits;
        };
        let mut model = workspace.rules.model.clone();
        let listed = [model.sizes.plain, model.sizes.extended].into_iter().find(|size| size.0 == told);
        let size = listed.unwrap_or(Size(told, Some(told)));
        model.sizes = Sizes { plain: size, extended: size, gateway: None };
        Limits::new(&model, &workspace.settings, Known::default())
    }
}
