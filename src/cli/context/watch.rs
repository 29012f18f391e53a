//! `ctxplan context --watch`: sleeps until a transcript changes or the pane is resized, then draws again.

use std::process::ExitCode;
use std::rc::Rc;

use super::Args;
use super::alarm::Alarm;
use super::follow::Follower;
use super::screen::Screen;
use crate::cli::host::{self, Host};
use crate::report::page::{Page, Tone};
use crate::report::{context, json};
use crate::scene::{Scene, Setup, Sources};
use crate::workspace::{Disk, Reader};

pub fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let setup = args.session.setup(host);
    let mut follower = Follower::new(&setup, &args.session.pick(host))?;
    let mut screen = Screen::new(host);
    let mut alarm = Alarm::new(screen.redraws)?;
    loop {
        // Listening comes before reading, so that no change falls between the two.
        while alarm.listen_to(follower.folders())? {}
        match look(&mut follower, &setup) {
            Ok((scene, _)) if host.json => {
                screen.show(serde_json::to_string(&host.shareable(json::Context::of(&scene, args.text))?)? + "\n")?;
            }
            Ok((scene, warnings)) => screen.show(frame(scene, &warnings, args, host))?,
            // The next change may mend it.
            Err(fault) if screen.redraws => {
                screen.show(warned(Page::new(host.view(false).width), &[format!("{fault:#}")]))?
            }
            Err(fault) => host::warn([format!("{fault:#}")]),
        }
        alarm.wait()?;
    }
}

/// The scene as it stands, and its warnings. A line that is being written is no cause for one.
fn look(follower: &mut Follower, setup: &Setup) -> anyhow::Result<(Scene, Vec<String>)> {
    let (reader, tail) = (Rc::new(Reader::new(Disk)), follower.current()?);
    let scene = match tail {
        Some(tail) => Scene::of(setup, reader, Rc::clone(&tail.transcript), tail.transcript.end(), Sources::Disk)?,
        None => Scene::fresh(setup, reader)?,
    };
    let warnings = if tail.is_some_and(|tail| tail.is_in_mid_line()) { Vec::new() } else { scene.warnings() };
    Ok((scene, warnings))
}

fn frame(mut scene: Scene, warnings: &[String], args: &Args, host: &Host) -> String {
    // "Just now" would grow false on a screen that is left alone.
    if let Some(session) = &mut scene.session {
        session.about.last_active = None;
    }
    warned(context::render(&scene, host.view(args.all)), warnings)
}

fn warned(mut page: Page, warnings: &[String]) -> String {
    warnings.iter().for_each(|warning| page.say(Tone::Warning, warning));
    page.to_string()
}
