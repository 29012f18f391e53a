//! `ctxplan timeline`

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Context;

use super::flags::SessionFlags;
use super::host::{self, Host};
use crate::plan::timeline::{Timeline, traces_of};
use crate::report::{json, timeline, words};
use crate::rules::planning::Planning;
use crate::scene::{self, Scene, Setup};

/// Show the growth at each prompt, the checkpoints, and what past compactions dropped
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan timeline                the numbers for `compact --from` and `--up-to`
  ctxplan timeline --rewind 12    what a rewind to prompt 12 would not undo")]
pub struct Args {
    /// List what a rewind to this prompt would not undo
    #[arg(long, value_name = "N")]
    rewind: Option<usize>,
    /// Show every prompt and compaction, not one screen
    #[arg(long, short)]
    all: bool,
    #[command(flatten)]
    session: SessionFlags,
}

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let scene = args.session.scene(host)?;
    let line = replay(&scene, &Setup { steps: Vec::new(), ..args.session.setup(host) })?;
    let target = args.rewind.map(|asked| {
        let found = line.entries.iter().find(|entry| entry.prompt.number == asked);
        let count = words::counted(line.entries.len(), "prompt");
        found.with_context(|| format!("there is no prompt {asked}: the session has {count}"))
    });
    let (target, view) = (target.transpose()?, host.view(args.all));
    host::warn(scene.warnings());
    host.report(
        || json::timeline::Timeline::of(&scene, &line, args.rewind),
        || match target {
            Some(entry) => timeline::render_rewind(&scene, &line, entry, view),
            None => timeline::render(&scene, &line, view),
        },
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Builds each window of the session in turn, so that only one earlier one is ever in memory.
fn replay(scene: &Scene, setup: &Setup) -> Result<Timeline, scene::Error> {
    let Some(session) = &scene.session else { return Ok(Timeline::new(&[])) };
    let (transcript, workspace) = (&session.transcript, &scene.workspace);
    let prompts = transcript.prompts(session.end);
    let mut line = Timeline::new(&prompts);
    for past in transcript.compactions(session.end) {
        let then = Scene::of(setup, Rc::clone(&workspace.reader), Rc::clone(transcript), past.position, scene.sources)?;
        line.add_window(&then.stretch, &then.window, &prompts);
    }
    line.add_window(&scene.stretch, &scene.window, &prompts);
    line.add_traces(traces_of(&transcript.deeds(session.end), is_link));
    let mut kept = Planning::of(scene.rules().version).checkpoints;
    kept.days = workspace.settings.get(&["cleanupPeriodDays"]).and_then(|days| days.as_i64()).unwrap_or(kept.days);
    line.mark_checkpoints(kept, session.about.last_active, workspace.machine.now);
    Ok(line)
}

fn is_link(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| {
        #[cfg(unix)]
        if file.is_file() && std::os::unix::fs::MetadataExt::nlink(&file) > 1 {
            return true;
        }
        file.is_symlink()
    })
}
