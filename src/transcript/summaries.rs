//! The sizes of the summaries near the end of a transcript, found without indexing it.

use std::fs::File;

use jiff::Timestamp;

use super::event::Occasion;
use super::file::Transcript;
use super::store::TranscriptFile;
use super::{bytes, replay};
use crate::spec::models::name_of;
use crate::spec::{ESTIMATES, Kind, Spec};
use crate::tokens::Tokens;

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
    let opened = File::open(&file.path).ok()?;
    let boundary = bytes::backwards(&opened, file.bytes)
        .take(tail_bytes.div_ceil(bytes::CHUNK_BYTES) as usize)
        .find_map(|stretch| stretch.ok()?.last_compaction())?;
    let part = Transcript::open_part(&file.path, boundary..boundary + OPENING_BYTES).ok()?;

    let window = replay::opening(&part, &part.chains(part.end()), spec, None);
    let compaction = window.compaction.as_ref()?;
    let is_like = name_of(window.first_model()?) == spec.model.name
        && compaction.occasion != Occasion::RewindMenu
        && compaction.tokens_before >= Some(ESTIMATES.summary.min_sample_window);
    let summary = window
        .pieces()
        .find(|it| is_like && it.kind == Kind::Summary)?;
    let wording = spec.wrapper_tokens(spec.survival.wrapper_tokens.summary);
    let tokens = summary.estimate(spec.model.family) - wording;
    Some((compaction.at?, tokens))
}
