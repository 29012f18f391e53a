//! The text of a file as a transcript holds it, which stands in when the disk can't be asked.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::file::Transcript;
use super::index::RecordKind;
use super::record;
use super::skim::{Members, member};
use crate::text::json::{list, text};

/// All or part of a file, as one record shows it.
#[derive(Clone, Debug)]
pub struct FileCopy {
    pub text: String,
    /// The share of the file's lines that `text` has.
    pub share: f64,
}

/// The fullest copy of a file that the records at `positions` hold, and the latest of those.
pub(super) fn fullest(transcript: &Transcript, positions: &[usize]) -> Option<FileCopy> {
    let mut best: Option<FileCopy> = None;
    for &position in positions.iter().rev() {
        let line = transcript.line(position).unwrap_or_default();
        let fields = Fields::new(holder(transcript, position, &line));
        let share = fields.share();
        // Most of a record is text, which is parsed only for a copy that would be the best so far.
        if best.as_ref().is_none_or(|best| share > best.share) {
            best = fields.text().map(|text| FileCopy { text, share }).or(best);
        }
        if best.as_ref().is_some_and(|best| best.share >= 1.0) {
            break;
        }
    }
    best
}

/// The object in a record's `line` that may hold a file: a tool's result, or what was attached.
fn holder<'l>(transcript: &Transcript, position: usize, line: &'l [u8]) -> &'l [u8] {
    let entry = transcript.index.entries[position];
    let holder = match entry.kind {
        RecordKind::Attachment(_) => {
            member(line, "attachment").and_then(|it| member(it, "content"))
        }
        _ => line.get(entry.result()),
    };
    holder.unwrap_or_default()
}

/// The members of one object, each still as JSON.
struct Fields<'j>(Vec<(&'j [u8], &'j [u8])>);

impl<'j> Fields<'j> {
    fn new(object: &'j [u8]) -> Self {
        let members = Vec::from_iter(Members::new(object));
        // The result of a read has all that matters one level down.
        match members.iter().find(|(key, _)| *key == b"file") {
            Some((_, shown)) if shown.starts_with(b"{") => Self(Members::new(shown).collect()),
            _ => Self(members),
        }
    }

    fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let (_, value) = self.0.iter().find(|(key, _)| *key == name.as_bytes())?;
        record::json(value).ok()
    }

    fn share(&self) -> f64 {
        let lines = |name| self.get::<f64>(name).filter(|count| *count > 0.0);
        let counts = lines("numLines").zip(lines("totalLines"));
        counts.map_or(1.0, |(shown, all)| (shown / all).min(1.0))
    }

    fn text(&self) -> Option<String> {
        let whole = self.get("rawContent").or_else(|| self.get("content"));
        whole.or_else(|| self.edited())
    }

    /// The result of an edit has the file as it was before.
    fn edited(&self) -> Option<String> {
        let before = self.get("originalFile");
        let mut file: String = before.or_else(|| self.get("originalFileContents"))?;
        let edits: Value = self.get("edits").unwrap_or_default();
        for edit in list(&edits) {
            file = file.replacen(text(&edit["old_string"]), text(&edit["new_string"]), 1);
        }
        let [old, new] = ["oldString", "newString"].map(|name| self.get::<String>(name));
        Some(file.replacen(&old.unwrap_or_default(), &new.unwrap_or_default(), 1))
    }
}
