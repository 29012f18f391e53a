//! What a transcript says of its session as a whole: name, folder, client and model.

use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::{Record, SYNTHETIC};
use super::{bytes, user_text};
use crate::spec::ClientVersion;
use crate::spec::models::name_of;
use crate::text::json::text;
use crate::text::{list, paths};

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
        let latest = messages(transcript, 0..end).rev().find_map(|position| {
            let record = transcript.value(position)?;
            let field = |key: &str| {
                record[key]
                    .as_str()
                    .filter(|text| !text.is_empty())
                    .map(str::to_owned)
            };
            Some(Self {
                id: field("sessionId").unwrap_or_default(),
                version: text(&record["version"]).parse().ok(),
                entrypoint: field("entrypoint"),
                branch: field("gitBranch"),
                ..Self::default()
            })
        });
        let mut metadata = latest.unwrap_or_default();
        if metadata.id.is_empty() {
            metadata.id = transcript
                .path
                .file_stem()
                .unwrap_or_default()
                .display()
                .to_string();
        }
        let latest_text = |kind, key: &str| {
            Some(
                transcript.value(transcript.index.latest(kind, end).next()?)?[key]
                    .as_str()?
                    .to_owned(),
            )
        };
        let moved_to = latest_text(RecordKind::Relocated, "relocatedCwd");
        let environment = transcript
            .attachments(AttachmentType::Environment, end)
            .next()
            .unwrap_or_default();
        let added = list(&environment["snapshot"]["additionalWorkingDirectories"]).iter();
        Self {
            name: latest_text(RecordKind::CustomTitle, "customTitle")
                .or_else(|| latest_text(RecordKind::GeneratedTitle, "aiTitle")),
            cwd: moved_to
                .map(|dir| transcript.path_of(&dir, Path::new("")))
                .or_else(|| start_dir(transcript, end)),
            agent: latest_text(RecordKind::AgentSetting, "agentSetting"),
            added: added
                .map(|dir| transcript.path_of(text(dir), Path::new("")))
                .collect(),
            model: model(transcript, end),
            last_active: last_message_at(transcript, end),
            ..metadata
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
    began.into_iter().chain(ended).filter_map(move |cwd| {
        let mut dirs = cwd.ancestors();
        dirs.find(|dir| name.eq_ignore_ascii_case(paths::dir_name(dir)))
            .map(Path::to_owned)
    })
}

/// When the user or the model last spoke. A title or the like, which the client may append long
/// after, doesn't count.
pub(crate) fn last_message_at(transcript: &Transcript, end: usize) -> Option<Timestamp> {
    messages(transcript, 0..end)
        .rev()
        .find_map(|position| transcript.read(position, |record| record.at))?
}

/// The records among `positions` in which the user or the model speaks.
pub(super) fn messages(
    transcript: &Transcript,
    positions: Range<usize>,
) -> impl DoubleEndedIterator<Item = usize> {
    use RecordKind::{Assistant, Boundary, Prompt, User};
    positions.filter(|&position| {
        matches!(
            transcript.kind(position),
            Prompt | User | Assistant | Boundary
        )
    })
}

/// A record names the shell's folder, which `cd` moves. The transcript's own folder is named after
/// the first.
fn start_dir(transcript: &Transcript, end: usize) -> Option<PathBuf> {
    let written = messages(transcript, 0..end)
        .find_map(|position| transcript.read(position, |record| record.cwd)?)?;
    let cwd = transcript.path_of(&written, Path::new(""));
    // A subagent's file lies two folders deeper.
    let filed_under: Vec<_> = transcript
        .path
        .ancestors()
        .skip(1)
        .take(3)
        .filter_map(Path::file_name)
        .collect();
    let is_start = |dir: &&Path| {
        filed_under
            .iter()
            .any(|name| name.eq_ignore_ascii_case(paths::dir_name(dir)))
    };
    Some(cwd.ancestors().find(is_start).unwrap_or(&cwd).to_owned())
}

/// The model of the next request: the one that `/model` has set since the last reply, or else that
/// reply's. A reply's id has no `[1m]`, so the client's own note on the same model is better.
fn model(transcript: &Transcript, end: usize) -> Option<String> {
    let replied = transcript
        .index
        .latest(RecordKind::Assistant, end)
        .find_map(|position| {
            let model = transcript.read(position, |record| record.message?.model)?;
            Some((position, model.filter(|model| model != SYNTHETIC)?))
        });
    let since_reply = replied.as_ref().map_or(0, |(position, _)| *position)..end;
    let set = since_reply
        .rev()
        .find_map(|position| Some((position, set_at(transcript, position)?)));
    // A compaction straight after `/model` still notes the model from before. The next prompt notes
    // the new one.
    let prompted_at = transcript.index.latest(RecordKind::Prompt, end).next();
    let known = set
        .map(|(position, model)| {
            (
                if Some(position) > prompted_at {
                    end
                } else {
                    position
                },
                model,
            )
        })
        .or(replied);

    let noted = transcript
        .index
        .latest(RecordKind::Attachment(AttachmentType::Model), end)
        .next()
        .and_then(|position| {
            Some((
                position,
                transcript.value(position)?["attachment"]["identity"]["modelId"]
                    .as_str()?
                    .to_owned(),
            ))
        });
    let is_outdated = |(noted_at, noted): &(usize, String)| {
        known.as_ref().is_some_and(|(known_at, known)| {
            known_at > noted_at && (*known_at == end || name_of(known) != name_of(noted))
        })
    };
    noted
        .filter(|noted| !is_outdated(noted))
        .or(known)
        .map(|(_, model)| model)
}

/// The model that the record at `position` says was set.
fn set_at(transcript: &Transcript, position: usize) -> Option<String> {
    let entry = transcript.index.entries[position];
    if !matches!(entry.kind, RecordKind::User | RecordKind::System) || entry.is_result() {
        return None;
    }
    let content = |record: Record| {
        record
            .message
            .map_or(record.content, |message| message.content)
            .into_text()
    };
    user_text::model_set(&transcript.read(position, content)?)
}
