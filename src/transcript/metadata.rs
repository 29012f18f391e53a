//! What a transcript says of its session as a whole: name, folder, client and model.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::attachment_type::AttachmentType;
use super::file::Transcript;
use super::index::RecordKind;
use super::record::SYNTHETIC;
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
    /// The folder that it started in.
    pub cwd: Option<PathBuf>,
    /// The folders added with `--add-dir`.
    pub added: Vec<PathBuf>,
    pub branch: Option<String>,
    pub version: Option<ClientVersion>,
    pub model: Option<String>,
    pub entrypoint: Option<String>,
    pub last_active: Option<Timestamp>,
}

/// The end of a transcript that is enough to show its client and model.
const TAIL_BYTES: u64 = 512 << 10;

impl Metadata {
    pub fn read(transcript: &Transcript, end: usize) -> Self {
        let latest = messages(transcript, end).rev().find_map(|position| {
            transcript.read(position, |record| Self {
                id: record.session_id.unwrap_or_default().to_owned(),
                version: record.client(),
                entrypoint: record.entrypoint.map(str::to_owned),
                branch: record.git_branch.filter(|branch| !branch.is_empty()),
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
        let title = |kind, key: &str| {
            Some(
                transcript.value(transcript.index.latest(kind, end).next()?)?[key]
                    .as_str()?
                    .to_owned(),
            )
        };
        let environment = transcript
            .attachments(AttachmentType::Environment, end)
            .next()
            .unwrap_or_default();
        let added = list(&environment["snapshot"]["additionalWorkingDirectories"]).iter();
        Self {
            name: title(RecordKind::CustomTitle, "customTitle")
                .or_else(|| title(RecordKind::GeneratedTitle, "aiTitle")),
            cwd: start_dir(transcript, end),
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

/// When the user or the model last spoke. A title or the like, which the client may append long
/// after, doesn't count.
pub(crate) fn last_message_at(transcript: &Transcript, end: usize) -> Option<Timestamp> {
    messages(transcript, end)
        .rev()
        .find_map(|position| transcript.read(position, |record| record.at()))?
}

fn messages(transcript: &Transcript, end: usize) -> impl DoubleEndedIterator<Item = usize> {
    use RecordKind::{Assistant, Boundary, Prompt, User};
    (0..end).filter(|&position| {
        matches!(
            transcript.kind(position),
            Prompt | User | Assistant | Boundary
        )
    })
}

/// A record names the shell's folder, which `cd` moves. The transcript's own folder is named after
/// the first.
fn start_dir(transcript: &Transcript, end: usize) -> Option<PathBuf> {
    let written = messages(transcript, end)
        .find_map(|position| transcript.read(position, |record| record.cwd)?)?;
    let cwd = transcript.path_of(&written, Path::new(""));
    let filed_under = transcript
        .path
        .parent()
        .and_then(Path::file_name)
        .unwrap_or_default();
    Some(
        cwd.ancestors()
            .find(|dir| *filed_under == *paths::dir_name(dir))
            .unwrap_or(&cwd)
            .to_owned(),
    )
}

/// The last reply's model. A reply's id has no `[1m]`, so the client's own note on the same model
/// is better.
fn model(transcript: &Transcript, end: usize) -> Option<String> {
    let replied = transcript
        .index
        .latest(RecordKind::Assistant, end)
        .find_map(|position| {
            let model = transcript.read(position, |record| record.message?.model)?;
            Some((position, model.filter(|model| model != SYNTHETIC)?))
        });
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
    match (replied, noted) {
        (Some((replied_at, replied)), Some((noted_at, noted)))
            if replied_at > noted_at && name_of(&replied) != name_of(&noted) =>
        {
            Some(replied)
        }
        (replied, noted) => noted.or(replied).map(|(_, model)| model),
    }
}
