//! The sizes of the summaries near the end of a transcript, found without indexing it.

use jiff::Timestamp;
use memchr::memmem;

use super::at::TranscriptAt;
use super::event::Occasion;
use super::file::Transcript;
use super::store::TranscriptFile;
use crate::spec::models::name_of;
use crate::spec::{ESTIMATES, Kind, Spec};
use crate::tokens::Tokens;

/// A boundary's line starts within this many bytes before its subtype.
const LEAD_BYTES: u64 = 1024;
/// The first response after a compaction, which names the model, lies within this many bytes of the
/// boundary.
const OPENING_BYTES: u64 = 256 << 10;

/// The last summary within `tail_bytes` of a file's end, with its time, if the model of `spec`
/// wrote it for a whole window of some size.
pub(crate) fn last(
    file: &TranscriptFile,
    tail_bytes: u64,
    spec: &Spec,
) -> Option<(Timestamp, Tokens)> {
    let start = file.bytes.saturating_sub(tail_bytes);
    let tail = super::file::tail(&file.path, tail_bytes).ok()?;
    // Inside a string the quotes are escaped, so no text that a tool printed can match.
    let boundary = start + memmem::find_iter(&tail, "\"compact_boundary\"").last()? as u64;
    let part = Transcript::open_part(
        &file.path,
        boundary.saturating_sub(LEAD_BYTES)..boundary + OPENING_BYTES,
    )
    .ok()?;

    let window = TranscriptAt::whole(part).replay(spec);
    let compaction = window.compaction.as_ref()?;
    let is_like = name_of(window.first_model()?) == spec.model.name
        && compaction.occasion != Occasion::RewindMenu
        && compaction.tokens_before >= Some(ESTIMATES.summary.min_sample_window);
    let summary = window
        .pieces()
        .find(|piece| piece.kind == Kind::Summary)
        .filter(|_| is_like)?;
    let wording = spec.wrapper_tokens(spec.survival.wrapper_tokens.summary);
    Some((
        compaction.at?,
        summary.estimate(spec.model.family) - wording,
    ))
}
