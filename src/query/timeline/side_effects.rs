//! The changes that a rewind does not undo. It restores only what the edit tools wrote, and no
//! link.

use std::path::PathBuf;

use crate::files::Reader;
use crate::transcript::{AccessKind, Event, ToolAction, ToolCall, shell};

#[derive(Clone, Debug)]
pub(crate) struct SideEffect {
    pub prompt: usize,
    pub kind: SideEffectKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SideEffectKind {
    /// A shell command that may have changed something.
    Command(String),
    Subagent(String),
    /// The client noticed that another program had changed this file.
    Outside(PathBuf),
    /// An edit to a symbolic or hard link.
    Link(PathBuf),
}

impl SideEffect {
    pub(crate) fn of_call(call: &ToolCall, reader: &Reader) -> Option<Self> {
        let kind = match &call.action {
            ToolAction::Shell { command, .. } | ToolAction::UserShell { command }
                if !shell::only_reads(command) =>
            {
                SideEffectKind::Command(command.clone())
            }
            ToolAction::Delegate { description, .. } => {
                SideEffectKind::Subagent(description.clone())
            }
            ToolAction::Edit(path) if reader.is_link(path) => SideEffectKind::Link(path.clone()),
            _ => return None,
        };
        Some(Self {
            prompt: call.prompt,
            kind,
        })
    }

    pub(crate) fn of_event(event: &Event) -> Option<Self> {
        let change = event
            .access()
            .filter(|access| access.kind == AccessKind::Changed)?;
        Some(Self {
            prompt: event.prompt,
            kind: SideEffectKind::Outside(change.path.clone()),
        })
    }
}
