//! Wakes a watch when a transcript changes or the terminal is resized. Nothing is polled.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc;
use std::sync::mpsc::{Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use crossterm::event;
use crossterm::event::Event;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// The client writes a turn as several records in a row, which are best drawn once.
const DEBOUNCE: Duration = Duration::from_millis(150);

pub(crate) struct ChangeWatcher {
    changes: Receiver<()>,
    watcher: RecommendedWatcher,
    dirs: HashSet<PathBuf>,
}

impl ChangeWatcher {
    pub(crate) fn new(on_resize: bool) -> anyhow::Result<Self> {
        let (sender, changes) = mpsc::sync_channel(1);
        if on_resize {
            let sender = sender.clone();
            thread::spawn(move || send_on_resize(&sender));
        }
        // Reads are left out, or each look at a transcript would call for another.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |_| _ = sender.try_send(()), config)
            .context("can't watch files")?;
        Ok(Self {
            changes,
            watcher,
            dirs: HashSet::new(),
        })
    }

    /// Listens to these folders alone, and tells whether that is a change.
    pub(crate) fn listen_to(&mut self, dirs: HashSet<PathBuf>) -> anyhow::Result<bool> {
        for dir in self.dirs.difference(&dirs) {
            // A folder that was deleted has lost its watch already.
            _ = self.watcher.unwatch(dir);
        }
        for dir in dirs.difference(&self.dirs) {
            let watched = self.watcher.watch(dir, RecursiveMode::NonRecursive);
            watched.with_context(|| format!("can't watch {}", dir.display()))?;
        }
        let is_change = dirs != self.dirs;
        self.dirs = dirs;
        Ok(is_change)
    }

    pub(crate) fn wait(&self) -> anyhow::Result<()> {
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
