//! `ctxplan context --watch`: sleeps until a transcript changes or the pane is resized, then draws
//! again.

use std::process::ExitCode;

use super::Args;
use super::screen::Screen;
use super::watcher::ChangeWatcher;
use crate::cli::host;
use crate::cli::host::Host;
use crate::files::Warning;
use crate::query;
use crate::report::page::{Page, Tone};
use crate::report::{context, json, warnings};
use crate::session::{Follower, Session};

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let options = args.session.options(host);
    let mut follower = Follower::new(&options, &args.session.selector(host))?;
    let mut screen = Screen::new(host);
    let mut watcher = ChangeWatcher::new(screen.redraws)?;
    loop {
        // Listening comes before reading, so that no change falls between the two.
        while watcher.listen_to(follower.dirs())? {}
        match follower
            .look(&options)
            .and_then(|(session, warnings)| frame(&session, &warnings, args, host))
        {
            Ok(frame) => screen.show(frame)?,
            // The next change may mend it.
            Err(err) if screen.redraws => {
                let mut page = Page::new(host.view(false).width);
                page.say(Tone::Warning, &format!("{err:#}"));
                screen.show(page.to_string())?;
            }
            Err(err) => host::complain("warning", &format!("{err:#}")),
        }
        watcher.wait()?;
    }
}

fn frame(
    session: &Session,
    warnings: &[Warning],
    args: &Args,
    host: &Host,
) -> anyhow::Result<String> {
    let mut context = query::context::run(session)?;
    if host.json {
        return Ok(serde_json::to_string(
            &host.shareable(json::Context::new(&context, args.text))?,
        )? + "\n");
    }
    // "Just now" would grow false on a screen that is left alone.
    if let Some(session) = &mut context.header.session {
        session.last_active = None;
    }
    let mut page = context::render(&context, host.view(args.all));
    for warning in warnings {
        page.say(Tone::Warning, &warnings::render(warning));
    }
    Ok(page.to_string())
}
