//! What a forecast is made from: one window, and the part of it that the summary replaces.

use std::ops::Range;
use std::path::Path;

use anyhow::bail;

use crate::piece::Cause;
use crate::spec::models::name_of;
use crate::spec::{Kind, Spec, Survival};
use crate::text::format;
use crate::transcript::{
    Compaction, Event, FileCopy, Prompt, Step, ToolCall, TranscriptAt, WindowEvents,
};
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

    /// The project, if its files may be asked. Without it, the transcript is all there is.
    pub fn disk(&self) -> Option<&'i Workspace> {
        (self.source == Source::Disk).then_some(self.workspace)
    }

    /// All that the user has typed, in every window.
    pub fn prompts(&self) -> &'i [Prompt] {
        self.transcript.map_or(&[], TranscriptAt::prompts)
    }

    /// All that was done, in every window.
    pub fn calls(&self) -> &'i [ToolCall] {
        self.transcript.map_or(&[], |it| it.calls(self.replayed))
    }

    /// Whether the window holds a piece of this kind.
    pub fn holds(&self, kind: Kind) -> bool {
        self.replayed.pieces().any(|piece| piece.kind == kind)
    }

    /// Whether the window began with another model than the last that it names.
    pub fn has_changed_model(&self) -> bool {
        let last = self.replayed.events.iter().rev().find_map(Event::model);
        let models = self.replayed.first_model().zip(last);
        models.is_some_and(|(first, last)| name_of(first) != name_of(last))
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
        let Some(disk) = self.disk() else {
            return self.transcript?.copy_in(records);
        };
        let text = disk.reader.text(path)?;
        Some(FileCopy { text, share: 1.0 })
    }
}

/// The place of the last event at which a new process took the session up.
pub(super) fn last_restart(events: &[Event]) -> Option<usize> {
    events
        .iter()
        .rposition(|it| matches!(it.step, Step::Restart))
}

/// What the user asks to have summarized.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PromptRange {
    /// `/compact`
    #[default]
    All,
    /// This prompt and all after it.
    From(usize),
    /// All before this prompt.
    UpTo(usize),
}

impl PromptRange {
    /// The events that the summary replaces. The others are kept as they are.
    pub fn summarized(self, replayed: &WindowEvents, survival: &Survival) -> Range<usize> {
        let events = &replayed.events;
        let start_of = |prompt| {
            // That prompt may have left the window, and then the next one that is held stands for
            // it.
            let found = replayed.held_prompts().find(|(held, _)| *held >= prompt);
            found.map_or(events.len(), |(_, place)| place)
        };
        match self {
            Self::All if survival.keeps_last_response => {
                0..kept_from(events).unwrap_or(events.len())
            }
            Self::All => 0..events.len(),
            Self::From(prompt) => start_of(prompt)..events.len(),
            Self::UpTo(prompt) => 0..start_of(prompt),
        }
    }

    /// Whether the rewind menu would offer this range.
    pub fn check(self, replayed: &WindowEvents) -> anyhow::Result<()> {
        let (Self::From(asked) | Self::UpTo(asked)) = self else {
            return Ok(());
        };
        let held: Vec<_> = replayed.held_prompts().map(|(number, _)| number).collect();
        if held.is_empty() {
            bail!("the window holds no prompt to summarize from or up to");
        } else if !held.contains(&asked) {
            let held = format::runs(&held);
            bail!(
                "prompt {asked} is not in the window, which holds {held}; `ctxplan timeline` lists them"
            );
        } else if self == Self::UpTo(1) {
            bail!("there is nothing to summarize before prompt 1, which opens the session");
        }
        Ok(())
    }
}

/// The kept part starts at the last response, unless that is the only one. With no response since
/// the last compaction, it starts after the one that was kept then.
fn kept_from(events: &[Event]) -> Option<usize> {
    let last = last_response(events)?;
    if events[last].kept {
        let is_reply = |event: &Event| event.piece().is_some_and(|it| it.cause == Cause::Model);
        return events.iter().rposition(is_reply).map(|reply| reply + 1);
    }
    last_response(&events[..last]).map(|_| last)
}

pub(super) fn last_response(events: &[Event]) -> Option<usize> {
    events.iter().rposition(|event| event.response().is_some())
}
