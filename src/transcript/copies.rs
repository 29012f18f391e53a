//! The copies of files that a transcript holds, for when the disk can't be asked.

use serde_json::Value;

use super::file::Transcript;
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
        .filter_map(|&position| copy(&transcript.value(position)?))
    {
        if copy.share >= 1.0 {
            return Some(copy);
        }
        best = best.filter(|best| best.share >= copy.share).or(Some(copy));
    }
    best
}

fn copy(record: &Value) -> Option<FileCopy> {
    let whole = |text: &str| FileCopy {
        text: text.to_owned(),
        share: 1.0,
    };
    let result = record
        .get("toolUseResult")
        .unwrap_or(&record["attachment"]["content"]);
    let file = &result["file"];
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
    if let Some(written) = result["rawContent"].as_str().or(result["content"].as_str()) {
        return Some(whole(written));
    }
    let before = result["originalFile"]
        .as_str()
        .or(result["originalFileContents"].as_str())?;
    let apply = |file: String, (old, new): (&str, &str)| file.replacen(old, new, 1);
    let several = list(&result["edits"])
        .iter()
        .map(|edit| (text(&edit["old_string"]), text(&edit["new_string"])));
    let edits = several.chain([(text(&result["oldString"]), text(&result["newString"]))]);
    Some(whole(&edits.fold(before.to_owned(), apply)))
}
