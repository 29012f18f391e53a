//! The words for each note on a session's figures.

use std::path::Path;

use super::file_name;
use super::page::{Page, Tone};
use crate::compact::evidence::Deviation;
use crate::query::{Header, Note};
use crate::spec::Spec;
use crate::text::{format, paths};

/// The room that the names of skills may take in a note.
const NAMES_WIDTH: usize = 31;

pub(crate) fn print(page: &mut Page, header: &Header) {
    for note in all(header) {
        page.say(Tone::Quiet, &note);
    }
}

pub(crate) fn all(header: &Header) -> Vec<String> {
    let notes = header.notes.iter();
    let worded = notes.map(|note| render(header, note, |path| header.short(path)));
    worded.collect()
}

/// A note, with the paths of files as `show` writes them.
pub(crate) fn render(header: &Header, note: &Note, show: impl Fn(&Path) -> String) -> String {
    let spec = header.spec;
    match note {
        Note::OthersActive(ids) => {
            let ids: Vec<_> = ids.iter().map(|id| format::short_id(id)).collect();
            let ids = ids.join(", ");
            format!("Also active here: {ids}. Choose one with --session.")
        }
        Note::DirMissing(dir) => dir_missing(&paths::native(dir)),
        Note::InWorktree(dir) => format!("It works in the worktree {}.", file_name(dir)),
        Note::Moved(dir) => format!("It has moved to {}.", file_name(dir)),
        Note::Calibrated { session } => {
            let id = format::short_id(session);
            format!("Claude Code's own part is sized as measured in session {id}.")
        }
        Note::StartUnknown { session } => {
            let source = match session {
                Some(id) => format!("that of session {}", format::short_id(id)),
                None => "a guess".to_owned(),
            };
            format!(
                "The transcript begins in mid-conversation, so the size of the start is {source}, \
                 and a forecast's range is wider."
            )
        }
        Note::UnlikeTable(deviations) => {
            let seen: Vec<_> = deviations.iter().copied().map(deviation).collect();
            let seen = seen.join(" and ");
            format!("Unlike the table, the last compaction here {seen}; the forecast follows it.")
        }
        Note::TokenizerFitted(family) => {
            format!("The usage figures fit the {family} tokenizer, so that is used.")
        }
        Note::NewerClient => format!(
            "Claude Code {} is newer than the tables, so the rules of {} apply.",
            spec.version,
            Spec::newest_client()
        ),
        Note::UnknownModel => format!(
            "{} is an unknown model: a window of {}k tokens and the {} tokenizer are assumed.",
            spec.model.id,
            header.limits.model_window / 1000,
            spec.model.family
        ),
        Note::UncountedServers(names) => format!(
            "The tools of these MCP servers aren't counted, as no session here has \
             listed them: {}.",
            names.join(", ")
        ),
        Note::Displaced { path, by } => {
            let (path, by) = (show(path), show(by));
            format!("{path} doesn't load, since {by} does. `ctxplan why` has a remedy.")
        }
        Note::NamesOnly(names) => {
            let mut skills = format::listed(names, NAMES_WIDTH);
            // A name that had to be cut says less than the count alone.
            if skills.contains('…') {
                skills = format::counted(names.len(), "skill");
            }
            format!("Listed without a description, so seldom chosen: {skills}.")
        }
    }
}

pub(crate) fn dir_missing(dir: &str) -> String {
    format!("{dir} isn't on this machine, so the transcript stands in.")
}

fn deviation(deviation: Deviation) -> &'static str {
    match deviation {
        Deviation::KeptLastResponse => "kept the last response",
        Deviation::KeptNoMessage => "kept no message",
        Deviation::ReadSmallFiles => "read small files again",
        Deviation::OnlyPaths => "brought back only paths",
        Deviation::SentListing => "sent the skill listing again",
        Deviation::DroppedListing => "dropped the skill listing",
    }
}
