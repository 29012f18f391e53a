//! Rings when a watch may have something new to draw. Nothing is polled.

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
const SETTLING: Duration = Duration::from_millis(150);

pub struct ChangeWatcher {
    rings: Receiver<()>,
    watcher: RecommendedWatcher,
    dirs: HashSet<PathBuf>,
}

impl ChangeWatcher {
    pub fn new(on_resize: bool) -> anyhow::Result<Self> {
        let (bell, rings) = mpsc::sync_channel(1);
        if on_resize {
            let bell = bell.clone();
            thread::spawn(move || ring_on_resize(&bell));
        }
        // Reads are left out, or each look at a transcript would call for another.
        let changes = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |_| _ = bell.try_send(()), changes)
            .context("can't watch files")?;
        Ok(Self {
            rings,
            watcher,
            dirs: HashSet::new(),
        })
    }

    /// Listens to these folders alone, and tells whether that is a change.
    pub fn listen_to(&mut self, dirs: HashSet<PathBuf>) -> anyhow::Result<bool> {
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

    pub fn wait(&self) -> anyhow::Result<()> {
        self.rings.recv()?;
        thread::sleep(SETTLING);
        _ = self.rings.try_recv();
        Ok(())
    }
}

fn ring_on_resize(bell: &SyncSender<()>) {
    while let Ok(event) = event::read() {
        if matches!(event, Event::Resize(..)) {
            _ = bell.try_send(());
        }
    }
}
