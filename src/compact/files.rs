//! Which files win the slots, and the form in which each returns.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use crate::chars;
use crate::piece::{Cause, Form, Piece};
use crate::rules::{Fate, Kind, Rules};
use crate::session::{Event, FileCopy, Step, Touch, Way};
use crate::tokens::Tokens;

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
    let restart = events.iter().rposition(|event| matches!(event.step, Step::Restart));
    let mut found = BTreeMap::<&Path, Candidate>::new();
    let mut read_in_kept = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let Step::Touched(touch) = &event.step else { continue };
        let before_restart = restart.is_some_and(|restart| index < restart);
        // What the last compaction kept is in the window, but the client forgot that it had read it.
        if (before_restart && !matches!(touch.way, Way::Read | Way::Written)) || (event.kept && !before_restart) {
            continue;
        }
        let is_kept = !summarized.contains(&index);
        read_in_kept.extend((is_kept && touch.way == Way::Read).then_some(&*touch.path));
        let candidate = found.entry(&touch.path).or_insert_with(|| Candidate::new(touch));
        candidate.records.extend(touch.record);
        candidate.loaded =
            events.get(index + 1).and_then(Event::piece).filter(|_| matches!(touch.way, Way::Loaded(_))).cloned();
        candidate.held =
            is_kept && matches!(touch.way, Way::Loaded(_) | Way::Restored | Way::Named { .. } | Way::Mentioned);
        candidate.seen_at = event.at;
        candidate.called_at = event.at.filter(|_| before_restart);
        if matches!(touch.way, Way::Written | Way::Changed) {
            candidate.written_at = event.at;
        }
        // A compaction restores the newest file first.
        let was_restored = matches!(touch.way, Way::Restored | Way::Named { .. });
        candidate.order = if was_restored { -(index as isize) } else { index as isize };
    }
    for path in read_in_kept {
        found.remove(path);
    }
    found.into_values().collect()
}

/// The candidates that win a slot, newest first. `since` is when the window opened.
pub fn winners(mut candidates: Vec<Candidate>, since: Option<Timestamp>, rules: &Rules) -> Vec<Candidate> {
    candidates.sort_by_key(|candidate| Reverse(candidate.rank(since)));
    candidates.truncate(rules.survival.files.slots);
    candidates
}

impl Candidate {
    fn new(touch: &Touch) -> Self {
        Self {
            path: touch.path.clone(),
            on_disk: OnDisk::Unknown,
            records: Vec::new(),
            loaded: None,
            held: false,
            seen_at: None,
            written_at: None,
            called_at: None,
            order: 0,
        }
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
    chars::len(&content.text) as f64 / content.share > *uncounted as f64
        && rules.count(&content.text) as f64 / content.share > caps.large_tokens as f64
}
