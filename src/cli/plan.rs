//! `ctxplan plan`

use std::process::ExitCode;

use jiff::tz::TimeZone;

use super::flags::SessionFlags;
use super::host::{self, Host};
use crate::plan::cache::Cache;
use crate::plan::pause::Pause;
use crate::report::{self, json};

/// Weigh the moves that are open now, and recommend one
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan plan                 carry on, compact, rewind, clear or switch model?
  ctxplan plan --cache cold    the same, as it would stand after a break")]
pub struct Args {
    /// Price the moves for this state of the prompt cache [default: as the transcript shows it]
    #[arg(long, value_name = "STATE")]
    cache: Option<CacheState>,
    /// Show all avoidable weight, not one screen
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    session: SessionFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum CacheState {
    Warm,
    Cold,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let scene = args.session.scene(host)?;
    let (rules, settings, now) = (scene.rules(), &scene.workspace.settings, host.machine.now);
    let pause = scene.session.as_ref().and_then(|session| {
        Some(Pause::judge(session.transcript.refusal(session.end)?, &session.about, rules, settings, now))
    });
    let mut cache =
        Cache::at(pause.as_ref().map_or(now, |pause| pause.resumes_at(now)), &scene.stretch, rules, settings);
    cache.is_warm = args.cache.map_or(cache.is_warm, |asked| asked == CacheState::Warm);
    let plan = scene.plan(cache, pause, report::handoff::render);
    host::warn(scene.warnings());
    host.report(
        || json::plan::Plan::of(&scene, &plan),
        || report::plan::render(&scene, &plan, &TimeZone::system(), host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}
