//! Which files win the slots, and the form in which each returns.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;

use super::inputs::{Inputs, last_restart};
use crate::files::{Entry, extension};
use crate::piece::{Cause, Form, Piece};
use crate::spec::{Fate, Kind, NAMES, Spec};
use crate::text::{paths, utf16};
use crate::tokens::{self, Tokens};
use crate::transcript::{AccessKind, Event, FileAccess, FileCopy, Step};
use crate::workspace::instructions::{exclusions, memory};
use crate::workspace::{Trigger, Workspace};

/// The ways of touching a file that can load instructions.
const TRIGGERS: [AccessKind; 4] = [
    AccessKind::Read,
    AccessKind::Mentioned,
    AccessKind::Printed,
    AccessKind::Written,
];

/// A file that the client remembers, and so may restore.
#[derive(Clone, Debug, Default)]
pub(crate) struct Candidate {
    pub path: PathBuf,
    on_disk: OnDisk,
    /// The records that may hold a copy of it.
    pub records: Vec<usize>,
    /// Its text as instructions, if it loaded on demand and nothing has touched it since.
    loaded: Option<Rc<Piece>>,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    #[default]
    Untouched,
    /// It won this slot in an earlier window.
    CarriedOver(Reverse<usize>),
    /// The last compaction restored it with this event. A compaction restores the newest file
    /// first.
    Restored(Reverse<usize>),
    /// It was last read or changed at this event.
    Accessed(usize),
}

/// What the disk says of a candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum OnDisk {
    /// The disk was not asked, so the transcript's order stands.
    #[default]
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
    let last = |is: fn(&Step) -> bool| events.iter().rposition(|event| is(&event.step));
    let branch = last(|step| matches!(step, Step::Branched));
    let forgetting = last(|step| matches!(step, Step::FilesForgotten));
    let mut found = BTreeMap::new();
    let mut read_in_kept = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let Some(access) = event.access() else {
            continue;
        };
        // A new process rebuilds its memory from the calls in the window, and `/branch` adds them.
        let is_rebuilt = matches!(access.kind, AccessKind::Read | AccessKind::Written)
            && Some(index) < restart.max(branch);
        let is_remembered = match access.kind {
            _ if is_rebuilt => true,
            _ if Some(index) < restart => false,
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
        let candidate = Candidate::of(&mut found, &access.path);
        candidate.note(access, events, index);
        let is_attached = matches!(
            access.kind,
            AccessKind::Loaded(_) | AccessKind::Restored | AccessKind::Named { .. }
        );
        // These three follow the latest touch alone.
        candidate.held = is_kept && is_attached;
        candidate.is_inherited = event.kept && !is_rebuilt;
        candidate.called_at = event.at.filter(|_| is_rebuilt);
    }
    // The next window has these already, so they take no slot.
    for path in read_in_kept {
        found.remove(path);
    }
    found.into_values().collect()
}

impl Candidate {
    /// The one in `all` for this path, which is added if it is new.
    fn of<'c, 'p>(all: &'c mut BTreeMap<&'p Path, Self>, path: &'p Path) -> &'c mut Self {
        all.entry(path).or_insert_with(|| Self {
            path: path.to_owned(),
            ..Self::default()
        })
    }

    /// Takes note of the touch that is the event at `index`.
    fn note(&mut self, access: &FileAccess, events: &[Event], index: usize) {
        self.records.extend(access.record);
        self.seen_at = events[index].at;
        self.order = Order::Accessed(index);
        self.loaded = None;
        match access.kind {
            // The file's text is the event after its touch.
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
            path: self.path,
            ..Self::default()
        }
    }

    /// How new it is to the client, which ranks by the mtime that it last saw. A later change by
    /// another program hides that one, so such a file goes by the session's own last change to it,
    /// or else below all of the session's changes.
    fn rank(&self, since: Option<Timestamp>) -> impl Ord + use<> {
        let (seen, now) = match self.on_disk {
            OnDisk::Modified(now) if self.has_changed() => (self.written_at.or(since), Some(now)),
            OnDisk::Modified(now) => (Some(now), Some(now)),
            OnDisk::Unknown | OnDisk::Deleted => (self.written_at, None),
        };
        (self.called_at.or(seen), now, self.order)
    }

    fn has_changed(&self) -> bool {
        match (self.on_disk, self.seen_at) {
            // A transcript's times go no finer than milliseconds.
            (OnDisk::Modified(now), Some(seen)) => now.as_millisecond() > seen.as_millisecond(),
            (on_disk, _) => on_disk == OnDisk::Deleted,
        }
    }

    /// Whether it loaded on demand and is too long to come back as instructions.
    fn is_too_long_to_reload(&self, spec: &Spec) -> bool {
        let max = spec.survival.files.nested_as_instructions_chars;
        let chars = self.loaded.as_ref().map(|piece| utf16::len(piece.text()));
        max.is_some() && chars > max
    }

    /// Reads it, and so settles the form in which it returns.
    pub(crate) fn restore(self, inputs: Inputs) -> Slot {
        let spec = inputs.spec();
        let caps = &spec.survival.files;
        let wrappers = spec.survival.wrapper_tokens;
        let path = self.path.clone();
        let mut slot = Slot {
            path,
            fate: Fate::Summarized,
            too_large: false,
            piece: None,
        };
        // Such a file still uses up its slot. A client that only names files never finds one
        // deleted.
        if exclusions::read_is_denied(inputs.workspace, &self.path)
            || (self.held && !caps.restores_what_kept_holds)
            || (self.on_disk == OnDisk::Deleted && caps.small_files_return)
        {
            return slot;
        }
        let copy = inputs.copy_of(&self.path, &self.records);
        let too_long = self.is_too_long_to_reload(spec);
        let returns_as_loaded =
            caps.nested_as_instructions_chars.is_some() && !too_long && !self.has_changed();
        let is_large = |copy: &FileCopy| is_large(&self.path, &copy.text, 1.0 / copy.share, spec);
        slot.too_large = too_long || copy.as_ref().is_some_and(is_large);
        let file = Piece::file(Kind::File, &self.path, Cause::Restored)
            .add_overhead(spec.count(&paths::native(&self.path)));
        let piece = match (&self.loaded, copy) {
            (Some(loaded), _) if returns_as_loaded => Piece {
                cause: Cause::Restored,
                ..Piece::clone(loaded)
            },
            (_, Some(copy)) if caps.small_files_return && !slot.too_large => {
                let text = spec.loading.read.numbered(&copy.text);
                let mut overhead = spec.wrapper_tokens(wrappers.file);
                // The transcript may show only a part of it. The rest is taken to be as dense.
                if copy.share < 1.0 {
                    overhead += (spec.count(&text) as f64 * (1.0 / copy.share - 1.0)) as Tokens;
                }
                file.with_text(text).add_overhead(overhead)
            }
            _ => file
                .with_form(Form::Reference)
                .add_overhead(spec.wrapper_tokens(wrappers.path)),
        };
        slot.fate = match piece.form {
            Form::Reference => Fate::Reference,
            _ => Fate::Reread,
        };
        slot.piece = Some(Rc::new(piece));
        slot
    }
}

/// Whether a file of `scale` times this `text` is too large to be read again. Line numbers don't
/// count.
pub(crate) fn is_large(path: &Path, text: &str, scale: f64, spec: &Spec) -> bool {
    let caps = &spec.survival.files;
    // The client counts no tokens of a file that is short in characters.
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

/// The candidates that win a slot, newest first.
pub(crate) fn winners(inputs: Inputs, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let forgotten = forgotten_nested(inputs);
    candidates.retain(|candidate| {
        let is_untouched = candidate.records.len() == 1 && candidate.loaded.is_none();
        let is_forgotten = is_untouched && forgotten.contains(&candidate.path);
        !is_forgotten && !is_slotless(inputs, &candidate.path)
    });
    if let Some(disk) = inputs.disk() {
        let mut found = found_again(&inputs.replayed.events, disk);
        found.retain(|found| candidates.iter().all(|known| known.path != found.path));
        candidates.extend(found);
        // The files of a moved project have the mtimes of the copy.
        let is_moved = inputs.transcript.is_some_and(|it| it.file.is_relocated());
        for candidate in &mut candidates {
            candidate.on_disk = match disk.reader.entry(&candidate.path) {
                Some(Entry::File { modified, .. }) => modified
                    .filter(|_| !is_moved)
                    .map_or(OnDisk::Unknown, OnDisk::Modified),
                _ => OnDisk::Deleted,
            };
        }
    }
    let caps = &inputs.spec().survival.files;
    // Take a file that only the kept messages of the last compaction hold. A client that restores
    // such files did so then, and the file has a newer event of its own. If it has none, it lost
    // its slot and was forgotten.
    candidates.retain(|candidate| !(candidate.is_inherited && caps.restores_what_kept_holds));
    let opened_at = inputs.replayed.own_events().find_map(|event| event.at);
    candidates.sort_by_key(|candidate| Reverse(candidate.rank(opened_at)));
    candidates.truncate(caps.slots);
    candidates
}

/// The on-demand files that the window has held since before a restart, and that a touch since then
/// would have loaded. The client doesn't send them twice, but it knows them again.
fn found_again(events: &[Event], disk: &Workspace) -> Vec<Candidate> {
    let Some(restart) = last_restart(events) else {
        return Vec::new();
    };
    let mut matched = BTreeSet::new();
    for access in events[restart..].iter().filter_map(Event::access) {
        if TRIGGERS.contains(&access.kind) {
            let loaded = disk.on_touch(&access.path, Trigger::Read).files;
            matched.extend(loaded.into_iter().map(|file| file.path));
        }
    }
    let mut found = BTreeMap::new();
    for (index, event) in events[..restart].iter().enumerate() {
        if let Some(access) = event.access()
            && matches!(access.kind, AccessKind::Loaded(_))
            && matched.contains(&access.path)
        {
            Candidate::of(&mut found, &access.path).note(access, events, index);
        }
    }
    found.into_values().collect()
}

/// Whether a file takes no slot even if it was read: the start files of the working, the user's and
/// the managed folder, and the memory index. Those of a parent folder or of `.claude` take a slot
/// like any file.
fn is_slotless(inputs: Inputs, path: &Path) -> bool {
    let names = [&NAMES.claude_md, &NAMES.claude_local_md, &NAMES.memory_md];
    if !names.iter().any(|name| path.ends_with(name)) {
        return false;
    }
    let cwd = &inputs.workspace.project.cwd;
    // Another machine's own folders are unknown.
    if inputs.disk().is_none() && !path.starts_with(cwd) {
        return true;
    }
    let machine = &inputs.workspace.machine;
    let memory = memory::path(inputs.workspace).and_then(|it| Some(it.parent()?.to_owned()));
    let dirs = [machine.config(), machine.managed.clone(), memory];
    let mut dirs = dirs.iter().flatten().chain([cwd]);
    dirs.any(|dir| path.parent() == Some(dir))
}

/// The nested files that the last compaction named only because of their length, which the client
/// then forgets.
fn forgotten_nested(inputs: Inputs) -> Vec<PathBuf> {
    let spec = inputs.spec();
    let caps = &spec.survival.files;
    if let Some((transcript, past)) = inputs.last_compaction()
        && let Some(max) = caps.nested_as_instructions_chars
        && caps.nested_path_loads_again
        && transcript.loaded_a_file_over(max, past)
    {
        let before = transcript.before(past, spec);
        let mut all = candidates(&before.events, &(0..before.events.len()));
        all.retain(|candidate| candidate.is_too_long_to_reload(spec));
        return all.into_iter().map(|candidate| candidate.path).collect();
    }
    Vec::new()
}
