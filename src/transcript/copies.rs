//! The copies of files that a transcript holds, for when the disk can't be asked.

use serde::Deserialize;
use serde_json::Value;

use super::file::Transcript;
use super::index::RecordKind;
use crate::text::json::text;
use crate::text::list;

/// All or part of a file, as one record shows it.
#[derive(Clone, Debug)]
pub struct FileCopy {
    pub text: String,
    /// The share of the file's lines that `text` has.
    pub share: f64,
}

/// The fullest copy that these records hold, and the latest of those.
pub(crate) fn copy_in(transcript: &Transcript, positions: &[usize]) -> Option<FileCopy> {
    let mut best: Option<FileCopy> = None;
    for copy in positions
        .iter()
        .rev()
        .filter_map(|&position| copy_at(transcript, position))
    {
        if copy.share >= 1.0 {
            return Some(copy);
        }
        best = best.filter(|best| best.share >= copy.share).or(Some(copy));
    }
    best
}

/// The fields of a tool's result, or of an attached file, that hold a file's text.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Held {
    file: Value,
    raw_content: Value,
    content: Value,
    #[serde(alias = "originalFileContents")]
    original_file: Value,
    edits: Value,
    old_string: Value,
    new_string: Value,
}

fn copy_at(transcript: &Transcript, position: usize) -> Option<FileCopy> {
    let held = match transcript.kind(position) {
        RecordKind::Attachment(_) => {
            Held::deserialize(&transcript.read(position, |record| record.attachment)??["content"])
                .ok()?
        }
        _ => transcript.result(position)?,
    };
    copy(&held)
}

fn copy(held: &Held) -> Option<FileCopy> {
    let whole = |text: &str| FileCopy {
        text: text.to_owned(),
        share: 1.0,
    };
    let file = &held.file;
    if let Some(shown) = file["content"].as_str() {
        let share = file["numLines"]
            .as_f64()
            .zip(file["totalLines"].as_f64())
            .map(|(some, all)| some / all);
        return Some(FileCopy {
            share: share
                .filter(|share| *share > 0.0)
                .map_or(1.0, |share| share.min(1.0)),
            ..whole(shown)
        });
    }
    if let Some(written) = held.raw_content.as_str().or(held.content.as_str()) {
        return Some(whole(written));
    }
    let before = held.original_file.as_str()?;
    let apply = |file: String, (old, new): (&str, &str)| file.replacen(old, new, 1);
    let several = list(&held.edits)
        .iter()
        .map(|edit| (text(&edit["old_string"]), text(&edit["new_string"])));
    let edits = several.chain([(text(&held.old_string), text(&held.new_string))]);
    Some(FileCopy {
        text: edits.fold(before.to_owned(), apply),
        share: 1.0,
    })
}
