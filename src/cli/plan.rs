//! `ctxplan plan`

use std::process::ExitCode;

use jiff::tz::TimeZone;

use super::flags::SessionFlags;
use super::host::{self, Host};
use super::{compact, handoff};
use crate::compact::{Ask, Span};
use crate::plan::cache::Cache;
use crate::plan::pause::Pause;
use crate::plan::position::{self, Position};
use crate::plan::{Plan, turns};
use crate::report::{self, json};
use crate::rules::Rules;
use crate::scene::Scene;
use crate::workspace::{Known, Limits};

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
    let plan = plan(&scene, cache, pause);
    host::warn(scene.warnings());
    host.report(
        || json::plan::Plan::of(&scene, &plan),
        || report::plan::render(&scene, &plan, &TimeZone::system(), host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Fetches all that the moves rest on.
fn plan(scene: &Scene, cache: Cache, pause: Option<Pause>) -> Plan {
    let (workspace, rules, session) = (&scene.workspace, scene.rules(), scene.session.as_ref());
    let prompts = compact::prompts(scene);
    let deeds = session.map(|session| session.transcript.deeds(session.end)).unwrap_or_default();
    let note = session.map(|session| report::handoff::render(&handoff::note(scene, session, &prompts, &deeds)));
    let forecast = |span| scene.forecast(&Ask { span, ..Ask::default() });
    let part = turns::best_part(&scene.stretch, &scene.window).map(|span| (span, forecast(span)));
    let other = position::other_model(&rules.model).map(|alias| (alias, Rules::new(rules.version, Some(alias)).model));
    let limits = |model| Limits::new(model, &workspace.settings, Known::default());
    let position = Position {
        stretch: &scene.stretch,
        window: &scene.window,
        rules,
        limits: workspace.limits,
        prompts: &prompts,
        cwd: &workspace.project.cwd,
        whole: &forecast(Span::All),
        part: part.as_ref().map(|(span, forecast)| (*span, forecast)),
        may_compact: !workspace.settings.is_on("DISABLE_COMPACT"),
        note: note.map_or(0, |note| rules.count(&note)),
        other: other.as_ref().map(|(alias, model)| (*alias, model, limits(model))),
    };
    Plan::new(&position, cache, pause, &deeds)
}
