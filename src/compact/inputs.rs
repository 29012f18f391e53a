//! What a forecast is made from.

use std::path::Path;

use crate::spec::Spec;
use crate::spec::models::name_of;
use crate::transcript::{Compaction, Event, FileCopy, TranscriptAt, WindowEvents};
use crate::workspace::Workspace;

/// Where a session's files are taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The disk, as it is now.
    Disk,
    /// The transcript's copies and order alone, for a project that isn't here or a moment that has
    /// passed.
    Transcript,
}

/// One window, with the project and the transcript around it.
#[derive(Clone, Copy)]
pub struct Inputs<'i> {
    pub workspace: &'i Workspace,
    /// None for a session that has not started.
    pub transcript: Option<&'i TranscriptAt>,
    pub replayed: &'i WindowEvents,
    pub source: Source,
}

impl<'i> Inputs<'i> {
    pub fn new(
        workspace: &'i Workspace,
        transcript: &'i TranscriptAt,
        replayed: &'i WindowEvents,
        source: Source,
    ) -> Self {
        Self {
            workspace,
            transcript: Some(transcript),
            replayed,
            source,
        }
    }

    pub fn spec(&self) -> &'i Spec {
        &self.workspace.spec
    }

    pub fn has_disk(&self) -> bool {
        self.source == Source::Disk
    }

    /// Whether the window began with another model than the last that it names.
    pub fn has_changed_model(&self) -> bool {
        let last = self.replayed.events.iter().rev().find_map(Event::model);
        self.replayed
            .first_model()
            .zip(last)
            .is_some_and(|(first, last)| name_of(first) != name_of(last))
    }

    /// The inputs of an earlier window, of whose files the disk says nothing.
    pub fn of_earlier(self, replayed: &'i WindowEvents) -> Self {
        Self {
            replayed,
            source: Source::Transcript,
            ..self
        }
    }

    /// The transcript, with the compaction that opened this window.
    pub fn last_compaction(&self) -> Option<(&'i TranscriptAt, &'i Compaction)> {
        self.transcript.zip(self.replayed.compaction.as_ref())
    }

    /// A file as it reads now, or else as one of the `records` shows it.
    pub fn copy_of(&self, path: &Path, records: &[usize]) -> Option<FileCopy> {
        match self.source {
            Source::Disk => Some(FileCopy {
                text: self.workspace.reader.text(path)?,
                share: 1.0,
            }),
            Source::Transcript => self.transcript?.copy_in(records),
        }
    }
}
