//! What a transcript says of its session as a whole: name, folder, client and model.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::SYNTHETIC;
use super::{bytes, user_text};
use crate::spec::ClientVersion;
use crate::spec::models::name_of;
use crate::text::json::text;
use crate::text::{json, list, paths};

/// A session as it stood at some point.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub id: String,
    /// The name that the user gave it, or else its generated title.
    pub name: Option<String>,
    /// The folder that it started in, or has moved to.
    pub cwd: Option<PathBuf>,
    /// The folders added with `--add-dir`.
    pub added: Vec<PathBuf>,
    pub branch: Option<String>,
    pub version: Option<ClientVersion>,
    pub model: Option<String>,
    /// The agent that its main thread runs as.
    pub agent: Option<String>,
    pub entrypoint: Option<String>,
    pub last_active: Option<Timestamp>,
}

/// The end of a transcript that is enough to show its client and model.
const TAIL_BYTES: u64 = 512 << 10;

impl Metadata {
    pub fn read(transcript: &Transcript, end: usize) -> Self {
        let mut latest = messages(transcript, 0..end).rev();
        let latest = latest
            .find_map(|it| transcript.value(it))
            .unwrap_or_default();
        let field = |key: &str| json::owned(&latest[key]).filter(|text| !text.is_empty());
        let last_of =
            |kind, key: &str| json::owned(&transcript.value(transcript.last(kind, end)?)?[key]);
        let moved_to = last_of(RecordKind::Relocated, "relocatedCwd");
        let mut environments = transcript.attachments(AttachmentType::Environment, end);
        let environment = environments.next().unwrap_or_default();
        let added = list(&environment["snapshot"]["additionalWorkingDirectories"]).iter();
        Self {
            id: field("sessionId").unwrap_or_else(|| id_of(&transcript.path)),
            name: last_of(RecordKind::CustomTitle, "customTitle")
                .or_else(|| last_of(RecordKind::GeneratedTitle, "aiTitle")),
            cwd: moved_to
                .map(|dir| transcript.dir_of(&dir))
                .or_else(|| start_dir(transcript, end)),
            added: added.map(|dir| transcript.dir_of(text(dir))).collect(),
            branch: field("gitBranch"),
            version: text(&latest["version"]).parse().ok(),
            model: model(transcript, end),
            agent: last_of(RecordKind::AgentSetting, "agentSetting"),
            entrypoint: field("entrypoint"),
            last_active: last_message_at(transcript, end),
        }
    }

    /// What a transcript's last lines alone show, which is enough for its client and model.
    pub fn read_tail(path: &Path) -> Option<Self> {
        let start = path.metadata().ok()?.len().saturating_sub(TAIL_BYTES);
        let transcript = Transcript::open_from(path, start).ok()?;
        Some(Self::read(&transcript, transcript.end()))
    }
}

/// The folders that a transcript may be filed under: where its session began, and then where it
/// ended. Only those count that give its folder's name. The end is read only when it is asked for.
pub(super) fn filed_under(path: &Path) -> impl Iterator<Item = PathBuf> {
    let began = bytes::first_string(path, "\"cwd\":");
    let began = began.map(|dir| paths::from_transcript(&dir, Path::new("")));
    let ended = std::iter::once_with(|| Metadata::read_tail(path)?.cwd).flatten();
    let name = path.parent().and_then(Path::file_name).unwrap_or_default();
    let cwds = began.into_iter().chain(ended);
    cwds.filter_map(move |cwd| dir_named(&cwd, &[name]))
}

/// The nearest of `cwd` and its parents that the client would file under one of these names.
fn dir_named(cwd: &Path, names: &[&OsStr]) -> Option<PathBuf> {
    let mut dirs = cwd.ancestors();
    let found = dirs.find(|dir| {
        names
            .iter()
            .any(|name| name.eq_ignore_ascii_case(paths::dir_name(dir)))
    });
    found.map(Path::to_owned)
}

/// The id by which the client resumes the session at `path`.
pub(super) fn id_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

/// When the user or the model last spoke. A title or the like, which the client may append long
/// after, doesn't count.
pub(crate) fn last_message_at(transcript: &Transcript, end: usize) -> Option<Timestamp> {
    messages(transcript, 0..end)
        .rev()
        .find_map(|position| transcript.at(position))
}

/// The records among `positions` in which the user or the model speaks.
pub(super) fn messages(
    transcript: &Transcript,
    positions: Range<usize>,
) -> impl DoubleEndedIterator<Item = usize> {
    positions.filter(|&it| transcript.is_message(it) || transcript.kind(it) == RecordKind::Boundary)
}

/// A record names the shell's folder, which `cd` moves. The transcript's own folder is named after
/// the first.
fn start_dir(transcript: &Transcript, end: usize) -> Option<PathBuf> {
    let written = messages(transcript, 0..end)
        .find_map(|position| transcript.read(position, |record| record.cwd)?)?;
    let cwd = transcript.dir_of(&written);
    // A subagent's file lies two folders deeper.
    let above = transcript.path.ancestors().skip(1).take(3);
    let names: Vec<_> = above.filter_map(Path::file_name).collect();
    dir_named(&cwd, &names).or(Some(cwd))
}

/// The model of the next request: the one that `/model` has set since the last reply, or else that
/// reply's. A reply's id has no `[1m]`, so the client's own note on the same model is better.
fn model(transcript: &Transcript, end: usize) -> Option<String> {
    let mut responses = transcript.index.latest(RecordKind::Assistant, end);
    let replied = responses.find_map(|position| {
        let model = transcript.read(position, |record| record.message?.model)?;
        Some((position, model.filter(|model| model != SYNTHETIC)?))
    });
    let since_reply = replied.as_ref().map_or(0, |(position, _)| *position)..end;
    let set = since_reply
        .rev()
        .find_map(|it| Some((it, set_at(transcript, it)?)));
    // A compaction straight after `/model` still notes the model from before. The next prompt notes
    // the new one.
    if let Some((position, model)) = &set
        && Some(*position) > transcript.last(RecordKind::Prompt, end)
    {
        return Some(model.clone());
    }
    let note = transcript.last(RecordKind::Attachment(AttachmentType::Model), end);
    let noted = note.and_then(|it| json::owned(&transcript.attachment(it)?["identity"]["modelId"]));
    match (set.or(replied), noted) {
        (Some((position, known)), Some(noted))
            if Some(position) > note && name_of(&known) != name_of(&noted) =>
        {
            Some(known)
        }
        (known, noted) => noted.or(known.map(|(_, model)| model)),
    }
}

/// The model that the record at `position` says was set.
fn set_at(transcript: &Transcript, position: usize) -> Option<String> {
    let entry = transcript.index.entries[position];
    if !matches!(entry.kind, RecordKind::User | RecordKind::System) || entry.is_result() {
        return None;
    }
    let record = transcript.read(position, |record| record)?;
    let content = record.message.map_or(record.content, |it| it.content);
    user_text::model_set(&content.into_text())
}
