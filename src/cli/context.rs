//! `ctxplan context`, once or as a watch that polls for changes.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use crossterm::cursor::MoveTo;
use crossterm::queue;
use crossterm::terminal::{Clear, ClearType};

use super::flags::SessionFlags;
use super::host::{self, Host};
use super::html::HtmlFlag;
use crate::compact::CompactRequest;
use crate::files::Warning;
use crate::query;
use crate::report::page::{Page, Tone};
use crate::report::{context, json, warnings};
use crate::session::{Follower, Session};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxplan context                            the project's newest session
  ctxplan context --watch                    keep it current in a side pane
  ctxplan context --html window.html         a page to share
  ctxplan context --fresh                    what every new session starts with
  ctxplan context --fresh --read src/a.ts    what reading a file would load
  ctxplan context --agent a6948de8           a subagent's own window
  ctxplan context --fresh --agent Explore    what such a subagent starts with")]
pub(crate) struct Args {
    /// Show every row, not one screen
    #[arg(long, short)]
    all: bool,
    /// Include the text of each item in the JSON or the page
    #[arg(long)]
    text: bool,
    /// Redraw as the session grows, until Ctrl-C; with --json, print a line for each change
    #[arg(long, short, conflicts_with_all = ["fresh", "html"])]
    pub watch: bool,
    #[command(flatten)]
    html: HtmlFlag,
    #[command(flatten)]
    session: SessionFlags,
}

pub(crate) fn run(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let host = &host.verbatim(args.text);
    if args.watch {
        return watch(args, host);
    }
    let session = args.session.open(host)?;
    let context = query::context::run(&session)?;
    host::warn(&session.warnings());
    if args.html.html.is_some() {
        let forecast = session.forecast(&CompactRequest::default());
        args.html.write(host, &session, &forecast, args.text)?;
    }
    host.report(
        || json::Context::new(&context, args.text),
        || context::render(&context, host.view(args.all)),
    )?;
    Ok(ExitCode::SUCCESS)
}

/// The client writes a turn as several records in a row, and this draws most such runs once.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// No mode of the terminal is changed, so however a watch ends there is nothing to put back.
fn watch(args: &Args, host: &Host) -> anyhow::Result<ExitCode> {
    let options = args.session.options(host);
    let mut follower = Follower::new(&options, &args.session.selector(host))?;
    // In a pipe, and as JSON, a frame follows the last instead of taking its place.
    let redraws = io::stdout().is_terminal() && !host.json;
    let pane_size = || host::terminal_size().filter(|_| redraws);
    let mut shown = (String::new(), None);
    loop {
        // The files are listed before they are read, so that no change falls between the two.
        let dirs = follower.dirs();
        let files = list_files(&dirs);
        let size = pane_size();
        let looked = follower.look(&options);
        let frame =
            match looked.and_then(|(session, warnings)| frame(&session, &warnings, args, host)) {
                Ok(frame) => frame,
                // The next change may mend it.
                Err(err) if redraws => {
                    let mut page = Page::new(host.view(false).width);
                    page.say(Tone::Warning, &format!("{err:#}"));
                    page.to_string()
                }
                Err(err) => {
                    host::complain("warning", &format!("{err:#}"));
                    shown.0.clone()
                }
            };
        if (&frame, size) != (&shown.0, shown.1) {
            draw(&frame, size)?;
            shown = (frame, size);
        }
        // The look may have led to a folder that was not listed.
        if follower.dirs() != dirs {
            continue;
        }
        while list_files(&dirs) == files && pane_size() == size {
            if reader_has_gone() {
                return Ok(ExitCode::SUCCESS);
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
}

/// Each entry of these folders, with its length and the time of its last change. Unlike the system's
/// events, this also works on a network share and in a folder that a container mounts.
fn list_files(dirs: &BTreeSet<PathBuf>) -> BTreeSet<(PathBuf, u64, SystemTime)> {
    // A folder that isn't there yet counts as empty.
    let entries = dirs.iter().flat_map(fs::read_dir).flatten();
    let files = entries.filter_map(|entry| {
        let path = entry.ok()?.path();
        // On Windows, what the folder says of an open file lags behind the file itself.
        let metadata = path.metadata().ok()?;
        Some((path, metadata.len(), metadata.modified().ok()?))
    });
    files.collect()
}

/// An idle watch writes nothing, and so would not learn that `head` has gone.
#[cfg(unix)]
fn reader_has_gone() -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let stdout = io::stdout();
    let mut output = [PollFd::new(&stdout, PollFlags::HUP)];
    _ = poll(&mut output, Some(&Timespec::default()));
    let gone = PollFlags::ERR | PollFlags::HUP;
    output[0].revents().intersects(gone)
}

#[cfg(not(unix))]
fn reader_has_gone() -> bool {
    false
}

fn draw(frame: &str, pane_size: Option<(u16, u16)>) -> io::Result<()> {
    let mut max_lines = usize::MAX;
    if let Some((_, rows)) = pane_size {
        queue!(io::stdout(), MoveTo(0, 0), Clear(ClearType::FromCursorDown))?;
        // The answer is at the top, so a short pane loses the end rather than scroll.
        max_lines = usize::from(rows).max(2) - 1;
    }
    host::print(String::from_iter(
        frame.split_inclusive('\n').take(max_lines),
    ))?;
    io::stdout().flush()
}

fn frame(
    session: &Session,
    warnings: &[Warning],
    args: &Args,
    host: &Host,
) -> anyhow::Result<String> {
    let mut context = query::context::run(session)?;
    if host.json {
        let json = host.shareable(json::Context::new(&context, args.text))?;
        return Ok(serde_json::to_string(&json)? + "\n");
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
