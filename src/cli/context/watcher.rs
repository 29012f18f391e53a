//! Wakes a watch when a transcript changes, the terminal is resized or the reader goes away.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use crossterm::event::{self, Event};
use notify::{Config, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};

/// The client writes a turn as several records in a row, which are best drawn once.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// A network share, or a folder that a container mounts, accepts a watch and then sends no event.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct ChangeWatcher {
    changes: Receiver<()>,
    /// The system's events are quick, where there are any.
    events: Option<RecommendedWatcher>,
    polls: PollWatcher,
    dirs: HashSet<PathBuf>,
}

impl ChangeWatcher {
    pub(super) fn new(on_resize: bool) -> anyhow::Result<Self> {
        let (sender, changes) = mpsc::sync_channel(1);
        if on_resize {
            let sender = sender.clone();
            thread::spawn(move || send_on_resize(&sender));
        }
        #[cfg(unix)]
        thread::spawn(exit_with_the_reader);
        // Reads are left out, or each look at a transcript would call for another.
        let config = Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_poll_interval(POLL_INTERVAL);
        let wake = move |_| _ = sender.try_send(());
        Ok(Self {
            changes,
            events: RecommendedWatcher::new(wake.clone(), config.clone()).ok(),
            polls: PollWatcher::new(wake, config).context("can't watch files")?,
            dirs: HashSet::new(),
        })
    }

    /// Listens to these folders alone, and tells whether that is a change.
    pub(super) fn listen_to(&mut self, dirs: HashSet<PathBuf>) -> anyhow::Result<bool> {
        for dir in self.dirs.difference(&dirs) {
            // A folder that was deleted has lost its watch already.
            _ = self.polls.unwatch(dir);
            _ = self.events.as_mut().map(|events| events.unwatch(dir));
        }
        for dir in dirs.difference(&self.dirs) {
            let watched = self.polls.watch(dir, RecursiveMode::NonRecursive);
            watched.with_context(|| format!("can't watch {}", dir.display()))?;
            _ = self
                .events
                .as_mut()
                .map(|events| events.watch(dir, RecursiveMode::NonRecursive));
        }
        let is_change = dirs != self.dirs;
        self.dirs = dirs;
        Ok(is_change)
    }

    pub(super) fn wait(&self) -> anyhow::Result<()> {
        self.changes.recv()?;
        thread::sleep(DEBOUNCE);
        _ = self.changes.try_recv();
        Ok(())
    }
}

fn send_on_resize(sender: &SyncSender<()>) {
    while let Ok(event) = event::read() {
        if matches!(event, Event::Resize(..)) {
            _ = sender.try_send(());
        }
    }
}

/// An idle watch writes nothing, and so would not learn that `head` has gone.
#[cfg(unix)]
fn exit_with_the_reader() {
    use rustix::event::{PollFd, PollFlags, poll};

    let stdout = std::io::stdout();
    let mut output = [PollFd::new(&stdout, PollFlags::HUP)];
    _ = rustix::io::retry_on_intr(|| poll(&mut output, None));
    if output[0]
        .revents()
        .intersects(PollFlags::ERR | PollFlags::HUP)
    {
        std::process::exit(0);
    }
}
