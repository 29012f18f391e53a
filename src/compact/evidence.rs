//! What a session proves about its client. Server-side flags can make a client differ from the
//! tables.

use std::path::Path;

use super::{Inputs, files};
use crate::piece::Cause;
use crate::spec::models::name_of;
use crate::spec::transcript::TRANSCRIPT;
use crate::spec::{ESTIMATES, Fate, Kind, SURVIVAL, Spec, Survival};
use crate::tokens::Tokens;
use crate::transcript::{
    AccessKind, Compaction, Event, Occasion, Step, TranscriptAt, WindowEvents,
};
use crate::workspace::skills::listing;
use crate::workspace::{ObservedSizes, Workspace};

/// Older compactions add little, and would make a replay of each window take quadratic time.
const MAX_COMPACTIONS: usize = 10;

/// What the last compaction did otherwise than the survival table says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deviation {
    KeptLastResponse,
    KeptNoMessage,
    ReadSmallFiles,
    OnlyPaths,
    SentListing,
    DroppedListing,
}

/// The largest request that this model answered, and the size at which this client last compacted
/// by itself.
pub(crate) fn sizes(
    transcript: &TranscriptAt,
    replayed: &WindowEvents,
    spec: &Spec,
) -> ObservedSizes {
    let model = spec.model.name.as_str();
    let request = |event: &Event| {
        let is_own = event.response()?.model.as_deref().map(name_of) == Some(model);
        Some(event.usage().filter(|_| is_own)?.request())
    };
    let live: Vec<_> = replayed.events.iter().filter_map(request).collect();
    let latest = replayed.events.iter().rev();
    let since_choice = latest.take_while(|event| !matches!(event.step, Step::ModelSet(_)));
    let largest_live = live.iter().copied().max().unwrap_or_default();
    let compactions = transcript.latest_compactions().take(MAX_COMPACTIONS);
    let earlier: Vec<_> = compactions
        .filter_map(|past| Some((transcript.last_request_before(&past, model)?, past)))
        .collect();
    let automatic = earlier.iter().find(|(_, past)| {
        past.occasion == Occasion::Threshold && past.version == Some(spec.version)
    });
    let compacted_at = automatic.and_then(|(_, past)| past.tokens_before);
    let sizes = earlier.iter().map(|(size, _)| *size);
    ObservedSizes {
        current_request: since_choice.filter_map(request).max().unwrap_or_default(),
        // The last request may be the one that sets off a compaction. Those before it did not.
        passed_request: live.iter().rev().skip(1).copied().max().unwrap_or_default(),
        first_request: transcript.first_request().unwrap_or_default(),
        largest_request: sizes.fold(largest_live, Tokens::max),
        // A window that has since grown past that size shows that the threshold has moved.
        compacted_at: compacted_at.filter(|size| *size >= largest_live),
    }
}

/// The survival table as the last compaction followed it, if this same client made that, and how
/// the two differ.
pub(crate) fn survival(inputs: Inputs) -> (Survival, Vec<Deviation>) {
    let spec = inputs.spec();
    let mut table = spec.survival.clone();
    let mut seen = Vec::new();
    // A plugin's compaction, or that of another version, says nothing of this client.
    let last = inputs.last_compaction().filter(|(_, it)| !it.is_by_plugin);
    let Some((transcript, past)) = last.filter(|(_, it)| it.version == Some(spec.version)) else {
        return (table, seen);
    };

    // No client keeps a window's only response.
    let shows_keeping = past.kept_messages || transcript.responses_before(past) > 1;
    if shows_keeping && past.kept_messages != table.keeps_last_response {
        table.keeps_last_response = past.kept_messages;
        seen.push(if past.kept_messages {
            Deviation::KeptLastResponse
        } else {
            Deviation::KeptNoMessage
        });
    }
    if let Some(returned) = small_files_returned(inputs, past)
        && returned != table.files.small_files_return
    {
        // The other caps on files changed in the same release, so they are taken along.
        let eras = SURVIVAL.versions();
        let mut caps = eras.map(|version| SURVIVAL.resolve::<Survival>(version).files);
        let caps = caps.find(|files| files.small_files_return == returned);
        table.files = caps.unwrap_or(table.files);
        seen.push(if returned {
            Deviation::ReadSmallFiles
        } else {
            Deviation::OnlyPaths
        });
    }
    if let Some(fate) = fate_of_listing(inputs)
        && fate != table.fate(Kind::SkillEntry)
    {
        table.fates.insert(Kind::SkillEntry, fate);
        seen.push(if fate == Fate::Reloaded {
            Deviation::SentListing
        } else {
            Deviation::DroppedListing
        });
    }
    (table, seen)
}

/// Whether the compaction read small files again, if it restored any file that shows this.
fn small_files_returned(inputs: Inputs, past: &Compaction) -> Option<bool> {
    let accesses = || inputs.replayed.own_events().filter_map(Event::access);
    if accesses().any(|access| access.kind == AccessKind::Restored) {
        return Some(true);
    }
    let is_needlessly_bare = accesses().any(|access| match access.kind {
        AccessKind::Named { any_size: true } => true,
        AccessKind::Named { .. } if let Some(disk) = inputs.disk() => {
            was_surely_small(disk, &access.path, past)
        }
        _ => false,
    });
    is_needlessly_bare.then_some(false)
}

/// Whether a file is unchanged since a compaction, and far too small to have come back as a path
/// for its size.
fn was_surely_small(disk: &Workspace, path: &Path, past: &Compaction) -> bool {
    let changed = disk.reader.changed_at(path);
    let is_large =
        |text: &str| files::is_large(path, text, ESTIMATES.surely_small_factor, &disk.spec);
    changed.is_some()
        && changed <= past.at
        && disk.reader.text(path).is_some_and(|it| !is_large(&it))
}

/// Whether the compaction sent the skill listing again, once a request shows that.
fn fate_of_listing(inputs: Inputs) -> Option<Fate> {
    let events: Vec<_> = inputs.replayed.own_events().collect();
    let request = &events[..events.iter().position(|event| event.response().is_some())?];
    let pieces = || request.iter().filter_map(|event| event.piece());
    // A listing beside the next prompt may be due to a restart, or to a change in the skills.
    let mut restored = pieces().take_while(|piece| piece.kind != Kind::Prompt);
    if restored.any(|piece| piece.kind == Kind::SkillEntry && piece.cause == Cause::BuiltIn) {
        return Some(Fate::Reloaded);
    }
    // That it is missing proves something only if this client logs listings, and has skills to
    // list.
    let holds = |kind| pieces().any(|piece| piece.kind == kind);
    let logs_listings =
        inputs.spec().version >= TRANSCRIPT.restored_logged_since && holds(Kind::AgentEntry);
    let has_skills = listing::bundled_chars(inputs.workspace, &[]) > 0;
    (logs_listings && has_skills && !holds(Kind::SkillEntry)).then_some(Fate::Dropped)
}
