//! Which files win the slots, and the form in which each returns.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use crate::chars;
use crate::piece::{Cause, Form, Piece};
use crate::rules::{Fate, Kind, Rules};
use crate::session::{Event, FileCopy, Step, Touch, Way};
use crate::tokens::Tokens;

/// The ways of touching a file that can load instructions.
const TRIGGERS: [Way; 4] = [Way::Read, Way::Mentioned, Way::Printed, Way::Written];

/// A file that the client remembers, and so may restore.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub path: PathBuf,
    pub on_disk: OnDisk,
    /// The records that may hold a copy of it.
    pub records: Vec<usize>,
    /// Its text as instructions, if it loaded on demand and nothing has touched it since.
    pub loaded: Option<Rc<Piece>>,
    /// Whether the kept messages hold it as an attachment.
    held: bool,
    /// Whether it is known only from the messages that the last compaction kept.
    is_inherited: bool,
    seen_at: Option<Timestamp>,
    written_at: Option<Timestamp>,
    /// After a restart the client ranks it by the time of the call.
    called_at: Option<Timestamp>,
    /// Its place among the others where no time decides.
    order: isize,
}

/// What the disk says of a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDisk {
    /// The disk was not asked, so the transcript's order stands.
    Unknown,
    Deleted,
    Modified(Timestamp),
}

/// A file that won a slot.
#[derive(Clone, Debug)]
pub struct Slot {
    pub path: PathBuf,
    pub fate: Fate,
    /// Whether it comes back as a path because of its size.
    pub too_large: bool,
    pub piece: Option<Rc<Piece>>,
}

/// The files that the client remembers at the end of `events`, less those read in the kept messages.
pub fn candidates(events: &[Event], summarized: &Range<usize>) -> Vec<Candidate> {
    let restart = last_restart(events);
    let mut found = BTreeMap::<&Path, Candidate>::new();
    let mut read_in_kept = Vec::new();
    for (index, event, touch) in touches(events) {
        let before_restart = restart.is_some_and(|restart| index < restart);
        let is_remembered = match touch.way {
            // A new process rebuilds its memory from the calls in the window.
            Way::Read | Way::Written if before_restart => true,
            _ if before_restart => false,
            Way::Loaded(_) => true,
            // What the last compaction kept is in the window, but the client forgot that it had read it.
            _ => !event.kept,
        };
        if !is_remembered {
            continue;
        }
        let is_kept = !summarized.contains(&index);
        read_in_kept.extend((is_kept && touch.way == Way::Read).then_some(&*touch.path));
        let candidate = found.entry(&touch.path).or_insert_with(|| Candidate::new(touch.path.clone()));
        candidate.note(touch, events, index);
        candidate.held = is_kept && matches!(touch.way, Way::Loaded(_) | Way::Restored | Way::Named { .. });
        candidate.is_inherited = event.kept && !before_restart;
        candidate.called_at = event.at.filter(|_| before_restart);
    }
    for path in read_in_kept {
        found.remove(path);
    }
    found.into_values().collect()
}

/// The on-demand files that the window has held since before a restart, and that a touch since then would have loaded.
/// The client doesn't send them twice, but it knows them again. `loaded_by` gives the files that a touch loads.
pub fn found_again(events: &[Event], loaded_by: impl Fn(&Path) -> Vec<PathBuf>) -> Vec<Candidate> {
    let Some(restart) = last_restart(events) else { return Vec::new() };
    let (before, since): (Vec<_>, Vec<_>) = touches(events).partition(|(index, ..)| *index < restart);
    let triggers = since.iter().filter(|(.., touch)| TRIGGERS.contains(&touch.way));
    let matched: BTreeSet<_> = triggers.flat_map(|(.., touch)| loaded_by(&touch.path)).collect();
    let mut found = BTreeMap::new();
    for (index, _, touch) in before {
        if matches!(touch.way, Way::Loaded(_)) && matched.contains(&touch.path) {
            found.entry(&touch.path).or_insert_with(|| Candidate::new(touch.path.clone())).note(touch, events, index);
        }
    }
    found.into_values().collect()
}

/// The candidates that win a slot, newest first. `since` is when the window opened.
pub fn winners(mut candidates: Vec<Candidate>, since: Option<Timestamp>, rules: &Rules) -> Vec<Candidate> {
    let caps = &rules.survival.files;
    // A client that restores what the kept messages hold has restored these already, or else forgotten them.
    candidates.retain(|candidate| !(candidate.is_inherited && caps.restores_what_kept_holds));
    candidates.sort_by_key(|candidate| Reverse(candidate.rank(since)));
    candidates.truncate(caps.slots);
    candidates
}

fn last_restart(events: &[Event]) -> Option<usize> {
    events.iter().rposition(|event| matches!(event.step, Step::Restart))
}

fn touches(events: &[Event]) -> impl Iterator<Item = (usize, &Event, &Touch)> {
    events.iter().enumerate().filter_map(|(index, event)| Some((index, event, event.touch()?)))
}

impl Candidate {
    fn new(path: PathBuf) -> Self {
        Self {
            path,
            on_disk: OnDisk::Unknown,
            records: Vec::new(),
            loaded: None,
            held: false,
            is_inherited: false,
            seen_at: None,
            written_at: None,
            called_at: None,
            order: 0,
        }
    }

    /// Takes note of the touch that is the event at `index`.
    fn note(&mut self, touch: &Touch, events: &[Event], index: usize) {
        self.records.extend(touch.record);
        self.seen_at = events[index].at;
        self.order = index as isize;
        self.loaded = None;
        match touch.way {
            Way::Loaded(_) => self.loaded = events.get(index + 1).and_then(Event::piece).cloned(),
            Way::Written | Way::Changed => self.written_at = self.seen_at,
            // A compaction restores the newest file first.
            Way::Restored | Way::Named { .. } => self.order = -self.order,
            Way::Read | Way::Mentioned | Way::Printed => {}
        }
    }

    /// The same file in the window after the one in which it won the slot `place`, behind all that is touched there.
    pub fn carried_over(self, place: usize) -> Self {
        Self { records: self.records, order: isize::MIN / 2 - place as isize, ..Self::new(self.path) }
    }

    /// The client ranks by the mtime that it last saw. A later change by another program hides that one, so such a
    /// file goes by the session's own last change to it, or else below all of the session's changes.
    fn rank(&self, since: Option<Timestamp>) -> (Option<Timestamp>, Option<Timestamp>, isize) {
        let (seen, now) = match self.on_disk {
            OnDisk::Modified(now) if self.has_changed() => (self.written_at.or(since), Some(now)),
            OnDisk::Modified(now) => (Some(now), Some(now)),
            OnDisk::Unknown | OnDisk::Deleted => (self.written_at, None),
        };
        (self.called_at.or(seen), now, self.order)
    }

    fn has_changed(&self) -> bool {
        match self.on_disk {
            OnDisk::Modified(now) => self.seen_at.is_some_and(|seen| now.as_millisecond() > seen.as_millisecond()),
            OnDisk::Deleted => true,
            OnDisk::Unknown => false,
        }
    }

    /// Whether it loaded on demand and is too long to come back as instructions.
    pub fn is_too_long_to_reload(&self, rules: &Rules) -> bool {
        let most = rules.survival.files.nested_as_instructions_chars;
        self.loaded.as_ref().zip(most).is_some_and(|(piece, most)| chars::len(piece.text()) > most)
    }

    /// The slot of a file that the client may no longer read.
    pub fn refused(self) -> Slot {
        Slot { path: self.path, fate: Fate::Summarized, too_large: false, piece: None }
    }

    /// The form in which it returns. `content` is the file as it is now, where that is known.
    pub fn restored(self, content: Option<FileCopy>, rules: &Rules) -> Slot {
        let (caps, wording) = (&rules.survival.files, rules.survival.wording);
        if (self.held && !caps.restores_what_kept_holds) || (self.on_disk == OnDisk::Deleted && caps.small_files_return)
        {
            return self.refused();
        }
        let too_long = self.is_too_long_to_reload(rules);
        let as_loaded = self
            .loaded
            .as_ref()
            .filter(|_| caps.nested_as_instructions_chars.is_some() && !too_long && !self.has_changed());
        let too_large = too_long || content.as_ref().is_some_and(|content| is_large(&self.path, content, rules));
        let file = Piece::file(Kind::File, &self.path, Cause::Restored).plus(rules.count(&self.path.to_string_lossy()));
        let piece = match (as_loaded, content) {
            (Some(loaded), _) => Piece { cause: Cause::Restored, ..Piece::clone(loaded) },
            (_, Some(content)) if caps.small_files_return && !too_large => {
                let text = rules.loading.read.numbered(&content.text);
                let unseen = (rules.count(&text) as f64 * (1.0 / content.share - 1.0)) as Tokens;
                file.with_text(text).plus(rules.wording(wording.file) + unseen)
            }
            _ => file.with_form(Form::Reference).plus(rules.wording(wording.path)),
        };
        let fate = if piece.form == Form::Reference { Fate::Reference } else { Fate::Reread };
        Slot { path: self.path, fate, too_large, piece: Some(Rc::new(piece)) }
    }
}

/// Whether a file is too large to be read again. Line numbers don't count.
pub fn is_large(path: &Path, content: &FileCopy, rules: &Rules) -> bool {
    let caps = &rules.survival.files;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let uncounted = caps.uncounted_chars_by_extension.get(&extension).unwrap_or(&caps.uncounted_chars);
    let exceeds = |text: &str| rules.count(text) as f64 / content.share > caps.large_tokens as f64;
    // The start of a long file usually settles it.
    let start = &content.text[..content.text.floor_char_boundary(caps.large_tokens as usize * 4)];
    chars::len(&content.text) as f64 / content.share > *uncounted as f64
        && (exceeds(start) || (start.len() < content.text.len() && exceeds(&content.text)))
}
