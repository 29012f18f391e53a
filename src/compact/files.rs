//! Which files win the slots, and the form in which each returns.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use crate::files::extension;
use crate::piece::{Cause, Form, Piece};
use crate::spec::{Fate, Kind, Spec};
use crate::text::{paths, utf16};
use crate::tokens;
use crate::tokens::Tokens;
use crate::transcript::{AccessKind, Event, FileAccess, FileCopy, Step};

/// The ways of touching a file that can load instructions.
const TRIGGERS: [AccessKind; 4] = [
    AccessKind::Read,
    AccessKind::Mentioned,
    AccessKind::Printed,
    AccessKind::Written,
];

/// A file that the client remembers, and so may restore.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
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
    /// After a restart or a branch the client ranks it by the time of the call.
    called_at: Option<Timestamp>,
    order: Order,
}

/// A candidate's place among the others where no time decides. The greater is the newer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    /// It won this slot in an earlier window.
    CarriedOver(Reverse<usize>),
    /// The last compaction restored it with this event. A compaction restores the newest file
    /// first.
    Restored(Reverse<usize>),
    /// It was last read or changed at this event.
    Accessed(usize),
}

/// How new a candidate is to the client. The fields compare in turn.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The time that the client holds for the file.
    remembered_at: Option<Timestamp>,
    modified_at: Option<Timestamp>,
    order: Order,
}

/// What the disk says of a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnDisk {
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

/// The files that the client remembers at the end of `events`, less those read in the kept
/// messages.
pub(crate) fn candidates(events: &[Event], summarized: &Range<usize>) -> Vec<Candidate> {
    let restart = last_restart(events);
    let branch = events
        .iter()
        .rposition(|event| matches!(event.step, Step::Branched));
    let forgetting = events
        .iter()
        .rposition(|event| matches!(event.step, Step::FilesForgotten));
    let mut found = BTreeMap::<&Path, Candidate>::new();
    let mut read_in_kept = Vec::new();
    for (index, event, access) in accesses(events) {
        let before_restart = Some(index) < restart;
        // A new process rebuilds its memory from the calls in the window, and `/branch` adds them.
        let is_rebuilt = matches!(access.kind, AccessKind::Read | AccessKind::Written)
            && Some(index) < restart.max(branch);
        let is_remembered = match access.kind {
            _ if is_rebuilt => true,
            _ if before_restart => false,
            AccessKind::Loaded(_) => true,
            _ if Some(index) < forgetting => false,
            // What the last compaction kept is in the window, but the client forgot that it had
            // read it.
            _ => !event.kept,
        };
        if !is_remembered {
            continue;
        }
        let is_kept = !summarized.contains(&index);
        if is_kept && access.kind == AccessKind::Read {
            read_in_kept.push(&*access.path);
        }
        let candidate = found
            .entry(&access.path)
            .or_insert_with(|| Candidate::new(access.path.clone()));
        candidate.note(access, events, index);
        candidate.held = is_kept
            && matches!(
                access.kind,
                AccessKind::Loaded(_) | AccessKind::Restored | AccessKind::Named { .. }
            );
        candidate.is_inherited = event.kept && !is_rebuilt;
        candidate.called_at = event.at.filter(|_| is_rebuilt);
    }
    for path in read_in_kept {
        found.remove(path);
    }
    found.into_values().collect()
}

/// The on-demand files that the window has held since before a restart, and that a touch since then
/// would have loaded. The client doesn't send them twice, but it knows them again. `loaded_by`
/// gives the files that a touch loads.
pub(crate) fn found_again(
    events: &[Event],
    loaded_by: impl Fn(&Path) -> Vec<PathBuf>,
) -> Vec<Candidate> {
    let Some(restart) = last_restart(events) else {
        return Vec::new();
    };
    let (before, since): (Vec<_>, Vec<_>) =
        accesses(events).partition(|(index, ..)| *index < restart);
    let triggers = since
        .iter()
        .filter(|(.., access)| TRIGGERS.contains(&access.kind));
    let matched: BTreeSet<_> = triggers
        .flat_map(|(.., access)| loaded_by(&access.path))
        .collect();
    let mut found = BTreeMap::new();
    for (index, _, access) in before {
        if matches!(access.kind, AccessKind::Loaded(_)) && matched.contains(&access.path) {
            found
                .entry(&access.path)
                .or_insert_with(|| Candidate::new(access.path.clone()))
                .note(access, events, index);
        }
    }
    found.into_values().collect()
}

/// The candidates that win a slot, newest first. `since` is when the window opened.
pub(crate) fn winners(
    mut candidates: Vec<Candidate>,
    since: Option<Timestamp>,
    spec: &Spec,
) -> Vec<Candidate> {
    let caps = &spec.survival.files;
    // Take a file that only the kept messages of the last compaction hold. A client that restores
    // such files did so then, and the file has a newer event of its own. If it has none, it lost
    // its slot and was forgotten.
    candidates.retain(|candidate| !(candidate.is_inherited && caps.restores_what_kept_holds));
    candidates.sort_by_key(|candidate| Reverse(candidate.rank(since)));
    candidates.truncate(caps.slots);
    candidates
}

fn last_restart(events: &[Event]) -> Option<usize> {
    events
        .iter()
        .rposition(|event| matches!(event.step, Step::Restart))
}

fn accesses(events: &[Event]) -> impl Iterator<Item = (usize, &Event, &FileAccess)> {
    events
        .iter()
        .enumerate()
        .filter_map(|(index, event)| Some((index, event, event.access()?)))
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
            order: Order::Accessed(0),
        }
    }

    /// Takes note of the touch that is the event at `index`.
    fn note(&mut self, access: &FileAccess, events: &[Event], index: usize) {
        self.records.extend(access.record);
        self.seen_at = events[index].at;
        self.order = Order::Accessed(index);
        self.loaded = None;
        match access.kind {
            AccessKind::Loaded(_) => {
                self.loaded = events.get(index + 1).and_then(Event::piece).cloned()
            }
            AccessKind::Written | AccessKind::Changed => self.written_at = self.seen_at,
            AccessKind::Restored | AccessKind::Named { .. } => {
                self.order = Order::Restored(Reverse(index))
            }
            AccessKind::Read | AccessKind::Mentioned | AccessKind::Printed => {}
        }
    }

    /// The same file in the window after the one in which it won the slot `place`, behind all that
    /// is touched there.
    pub(crate) fn carried_over(self, place: usize) -> Self {
        Self {
            records: self.records,
            order: Order::CarriedOver(Reverse(place)),
            ..Self::new(self.path)
        }
    }

    /// The client ranks by the mtime that it last saw. A later change by another program hides that
    /// one, so such a file goes by the session's own last change to it, or else below all of the
    /// session's changes.
    fn rank(&self, since: Option<Timestamp>) -> Rank {
        let (seen, now) = match self.on_disk {
            OnDisk::Modified(now) if self.has_changed() => (self.written_at.or(since), Some(now)),
            OnDisk::Modified(now) => (Some(now), Some(now)),
            OnDisk::Unknown | OnDisk::Deleted => (self.written_at, None),
        };
        Rank {
            remembered_at: self.called_at.or(seen),
            modified_at: now,
            order: self.order,
        }
    }

    fn has_changed(&self) -> bool {
        match self.on_disk {
            OnDisk::Modified(now) => self
                .seen_at
                .is_some_and(|seen| now.as_millisecond() > seen.as_millisecond()),
            OnDisk::Deleted => true,
            OnDisk::Unknown => false,
        }
    }

    /// Whether it loaded on demand and is too long to come back as instructions.
    pub(crate) fn is_too_long_to_reload(&self, spec: &Spec) -> bool {
        let max = spec.survival.files.nested_as_instructions_chars;
        self.loaded
            .as_ref()
            .zip(max)
            .is_some_and(|(piece, max)| utf16::len(piece.text()) > max)
    }

    /// The slot of a file that the client may no longer read.
    pub(crate) fn refused(self) -> Slot {
        Slot {
            path: self.path,
            fate: Fate::Summarized,
            too_large: false,
            piece: None,
        }
    }

    /// The form in which it returns. `content` is the file as it is now, where that is known.
    pub(crate) fn restored(self, content: Option<FileCopy>, spec: &Spec) -> Slot {
        let caps = &spec.survival.files;
        let wrappers = spec.survival.wrapper_tokens;
        if (self.held && !caps.restores_what_kept_holds)
            || (self.on_disk == OnDisk::Deleted && caps.small_files_return)
        {
            return self.refused();
        }
        let too_long = self.is_too_long_to_reload(spec);
        let returns_as_loaded =
            caps.nested_as_instructions_chars.is_some() && !too_long && !self.has_changed();
        let too_large = too_long
            || content
                .as_ref()
                .is_some_and(|copy| is_large(&self.path, &copy.text, 1.0 / copy.share, spec));
        let file = Piece::file(Kind::File, &self.path, Cause::Restored)
            .add_overhead(spec.count(&paths::native(&self.path)));
        let piece = match (&self.loaded, content) {
            (Some(loaded), _) if returns_as_loaded => Piece {
                cause: Cause::Restored,
                ..Piece::clone(loaded)
            },
            (_, Some(content)) if caps.small_files_return && !too_large => {
                let text = spec.loading.read.numbered(&content.text);
                let unseen = if content.share < 1.0 {
                    (spec.count(&text) as f64 * (1.0 / content.share - 1.0)) as Tokens
                } else {
                    0
                };
                file.with_text(text)
                    .add_overhead(spec.wrapper_tokens(wrappers.file) + unseen)
            }
            _ => file
                .with_form(Form::Reference)
                .add_overhead(spec.wrapper_tokens(wrappers.path)),
        };
        let fate = if piece.form == Form::Reference {
            Fate::Reference
        } else {
            Fate::Reread
        };
        Slot {
            path: self.path,
            fate,
            too_large,
            piece: Some(Rc::new(piece)),
        }
    }
}

/// Whether a file of `scale` times this `text` is too large to be read again. Line numbers don't
/// count.
pub(crate) fn is_large(path: &Path, text: &str, scale: f64, spec: &Spec) -> bool {
    let caps = &spec.survival.files;
    let uncounted =
        extension(path).and_then(|extension| caps.uncounted_chars_by_extension.get(&extension));
    if utf16::len(text) as f64 * scale <= *uncounted.unwrap_or(&caps.uncounted_chars) as f64 {
        return false;
    }
    let times_the_cap = |tokens: Tokens| tokens as f64 * scale / caps.large_tokens as f64;
    // A sample settles it for a file that is twice the cap.
    times_the_cap(tokens::count_sampled(text, spec.model.family)) > 2.0
        || times_the_cap(spec.count(text)) > 1.0
}
